//! What a network is kept in. None of it knows a node's work.

mod arena;
mod backlog;
mod meter;
mod port;
mod schedule;
mod table;
mod token;
mod tree;
mod words;

pub(super) use self::{
    arena::Arena,
    backlog::{Batch, Leftover, Match, Spares},
    meter::Meter,
    schedule::Schedule,
    table::Table,
    tree::{HIGH, LOW, Place, Side},
    words::{Local, long, some},
};
pub(crate) use self::{meter::Count, table::Event};
