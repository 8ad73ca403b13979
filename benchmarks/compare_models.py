"""Times training steps and layer-wise inference of one GraphSAGE, in GraphFlux and then in PyG, on two threads."""

import argparse
import sys
from pathlib import Path

from compare_loaders import GRAPHFLUX, HERE, bench, run
from peers.tuning import MALLOC


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--warmup", default="0", help="untimed steps")
    parser.add_argument("--steps", default="193", help="timed steps; the default is an epoch of products")
    args = parser.parse_args()
    run(GRAPHFLUX, "info", args.dataset)
    java = Path(run(HERE.parent / "scripts/find-jdk").strip()) / "bin/java"
    class_path = f"{HERE}/target/benchmarks.jar:{(HERE / 'target/classpath').read_text()}"
    shared = args.dataset, args.warmup, args.steps
    timing = "io.graphflux.benchmarks.ModelTiming"
    ours = bench(java, f"@{HERE.parent}/cli/jvm.options", "-cp", class_path, timing, *shared)
    theirs = bench(sys.executable, HERE / "peers/time_pyg_model.py", *shared, GLIBC_TUNABLES=MALLOC)
    for name, seconds in ours.items():
        print(f"{name}: GraphFlux {seconds:.3f}, PyG {theirs[name]:.3f}: {theirs[name] / seconds:.2f} times")


if __name__ == "__main__":
    main()
