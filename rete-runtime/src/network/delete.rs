//! Deletes tokens, and tells their consumers. None of it runs user code.

use super::Network;
use crate::{
    plan::{Kind, NodeId},
    program::{Closing, Linked, Outlet, Role, group, link, state, token},
};

/// The serial of a deleted token: newer than any note that names it.
const DEAD: u64 = u64::MAX;

impl Network {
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

    pub(super) fn delete_all_but_groups(&mut self, parent: u32) {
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

    #[inline(always)]
    pub(super) fn close_all(&mut self, token: u32, shape: &Linked) {
        for outlet in &shape.outlets {
            self.close(token + outlet.offset, outlet);
        }
        self.closed_ports += shape.outlets.len() as u64;
    }

    /// Tells a consumer that the token with this port is going. The port keeps its tag, which nothing reads again:
    /// ports close in the order of their nodes, and a closing only moves the ports of later ones.
    #[inline(always)]
    fn close(&mut self, port: u32, outlet: &Outlet) {
        match outlet.closing {
            Closing::Nothing => {}
            Closing::Entry => _ = self.close_entry(port, outlet.state),
            Closing::Decider => self.close_decider(port, outlet),
            Closing::Match => self.close_match(port, outlet.consumer),
            Closing::Sibling => self.close_sibling(port, outlet.consumer),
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
}
