"""The whole job in a browser, on this machine alone. docs/app.md describes it."""
