"""Training the encoder that ships in the package. docs/encoder.md is its model card."""
