"""The table and the chart of docs/reference/performance.md."""

import html
from typing import Any

FRONTIER = "GraphFlux, frontier"
SYSTEMS = {"GraphFlux": "#0072b2", "C": "#999999", "GraphBolt": "#e69f00", FRONTIER: "#56b4e9", "PyG": "#009e73"}

Result = dict[str, Any]


def table(rows: dict[str, dict[str, Result]]) -> str:
    lines = [
        "| Workload | System | Threads/workers | Batches/s | GraphFlux is "
        "| Input nodes | Edges | Peak MiB | First batch, s |",
        "|---|---|---|--:|--:|--:|--:|--:|--:|",
    ]
    for name, results in rows.items():
        for system, r in results.items():
            own = results[FRONTIER if system == "PyG" else "GraphFlux"]
            ratio = "" if system.startswith("GraphFlux") else f"{own['batches_per_s'] / r['batches_per_s']:.2f}×"
            lines.append(
                f"| {name} | {system} | {r['threads']}/{r['workers']} | {r['batches_per_s']:.1f} | {ratio} "
                f"| {r['mean_input_nodes']:,} | {r['mean_edges']:,} | {r['peak_rss_mib']:,} "
                f"| {r['first_batch_s']:.1f} |"
            )
    return "\n".join(lines)


def chart(rows: dict[str, dict[str, Result]]) -> str:
    title = "Batches per second on two threads; each workload has its own scale"
    parts, y = [f'<text x="8" y="18" font-weight="bold">{title}</text>'], 32
    for name, results in rows.items():
        parts.append(f'<text x="8" y="{y + 12}">{html.escape(name)}</text>')
        for system, result in results.items():
            width = 380 * result["batches_per_s"] / max(other["batches_per_s"] for other in results.values())
            parts.append(f'<rect x="96" y="{y}" width="{width:.1f}" height="15" fill="{SYSTEMS[system]}"/>')
            parts.append(f'<text x="{102 + width:.1f}" y="{y + 12}">{system} {result["batches_per_s"]:.1f}</text>')
            y += 17
        y += 10
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{y}" font-family="sans-serif" font-size="12">'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>", ""])
