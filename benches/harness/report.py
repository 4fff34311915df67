"""Turns rows into a Markdown table and an SVG chart."""

import dataclasses
import html
import json
import math
import os
import pathlib
import platform
import re
from collections.abc import Iterable

from .programs import BENCHES, ROOT, VERSIONS, output
from .rows import Row

HEADER = ["Workload", "Against", "Ours", "Theirs", "Ratio", "Goal", "Met"]
VERDICTS = {True: "yes", False: "**no**", None: ""}
START, END = "<!-- benches/run --docs writes from here -->", "<!-- to here -->"
# The rows of docs/performance.md: how a workload's label begins, and what it is compared with.
HEADLINES = {
    "planner": ["CLIPS"],
    "puzzle": ["CLIPS"],
    "configurator": ["CLIPS"],
    "Manners (": ["CLIPS", "Drools"],
    "Manners 128": ["CLIPS", "Drools"],
    "Waltz": ["CLIPS"],
    "churn 100,000": ["CLIPS", "Drools", "hand-written"],
    "request": ["CLIPS", "Drools"],
    "closure, grid": ["ascent", "differential, local edge"],
    "window": ["Drools"],
    "frame": ["hand-written"],
    "score": ["Bavet", "SolverForge"],
    "shapes": ["release build"],
}
# The last figures of every workload, so that a run of some keeps those of the rest.
RECORD = BENCHES / "results.json"


def machine() -> str:
    info = pathlib.Path("/proc/cpuinfo")
    model = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    processor = model[1] if model else platform.machine()
    rustc = " ".join(output("rustc", "--version").split()[:2])
    return f"{os.cpu_count()} cores of {processor}, {platform.system()}, {rustc}"


@dataclasses.dataclass
class Result:
    """One workload's rows, and where they were measured."""

    machine: str
    rows: list[Row]

    @classmethod
    def here(cls, rows: Iterable[Row]) -> "Result":
        return cls(machine(), list(rows))


def all_rows(results: dict[str, Result]) -> list[Row]:
    return [row for result in results.values() for row in result.rows]


def is_headline(row: Row) -> bool:
    return any(row.workload.startswith(start) and row.measure in others for start, others in HEADLINES.items())


def table(results: dict[str, Result], with_goals: bool = True) -> str:
    rows, header = all_rows(results), HEADER if with_goals else HEADER[:-2]
    cells = [[r.workload, r.measure, r.ours, r.other, r.ratio, r.goal, VERDICTS[r.met]] for r in rows]
    cells = [[cell.replace("|", "\\|") for cell in line[: len(header)]] for line in cells]
    widths = [max(map(len, column)) for column in zip(header, *cells)]
    lines = [header, ["-" * width for width in widths], *cells]
    lines = ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines]
    verdicts = [row.met for row in rows if row.met is not None]
    machines = " and on ".join(sorted({result.machine for result in results.values()}))
    goals = f"Goals met: {sum(verdicts)} of {len(verdicts)}. " if with_goals else ""
    return "\n".join([*lines, "", f"{goals}Measured on {machines}; {VERSIONS}."])


def chart(results: dict[str, Result]) -> str:
    """A bar for each comparison with a peer or with hand-written Rust, on a log scale."""
    rows = [row for row in all_rows(results) if row.speedup]
    width, left, right, top, pitch = 900, 440, 790, 52, 20
    powers = [math.log10(row.speedup) for row in rows]
    low, high = math.floor(min([-1, *powers])), math.ceil(max([1, *powers]))
    bottom = top + pitch * len(rows)

    def x(power: float) -> float:
        return round(left + (power - low) / (high - low) * (right - left), 1)

    def text(at: float, y: float, anchor: str, content: str, style: str = "") -> str:
        return f'<text x="{at}" y="{y}" text-anchor="{anchor}"{style}>{html.escape(content)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 12}" '
        'font-family="sans-serif" font-size="12" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(width / 2, 20, "middle", "Speed of this engine against others", ' font-weight="bold"'),
    ]
    for power in range(low, high + 1):
        colour = "#222" if power == 0 else "#ddd"
        parts.append(f'<path d="M{x(power)} {top - 4}V{bottom}" stroke="{colour}"/>')
        label = f"{10**power:,}×" if power >= 0 else f"1/{10**-power:,}"
        parts.append(text(x(power), top - 10, "middle", label))
    for y, row, power in zip(range(top, bottom, pitch), rows, powers):
        start, end = sorted([x(0), x(power)])
        colour = "#2a6fb0" if power >= 0 else "#d9822b"
        parts += [
            text(left - 10, y + 12, "end", f"{row.workload} against {row.measure}"),
            f'<rect x="{start}" y="{y + 1}" width="{end - start:.1f}" height="14" fill="{colour}"/>',
            text(right + 10, y + 12, "start", row.ratio),
        ]
    return "\n".join([*parts, "</svg>", ""])


def write_docs(new_results: dict[str, Result], order: Iterable[str]) -> None:
    recorded = json.loads(RECORD.read_text(encoding="utf-8")) if RECORD.exists() else {}
    known = {
        name: Result(result["machine"], [Row(**row) for row in result["rows"]])
        for name, result in recorded.items()
    }
    known |= new_results
    results = {name: known[name] for name in order if name in known}
    record = json.dumps(results, default=dataclasses.asdict, indent=1, ensure_ascii=False)
    RECORD.write_text(record + "\n", encoding="utf-8")

    shown = {name: Result(own.machine, list(filter(is_headline, own.rows))) for name, own in results.items()}
    page = ROOT / "docs" / "performance.md"
    before, rest = page.read_text(encoding="utf-8").split(START)
    _, after = rest.split(END)
    image = "![The table's speed ratios as bars](performance.svg)"
    page.write_text(f"{before}{START}\n\n{image}\n\n{table(shown, False)}\n\n{END}{after}", encoding="utf-8")
    page.with_suffix(".svg").write_text(chart(shown), encoding="utf-8")
