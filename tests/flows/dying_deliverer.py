"""Delivers a workspace's pages a few at a time, and dies by kill -9 when some have been written and others not."""

import os
import signal
import sys

from flows.settings import settings_file
from model.progress import Progress
from pipelines.delivery import to_files, to_table
from pipelines.delivery.deliver import deliver

if __name__ == "__main__":
    to_table.ROWS_AT_ONCE = to_files.DOCUMENTS_AT_ONCE = 3
    Progress.reach = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    workspace, settings = settings_file.opened(sys.argv[1], {})
    deliver(workspace, settings.export, settings.sources)
