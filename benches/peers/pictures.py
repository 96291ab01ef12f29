"""Restore scikit-image's horse with a fifth of its pixels flipped, and print a cost as JSON.

    pictures.py maxflow    the percentage of wrong pixels by max-flow, given the true noise
    pictures.py wrong      the same for the command in $MCMC, which is told nothing
    pictures.py time       its wall milliseconds on one thread

Each is the mean over ten noisy pictures, none of which was used in tuning.
"""

from __future__ import annotations

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from skimage.data import horse
from skimage.io import imread, imsave

Picture = NDArray[np.bool_]

FLIPPED = 0.2
SMOOTHING = 1.6


def maxflow(noisy: Picture) -> tuple[Picture, float]:
    from maxflow import GraphFloat

    evidence = math.log((1 - FLIPPED) / FLIPPED)
    graph = GraphFloat()
    pixels = graph.add_grid_nodes(noisy.shape)
    graph.add_grid_edges(pixels, SMOOTHING)
    graph.add_grid_tedges(pixels, evidence * ~noisy, evidence * noisy)
    began = time.perf_counter()
    graph.maxflow()
    return graph.get_grid_segments(pixels), time.perf_counter() - began


def mcmc(noisy: Picture) -> tuple[Picture, float]:
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "noisy.png"), Path(folder, "restored.png")
        imsave(before, noisy.astype(np.uint8) * 255)
        options = ["--out", str(after), "--seed", "1", "--threads", "1"]
        began = time.perf_counter()
        command = [os.environ["MCMC"], "restore", str(before), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - began
        return imread(after) > 127, seconds


def main() -> None:
    task, clean = sys.argv[1], horse()
    costs = []
    for seed in range(10, 20):
        noisy = clean ^ (np.random.default_rng(seed).random(clean.shape) < FLIPPED)
        restored, seconds = (maxflow if task == "maxflow" else mcmc)(noisy)
        costs.append(1e3 * seconds if task == "time" else 100 * (restored != clean).mean())
    print(json.dumps({"cost": float(np.mean(costs))}))


if __name__ == "__main__":
    main()
