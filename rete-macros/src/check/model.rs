//! A rule set with its names resolved: what planning starts from.

use std::collections::{BTreeMap, BTreeSet};

use syn::{Member, Path};

use super::{
    reads::Reads,
    term::{Likeness, StepId, Term, TypeId},
    types::Types,
};
use crate::syntax::{self, Code, Constant, Source};
pub use crate::syntax::{Fold, Standard};

pub struct Model<'a> {
    pub written: &'a syntax::RuleSet,
    pub types: Types,
    /// The rules as written, then those that backward chaining adds.
    pub rules: Vec<Rule<'a>>,
    pub queries: Vec<Query<'a>>,
    /// The `infer` rules, in the order of evaluation.
    pub strata: Vec<Stratum>,
    /// Values, each with the patterns that stratification took it not to fit, going by their spelling.
    pub distinct: Vec<(Constant, Vec<Constant>)>,
    /// Fields that a `modify!` writes, none of which may be a key.
    pub writes: Vec<(TypeId, Member)>,
}

pub struct Stratum {
    pub rules: Vec<usize>,
    pub recursive: bool,
}

pub struct Rule<'a> {
    /// The position of the written rule that it is, or works for.
    pub index: usize,
    pub written: &'a syntax::Rule,
    pub body: Body,
    pub effect: Effect<'a>,
}

#[derive(Clone, Default)]
pub struct Body {
    pub steps: Vec<Step>,
    /// The fields that each pattern reads.
    pub reads: BTreeMap<StepId, Reads>,
    /// The fields of each pattern whose values reach code, which may tell equal values apart.
    pub exposed: BTreeMap<StepId, Reads>,
    pub specificity: u32,
}

pub enum Effect<'a> {
    Act(Action<'a>),
    Infer(Vec<Head>),
    Prefer(Vec<usize>, i64),
    Block(Vec<usize>),
}

#[derive(Default)]
pub struct Action<'a> {
    /// Nothing, in a rule that has errors.
    pub code: Option<&'a Code>,
    pub variables: Vec<Variable>,
    pub salience: Salience,
    pub has_need: bool,
}

pub enum Salience {
    Literal(i64),
    Computed(Term),
}

impl Default for Salience {
    fn default() -> Self {
        Self::Literal(0)
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: proc_macro2::Ident,
    pub term: Term,
    /// If it names a fact, what is known of that.
    pub fact: Option<FactVariable>,
}

#[derive(Clone)]
pub struct FactVariable {
    pub ty: TypeId,
    /// The patterns that bind it: one for each branch of an `either`.
    pub patterns: Vec<StepId>,
    /// The variant that they match.
    pub variant: Option<Path>,
}

#[derive(Clone)]
pub struct Head {
    pub ty: TypeId,
    pub fact: Term,
    pub constants: Constants,
    /// The fields that take their value from a variable, or from a field of a matched fact.
    pub copies: Vec<(String, Term)>,
}

/// For fields by name, constants of which one must fit. The empty name stands for an enum's variant.
pub type Constants = Vec<(String, Vec<Constant>)>;

pub struct Query<'a> {
    pub written: &'a syntax::Query,
    /// Nothing, in a query that has errors.
    pub body: Option<Body>,
    /// The variables that its result uses.
    pub variables: Vec<Variable>,
    /// For each pattern on a backward type, the conditions before it and the goal that they set.
    pub demands: Vec<(Body, Head)>,
}

#[derive(Clone)]
pub struct Step {
    pub id: StepId,
    pub kind: StepKind,
    pub source: Source,
}

#[derive(Clone)]
pub enum StepKind {
    Match(Match),
    Filter(Vec<Term>),
    /// The value, and the tests on it.
    Let(Term, Vec<Term>),
    /// The elements, and the tests on each.
    For(Term, Vec<Term>),
    Timer(Term, Option<Term>),
    Nested(Nested),
}

#[derive(Clone)]
pub struct Match {
    pub ty: TypeId,
    /// In the order in which they may run.
    pub tests: Vec<Term>,
    pub constants: Constants,
    /// What it asks for, if its type is backward.
    pub goal: Option<Head>,
}

#[derive(Clone)]
pub struct Nested {
    pub outcome: Outcome,
    /// One, except in an `either`.
    pub branches: Vec<Vec<Step>>,
    /// The values from outside that it uses.
    pub inputs: Vec<(Term, Likeness)>,
    pub by: Vec<Term>,
}

#[derive(Clone)]
pub enum Outcome {
    Absent,
    Present,
    Count,
    /// With the order of members, for `min` and `max`.
    Fold(Fold, Term, Option<Rank>),
    Best(Rank, Option<Top>),
    /// For each branch, the values that come out.
    Either(Vec<Vec<Term>>),
}

#[derive(Clone, Hash)]
pub struct Rank {
    pub value: Term,
    pub highest: bool,
}

/// Asks for several best matches. Their groups are no part of a match, so their keys are not [`Nested::by`].
#[derive(Clone)]
pub struct Top {
    pub count: Term,
    pub by: Vec<Term>,
}

impl Nested {
    /// The values by which its matches are put into groups.
    pub fn keys(&self) -> &[Term] {
        self.top().map_or(&self.by, |top| &top.by)
    }

    pub fn top(&self) -> Option<&Top> {
        if let Outcome::Best(_, top) = &self.outcome { top.as_ref() } else { None }
    }

    /// The pattern, if its conditions are one pattern and then only filters.
    pub fn only_pattern(&self) -> Option<&Match> {
        let [Step { kind: StepKind::Match(pattern), .. }, filters @ ..] = &self.branches[0][..] else { return None };
        filters.iter().all(|step| step.filter().is_some()).then_some(pattern)
    }
}

impl Step {
    /// The tests of an `if` or `let`.
    pub fn filter(&self) -> Option<&[Term]> {
        match &self.kind {
            StepKind::Filter(tests) | StepKind::Let(_, tests) => Some(tests),
            _ => None,
        }
    }

    /// Visits this step and all within it, each with whether a fact that it matches can undo a match.
    pub fn walk<'a>(&'a self, negated: bool, visit: &mut impl FnMut(&'a Step, bool)) {
        visit(self, negated);
        if let StepKind::Nested(nested) = &self.kind {
            let negated =
                negated || !matches!(nested.outcome, Outcome::Present | Outcome::Either(_)) || !nested.by.is_empty();
            nested.branches.iter().flatten().for_each(|step| step.walk(negated, visit));
        }
    }

    /// This step and all within it.
    pub fn flattened(&self) -> Vec<&Step> {
        let mut all = Vec::new();
        self.walk(false, &mut |step, _| all.push(step));
        all
    }

    pub fn is_pattern_on(&self, ty: TypeId) -> bool {
        matches!(&self.kind, StepKind::Match(pattern) if pattern.ty == ty)
    }

    /// The conditions whose variables it uses, itself perhaps among them.
    pub fn dependencies(&self) -> BTreeSet<StepId> {
        let terms: Vec<&Term> = match &self.kind {
            StepKind::Match(Match { tests, .. }) | StepKind::Filter(tests) => tests.iter().collect(),
            StepKind::For(value, tests) | StepKind::Let(value, tests) => tests.iter().chain([value]).collect(),
            StepKind::Timer(start, end) => end.iter().chain([start]).collect(),
            StepKind::Nested(nested) => nested.inputs.iter().map(|(term, _)| term).collect(),
        };
        terms.into_iter().flat_map(|term| &term.steps).copied().collect()
    }
}

impl Body {
    /// Whether a pattern on the type is within a `not` or a `forall`.
    pub fn negates(&self, ty: TypeId) -> bool {
        let is_negation = |step: &&Step| matches!(step.kind, StepKind::Nested(Nested { outcome: Outcome::Absent, .. }));
        let negations = self.steps.iter().flat_map(Step::flattened).filter(is_negation);
        negations.flat_map(Step::flattened).any(|step| step.is_pattern_on(ty))
    }

    /// Each pattern, with its step and whether a fact that it matches can undo a match.
    pub fn patterns(&self) -> Vec<(&Step, &Match, bool)> {
        let mut found = Vec::new();
        for step in &self.steps {
            step.walk(false, &mut |step, negated| {
                if let StepKind::Match(pattern) = &step.kind {
                    found.push((step, pattern, negated));
                }
            });
        }
        found
    }
}
