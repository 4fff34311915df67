//! Plans one search of a memory: its index, its key and its range.

use super::{
    Alternative, Bounds, Check, End, Index, IndexId, Input, Leaf, Planner, Probe, Sided, Work,
    alpha::tested_fields,
    caption,
    layout::{Layout, typed},
    mirrored,
    split::Link,
};
use crate::check::{Reads, StepId, Term, hash_of};

/// A memory, as one join sees it.
pub struct Target {
    pub input: Input,

    /// Where the variables are in an entry.
    pub layout: Layout,
    /// The pattern of that, unless it has all conditions so far.
    pub step: Option<StepId>,
}

impl Link {
    /// The same comparison, seen from the other side.
    pub(super) fn mirrored(&self) -> Self {
        Self { own: self.other.clone(), other: self.own.clone(), operator: self.operator.mirrored() }
    }
}

/// Each side is hashed as its own type has it, so an index serves whatever it is joined with.
pub(super) fn hash_leaf<'t>(terms: impl Iterator<Item = &'t Term>, layout: &Layout) -> Leaf {
    let sided = |value: Term| Sided { sides: [value.clone(), value.clone()], values: [value] };
    Leaf::Hash(terms.map(|term| sided(layout.place(term))).collect())
}

/// Orders an entry with a layout against another, and against a row.
pub(super) fn order_leaves(entry: &Layout, link: &Link, row: &Layout) -> (Leaf, Leaf) {
    let (own, other) = (entry.place(&link.own), row.place(&link.other));
    let order = |values| Leaf::Order(Sided { values, sides: [typed(&own), typed(&other)] });
    (order([own.clone(), mirrored(&own)]), order([mirrored(&own), other.clone()]))
}

impl Planner<'_> {
    /// `links` have the target's values as their own, and `layout` places their others.
    pub(super) fn probe(&mut self, target: &Target, links: &[Link], layout: &Layout) -> Probe {
        let entry = &target.layout;
        let mut keys: Vec<&Link> = links.iter().filter(|link| link.is_key()).collect();
        // Code is run in the order written.
        if !keys.iter().any(|key| key.own.has_code() || key.other.has_code()) {
            keys.sort_by_key(|key| entry.place(&key.own).hash);
        }
        let pairs: Vec<usize> = keys.iter().filter_map(|key| self.pair(key, entry, layout)).collect();
        let others = || keys.iter().map(|key| &key.other);
        let only = others()
            .flat_map(|other| other.steps.first())
            .next()
            .filter(|&step| others().all(|other| other.steps.iter().eq([step])));
        let only = only.and_then(|&step| Some((step, layout.column_of(step)?)));
        Probe {
            input: target.input,

            index: self.index(target.input, &Vec::from_iter(keys.iter().map(|key| key.own.clone())), entry),
            fallback: (!pairs.is_empty()).then(|| (self.index(target.input, &[], entry), pairs)),
            key: (!keys.is_empty()).then(|| self.leaves.leaf(hash_leaf(others(), layout))),
            wish: only.map(|(step, column)| (column, hash_of(&hash_leaf(others(), &Layout::of(step))))),
            shortcut: None,
            range: self.range(target, links, layout),
        }
    }

    /// The number of a key's two sides, unless they are sure to have one type.
    pub(super) fn pair(&mut self, key: &Link, entry: &Layout, row: &Layout) -> Option<usize> {
        let mut sides = [entry.place(&key.own), row.place(&key.other)].map(|side| typed(&side));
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
        let (wish, mut fields, mut is_shared) = (hash_of(&leaf), None, false);
        if let Input::Alpha(id) = input {
            let alpha = &self.joins.alphas[id as usize];
            is_shared = self.model.types.is_reference(alpha.ty);
            let plain = tested_fields(&[keys]).filter(|_| !keys.iter().any(Term::has_code) && !alpha.is_of_results);
            fields = plain.map(|plain: Reads| (alpha.ty, alpha.reads.within(&plain)));
            let known =
                *self.known.indexes.entry(hash_of(&(wish, &fields, fields.is_none().then_some(id)))).or_insert(next);
            if known != next {
                return known;
            }
            if fields.is_some() && !is_shared {
                self.known.shortcuts.entry(wish).or_insert(next);
            }
        }
        let key = (!keys.is_empty()).then(|| self.leaves.leaf(leaf));
        self.joins.indexes.push(Index {
            key,
            fields,
            class: next,
            list: 0,
            is_shared,
            caption: caption::of_terms(keys, ", "),
        });
        next
    }

    fn range(&mut self, target: &Target, links: &[Link], row: &Layout) -> Option<Bounds> {
        let mut bounds = links.iter().filter(|link| !link.is_key());
        let link = bounds.next()?;
        // Either the entries lie in a window of the row, or each is a window of two values.
        let is_one_value = |end: &Link| end.own.peeled() == link.own.peeled();
        let end = bounds.find(|end| !is_one_value(end) || end.is_above() != link.is_above()).map(|end| {
            let ((order, bound), above) = (order_leaves(&target.layout, end, row), end.is_above());
            let order = (!is_one_value(end)).then(|| self.leaves.leaf(order));
            End { bound: self.leaves.leaf(bound), above, inclusive: end.is_inclusive(), order }
        });
        let (order, bound) = order_leaves(&target.layout, link, row);
        let (order, bound, caption) =
            (self.leaves.leaf(order), self.leaves.leaf(bound), caption::of_terms([&link.own], ""));
        Some(Bounds { order, bound, above: link.is_above(), inclusive: link.is_inclusive(), end, caption })
    }

    /// Puts each index in the class of those whose facts look it up, so that they need no hashing to.
    pub(super) fn share_buckets(&mut self) {
        let indexes = &mut self.joins.indexes;
        let probes = self.joins.nodes.iter_mut().flat_map(|node| {
            let stored = if let Some(Alternative::Stored(_, join)) = &mut node.alternative { Some(join) } else { None };
            let own = if let Work::Join(join) = &mut node.work { Some(join) } else { None };
            let stages =
                if let Some(Check::Negation(negation)) = &mut node.check { &mut negation.stages[..] } else { &mut [] };
            own.into_iter()
                .chain(stored)
                .flat_map(|join| &mut join.probes)
                .chain(stages.iter_mut().map(|stage| &mut stage.probe))
        });
        for probe in probes.filter(|probe| matches!(probe.input, Input::Alpha(_))) {
            let wish = probe.wish.filter(|_| !indexes[probe.index as usize].is_shared);
            probe.shortcut = wish.and_then(|(column, wish)| Some((column, *self.known.shortcuts.get(&wish)?)));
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
