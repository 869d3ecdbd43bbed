"""Runs cases in a child process, under caps on time and resident memory."""

import faulthandler
import multiprocessing
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import psutil

from model.errors import StageError, UserError

READ, REFUSED, CRASHED, HUNG, OVER_MEMORY = VERDICTS = ("read", "refused", "crashed", "hung", "over memory")
FINDINGS = (CRASHED, HUNG, OVER_MEMORY)
POLL_SECONDS = 0.02


class Caps(NamedTuple):
    seconds: float = 10
    megabytes: int = 1024


class Outcome(NamedTuple):
    verdict: str
    detail: str = ""


def outcomes(perform: Callable[[Any], object], cases: Iterable[Any], caps: Caps) -> Iterator[Outcome]:
    """One child serves many cases, since its imports cost as much as fifty of them. One that is lost is replaced."""
    # A forked child would inherit the locks of Arrow's and DuckDB's threads.
    context = multiprocessing.get_context("spawn")
    waiting = iter(cases)
    while (case := next(waiting, None)) is not None:
        ours, theirs = context.Pipe()
        with tempfile.TemporaryDirectory() as scratch, ours:
            child = context.Process(target=_serve, args=(perform, theirs, scratch, caps), daemon=True)
            child.start()
            theirs.close()
            try:
                ours.recv()  # Its imports do not count against the first case.
                while case is not None:
                    ours.send(case)
                    outcome, is_usable = _watch(psutil.Process(child.pid), ours, caps)
                    yield outcome
                    case = next(waiting, None) if is_usable else None
            finally:
                child.kill()
                child.join()


def _watch(child: psutil.Process, pipe: Connection, caps: Caps) -> tuple[Outcome, bool]:
    """Returns the outcome, and whether the child can take another case."""
    deadline = time.monotonic() + caps.seconds
    while not pipe.poll(POLL_SECONDS):
        if child.memory_info().rss > caps.megabytes * 2**20:
            return Outcome(OVER_MEMORY), False
        if time.monotonic() > deadline:
            return Outcome(HUNG), False
    with suppress(EOFError, ConnectionError):
        # Memory that an allocator keeps must not count against a later case.
        return pipe.recv(), child.memory_info().rss < caps.megabytes * 2**19
    return Outcome(CRASHED, "The child process died."), False


def _serve(perform: Callable[[Any], object], pipe: Connection, scratch: str, caps: Caps) -> None:
    tempfile.tempdir = scratch  # A child that is killed cannot remove its own files.
    faulthandler.enable()
    pipe.send(None)
    while True:
        case = pipe.recv()
        faulthandler.dump_traceback_later(0.95 * caps.seconds)  # Shows where it hangs.
        try:
            perform(case)
            outcome = Outcome(READ)
        except (UserError, StageError) as error:
            outcome = Outcome(REFUSED, str(error))
        except MemoryError:
            outcome = Outcome(OVER_MEMORY, traceback.format_exc(-4))
        except BaseException:  # A panic in a Rust library is no Exception.
            outcome = Outcome(CRASHED, traceback.format_exc(-4))
        faulthandler.cancel_dump_traceback_later()
        pipe.send(outcome)
