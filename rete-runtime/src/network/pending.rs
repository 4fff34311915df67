//! Has ports wait for their nodes' turns.

use super::{
    Network,
    storage::{Local, Schedule},
};
use crate::{
    plan::NodeId,
    program::{Linked, Watcher, state},
};

/// Lists each port of a new token as pending.
#[inline(always)]
pub(super) fn offer(mut words: Local<'_>, schedule: &mut Schedule, token: u32, shape: &Linked) {
    for outlet in &shape.outlets {
        let is_alone = words.enlist(token + outlet.offset, outlet.state + state::PENDING, outlet.consumer);
        // A node that has other pending ports is scheduled already, or is woken by its gate.
        if is_alone && words[outlet.gate] != 0 {
            schedule.add(outlet.wakes);
        }
    }
}

impl Network {
    /// Gives an idle port to a node and lists it as pending.
    #[inline(always)]
    pub(super) fn open(&mut self, port: u32, node: NodeId) {
        self.arena.enlist(port, self.program.node(node).state + state::PENDING, node);
        self.schedule.add(node);
    }

    /// Has a port wait for its node's turn again.
    pub(super) fn pend(&mut self, port: u32) {
        let shape = self.program.node(self.arena.consumer(port));
        self.arena.list(port, shape.state + state::PENDING);
        self.schedule.add(shape.wakes);
    }

    #[inline(always)]
    pub(super) fn next_pending(&self, node: &Linked) -> Option<u32> {
        self.arena.front(node.state + state::PENDING)
    }

    /// Schedules those of these nodes that may have something to do.
    #[inline(never)]
    pub(super) fn alert(&mut self, watchers: &[Watcher]) {
        for watcher in watchers {
            if watcher.pending.is_none_or(|list| self.arena.front(list).is_some()) {
                self.schedule.add(watcher.node);
            }
        }
    }
}
