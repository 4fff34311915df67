//! Plans one search of a memory: its index, its key and its range.

use super::{
    Planner,
    clause::columns,
    cut::has_code,
    table::{Alternative, Check, Index, IndexId, Input, Probe, Range},
};
use crate::{
    check::{Op, Reads, StepId, Term, hash_of},
    plan::{
        Leaf, Sided, caption,
        chain::{Layout, left},
        source::tested_fields,
        split::Link,
    },
};

/// A memory, as one join sees it.
pub struct Target {
    pub input: Input,
    pub position: u32,
    /// The patterns of the facts in an entry.
    pub facts: Vec<StepId>,
}

impl Link {
    /// The same comparison, seen from the other side.
    pub(super) fn mirrored(&self) -> Self {
        Self { own: self.other.clone(), other: self.own.clone(), operator: self.operator.mirrored() }
    }
}

/// The term with each fact at one place, for where only its type matters.
fn with_facts_at(term: &Term, place: &Term) -> Term {
    term.rewrite(&mut |part| matches!(part.op, Op::Hole(_)).then(|| place.clone()))
}

/// Each side is hashed as its own type has it, so an index serves whatever it is joined with.
pub(super) fn hash_leaf<'t>(terms: impl Iterator<Item = &'t Term>, layout: &Layout) -> Leaf {
    let sided = |value: Term| Sided { sides: [value.clone(), value.clone()], values: [value] };
    Leaf::Hash(terms.map(|term| sided(layout.place(term))).collect())
}

/// Orders an entry with these facts against another, and against a row.
pub(super) fn order_leaves(facts: &[StepId], link: &Link, row: &Layout) -> (Leaf, Leaf) {
    let [first, second] = [true, false].map(|is_left| columns(facts.iter().copied(), is_left).place(&link.own));
    let sides = [&link.own, &link.other].map(|side| with_facts_at(side, &Op::Column(0).of([left()])));
    let order = |values| Leaf::Order(Sided { values, sides: sides.clone() });
    (order([first, second.clone()]), order([second, row.place(&link.other)]))
}

impl Planner<'_> {
    /// `links` have the target's values as their own, and `row` places their others.
    pub(super) fn probe(&mut self, target: &Target, links: &[Link], row: &[StepId]) -> Probe {
        let (entry, layout) = (columns(target.facts.iter().copied(), true), columns(row.iter().copied(), true));
        let mut keys: Vec<&Link> = links.iter().filter(|link| link.is_key()).collect();
        // Code is run in the order written.
        if !keys.iter().any(|key| has_code(&key.own) || has_code(&key.other)) {
            keys.sort_by_key(|key| entry.place(&key.own).hash);
        }
        let pairs: Vec<usize> = keys.iter().filter_map(|key| self.pair(key)).collect();
        let others = || keys.iter().map(|key| &key.other);
        let only = row
            .iter()
            .zip(0..)
            .find(|(step, _)| !keys.is_empty() && others().all(|other| other.steps.iter().eq([*step])));
        Probe {
            input: target.input,
            position: target.position,
            index: self.index(target.input, &Vec::from_iter(keys.iter().map(|key| key.own.clone())), &entry),
            fallback: (!pairs.is_empty()).then(|| (self.index(target.input, &[], &entry), pairs)),
            key: (!keys.is_empty()).then(|| self.leaves.leaf(hash_leaf(others(), &layout))),
            wish: only.map(|(&step, column)| (column, hash_of(&hash_leaf(others(), &columns([step], true))))),
            shortcut: None,
            range: links.iter().find(|link| !link.is_key()).map(|bound| self.range(target, bound, &layout)),
        }
    }

    /// The number of a key's two sides, unless they are sure to have one type.
    pub(super) fn pair(&mut self, key: &Link) -> Option<usize> {
        let mut sides = [&key.own, &key.other].map(|side| with_facts_at(side, &left()));
        sides.sort_by_key(|side| side.hash);
        let (pairs, is_same) = (&mut self.joins.pairs, sides[0] == sides[1]);
        (!is_same).then(|| {
            *self.known.pairs.entry(hash_of(&sides)).or_insert_with(|| {
                pairs.push(sides);
                pairs.len() - 1
            })
        })
    }

    /// Facts of one type share an index on the same fields. An index of tokens serves one join.
    fn index(&mut self, input: Input, keys: &[Term], entry: &Layout) -> IndexId {
        let (next, leaf) = (self.joins.indexes.len() as IndexId, hash_leaf(keys.iter(), entry));
        let (wish, mut fields) = (hash_of(&leaf), None);
        if let Input::Alpha(id) = input {
            let alpha = &self.joins.alphas[id as usize];
            let plain = tested_fields(&[keys]).filter(|_| !keys.iter().any(has_code));
            fields = plain.map(|plain: Reads| (alpha.ty, alpha.reads.within(&plain)));
            let known =
                *self.known.indexes.entry(hash_of(&(wish, &fields, fields.is_none().then_some(id)))).or_insert(next);
            if known != next {
                return known;
            }
            if fields.is_some() {
                self.known.shortcuts.entry(wish).or_insert(next);
            }
        }
        let key = (!keys.is_empty()).then(|| self.leaves.leaf(leaf));
        self.joins.indexes.push(Index { key, fields, class: next, list: 0, caption: caption::of_terms(keys, ", ") });
        next
    }

    fn range(&mut self, target: &Target, link: &Link, row: &Layout) -> Range {
        let (order, bound) = order_leaves(&target.facts, link, row);
        Range {
            order: self.leaves.leaf(order),
            bound: self.leaves.leaf(bound),
            above: link.is_above(),
            inclusive: link.is_inclusive(),
            caption: caption::of_terms([&link.own], ""),
        }
    }

    /// Puts each index in the class of those whose facts look it up, so that they need no hashing to.
    pub(super) fn share_buckets(&mut self) {
        let indexes = &mut self.joins.indexes;
        let probes = self.joins.nodes.iter_mut().flat_map(|node| {
            let stored = if let Some(Alternative::Stored(_, join)) = &mut node.alternative { Some(join) } else { None };
            let probes = node.join.iter_mut().chain(stored).flat_map(|join| &mut join.probes);
            probes.chain(if let Some(Check::Negation(negation)) = &mut node.check {
                Some(&mut negation.probe)
            } else {
                None
            })
        });
        for probe in probes.filter(|probe| matches!(probe.input, Input::Alpha(_))) {
            probe.shortcut = probe.wish.and_then(|(column, wish)| Some((column, *self.known.shortcuts.get(&wish)?)));
            if let Some((_, other)) = probe.shortcut
                && let [from, to] = [probe.index, other].map(|index| indexes[index as usize].class)
                && from != to
            {
                indexes.iter_mut().filter(|index| index.class == from).for_each(|index| index.class = to);
            }
        }
        let mut widths = vec![0..; indexes.len()];
        indexes.iter_mut().for_each(|index| index.list = widths[index.class as usize].next().unwrap_or_default());
    }
}
