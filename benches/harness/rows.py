"""The kinds of row in the table, and how each is judged."""

import dataclasses
from collections.abc import Iterator

from .measure import Sample


@dataclasses.dataclass
class Row:
    workload: str
    measure: str
    ours: str
    other: str = ""
    ratio: str = ""
    goal: str = ""
    met: bool | None = None
    # The other side's time over ours, for the rows that the chart shows.
    speedup: float | None = None


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def duration(seconds: float) -> str:
    units = [(1, "s"), (1e-3, "ms"), (1e-6, "µs")]
    scale, unit = next((unit for unit in units if seconds >= unit[0]), (1e-9, "ns"))
    return f"{number(seconds / scale)} {unit}"


def megabytes(count: float) -> str:
    return f"{number(count / 1e6)} MB"


def speed(
    workload: str,
    other_name: str,
    ours: float,
    other: float,
    *,
    ahead: float | None = None,
    within: float | None = None,
    charted: bool = True,
) -> Row:
    """Our time beside another's. The goal is to be so many times ahead, or within so many."""
    speedup = other / ours
    ratio = f"{number(speedup)}× faster" if speedup >= 1 else f"{number(1 / speedup)}× slower"
    row = Row(workload, other_name, duration(ours), duration(other), ratio)
    if ahead:
        row.goal, row.met = f"{ahead}× faster", speedup >= ahead
    if within:
        row.goal, row.met = f"within {within}×", 1 / speedup <= within
    if charted:
        row.speedup = speedup
    return row


def memory(workload: str, taken: dict[str, Sample], peer: str, share: float | None = None) -> Iterator[Row]:
    """Our peak memory beside a peer's, where the system reports it. The goal is a share of the peer's."""
    ours, other = taken["rules"].get("bytes"), taken[peer].get("bytes")
    if ours and other:
        row = Row(workload, f"{peer}, peak memory", megabytes(ours), megabytes(other), f"{ours / other:.0%}")
        if share:
            row.goal, row.met = f"at most {share:.0%}", ours / other <= share
        yield row


def growth(workload: str, small: Sample, large: Sample) -> Iterator[Row]:
    """How much faster than the work the time and the memory grow."""
    work = large["work"] / small["work"]
    for measure, figure, show in [("time", "seconds", duration), ("memory", "bytes", megabytes)]:
        if small.get(figure):
            ratio = large[figure] / small[figure] / work
            sizes = show(large[figure]), show(small[figure])
            measure = f"a tenth of the size, {measure}"
            yield Row(workload, measure, *sizes, f"{ratio:.2f}× for its work", "within 1.5×", ratio <= 1.5)
