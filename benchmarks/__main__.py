"""Runs the benchmarks one after another, and prints their tables as Markdown."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path

from ..scripts.session import qgis_session
from . import accuracy, linkage, paths, speed, steadiness, structures

parser = ArgumentParser(description=__doc__)
parser.add_argument("--battery", type=Path, help="a folder of Gagolewski's clustering data")
parser.add_argument("--places", type=Path, help="a folder of CSV files with lon and lat")
parser.add_argument("--linkage", type=Path, help="folders of left, right and truth.csv")
parser.add_argument("--size", dest="sizes", type=int, action="append", help="for speed")
parser.add_argument(
    "only", nargs="*", help="accuracy, steadiness, structures, speed, paths or linkage"
)
arguments = parser.parse_args()
parts = {
    "accuracy": lambda: accuracy.main(arguments.battery),
    "steadiness": lambda: steadiness.main(arguments.places),
    "structures": structures.main,
    "speed": lambda: speed.main(arguments.sizes or (1000, 100_000, 1_000_000)),
    "paths": paths.main,
    "linkage": lambda: linkage.main(arguments.linkage),
}
with qgis_session():
    for name in arguments.only or parts:
        parts[name]()
