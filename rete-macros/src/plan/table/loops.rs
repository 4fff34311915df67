//! What is written out as code: the loops of the joins, and the routes to the alpha memories.

use super::{IndexId, LeafId, NodeId};
use crate::check::TypeId;

/// The loops of a join. They name probes by their numbers, so joins that differ only in their inputs share them.
#[derive(Clone, Hash)]
pub struct Trigger {
    /// For each input, whether it has tokens, and the type of each fact in an entry if that is fixed.
    pub inputs: Vec<(bool, Vec<Option<TypeId>>)>,
    /// For each input, the loops that start from its new entries, outermost first. The detours follow.
    pub nests: Vec<Vec<Loop>>,
    /// With no input, the tests of the one empty row.
    pub tests: Vec<LeafId>,
    /// If not, its loops have no lookups, and each test is a place among those of the join.
    pub is_specialised: bool,
}

#[derive(Clone, Hash, PartialEq)]
pub struct Lookup {
    pub ty: TypeId,
    /// Whether its alpha memory has every fact of that.
    pub takes_any: bool,
    pub index: IndexId,
    pub key: LeafId,
    pub shortcut: Option<(u32, IndexId)>,
    /// Those whose sides have to hash alike.
    pub pairs: Vec<usize>,
}

#[derive(Clone, Hash)]
pub struct Loop {
    pub input: u32,
    /// None for the seeds.
    pub probe: Option<u32>,
    /// What it has compiled in, if it looks facts up by a key.
    pub lookup: Option<Lookup>,
    pub tests: Vec<LeafId>,
    /// The nest that takes its place, and that of the loops within it, if the first search of that finds less.
    pub detour: Option<usize>,
}

#[derive(Default)]
pub struct Route {
    pub sources: Vec<(NodeId, bool)>,
    pub switches: Vec<FieldSwitch>,
}

pub struct FieldSwitch {
    pub case: LeafId,
    pub cases: Vec<Route>,
    pub distinct: bool,
}
