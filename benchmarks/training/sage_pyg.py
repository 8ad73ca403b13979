"""GraphFlux's relational GraphSAGE and link decoder, written with PyG. Flags and the last line are `train`'s."""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import torch
from folder import Folder, Relation, roc_auc
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import HeteroData
from torch_geometric.loader import NeighborLoader
from torch_geometric.nn import SAGEConv
from torch_geometric.utils import to_torch_csr_tensor

Rows = dict[str, Tensor]
Block = tuple[dict[Relation, Tensor], dict[str, int]]
Links = dict[Relation, tuple[Tensor, Tensor]]
BATCH, DROPOUT, EMBEDDING = 1024, 0.5, 64


class Layer(nn.Module):
    def __init__(self, relations: list[Relation], widths: dict[str, int], hidden: int) -> None:
        super().__init__()
        self.relations = relations
        self.projections = nn.ModuleList(nn.Linear(widths[kind], widths[kind]) for kind, _, _ in relations)
        self.means = nn.ModuleList(SAGEConv(widths[r[0]], hidden, root_weight=False, bias=False) for r in relations)
        self.selves = nn.ModuleDict({kind: nn.Linear(width, hidden) for kind, width in widths.items()})
        for name, values in self.named_parameters():
            (nn.init.zeros_ if name.endswith("bias") else nn.init.kaiming_uniform_)(values)

    def forward(self, rows: Rows, block: Block) -> Rows:
        matrices, kept = block
        out = {kind: own(rows[kind][: kept[kind]]) for kind, own in self.selves.items()}
        for relation, project, mean in zip(self.relations, self.projections, self.means, strict=True):
            if matrices[relation].values().numel():
                messages = functional.gelu(project(rows[relation[0]]))
                out[relation[2]] = out[relation[2]] + mean((messages, None), matrices[relation])
        return {kind: functional.dropout(functional.gelu(x), DROPOUT, self.training) for kind, x in out.items()}


class Decoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.product, self.score = nn.Linear(width, width), nn.Linear(width, 1)
        self.source, self.target = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)

    def forward(self, u: Tensor, v: Tensor) -> Tensor:
        return self.score(functional.gelu(self.product(u * v) + self.source(u) + self.target(v))).flatten()


class Run(nn.Module):
    """Seeds are of one node type; for links, both ends are."""

    def __init__(self, folder: Folder, hidden: int, fanouts: list[int]) -> None:
        super().__init__()
        self.folder, self.relations = folder, list(folder.edges)
        self.splits = {name: folder.split(name) for name in ("train", "validation", "test")}
        if folder.is_link:
            self.hide_held_out_links()
        first = next(iter(self.splits["train"]))
        self.kind = first[0] if folder.is_link else first
        self.graph = HeteroData()
        for kind, count in folder.counts.items():
            self.graph[kind].num_nodes = count
        for kind, table in folder.features.items():
            self.graph[kind].x = torch.from_numpy(table)
        for relation, edges in folder.edges.items():
            self.graph[relation].edge_index = torch.from_numpy(edges).contiguous()
        self.loader = NeighborLoader(self.graph, fanouts[::-1], input_nodes=self.kind)

        bare = {kind: count for kind, count in folder.counts.items() if kind not in folder.features}
        self.tables = nn.ModuleDict({kind: nn.Embedding(count, EMBEDDING, sparse=True) for kind, count in bare.items()})
        for table in self.tables.values():
            nn.init.uniform_(table.weight, -0.1, 0.1)
        widths = {kind: EMBEDDING if kind in bare else folder.features[kind].shape[1] for kind in folder.counts}
        inputs = [widths] + [dict.fromkeys(widths, hidden)] * (len(fanouts) - 1)
        self.layers = nn.ModuleList(Layer(self.relations, sizes, hidden) for sizes in inputs)
        self.output = nn.Linear(hidden, hidden if folder.is_link else folder.task["num_classes"])
        self.decoders = nn.ModuleList(Decoder(hidden) for _ in self.relations if folder.is_link)

    def hide_held_out_links(self) -> None:
        """From the graph and the training set, in both directions, as GraphFlux does."""
        for relation, train in self.splits["train"].items():
            parts = [self.splits[name][relation] for name in ("validation", "test")]
            u, v = np.concatenate([part["seeds"][part["labels"].ravel() == 1] for part in parts]).astype(np.int64).T
            held = np.concatenate([u << 32 | v, v << 32 | u])
            edges, seeds = self.folder.edges[relation], train["seeds"].astype(np.int64)
            self.folder.edges[relation] = edges[:, ~np.isin(edges[0] << 32 | edges[1], held)]
            train["seeds"] = seeds[~np.isin(seeds[:, 0] << 32 | seeds[:, 1], held)]

    def forward(self, rows: Rows, blocks: list[Block]) -> Tensor:
        for layer, block in zip(self.layers, blocks, strict=True):
            rows = layer(rows, block)
        return self.output(rows[self.kind])

    def sampled(self, seeds: Tensor, hidden: Links) -> Tensor:
        """Each layer keeps only the hops that still reach the seeds. The hidden links go after sampling."""
        batch, blocks = self.loader(seeds), []
        for hops in range(len(self.layers), 0, -1):
            kept = {kind: sum(batch[kind].num_sampled_nodes[:hops]) for kind in batch.node_types}
            matrices = {}
            for relation in self.relations:
                edges = batch[relation].edge_index[:, : sum(batch[relation].num_sampled_edges[:hops])]
                if relation in hidden:
                    (u, v), (a, b) = batch[self.kind].n_id[edges], hidden[relation][0].T
                    edges = edges[:, ~torch.isin(u << 32 | v, torch.cat([a << 32 | b, b << 32 | a]))]
                size = kept[relation[2]], sum(batch[relation[0]].num_sampled_nodes[: hops + 1])
                matrices[relation] = to_torch_csr_tensor(edges.flip(0), size=size)
            blocks.append((matrices, kept))
        rows = {k: self.tables[k](batch[k].n_id) if k in self.tables else batch[k].x for k in batch.node_types}
        return self(rows, blocks)

    def link_batches(self, split: str) -> Iterator[tuple[Tensor, Tensor]]:
        """Logits and labels. Links without labels get one uniform negative each."""
        parts = self.splits[split]
        types = torch.cat([torch.full((len(part["seeds"]),), i) for i, part in enumerate(parts.values())])
        pairs = torch.cat([torch.from_numpy(part["seeds"]).long() for part in parts.values()])
        known = [torch.from_numpy(part["labels"]).flatten() for part in parts.values() if "labels" in part]
        for chosen in (torch.randperm if self.training else torch.arange)(len(pairs)).split(BATCH):
            links: Links = {}
            for i, relation in enumerate(parts):
                own = chosen[types[chosen] == i]
                drawn = torch.stack([pairs[own, 0], torch.randint(self.folder.counts[self.kind], own.shape)], 1)
                made = torch.cat([pairs[own], drawn]), (torch.arange(2 * len(own)) < len(own)).float()
                links[relation] = (pairs[own], torch.cat(known)[own]) if known else made
            nodes = torch.cat([ends for ends, _ in links.values()]).unique()
            rows = self.sampled(nodes, links)
            logits = [
                self.decoders[self.relations.index(relation)](*rows[torch.searchsorted(nodes, ends)].unbind(1))
                for relation, (ends, _) in links.items()
            ]
            yield torch.cat(logits), torch.cat([labels for _, labels in links.values()])

    def nodes(self, split: str) -> tuple[Tensor, Tensor]:
        part = self.splits[split][self.kind]
        return torch.from_numpy(part["seeds"]).long(), torch.from_numpy(part["labels"]).flatten()

    def losses(self) -> Iterator[Tensor]:
        if self.folder.is_link:
            yield from (functional.binary_cross_entropy_with_logits(*batch) for batch in self.link_batches("train"))
            return
        seeds, labels = self.nodes("train")
        for chosen in torch.randperm(len(seeds)).split(BATCH):
            yield functional.cross_entropy(self.sampled(seeds[chosen], {}), labels[chosen])

    @torch.no_grad()
    def score(self, split: str) -> float:
        self.eval()
        if self.folder.is_link:
            logits, labels = map(torch.cat, zip(*self.link_batches(split), strict=True))
            return roc_auc(logits.numpy(), labels.numpy())
        counts = self.folder.counts
        whole = {
            r: to_torch_csr_tensor(self.graph[r].edge_index.flip(0), size=(counts[r[2]], counts[r[0]]))
            for r in self.relations
        }
        rows = {kind: self.tables[kind].weight if kind in self.tables else self.graph[kind].x for kind in counts}
        seeds, labels = self.nodes(split)
        return (self(rows, [(whole, counts)] * len(self.layers))[seeds].argmax(1) == labels).float().mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    for flag, default in {"epochs": 30, "num-hidden": 256, "lr": 0.001, "fanout": "10,10,10", "seed": 0}.items():
        parser.add_argument(f"--{flag}", type=type(default), default=default)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(args.threads)
    run = Run(Folder(args.dataset), args.num_hidden, [int(k) for k in args.fanout.split(",")])
    optimizers = [torch.optim.Adam([p for name, p in run.named_parameters() if "tables" not in name], args.lr)]
    optimizers += [torch.optim.SparseAdam(table.parameters(), args.lr) for table in run.tables.values()]
    seconds, best, weights = [], -1.0, {}
    for _ in range(args.epochs):
        run.train()
        start = time.perf_counter()
        for loss in run.losses():
            loss.backward()
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()
        seconds.append(time.perf_counter() - start)
        if (metric := run.score("validation")) > best:
            best, weights = metric, {name: values.clone() for name, values in run.state_dict().items()}
    run.load_state_dict(weights)
    name = "test_auc" if run.folder.is_link else "test_accuracy"
    print(json.dumps({"best_val_metric": best, name: run.score("test"), "epoch_s": median(seconds)}))


if __name__ == "__main__":
    main()
