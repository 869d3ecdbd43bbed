"""Measures how well and how fast every passage is read.

python -m benchmarks.reading vectors WORKSPACE... [--parts cosines speed] [--with-encoder] [--cache FOLDER]
python -m benchmarks.reading opinions DATA FOLDER [--parts sides telling]
"""

import argparse
import logging
import os
from pathlib import Path

from model.progress import log


def vectors(options: argparse.Namespace) -> None:
    from benchmarks.reading.cosines import print_cosines
    from benchmarks.reading.shops import Shop
    from benchmarks.reading.speed import print_speeds

    shops = [Shop.within(folder.resolve()) for folder in options.workspaces]
    # Speed comes first, since the process remembers the words that it has cut and the passages that it has encoded.
    if "speed" in options.parts:
        print_speeds(shops[0], options.cache, options.with_encoder)
    if "cosines" in options.parts:
        print_cosines(shops, options.cache)


def opinions(options: argparse.Namespace) -> None:
    from benchmarks.reading.opinions import mixed_shop, print_sides, print_telling

    data, folder = options.data.resolve(), options.folder.resolve()
    mixed = mixed_shop(data, folder)
    if "sides" in options.parts:
        print_sides(data, folder, mixed)
    if "telling" in options.parts:
        print_telling(data, folder, mixed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("vectors", help="word vectors, beside the encoder and model2vec")
    command.add_argument("workspaces", nargs="+", type=Path, help="with fitted word vectors. The first is timed")
    command.add_argument("--parts", nargs="+", choices=("cosines", "speed"), default=("cosines", "speed"))
    command.add_argument("--with-encoder", action="store_true", help="also time the stages with the encoder's share")
    command.add_argument("--cache", type=Path, default=Path("build/model2vec"), help="keeps what model2vec distils")
    command.set_defaults(measure=vectors)
    command = commands.add_parser("opinions", help="sides and telling, beside people's judgements")
    command.add_argument("data", type=Path)
    command.add_argument("folder", type=Path, help="for three workspaces, which are made anew")
    command.add_argument("--parts", nargs="+", choices=("sides", "telling"), default=("sides", "telling"))
    command.set_defaults(measure=opinions)
    options = parser.parse_args()

    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")  # As `premise` runs.
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    options.measure(options)


if __name__ == "__main__":
    main()
