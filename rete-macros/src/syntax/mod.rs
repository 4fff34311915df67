//! Parses a `rules!` block. Only this module knows the surface syntax.

mod code;
mod condition;
mod constant;
mod expression;
mod foreign;
mod free;
mod item;
mod local;
mod mention;
mod normalise;
pub mod outline;
mod pattern;
mod salvage;
mod statement;
mod strategy;
mod text;
mod word;

pub use code::{Call, Code, Piece};
pub use constant::{Constant, Known};
pub use item::parse;
pub use mention::{Mention, Use};
pub use normalise::normalise;
use proc_macro2::{Ident, Span, TokenStream};
pub use strategy::Criterion;
use syn::{Attribute, ItemStruct, LitStr, Member, Path, Type};
pub use text::{file, line};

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
    pub levels: crate::diagnostics::Levels,
}

/// One type of `facts A, b::A as B;`.
pub struct Declared {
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

/// Where a condition is, and how it is written.
#[derive(Clone)]
pub struct Source {
    pub tokens: TokenStream,
    pub text: String,
    pub line: u32,
}

pub enum ConditionKind {
    Fact(FactPattern),
    Need(FactPattern),
    If(Expression),
    Let(Pattern, Option<Type>, Expression),
    For(Pattern, Expression),
    Not(Vec<Condition>),
    Exists(Vec<Condition>),
    Forall(Vec<Condition>, Vec<Condition>),
    Either(Vec<Vec<Condition>>),
    Aggregate(Aggregate),
    Best { highest: bool, value: Expression, over: Over },
    Time { start: Expression, end: Option<Expression> },
}

pub struct Aggregate {
    pub name: Ident,
    pub ty: Option<Type>,
    pub function: Path,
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

#[derive(Clone, Copy)]
pub struct Comparison {
    pub operator: Operator,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// A Rust expression, with as much of its structure as planning can use.
#[derive(Clone)]
pub struct Expression {
    pub code: Code,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    Name(Ident),
    /// `name.field`.
    Field(Ident, Member),
    /// `name.clone()` or `name.to_owned()`.
    CopyOf(Ident),
    /// `name.into()`, `name.to_string()` or `*name`, which may be of another type than the name.
    Converted(Ident),
    Constant(Constant),
    And(Vec<Expression>),
    Compare(Comparison, Box<[Expression; 2]>),
    Other,
}
