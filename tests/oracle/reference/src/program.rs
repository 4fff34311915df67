//! A rule set as data.

use crate::schema::{Kind, Shape, Type};
use crate::value::{Op, Value};

/// A variable. Within a rule, only the branches of an `either` bind the same one twice.
pub type Var = usize;

/// Everything inside one `rules!`.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Every fact type that it knows.
    pub kinds: Vec<Kind>,
    /// Those that are `reference` data.
    pub reference: Vec<Kind>,
    /// The criteria of `#[strategy]`.
    pub strategy: Vec<Criterion>,
    /// Its `backward` declaration.
    pub backward: Option<Backward>,
    /// Its rules as written, with those of a group next to each other.
    pub rules: Vec<Rule>,
    /// Its queries.
    pub queries: Vec<Query>,
    /// Whether it is `#[unoptimised]`.
    pub unoptimised: bool,
}

/// A goal-driven type.
#[derive(Clone, Copy, Debug)]
pub struct Backward {
    /// The type.
    pub kind: Kind,
    /// The one input of each direction. With none, it is declared to have no inputs.
    pub inputs: &'static [usize],
}

/// A criterion of `#[strategy]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// `recency`
    Recency,
    /// `specificity`
    Specificity,
    /// `simplicity`
    Simplicity,
    /// `depth`
    Depth,
    /// `breadth`
    Breadth,
    /// `least_used`
    LeastUsed,
    /// `order`
    Order,
    /// `random(seed)`
    Random,
    /// `lex`
    Lex,
    /// `mea`
    Mea,
}

/// A rule, named after its index.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The number of its group.
    pub group: Option<usize>,
    /// `#[salience(..)]`
    pub salience: Option<Expr>,
    /// `#[once]`
    pub once: bool,
    /// `#[repeat]`
    pub repeat: bool,
    /// `#[auto_focus]`
    pub auto_focus: bool,
    /// What stands before `=>`.
    pub conditions: Vec<Condition>,
    /// What stands after it.
    pub consequence: Consequence,
    /// For each condition, a number that it keeps through an edit. Without them, that is its place.
    pub labels: Vec<usize>,
    /// Its conditions and their labels in the other version of the rule set.
    pub edit: Option<(Vec<Condition>, Vec<usize>)>,
}

impl Rule {
    /// A rule with no group and no attributes.
    pub fn new(conditions: Vec<Condition>, consequence: Consequence) -> Self {
        Self {
            group: None,
            salience: None,
            once: false,
            repeat: false,
            auto_focus: false,
            conditions,
            consequence,
            labels: Vec::new(),
            edit: None,
        }
    }

    /// The label of the condition at a place.
    pub fn label(&self, place: usize) -> usize {
        self.labels.get(place).copied().unwrap_or(place)
    }
}

/// What follows from a rule's conditions.
#[derive(Clone, Debug)]
pub enum Consequence {
    /// An action, which first writes these values and facts to the log.
    Act { values: Vec<Var>, facts: Vec<Var>, steps: Vec<Step> },
    /// `infer A { .. }, B { .. }`
    Infer(Vec<Template>),
    /// `prefer SELECTION by n`
    Prefer(Selection, i64),
    /// `block SELECTION`
    Block(Selection),
}

/// The rules that a meta-rule steers.
#[derive(Clone, Debug)]
pub enum Selection {
    /// `rules(a, b)`
    Named(Vec<usize>),
    /// `rules [not] matching Type` and the like.
    ByType { negated: bool, relation: Relation, kind: Kind },
}

/// How a rule's text names a type.
#[derive(Clone, Copy, Debug)]
pub enum Relation {
    /// In a pattern.
    Matching,
    /// In a change.
    Changing,
    /// In either.
    Mentioning,
}

/// A query, named after its index. Its parameters are its first variables.
#[derive(Clone, Debug)]
pub struct Query {
    /// The types of its parameters.
    pub parameters: Vec<Type>,
    /// What it looks for.
    pub conditions: Vec<Condition>,
    /// What it returns.
    pub returns: Returns,
    /// The variables in each row of the answer.
    pub row: Vec<Var>,
}

/// The result type of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    /// `Vec<Row>`
    All,
    /// `Option<Row>`
    First,
    /// `bool`
    Whether,
}

/// A condition.
#[derive(Clone, Debug)]
pub enum Condition {
    /// `x @ Type { .. } if guard`
    Pattern(Pattern),
    /// `need Type { .. }`
    Need(Pattern),
    /// `if expr`
    If(Expr),
    /// `let pattern = expr`
    Let(Test, Expr),
    /// `for var in expr`
    For(Var, Expr),
    /// `not { .. }`
    Not(Vec<Condition>),
    /// `exists { .. }`
    Exists(Vec<Condition>),
    /// `forall { .. => .. }`
    Forall(Vec<Condition>, Vec<Condition>),
    /// `either { .. } or { .. }`, with the variables that come out.
    Either { branches: Vec<Vec<Condition>>, out: Vec<Var> },
    /// `let var: ty = function(of) over { .. } by (..)`
    Aggregate { var: Var, ty: Type, function: Function, of: Option<Expr>, over: Vec<Condition>, by: Vec<Var> },
    /// `highest(of) over { .. } by (..)`, or `lowest`.
    Best { highest: bool, of: Expr, over: Vec<Condition>, by: Vec<Var>, top: Option<Top> },
    /// `after instant(t)`
    After(Expr),
    /// `during instant(a)..instant(b)`
    During(Expr, Expr),
}

/// The `places(count)` of a `highest` or `lowest`, with its `by`, whose groups are no part of a match.
#[derive(Clone, Debug)]
pub struct Top {
    /// An integer.
    pub count: Expr,
    /// The keys.
    pub by: Vec<Var>,
}

/// The function of an aggregate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// `count`
    Count,
    /// `count_distinct`
    CountDistinct,
    /// `sum`
    Sum,
    /// `collect`
    Collect,
    /// `min`
    Min,
    /// `max`
    Max,
    /// `mean`
    Mean,
    /// A user's aggregate that can remove an item: the sum of squares.
    Squares,
    /// A user's aggregate that must be rebuilt: the greatest less the least.
    Spread,
}

/// A pattern on one fact.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The variable before `@`.
    pub fact: Option<Var>,
    /// The struct or variant.
    pub shape: Shape,
    /// The fields that it names, by index.
    pub fields: Vec<(usize, Test)>,
    /// The expression after `if`.
    pub guard: Option<Expr>,
}

/// What a field, or the value of a `let`, must fit.
#[derive(Clone, Debug)]
pub enum Test {
    /// `_`
    Any,
    /// A variable's first use.
    Bind(Var),
    /// A variable's later use.
    Same(Var),
    /// A constant.
    Is(Value),
    /// `a | b`
    OneOf(Value, Value),
    /// `low..=high`
    Within(i64, i64),
    /// `var @ low..`
    BindFrom(Var, i64),
    /// `Some(test)`
    Present(Box<Test>),
    /// `[test, ..]`
    First(Box<Test>),
    /// `Spot { x: test }`
    SpotX(Box<Test>),
    /// `(_, test)`
    Second(Box<Test>),
    /// `< expr` and the like.
    Compare(Op, Expr),
}

/// An expression.
#[derive(Clone, Debug)]
pub enum Expr {
    /// A literal.
    Const(Value),
    /// A variable.
    Var(Var),
    /// `x.field`
    Field(Var, Shape, usize),
    /// `digest(x)`, which takes the whole fact and adds up its integer fields.
    Digest(Var),
    /// `handle!(x)`
    Handle(Var),
    /// `(count as i64)`
    Signed(Var),
    /// The length of a string or list, as an `i64`.
    Length(Var),
    /// `a + b`
    Add(Box<Expr>, Box<Expr>),
    /// `6 / var`, which panics if it runs ahead of the test that guards it.
    SixOver(Var),
    /// `wrap(a)`
    Wrap(Box<Expr>),
    /// `fragile(rule, a)`, which is `a`, and panics if that rule is disabled.
    Fragile(Box<Expr>),
    /// `checked(a)?`, which is `a`, and fails if that is negative.
    Checked(Box<Expr>),
    /// The scale of an amount.
    Scale(Var),
    /// A list's elements, collected in a new hash set.
    Distinct(Box<Expr>),
    /// An iterator over the halves of a hash set's elements.
    Halves(Var),
    /// An iterator over the pieces of a string, of which some are equal.
    Pieces(Var),
    /// `a < b` and the like.
    Compare(Op, Box<Expr>, Box<Expr>),
    /// `a && b`
    And(Box<Expr>, Box<Expr>),
    /// `(a || b)`
    Or(Box<Expr>, Box<Expr>),
    /// `[a, b]`
    Array(Vec<Expr>),
    /// `0..a`
    UpTo(Box<Expr>),
    /// `now!()`, as an `i64`.
    Now,
}

/// An expression that makes a fact.
#[derive(Clone, Debug)]
pub struct Template {
    /// The struct or variant.
    pub shape: Shape,
    /// One expression for each field.
    pub fields: Vec<Expr>,
}

/// The fact that a step changes.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The fact variable.
    pub var: Var,
    /// The shape in which it matched.
    pub shape: Shape,
    /// Whether the step is given its `Handle` instead.
    pub by_handle: bool,
}

/// A statement of an action.
#[derive(Clone, Debug)]
pub enum Step {
    /// `insert!(..)`
    Insert(Template),
    /// `retract!(x)`
    Retract(Target),
    /// `modify!(x { field: value })`
    Write(Target, Vec<(usize, Expr)>),
    /// `modify!(x, |fact| fact.field = wrap(fact.field + amount))`
    Bump(Target, usize, Expr),
    /// `modify!(x, |fact| *fact = ..)`
    Overwrite(Target, Template),
    /// `focus!(group)`
    Focus(usize),
    /// `halt!()`
    Halt,
    /// Fails with `?` while the harness has failures switched on.
    Fail,
    /// `defer!()`
    Defer,
    /// `return;`
    Return,
    /// `if test { step }`
    When(Expr, Box<Step>),
}
