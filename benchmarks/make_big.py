"""Writes the large data sets of docs/reference/performance.md, a few megabytes at a time."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

CHUNK = 1 << 22


def save(path: Path, dtype: str, shape: tuple[int, int], chunks: Iterator[np.ndarray]) -> None:
    with path.open("xb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": dtype, "fortran_order": False, "shape": shape})
        for chunk in chunks:
            chunk.astype(dtype, copy=False).tofile(file)


def sizes(total: int) -> Iterator[int]:
    return (min(CHUNK, total - first) for first in range(0, total, CHUNK))


def wide(args: argparse.Namespace) -> None:
    """Links to another data set's edges and sets, beside random features that stay on disk."""
    metadata = yaml.safe_load((args.graph / "metadata.yaml").read_text())
    for name in ("edges", "sets"):
        (args.out / name).symlink_to(args.graph.resolve() / name)
    shape, rng = (metadata["graph"]["nodes"][0]["num"], args.width), np.random.default_rng(0)
    chunks = (rng.integers(-100, 100, size, np.int8) for size in sizes(shape[0] * shape[1]))
    save(args.out / "feat.npy", np.dtype(args.dtype).str, shape, chunks)
    feature = {"domain": "node", "name": "feat", "format": "numpy", "in_memory": False, "path": "feat.npy"}
    (args.out / "metadata.yaml").write_text(yaml.safe_dump(metadata | {"feature_data": [feature]}))


def dense(args: argparse.Namespace) -> None:
    """Random edges among so few nodes that an id takes two bytes, which spares the disk."""
    nodes, rng = 32_000, np.random.default_rng(0)
    chunks = (rng.integers(0, nodes, size, np.int16) for size in sizes(2 * args.edges))
    save(args.out / "edges.npy", "<i2", (2, args.edges), chunks)
    graph = {"nodes": [{"num": nodes}], "edges": [{"format": "numpy", "path": "edges.npy"}]}
    (args.out / "metadata.yaml").write_text(yaml.safe_dump({"graph": graph}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a new folder")
    kinds = parser.add_subparsers(required=True)
    first = kinds.add_parser("wide", help=wide.__doc__)
    first.add_argument("graph", type=Path, help="an untyped graph from peers/make_graph.py")
    first.add_argument("--width", type=int, default=1024)
    first.add_argument("--dtype", default="float32")
    first.set_defaults(make=wide)
    second = kinds.add_parser("dense", help=dense.__doc__)
    second.add_argument("--edges", type=int, default=2_150_000_000)
    second.set_defaults(make=dense)
    args = parser.parse_args()
    args.out.mkdir(parents=True)
    args.make(args)


if __name__ == "__main__":
    main()
