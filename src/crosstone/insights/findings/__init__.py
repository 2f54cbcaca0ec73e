"""From scored reviews and opinions to findings that exceed noise."""

from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.findings import Findings, find
from crosstone.insights.findings.repeats import repeated

__all__ = ["Evidence", "Findings", "find", "repeated"]
