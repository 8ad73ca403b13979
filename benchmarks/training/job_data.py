"""The files that a user brings for each job. A function writes them to a folder and gives the flags of `import`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

Flags = list[object]
SPLIT: Flags = ["--split", "0.6,0.1,0.3"]


def table(file: Path, **columns: np.ndarray) -> Path:
    formats = ["%.4f" if column.dtype.kind == "f" else "%d" for column in columns.values()]
    np.savetxt(file, np.column_stack(list(columns.values())), formats, ",", header=",".join(columns), comments="")
    return file


def distinct_pairs(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.unique(np.stack([sources, targets]), axis=1)


def payments(out: Path, _: Path) -> Flags:
    """One account in 20 is a fraud. It is a little younger, and more often gets large sums at night."""
    random, count = np.random.default_rng(1), 10_000
    fraud = random.random(count) < 0.05
    payers, payees = distinct_pairs(*random.integers(count, size=(2, 8 * count)))
    odd = random.random(len(payees)) < np.where(fraud[payees], 0.5, 0.03)
    amount = random.lognormal(np.where(odd, 5.0, 4.0), 0.6)
    hour = random.normal(np.where(odd, 3, 14), 3.5) % 24
    age, balance = random.normal(-0.8 * fraud), random.normal(size=count)
    edges = table(out / "payments.csv", source=payers, target=payees, amount=amount, hour=hour)
    nodes = table(out / "accounts.csv", id=np.arange(count), age=age, balance=balance, label=fraud)
    return ["--edges", edges, "--nodes", nodes, *SPLIT]


def twitch(out: Path, data: Path) -> Flags:
    """The logarithm of a streamer's views, from the PTBR files of Rozemberczki, Allen and Sarkar's MUSAE."""
    users = np.genfromtxt(data / "PTBR_target.csv", None, delimiter=",", names=True)
    features = {"decades": users["days"] / 3652.5, "mature": users["mature"], "partner": users["partner"]}
    nodes = table(out / "streamers.csv", id=users["new_id"], **features, label=np.log1p(users["views"]))
    return ["--edges", data / "PTBR_edges.csv", "--nodes", nodes, "--undirected", *SPLIT]


def ratings(out: Path, _: Path) -> Flags:
    """Half stars, from each user's and each movie's level, three tastes and noise."""
    random, counts = np.random.default_rng(2), (600, 400)
    users, movies = distinct_pairs(*(random.integers(count, size=30_000) for count in counts))
    user, movie = (random.normal(size=(count, 4))[ids] for count, ids in zip(counts, (users, movies)))
    stars = 3.2 + 0.4 * (user[:, 0] + movie[:, 0]) + 0.35 * (user * movie)[:, 1:].sum(1)
    rating = np.clip(np.round(2 * random.normal(stars, 0.4)) / 2, 0.5, 5)
    edges = table(out / "ratings.csv", user=users, movie=movies, rating=rating)
    return ["--edges", f"user:rates:movie={edges}", "--link-label-column", "rating", "--undirected"]


def coauthors(_: Path, data: Path) -> Flags:
    """SNAP's ca-GrQc, which has no features."""
    return ["--edges", data / "ca-GrQc.txt", "--split", "0.7,0.1,0.2"]


def molecules(out: Path, _: Path) -> Flags:
    """Trees with a few rings and four kinds of atom. The class is a noisy count of some bonds, cut into thirds."""
    random = np.random.default_rng(3)
    sizes = random.integers(10, 31, size=3000)
    graphs, atoms = np.repeat(np.arange(len(sizes)), sizes), random.integers(4, size=sizes.sum())
    bonds = []
    for first, size in zip(sizes.cumsum() - sizes, sizes):
        later = np.concatenate([np.arange(1, size), random.integers(1, size, size=3)])
        bonds.append(first + distinct_pairs(later, np.maximum(0, later - random.integers(1, 5, size=len(later)))))
    u, v = np.concatenate(bonds, 1)
    worth = (atoms[u] + atoms[v] == 1).astype(float) - (atoms[u] + atoms[v] == 5)
    activity = random.normal(np.bincount(graphs[u], worth) + 0.1 * sizes, 0.5)
    labels = np.digitize(activity, np.quantile(activity, [1 / 3, 2 / 3]))
    pairs = np.concatenate([[u, v], [v, u]], 1).T
    files = {"A": pairs + 1, "graph_indicator": graphs + 1, "node_labels": atoms, "graph_labels": labels}
    for name, values in files.items():
        np.savetxt(out / f"MOLECULES_{name}.txt", values, "%d", ", ")
    return ["--edges", out, *SPLIT]


def freesolv(_: Path, data: Path) -> Flags:
    """Hydration energies, in OGB's raw layout and scaffold split."""
    return ["--edges", data / "ogbg_molfreesolv", "--undirected"]


WRITERS: dict[str, Callable[[Path, Path], Flags]] = {
    writer.__name__: writer for writer in (payments, twitch, ratings, coauthors, molecules, freesolv)
}
