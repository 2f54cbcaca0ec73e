"""Progress bars, shown on a terminal once work has lasted long enough to need one."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(
    description: str,
    items: Iterable[Any] | None = None,
    *,
    total: int | None = None,
    unit: str = "reviews",
) -> Any:
    """Iterate over the result, or use it as a context manager and call its `update`."""
    return tqdm(items, description, total, leave=False, unit=f" {unit}", delay=1, disable=None)
