"""Preloaded by a Dask worker, which then prints each item that it has done.

With HANG set, it hangs once it has done an item of a job and written the parts of a second.
"""

import os
import time

from pipelines.engine import on_worker
from pipelines.engine.work import file_receipt

jobs_begun = set()


def watched(receipt, folder):
    if "HANG" in os.environ and folder in jobs_begun:
        print(f"\nhangs in {folder.name}/{receipt.item}", flush=True)
        time.sleep(600)
    print(f"\ndid {folder.name}/{receipt.item}", flush=True)
    file_receipt(receipt, folder)
    jobs_begun.add(folder)


on_worker.file_receipt = watched
