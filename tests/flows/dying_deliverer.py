"""Delivers a workspace's pages a few at a time, and dies by kill -9 when some have been written and others not."""

import os
import sys
from signal import SIGKILL

from flows.settings import settings_file
from model.progress import Progress
from pipelines.delivery import to_files, to_table
from pipelines.delivery.deliver import deliver

if __name__ == "__main__":
    to_table.ROWS_AT_ONCE = to_files.FILES_AT_ONCE = 3
    least = int(sys.argv[2])
    Progress.reach = lambda progress, done: progress.unit == "pages" or done < least or os.kill(os.getpid(), SIGKILL)
    workspace, settings = settings_file.opened(sys.argv[1], {})
    deliver(workspace, settings.export, settings.sources)
