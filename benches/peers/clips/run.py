"""Runs one workload once on CLIPS, and prints its time, memory and result as JSON.

usage: run.py WORKLOAD INPUT, where INPUT is the output of the workload's program with `--side input`

The whole input is first compiled into CLIPS functions, so the timed part parses nothing and
its loop is inside CLIPS.
"""

import collections
import csv
import functools
import itertools
import json
import pathlib
import re
import sys
import time
from collections.abc import Iterable, Iterator

import clips

HERE = pathlib.Path(__file__).parent
TIERS = ["basic", "silver", "gold"]
STATUSES = ["new", "paid", "shipped", "returned"]

Sample = dict[str, object]


def memory(field: str) -> int:
    lines = pathlib.Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def measure(env: clips.Environment, actions: Iterable[str]) -> Sample:
    """Compiles the actions, then times them."""
    actions = iter(actions)
    parts = []
    while body := " ".join(itertools.islice(actions, 1000)):
        parts.append(f"part-{len(parts)}")
        env.build(f"(deffunction {parts[-1]} () {body})")
    linux = sys.platform == "linux"
    if linux:
        pathlib.Path("/proc/self/clear_refs").write_text("5")
        before = memory("VmRSS:")
    start = time.perf_counter()
    env.eval("(progn " + " ".join(f"({part})" for part in parts) + ")")
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "bytes": memory("VmHWM:") - before if linux else None}


def measure_one_run(env: clips.Environment, facts: list[str]) -> tuple[Sample, int]:
    """Times the facts and one run, and also gives the number of firings."""
    firings = []

    def run() -> None:
        firings.append(env.run())

    env.define_function(run, "counted-run")
    return measure(env, [f"(assert {fact})" for fact in facts] + ["(counted-run)"]), firings[0]


def manners(env: clips.Environment, rows: Iterator[list[str]]) -> Sample:
    env.load(str(HERE / "manners.clp"))
    env.reset()
    sexes, hobbies = {}, collections.defaultdict(set)
    facts = []
    for name, sex, hobby in rows:
        sexes[int(name)] = sex
        hobbies[int(name)].add(hobby)
        facts.append(f"(guest (name {name}) (sex {sex}) (hobby {hobby}))")
    facts += [f"(table (seats {len(sexes)}))", "(next-id (id 1))", "(phase (is start))"]
    sample, fired = measure_one_run(env, facts)

    seated = sorted(tuple(fact) for fact in env.find_template("seated").facts())
    names = [name for _, name in seated]
    fits = all(sexes[a] != sexes[b] and hobbies[a] & hobbies[b] for a, b in zip(names, names[1:]))
    if not fits or sorted(names) != sorted(sexes):
        sys.exit("CLIPS found no valid seating")
    return {**sample, "result": {"seated": len(names), "fired": fired}}


def waltz(env: clips.Environment, rows: Iterator[list[str]]) -> Sample:
    env.load(str(HERE / "waltz.clp"))
    env.reset()
    facts = ["(phase (is split))"]
    for row in rows:
        x1, y1, x2, y2 = map(int, row)
        facts.append(f"(line (from {x1 * 10000 + y1}) (to {x2 * 10000 + y2}))")
    sample, _ = measure_one_run(env, facts)
    counts = collections.Counter(str(edge["label"]) for edge in env.find_template("edge").facts())
    labels = ["convex", "concave", "outline", "unknown"]
    return {**sample, "result": {label: counts[label] for label in labels}}


def churn_action(row: list[str]) -> str:
    match row:
        case ["AddCustomer", key, region, tier]:
            slots = f'(name "customer-{key}") (region "region-{region}") (tier {TIERS[int(tier)]})'
            return f"(assert (customer (id c{key}) {slots}))"
        case ["AddOrder", key, customer, product, total, status]:
            slots = f'(product "product-{product}") (total {total}) (status {STATUSES[int(status)]})'
            return f"(assert (order (id o{key}) (customer c{customer}) {slots}))"
        case ["AddRecall", product]:
            return f'(assert (recall (product "product-{product}")))'
        case ["AddEmbargo", region, product]:
            return f'(assert (embargo (region "region-{region}") (product "product-{product}")))'
        case ["AddHold", customer]:
            return f"(assert (hold (customer c{customer})))"
        case ["RemoveHold", customer]:
            return f"(assert (remove-hold (customer c{customer})))"
        case ["RemoveOrder", key]:
            return f"(assert (remove-order (id o{key})))"
        case ["SetStatus", key, status]:
            return f"(assert (set-status (id o{key}) (to {STATUSES[int(status)]})))"
        case ["SetTier", key, tier]:
            return f"(assert (set-tier (id c{key}) (to {TIERS[int(tier)]})))"
    raise ValueError(f"not a step of churn: {row}")


def churn(env: clips.Environment, rows: Iterator[list[str]]) -> Sample:
    env.load(str(HERE / "churn.clp"))
    env.reset()
    load = itertools.takewhile(lambda row: row != ["Loaded"], rows)
    changes = (churn_action(row) + " (run)" for row in rows)
    sample = measure(env, itertools.chain(map(churn_action, load), ["(run)"], changes))
    return {**sample, "result": int(env.eval("?*checksum*"))}


def pricing_rules(category: int) -> Iterator[str]:
    """The twins of the rules that build.rs writes."""
    item = f"(item (category {category})"

    def rule(name: str, conditions: str, amount: str) -> str:
        action = f"(bind ?*discounts* (+ ?*discounts* (* {amount} ?price)))"
        return f"(defrule {name}-{category} {conditions} => {action})"

    bulk = f"(quantity ?quantity&:(>= ?quantity {2 + category % 4}))"
    yield rule("bulk", f"{item} {bulk} (price ?price))", f"{2 + category % 5}.0 ?quantity")
    floor = f"(price ?price&:(> ?price {10 * category}))"
    yield rule("member", f"(customer (tier {category % 3})) {item} {floor})", "5.0")
    partner = f"(item (category {(category + 7) % 50}) (price ?other&:(< ?other ?price)))"
    yield rule("bundle", f"{item} (price ?price)) {partner}", "3.0")
    coupon = f'(coupon (code "SAVE{category % 10}"))'
    allowed = f"(not (excluded (category {category})))"
    yield rule("coupon", f"{coupon} {item} (price ?price)) {allowed}", "10.0")


def request_actions(row: list[str]) -> str:
    tier, codes, excluded, items = row[0], row[1:3], row[3:5], row[5:]
    facts = [f"(customer (tier {tier}))"]
    facts += [f'(coupon (code "{code}"))' for code in codes]
    facts += [f"(excluded (category {category}))" for category in excluded]
    for category, quantity, price in zip(items[::3], items[1::3], items[2::3]):
        facts.append(f"(item (category {category}) (quantity {quantity}) (price {price}))")
    # Emptying one environment is far cheaper than making another.
    return f"(assert {' '.join(facts)}) (run) (retract *)"


def request(env: clips.Environment, rows: Iterator[list[str]]) -> Sample:
    env.build("(deftemplate customer (slot tier))")
    env.build("(deftemplate coupon (slot code))")
    env.build("(deftemplate excluded (slot category))")
    env.build("(deftemplate item (slot category) (slot quantity) (slot price))")
    env.build("(defglobal ?*discounts* = 0.0)")
    for category in range(50):
        for rule in pricing_rules(category):
            env.build(rule)
    env.reset()
    sample = measure(env, map(request_actions, rows))
    return {**sample, "result": int(env.eval("?*discounts*"))}


def program_action(row: list[str]) -> str:
    """A row is `run`, or a fact as Rust's `Debug` prints it."""
    if row == ["run"]:
        return "(run) (retract *)"
    template, fields = ",".join(row).lower().split(" ", 1)
    slots = re.sub(r"(\w+): (\w+),?", r"(\1 \2)", fields.strip("{} "))
    return f"(assert ({template} {slots.replace('true', 'TRUE').replace('false', 'FALSE')}))"


def program(name: str, env: clips.Environment, rows: Iterator[list[str]]) -> Sample:
    env.load(str(HERE / f"{name}.clp"))
    env.reset()
    sample = measure(env, map(program_action, rows))
    return {**sample, "result": int(env.eval("?*checksum*"))}


def main(workload: str, path: str) -> None:
    env = clips.Environment()
    # Otherwise CLIPS calls clipspy's error router, in Python, for each character that it reads.
    for router in env.routers():
        router.deactivate()
    env.eval("(conserve-mem on)")
    # As in this engine, equal facts are distinct, which also saves CLIPS a search on each assert.
    env.eval("(set-fact-duplication TRUE)")
    special = {"manners": manners, "waltz": waltz, "churn": churn, "request": request}
    run = special.get(workload, functools.partial(program, workload))
    with open(path, newline="") as file:
        print(json.dumps(run(env, csv.reader(file))))


if __name__ == "__main__":
    main(*sys.argv[1:])
