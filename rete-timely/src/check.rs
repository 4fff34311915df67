//! Decides whether a rule set can be sharded, while the user's program compiles.
//!
//! `rules!` knows which fields a rule makes equal, and `derive(Fact)` knows which are shard fields. The
//! two meet here, in constant evaluation. A rule passes if all of its sharded patterns and heads have one
//! key, and each match has a fact with that key: then only the key's worker finds the match, and that
//! worker has every fact on which it depends.

use rete_runtime::{
    RuleSet,
    plumbing::{
        fingerprint,
        shard::{Clause, Deed, Mention, Outline, Outlined, RuleOutline},
    },
};

/// Panics with the reason if the rules of `R` cannot be sharded.
///
/// [`Sharded::run`](crate::Sharded::run) calls it while compiling, but only once code is generated. To
/// see the error in `cargo check` and in an editor too, write `const _: () = assert_shardable::<R>();`.
pub const fn assert_shardable<R: RuleSet<Memory: Outlined>>() {
    if let Some(refusal) = check(R::Memory::OUTLINE) {
        panic!("{}", refusal.message());
    }
}

/// Why a rule set cannot be sharded, as text that constant evaluation can put together.
struct Refusal {
    text: [u8; Self::CAPACITY],
    length: usize,
}

impl Refusal {
    const CAPACITY: usize = 1024;

    const fn new(outline: &Outline, rule: Option<&'static str>, why: &[&str]) -> Self {
        let mut refusal = Self { text: [0; Self::CAPACITY], length: 0 };
        refusal.append(&["`", outline.name, "` cannot be sharded: "]);
        if let Some(rule) = rule {
            refusal.append(&["rule `", rule, "` "]);
        }
        refusal.append(why);
        refusal
    }

    const fn append(&mut self, mut parts: &[&str]) {
        while let [part, rest @ ..] = parts {
            if let Some((place, _)) = self.text.split_at_mut(self.length).1.split_at_mut_checked(part.len()) {
                place.copy_from_slice(part.as_bytes());
                self.length += part.len();
            }
            parts = rest;
        }
    }

    const fn message(&self) -> &str {
        match str::from_utf8(self.text.split_at(self.length).0) {
            Ok(message) => message,
            Err(_) => panic!("only whole strings are appended"),
        }
    }
}

/// The first reason why a rule set cannot be sharded, if there is any.
const fn check(outline: &'static Outline) -> Option<Refusal> {
    if let Some(criterion) = outline.shared_criterion {
        let why = ["the strategy `", criterion, "` orders the matches of one key by what other keys have done"];
        return Some(Refusal::new(outline, None, &why));
    }
    let mut directions = outline.backward;
    while let [(ty, inputs), rest @ ..] = directions {
        if !asks_by_key(outline, *ty, inputs) {
            let why = [
                "keys would share the answers of `backward ",
                outline.types[*ty].name,
                "`; give the type a `#[fact(shard)]` field that is one of its inputs",
            ];
            return Some(Refusal::new(outline, None, &why));
        }
        directions = rest;
    }
    let mut rules = outline.rules;
    while let [rule, rest @ ..] = rules {
        let mut check = RuleCheck { outline, rule, first: None, refusal: None };
        check.rule();
        if check.refusal.is_some() {
            return check.refusal;
        }
        rules = rest;
    }
    None
}

const fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && fingerprint(a) == fingerprint(b)
}

const fn asks_by_key(outline: &Outline, ty: usize, mut inputs: &[&str]) -> bool {
    let Some(shard) = outline.types[ty].shard else { return false };
    let [(_, field)] = shard.fields else { return false };
    while let [input, rest @ ..] = inputs {
        if same(input, field) {
            return true;
        }
        inputs = rest;
    }
    false
}

/// A pattern or head of a sharded type.
#[derive(Clone, Copy)]
struct Keyed {
    ty: &'static str,
    field: &'static str,
    /// Which of the rule's values its key is, if that is known.
    value: Option<u64>,
}

impl Keyed {
    /// Nothing, for reference data.
    const fn of(outline: &Outline, mention: &Mention) -> Option<Self> {
        let ty = &outline.types[mention.ty].name;
        let Some(shard) = outline.types[mention.ty].shard else { return None };
        let mut fields = shard.fields;
        while let [(variant, field), rest @ ..] = fields {
            if same(variant, mention.variant) {
                return Some(Self { ty, field, value: value_of(mention, field) });
            }
            fields = rest;
        }
        Some(Self { ty, field: shard.fields[0].1, value: None })
    }

    const fn agrees_with(self, other: Self) -> bool {
        matches!((self.value, other.value), (Some(a), Some(b)) if a == b)
    }
}

const fn value_of(mention: &Mention, field: &str) -> Option<u64> {
    let mut values = mention.values;
    while let [(name, value), rest @ ..] = values {
        if same(name, field) {
            return Some(*value);
        }
        values = rest;
    }
    None
}

struct RuleCheck {
    outline: &'static Outline,
    rule: &'static RuleOutline,
    /// The rule's first sharded pattern, with which all others must agree.
    first: Option<Keyed>,
    refusal: Option<Refusal>,
}

impl RuleCheck {
    const fn refuse(&mut self, why: &[&str]) {
        if self.refusal.is_none() {
            self.refusal = Some(Refusal::new(self.outline, Some(self.rule.name), why));
        }
    }

    const fn rule(&mut self) {
        match self.rule.deed {
            Deed::Halts => self.refuse(&["calls `halt!`, which stops the rules of every key"]),
            Deed::Focuses => self.refuse(&["sets or waits for the focus, which all keys share"]),
            Deed::Steers => self.refuse(&["is a meta-rule, which steers the matches of every key"]),
            Deed::Needs => self.refuse(&["has a `need`, which would fetch on every worker that asks"]),
            Deed::Acts | Deed::Infers(_) => {}
        }
        if !self.clauses(self.rule.clauses, false)
            && let Some(Keyed { ty, .. }) = self.first
        {
            self.refuse(&[
                "can match where there is no `",
                ty,
                "`, and so would on workers that do not own the key; add a pattern that needs a fact with that key, ",
                "or give a type that it matches a `#[fact(shard)]` field, without which that is reference data",
            ]);
        }
        if let Deed::Infers(mut heads) = self.rule.deed {
            while let [head, rest @ ..] = heads {
                self.head(head);
                heads = rest;
            }
        } else if self.first.is_none() {
            self.refuse(&[
                "acts on reference data alone, so every worker would fire it; ",
                "match a type that has a `#[fact(shard)]` field",
            ]);
        }
    }

    /// Checks the patterns among some conditions, and says whether each match of them has a sharded fact.
    const fn clauses(&mut self, mut clauses: &[Clause], is_nested: bool) -> bool {
        let mut has_fact = false;
        while let [clause, rest @ ..] = clauses {
            has_fact |= match *clause {
                Clause::Fact(ref pattern) => self.pattern(pattern, is_nested),
                Clause::Nested { needs_match: mut in_every_branch, mut branches } => {
                    while let [branch, rest @ ..] = branches {
                        in_every_branch &= self.clauses(branch, true);
                        branches = rest;
                    }
                    in_every_branch
                }
            };
            clauses = rest;
        }
        has_fact
    }

    /// Checks a pattern, and says whether it is sharded.
    const fn pattern(&mut self, pattern: &Mention, is_nested: bool) -> bool {
        let Some(keyed @ Keyed { ty, field, value }) = Keyed::of(self.outline, pattern) else { return false };
        match self.first {
            _ if is_nested && value.is_none() => self.refuse(&[
                "looks at `",
                ty,
                "` across keys; give its shard field `",
                field,
                "` a variable that is bound earlier, grouped `by`, or bound in every branch of the `either`",
            ]),
            Some(first) if !first.agrees_with(keyed) => self.refuse(&[
                "does not join `",
                first.ty,
                "` and `",
                ty,
                "` on their shard fields, so they may be on different workers; every sharded pattern needs the same variable, for `",
                first.field,
                "` in the first and `",
                field,
                "` in the second",
            ]),
            Some(_) => {}
            None => self.first = Some(keyed),
        }
        true
    }

    const fn head(&mut self, head: &Mention) {
        let ty = self.outline.types[head.ty].name;
        match (self.first, Keyed::of(self.outline, head)) {
            (None, None) => {}
            (Some(first), Some(head)) if first.agrees_with(head) => {}
            (Some(first), Some(head)) => self.refuse(&[
                "may infer `",
                ty,
                "` for another key; set its shard field `",
                head.field,
                "` to the variable that holds `",
                first.field,
                "` of `",
                first.ty,
                "`",
            ]),
            (Some(_), None) => self.refuse(&[
                "infers the reference data `",
                ty,
                "` from sharded facts, so other workers would lack it; give it a `#[fact(shard)]` field",
            ]),
            (None, Some(_)) => {
                self.refuse(&[
                    "infers the sharded `",
                    ty,
                    "` from reference data alone, so every worker would have it",
                ]);
            }
        }
    }
}
