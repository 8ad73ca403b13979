"""How each kind of task is batched and scored in PyG. The settings are the flags of `train`."""

import math
from argparse import Namespace
from collections.abc import Iterator

import numpy as np
import pyg_lib
import torch
from folder import Folder, Relation
from sage_model import Block, Dot, Perceptron, Pooling, Rows, Sage
from scores import Scores, binary, errors, retrieval
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Data, HeteroData
from torch_geometric.loader import ClusterData, ClusterLoader, DataLoader
from torch_geometric.sampler import EdgeSamplerInput, HeteroSamplerOutput, NeighborSampler, NodeSamplerInput
from torch_geometric.utils import sort_edge_index, subgraph

Batches = Iterator[tuple[Tensor, Tensor]]
PLAIN: Relation = ("node", "to", "node")


def keys(pairs: Tensor) -> Tensor:
    return pairs[0] << 32 | pairs[1]


class Task(nn.Module):
    """A model with its graph. `batches` gives outputs and labels; outputs for quantities are standardised."""

    def __init__(self, folder: Folder, args: Namespace) -> None:
        super().__init__()
        self.folder, self.args = folder, args
        self.splits = {
            name: {
                kind: {c: torch.from_numpy(a if a.dtype.kind == "f" else a.astype(np.int64)) for c, a in part.items()}
                for kind, part in folder.split(name).items()
            }
            for name in ("train", "validation", "test")
        }
        self.kind = next(iter(self.splits["train"]))
        self.edges = {r: torch.from_numpy(edges).contiguous() for r, edges in folder.edges.items()}
        self.edge_features = {r: torch.from_numpy((x - x.mean(0)) / x.std(0)) for r, x in folder.edge_features.items()}
        self.outputs = 1 if folder.is_link or folder.is_regression else folder.task["num_classes"]
        width = args.num_hidden if folder.is_link or folder.is_graph_level else self.outputs
        self.sage = Sage(folder, args.layers or len(args.fanout), args.num_hidden, width, args.dropout)
        labels = self.splits["train"][self.kind].get("labels", torch.empty(0)).flatten()
        if folder.is_regression:
            self.centre, self.scale = labels.mean().item(), labels.std(correction=0).item()
        self.weights = len(labels) / (self.outputs * labels.bincount()) if args.class_weights == "balanced" else None

    def batches(self, split: str) -> Batches:
        raise NotImplementedError

    def loss(self, outputs: Tensor, labels: Tensor) -> Tensor:
        if self.folder.is_regression:
            return functional.mse_loss(outputs.flatten(), (labels.flatten() - self.centre) / self.scale)
        if self.folder.is_link:
            return functional.binary_cross_entropy_with_logits(outputs.flatten(), labels.flatten().float())
        return functional.cross_entropy(outputs, labels.flatten(), self.weights)

    def scores(self, split: str) -> Scores:
        outputs, labels = (torch.cat(part).numpy() for part in zip(*self.batches(split), strict=True))
        labels = labels.ravel()
        if self.folder.is_regression:
            return errors(outputs.ravel() * self.scale + self.centre, labels)
        if self.folder.is_link:
            return binary(outputs.ravel(), labels)
        scores = {"accuracy": float(np.mean(outputs.argmax(1) == labels))}
        return scores | binary(outputs[:, 1] - outputs[:, 0], labels) if self.outputs == 2 else scores

    def chunks(self, count: int) -> tuple[Tensor, ...]:
        return (torch.randperm if self.training else torch.arange)(count).split(self.args.batch_size)

    def whole(self) -> Rows:
        counts = self.folder.counts
        block = Block(self.edges, self.edge_features, counts, counts)
        return self.sage({k: torch.arange(count) for k, count in counts.items()}, [block] * len(self.sage.layers))

    def on_subgraph(self, nodes: Tensor, edges: Tensor, edge_ids: Tensor | None = None) -> Tensor:
        """All layers on one block, of a graph without types. Edge features need `edge_ids`."""
        features = {r: table[edge_ids] for r, table in self.edge_features.items()}
        block = Block({PLAIN: edges}, features, {"node": len(nodes)}, {"node": len(nodes)})
        return self.sage({"node": nodes}, [block] * len(self.sage.layers))["node"]

    def neighbor_sampler(self, **options: object) -> NeighborSampler:
        graph = HeteroData()
        for kind, count in self.folder.counts.items():
            graph[kind].num_nodes = count
        for relation, edges in self.edges.items():
            graph[relation].edge_index = edges
        return NeighborSampler(graph, self.args.fanout[::-1], **options)

    def on_sample(self, sampler: NeighborSampler, sample: HeteroSamplerOutput, hidden: dict[Relation, Tensor]) -> Rows:
        """Each layer keeps only the hops that still reach the seeds. Edges with `hidden` keys go after sampling."""
        blocks = []
        for hops in range(len(self.sage.layers), 0, -1):
            edges, features = {}, {}
            for r in self.edges:
                kept = torch.arange(sum(sample.num_sampled_edges[r][:hops]))
                ids = sampler.edge_permutation[r][sample.edge[r][kept]]
                if r in hidden:
                    shown = ~torch.isin(keys(self.edges[r][:, ids]), hidden[r])
                    kept, ids = kept[shown], ids[shown]
                edges[r] = torch.stack([sample.row[r][kept], sample.col[r][kept]])
                if r in self.edge_features:
                    features[r] = self.edge_features[r][ids]
            sizes = ({k: sum(new[:n]) for k, new in sample.num_sampled_nodes.items()} for n in (hops + 1, hops))
            blocks.append(Block(edges, features, *sizes))
        return self.sage(sample.node, blocks)


class Nodes(Task):
    """Seeds of one node type, trained on sampled neighbours and scored on the whole graph."""

    def __init__(self, folder: Folder, args: Namespace) -> None:
        super().__init__(folder, args)
        self.sampler = self.neighbor_sampler(disjoint=args.sample_mode == "shadow")

    def batches(self, split: str) -> Batches:
        part = self.splits[split][self.kind]
        if self.training:
            return self.sampled(part["seeds"], part["labels"])
        return iter([(self.whole()[self.kind][part["seeds"]], part["labels"])])

    def sampled(self, seeds: Tensor, labels: Tensor) -> Batches:
        for chosen in self.chunks(len(seeds)):
            sample = self.sampler.sample_from_nodes(NodeSamplerInput(None, seeds[chosen], input_type=self.kind))
            yield self.on_seeds(sample), labels[chosen]

    def on_seeds(self, sample: HeteroSamplerOutput) -> Tensor:
        return self.on_sample(self.sampler, sample, {})[self.kind]


class Shadow(Nodes):
    """PyG's ShaDowKHopSampler needs torch-sparse, so the edges are added to a disjoint sample here."""

    def __init__(self, folder: Folder, args: Namespace) -> None:
        super().__init__(folder, args)
        self.known = keys(self.edges[PLAIN]).sort().values

    def batches(self, split: str) -> Batches:
        part = self.splits[split][self.kind]
        return self.sampled(part["seeds"], part["labels"])

    def on_seeds(self, sample: HeteroSamplerOutput) -> Tensor:
        nodes, owners = sample.node["node"], sample.batch["node"]
        members = owners.argsort().split(owners.bincount().tolist())
        pairs = torch.cat([torch.cartesian_prod(rows, rows) for rows in members]).T
        asked = keys(nodes[pairs])
        found = self.known[torch.searchsorted(self.known, asked).clamp(max=len(self.known) - 1)]
        return self.on_subgraph(nodes, pairs[:, found == asked])[: len(members)]


class Subgraphs(Nodes):
    """Trains on the training nodes of any subgraphs, and skips those that have none."""

    def subgraphs(self) -> Iterator[tuple[Tensor, Tensor]]:
        raise NotImplementedError

    def sampled(self, seeds: Tensor, labels: Tensor) -> Batches:
        items = torch.full((self.folder.counts["node"],), -1).index_put_((seeds,), torch.arange(len(seeds)))
        for nodes, edges in self.subgraphs():
            if (labelled := items[nodes] >= 0).any():
                yield self.on_subgraph(nodes, edges)[labelled], labels[items[nodes][labelled]]


class Clusters(Subgraphs):
    def __init__(self, folder: Folder, args: Namespace) -> None:
        super().__init__(folder, args)
        count = folder.counts["node"]
        graph = Data(edge_index=self.edges[PLAIN], n_id=torch.arange(count), num_nodes=count)
        parts = ClusterData(graph, args.parts, log=False)
        self.loader = ClusterLoader(parts, batch_size=args.parts_per_batch, shuffle=True)

    def subgraphs(self) -> Iterator[tuple[Tensor, Tensor]]:
        return ((batch.n_id, batch.edge_index) for batch in self.loader)


class Saint(Subgraphs):
    """The draws of GraphSAINTRandomWalkSampler, which needs torch-sparse, without its normalisation."""

    def subgraphs(self) -> Iterator[tuple[Tensor, Tensor]]:
        count, roots, length = self.folder.counts["node"], self.args.batch_size, self.args.walk_length
        edges = sort_edge_index(self.edges[PLAIN], num_nodes=count)
        starts = torch.searchsorted(edges[0], torch.arange(count + 1))
        for _ in range(math.ceil(count / (roots * (length + 1)))):
            nodes = pyg_lib.sampler.random_walk(starts, edges[1], torch.randint(count, (roots,)), length).unique()
            yield nodes, subgraph(nodes, edges, relabel_nodes=True, num_nodes=count)[0]


class Graphs(Task):
    def __init__(self, folder: Folder, args: Namespace) -> None:
        super().__init__(folder, args)
        self.pooling = Pooling(args.num_hidden, self.outputs)
        self.members = {
            split: [self.member(*ends, label) for ends, label in zip(part["nodes"].tolist(), part["labels"])]
            for split, parts in self.splits.items()
            for part in parts.values()
        }

    def member(self, first: int, end: int, label: Tensor) -> Data:
        edges = self.edges[PLAIN]
        ids = ((edges[0] >= first) & (edges[0] < end)).nonzero().flatten()
        nodes = torch.arange(first, end)
        return Data(edge_index=edges[:, ids] - first, n_id=nodes, e_id=ids, y=label.view(1), num_nodes=len(nodes))

    def batches(self, split: str) -> Batches:
        for batch in DataLoader(self.members[split], self.args.batch_size, shuffle=self.training):
            rows = self.on_subgraph(batch.n_id, batch.edge_index, batch.e_id)
            yield self.pooling(rows, batch.batch, len(batch)), batch.y


class Links(Task):
    """All link types have the same two node types. Links without labels get uniform negatives."""

    def __init__(self, folder: Folder, args: Namespace) -> None:
        super().__init__(folder, args)
        self.relations = list(self.splits["train"])
        self.hide_held_out_links()
        self.sampler = self.neighbor_sampler()
        self.decoders = nn.ModuleList(
            Dot() if args.decoder == "dot" else Perceptron(args.num_hidden) for _ in self.relations
        )

    def with_reverses(self, links: dict[Relation, Tensor]) -> dict[Relation, Tensor]:
        """The keys of some links and their reverses, by edge type."""
        found = {relation: keys(pairs.T) for relation, pairs in links.items()}
        for relation, pairs in links.items():
            for mirror in self.folder.mirrors(relation):
                found[mirror] = torch.cat([found.get(mirror, pairs.new_empty(0)), keys(pairs.T.flip(0))])
        return found

    def hide_held_out_links(self) -> None:
        """From the graph and the training set, as GraphFlux does."""
        held = {r: np.concatenate([self.folder.links(s, r) for s in ("validation", "test")]) for r in self.relations}
        for r, hidden in self.with_reverses({r: torch.from_numpy(pairs) for r, pairs in held.items()}).items():
            shown = ~torch.isin(keys(self.edges[r]), hidden)
            self.edges[r] = self.edges[r][:, shown]
            if r in self.edge_features:
                self.edge_features[r] = self.edge_features[r][shown]
            if train := self.splits["train"].get(r):
                kept = ~torch.isin(keys(train["seeds"].T), hidden)
                self.splits["train"][r] = {name: column[kept] for name, column in train.items()}

    def labelled(self, part: dict[str, Tensor], rows: Tensor) -> tuple[Tensor, Tensor]:
        pairs = part["seeds"][rows]
        if "labels" in part:
            return pairs, part["labels"][rows].flatten()
        drawn = pairs.repeat(self.args.negatives, 1)
        drawn[:, 1] = torch.randint(self.folder.counts[self.kind[2]], (len(drawn),))
        return torch.cat([pairs, drawn]), (torch.arange(len(pairs) + len(drawn)) < len(pairs)).float()

    def batches(self, split: str) -> Batches:
        parts = [self.splits[split][relation] for relation in self.relations]
        types = torch.cat([torch.full((len(part["seeds"]),), i) for i, part in enumerate(parts)])
        places = torch.cat([torch.arange(len(part["seeds"])) for part in parts])
        for chosen in self.chunks(len(types)):
            pairs, labels = zip(*(self.labelled(p, places[chosen[types[chosen] == i]]) for i, p in enumerate(parts)))
            seeds = EdgeSamplerInput(None, *torch.cat(pairs).T.contiguous(), input_type=self.kind)
            sample = self.sampler.sample_from_edges(seeds)
            hidden = self.with_reverses(dict(zip(self.relations, pairs))) if self.training else {}
            rows = self.on_sample(self.sampler, sample, hidden)
            ends = sample.metadata[1].split([len(own) for own in pairs], 1)
            logits = [d(rows[self.kind[0]][u], rows[self.kind[2]][v]) for d, (u, v) in zip(self.decoders, ends)]
            yield torch.cat(logits), torch.cat(labels)

    def scores(self, split: str) -> Scores:
        if self.args.decoder != "dot":
            return super().scores(split)
        rows = self.whole()
        return retrieval(self.folder, split, rows[self.kind[0]].numpy(), rows[self.kind[2]].numpy())
