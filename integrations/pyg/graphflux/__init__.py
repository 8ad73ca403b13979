"""Mini-batches for PyTorch Geometric, sampled by GraphFlux in a JVM and passed through shared memory."""

from graphflux._dataset import Dataset
from graphflux._links import LinkNeighborLoader
from graphflux._nodes import NeighborLoader

__all__ = ["Dataset", "LinkNeighborLoader", "NeighborLoader"]
