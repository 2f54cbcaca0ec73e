"""From findings to a page and a workbook that can be sent on as they are."""

from crosstone.report.page import render_page
from crosstone.report.workbook import write_workbook

__all__ = ["render_page", "write_workbook"]
