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
Floats = NDArray[np.float64]
Spins = NDArray[np.int8]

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
    sides = [int(side) for side in size.split("x")]
    if family == "complete":
        return np.stack(np.triu_indices(sides[0], 1), -1)
    if family == "bipartite":
        return np.array([(u, sides[0] + v) for u in range(sides[0]) for v in range(sides[1])])
    return lattice(sides, periodic=family == "torus")


@dataclass(frozen=True)
class Chain:
    sweep: Callable[[int], object]
    is_valid: Callable[[], bool] = lambda: True


def dwave(edges: Edges, fields: Floats, couplings: Floats, rule: str) -> tuple[Chain, Spins]:
    """The routine under SimulatedAnnealingSampler, which skips converting the model."""
    from dwave.samplers.sa.simulated_annealing import simulated_annealing

    terms = fields, edges[:, 0], edges[:, 1], couplings
    spins = np.full((1, len(fields)), -1, np.int8)
    seeds = random.Random(SEED)

    def sweep(count: int) -> None:
        seed = seeds.getrandbits(31)
        spins[:] = simulated_annealing(1, *terms, count, [1.0], seed, spins, False, rule)[0]

    return Chain(sweep), spins


def dwave_hardcore(edges: Edges, fugacity: float) -> Chain:
    fields = np.bincount(edges.ravel()) * PENALTY / 4 - math.log(fugacity) / 2
    chain, spins = dwave(edges, fields, np.full(len(edges), PENALTY / 4), "Gibbs")
    return Chain(chain.sweep, lambda: not (spins[0, edges] > 0).all(1).any())


def dwave_glass(edges: Edges, beta: float, *, real: bool) -> Chain:
    """Couplings of ±1, or uniform between -2 and 2."""
    couplings = np.random.default_rng(SEED).uniform(-2, 2, len(edges))
    couplings = beta * (couplings if real else np.sign(couplings))
    return dwave(edges, np.zeros(edges.max() + 1), couplings, "Metropolis")[0]


def mcising(edges: Edges, beta: float) -> Chain:
    """It knows only the square torus."""
    from mcising._core import IsingSimulation

    system = IsingSimulation(math.isqrt(len(edges) // 2), 1.0, 0.0, 0.0, 0.0, SEED)
    system.sweep(30, temperature=1 / beta)
    return Chain(lambda count: count and system.sweep(count, temperature=1 / beta))


def graph_tool(edges: Edges, colors: int, coupling: float, start: Edges, rule: str) -> Chain:
    """The Potts model. With the penalty as its coupling, it must end properly coloured."""
    import graph_tool as gt
    from graph_tool import dynamics

    gt.seed_rng(SEED)
    network = gt.Graph(directed=False)
    network.add_edge_list(edges)
    # In 2.98, PottsMetropolisState takes the opposite sign to the one that it documents.
    sign = -1 if rule == "Metropolis" else 1
    state = getattr(dynamics, f"Potts{rule}State")(
        network,
        sign * np.eye(colors),
        w=network.new_ep("double", val=coupling),
        s=network.new_vp("int32_t", vals=start),
    )
    return Chain(
        lambda count: state.iterate_async(count * len(start)),
        lambda: coupling != -PENALTY or bool(np.diff(state.get_state().a[edges]).all()),
    )


def graph_tool_coloring(edges: Edges, colors: float, *, rule: str) -> Chain:
    start = np.zeros(edges.max() + 1, np.int64)
    earlier: list[list[int]] = [[] for _ in start]
    for low, high in np.sort(edges).tolist():
        earlier[high].append(low)
    for vertex, others in enumerate(earlier):
        start[vertex] = min(set(range(int(colors))) - set(start[others].tolist()))
    return graph_tool(edges, int(colors), -PENALTY, start, rule)


def graph_tool_potts8(edges: Edges, beta: float) -> Chain:
    start = np.random.default_rng(SEED).integers(8, size=int(edges.max()) + 1)
    return graph_tool(edges, 8, beta, start, "Metropolis")


PEERS: dict[str, Callable[[Edges, float], Chain]] = {
    "dwave-gibbs": dwave_hardcore,
    "dwave-glass": partial(dwave_glass, real=False),
    "dwave-real": partial(dwave_glass, real=True),
    "mcising": mcising,
    "graph-tool-gibbs": partial(graph_tool_coloring, rule="Glauber"),
    "graph-tool-metropolis": partial(graph_tool_coloring, rule="Metropolis"),
    "graph-tool-potts8": graph_tool_potts8,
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
