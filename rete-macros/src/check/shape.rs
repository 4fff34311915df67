//! Patterns, one level at a time. A nested pattern becomes a test of each level's shape, and the parts that lead on.

use syn::{LitByteStr, Member, Path};

use crate::syntax::{Elements, Fields, Pattern, path::as_pattern};

/// What a value may turn out to be.
#[derive(Clone, Hash)]
pub enum Shape {
    /// A struct or a variant, which must have these fields.
    Struct(Path, Vec<Member>),
    Sequence(Sequence),
    Bytes(LitByteStr),
}

/// Where a part lies, in a value that is known to have the shape.
#[derive(Clone, Hash)]
pub enum Part {
    Field(Path, Member),
    /// The field of a tuple struct or variant that has this many after it.
    FromEnd(Path, usize),
    Element(Sequence, usize),
}

/// A tuple or a slice.
#[derive(Clone, Copy, Hash)]
pub struct Sequence {
    pub is_slice: bool,
    /// The number of its elements, of which a `..` is one.
    pub length: usize,
    /// The position of the `..`.
    pub rest: Option<usize>,
}

impl Part {
    /// Each field's pattern, with where the field lies.
    pub fn of_fields<'p>(path: &Path, fields: &'p Fields) -> impl Iterator<Item = (&'p Pattern, Self)> {
        let known =
            fields.known.iter().map(|(member, pattern)| (pattern, Self::Field(as_pattern(path), member.clone())));
        let last = fields.last.iter().rev().enumerate().rev();
        known.chain(last.map(|(after, pattern)| (pattern, Self::FromEnd(as_pattern(path), after))))
    }
}

impl Sequence {
    pub fn of(Elements { first, rest, last }: &Elements, is_slice: bool) -> Self {
        let length = first.len() + usize::from(rest.is_some()) + last.len();
        Self { is_slice, length, rest: rest.as_ref().map(|_| first.len()) }
    }
}
