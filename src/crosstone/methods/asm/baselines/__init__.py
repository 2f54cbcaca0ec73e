"""The methods that ASM is compared with, on counts of words."""
