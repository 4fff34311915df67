//! Making and deleting tokens, and moving their ports between lists and trees.

use core::mem;

use super::{Count, Network, Stop, tree::Place};
use crate::plan::{Closing, Kind, Linked, NodeId, Outlet, Role, group, link, port, state, token};

const LISTED: u32 = 1;
const SORTED: u32 = 2;
const WHERE: u32 = 0b11;
const PROGRESS: u32 = 0b1111_1100;
const PROGRESS_SHIFT: u32 = 2;
const NODE_SHIFT: u32 = 8;

/// The serial of a deleted token: newer than any note that names it.
const DEAD: u64 = u64::MAX;

impl Network {
    /// Checks that `count` more tokens of a node fit.
    #[inline(always)]
    pub(super) fn make_room(&mut self, node: NodeId, count: usize) -> Result<(), Stop> {
        self.make_room_for(node, node, count)
    }

    /// Checks that `count` more tokens of `shape` fit, and blames `node` if they do not.
    #[inline(always)]
    pub(super) fn make_room_for(&mut self, node: NodeId, shape: NodeId, count: usize) -> Result<(), Stop> {
        let size = self.program.node(shape).size as usize;
        let is_within_limit = self.weight_with(count) <= self.limit || self.reclaim(count);
        if count == 0 || is_within_limit && self.arena.reserve(count.saturating_mul(size)) {
            Ok(())
        } else {
            Err(Stop::Memory(node))
        }
    }

    /// What the limit on memory counts.
    #[inline(always)]
    fn weight_with(&self, more: usize) -> usize {
        (self.live + self.spares.count).saturating_add(more)
    }

    /// Whether dropping dead spares leaves room, and enough besides that this is not needed again at once.
    #[cold]
    fn reclaim(&mut self, count: usize) -> bool {
        count > 0 && self.spares.suspect && self.spares.count > 0 && {
            self.drop_dead_spares();
            self.weight_with(count) <= self.limit - self.limit / 16
        }
    }

    /// Makes a token that lives as long as all of its parents, and has its consumers wait for it.
    pub(super) fn spawn(&mut self, node: NodeId, parents: &[u32]) -> u32 {
        self.make(node, self.program.node(node), parents)
    }

    /// The same, copied into each caller that knows how many parents there are.
    #[inline(always)]
    pub(super) fn make(&mut self, node: NodeId, shape: &'static Linked, parents: &[u32]) -> u32 {
        let new = self.arena.allocate_among(shape.class, shape.classes, shape.size);
        self.serial += 1;
        self.live += 1;
        self.work += 1;
        self.meter.add(node, Count::Tokens, 1);
        self.arena.write(new, [node, 0, (self.serial >> 32) as u32, self.serial as u32]);
        let mut cell = new + token::LINKS;
        for &parent in parents {
            let next = mem::replace(&mut self.arena[parent + token::CHILD], cell);
            self.arena.write(cell, [next, parent + token::CHILD, new]);
            if next != 0 {
                self.arena[next + link::BACK] = cell + link::NEXT;
            }
            cell += link::SIZE;
        }
        let live = &mut self.arena[shape.state + state::LIVE];
        *live += 1;
        if *live == 1 {
            self.alert(shape);
        }
        for outlet in &shape.outlets {
            self.offer(new + outlet.offset, outlet);
        }
        new
    }

    #[inline(always)]
    fn alert(&mut self, watched: &Linked) {
        watched.watchers.iter().for_each(|&watcher| self.schedule.add(watcher));
    }

    /// Makes a token with the row of the token that has `port`.
    pub(super) fn pass_on(&mut self, node: NodeId, port: u32) -> u32 {
        let shape = self.program.node(node);
        let new = self.make(node, shape, &[port - shape.port]);
        self.arena.copy(port - shape.port_to_row, new + shape.row, shape.width);
        new
    }

    /// Makes a token whose row is that of the token with `port`, and then `more`.
    #[inline(always)]
    pub(super) fn extend(&mut self, node: NodeId, port: u32, other_parent: Option<u32>, more: u32) -> u32 {
        let shape = self.program.node(node);
        let new = match other_parent {
            Some(other) => self.make(node, shape, &[port - shape.port, other]),
            None => self.spawn(node, &[port - shape.port]),
        };
        self.arena.copy(port - shape.port_to_row, new + shape.row, shape.width - 1);
        self.arena[new + shape.row + shape.width - 1] = more;
        new
    }

    /// Makes a token whose row is one number.
    pub(super) fn begin(&mut self, node: NodeId, parent: u32, only: u32) -> u32 {
        let shape = self.program.node(node);
        let new = self.make(node, shape, &[parent]);
        self.arena[new + shape.row] = only;
        new
    }

    /// Deletes a token and all that descend from it, children first.
    pub(super) fn delete(&mut self, root: u32) {
        let mut current = root;
        loop {
            let [node, child] = self.arena.read(current);
            if child != 0 {
                if current != root {
                    self.scratch.doomed.push(current);
                }
                current = self.arena[child + link::OWNER];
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
            self.delete(self.arena[cell + link::OWNER]);
        }
    }

    #[inline(always)]
    fn free(&mut self, dead: u32, shape: &'static Linked) {
        for outlet in &shape.outlets {
            self.close(dead + outlet.offset, outlet);
        }
        for index in 0..shape.links {
            let [next, back] = self.arena.read(dead + token::LINKS + index * link::SIZE);
            if back != 0 {
                self.arena[back] = next;
            }
            if next != 0 {
                self.arena[next + link::BACK] = back;
            }
        }
        match shape.role {
            Role::Match => self.spares.suspect = true,
            Role::Fact => {}
            role => self.resign(dead, role),
        }
        self.live -= 1;
        self.work += 1;
        let live = &mut self.arena[shape.state + state::LIVE];
        *live -= 1;
        if *live == 0 {
            self.alert(shape);
        }
        self.arena.set_long(dead + token::SERIAL, DEAD);
        self.arena.free(shape.class, dead);
    }

    #[inline(never)]
    fn resign(&mut self, dead: u32, role: Role) {
        self.spares.suspect |= matches!(role, Role::Choice | Role::Group);
        match role {
            Role::Match | Role::Fact => {}
            Role::Choice => self.lose_choice(dead),
            Role::Group => {
                self.withdraw(dead + group::PORT);
                self.forget_group(dead);
            }
            Role::Support => self.lose_support(dead),
            Role::Mark => self.forget_mark(dead),
        }
    }

    fn delete_all_but_groups(&mut self, parent: u32) {
        let mut pointer = parent + token::CHILD;
        while let cell @ 1.. = self.arena[pointer] {
            let child = self.arena[cell + link::OWNER];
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
                self.withdraw(group + outlet.offset);
            }
        }
        let mut cell = self.arena[group + token::CHILD];
        while cell != 0 {
            self.vacate(self.arena[cell + link::OWNER]);
            cell = self.arena[cell + link::NEXT];
        }
    }

    /// Makes a token new to its consumers. The groups in its scope stay, for their members to come back to.
    pub(super) fn renew(&mut self, token: u32) {
        let program = self.program;
        self.delete_all_but_groups(token);
        for outlet in &program.node(self.arena[token + token::NODE]).outlets {
            let port = token + outlet.offset;
            self.close(port, outlet);
            self.arena.zero(port, program.node(outlet.consumer).port_size);
            self.offer(port, outlet);
        }
        // Notes of derivations from the old token must not outlive it.
        self.spares.suspect = true;
        self.serial += 1;
        self.arena.set_long(token + token::SERIAL, self.serial);
    }

    /// Lists a new port as pending. A node that has others is scheduled already, or is woken by its gate.
    #[inline(always)]
    fn offer(&mut self, port: u32, outlet: &Outlet) {
        if self.append(port, outlet.pending, outlet.consumer << NODE_SHIFT) && self.arena[outlet.gate] != 0 {
            self.schedule.add(outlet.wakes);
        }
    }

    /// Gives an idle port to a node and lists it as pending.
    #[inline(always)]
    pub(super) fn open(&mut self, port: u32, node: NodeId) {
        self.append(port, self.program.node(node).state + state::PENDING, node << NODE_SHIFT);
        self.schedule.add(node);
    }

    /// Tells a consumer that the token with this port is going.
    #[inline(always)]
    fn close(&mut self, port: u32, outlet: &Outlet) {
        match outlet.closing {
            Closing::Nothing => {}
            Closing::Entry => self.close_entry(port, outlet.consumer),
            Closing::Match => self.close_match(port, outlet.consumer),
            Closing::Valve => self.close_held(port, outlet.wakes),
            Closing::Gathered => self.close_gathered(port, outlet.consumer),
        }
        self.take_out(port);
        self.closed_ports += 1;
    }

    #[inline(never)]
    fn close_gathered(&mut self, port: u32, node: NodeId) {
        match *self.program.kind(node) {
            Kind::Member { reduce, .. } => self.close_member(port, reduce),
            Kind::Reduce(reduction) => self.close_reduction(port, reduction),
            _ => self.close_enrolment(port),
        }
    }

    /// Takes a port out of whichever list or tree it is in, and gives the tag that it should now get.
    #[inline(always)]
    fn take_out(&mut self, port: u32) -> u32 {
        let [next, previous, tag] = self.arena.read(port);
        if tag & LISTED != 0 {
            self.arena.close_gap(previous, next);
        } else if tag & SORTED != 0 {
            self.arena.detach(port);
        }
        tag & !WHERE
    }

    /// Leaves a port idle.
    #[inline(always)]
    pub(super) fn withdraw(&mut self, port: u32) {
        self.arena[port + port::TAG] = self.take_out(port);
    }

    /// Moves a port to the end of a list.
    #[inline(always)]
    pub(super) fn list(&mut self, port: u32, list: u32) {
        let tag = self.take_out(port);
        self.append(port, list, tag);
    }

    /// Puts a port that is in nothing at the end of a list, and gives whether it is alone there.
    #[inline(always)]
    fn append(&mut self, port: u32, list: u32, tag: u32) -> bool {
        let tail = self.arena.extend_to(list, port, port);
        self.arena.write(port, [list, tail, tag | LISTED]);
        tail == list
    }

    /// Moves a port to a place in a tree other than its own.
    #[inline(always)]
    pub(super) fn sort(&mut self, port: u32, tree: u32, place: Place) {
        self.arena[port + port::TAG] = self.take_out(port) | SORTED;
        self.arena.attach(tree, place, port);
    }

    /// Has a port wait for its node's turn again.
    pub(super) fn pend(&mut self, port: u32) {
        let shape = self.program.node(self.consumer(port));
        self.list(port, shape.state + state::PENDING);
        self.schedule.add(shape.wakes);
    }

    #[inline]
    pub(super) fn next_pending(&self, node: NodeId) -> Option<u32> {
        self.arena.front(self.program.node(node).state + state::PENDING)
    }

    #[inline]
    pub(super) fn consumer(&self, port: u32) -> NodeId {
        self.arena[port + port::TAG] >> NODE_SHIFT
    }

    #[inline]
    pub(super) fn set_consumer(&mut self, idle_port: u32, node: NodeId) {
        self.arena[idle_port + port::TAG] = node << NODE_SHIFT;
    }

    #[inline]
    pub(super) fn is_idle(&self, port: u32) -> bool {
        self.arena[port + port::TAG] & WHERE == 0
    }

    #[inline]
    pub(super) fn is_sorted(&self, port: u32) -> bool {
        self.arena[port + port::TAG] & WHERE == SORTED
    }

    /// How far a port's consumer has got with it: a number below 64, at first 0.
    #[inline]
    pub(super) fn progress(&self, port: u32) -> u32 {
        (self.arena[port + port::TAG] & PROGRESS) >> PROGRESS_SHIFT
    }

    #[inline]
    pub(super) fn set_progress(&mut self, port: u32, progress: u32) {
        self.arena[port + port::TAG] = self.arena[port + port::TAG] & !PROGRESS | progress << PROGRESS_SHIFT;
    }

    #[inline]
    pub(super) fn token_of(&self, port: u32) -> u32 {
        port - self.program.node(self.consumer(port)).port
    }

    #[inline]
    pub(super) fn serial_of(&self, token: u32) -> u64 {
        self.arena.long(token + token::SERIAL)
    }

    #[inline]
    pub(crate) fn live_tokens(&self, node: NodeId) -> u32 {
        self.arena[self.program.node(node).state + state::LIVE]
    }
}
