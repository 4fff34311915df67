//! A rule, and what its matches are made of.

use super::{AlphaId, Input, LeafId, NodeId};
use crate::check::{Term, TypeId};

/// The columns that an element of a `for` takes.
pub const ELEMENT_WIDTH: usize = 6;

#[derive(Default)]
pub struct Rule {
    pub end: NodeId,
    pub parts: Vec<Part>,
    pub is_keyed: bool,
    pub runs_code: bool,
    pub steps: Vec<Descent>,
    pub conditions: Vec<Condition>,
    pub slots: Vec<String>,
    /// The values of the variables that its action uses.
    pub values: Vec<Term>,
    pub salience: Option<ComputedSalience>,
    pub calls: Option<LeafId>,
    pub ceiling: i64,
    pub anchors: Vec<Anchor>,
    pub heads: Vec<(TypeId, LeafId)>,
    /// The repair node and the announce node of an `infer` rule, and whether it is recursive.
    pub stratum: (NodeId, NodeId, bool),
}

pub struct Condition {
    pub text: String,
    pub line: u32,
    pub step: u32,
    pub until: Option<u32>,
}

pub struct Anchor {
    pub slot: u32,
    pub owners: Vec<u32>,
    pub collector: u32,
    pub key: LeafId,
    pub levels: Vec<u32>,
}

/// What a match has in a column. For the witness of a negation, that is where its row begins.
#[derive(Clone, Hash)]
pub struct Part(pub u32, pub Column);

#[derive(Clone, Hash)]
pub enum Column {
    Fact { ty: TypeId, alpha: AlphaId },
    Element,
    Either { collector: u32, merged: bool, arms: Vec<Arm> },
    Group { collector: u32, members: Vec<Part> },
    Best { collector: u32, parts: Vec<Part>, text: String },
    Value { collector: u32, accumulator: u32, text: String },
    Holds(String, Option<Witness>),
}

#[derive(Clone, Copy, Hash)]
pub enum Witness {
    Fact(NodeId),
    Member(u32),
}

#[derive(Clone, Hash)]
pub struct Arm {
    pub is_apart: bool,
    pub parts: Vec<Part>,
}

/// The runtime's `Step`.
pub struct Descent {
    pub is_first: bool,
    pub kind: DescentKind,
    pub test: Option<LeafId>,
}

#[derive(Clone, Copy)]
pub enum DescentKind {
    Entries(Input),
    Groups(u32),
    Facts(AlphaId),
    Search(NodeId, u32),
    Filter,
    Check(NodeId),
}

#[derive(Clone, Copy)]
pub struct ComputedSalience {
    pub leaf: LeafId,
    pub part: u32,
    pub column: Option<u32>,
}
