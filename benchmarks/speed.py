"""The engine's time and memory, beside the fastest peer that also finds the count."""

from __future__ import annotations

import subprocess
import sys

from fast_hdbscan import HDBSCAN

from ..algorithms import Cost, find_continents
from .measuring import print_table, seconds
from .scenes import blobs_in_noise

SIZES = (1000, 10_000, 100_000, 1_000_000)
# In a process of its own, so that the peak is the engine's alone.
PEAK_MEMORY = """
from archipelago.algorithms import find_continents
from archipelago.benchmarks.scenes import blobs_in_noise
find_continents(blobs_in_noise({}))
print(next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""


def measure(size: int) -> list[object]:
    points = blobs_in_noise(size)
    ours = seconds(lambda: find_continents(points))
    peer = seconds(lambda: HDBSCAN(min_cluster_size=15).fit(points), 2)
    power = seconds(lambda: find_continents(points, cost=Cost("power", 4)), 1)
    kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY.format(size)]))
    return [f"{size:,}", ours, peer, peer / ours, kilobytes // 1000, power]


def main() -> None:
    HDBSCAN(min_cluster_size=15).fit(blobs_in_noise(5000))  # Numba compiles on the first call.
    heads = ["Points", "Archipelago", "fast_hdbscan", "Times as fast", "Peak MB", "With power cost"]
    print_table("The engine, in seconds", heads, map(measure, SIZES))
