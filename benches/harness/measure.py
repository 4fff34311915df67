"""Runs the sides of a workload in turn, checks that they agree, and takes medians."""

import json
import statistics
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from .programs import Command, Failure, command, output, progress

# What one run prints.
Sample = dict[str, Any]
Name = TypeVar("Name")


def medians(samples: list[Sample]) -> Sample:
    """One sample, with the median of each figure."""
    figures = [name for name, value in samples[0].items() if name != "result" and value is not None]
    return {name: statistics.median(sample[name] for sample in samples) for name in figures}


def in_turn(
    commands: dict[Name, Command],
    rounds: Callable[[Name], int],
    group: Callable[[Name], Hashable] = lambda name: None,
) -> dict[Name, Sample]:
    """Runs each named command `rounds(name)` times. Those of one group must give one result."""
    samples = {name: [] for name in commands}
    results = {}
    # Each command's runs are spread over the whole time, since a shared machine has fast and slow spells.
    turns = [((turn + 0.5) / rounds(name), name) for name in commands for turn in range(rounds(name))]
    for _, name in sorted(turns, key=lambda turn: turn[0]):
        sample = json.loads(output(*commands[name]).splitlines()[-1])
        first, expected = results.setdefault(group(name), (name, sample["result"]))
        if sample["result"] != expected:
            raise Failure(f"{name} gave {sample['result']}, but {first} gave {expected}")
        samples[name].append(sample)
    return {name: medians(taken) for name, taken in samples.items()}


def compare(workload: str, arguments: list[object], **rounds: int) -> dict[str, Sample]:
    """The medians of each side, given how many times to run it."""
    commands = {side: command(side, workload, *arguments) for side in rounds}
    progress(f"{workload} {' '.join(map(str, arguments))}: {', '.join(rounds)}")
    return in_turn(commands, rounds.get)


def compare_cases(cases: dict[tuple[str, int], int], check: bool) -> list[Sample]:
    """Our medians for each (workload, size), given its runs. Hand-written Rust checks each if `check`."""
    sides = ["rules", "plain"] if check else ["rules"]
    commands = {(case, side): command(side, *case) for case in cases for side in sides}
    progress(", ".join(f"{workload} {size}" for workload, size in cases))
    taken = in_turn(commands, lambda name: cases[name[0]] if name[1] == "rules" else 1, lambda name: name[0])
    return [taken[case, "rules"] for case in cases]
