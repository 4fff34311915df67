"""What is compared for each workload, at which sizes, and against which goals."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from . import programs
from .measure import Sample, compare, compare_cases, in_turn
from .rows import Row, duration, growth, memory, speed

HAND = "hand-written"
RULE_COUNTS = [10, 100, 1000]
SHAPES = ["random", "chain", "grid"]


def times(taken: dict[str, Sample], side: str) -> tuple[float, float]:
    return taken["rules"]["seconds"], taken[side]["seconds"]


def source(name: str, file: Path | None, size: int) -> tuple[str, list[object]]:
    """The label and arguments for a file, if there is one, or for a generated input."""
    if file:
        return f"{name} ({file.name})", ["--file", file.resolve()]
    return f"{name} {size:,}", [size]


def manners(options: Namespace) -> Iterator[Row]:
    label, arguments = source("Manners", options.manners, 128)
    taken = compare("manners", arguments, rules=21, CLIPS=9, Drools=3)
    yield speed(label, "CLIPS", *times(taken, "CLIPS"), ahead=250)
    yield speed(label, "Drools", *times(taken, "Drools"), ahead=100)
    yield from memory(label, taken, "CLIPS", 1)


def manners_large(_: Namespace) -> Iterator[Row]:
    taken = compare("manners", [512], rules=21, CLIPS=1, Drools=1)
    for peer in ["CLIPS", "Drools"]:
        yield speed("Manners 512", peer, *times(taken, peer), ahead=500)


def waltz(options: Namespace) -> Iterator[Row]:
    label, arguments = source("Waltz", options.waltz, 3_900)
    taken = compare("waltz", arguments, rules=21, CLIPS=21)
    yield speed(label, "CLIPS", *times(taken, "CLIPS"), ahead=50)
    yield from memory(label, taken, "CLIPS", 1)


def program(name: str, size: int) -> Iterator[Row]:
    taken = compare(name, [size], rules=9, CLIPS=3)
    yield speed(f"{name} {size:,}", "CLIPS", *times(taken, "CLIPS"), ahead=10)


def planner(_: Namespace) -> Iterator[Row]:
    return program("planner", 2_000)


def puzzle(_: Namespace) -> Iterator[Row]:
    return program("puzzle", 10)


def configurator(_: Namespace) -> Iterator[Row]:
    return program("configurator", 1_000)


def against_all(label: str, taken: dict[str, Sample], clips: float, drools: float, hand: float) -> Iterator[Row]:
    yield speed(label, "CLIPS", *times(taken, "CLIPS"), ahead=clips)
    yield speed(label, "Drools", *times(taken, "Drools"), ahead=drools)
    yield speed(label, HAND, *times(taken, "plain"), within=hand)


def churn(_: Namespace) -> Iterator[Row]:
    taken = compare("churn", [100_000], rules=9, plain=9, CLIPS=3, Drools=1)
    yield from against_all("churn 100,000", taken, clips=10, drools=8, hand=1.7)
    yield from memory("churn 100,000", taken, "CLIPS", 0.25)
    label, steady = "churn 1,000,000", compare("churn-steady", [], rules=1, plain=1)["rules"]
    count = steady["allocations"]
    yield Row(label, "allocations in the later half", f"{count:,}", goal="none", met=count == 0)
    yield Row(label, "one change, median", duration(steady["median"]))
    yield Row(label, "one change, 99.9th percentile", duration(steady["p999"]))


def churn_large(_: Namespace) -> Iterator[Row]:
    taken = compare("churn", [1_000_000], rules=3, plain=3, CLIPS=1, Drools=1)
    yield from against_all("churn 1,000,000", taken, clips=10, drools=8, hand=1.7)
    yield from memory("churn 1,000,000", taken, "CLIPS", 0.25)


def request(_: Namespace) -> Iterator[Row]:
    taken = compare("request", [10_000], rules=15, plain=15, CLIPS=7, Drools=1)
    yield from against_all("request 10,000", taken, clips=15, drools=15, hand=4)


def wide(_: Namespace) -> Iterator[Row]:
    counts, readings = RULE_COUNTS, 1_000_000
    builds = {count: programs.built_wide(count) for count in counts}
    commands = {
        (count, side): [builds[count][0], readings, "--side", side]
        for count in counts
        for side in ["rules", "plain"]
    }
    taken = in_turn(commands, lambda _: 15, group=lambda name: name[0])
    fact = {name: sample["seconds"] / readings for name, sample in taken.items()}

    yield speed("wide 10", f"{HAND}, one fact", fact[10, "rules"], fact[10, "plain"], charted=False)
    for count, within in [(100, None), (1000, 1.5)]:
        pair = fact[count, "rules"], fact[10, "rules"]
        yield speed(f"wide {count:,}", "10 rules, one fact", *pair, within=within, charted=False)
    pair = taken[1000, "rules"]["new"], taken[10, "rules"]["new"]
    yield speed("wide 1,000", "10 rules, `Engine::new`", *pair, within=1.5, charted=False)
    yield from build_times("wide", [builds[count][1] for count in counts])


def shapes(_: Namespace) -> Iterator[Row]:
    return build_times("shapes", [programs.compile_rules("shapes", count, "release") for count in RULE_COUNTS])


def build_times(name: str, builds: list[float]) -> Iterator[Row]:
    checks = [programs.compile_rules(name, count, "check") for count in RULE_COUNTS]
    for measure, seconds, limit in [("release build", builds, 60), ("`cargo check`", checks, 10)]:
        ours, met = ", ".join(map(duration, seconds)), seconds[-1] <= limit
        yield Row(f"{name} 10, 100, 1,000", measure, ours, goal=f"at most {limit} s", met=met)


def closure(_: Namespace) -> Iterator[Row]:
    for shape in SHAPES:
        label = f"closure, {shape}"
        taken = compare(f"closure {shape}", [], rules=9, ascent=9, plain=3)
        yield speed(label, "ascent", *times(taken, "ascent"), ahead=2)
        yield from memory(label, taken, "ascent")
        yield speed(label, HAND, *times(taken, "plain"))
        edges = compare(f"closure {shape} --edges", [], rules=3, plain=1, differential=1)
        rerun = taken["ascent"]["seconds"]
        for edge in ["local", "worst"]:
            ours = edges["rules"][edge]
            yield speed(label, f"ascent's rerun, {edge} edge", ours, rerun, charted=False)
            yield speed(label, f"differential, {edge} edge", ours, edges["differential"][edge], ahead=2)


def paths(_: Namespace) -> Iterator[Row]:
    label, taken = "paths 1,000,000", compare("paths", [1_000_000], rules=5, ascent=5)
    yield speed(label, "ascent", *times(taken, "ascent"), within=1, charted=False)
    for change, goal in [("mean change", 100), ("worst change", None)]:
        pair = taken["rules"][change], taken["ascent"]["seconds"]
        yield speed(f"{label}, {change}", "ascent's rerun", *pair, ahead=goal, charted=False)


def window(_: Namespace) -> Iterator[Row]:
    taken = compare("window", [1_000_000], rules=5, plain=5, variant=5, Drools=1)
    yield speed("window 1,000,000", "Drools", *times(taken, "Drools"), ahead=10)
    yield speed("window 1,000,000", HAND, *times(taken, "plain"), within=6)
    yield speed("window 1,000,000", "a rule that retracts", *times(taken, "variant"), ahead=1, charted=False)


def top(_: Namespace) -> Iterator[Row]:
    for size in [1_000, 100_000]:
        taken = compare("top", [size], rules=9, plain=9)
        yield speed(f"top {size:,}", HAND, *times(taken, "plain"), charted=False)


def score(_: Namespace) -> Iterator[Row]:
    taken = compare("score", [100_000], rules=9, plain=9, Bavet=1, SolverForge=9)
    yield speed("score 100,000", "Bavet", *times(taken, "Bavet"), ahead=5)
    yield speed("score 100,000", "SolverForge", *times(taken, "SolverForge"), within=1)
    yield speed("score 100,000", HAND, *times(taken, "plain"))


def frame(_: Namespace) -> Iterator[Row]:
    taken = compare("frame", [10_000], rules=15, plain=15)
    yield speed("frame 10,000", HAND, *times(taken, "plain"), within=3)


def newcomer(_: Namespace) -> Iterator[Row]:
    styles = {
        "unlucky": "unlucky pattern order",
        "strings": "string keys",
        "hot-key": "one hot key",
        "config": "changing setting",
    }
    cases = {(f"newcomer {style}", 100_000): 9 for style in ["tidy", *styles]}
    tidy, *others = compare_cases(cases, check=True)
    for name, sample in zip(styles.values(), others):
        pair = sample["seconds"], tidy["seconds"]
        yield speed(f"newcomer, {name}", "the tidy rule", *pair, charted=False)


def interfaces(_: Namespace) -> Iterator[Row]:
    for size in [100, 100_000]:
        label, taken = f"interfaces {size:,}", compare("interfaces", [size], rules=5)["rules"]
        for name in ["one by one", "live", "clone", "snapshot", "restore"]:
            yield speed(f"{label}, {name}", "loading at once", taken[name], taken["load"], charted=False)
        for name in ["query", "prove", "why"]:
            yield Row(f"{label}, {name}", "one call", duration(taken[name]))


def reference(_: Namespace) -> Iterator[Row]:
    for size in [100, 100_000]:
        taken = compare("reference", [size], rules=9)["rules"]
        yield speed(f"reference {size:,}", "a new engine", taken["seconds"], taken["alone"], within=2, charted=False)


def debug(_: Namespace) -> Iterator[Row]:
    commands = {profile: [programs.built("planner", profile), 200] for profile in ["dev", "release"]}
    taken = in_turn(commands, lambda _: 5)
    pair = taken["dev"]["seconds"], taken["release"]["seconds"]
    yield speed("planner 200, debug build", "a release build", *pair, charted=False)


def scaling(_: Namespace) -> Iterator[Row]:
    """The usual size against ten times as much."""
    usual = {"manners": 128, "waltz": 3_900, "churn": 1_000_000, "request": 10_000, "wide": 1_000_000}
    usual |= {f"closure {shape}": 1_000_000 for shape in SHAPES}
    usual |= {"window": 1_000_000, "frame": 10_000}
    for workload, size in usual.items():
        classic = workload in ("manners", "waltz")
        small, large = (3, 1) if workload in ("churn", "window") else (9, 3)
        samples = compare_cases({(workload, size): small, (workload, 10 * size): large}, check=not classic)
        name = workload.capitalize() if classic else workload.replace(" ", ", ")
        yield from growth(f"{name} {10 * size:,}", *samples)


ALL = {
    workload.__name__.replace("_", "-"): workload
    for workload in [
        *[planner, puzzle, configurator],
        *[manners, manners_large, waltz, churn, churn_large, request, wide, shapes, closure],
        *[paths, window, top, frame, score, newcomer, interfaces, reference, debug, scaling],
    ]
}
# Each of these takes minutes.
SLOW = ["manners-large", "churn-large", "scaling"]
