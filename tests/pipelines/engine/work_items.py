"""What workers perform in the tests beside this file. They import this module, so it holds no tests."""

import os
import signal
import time
from pathlib import Path

from model.errors import UserError
from model.progress import log
from pipelines.shards.folder import Part


def perform(order):
    action, folder = order
    if action == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if action == "refuse":
        raise UserError("Mend this.")
    if action == "crash":
        raise KeyError("a bug")
    if action == "wait":
        Path(folder, str(os.getpid())).touch()
        time.sleep(300)
    if action == "tell":
        log.info("test: 5 rows after 10 s")
    if action == "where":
        return [Part(os.getpid(), os.environ.get("CUDA_VISIBLE_DEVICES", "anywhere"), 1)]
    return [Part(os.getpid(), action, 1)]
