"""A reader with planted faults. It is a module of its own, since the child process imports it by name."""

import os

from model.errors import UserError


def faulty_reader(fault: str) -> None:
    if fault == "refusal":
        raise UserError("Export it again.")
    if fault == "bug":
        raise KeyError("planted")
    if fault == "death":
        os._exit(1)
    ballast = b"x" * 2**27 if fault == "greed" else b""
    while ballast or fault == "loop":
        pass
