"""Puts the output of `scripts/bench --json` into docs/performance.md, and draws its chart.

Usage: publish.py [--cpu] RESULTS.json
With --cpu, it takes that of `bench_runtime --json` on the CPU drivers, for their one table.
"""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

Row = dict[str, Any]

DOCS = Path(__file__).resolve().parent.parent / "docs"
BACKENDS = {"cuda": "CUDA", "vulkan": "Vulkan", "opencl": "OpenCL"}
COLOURS = {"cuda": "#4c9a2a", "vulkan": "#b3282d", "opencl": "#2b6cb0"}


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def figure(row: Row, contender: str, spread: bool = True) -> str:
    timed = row.get(contender, {})
    if "median" not in timed:
        return "failed" if timed.get("state") == "FAILED" else ""
    median = timed["median"]
    text = rounded(row["scale"] / median if row["is_rate"] else row["scale"] * median)
    half_range = (timed["upper_quartile"] - timed["lower_quartile"]) / 2 / median
    return f"{text} ±{half_range:.0%}" if spread and timed["samples"] > 1 else text


def speed(row: Row, index: int, targets: bool = True) -> str:
    goal = row["speed"][index] if index < len(row["speed"]) else {}
    if "ratio" not in goal:
        return ""
    text = f"{goal['ratio']:.2f}x" if goal["ratio"] < 100 else f"{goal['ratio']:,.0f}x"
    if goal.get("verdict") == "MISSED":
        text = f"**{text}**"
    return f"{text} ({goal['target']:g})" if targets and "target" in goal else text


def title(row: Row) -> str:
    name = re.sub(r"\d{4,}", lambda digits: f"{int(digits[0]):,}", row["workload"])
    return f"{name}, {row['unit'].replace('us', 'µs')}" if row["unit"] else name


def table(heads: Iterable[str], lines: Iterable[Iterable[str]]) -> str:
    heads = list(heads)
    return "".join(f"| {' | '.join(line)} |\n" for line in [heads, ["---"] * len(heads), *lines])


def target_tables(rows: list[Row]) -> str:
    tables = []
    for backend, name in BACKENDS.items():
        lines = [
            [title(row), *(figure(row, who) for who in ("libhal", "plain", "wgpu"))]
            + [speed(row, 0), speed(row, 1)]
            for row in rows
            if row["backend"] == backend and figure(row, "libhal")
        ]
        heads = [name, "libhal", "plain", "wgpu", "over plain (target)", "over wgpu (target)"]
        tables += [table(heads, lines)] if lines else []
    return "\n".join(tables)


def backend_table(rows: list[Row], contender: str) -> str:
    """A column for each backend, with libhal's figure and its speed over the baseline."""
    cells: dict[str, dict[str, str]] = {}
    for row in rows:
        own, ratio = figure(row, contender, spread=False), speed(row, 0, targets=False)
        cell = f"{own} ({ratio})" if own and ratio else own or ratio
        cells.setdefault(title(row), {})[row["backend"]] = cell
    present = [backend for backend in BACKENDS if any(row["backend"] == backend for row in rows)]
    return table(
        ["", *(BACKENDS[backend] for backend in present)],
        ([name, *(found.get(backend, "") for backend in present)] for name, found in cells.items()),
    )


def draw_chart(rows: list[Row], path: Path) -> None:
    names = list(dict.fromkeys(row["workload"] for row in rows))
    chart = Figure(figsize=(9, 3.4), layout="constrained")
    axes = chart.subplots()
    for place, (backend, label) in enumerate(BACKENDS.items()):
        ratios = {
            names.index(row["workload"]) + (place - 1) * 0.27: row["speed"][0]["ratio"]
            for row in rows
            if row["backend"] == backend and "ratio" in row["speed"][0]
        }
        heights = [ratio - 1 for ratio in ratios.values()]
        axes.bar(list(ratios), heights, 0.27, bottom=1, label=label, color=COLOURS[backend])
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter("{x:g}x")
    axes.set_xticks(range(len(names)), [name.replace("-", "-\n") for name in names])
    axes.set_ylabel("speed over plain native code")
    axes.spines[["top", "right"]].set_visible(False)
    chart.legend(loc="outside upper center", ncols=len(BACKENDS), frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "libhal"}):
        chart.savefig(path, metadata={"Date": None, "Creator": None})


def gpu_tables(results: dict[str, Any]) -> dict[str, str]:
    return {
        "targets": target_tables(results["targets"]["workloads"]),
        "kernels": backend_table(results["kernels"]["kernels"], "libhal"),
        "starts": backend_table(results["kernels"]["starts"], "warm"),
        "sweep": backend_table(results["sweep"]["workloads"], "libhal"),
        "two_cores": backend_table(results["two_cores"]["workloads"], "libhal"),
    }


def main() -> None:
    match sys.argv[1:]:
        case ["--cpu", name]:
            results = json.loads(Path(name).read_text())
            tables = {"cpu": backend_table(results["workloads"], "libhal")}
        case [name] if not name.startswith("-"):
            results = json.loads(Path(name).read_text())
            tables = gpu_tables(results)
            draw_chart(results["targets"]["workloads"], DOCS / "performance.svg")
        case _:
            sys.exit(__doc__)
    page = DOCS / "performance.md"
    text = re.sub(
        rf"(<!-- ({'|'.join(tables)}) -->\n).*?(<!-- end -->)",
        lambda marked: f"{marked[1]}\n{tables[marked[2]]}\n{marked[3]}",
        page.read_text(),
        flags=re.DOTALL,
    )
    page.write_text(text)


if __name__ == "__main__":
    main()
