//! The structures that the joins keep their state in. None of them knows a plan, or runs user code of its own accord.

mod array;
mod buckets;
mod chains;
mod derivations;
mod fact_index;
mod fields;
mod fixed_view;
mod groups;
mod intervals;
mod log;
mod pool;
mod rows;
mod schedule;
mod sharing;
mod table;
mod trees;
mod verdicts;
mod view;
mod watches;

pub(super) use self::{
    array::Array,
    buckets::{Bucket, Buckets},
    chains::{Chains, Entry},
    derivations::{Derivation, Derivations},
    fact_index::FactIndex,
    fixed_view::{FixedView, FixedViews},
    groups::{Group, GroupKey, Groups, Member, sees_members},
    intervals::{Intervals, Stab},
    log::Log,
    pool::Pool,
    rows::{Heap, RowId, Rows, Shape, State, Word, copy_cells, from_word, row_of, to_word},
    schedule::{Gates, NodeSet, Schedule, ones},
    sharing::Sharing,
    table::{News, Since, Table, Tables},
    trees::{Place, Trees},
    verdicts::Verdicts,
    view::{Direction, Sorting, Stretch, View, ViewOf, Views},
    watches::{Premise, Watcher, Watches},
};
pub use self::{buckets::shared_list, chains::List, fields::Fields};

/// Stands for no slot, row or link.
pub(super) const NONE: u32 = u32::MAX;

/// A moment in the matcher's own time. Each change to a fact and each new entry of a memory takes the next.
///
/// Nothing is unlinked from a fact that changes. What was made from it has a tick, and is out of date once the fact
/// has a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tick(u64);

impl Tick {
    /// Before all that happens.
    pub const START: Self = Self(0);
    /// After all that happens: the tick of what is gone.
    pub const NEVER: Self = Self(u64::MAX);

    pub fn number(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn advance(&mut self) -> Self {
        self.0 += 1;
        *self
    }
}
