//! The answers that `defer!` has promised.

use alloc::{
    collections::BTreeMap,
    sync::{Arc, Weak},
    vec::Vec,
};
use core::{
    fmt, mem,
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::matcher::Spent;

/// An answer that is on its way, from `defer!()`. Insert the answer, if there is one, and give this to
/// [`Engine::resume`](crate::Engine::resume).
///
/// To drop it, with any clones, is to give the fetch up. Its rule then fires again in the next run.
#[derive(Clone)]
#[must_use = "the engine waits until this is resumed, and fetches again if it is dropped"]
pub struct Pending {
    /// It is dropped first, so an engine that sees the count move finds it gone.
    ticket: Arc<()>,
    drops: DropCount,
}

/// Counts the drops of an engine's [`Pending`]s, so that a run need not look at each.
#[derive(Clone)]
struct DropCount(Arc<AtomicUsize>);

impl Drop for DropCount {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Release);
    }
}

impl fmt::Debug for Pending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pending")
    }
}

/// The [`Pending`]s of one engine.
#[derive(Default)]
pub(crate) struct Deferred {
    drops: Option<Arc<AtomicUsize>>,
    /// Those of them that it has dealt with.
    seen: usize,
    /// Those of the action that is running.
    pub new: Vec<Weak<()>>,
    /// The others, by the addresses of their tickets, each with the match that gave it.
    waiting: BTreeMap<usize, (Weak<()>, Spent)>,
}

impl Deferred {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    pub fn matches(&self) -> impl Iterator<Item = &Spent> {
        self.waiting.values().map(|(_, spent)| spent)
    }

    pub fn defer(&mut self) -> Pending {
        let ticket = Arc::new(());
        self.new.push(Arc::downgrade(&ticket));
        Pending { ticket, drops: DropCount(Arc::clone(self.drops.get_or_insert_default())) }
    }

    /// Begins to wait for those of an action that has succeeded.
    pub fn confirm(&mut self, spent: &Spent) {
        self.waiting.extend(self.new.drain(..).map(|ticket| (ticket.as_ptr().addr(), (ticket, spent.clone()))));
    }

    /// Gives whether it was one of this engine's.
    pub fn resume(&mut self, pending: Pending) -> bool {
        let is_own = self.drops.as_ref().is_some_and(|own| Arc::ptr_eq(own, &pending.drops.0));
        self.waiting.remove(&Arc::as_ptr(&pending.ticket).addr());
        self.seen = self.seen.wrapping_add(usize::from(is_own));
        is_own
    }

    /// Stops waiting for those that were dropped, and gives their matches.
    pub fn take_dropped(&mut self) -> Vec<Spent> {
        let drops = self.drops.as_ref().map_or(0, |drops| drops.load(Ordering::Acquire));
        if mem::replace(&mut self.seen, drops) == drops {
            return Vec::new();
        }
        let dropped = self.waiting.extract_if(.., |_, (ticket, _)| ticket.strong_count() == 0);
        dropped.map(|(_, (_, spent))| spent).collect()
    }
}

/// A clone waits for the same answers. With none to wait for, it shares no count with the threads of other clones.
impl Clone for Deferred {
    fn clone(&self) -> Self {
        match self.waiting.is_empty() {
            true => Self::default(),
            false => {
                Self { drops: self.drops.clone(), seen: self.seen, new: Vec::new(), waiting: self.waiting.clone() }
            }
        }
    }
}
