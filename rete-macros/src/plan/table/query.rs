//! The loops of the queries.

use super::{Leaf, Reduction};
use crate::check::{Term, TypeId};

pub struct Query {
    /// For each pattern on a backward type, the question whose one value is a goal.
    pub demands: Vec<Question>,
    pub answer: Question,
}

/// The loops of a query. Its leaves may name its parameters, and so are written within it.
pub struct Question {
    pub steps: Vec<QueryStep>,
    /// Those of the variables in its result.
    pub values: Vec<Term>,
    /// How many columns its row has.
    pub width: usize,
    /// The fold of each aggregate, whose values it keeps in a list.
    pub folds: Vec<u32>,
    /// How many nested conditions it has.
    pub nested: usize,
}

pub enum QueryStep {
    Test(Leaf),
    During(Leaf, Option<Leaf>),
    /// Adds each fact of a type that the last search finds, if each of the others finds one. If a value is given and its
    /// type has a total order, the first is enough.
    Each(TypeId, Vec<Look>, Option<Term>),
    /// Passes a row by whether each search finds a fact.
    Any(Vec<Look>, bool),
    /// Adds each element, from a column on.
    Unroll(usize, Term),
    /// Gives the rows of some loops in the order of the ages of these facts.
    Sorted(Vec<QueryStep>, Vec<(TypeId, u32)>),
    /// Fills some columns with each result of a nested condition. Rows that agree on `inputs` share those.
    Nested {
        number: usize,
        inputs: Option<Leaf>,
        columns: std::ops::Range<usize>,
        result: Box<QueryResult>,
    },
}

/// The loops of a branch, and what tells its matches apart if they may merge.
pub type QueryBranch = (Vec<QueryStep>, Option<(Vec<Ingredient>, Leaf)>);

#[expect(clippy::large_enum_variant, reason = "it is boxed")]
pub enum QueryResult {
    /// With the column for the number of the branch.
    Either(usize, Vec<QueryBranch>),
    Reduce {
        members: Vec<QueryStep>,
        /// Those that an error names.
        facts: Vec<(TypeId, u32)>,
        by: Option<Leaf>,
        reduction: Option<Reduction>,
        /// How many best matches are wanted, if several.
        count: Option<Leaf>,
        /// The column for a count, or for the place of a value in a list that is of a fold.
        value: Option<(usize, Option<(usize, u32)>)>,
    },
}

/// Something in a row, by its place.
pub enum Ingredient {
    Fact(TypeId, Term),
    Element(Term),
    Branches(Term, Vec<Vec<Ingredient>>),
}

/// One search of a sorted index.
pub struct Look {
    pub index: u32,
    /// Where the fact goes.
    pub column: usize,
    pub key: Option<Leaf>,
    /// The first, and the last.
    pub limits: [Option<Limit>; 2],
    /// Whether the index can give the oldest fact between those.
    pub by_age: bool,
    /// Tests the row with the fact.
    pub test: Option<Leaf>,
}

pub struct Limit {
    pub order: Leaf,
    pub inclusive: bool,
}
