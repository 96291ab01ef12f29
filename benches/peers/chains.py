"""Time another package on a finite chain, and print the cost as JSON.

    chains.py PEER TASK INPUT

The cost is CPU nanoseconds a step for `simulate`, and otherwise CPU milliseconds. Imports,
making the input and compilation are not timed. The inputs follow `inputs.rs`.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Matrix = Any  # a NumPy array, or a SciPy matrix of compressed rows
Call = Callable[[], object]

SEED = 1
STEPS = 10_000_000


def chain(name: str) -> Matrix:
    from scipy.sparse import csr_matrix

    rng = np.random.default_rng(SEED)
    if name.startswith("dense"):
        states = int(name.removeprefix("dense"))
        weights = rng.random((states, states))
        return weights / weights.sum(axis=1, keepdims=True)
    states = int(name.removeprefix("sparse"))
    jumps = np.column_stack([np.ones(states, int), rng.integers(2, states, (states, 7))])
    weights = rng.uniform(0.1, 1.0, (states, 8))
    weights /= weights.sum(axis=1, keepdims=True)
    rows = np.repeat(np.arange(states), 8)
    return csr_matrix((weights.ravel(), (rows, (rows + jumps.ravel()) % states)))


def quantecon(task: str, p: Matrix) -> Call:
    from quantecon import MarkovChain, gth_solve

    if task == "simulate":
        walker, rng = MarkovChain(p), np.random.default_rng(SEED)
        return lambda: walker.simulate_indices(STEPS, init=0, random_state=rng)
    return {"stationary": lambda: gth_solve(p), "classes": lambda: MarkovChain(p).period}[task]


def scipy(task: str, p: Matrix) -> Call:
    """LU when dense. When sparse, Arnoldi for the stationary law and BiCGSTAB for hitting times."""
    from scipy.sparse import identity
    from scipy.sparse.linalg import bicgstab, eigs

    rest = p.shape[0] - 1
    if isinstance(p, np.ndarray):
        return lambda: np.linalg.solve(np.eye(rest) - p[1:, 1:].T, p[0, 1:])
    if task == "stationary":
        return lambda: eigs(p.T, k=1, which="LR", v0=np.ones(rest + 1), tol=1e-12)
    return lambda: bicgstab((identity(rest) - p[1:, 1:]).tocsr(), np.ones(rest), rtol=1e-10)


def deeptime(_task: str, p: Matrix) -> Call:
    from deeptime.markov.msm import MarkovStateModel
    from deeptime.markov.tools.estimation import count_matrix, transition_matrix

    path = MarkovStateModel(p).simulate(1_000_000, start=0, seed=SEED).astype(np.int32)
    return lambda: transition_matrix(count_matrix(path, 1, sparse_return=False))


PEERS = {"quantecon": quantecon, "scipy": scipy, "deeptime": deeptime}


def cpu_seconds(call: Call) -> float:
    began = time.process_time()
    call()
    return time.process_time() - began


def main() -> None:
    peer, task, name = sys.argv[1:]
    call = PEERS[peer](task, chain(name))
    call()
    seconds = min(cpu_seconds(call) for _ in range(3))
    print(json.dumps({"cost": seconds * (1e9 / STEPS if task == "simulate" else 1e3)}))


if __name__ == "__main__":
    main()
