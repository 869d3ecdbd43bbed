"""A checksum of a Parquet file's footer. Parquet has checksums for its pages only, and the footer names the columns.

The checksum lies just before the footer, where no other reader looks. A file from before it was added has none.
"""

import os
from typing import BinaryIO

import pyarrow as pa

from model.keys import KEY, key_of

MARK = b"premise.footer"
# A file ends in its footer, the footer's length in four bytes, and PAR1.
ENDING_BYTES = 8
SEAL_BYTES = len(MARK) + KEY.byte_width


def seal_footer(file: BinaryIO) -> None:
    """Adds the checksum to a whole Parquet file that is open for reading and writing."""
    file.seek(-ENDING_BYTES, os.SEEK_END)
    start = file.seek(-ENDING_BYTES - int.from_bytes(file.read(4), "little"), os.SEEK_END)
    footer = file.read()
    file.seek(start)
    file.write(MARK + key_of(footer) + footer)


def with_sealed_footer(content: pa.Buffer) -> bytes:
    """Adds the checksum to a whole Parquet file in memory."""
    start = len(content) - ENDING_BYTES - int.from_bytes(content[-ENDING_BYTES:-4], "little")
    footer = content[start:].to_pybytes()
    return b"".join([content[:start], MARK, key_of(footer), footer])


def check_footer(file: pa.NativeFile, footer_bytes: int) -> None:
    """Raises ArrowInvalid, as for any other damage, if the footer differs from its checksum."""
    size = min(file.size(), SEAL_BYTES + footer_bytes + ENDING_BYTES)
    end = file.read_at(size, file.size() - size)
    if end.startswith(MARK) and end[len(MARK) : SEAL_BYTES] != key_of(end[SEAL_BYTES:]):
        raise pa.ArrowInvalid("its footer differs from its checksum")
