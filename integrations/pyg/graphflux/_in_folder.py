"""Batches of a data set folder."""

import os
from collections.abc import Callable
from typing import Any

from torch_geometric.data import Data, HeteroData

from graphflux._dataset import Dataset
from graphflux._jvm import Jvm
from graphflux._sample import Fields, Sample, store_of


class InFolder:
    """It closes a data set only if it opened it."""

    def __init__(self, data: str | os.PathLike[str] | Dataset) -> None:
        self._owns_data = not isinstance(data, Dataset)
        self.data = data if isinstance(data, Dataset) else Dataset(data)
        self.node_counts, self.edge_names = self.data._node_counts, self.data._edge_names

    def begin(self, data: Dataset, _reads: float) -> tuple[Jvm, Fields, Callable[[Sample], Any]]:
        """As `InMemory.begin`."""
        return data._running(), {"source": 0, "tables": [], "idType": "INT64"}, self._batch

    def close(self) -> None:
        if self._owns_data:
            self.data.close()

    def _batch(self, sample: Sample) -> Any:
        batch = HeteroData() if self.data.is_hetero else Data()
        for name, fields in [*sample.nodes.items(), *sample.edges.items()]:
            store_of(batch, name).update(fields)
        for name, fields in sample.nodes.items():
            if "x" not in fields:
                store_of(batch, name).num_nodes = len(fields["n_id"])
        return batch
