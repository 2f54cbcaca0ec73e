"""What a person changes in an analysis: a layer over its opinions that can be applied again."""

from crosstone.insights.corrections.actions import Outcome, apply, inherited
from crosstone.insights.corrections.correction import LABEL, Correction
from crosstone.insights.corrections.edits import read_edits
from crosstone.insights.corrections.file import FILE_NAME, read_corrections, write_corrections
from crosstone.insights.corrections.finding import NO_REVIEW
from crosstone.insights.corrections.kept import Kept
from crosstone.insights.corrections.last_time import renamed_counts
from crosstone.insights.corrections.ledger import Ledger

__all__ = [
    "FILE_NAME",
    "LABEL",
    "NO_REVIEW",
    "Correction",
    "Kept",
    "Ledger",
    "Outcome",
    "apply",
    "inherited",
    "read_corrections",
    "read_edits",
    "renamed_counts",
    "write_corrections",
]
