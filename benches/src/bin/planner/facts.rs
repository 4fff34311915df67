//! A robot in a warehouse. Rooms and things are numbered from 1.

use rete_runtime::Fact;

/// No room, or no thing.
pub const NONE: u32 = 0;

#[derive(Fact, Clone, Copy, Debug)]
pub struct Robot {
    pub at: u32,
    pub holding: u32,
    pub charge: u32,
}

/// It is in no room while it is held or locked up.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Thing {
    pub name: u32,
    pub at: u32,
    pub on: u32,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Locker {
    pub at: u32,
    pub holds: u32,
    pub key: u32,
}

/// It is opened from the room that has its switch.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Door {
    pub room: u32,
    pub switch: u32,
    pub open: bool,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Order {
    pub rank: u32,
    pub what: u32,
    pub place: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Deliver,
    Hold,
    Shift,
    Unlock,
    Walk,
    Open,
    Recharge,
    Drop,
}

/// A goal waits while it has a subgoal, whose `parent` is its `level`.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Goal {
    pub level: u32,
    pub parent: u32,
    pub to: Verb,
    pub what: u32,
    pub place: u32,
}
