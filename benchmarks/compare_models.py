"""Times training steps of GraphSAGE, and layer-wise inference, in GraphFlux and then in PyG, on two threads."""

import argparse
import sys
from pathlib import Path

from compare_loaders import GRAPHFLUX, HERE, bench, run
from peers.tuning import MALLOC

JOBS = ("train", "sage", "gcn", "gat")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=JOBS, help="a typed graph takes only sage")
    parser.add_argument("--warmup", default="0", help="untimed steps")
    parser.add_argument("--steps", default="193", help="timed steps; the default is an epoch of products")
    args = parser.parse_args()
    run(GRAPHFLUX, "info", args.dataset)
    java = Path(run(HERE.parent / "scripts/find-jdk").strip()) / "bin/java"
    class_path = f"{HERE}/target/benchmarks.jar:{(HERE / 'target/classpath').read_text()}"
    timing = java, f"@{HERE.parent}/cli/jvm.options", "-cp", class_path, "io.graphflux.benchmarks.ModelTiming"
    for job in args.only:
        shared = args.dataset, job, args.warmup, args.steps
        ours = bench(*timing, *shared)["seconds"]
        theirs = bench(sys.executable, HERE / "peers/time_pyg_model.py", *shared, GLIBC_TUNABLES=MALLOC)["seconds"]
        print(f"{job}: GraphFlux {ours:.3f} s, PyG {theirs:.3f} s: {theirs / ours:.2f} times", flush=True)


if __name__ == "__main__":
    main()
