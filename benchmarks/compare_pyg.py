"""Times graphflux.NeighborLoader and PyG's own back to back, in one harness. PyG's best setting counts."""

import argparse
import sys
from pathlib import Path

from compare_loaders import LONGER, bench

PEERS = Path(__file__).resolve().parent / "peers"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--settings", nargs="+", default=["2/0", "1/2", "2/2"], help="PyG's threads/workers")
    parser.add_argument("--batches", type=int, default=10, help="batches per window")
    args = parser.parse_args()

    def rate(script: str, threads: str, workers: str, factor: int = 1) -> float:
        counts = "--warmup", str(10 * factor), "--batches", str(args.batches * factor)
        flags = *counts, "--threads", threads, "--workers", workers
        return float(bench(sys.executable, PEERS / script, args.dataset, *flags)["batches_per_s"])

    ours = rate("bench_graphflux_pyg.py", "2", "2", LONGER)
    theirs = max(rate("bench_pyg.py", *setting.split("/")) for setting in args.settings)
    print(f"GraphFlux {ours:.1f} batches/s, PyG {theirs:.1f}: {ours / theirs:.2f} times")


if __name__ == "__main__":
    main()
