//! Makes and deletes tokens, and tells their consumers.

use core::{mem, ops::Deref};

use super::{
    Count, Network, Stop,
    schedule::Schedule,
    words::{Local, Words},
};
use crate::plan::{Closing, Kind, Linked, NodeId, Outlet, Role, Watcher, group, link, state, token};

/// The serial of a deleted token: newer than any note that names it.
const DEAD: u64 = u64::MAX;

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
    /// Checks that `count` more tokens of a node fit.
    #[inline(always)]
    pub(super) fn make_room(&mut self, shape: &Linked, count: usize) -> Result<(), Stop> {
        self.make_room_for(shape.id, shape, count)
    }

    /// Checks that `count` more tokens of `shape` fit, and blames `node` if they do not.
    #[inline(always)]
    pub(super) fn make_room_for(&mut self, node: NodeId, shape: &Linked, count: usize) -> Result<(), Stop> {
        let words = count.saturating_mul((shape.lead + shape.size) as usize);
        let fits = self.weight_with(count) <= self.limit && self.arena.has_room(words);
        if fits || self.find_room(shape, count, words) { Ok(()) } else { Err(Stop::Memory(node)) }
    }

    #[cold]
    fn find_room(&mut self, shape: &Linked, count: usize, words: usize) -> bool {
        self.arena.adopt(shape.class..shape.class + shape.classes);
        count == 0 || (self.weight_with(count) <= self.limit || self.reclaim(count)) && self.arena.grow(words)
    }

    /// What the limit on memory counts.
    #[inline(always)]
    fn weight_with(&self, more: usize) -> usize {
        (self.live() + self.spares.count).saturating_add(more)
    }

    /// Whether dropping dead spares leaves room, and enough besides that this is not needed again at once.
    fn reclaim(&mut self, count: usize) -> bool {
        self.has_suspect_spares() && self.spares.count > 0 && {
            self.drop_dead_spares();
            self.weight_with(count) <= self.limit - self.limit / 16
        }
    }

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
    fn alert(&mut self, watchers: &[Watcher]) {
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

    /// Deletes a token and all that descend from it, children first.
    pub(super) fn delete(&mut self, root: u32) {
        let mut current = root;
        loop {
            let [child, node] = self.arena.read(current);
            if child != 0 {
                if current != root {
                    self.scratch.doomed.push(current);
                }
                current = self.arena.owner(child);
                continue;
            }
            self.free(current, self.program.node(node));
            if current == root {
                return;
            }
            current = self.scratch.doomed.pop().unwrap_or(root);
        }
    }

    #[inline]
    pub(super) fn delete_children(&mut self, parent: u32) {
        while let cell @ 1.. = self.arena[parent + token::CHILD] {
            self.delete(self.arena.owner(cell));
        }
    }

    #[inline(always)]
    fn free(&mut self, dead: u32, shape: &Linked) {
        self.close_all(dead, shape);
        self.retired += 1;
        if !matches!(shape.role, Role::Match | Role::Fact) {
            self.resign(dead, shape.role);
        }
        let mut words = self.arena.local();
        for index in 0..shape.links {
            let [next, back] = words.read(dead + token::LINKS + index * link::SIZE + link::NEXT);
            if back != 0 {
                words[back] = next;
            }
            if next != 0 {
                words[next + link::BACK] = back;
            }
        }
        // A token with no serial loses its header instead.
        words.set_long(dead - shape.lead, DEAD);
        let live = &mut words[shape.state + state::LIVE];
        *live -= 1;
        if *live == 0 && shape.steers {
            self.alert(&shape.watchers);
        }
        self.arena.free(shape.class, dead - shape.lead);
    }

    #[inline(never)]
    fn resign(&mut self, dead: u32, role: Role) {
        match role {
            Role::Match | Role::Fact | Role::Shelf => {}
            Role::Choice => self.lose_choice(dead),
            Role::Group => {
                self.arena.withdraw(dead + group::PORT);
                self.forget_group(dead);
            }
            Role::Support => self.lose_support(dead),
            Role::Mark => self.forget_mark(dead),
        }
    }

    fn delete_all_but_groups(&mut self, parent: u32) {
        let mut pointer = parent + token::CHILD;
        while let cell @ 1.. = self.arena[pointer] {
            let child = self.arena.owner(cell);
            match self.program.node(self.arena[child + token::NODE]).role {
                Role::Group => pointer = cell + link::NEXT,
                _ => self.delete(child),
            }
        }
    }

    /// Deletes a group with all in its scope. Members point at their groups even while pending, so they all go first.
    pub(super) fn delete_group(&mut self, group: u32) {
        self.vacate(group);
        self.delete(group);
    }

    /// Leaves only groups in a scope, none of which is a member of anything. It recurses as deep as conditions nest.
    fn vacate(&mut self, group: u32) {
        self.delete_all_but_groups(group);
        for outlet in &self.program.node(self.arena[group + token::NODE]).outlets {
            if matches!(self.program.kind(outlet.consumer), Kind::Enrol { .. } | Kind::Member { .. }) {
                self.close_gathered(group + outlet.offset, outlet.consumer);
                self.arena.withdraw(group + outlet.offset);
            }
        }
        let mut cell = self.arena[group + token::CHILD];
        while cell != 0 {
            self.vacate(self.arena.owner(cell));
            cell = self.arena[cell + link::NEXT];
        }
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

    #[inline(always)]
    fn close_all(&mut self, token: u32, shape: &Linked) {
        for outlet in &shape.outlets {
            self.close(token + outlet.offset, outlet);
        }
        self.closed_ports += shape.outlets.len() as u64;
    }

    /// Tells a consumer that the token with this port is going.
    #[inline(always)]
    fn close(&mut self, port: u32, outlet: &Outlet) {
        match outlet.closing {
            Closing::Nothing => {}
            Closing::Entry => _ = self.close_entry(port, outlet.state),
            Closing::Decider => self.close_decider(port, outlet),
            Closing::Match => self.close_match(port, outlet.consumer),
            Closing::Valve => self.close_held(port, outlet.wakes),
            Closing::Gathered => self.close_gathered(port, outlet.consumer),
        }
        self.arena.take_out(port);
    }

    #[inline(never)]
    fn close_gathered(&mut self, port: u32, node: NodeId) {
        match *self.program.kind(node) {
            Kind::Member { reduce, .. } => self.close_member(port, reduce),
            Kind::Reduce(reduction) => self.close_reduction(port, self.program.node(node), reduction),
            _ => self.close_enrolment(port),
        }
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
