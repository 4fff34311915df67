//! Reads a rule as parts that share no variable, each a list of clauses, if it has no other constructs.

use std::collections::BTreeSet;

use crate::{
    check::{Body, Match, Op, Step, StepId, StepKind, Term, TypeId, hash_of},
    plan::{
        chain::{Layout, left, right},
        component::components,
        context::{stages, stages_after},
        nested::as_one_join,
        split::{Search, Split},
        table::Mode,
    },
};

/// Conditions that are connected by their variables.
pub struct Part<'a> {
    pub clauses: Vec<Clause<'a>>,
    /// Its patterns, in the order of their columns.
    pub facts: Vec<(StepId, TypeId)>,
    /// For each clause, what it and those before it mean.
    pub prefixes: Vec<u64>,
}

/// One or more conditions that are matched as one.
pub struct Clause<'a> {
    pub steps: Vec<&'a Step>,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    /// A pattern, and the `if`s and `let`s after it.
    Pattern(Pattern<'a>),
    /// Other `if`s and `let`s.
    Filters,
    /// `not`, or `exists` if it says so.
    Negation(Pattern<'a>, bool),
    /// `after`, or `during` if it has an end.
    Timer(&'a Term, Option<&'a Term>),
}

/// A pattern, with its tests divided between its alpha memory and its join.
pub struct Pattern<'a> {
    pub step: &'a Step,
    pub ty: TypeId,
    /// By stage.
    pub alpha: Vec<Vec<Term>>,
    pub search: Search,
    /// Whether its keys and bounds come from the pattern alone.
    pub is_probed: bool,
}

/// Places facts in the columns of the row `left`, or of `right`.
pub fn columns(facts: impl IntoIterator<Item = StepId>, is_left: bool) -> Layout {
    let (mut layout, row) = (Layout::default(), if is_left { left() } else { right() });
    facts.into_iter().zip(0..).for_each(|(step, column)| layout.set(step, Op::Column(column).of([row.clone()])));
    layout
}

impl<'a> Pattern<'a> {
    /// One that comes first, and so gives all its tests to its alpha memory.
    fn leading(step: &'a Step, ty: TypeId, tests: &[&[Term]]) -> Self {
        let alpha = tests.iter().map(|tests| tests.to_vec()).collect();
        Self { step, ty, alpha, search: Search::default(), is_probed: true }
    }

    /// None if it needs a window, or several searches so that a key is not computed too soon.
    fn joined(steps: &[&'a Step], ty: TypeId, tests: &[&[Term]]) -> Option<Self> {
        let Split { alpha, guards, search, probed_stage } = Split::new(steps, tests);
        let is_simple = guards.is_empty() && search.bounds.len() < 2;
        is_simple.then(|| Self { step: steps[0], ty, alpha: vec![alpha], search, is_probed: probed_stage <= 1 })
    }
}

impl<'a> Clause<'a> {
    /// The clause that these steps begin with, after these others.
    fn first(steps: &[&'a Step], earlier: &[&Step]) -> Option<Self> {
        let fused = &steps[..=steps[1..].iter().take_while(|step| step.filter().is_some()).count()];
        let kind = match &steps[0].kind {
            StepKind::Filter(_) | StepKind::Let(..) => Kind::Filters,
            StepKind::Match(Match { ty, tests, goal: None, .. }) if earlier.is_empty() => {
                Kind::Pattern(Pattern::leading(steps[0], *ty, &stages_after(tests, fused)))
            }
            StepKind::Match(Match { ty, tests, goal: None, .. }) => {
                // One that only a later pattern links to the earlier ones would multiply them.
                let uses = BTreeSet::from_iter(fused.iter().flat_map(|step| step.dependencies()));
                let is_linked = earlier.iter().any(|step| uses.contains(&step.id));
                let has_facts = earlier.iter().any(|step| matches!(step.kind, StepKind::Match(_)));
                Kind::Pattern(
                    Pattern::joined(fused, *ty, &stages_after(tests, fused)).filter(|_| is_linked || !has_facts)?,
                )
            }
            StepKind::Nested(nested) => {
                let (pattern, mode) = as_one_join(nested).filter(|(pattern, _)| pattern.goal.is_none())?;
                let inner = Vec::from_iter(&nested.branches[0]);
                let tests: Vec<Term> = pattern.tests.iter().chain(stages(&inner).flatten()).cloned().collect();
                let kind = Kind::Negation(Pattern::joined(&inner, pattern.ty, &[&tests])?, mode == Mode::Present);
                return Some(Self { steps: vec![steps[0]], kind });
            }
            StepKind::Timer(start, end) => {
                return Some(Self { steps: vec![steps[0]], kind: Kind::Timer(start, end.as_ref()) });
            }
            _ => return None,
        };
        Some(Self { steps: fused.to_vec(), kind })
    }

    /// For each of its conditions, the tests that its join makes. A negation's need its fact too.
    pub fn tests(&self) -> Vec<&[Term]> {
        match &self.kind {
            Kind::Pattern(pattern) | Kind::Negation(pattern, _) => {
                pattern.search.tests.iter().map(Vec::as_slice).collect()
            }
            Kind::Filters => stages(&self.steps).collect(),
            Kind::Timer(..) => Vec::new(),
        }
    }

    fn meaning(&self, body: &Body, facts: &[(StepId, TypeId)]) -> u64 {
        let (pattern, is_exists) = match &self.kind {
            Kind::Pattern(pattern) => (Some(pattern), None),
            Kind::Negation(pattern, is_exists) => (Some(pattern), Some(is_exists)),
            Kind::Filters | Kind::Timer(..) => (None, None),
        };
        let layout = columns(facts.iter().map(|&(step, _)| step).chain(pattern.map(|pattern| pattern.step.id)), true);
        let place = |tests: &[Term]| Vec::from_iter(tests.iter().map(|test| layout.place(test)));
        let alpha = pattern.map(|own| (own.ty, body.reads.get(&own.step.id), place(&own.alpha.concat())));
        let times = if let Kind::Timer(start, end) = self.kind {
            Some((layout.place(start), end.map(|end| layout.place(end))))
        } else {
            None
        };
        hash_of(&(alpha, is_exists, times, Vec::from_iter(self.tests().into_iter().map(place))))
    }
}

impl<'a> Part<'a> {
    /// Rules of two groups share no node, since each group's nodes are in firing order.
    fn new(steps: &[&'a Step], body: &Body, group: Option<usize>) -> Option<Self> {
        let (mut part, mut done) = (Self { clauses: Vec::new(), facts: Vec::new(), prefixes: Vec::new() }, 0);
        while done < steps.len() {
            let clause = Clause::first(&steps[done..], &steps[..done])?;
            part.prefixes.push(hash_of(&(group, part.prefixes.last(), clause.meaning(body, &part.facts))));
            if let Kind::Pattern(pattern) = &clause.kind {
                part.facts.push((pattern.step.id, pattern.ty));
            }
            done += clause.steps.len();
            part.clauses.push(clause);
        }
        Some(part)
    }

    pub fn layout(&self) -> Layout {
        columns(self.facts.iter().map(|&(step, _)| step), true)
    }
}

/// The parts of a rule, of which there is at least one. None if their facts alternate, since a product fires in the
/// order of its parts.
pub fn parts(body: &Body, group: Option<usize>) -> Option<Vec<Part<'_>>> {
    let lists = if body.steps.is_empty() { vec![Vec::new()] } else { components(&body.steps, &BTreeSet::new()) };
    let mut parts: Vec<Part<'_>> = lists.iter().map(|steps| Part::new(steps, body, group)).collect::<Option<_>>()?;
    parts.sort_by_key(|part| part.facts.first().copied());
    parts.iter().flat_map(|part| &part.facts).is_sorted().then_some(parts)
}
