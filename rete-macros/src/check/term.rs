//! Terms: what a value or test means, apart from how it is spelt.
//!
//! A variable is a term over *holes*, one for each condition that contributes to a match. Planning
//! fills the holes with places in a row. Equal terms have equal hashes, which is how rules come to
//! share nodes and generated functions.

use std::{
    collections::{BTreeSet, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
    rc::Rc,
};

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::Member;

use super::shape::{Part, Shape};
use crate::{
    names::member_name,
    syntax::{Code, Constant, Operator},
};

/// Numbers a condition within its rule. 0 stands for the parameters of a query.
pub type StepId = u32;
pub type TypeId = usize;

#[derive(Clone)]
pub struct Term(Rc<Data>);

pub struct Data {
    pub op: Op,
    pub args: Vec<Term>,
    /// The conditions that it depends on.
    pub steps: BTreeSet<StepId>,
    /// Where errors about it belong.
    pub span: Span,
    pub hash: u64,
}

/// A field, which is the same as another of its name.
#[derive(Clone)]
pub struct FieldName(pub Member);

impl Hash for FieldName {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        member_name(&self.0).hash(hasher);
    }
}

/// A variable that code uses.
#[derive(Clone)]
pub struct Binding {
    pub name: Ident,
    /// A fact's variable is a reference even if the fact is `Copy`.
    pub is_fact: bool,
}

impl Hash for Binding {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.name.to_string(), self.is_fact).hash(hasher);
    }
}

/// What two keys of a group must have in common: a type of the runtime's `keys` module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Likeness {
    Identical,
    Joined,
    Equal,
}

#[derive(Clone, Hash)]
pub enum Op {
    // Places: numbers, and rows of them.
    /// What a condition contributes, not yet placed.
    Hole(StepId),
    Left,
    Right,
    /// The column of a row.
    Column(u32),
    /// The row that begins at a column of another.
    Offset(u32),
    /// What a method of the matcher gives for a group of this collector.
    Follow(&'static str, u32),

    // Values: references.
    /// The fact in a slot.
    Fact(TypeId),
    /// A query's parameter, with its type.
    Parameter(usize, Code),
    Field(FieldName),
    Part(Part),
    /// The value as a slice.
    Slice,
    /// An input of a goal: its position, and the type and field that it stands for.
    Input(usize, TypeId, FieldName),
    /// The value of code, which has the type of this input of a backward type.
    AsInput(TypeId, FieldName),
    Constant(Code),
    /// Users' code, with its type if that is written. Its variables are the arguments.
    Code(Code, Vec<Binding>, Option<Code>),
    /// The value, less one reference if it is one itself.
    Peel,
    /// The value, which exists only once this condition has been passed.
    After(StepId),
    /// The value, which must have this type.
    Typed(Code),
    /// The value, which `by` must be able to group by.
    GroupKey,
    /// The element of the first argument that the second, a place in a row, stands for.
    Element,
    /// The number in a place.
    Number,
    /// How many members of a group an accumulator of a collector sees.
    Count(u32, u32),
    /// The value of a group in a lane of a fold.
    Folded(u32, u32),
    /// In a query, the count in a place.
    Counted,
    /// In a query, the value at a place in a list, which is of this fold.
    Kept(usize, u32),
    /// Given the number of a branch and then a value for each branch, that branch's. Says whether they are facts.
    Branch(bool),
    /// Given pairs of a test and a value, the value of the first test that holds.
    Choose,
    /// A new goal of a `backward` declaration, from its inputs.
    Goal(TypeId, Vec<FieldName>),
    /// The hidden fact for the error of a test that fails.
    Failure,

    // Tests.
    Fits(Shape),
    /// Whether the value is this literal, constant or variant, or is in this range.
    IsConstant(Constant),
    IsText(String),
    Compare(Operator),
    All,
    Any,
    Not,
    /// Computes a value, and holds.
    Computes,
    /// The test, which does not hold if a `?` in it meets an error.
    Tried,
    /// Whether one does.
    Fails,
    /// The test with this number among those whose verdicts the facts of a type keep, and the place of its fact.
    Remembered(TypeId, u32),
    /// The handle of a fact.
    Handle,
    /// No value. It puts a name in scope, so that rustc can suggest that for a misspelt one.
    Decoy,
}

impl std::ops::Deref for Term {
    type Target = Data;

    fn deref(&self) -> &Data {
        &self.0
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}

pub fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Op {
    pub fn at(self, span: Span, args: impl Into<Vec<Term>>) -> Term {
        let args = args.into();
        let own = match self {
            Self::Hole(step) | Self::After(step) => Some(step),
            Self::Parameter(..) => Some(0),
            _ => None,
        };
        let steps = args.iter().flat_map(|arg| &arg.steps).copied().chain(own).collect();
        Term(Rc::new(Data { hash: hash_of(&(&self, &args)), op: self, args, steps, span }))
    }

    /// A term that is reported where its first argument is.
    pub fn of(self, args: impl Into<Vec<Term>>) -> Term {
        let args = args.into();
        self.at(args.first().map_or_else(Span::call_site, |first| first.span), args)
    }
}

/// A constant as an expression that cannot panic.
pub fn constant_value(tokens: impl ToTokens) -> Term {
    let code = Code::verbatim(tokens);
    let span = code.span;
    Op::Constant(code).at(span, [])
}

impl Term {
    /// Replaces each outermost part for which `replacement` gives a term.
    pub fn rewrite(&self, replacement: &mut impl FnMut(&Term) -> Option<Term>) -> Term {
        self.rewrite_once(replacement, &mut HashMap::new())
    }

    fn rewrite_once(&self, replacement: &mut impl FnMut(&Term) -> Option<Term>, done: &mut HashMap<u64, Term>) -> Term {
        if let Some(known) = replacement(self).or_else(|| done.get(&self.hash).cloned()) {
            return known;
        }
        let args: Vec<_> = self.args.iter().map(|arg| arg.rewrite_once(replacement, done)).collect();
        let new = match self.op {
            _ if args == self.args && !matches!(self.op, Op::After(_)) => return self.clone(),
            // Order has been settled by the time that terms are rewritten.
            Op::After(_) => args[0].clone(),
            _ => self.op.clone().at(self.span, args),
        };
        done.insert(self.hash, new.clone());
        new
    }

    pub fn replace(&self, from: &Term, to: &Term) -> Term {
        self.rewrite(&mut |part| (part == from).then(|| to.clone()))
    }

    /// Whether it or any part of it passes a test.
    pub fn any(&self, test: &mut impl FnMut(&Term) -> bool) -> bool {
        let (mut open, mut seen) = (vec![self], BTreeSet::new());
        while let Some(term) = open.pop() {
            if test(term) {
                return true;
            }
            open.extend(term.args.iter().filter(|arg| seen.insert(arg.hash)));
        }
        false
    }

    /// The fact and the field, if it is a field of a fact.
    pub fn as_fact_field(&self) -> Option<(&Term, &Member)> {
        let (Op::Field(FieldName(member)) | Op::Part(Part::Field(_, member))) = &self.op else { return None };
        self.args[0].is_fact().then(|| (&self.args[0], member))
    }

    pub fn is_fact(&self) -> bool {
        matches!(self.op, Op::Fact(_))
    }

    pub fn peeled(&self) -> Term {
        if self.is_loose() { self.clone() } else { Op::Peel.of([self.clone()]) }
    }

    /// Whether it comes from code, where a field comes straight from a fact, and so may borrow.
    pub fn is_loose(&self) -> bool {
        match self.op {
            Op::After(_) => self.args[0].is_loose(),
            _ => matches!(self.op, Op::Peel),
        }
    }

    /// Whether computing it runs code that no earlier condition has been allowed to run.
    pub fn can_panic(&self) -> bool {
        match &self.op {
            Op::Code(code, ..) if !code.is_cast() => true,
            Op::After(_) | Op::Branch(_) => false,
            _ => self.args.iter().any(Term::can_panic),
        }
    }

    /// Whether computing it may meet an error that no earlier condition has ruled out.
    pub fn can_fail(&self) -> bool {
        match &self.op {
            Op::Code(code, ..) if code.question_mark().is_some() => true,
            Op::After(_) | Op::Branch(_) | Op::Choose | Op::Tried => false,
            _ => self.args.iter().any(Term::can_fail),
        }
    }

    /// Whether any part of it is an expression of the user's.
    pub fn has_code(&self) -> bool {
        self.any(&mut |part| matches!(part.op, Op::Code(..)))
    }

    /// Whether any of those calls a function or a method.
    pub fn has_call(&self) -> bool {
        self.any(&mut |part| matches!(&part.op, Op::Code(code, ..) if code.has_call()))
    }

    /// Whether it is just `handle!` of a matched fact, which looks at no field.
    pub fn is_handle(&self) -> bool {
        matches!(&self.op, Op::Code(code, bindings, _) if code.is_handle() && matches!(&bindings[..], [only] if only.is_fact))
    }
}
