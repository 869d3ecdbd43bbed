"""Hashes of content. They are stored in shards, so a change here is a change of format."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

KEY = pa.binary(16)


def key_of(*pieces: bytes) -> bytes:
    """Returns a 16-byte hash of the pieces. Each is prefixed by its length, so their boundaries count."""
    digest = hashlib.blake2b(digest_size=KEY.byte_width)
    for piece in pieces:
        digest.update(len(piece).to_bytes(8, "little"))
        digest.update(piece)
    return digest.digest()


def keys_of(*columns: pa.Array) -> pa.Array:
    """Returns `key_of` each row of these binary columns, several times as fast as calling it."""
    pieces = []
    for column in columns:
        lengths = pa.py_buffer(pc.binary_length(column).to_numpy().astype("<u8"))
        prefixes = pa.Array.from_buffers(pa.binary(8), len(column), [None, lengths]).cast(pa.binary())
        pieces += [prefixes, column]
    rows = pc.binary_join_element_wise(*pieces, b"").to_pylist()
    # Looked up once, outside the loop over rows.
    blake = hashlib.blake2b
    size = KEY.byte_width
    digests = b"".join([blake(row, digest_size=size).digest() for row in rows])
    return pa.Array.from_buffers(KEY, len(rows), [None, pa.py_buffer(digests)])


def text_keys_of(documents: pa.Array) -> pa.Array:
    """Returns the key of each text: the first bytes of its SHA-256."""
    texts = documents.cast(pa.binary()).to_pylist()
    return pa.array([hashlib.sha256(text).digest()[: KEY.byte_width] for text in texts], KEY)


def halves_of(keys: pa.Array) -> np.ndarray:
    """Returns the keys as [keys, 2] integers."""
    return np.frombuffer(keys.buffers()[1] or b"", "<u8", 2 * (keys.offset + len(keys))).reshape(-1, 2)[keys.offset :]


def draws_of(keys: pa.Array) -> np.ndarray:
    """Returns a number from 0 to 1 for each key, by which a sample is drawn that depends on content alone."""
    return halves_of(keys)[:, 0] / 2.0**64


def keys_from(halves: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(KEY, len(halves), [None, pa.py_buffer(np.ascontiguousarray(halves).tobytes())])


def file_key(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.blake2b(digest_size=KEY.byte_width)).digest()


def fingerprint(*facts: object) -> str:
    """Returns a short hash of JSON-like values, such as a stage's version and settings."""
    return key_of(json.dumps(facts, sort_keys=True).encode()).hex()[:16]


def seeds_of(keys: list[bytes]) -> np.ndarray:
    """Returns the first 8 bytes of each key as an integer seed."""
    return np.frombuffer(b"".join(key[:8] for key in keys), dtype="<u8")
