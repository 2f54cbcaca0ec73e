"""From findings to a page and a workbook that can be sent on as they are."""

from crosstone.report.page import base_styles, render_page, script_hash
from crosstone.report.story import Story
from crosstone.report.workbook import write_workbook

__all__ = ["Story", "base_styles", "render_page", "script_hash", "write_workbook"]
