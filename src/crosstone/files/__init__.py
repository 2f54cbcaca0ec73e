"""Writing files so that they appear whole, and never in place of somebody's work."""

from crosstone.files.outputs import Output, Outputs
from crosstone.files.paths import PathLike, WriteError, cache_folder, readable_name
from crosstone.files.receipts import add_receipt, has_receipt
from crosstone.files.workspace import replacing

__all__ = [
    "Output",
    "Outputs",
    "PathLike",
    "WriteError",
    "add_receipt",
    "cache_folder",
    "has_receipt",
    "readable_name",
    "replacing",
]
