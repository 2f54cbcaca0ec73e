"""Lines for the terminal."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def say(line: str = "") -> None:
    """Column names and groups come from the user's file, and must not steer the terminal."""
    print(_CONTROL.sub(" ", line))


def row(name: str, value: object) -> None:
    say(f"  {name:<18}{value}")


def number(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
