"""From scored reviews and opinions to findings that exceed noise."""

from crosstone.insights.findings.evidence import Evidence
from crosstone.insights.findings.findings import Findings, find
from crosstone.insights.findings.last_time import Comparison
from crosstone.insights.findings.repeats import repeated
from crosstone.insights.findings.score import Score
from crosstone.insights.findings.snapshots import Period

__all__ = ["Comparison", "Evidence", "Findings", "Period", "Score", "find", "repeated"]
