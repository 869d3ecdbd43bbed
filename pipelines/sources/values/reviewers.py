"""Replaces reviewers' ids by keyed hashes, before anything is written."""

import hashlib

import pyarrow as pa
import pyarrow.compute as pc

# What shops write for a reviewer without an account, such as WooCommerce's 0, and ids that a spreadsheet rounded.
NOBODY = (
    r"^([-0]*|-1|null|nan|none|#?n/?a|<na>|undefined|unknown|anon(ymous)?|guest|\[?deleted\]?|\d([.,]\d{1,9})?e\+\d+)$"
)
HASH_BYTES = 7


def hashed_reviewers(ids: pa.Array, key: bytes) -> pa.Array:
    """Returns each hash as the digits of a number."""
    # pandas writes whole numbers as 12.0 once one of them is missing.
    ids = pc.replace_substring_regex(pc.utf8_lower(ids), r"^(-?\d+)\.0$", r"\1")
    distinct = pc.if_else(pc.match_substring_regex(ids, NOBODY), None, ids).dictionary_encode()
    names = distinct.dictionary.cast(pa.binary()).to_pylist()
    hashes = [int.from_bytes(hashlib.blake2b(name, digest_size=HASH_BYTES, key=key).digest()) for name in names]
    return pa.array(hashes, pa.int64()).cast(pa.string()).take(distinct.indices)
