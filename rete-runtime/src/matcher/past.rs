//! What a matcher knows that cannot be worked out again from the values of its facts: when each fact came and
//! changed, and which matches have fired. Snapshots give and take it in terms of births alone.

use alloc::vec::Vec;

#[cfg(feature = "serde")]
use super::{Clocks, FactRef};
#[cfg(feature = "serde")]
use crate::fact::RawHandle;

/// Saves and restores a matcher's history.
#[cfg(feature = "serde")]
pub trait Past {
    /// The stamp and bit of each field of a fact that has changed, oldest first, where the rules can tell.
    fn dated_changes(&self, fact: FactRef) -> Vec<(u64, u32)>;
    /// Adds facts, oldest first, to an empty matcher. One that is not stated stays if the next settling infers it.
    fn reinstate(&mut self, lives: &[Life], clocks: Clocks);

    /// What a rule has yet to recall.
    fn recall_of(&self, rule: u32) -> Option<&Recall>;
    /// Gives a rule something to recall, in place of anything that it had.
    fn recall(&mut self, rule: u32, recall: Recall);
    /// Sets what [`firings`](super::Agenda::firings) gives.
    fn set_firings(&mut self, rule: u32, firings: (u64, u64));
    /// Sets the focus. Of the `#[auto_focus]` rules with a match, only the new ones add to it.
    fn refocus(&mut self, focus: Vec<u32>, is_new: &dyn Fn(u32) -> bool);
}

#[cfg(not(feature = "serde"))]
pub trait Past {}

#[cfg(not(feature = "serde"))]
impl<T> Past for T {}

/// The matcher's side of one fact.
#[cfg(feature = "serde")]
pub struct Life {
    pub ty: u32,
    pub handle: RawHandle,
    pub stated: bool,
    /// The rules whose actions inserted it, and last changed it.
    pub authors: (Option<u32>, Option<u32>),
    /// As from [`Past::dated_changes`].
    pub changes: Vec<(u64, u32)>,
}

/// All that one rule has to remember in a snapshot.
#[cfg(feature = "serde")]
#[derive(Default)]
pub struct Memos {
    /// The names of the matches that have fired, one after another, since they can be very many.
    pub fired: Vec<u64>,
    pub fired_count: usize,
    pub others: Vec<Memo>,
}

#[cfg(feature = "serde")]
impl Memos {
    /// Gives whether there was memory for it.
    pub fn add(&mut self, name: &[u64], fate: Fate) -> bool {
        let fits =
            if fate == Fate::Fired { self.fired.try_reserve(name.len()) } else { self.others.try_reserve(1) }.is_ok();
        match fate {
            _ if !fits => {}
            Fate::Fired => {
                self.fired.extend_from_slice(name);
                self.fired_count += 1;
            }
            _ => self.others.push(Memo { name: name.into(), fate }),
        }
        fits
    }
}

/// What is remembered of a match.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Memo {
    pub name: Vec<u64>,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Fired,
    /// It has been on the agenda since this cycle.
    Waiting(u64),
    /// It left a mark, with this stamp.
    #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only a snapshot gives memos of marks"))]
    Marked(u64),
}

/// Why matches went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// They are being matched again within one cycle.
    Retest,
    /// Their rule was disabled.
    Pause,
    /// They are those of a snapshot.
    Restore,
}

/// The matches of one rule that went, and may come back.
#[derive(Clone)]
pub struct Recall {
    pub cause: Cause,
    /// The newest stamp that the rule has seen.
    pub since: u64,
    /// Whether the rule had other conditions then.
    pub is_edited: bool,
    /// Whether the edit leaves it in doubt which slot a fact is now in, or what comes out of an `either`.
    pub is_shuffled: bool,
    pub memos: Vec<Memo>,
}

impl Recall {
    /// The newest stamp that its memos allow for. That takes in what a restored engine has inferred by `now`.
    pub fn seen(&self, now: u64) -> u64 {
        if self.cause == Cause::Restore { now } else { self.since }
    }
}
