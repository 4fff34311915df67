//! What a network is kept in. None of it knows a node's work.

mod arena;
mod backlog;

mod port;
mod schedule;
mod table;
mod token;
mod tree;
mod words;

pub(super) use self::{
    arena::Arena,
    backlog::{Batch, Leftover, Match, Spares},
    schedule::Schedule,
    table::Table,
    tree::{HIGH, LOW, Place, Side},
    words::{Local, long, some},
};
