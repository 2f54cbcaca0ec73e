"""The one exception that users are meant to see."""


class CrosstoneError(ValueError):
    """A problem with the user's input or set-up. The message names the cause."""
