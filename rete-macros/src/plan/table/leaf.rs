//! The small generated functions.

use super::Lane;
use crate::check::{Likeness, Term, TypeId};

/// A generated function. Its terms are placed: they read `Left` and `Right`, and have no holes.
#[derive(Hash)]
pub enum Leaf {
    Test(Vec<Term>),
    Hash(Vec<Sided<1>>),

    Order(Sided<2>),
    /// Orders two facts by a value of the first, and then by age.
    Precedence {
        ty: TypeId,
        value: Term,
        descending: bool,
        youngest_first: bool,
    },
    Rank([Term; 2]),
    /// The bound of a range that has every entry.
    Unbounded,
    /// The exclusive bound that leaves out each entry whose value is a NaN.
    Nan(Term),
    Elements(Term),
    Instant(Term),
    /// How many best matches are wanted.
    Count(Term),
    Salience(Term),
    /// Makes a match's calls on whole facts again, for a proof to cite what they look up.
    Calls {
        tests: Vec<Term>,
        /// Each with its type, if it is a fact.
        values: Vec<(Term, Option<TypeId>)>,
    },
    Key(Vec<(Term, Likeness)>),
    /// A key that equals no other.
    UniqueKey,
    /// Hashes the values of a key in ways that hold in any process.
    Digest(Vec<Term>),
    Contribution {
        lane: Lane,
        value: Term,
        averaged: bool,
    },
    Head(TypeId, Term),
    /// The first of these tests of one subject that holds.
    Case(Term, Vec<Term>),
}

/// Values to be treated in the way that suits the two sides of a comparison.
#[derive(Clone, Hash)]
pub struct Sided<const N: usize> {
    pub values: [Term; N],
    /// Only their types matter.
    pub sides: [Term; 2],
}
