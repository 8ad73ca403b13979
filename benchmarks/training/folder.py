"""The first task of an OnDiskDataset folder, as NumPy arrays. Unnamed types are called "node" and "node:to:node"."""

from pathlib import Path
from typing import Any

import numpy as np
import yaml

Relation = tuple[str, ...]
Columns = dict[str, np.ndarray]


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        listing = yaml.safe_load((root / "metadata.yaml").read_text())
        graph, self.task = listing["graph"], (listing.get("tasks") or listing["graph_tasks"]["tasks"])[0]
        columns = {column["name"]: self.array(column) for column in self.task["train_set"][0]["data"]}
        self.is_link = columns["seeds"].shape[1:] == (2,)
        self.is_graph_level = "nodes" in columns
        self.is_regression = bool(self.task.get("regression"))
        self.counts: dict[str, int] = {entry.get("type", "node"): entry["num"] for entry in graph["nodes"]}
        self.edges = {self.relation(entry): self.array(entry).astype(np.int64) for entry in graph["edges"]}
        self.attributes = {entry["name"]: self.array(entry) for entry in graph.get("feature_data", [])}
        inputs = [entry for entry in listing.get("feature_data", []) if entry["name"] == "feat"]
        self.features = {e.get("type", "node"): self.array(e) for e in inputs if e["domain"] == "node"}
        self.edge_features = {self.relation(e): self.array(e) for e in inputs if e["domain"] == "edge"}

    @staticmethod
    def relation(entry: dict[str, Any]) -> Relation:
        return tuple(entry.get("type", "node:to:node").split(":"))

    def array(self, entry: dict[str, Any]) -> np.ndarray:
        file = self.root / entry["path"]
        return np.loadtxt(file, delimiter=",").T if entry["format"] == "csv" else np.load(file)

    def split(self, name: str) -> dict[Any, Columns]:
        """The columns of train, validation or test, by relation for links and otherwise by node type."""
        return {
            self.relation(part) if self.is_link else part.get("type", "node"): {
                column["name"]: self.array(column) for column in part["data"]
            }
            for part in self.task[f"{name}_set"]
        }

    def links(self, name: str, relation: Relation) -> np.ndarray:
        """The links of a set, without its negatives."""
        part = self.split(name)[relation]
        seeds = part["seeds"].astype(np.int64)
        return seeds if self.is_regression or "labels" not in part else seeds[part["labels"].ravel() == 1]

    def mirrors(self, relation: Relation) -> list[Relation]:
        """The edge types that hold a link's reverse."""
        if relation[0] == relation[2]:
            return [relation]
        return [other for other in self.edges if (other[2], other[0]) == (relation[0], relation[2])]
