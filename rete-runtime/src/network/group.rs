//! Groups of rows with one key: for `by`, for merging branches, and for sharing a nested condition.
//!
//! A group outlives its members until its node's turn, so one that empties and fills again within a
//! cycle is still the same group.

use core::mem;

use super::{
    Cycle, Ingredient, Network, Stop,
    storage::{Leftover, Place},
};
use crate::{
    aggregate::Keys,
    compare::Order,
    hash::{narrow, widen},
    plan::{Kind, Leaf, NodeId, Part, Purpose},
    program::{Linked, group, port, reduction, token},
};

impl Cycle<'_> {
    #[inline(never)]
    pub(super) fn enrol(
        &mut self,
        node: &Linked,
        groups: NodeId,
        key: Leaf,
        parts: &'static [Part],
    ) -> Result<(), Stop> {
        let &Kind::Group { purpose, scoped } = self.network.program.kind(groups) else {
            unreachable!("rows enrol in groups")
        };
        while let Some(port) = self.network.next_pending(node) {
            let row = port - node.port_to_row;
            let mut group = self.network.arena[port + port::OWNER];
            if group == 0 {
                let scope = if scoped { self.network.cell(row, 0) } else { self.network.unit };
                self.describe(scope, purpose, parts, port);
                group = self.find_group(groups, key, scope, row)?;
                let is_old = self.network.arena.long(group + group::FIRST) != 0;
                let network = &mut *self.network;
                let held = || network.arena[group + group::LEFT] & network.branch_bit(port) != 0;
                let is_renewed = || purpose == Purpose::Merge && self.outer.is_none() && network.renews(port, held());
                if is_old && (purpose == Purpose::Owner || is_renewed()) {
                    network.arena.set_long(group + group::RENEWED, network.clocks.cycle + 1);
                }
            }
            let members = group + group::MEMBERS;
            let place = match purpose {
                Purpose::Demand | Purpose::Owner => self.network.arena.last_place(members),
                _ => self.place_by_age(members, port, None).0,
            };
            self.network.arena[port + port::OWNER] = group;
            self.network.arena.sort(port, members, place);
            self.network.pend(group + group::PORT);
            self.network.steps += 1;
        }
        Ok(())
    }

    /// Sets the part of a key that the network knows: the scope, and what a merged match or an owner is made of.
    fn describe(&mut self, scope: u32, purpose: Purpose, parts: &'static [Part], port: u32) {
        let (network, prefix) = (&*self.network, &mut self.code.values().keys().prefix);
        let home = self.outer.unwrap_or(network);
        prefix.clear();
        prefix.push(scope.into());
        let (parts, is_owner) = (if purpose == Purpose::By { &[] } else { parts }, purpose == Purpose::Owner);
        network.ingredients(home, parts, network.row_of(port), &mut |ingredient| match ingredient {
            Ingredient::Fact { token, .. } => prefix.push(home.arena.serial(token)),
            Ingredient::Group { token, .. } if is_owner => prefix.push(network.arena.serial(token)),
            // Branches may give the same facts other values, so each such row has its own. Anchors make its groups last.
            Ingredient::Branch(_) if is_owner => prefix.push(network.arena.serial(network.token_of(port))),
            Ingredient::Element(element) => prefix.push(element.identity()),
            _ => {}
        });
    }

    fn find_group(&mut self, node: NodeId, key: Leaf, scope: u32, row: u32) -> Result<u32, Stop> {
        self.sweep_leftovers();
        let hash = narrow(node, self.call(key, row, Keys::HASH));
        let (network, code) = (&*self.network, &mut *self.code);
        let arena = &network.arena;
        let found = network.groups.find(widen(hash), |&group| {
            arena[group + group::HASH] == hash
                && arena[group + token::NODE] == node
                && code.call(key, network, row, arena[group + group::KEY]) != 0
        });
        if let Some(&group) = found {
            return Ok(group);
        }
        let shape = network.program.node(node);
        self.network.make_room(shape, 1)?;
        let stored = self.call(key, row, Keys::STORE) as u32;
        let network = &mut *self.network;
        let new = network.begin(shape, scope, 0);
        network.arena[new + shape.row] = new;
        network.arena[new + group::SCOPE] = scope;
        network.arena[new + group::KEY] = stored;
        network.arena[new + group::HASH] = hash;
        network.open(new + group::PORT, node);
        network.groups.insert_unique(widen(hash), new, |&group| widen(network.arena[group + group::HASH]));
        Ok(new)
    }

    /// The place of a port among members that are ordered by `rank`, if given, and then by age. Also gives a member
    /// that `rank` cannot compare it with. If there is none among its neighbours, there is none at all.
    pub(super) fn place_by_age(&mut self, members: u32, port: u32, rank: Option<Leaf>) -> (Place, Option<u32>) {
        let (network, code, row) = (&*self.network, &mut *self.code, self.network.row_of(port));
        let (home, (branch, parts), mut incomparable) = (self.outer.unwrap_or(network), network.origin_of(port), None);
        let place = network.arena.place(members, |other| {
            let theirs = network.row_of(other);
            match rank.map(|rank| Order::from_leaf(code.call(rank, network, row, theirs))) {
                Some(Order::Less) => true,
                Some(Order::Greater) => false,
                Some(Order::Unknown) => incomparable.replace(other).is_some(),
                _ if network.arena.consumer(other) != network.arena.consumer(port) => branch < network.branch_of(other),
                _ => network.compare_ages(home, parts, row, theirs).is_lt(),
            }
        });
        (place, incomparable)
    }
}

impl Network {
    /// The branch that a member comes from, and what it is made of.
    #[inline]
    pub(super) fn origin_of(&self, member: u32) -> (u32, &'static [Part]) {
        match *self.program.kind(self.arena.consumer(member)) {
            Kind::Enrol { branch, parts, .. } => (branch, parts),
            Kind::Member { parts, .. } => (0, parts),
            _ => unreachable!("only members are ordered by age"),
        }
    }

    /// The bit of a member's branch among those that have left its group.
    fn branch_bit(&self, member: u32) -> u32 {
        1 << self.branch_of(member)
    }

    /// Whether a member that has just come makes a merged match new. Its aggregates do only if its branch held
    /// the match before, since one more reason for a match is no news.
    fn renews(&self, member: u32, held: bool) -> bool {
        self.has_changed(self.origin_of(member).1, self.row_of(member), held)
    }

    fn has_changed(&self, parts: &'static [Part], row: u32, held: bool) -> bool {
        let is_this_cycle = |word: u32| held && self.arena.long(word) > self.clocks.cycle;
        parts.iter().any(|part| match *part {
            Part::Fact { column, ty, source } => {
                self.arena.stamp(self.fact_token(ty, self.cell(row, column)), source) > self.clocks.settled
            }
            Part::Value { column, .. } => is_this_cycle(self.cell(row, column) + reduction::CHANGED),
            Part::Best { column, parts, .. } => {
                self.has_changed(parts, self.row_of(self.best_member(self.cell(row, column))), held)
            }
            Part::Either { column, merged: true, .. } => {
                let group = self.cell(row, column);
                is_this_cycle(group + group::RENEWED)
                    || self.arena.sorted(group + group::MEMBERS).any(|member| self.renews(member, false))
            }
            Part::Either { column, arms, .. } => {
                let port = self.cell(row, column);
                self.has_changed(arms[self.branch_of(port) as usize].parts, self.row_of(port), held)
            }
            _ => false,
        })
    }

    pub(super) fn close_enrolment(&mut self, port: u32) {
        match mem::take(&mut self.arena[port + port::OWNER]) {
            0 => {}
            group => {
                self.arena[group + group::LEFT] |= self.branch_bit(port);
                self.pend(group + group::PORT);
            }
        }
    }

    pub(super) fn forget_group(&mut self, group: u32) {
        if let Ok(entry) = self.groups.find_entry(widen(self.arena[group + group::HASH]), |&other| other == group) {
            entry.remove();
        }
        self.leave_anchor(group);
        self.leftovers.push(Leftover::Key(self.arena[group + group::KEY]));
    }
}
