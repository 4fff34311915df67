//! The matcher. Its joins are generated loops.
//!
//! It stores facts, indexes and matches, and keeps a partial match only where the plan cuts a rule. Nothing links a
//! fact to what was made from it: each entry has a tick, and its reader sees from that whether it is out of date.
//!
//! A cycle files the facts that changed (`alpha`) and decides the checks that they touch (`decision`). A node
//! takes its `turn` only when its rule could be the next to fire (`agenda`). Each piece of work is taken off its
//! list only after all user code for it has returned, so a panic or a limit leaves a state to carry on from.

// What is planned, and what it is kept in.
mod key_plan;
mod limits;
mod link;
mod plan;
mod program;
mod progress;
mod state;
mod store;

// The work.
mod agenda;
mod alpha;
mod bar;
mod budget;
mod choice;
mod collect;
mod cursor;
mod cycle;
mod decision;
mod index;
mod infer;
mod keep;
mod life;
mod listing;
mod loops;
mod memory;
mod negation;
mod parts;
mod placing;
mod product;
mod query;
mod rank;
mod recall;
mod reference;
mod result;
mod row;
mod search;
mod seeds;
mod sweep;
mod timer;
mod top;
mod turn;
mod unroll;
mod unspend;
mod valve;
mod watch;

// What the engine sees.
mod grounds;
mod matcher;
mod picture;
mod tally;

use self::limits::IS_TIGHT;
use self::limits::SMALL;
pub use self::{
    alpha::{Route, Routing},
    limits::Full,
    link::ProgramCell,
    loops::{Loop, Place, Seeds, Turn},
    plan::*,
    program::Program,
    query::{Limit, UNLIMITED, passes},
    state::Joins,
    store::{Fields, List, shared_list},
};
pub(crate) use self::{
    collect::{take_any_turn as collect_by_plan, take_turn as collect},
    state::Code,
};

/// A generated function that tests, hashes or orders: facts, matcher, and the slots of the rows `left` and `right`.
pub type LeafFn<M> = fn(&M, &Joins, &[u32], &[u32]) -> u64;
/// One that stores something, or visits a key: facts, values, matcher, the row `left`, and where or what to do.
pub type WriterFn<M> = fn(&mut M, &mut crate::aggregate::Values, &Joins, &[u32], u32) -> u64;

/// The generated alpha tests of one type, for the fact in a slot.
pub type RouteFn<M> = fn(&M, &mut Joins, Route<'_>) -> Result<(), Full>;
/// The generated loops of a join, from one of its inputs and the new entries of that.
pub type TriggerFn<M> = fn(&M, &mut Joins, &mut Turn<'_>, u32, &mut Seeds) -> Result<(), Full>;

/// The turn of one collector: facts, values and matcher.
pub type CollectorFn<M> = fn(&mut M, &mut crate::aggregate::Values, &mut Joins) -> Result<(), Full>;
