"""Times the Python loaders on an in-memory `Data`, beside the Java loader and PyG's own at its best setting."""

import argparse
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from compare_loaders import GRAPHFLUX, LONGER, RATE, Result, bench, fastest

PEERS = Path(__file__).resolve().parent / "peers"


def used_mib() -> int:
    """What the machine's programs hold, with shared pages counted once."""
    kib = {name: int(size) for name, size, *_ in map(str.split, Path("/proc/meminfo").read_text().splitlines())}
    return (kib["AnonPages:"] + kib["Shmem:"]) >> 10


def watched(*command: str | Path) -> Result:
    before = peak = used_mib()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(bench, *command)
        while wait([running], 0.05).not_done:
            peak = max(peak, used_mib())
    return running.result() | {"peak_mib": peak - before}


def compare_rates(args: argparse.Namespace, workload: str) -> None:
    def flags(factor: int) -> list[str]:
        counts = f"--warmup {10 * factor} --batches {args.batches * factor} --windows 5"
        return [str(args.dataset), "--workload", workload, *counts.split()]

    def python(script: str, setting: str, factor: int = 1) -> Result:
        threads, workers = setting.split("/")
        edges = [] if args.sorted_edges else ["--usual-edges"]
        return watched(
            sys.executable, PEERS / script, *flags(factor), *edges, "--threads", threads, "--workers", workers
        )

    turns = [
        (
            watched(GRAPHFLUX, "bench", *flags(LONGER), "--frontier-only", "--json"),
            python("bench_graphflux_pyg.py", "2/0", LONGER),
        )
        for _ in range(args.turns)
    ]
    java, ours = (sorted(runs, key=RATE)[len(runs) // 2] for runs in zip(*turns, strict=True))
    theirs = fastest([python("bench_pyg.py", setting) for setting in args.settings])
    for name, result in ("Java", java), ("Python", ours), ("PyG", theirs):
        rate = f"{RATE(result):.1f} batches/s, {RATE(result) / RATE(java):.2f} of Java"
        print(f"{workload}, {name}: {rate}, {result['peak_mib']} MiB, first after {result['first_batch_s']} s")


def compare_whole_runs(args: argparse.Namespace) -> None:
    seconds: dict[str, list[float]] = {"graphflux": [], "torch_geometric.loader": []}
    for _ in range(args.turns):
        for loaders, own in seconds.items():
            start = time.perf_counter()
            bench(sys.executable, PEERS / "train_pyg.py", args.dataset, "--loaders", loaders)
            own.append(time.perf_counter() - start)
    for loaders, own in seconds.items():
        print(f"{loaders}: {statistics.median(own):.1f} s for 100 epochs, from the process's start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("dataset", type=Path)
    add("--workloads", nargs="+", choices=["neighbor", "link", "train"], default=["neighbor", "link"])
    add("--settings", nargs="+", default=["2/0", "1/2"], help="PyG's threads/workers")
    add("--batches", type=int, default=4, help="PyG's batches per window")
    add("--turns", type=int, default=3, help="runs in alternation, of which the median counts")
    add("--sorted-edges", action="store_true", help="give the edges as int32, sorted by destination")
    args = parser.parse_args()
    for workload in args.workloads:
        if workload == "train":
            compare_whole_runs(args)
        else:
            compare_rates(args, workload)


if __name__ == "__main__":
    main()
