"""What an editor does inside `rules!`. In each case `^` is the cursor."""

import signal
import sys
from contextlib import closing
from pathlib import Path

from client import Editor

# A rule, and a name that completion must offer.
COMPLETIONS = [
    ("rule r { Order { to^ } => {} }", "total"),
    ("rule r { Order { ^ } }", "total"),
    ("rule r { Order { customer, ^ } => {} }", "total"),
    ("rule r { Order { customer }, not Customer { id: customer, ti^ } }", "tier"),
    ("rule r { Order { customer }, Customer { id: cus^ } }", "customer"),
    ("rule r { Customer { tier: Tier::^ } }", "Gold"),
    ("rule r { Ord^ }", "Order"),
    ("rule r { order @ Order if order.^ }", "total"),
    ("rule r { order @ Order if order.^, Customer => {} }", "total"),
    ("rule r { Order { total }, if tot^ }", "total"),
    ("rule r { Customer { name } if name.^ => {} }", "is_empty"),
    ("rule r { Order { items }, for item in items, if item.^ }", "sku"),
    ("rule r { let n: u64 = sum(total) over Order { tot^ } }", "total"),
    ("rule r { order @ Order => order.^ }", "total"),
    ("rule r { order @ Order => { let n = order.^ } }", "total"),
    ("rule r { Customer { name } => self.mails.push(na^) }", "name"),
    ("rule r { Order => self.^ }", "mails"),
    ("rule r { order @ Order => modify!(order { ^ }) }", "total"),
    ("rule r { order @ Order => modify!(order, |copy| copy.^) }", "total"),
    ("rule r { Order { number } => infer Discount { order: number, ^ } }", "percent"),
    ("rule r { Order { number } => insert!(Discount { order: num^ }) }", "number"),
    ("query q(wanted: u32) -> Vec<u64> { order @ Order { number: wanted } => order.^ }", "total"),
    ("rule broken { Order && } rule r { order @ Order => order.^ }", "total"),
    ("#[cfg(true)] rule r { order @ Order => order.^ }", "total"),
    ("group g { rule r { order @ Order => order.^ } }", "total"),
    ("#[cfg(true)] rule r { Order => self.mails.push(Self::^) }", "LARGE"),
]

# A rule, and what hover must say.
HOVERS = [
    ("rule r { Order { to^tal: > 100 } => {} }", "In cents."),
    ("rule r { Order { total } if to^tal > 5 => {} }", "total: u64"),
    ("rule r { Customer { name } => self.mails.push(na^me.clone()) }", "name: &String"),
    ("rule r { order @ Order => retract!(or^der) }", "order: &Order"),
    ("rule r { order @ Order => modify!(order { to^tal: 0 }) }", "In cents."),
    ("rule r { Order { total }, let half = total / 2, if ha^lf > }", "half: u64"),
    ("rule r { Order { to^tal: > 100 }, Customer { id: } }", "In cents."),
]

# A rule, and the text that begins at the definition.
DEFINITIONS = [
    ("rule r { Order { to^tal: > 5 } => {} }", "total: u64"),
    ("rule r { Or^der => {} }", "Order {\n"),
    ("rule r { order @ Order => drop(order.to^tal) }", "total: u64"),
    ("rule r { Order { customer: who }, Customer { id: w^ho } => {} }", "who }, Customer"),
    ("rule r { Customer { name: who } => self.mails.push(w^ho.clone()) }", "who } =>"),
    ("rule r { order @ Order, if or^der. }", "order @"),
    ("rule r { Order { to^tal: > } }", "total: u64"),
]

# A rule, and what it is once the name at the cursor is `new`.
RENAMES = [
    (
        "rule r { Order { customer: w^ho }, not Customer { id: who } if who > 1 => drop(who) }",
        "rule r { Order { customer: new }, not Customer { id: new } if new > 1 => drop(new) }",
    ),
    (
        "rule r { order @ Order => modify!(or^der { total: order.total }) }",
        "rule r { new @ Order => modify!(new { total: new.total }) }",
    ),
    (
        "rule r { order @ Order { to^tal: > 5 } if order.total < 9 => modify!(order { total: 0 }) }",
        "rule r { order @ Order { new: > 5 } if order.new < 9 => modify!(order { new: 0 }) }",
    ),
    (
        "rule r { Order { total: sum }, if s^um > , if sum < 5 }",
        "rule r { Order { total: new }, if new > , if new < 5 }",
    ),
    (
        "rule r { Order { to^tal } => drop(total) }",
        "rule r { Order { new } => drop(new) }",
    ),
]

# A rule, and all that the editor underlines.
DIAGNOSTICS = [
    (
        """^rule r {
            order @ Order { number, customer, items: items @ [_, ..], },
            Customer { id: customer, name, tier: Tier::Gold | Tier::Silver },
            not Discount { order: number },
            for Item { sku } in items,
            let spent: u64 = sum(total) over Order { customer, total },
            if spent > 5 && handle!(order) == handle!(order),
            => { modify!(order { customer: 0, }); self.mails.push(format!("{name} {sku}")); return; }
        }""",
        "",
    ),
    ("^rule r { Order { total } => {} }", "total"),
]


def underlined(editor: Editor) -> list[str]:
    """The text of all errors and warnings, and then their messages."""
    # After many edits, rust-analyzer's borrow check sometimes panics on its own cache.
    with closing(Editor(editor.project, editor.text)) as fresh:
        found = fresh.request("textDocument/diagnostic", textDocument={"uri": fresh.uri})["items"]
    found = [each for each in found if each["severity"] <= 2]
    spans = [[editor.offset(each["range"][side]) for side in ["start", "end"]] for each in found]
    return [" ".join(editor.text[start:end] for start, end in spans), *(each["message"] for each in found)]


def completions(editor: Editor, cursor: int) -> list[str]:
    found = editor.ask("completion", cursor) or {"items": []}
    return [item.get("filterText", item["label"]) for item in found["items"]]


def hover(editor: Editor, cursor: int) -> str:
    found = editor.ask("hover", cursor)
    return found["contents"]["value"] if found else ""


def definitions(editor: Editor, cursor: int, length: int) -> list[str]:
    starts = [editor.offset(place["range"]["start"]) for place in editor.ask("definition", cursor) or []]
    return [editor.text[start : start + length] for start in starts]


def renamed(editor: Editor, cursor: int) -> list[str]:
    """The lines that renaming changes."""
    text, [document] = editor.text, editor.ask("rename", cursor, newName="new")["documentChanges"]
    for edit in sorted(document["edits"], key=lambda edit: -editor.offset(edit["range"]["start"])):
        start, end = (editor.offset(edit["range"][side]) for side in ["start", "end"])
        text = text[:start] + edit["newText"] + text[end:]
    return [line.strip() for line in text.splitlines() if line not in editor.text.splitlines()]


def check(editor: Editor) -> int:
    """Runs every case, and counts those that fail."""
    original, failures = editor.text, 0
    features = [
        (COMPLETIONS, lambda cursor, _: completions(editor, cursor)),
        (HOVERS, lambda cursor, _: hover(editor, cursor)),
        (DEFINITIONS, lambda cursor, expected: definitions(editor, cursor, len(expected))),
        (RENAMES, lambda cursor, _: renamed(editor, cursor)),
        (DIAGNOSTICS, lambda *_: underlined(editor)),
    ]
    for cases, feature in features:
        for rule, expected in cases:
            text = original.replace("// case", rule)
            editor.edit(text.replace("^", ""))
            try:
                found = feature(text.index("^"), expected)
            except RuntimeError as refusal:
                found = [f"refused: {refusal}"]
            if expected not in found:
                failures += 1
                print(f"FAILED {rule}\n  expected {expected!r}\n  found {str(found)[:400]}")
    print(f"{sum(len(cases) for cases, _ in features)} cases, {failures} failed")
    return failures


if __name__ == "__main__":
    signal.alarm(600)
    project = Path(sys.argv[1])
    with closing(Editor(project, (project / "src/lib.rs").read_text())) as session:
        sys.exit(check(session) > 0)
