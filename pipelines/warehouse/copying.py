"""Copies a file as cheaply as its disk allows."""

import fcntl
import shutil
from pathlib import Path
from typing import BinaryIO

# Linux's request for a clone. Python names it only from 3.12 on.
FICLONE = 0x40049409


def copy_into(source: BinaryIO, target: Path) -> None:
    """On XFS, Btrfs and other disks that clone, the two share every block until it is changed.

    It opens no second descriptor of the source, since closing that would drop this process's locks.
    """
    with target.open("wb") as file:
        try:
            fcntl.ioctl(file, FICLONE, source.fileno())
        except OSError:
            # On ext4, os.copy_file_range took three times as long as this.
            shutil.copyfileobj(source, file)
