"""Time a cluster method on the critical Ising torus, and print its cost as JSON.

    clusters.py PEER METHOD SIDE

The cost is CPU microseconds for an effective sample of the energy. The time of a step comes
from one long call. Its autocorrelation comes from another run, read back step by step, untimed.
"""

from __future__ import annotations

import json
import math
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

SEED = 1
STEPS = 6000
TEMPERATURE = 2 / math.log(1 + math.sqrt(2))

Advance = Callable[[int], object]
Energy = Callable[[], float]


def mcising(method: str, side: int) -> tuple[Advance, Energy]:
    from mcising._core import IsingSimulation

    system = IsingSimulation(side, 1.0, 0.0, 0.0, 0.0, SEED, method)
    system.set_spins(np.ones((side, side), np.int8))
    return lambda count: system.sweep(count, temperature=TEMPERATURE), system.energy


def peapods(method: str, side: int) -> tuple[Advance, Energy]:
    """A step is a Metropolis sweep and then a cluster update."""
    from peapods import Ising

    system = Ising((side, side), temperatures=np.array([TEMPERATURE]))

    def advance(count: int) -> None:
        options = {"cluster_update_interval": 1, "cluster_mode": method, "sequential": True}
        system.sample(count, warmup_ratio=0.0, **options)

    return advance, lambda: float(system.get_energies()[0])


def autocorrelation_time(draws: NDArray[np.float64]) -> float:
    """Geyer's initial positive sequence."""
    spectrum = np.fft.rfft(draws - draws.mean(), 2 * len(draws))
    covariance = np.fft.irfft(np.abs(spectrum) ** 2)[: len(draws)]
    pairs = (covariance / covariance[0]).reshape(-1, 2).sum(axis=1)
    return float(2 * pairs[: np.argmax(pairs < 0)].sum() - 1)


def main() -> None:
    peer, method, side = sys.argv[1:]
    advance, energy = {"mcising": mcising, "peapods": peapods}[peer](method, int(side))
    advance(300)
    began = time.process_time()
    advance(500)
    seconds = (time.process_time() - began) / 500
    draws = np.empty(STEPS)
    for step in range(STEPS):
        advance(1)
        draws[step] = energy()
    print(json.dumps({"cost": 1e6 * seconds * autocorrelation_time(draws)}))


if __name__ == "__main__":
    main()
