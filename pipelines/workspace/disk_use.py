"""How much of the disk a workspace takes."""

from collections import Counter

from pipelines.workspace.workspace import Workspace


def disk_use(workspace: Workspace) -> Counter[str]:
    """Returns the bytes in each of the workspace's folders. A file that a model shares with vectors/ counts once."""
    used = Counter({"shards": sum(workspace.shard_folder.sizes().values())})
    counted_inodes = set()
    folders = workspace.models, workspace.vectors, workspace.checkpoints, workspace.downloads, workspace.prefect
    for place in (workspace.warehouse, *folders, workspace.copies, workspace.reading):
        for file in (place, *place.rglob("*")):
            if file.is_file() and (facts := file.stat()).st_ino not in counted_inodes:
                counted_inodes.add(facts.st_ino)
                used[place.stem] += facts.st_size
    return used


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
