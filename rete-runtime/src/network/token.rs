//! Makes tokens, and offers them to their consumers.

use core::{mem, ops::Deref};

use super::{
    Count, Network,
    schedule::Schedule,
    words::{Local, Words},
};
use crate::plan::{Linked, NodeId, Watcher, link, state, token};

impl<S: Deref<Target = [u32]>> Words<S> {
    #[inline(always)]
    pub fn serial(&self, token: u32) -> u64 {
        self.long(token - token::SERIAL_BEFORE)
    }
}

impl Local<'_> {
    #[inline(always)]
    pub fn set_serial(&mut self, token: u32, serial: u64) {
        self.set_long(token - token::SERIAL_BEFORE, serial);
    }
}

/// Lists each port of a new token as pending.
#[inline(always)]
fn offer(mut words: Local<'_>, schedule: &mut Schedule, token: u32, shape: &Linked) {
    for outlet in &shape.outlets {
        let is_alone = words.enlist(token + outlet.offset, outlet.state + state::PENDING, outlet.consumer);
        // A node that has other pending ports is scheduled already, or is woken by its gate.
        if is_alone && words[outlet.gate] != 0 {
            schedule.add(outlet.wakes);
        }
    }
}

impl Network {
    /// Makes a token that lives as long as all of its parents, and has its consumers wait for it.
    pub(super) fn spawn(&mut self, shape: &Linked, parents: &[u32]) -> u32 {
        self.make(shape, parents.iter().copied())
    }

    /// The same, copied into each caller that knows how many parents there are.
    #[inline(always)]
    pub(super) fn make(&mut self, shape: &Linked, parents: impl IntoIterator<Item = u32>) -> u32 {
        let new = self.arena.allocate(shape.class, shape.lead + shape.size) + shape.lead;
        self.serial += 1;
        self.meter.add(shape.id, Count::Tokens, 1);
        let mut words = self.arena.local();
        if shape.lead != 0 {
            words.set_serial(new, self.serial);
        }
        let mut cell = new + token::LINKS;
        for parent in parents {
            let next = mem::replace(&mut words[parent + token::CHILD], cell);
            words.write(cell, [new.wrapping_sub(cell), next, parent + token::CHILD]);
            if next != 0 {
                words[next + link::BACK] = cell + link::NEXT;
            }
            cell += link::SIZE;
        }
        words[new + token::NODE] = shape.id;
        let live = &mut words[shape.state + state::LIVE];
        let is_first = mem::replace(live, *live + 1) == 0;
        offer(words, &mut self.schedule, new, shape);
        if is_first && shape.is_watched {
            self.alert(&shape.watchers);
        }
        new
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

    /// Makes a token with the row of the token that has `port`.
    pub(super) fn pass_on(&mut self, shape: &Linked, port: u32) -> u32 {
        let new = self.make(shape, [port - shape.port]);
        self.arena.copy(port - shape.port_to_row, new + shape.row, shape.width);
        new
    }

    /// Makes a token whose row is that of the token with `port`, and then `more`.
    #[inline(always)]
    pub(super) fn extend(&mut self, shape: &Linked, port: u32, other_parent: Option<u32>, more: u32) -> u32 {
        let new = match other_parent {
            Some(other) => self.make(shape, [port - shape.port, other]),
            None => self.spawn(shape, &[port - shape.port]),
        };
        let mut words = self.arena.local();
        words.copy(port - shape.port_to_row, new + shape.row, shape.width - 1);
        words[new + shape.row + shape.width - 1] = more;
        new
    }

    /// Makes a token whose row is one number.
    #[inline(always)]
    pub(super) fn begin(&mut self, shape: &Linked, parent: u32, only: u32) -> u32 {
        let new = self.make(shape, [parent]);
        self.arena[new + shape.row] = only;
        new
    }

    /// Makes a token new to its consumers. The groups in its scope stay, for their members to come back to.
    pub(super) fn renew(&mut self, token: u32) {
        self.delete_all_but_groups(token);
        self.offer_anew(token, self.program.node(self.arena[token + token::NODE]));
    }

    /// Has the consumers of a token lose it and find it again.
    #[inline(always)]
    pub(super) fn offer_anew(&mut self, token: u32, shape: &Linked) {
        self.close_all(token, shape);
        // Notes of derivations from the old token must not outlive it.
        self.skip_serial();
        let (mut words, ports) = (self.arena.local(), shape.row + shape.width);
        words.zero(token + ports, shape.size - ports);
        if shape.lead != 0 {
            words.set_serial(token, self.serial);
        }
        offer(words, &mut self.schedule, token, shape);
    }

    /// Takes a serial for no new token.
    pub(super) fn skip_serial(&mut self) {
        self.serial += 1;
        self.retired += 1;
    }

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

    #[inline]
    pub(super) fn token_of(&self, port: u32) -> u32 {
        port - self.program.node(self.arena.consumer(port)).port
    }

    #[inline]
    pub(crate) fn live_tokens(&self, node: NodeId) -> u32 {
        self.arena[self.program.node(node).state + state::LIVE]
    }
}
