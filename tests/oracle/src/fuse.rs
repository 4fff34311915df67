//! Makes the user's code fail at a chosen point.

use std::cell::Cell;
use std::panic::resume_unwind;

use rete_reference::call::Trouble;

/// A kind of point at which the engine runs the user's code. It is the payload of an injected panic.
#[derive(Clone, Copy, Debug)]
pub enum Site {
    Expression,
    Expiry,
    Salience,
    Action,
    Closure,
    Observer,
    Hash,
    Eq,
    Ord,
    Clone,
    AggregateAdd,
    AggregateRemove,
    AggregateValue,
}

thread_local! {
    /// The trouble to come, and how many chances for it are to pass first.
    static FUSE: Cell<Option<(Trouble, u32)>> = const { Cell::new(None) };
}

pub fn set(fuse: Option<(Trouble, u32)>) {
    FUSE.set(fuse);
}

/// Counts one chance for this trouble, and says whether it is the chosen one.
pub fn blows(trouble: Trouble) -> bool {
    let Some((_, delay)) = FUSE.get().filter(|(armed, _)| *armed == trouble) else { return false };
    FUSE.set(delay.checked_sub(1).map(|rest| (trouble, rest)));
    delay == 0
}

/// Panics, without a message, if this is the chosen point.
pub fn pass(site: Site) {
    if blows(Trouble::Panic) {
        resume_unwind(Box::new(site));
    }
}
