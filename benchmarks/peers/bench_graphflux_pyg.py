"""Runs bench_pyg.py on GraphFlux's loaders."""

from functools import partial

import graphflux
import harness
from bench_pyg import count, open_loader

if __name__ == "__main__":
    harness.run("graphflux-pyg", ["neighbor", "link", "hetero"], partial(open_loader, loaders=graphflux), count)
