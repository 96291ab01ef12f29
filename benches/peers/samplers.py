"""Time another sampler on a graph model, and print its CPU nanoseconds an update as JSON.

    samplers.py PEER GRAPH PARAMETER

Building the model, warming up and reading the state back are not timed. Hard constraints
reach the peers as an energy penalty, and a run that ends with one broken is an error.
"""

from __future__ import annotations

import json
import math
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

Edges = NDArray[np.int64]

SEED = 1
PENALTY = 50.0
SECONDS = 1.0


def lattice(sides: list[int], *, periodic: bool) -> Edges:
    sites = np.arange(math.prod(sides)).reshape(sides)
    parts = []
    for axis, side in enumerate(sides):
        pairs = np.stack([sites, np.roll(sites, -1, axis)], -1)
        parts.append(pairs.take(range(side if periodic else side - 1), axis).reshape(-1, 2))
    return np.concatenate(parts)


def regular(vertices: int, degree: int) -> Edges:
    """Pair half-edges at random, and pair again those that made a loop or a repeat."""
    rng = random.Random(SEED)
    while True:
        edges: set[tuple[int, int]] = set()
        loose = list(range(vertices)) * degree
        for _ in range(100):
            rng.shuffle(loose)
            pairs, loose = zip(loose[::2], loose[1::2], strict=True), []
            for u, v in map(sorted, pairs):
                if u == v or (u, v) in edges:
                    loose += [u, v]
                else:
                    edges.add((u, v))
            if not loose:
                return np.array(sorted(edges))


def graph(name: str) -> Edges:
    family, size = name.split(":")
    if family == "regular":
        return regular(*map(int, size.split(",")))
    return lattice([int(side) for side in size.split("x")], periodic=family == "torus")


@dataclass(frozen=True)
class Chain:
    sweep: Callable[[int], object]
    is_valid: Callable[[], bool]


def dwave_gibbs(edges: Edges, fugacity: float) -> Chain:
    """The hard-core model, through the routine under SimulatedAnnealingSampler."""
    from dwave.samplers.sa.simulated_annealing import simulated_annealing

    degrees = np.bincount(edges.ravel())
    fields = degrees * PENALTY / 4 - math.log(fugacity) / 2
    terms = fields, edges[:, 0], edges[:, 1], np.full(len(edges), PENALTY / 4)
    spins = np.full((1, len(degrees)), -1, np.int8)
    seeds = random.Random(SEED)

    def sweep(count: int) -> None:
        seed = seeds.getrandbits(31)
        spins[:] = simulated_annealing(1, *terms, count, [1.0], seed, spins, False, "Gibbs")[0]

    return Chain(sweep, lambda: not (spins[0, edges] > 0).all(1).any())


def graph_tool_potts(edges: Edges, colors: float, *, rule: str) -> Chain:
    """Proper colourings, as a Potts model that penalises equal neighbours."""
    import graph_tool
    from graph_tool import dynamics

    graph_tool.seed_rng(SEED)
    network = graph_tool.Graph(directed=False)
    network.add_edge_list(edges)
    start = np.full(network.num_vertices(), -1)
    for vertex in range(len(start)):
        taken = set(start[network.get_all_neighbors(vertex)])
        start[vertex] = next(color for color in range(int(colors)) if color not in taken)
    # In 2.98, PottsMetropolisState takes the opposite sign to the one that it documents.
    sign = -1 if rule == "Metropolis" else 1
    state = getattr(dynamics, f"Potts{rule}State")(
        network,
        sign * np.eye(int(colors)),
        w=network.new_ep("double", val=-PENALTY),
        s=network.new_vp("int32_t", vals=start),
    )
    return Chain(
        lambda count: state.iterate_async(count * len(start)),
        lambda: bool(np.diff(state.get_state().a[edges]).all()),
    )


PEERS: dict[str, Callable[[Edges, float], Chain]] = {
    "dwave-gibbs": dwave_gibbs,
    "graph-tool-gibbs": partial(graph_tool_potts, rule="Glauber"),
    "graph-tool-metropolis": partial(graph_tool_potts, rule="Metropolis"),
}


def cpu_seconds(chain: Chain, sweeps: int) -> float:
    began = time.process_time()
    chain.sweep(sweeps)
    return time.process_time() - began


def main() -> None:
    peer, name, parameter = sys.argv[1:]
    edges = graph(name)
    chain = PEERS[peer](edges, float(parameter))
    # Some peers set up again on every call. A call of no sweeps shows what that costs.
    idle = min(cpu_seconds(chain, 0) for _ in range(3))
    sweeps = 10
    while cpu_seconds(chain, sweeps) - idle < SECONDS / 2:
        sweeps *= 2
    spent = min(cpu_seconds(chain, sweeps) for _ in range(2)) - idle
    if not chain.is_valid():
        sys.exit(f"{peer} broke a constraint")
    print(json.dumps({"cost": 1e9 * spent / sweeps / (int(edges.max()) + 1)}))


if __name__ == "__main__":
    main()
