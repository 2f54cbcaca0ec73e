"""A file that replaces another is open to the same people."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path


def keep_permissions(old: Path, new: Path) -> None:
    """Give `new` the mode, owner, group and ACL of `old`, and likewise what a folder holds."""
    if not (old.exists() and new.exists()) or old.is_dir() != new.is_dir():
        return
    if new.is_dir():
        for entry in new.iterdir():
            keep_permissions(old / entry.name, entry)
    before, written = old.stat(), new.stat()
    if sys.platform == "linux":
        with suppress(OSError):  # The folder's default ACL may let in more people than `old` did.
            os.removexattr(new, "system.posix_acl_access")
    # Only root may give a file away, and only a group's members may choose that group.
    if sys.platform != "win32":
        for owner, group in ((-1, before.st_gid), (before.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    with suppress(PermissionError):  # Some drives, such as FAT ones, have no permissions to set.
        shutil.copystat(old, new)
        os.utime(new, ns=(written.st_atime_ns, written.st_mtime_ns))
        if new.stat().st_gid != before.st_gid:
            new.chmod(before.st_mode & ~0o070)
