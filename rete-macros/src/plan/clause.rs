//! Reads a list of conditions as the clauses that are matched one after another.

use std::mem;

use super::{
    AlphaId, Leaf,
    aside::{self, Aside},
    caption,
    chain::Context,
    layout::Layout,
    sharing,
    split::{Search, Split},
};
use crate::check::{Body, Match, Nested, Outcome, Rank, Step, StepId, StepKind, Term, TypeId, hash_of};

/// One or more conditions that are planned as one.
#[expect(clippy::large_enum_variant, reason = "nearly every item is flat")]
pub enum Item<'a> {
    /// What the loops of a join can do.
    Flat(Clause<'a>),
    For(&'a Step, &'a Term, &'a [Term]),
    /// A nested condition, or aggregates that share their members, and then `if`s and `let`s.
    Nested(Vec<(&'a Step, &'a Nested)>, Vec<&'a Step>),
}

pub struct Clause<'a> {
    pub kind: Kind<'a>,
    /// For each stage of its tests, the condition that has then been met, if any.
    pub stages: Vec<Option<&'a Step>>,
}

pub enum Kind<'a> {
    /// A pattern, and the `if`s and `let`s after it.
    Pattern(Pattern<'a>),
    /// The tests of other `if`s and `let`s.
    Filters(Vec<Vec<Term>>),
    Negation(Pattern<'a>, Sense<'a>),
    /// `after`, or `during` if it has an end.
    Timer(&'a Term, Option<&'a Term>),
}

/// What a row wants of its witnesses.
#[derive(Clone, Copy)]
pub enum Sense<'a> {
    None,
    Any,
    Best(&'a Rank),
}

/// A pattern, with its tests divided between its alpha memory and its join.
#[derive(Clone, Default)]
pub struct Pattern<'a> {
    pub id: StepId,
    pub ty: TypeId,
    /// Its alpha memory, if it stands for the results of a collector.
    pub results: Option<AlphaId>,
    /// By stage.
    pub alpha: Vec<Vec<Term>>,
    pub guards: Vec<Search>,
    pub search: Search,
    /// Whether its keys and bounds come from more than the pattern itself.
    pub is_probed_later: bool,
    /// If it was set aside: it and the filters on it alone, and the condition that it waited for.
    pub waited: Option<(Vec<&'a Step>, StepId)>,
    /// What each `not` means that may [bar](super::bar) its facts.
    pub barred_by: Vec<u64>,
    /// If it is the pattern of such a `not`, the pattern whose facts it may bar.
    pub may_bar: Option<StepId>,
    /// What pictures say of it.
    pub text: String,
}

/// The tests of a pattern, and of each `if` and `let` fused with it.
pub fn stages<'a>(tests: &'a [Term], filters: &[&'a Step]) -> Vec<&'a [Term]> {
    [tests].into_iter().chain(filters.iter().filter_map(|step| step.filter())).collect()
}

/// The first of these steps, and the `if`s and `let`s right after it.
pub fn fused<'s, 'a>(steps: &'s [&'a Step]) -> &'s [&'a Step] {
    &steps[..=steps[1..].iter().take_while(|step| step.filter().is_some()).count()]
}

impl<'a> Pattern<'a> {
    pub fn new(steps: &[&Step], ty: TypeId, Split { alpha, guards, search, probed_stage }: Split) -> Self {
        let (alpha, is_probed_later, text) = (vec![alpha], probed_stage > 1, caption::of_steps(steps));
        Self { id: steps[0].id, ty, alpha, guards, search, is_probed_later, text, ..Self::default() }
    }

    /// That of a `not`, an `exists` or a choice, whose conditions are one pattern and then filters.
    pub fn inside(nested: &Nested, pattern: &Match, context: Context<'_>) -> Self {
        let inner = Vec::from_iter(&nested.branches[0]);
        Self::new(&inner, pattern.ty, Split::of(&inner, &[&stages(&pattern.tests, &inner).concat()], context))
    }

    /// The clauses that join it. Before a key that can panic comes an `exists` of the tests written before that.
    pub fn joined(mut self, stages: Vec<Option<&'a Step>>) -> impl Iterator<Item = Item<'a>> {
        let mut guards = mem::take(&mut self.guards);
        let guard = guards
            .pop()
            .map(|search| Kind::Negation(Self { guards, search, waited: None, ..self.clone() }, Sense::Any));
        let guard =
            guard.map(|kind| Clause { kind, stages: if self.is_probed_later { Vec::new() } else { vec![None] } });
        guard.into_iter().chain([Clause { kind: Kind::Pattern(self), stages }]).map(Item::Flat)
    }
}

impl<'a> Clause<'a> {
    pub fn filters(steps: &[&'a Step]) -> Self {
        let tests = steps.iter().map(|step| step.filter().unwrap_or_default().to_vec());
        Self { kind: Kind::Filters(tests.collect()), stages: steps.iter().copied().map(Some).collect() }
    }

    /// By stage, the tests that its join makes. A negation's need its fact too.
    pub fn tests(&self) -> &[Vec<Term>] {
        match &self.kind {
            Kind::Pattern(pattern) | Kind::Negation(pattern, _) => &pattern.search.tests,
            Kind::Filters(tests) => tests,
            Kind::Timer(..) => &[],
        }
    }

    /// The pattern whose fact it adds to a row.
    pub fn added(&self) -> Option<&Pattern<'a>> {
        if let Kind::Pattern(own) | Kind::Negation(own, Sense::Best(_)) = &self.kind { Some(own) } else { None }
    }

    pub fn is_check(&self) -> bool {
        matches!(self.kind, Kind::Negation(..) | Kind::Timer(..))
    }

    /// A hash of what it means, given where its variables are.
    pub fn meaning(&self, body: &Body, layout: &Layout) -> u64 {
        let (pattern, sense, layout) = match &self.kind {
            Kind::Pattern(own) => (Some(own), None, layout.clone()),
            Kind::Negation(own, sense) => (Some(own), Some(sense), layout.with_right(own.id)),
            Kind::Filters(_) | Kind::Timer(..) => (None, None, layout.clone()),
        };
        let place = |tests: &[Term]| Vec::from_iter(tests.iter().map(|test| layout.place(test)));
        let alpha = pattern
            .map(|own| (own.ty, own.results, body.reads.get(&own.id), place(&own.alpha.concat()), &own.barred_by));
        let rank = if let Some(Sense::Best(rank)) = sense { Some(Leaf::rank(rank, &layout)) } else { None };
        let times = if let Kind::Timer(start, end) = self.kind {
            Some((layout.place(start), end.map(|end| layout.place(end))))
        } else {
            None
        };
        hash_of(&(
            alpha,
            sense.map(mem::discriminant),
            rank,
            times,
            Vec::from_iter(self.tests().iter().map(|tests| place(tests))),
        ))
    }
}

/// The pattern of a `not` or `exists` that has just one.
pub fn as_negation(nested: &Nested) -> Option<(&Match, Sense<'static>)> {
    let sense = match nested.outcome {
        Outcome::Absent => Sense::None,
        Outcome::Present if nested.by.is_empty() => Sense::Any,
        _ => return None,
    };
    Some((nested.only_pattern()?, sense))
}

/// The steps, with each `exists` replaced by its conditions.
fn without_exists<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<&'a Step> {
    let opened = |step: &'a Step| match &step.kind {
        StepKind::Nested(Nested { outcome: Outcome::Present, branches, .. }) => without_exists(&branches[0]),
        _ => vec![step],
    };
    steps.into_iter().flat_map(opened).collect()
}

/// What comes before a list of conditions.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Nothing,
    Rows,
    /// The parameters of a query. It says whether its patterns may be joined in another order.
    Query(bool),
}

pub fn items<'a>(steps: impl IntoIterator<Item = &'a Step>, start: Start, context: Context<'_>) -> Vec<Item<'a>> {
    let steps = if context.recursive { without_exists(steps) } else { steps.into_iter().collect() };
    let (mut rest, mut items, mut asides) = (&steps[..], Vec::new(), Vec::<Aside<'_>>::new());
    while let [step, after @ ..] = rest {
        let bridged = Vec::from_iter(asides.extract_if(.., |aside| aside.bridge == step.id));
        // A filter that a pattern waits for goes with that pattern's join.
        let free = &rest[..=after.iter().take_while(|step| asides.iter().all(|aside| aside.bridge != step.id)).count()];
        let (own, leads) = (fused(free), start == Start::Nothing && items.is_empty());
        let flat = |kind| Item::Flat(Clause { kind, stages: vec![Some(*step)] });
        let (new, length) = match &step.kind {
            _ if !bridged.is_empty() => (aside::bridge(own, bridged, context), own.len()),
            StepKind::Match(pattern) if let Some(aside) = Aside::new(pattern, rest, (start, leads), context) => {
                let length = aside.steps.len();
                asides.push(aside);
                (Vec::new(), length)
            }
            StepKind::Match(Match { ty, tests, .. }) => {
                let pattern = match leads {
                    true => Pattern {
                        alpha: stages(tests, own).into_iter().map(Vec::from).collect(),
                        ..Pattern::new(own, *ty, Split::default())
                    },
                    false => Pattern::new(own, *ty, Split::of(own, &stages(tests, own), context)),
                };
                (pattern.joined(own.iter().copied().map(Some).collect()).collect(), own.len())
            }
            StepKind::Filter(_) | StepKind::Let(..) => (vec![Item::Flat(Clause::filters(own))], own.len()),
            StepKind::For(elements, tests) => (vec![Item::For(step, elements, tests)], 1),
            StepKind::Timer(start, end) => (vec![flat(Kind::Timer(start, end.as_ref()))], 1),
            StepKind::Nested(nested) if let Some((pattern, sense)) = as_negation(nested) => {
                (vec![flat(Kind::Negation(Pattern::inside(nested, pattern, context), sense))], 1)
            }
            StepKind::Nested(nested) => {
                let may_share = context.optimised && !matches!(start, Start::Query(_));
                let sharers = if may_share { sharing::sharers(nested, &free[1..], leads) } else { Vec::new() };
                let filters = &fused(&free[sharers.len()..])[1..];
                let length = 1 + sharers.len() + filters.len();
                (vec![Item::Nested([(*step, nested)].into_iter().chain(sharers).collect(), filters.to_vec())], length)
            }
        };
        items.extend(new);
        rest = &rest[length..];
    }
    items
}
