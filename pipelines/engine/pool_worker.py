"""A process of the local pool. It reads work items from its standard input, and answers each with a receipt."""

import gc
import importlib
import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue

from model.cpu_only import force_cpu
from pipelines.engine.work import Receipt, failed

# With Python's default, much time goes to looking for garbage among the objects of the imports.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def _receive(requests: SimpleQueue[bytes]) -> None:
    """The input ends when the run does, even by kill -9. Then this process ends too, in the middle of its work."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _receipt_for(request: bytes) -> Receipt:
    try:
        perform, task = pickle.loads(request)
        return Receipt(item=0, part=perform(task))
    except Exception as error:
        return failed(0, error)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, the run ends its workers.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    force_cpu(True)
    # What a library prints must not be taken for a receipt.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests: SimpleQueue[bytes] = SimpleQueue()
    for module in sys.argv[1:]:
        importlib.import_module(module)
    threading.Thread(target=_receive, args=[requests], daemon=True).start()
    while True:
        answers.write(_receipt_for(requests.get()).model_dump_json().encode() + b"\n")
        answers.flush()


if __name__ == "__main__":
    main()
