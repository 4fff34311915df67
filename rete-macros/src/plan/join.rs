//! Plans one pattern: its source, its index and its join.

use super::{
    Planner, caption,
    chain::{Chain, Layout, left, right},
    context::{Context, stages, stages_after},
    split::{Link, Precedence, Search, Split},
    table::{Bound, Kind, Leaf, LeafId, Mode, NodeId, Probe, Range, Sided, UNIT},
};
use crate::check::{Match, Op, Step, Term};

/// A link, placed: the fact is at `Right` and the row at `Left`.
struct Sides {
    own: Term,
    other: Term,
}

impl Sides {
    fn new(link: &Link, layout: &Layout) -> Self {
        Self { own: layout.place(&link.own), other: layout.place(&link.other) }
    }

    fn has_code(&self) -> bool {
        [&self.own, &self.other].iter().any(|side| side.any(&mut |part| matches!(part.op, Op::Code(..))))
    }

    /// For the index. Where the row keeps its facts is left out, so that more joins can share it.
    fn of_entries<const N: usize>(&self, values: [Term; N]) -> Sided<N> {
        let other = self.other.rewrite(&mut |part| match part.op {
            Op::Fact(ty) => Some(Op::Fact(ty).at(part.span, [left()])),
            _ => None,
        });
        Sided { values, sides: [self.own.clone(), other] }
    }

    fn of_rows<const N: usize>(&self, values: [Term; N]) -> Sided<N> {
        Sided { values, sides: [self.own.clone(), self.other.clone()] }
    }

    fn two_entries(&self) -> Sided<2> {
        self.of_entries([self.own.replace(&right(), &left()), self.own.clone()])
    }
}

impl Planner<'_> {
    /// Matches the pattern that `steps` begin with. The rest of them are filters. Gives whether that took a join.
    pub(super) fn pattern(
        &mut self,
        chain: &mut Chain,
        pattern: &Match,
        steps: &[&Step],
        context: Context<'_>,
        mode: Mode,
    ) -> bool {
        let tests = stages_after(&pattern.tests, steps);
        let leads = self.leads(chain);
        let (source, probed_stage) = if leads {
            chain.node = self.source(pattern, steps[0], &tests, context);
            (chain.node, 0)
        } else {
            self.join(chain, pattern, steps, &tests, context, mode)
        };
        chain.add_fact(steps[0], pattern.ty, source, if leads { Mode::Each } else { mode });
        chain.add_conditions(steps.iter().copied(), probed_stage);
        !leads
    }

    /// Whether the chain's next pattern needs no join.
    pub(super) fn leads(&self, chain: &Chain) -> bool {
        chain.node == UNIT && self.question.is_none()
    }

    /// `not` or `exists` over the pattern that `steps` begin with.
    pub(super) fn decide(
        &mut self,
        chain: &mut Chain,
        pattern: &Match,
        steps: &[&Step],
        context: Context<'_>,
        mode: Mode,
    ) {
        let tests: Vec<Term> = pattern.tests.iter().chain(stages(steps).flatten()).cloned().collect();
        self.join(chain, pattern, steps, &[&tests], context, mode);
    }

    /// Gives the source, and the last stage that the probes use.
    pub(super) fn join(
        &mut self,
        chain: &mut Chain,
        pattern: &Match,
        steps: &[&Step],
        tests: &[&[Term]],
        context: Context<'_>,
        mode: Mode,
    ) -> (NodeId, u32) {
        let split = if self.optimised { Split::new(steps, tests) } else { Split::naive(tests) };
        let source = self.source(pattern, steps[0], &[&split.alpha], context);
        self.probe_source(chain, steps, source, &split, mode);
        (source, split.probed_stage)
    }

    /// Adds the join that searches `source` for the fact of the first of `steps`.
    pub(super) fn probe_source(
        &mut self,
        chain: &mut Chain,
        steps: &[&Step],
        source: NodeId,
        split: &Split,
        mode: Mode,
    ) {
        let (guards, search) = (&split.guards, &mut split.search.clone());
        if self.wants_oldest && mode == Mode::Each && search.bounds.is_empty() {
            search.order = Some(Precedence::default());
        }
        let mut layout = chain.layout.clone();
        layout.set(steps[0].id, right());
        let decides = matches!(mode, Mode::Absent | Mode::Present) && self.question.is_none();
        // A derivation names the rule of its node, and an ordered index serves one join.
        let owner = (mode == Mode::Derive).then_some(self.main.rule);
        let class = (chain.node, mode, owner, placed_tests(search, &layout));
        let mut probes: Vec<Probe> =
            guards.iter().map(|guard| self.probe(source, guard, &layout, decides, &class)).collect();
        probes.push(self.probe(source, search, &layout, decides, &class));
        chain.node = self.builder().node_of_class(owner, Kind::Join(mode, probes), Some(chain.node));
        self.builder().caption(chain.node, || caption::of_steps(steps));
    }

    /// `join` tells this probe's join from every other.
    fn probe(&mut self, source: NodeId, search: &Search, layout: &Layout, decides: bool, join: &JoinClass) -> Probe {
        let mut keys: Vec<Sides> = search.keys.iter().map(|link| Sides::new(link, layout)).collect();
        let is_plain = !keys.iter().any(Sides::has_code);
        if is_plain {
            keys.sort_by_key(|sides| sides.own.hash);
        }
        let from = search.bounds.first().map(|link| Sides::new(link, layout));
        let hash =
            |sided: fn(&Sides) -> Sided<1>| (!keys.is_empty()).then(|| Leaf::Hash(keys.iter().map(sided).collect()));
        let index = Kind::Index {
            key: hash(|sides| sides.of_entries([sides.own.clone()])).map(|leaf| self.main.leaf(leaf)),
            order: match &search.order {
                Some(order) => Some(self.precedence(source, order, layout)),
                None => from.as_ref().map(|from| self.main.leaf(Leaf::Order(from.two_entries()))),
            },
            same: None,
            kin: None,
        };
        // Twins can take over from one another only if every `not` and `exists` on the index tests just the key.
        let has_twins = decides && self.optimised && search.tests_only_keys();
        let private = (from.is_some() && self.question.is_none()).then_some(join);
        let index = self.main.node_of_class((private, decides && !has_twins), index, Some(source));
        self.main.caption(index, || {
            caption::of_terms(search.keys.iter().chain(search.bounds.first()).map(|link| &link.own), ", ")
        });
        let stand_in = (self.optimised && is_plain && from.is_none() && search.order.is_none()).then(|| {
            let class = (source, decides && !has_twins, Vec::from_iter(keys.iter().map(|sides| &sides.own)));
            self.main.stand_in(class, index, keys.iter().map(|sides| sides.of_entries([]).sides).collect())
        });
        let stand_in = stand_in.flatten();
        if self.optimised && !keys.is_empty() && stand_in.is_none() {
            self.main.relate(Vec::from_iter(keys.iter().map(|sides| sides.of_entries([]).sides[1].clone())), index);
        }
        if has_twins {
            let leaf = self.main.leaf(Leaf::Same(keys.iter().map(Sides::two_entries).collect()));
            for index in stand_in.into_iter().chain([index]) {
                if let Kind::Index { same, .. } = &mut self.main.network.nodes[index as usize].kind {
                    same.get_or_insert(leaf);
                }
            }
        }
        Probe {
            index,
            has_stand_in: stand_in.is_some(),
            outer: self.question.is_some(),
            key: hash(|sides| sides.of_rows([sides.other.clone()])).map(|leaf| self.builder().leaf(leaf)),
            test: self.builder().test(&search.tests, layout),
            range: self.range(search, &keys, layout),
        }
    }

    fn precedence(&mut self, source: NodeId, order: &Precedence, layout: &Layout) -> LeafId {
        let Kind::Source { ty, .. } = self.main.network.nodes[source as usize].kind else {
            unreachable!("only facts are searched in order")
        };
        let values = order.value.as_ref().map(|value| layout.place(value));
        let values = values.map(|value| [value.replace(&right(), &left()), value]);
        self.main.leaf(Leaf::Precedence {
            ty,
            values,
            descending: order.descending,
            youngest_first: order.youngest_first,
        })
    }

    fn range(&mut self, search: &Search, keys: &[Sides], layout: &Layout) -> Option<Range> {
        let Some(from) = search.bounds.first() else {
            let (by_age, order) = (search.order.as_ref()?.value.is_none(), self.builder().leaf(Leaf::NoOrder));
            let from = Bound { order, above: true, inclusive: true };
            return Some(Range { from, to: None, rows: order, ends: None, same: None, by_age });
        };
        let (to, has_rows) = (search.bounds.get(1), self.question.is_none());
        let can_outdo = has_rows && search.order.is_some() && search.tests_only_links();
        Some(Range {
            from: self.bound(from, layout),
            to: to.map(|link| self.bound(link, layout)),
            rows: self.order_of_rows(from, layout),
            ends: to.filter(|_| has_rows).map(|link| self.order_of_rows(link, layout)),
            same: can_outdo.then(|| self.main.leaf(Leaf::Same(keys.iter().map(Sides::two_entries).collect()))),
            by_age: false,
        })
    }

    fn order_of_rows(&mut self, link: &Link, layout: &Layout) -> LeafId {
        let sides = Sides::new(link, layout);
        self.order(sides.of_rows([sides.other.clone(), sides.other.replace(&left(), &right())]))
    }

    fn bound(&mut self, link: &Link, layout: &Layout) -> Bound {
        let sides = Sides::new(link, layout);
        let order = self.order(sides.of_rows([sides.own.clone(), sides.other.clone()]));
        Bound { order, above: link.is_above(), inclusive: link.is_inclusive() }
    }

    fn order(&mut self, values: Sided<2>) -> LeafId {
        self.builder().leaf(Leaf::Order(values))
    }
}

/// A join's input, mode, rule if it derives, and placed tests.
type JoinClass = (NodeId, Mode, Option<u32>, Vec<Vec<Term>>);

fn placed_tests(search: &Search, layout: &Layout) -> Vec<Vec<Term>> {
    search.tests.iter().map(|tests| tests.iter().map(|test| layout.place(test)).collect()).collect()
}
