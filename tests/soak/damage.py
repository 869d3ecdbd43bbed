"""Damages what a workspace has stored, and keeps what an operator's backup of the models would hold."""

from pathlib import Path

PARTS = ["shards"] * 6 + ["models", "models", "warehouse.duckdb", "notes", "statistics", "vectors"]


class Damage:
    def __init__(self, workspace, random):
        self.workspace = workspace
        self.random = random
        self.of_models = {}  # from a file's name to its sound content and its damaged content
        self.has_hit_the_warehouse = False

    def do(self):
        """Damages a few files, and returns the part of the workspace in which each lies."""
        part = self.random.choice(PARTS)
        place = self.workspace.root / part
        files = sorted(file for file in (place, *place.rglob("*")) if file.is_file() and file.stat().st_size)
        chosen = self.random.sample(files, min(len(files), self.random.randint(1, 6) if part == "shards" else 1))
        for file in chosen:
            sound = file.read_bytes()
            damaged = self._harmed(sound, may_vanish=part == "shards")
            # Written as a new file, since a model may share its word vectors with vectors/.
            file.unlink()
            if damaged is not None:
                file.write_bytes(damaged)
            if part == "models":
                name = file.relative_to(place)
                earlier = self.of_models.get(name)
                self.of_models[name] = (earlier[0] if earlier and earlier[1] == sound else sound, damaged)
        self.has_hit_the_warehouse |= part == "warehouse.duckdb" and bool(chosen)
        return [part] * len(chosen)

    def _harmed(self, content, may_vanish):
        at = self.random.randrange(len(content))
        harms = [
            content[:at] + bytes([content[at] ^ 1 << self.random.randrange(8)]) + content[at + 1 :],
            (content[:at] + self.random.randbytes(8) + content[at + 8 :])[: len(content)],
            content[:at].ljust(len(content), b"\0"),
            content[:at],
        ]
        return self.random.choice([*harms, None] if may_vanish else harms)

    def restore_models(self, models: Path):
        """Puts back the files that are still as they were damaged."""
        for name, (sound, damaged) in self.of_models.items():
            if (models / name).exists() and (models / name).read_bytes() == damaged:
                (models / name).write_bytes(sound)

    def move_the_warehouse_away(self):
        self.workspace.warehouse.unlink()
        self.has_hit_the_warehouse = False
