"""How a file was read, for the terminal."""

from typing import TYPE_CHECKING

from crosstone.cli.terminal import number, row, say

if TYPE_CHECKING:
    from crosstone.reviews import Reading


def roles(found: "Reading") -> None:
    """Which column took which role, and the reader's notes."""
    facts = found.to_json()
    say(f"{found.name}: {number(found.records, 'record')}, {found.with_text:,} with text")
    row("text", ", ".join(map(str, facts["text"])))
    nps = ", Net Promoter Score" * found.is_nps
    details = {
        "rating": facts["scale"] and " ({} to {}{})".format(*facts["scale"], nps),
        "date": facts["first_date"] and f" (for example, {facts['first_date']})",
    }
    for role in ("title", "rating", "date", "group"):
        row(role, "none" if facts[role] is None else f"{facts[role]}{details.get(role) or ''}")
    if found.version:
        row("version", found.public_name(found.version))
    for note in found.notes:
        say(f"  {note}")


def everything(found: "Reading") -> None:
    """The roles, and what became of every other column."""
    roles(found)
    boxes = dict.fromkeys(found.liked, " (asks for praise)")
    boxes |= dict.fromkeys(found.disliked, " (asks for faults)")
    sections: dict[str, list[str | int | None]] = {
        "Open questions, each analysed by itself": [
            question + boxes.get(column, "") for column, question in found.questions.items()
        ],
        "Personal, so withheld from the report. --not-personal COLUMN releases one": [
            found.public_name(column) for column in found.identifying
        ],
        "Not read. --text COLUMN scores one, and --personal COLUMN withholds one": [
            found.public_name(column) for column in found.unread
        ],
    }
    for heading, lines in sections.items():
        if lines:
            say(f"{heading}:")
            for line in lines:
                say(f"  {line}")
