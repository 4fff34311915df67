//! A rule set as it is written.

use proc_macro2::{Ident, Span};
use syn::{Attribute, ItemStruct, LitByteStr, LitStr, Member, Path, Type};

use super::{Code, Comparison, Constant, Criterion, Expression, Function, Operator, Source};
use crate::diagnostics::Levels;

pub struct RuleSet {
    /// The user's struct, less the attributes that are ours.
    pub state: ItemStruct,
    pub strategy: Vec<Criterion>,
    pub optimised: bool,
    pub rules: Vec<Rule>,
    pub groups: Vec<Named>,
    pub queries: Vec<Query>,
    pub facts: Vec<Declared>,
    pub backward: Vec<Backward>,
    /// The fact types in items that did not parse.
    pub salvaged: Vec<Path>,
}

/// The name of an item, with the attributes that pass through to what it generates.
#[derive(Clone)]
pub struct Named {
    pub name: Ident,
    pub docs: Vec<Attribute>,
    pub lints: Vec<Attribute>,
    /// What its attributes, and those round it, say of our own warnings.
    pub levels: Levels,
}

/// One type of `facts A, b::A as B;`, or of `reference`.
pub struct Declared {
    pub is_reference: bool,
    pub path: Path,
    pub alias: Option<Ident>,
}

pub struct Backward {
    pub path: Path,
    pub inputs: Vec<Member>,
}

pub struct Rule {
    pub named: Named,
    pub group: Option<usize>,
    pub salience: Option<Expression>,
    pub once: bool,
    pub repeat: bool,
    pub auto_focus: bool,
    /// Nothing if it did not parse.
    pub body: Option<(Vec<Condition>, Effect)>,
}

pub enum Effect {
    Act(Code),
    Infer(Vec<Head>),
    Prefer(Selection, i64),
    Block(Selection),
}

pub struct Head {
    pub expression: Expression,
    /// The type or variant that it constructs.
    pub path: Path,
    /// The fields that it spells out.
    pub fields: Vec<(Member, Expression)>,
}

pub enum Selection {
    Rules(Vec<Ident>),
    About { negated: bool, matching: bool, changing: bool, path: Path },
}

pub struct Query {
    pub named: Named,
    pub parameters: Vec<(Ident, Type)>,
    pub output: Type,
    /// The `T` of a `Vec<T>` or an `Option<T>`, if it is spelt out.
    pub answer: Option<Type>,
    pub answers: Answers,
    /// The conditions and the result, or nothing if they did not parse.
    pub body: Option<(Vec<Condition>, Option<Code>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answers {
    All,
    First,
    Any,
}

pub struct Condition {
    pub kind: ConditionKind,
    pub source: Source,
}

pub enum ConditionKind {
    Fact(FactPattern),
    /// With the source of the pattern alone.
    Need(FactPattern, Source),
    If(Expression),
    Let(Pattern, Option<Type>, Expression),
    For(Pattern, Expression),
    Not(Vec<Condition>),
    Exists(Vec<Condition>),
    Forall(Vec<Condition>, Vec<Condition>),
    Either(Vec<Vec<Condition>>),
    Aggregate(Aggregate),
    Best {
        highest: bool,
        value: Expression,
        /// How many, if it says.
        count: Option<Expression>,
        over: Over,
    },
    Time {
        start: Expression,
        end: Option<Expression>,
    },
}

pub struct Aggregate {
    pub name: Ident,
    pub ty: Option<Code>,
    pub function: Function,
    /// Only `count()` has none.
    pub argument: Option<Expression>,
    pub over: Over,
}

pub struct Over {
    pub conditions: Vec<Condition>,
    pub by: Vec<Ident>,
}

pub struct FactPattern {
    pub name: Option<Ident>,
    pub path: Path,
    pub fields: Fields,
    pub guard: Option<Expression>,
}

/// The fields of a struct, tuple struct or variant.
#[derive(Default)]
pub struct Fields {
    pub known: Vec<(Member, Pattern)>,
    /// Those after a `..` in a tuple, whose numbers are not known.
    pub last: Vec<Pattern>,
    /// Those written as a name alone, which is also their variable.
    pub shorthand: Vec<Ident>,
}

pub enum Pattern {
    Ignored,
    Variable(Ident, Option<Box<Pattern>>),
    Compare(Comparison, Expression),
    Constant(Constant),
    Text(LitStr),
    Bytes(LitByteStr),
    Or(Vec<Pattern>),
    Struct(Path, Fields),
    Tuple(Span, Elements),
    Slice(Span, Elements),
}

/// The elements of a tuple or slice.
#[derive(Default)]
pub struct Elements {
    pub first: Vec<Pattern>,
    /// A `..`, with its name if it has one.
    pub rest: Option<Option<Ident>>,
    pub last: Vec<Pattern>,
}

impl Condition {
    /// The conditions directly inside it.
    pub fn inner(&self) -> Vec<&Self> {
        match &self.kind {
            ConditionKind::Not(inner) | ConditionKind::Exists(inner) => inner.iter().collect(),
            ConditionKind::Forall(each, holds) => each.iter().chain(holds).collect(),
            ConditionKind::Either(branches) => branches.iter().flatten().collect(),
            ConditionKind::Aggregate(Aggregate { over, .. }) | ConditionKind::Best { over, .. } => {
                over.conditions.iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether it would bind the name for the conditions after it.
    pub fn binds(&self, name: &Ident) -> bool {
        let any = |conditions: &[Self]| conditions.iter().any(|condition| condition.binds(name));
        match &self.kind {
            ConditionKind::Fact(fact) => fact.name.as_ref() == Some(name) || fact.fields.binds(name),
            ConditionKind::Let(pattern, ..) | ConditionKind::For(pattern, _) => pattern.binds(name),
            ConditionKind::Aggregate(aggregate) => aggregate.name == *name || aggregate.over.by.contains(name),
            ConditionKind::Either(branches) => branches.iter().all(|branch| any(branch)),
            ConditionKind::Best { over, .. } => any(&over.conditions),
            _ => false,
        }
    }
}

impl Pattern {
    /// The pattern `== value`.
    pub fn equal_to(value: &Expression) -> Self {
        Self::Compare(Comparison { operator: Operator::Equal, span: value.code.span }, value.clone())
    }

    /// Whether a variable of this name is in the pattern.
    pub fn binds(&self, name: &Ident) -> bool {
        let any = |patterns: &[Self]| patterns.iter().any(|pattern| pattern.binds(name));
        match self {
            Self::Variable(own, inner) => own == name || inner.as_ref().is_some_and(|inner| inner.binds(name)),
            Self::Or(alternatives) => any(alternatives),
            Self::Struct(_, fields) => fields.binds(name),
            Self::Tuple(_, all) | Self::Slice(_, all) => {
                any(&all.first) || any(&all.last) || all.rest == Some(Some(name.clone()))
            }
            _ => false,
        }
    }
}

impl Fields {
    /// Whether a variable of this name is in their patterns.
    pub fn binds(&self, name: &Ident) -> bool {
        self.known.iter().map(|(_, pattern)| pattern).chain(&self.last).any(|pattern| pattern.binds(name))
    }
}
