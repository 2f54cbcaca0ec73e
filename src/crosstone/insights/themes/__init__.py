"""Specific problems, wishes and merits, found in a file's own opinions and named in its words."""

from crosstone.insights.themes.clauses import Clauses
from crosstone.insights.themes.discovery import discover_themes
from crosstone.insights.themes.model import Themes
from crosstone.insights.themes.subject import Subject

__all__ = ["Clauses", "Subject", "Themes", "discover_themes"]
