//! Many members to one result: nested `not` and `exists`, aggregates, `highest` and `lowest`.
//!
//! A reduction compares its old result with its new one only after all of its members have had their
//! turn, so nothing flickers within a cycle.

use alloc::{collections::BTreeSet, vec::Vec};
use core::mem;

use super::{
    Code, Cycle, Ingredient, Network, Stop,
    storage::{HIGH, LOW, Leftover},
};
use crate::{
    aggregate::Outcome,
    compare::{Difference, Order},
    plan::{Kind, Leaf, NodeId, Reduction, UNIT},
    program::{Linked, port, reduction, state},
};

impl Reduction {
    fn fold(self) -> Option<u32> {
        match self {
            Self::Fold(fold) | Self::Extreme(fold) => Some(fold),
            _ => None,
        }
    }

    /// Whether members other than the first bear on the result.
    fn takes_all(self) -> bool {
        matches!(self, Self::Count | Self::Fold(_))
    }
}

impl Cycle<'_> {
    #[inline(always)]
    pub(super) fn sweep_leftovers(&mut self) {
        if !self.network.leftovers.is_empty() {
            self.drop_leftovers();
        }
    }

    fn drop_leftovers(&mut self) {
        // States go last, since contributions are taken out of them.
        if self.network.leftovers.len() > 1 {
            self.network.leftovers.sort_by_key(|leftover| !matches!(leftover, Leftover::State { .. }));
        }
        while let Some(leftover) = self.network.leftovers.pop() {
            let values = self.code.values();
            match leftover {
                Leftover::Key(key) => values.keys().remove(key),
                Leftover::Contribution { reduce, fold, state, item } if self.network.is_paused(reduce) => {
                    values.fold(fold).abandon(state, item);
                }
                Leftover::Contribution { fold, state, item, .. } => values.fold(fold).remove(state, item),
                Leftover::State { fold, state } => values.fold(fold).close(state),
            }
        }
    }

    #[inline(never)]
    pub(super) fn count_members(
        &mut self,
        node: &Linked,
        reduce: NodeId,
        enrol: Option<NodeId>,
        contribution: Option<Leaf>,
        rank: Option<Leaf>,
    ) -> Result<(), Stop> {
        let (kind, shape) = (self.network.reduction_kind(reduce), self.network.program.node(reduce));
        self.sweep_leftovers();
        while let Some(port) = self.network.next_pending(node) {
            let row = port - node.port_to_row;
            self.network.tested(node.id, 1);
            if rank.is_some_and(|rank| Order::from_leaf(self.call(rank, row, row)) == Order::Unknown) {
                self.network.arena.withdraw(port);
                continue;
            }
            let scope = match enrol {
                Some(enrol) => self.network.enrolled(row, enrol),
                None if shape.input == UNIT => self.network.unit,
                None => self.network.cell(row, 0),
            };
            let owner = scope + shape.port;
            let members = owner + reduction::MEMBERS;
            let place = match kind {
                Reduction::Absent | Reduction::Present | Reduction::Count => self.network.arena.last_place(members),
                _ => match self.place_by_age(members, port, rank) {
                    (place, None) => place,
                    (_, Some(other)) => return Err(self.blame([other, port].into(), Stop::Incomparable(node.id))),
                },
            };
            let is_new = self.network.arena[port + port::OWNER] == 0;
            let fold = kind.fold().map(|fold| (fold, self.fold_state(fold, owner)));
            let item = contribution.filter(|_| is_new).map(|leaf| self.call(leaf, row, 0) as u32);
            self.network.arena.sort(port, members, place);
            if kind.takes_all() || !is_new || self.network.arena.end(members, LOW) == Some(port) {
                self.network.pend(owner);
            }
            let arena = &mut self.network.arena;
            arena[port + port::OWNER] = owner;
            arena[owner + reduction::COUNT] += u32::from(is_new);
            if let Some(((fold, state), item)) = fold.zip(item) {
                arena[port + port::ITEM] = item + 1;
                let is_last = arena.end(members, HIGH) == Some(port);
                self.code.values().fold(fold).add(state, item, is_last);
            }
        }
        Ok(())
    }

    /// Notes the facts of these members for the error.
    #[cold]
    fn blame(&mut self, members: Vec<u32>, stop: Stop) -> Stop {
        let (network, home, mut facts) = (&*self.network, self.outer.unwrap_or(self.network), BTreeSet::new());
        for member in members {
            network.ages(home, network.origin_of(member).1, network.row_of(member), &mut |_, ingredient| {
                if let Ingredient::Fact { token, .. } = ingredient {
                    facts.extend(home.public_id(token));
                }
            });
        }
        self.network.culprits = facts.into_iter().collect();
        stop
    }

    fn fold_state(&mut self, fold: u32, owner: u32) -> u32 {
        if self.network.arena[owner + reduction::STATE] == 0 {
            self.network.arena[owner + reduction::STATE] = self.code.values().fold(fold).open() + 1;
        }
        self.network.fold_state(owner)
    }

    #[inline(never)]
    pub(super) fn reduce(&mut self, node: &Linked, kind: Reduction) -> Result<(), Stop> {
        self.sweep_leftovers();
        while let Some(owner) = self.network.next_pending(node) {
            let network = &*self.network;
            let count = network.members(owner) as u64;
            let best = network.arena.end(owner + reduction::MEMBERS, LOW);
            let shown = match kind {
                Reduction::Absent => (count == 0).then_some(0),
                Reduction::Present => (count > 0).then_some(0),
                Reduction::Count => Some(count),
                Reduction::Best => best.map(|best| network.arena.serial(network.token_of(best))),
                Reduction::Fold(fold) | Reduction::Extreme(fold) => match self.publish_fold(fold, owner, kind) {
                    Outcome::Nothing => None,
                    Outcome::Value(difference) => Some(self.network.version_after(node, owner, difference)),
                    Outcome::Overflow => {
                        let members = self.network.arena.sorted(owner + reduction::MEMBERS).collect();
                        return Err(self.blame(members, Stop::Overflow(node.id)));
                    }
                },
            };
            self.network.show_reduction(node, owner, shown, kind == Reduction::Best);
        }
        Ok(())
    }

    /// Until this turn, a row's token may stand for a result that is gone. All that read it come later, and sleep with it.
    #[inline(never)]
    pub(super) fn attach(
        &mut self,
        node: &Linked,
        reduce: &Linked,
        scope: Option<Leaf>,
        test: Option<Leaf>,
    ) -> Result<(), Stop> {
        while let Some(port) = self.network.next_pending(node) {
            if let outdated @ 1.. = mem::take(&mut self.network.arena[port + port::ATTACHED]) {
                self.network.delete(outdated);
            }
            let row = port - node.port_to_row;
            let owner = self.network.reduction_for(self.code, reduce, scope, row);
            self.network.tested(node.id, 1);
            if self.network.has_result(owner) && test.is_none_or(|test| self.call(test, row, owner) == 0) {
                self.network.make_room(node, 1)?;
                self.network.arena[port + port::ATTACHED] = self.network.extend(node, port, None, owner);
            }
            self.network.arena.list(port, owner + reduction::ROWS);
        }
        Ok(())
    }

    fn publish_fold(&mut self, fold: u32, owner: u32, kind: Reduction) -> Outcome {
        let state = self.fold_state(fold, owner);
        let (arena, fold) = (&self.network.arena, self.code.values().fold(fold));
        let mut items =
            arena.sorted(owner + reduction::MEMBERS).map(|member| arena[member + port::ITEM] - 1).peekable();
        let moved = if arena[owner + reduction::RERANKED] == 0 { None } else { items.peek().copied() };
        if matches!(kind, Reduction::Extreme(_)) {
            fold.rebuild(state, &mut items.take(1));
        } else if fold.needs_rebuild(state, moved) {
            fold.rebuild(state, &mut items);
            drop(items);
            self.network.tested(self.network.arena.consumer(owner), self.network.members(owner) as u64);
        }
        fold.publish(state)
    }
}

impl Network {
    pub(super) fn reduction_kind(&self, reduce: NodeId) -> Reduction {
        match self.program.kind(reduce) {
            Kind::Reduce(kind) => *kind,
            _ => unreachable!("members count towards reductions"),
        }
    }

    /// The reduction in the scope of a row.
    #[inline(always)]
    pub(super) fn reduction_for(&self, code: &mut dyn Code, reduce: &Linked, scope: Option<Leaf>, row: u32) -> u32 {
        reduce.port + scope.map_or(self.unit, |scope| code.call(scope, self, row, 0) as u32)
    }

    #[inline]
    pub(super) fn has_result(&self, owner: u32) -> bool {
        self.arena[owner + reduction::HOLDS] != 0
    }

    /// The version of a fold's value, which differs so much from the last.
    #[inline]
    fn version_after(&mut self, node: &Linked, owner: u32, difference: Difference) -> u64 {
        match difference {
            Difference::None => {}
            Difference::Form => {
                self.begin_retest();
                self.renew_result(node, owner, true);
            }
            Difference::Value => {
                self.version += 1;
                return self.version;
            }
        }
        self.arena.long(owner + reduction::SHOWN)
    }

    /// Gives a reduction the result that `shown` stands for.
    #[inline(always)]
    fn show_reduction(&mut self, node: &Linked, owner: u32, shown: Option<u64>, has_age: bool) {
        self.arena.withdraw(owner);
        let reranked = mem::take(&mut self.arena[owner + reduction::RERANKED]) != 0;
        let was = self.has_result(owner).then(|| self.arena.long(owner + reduction::SHOWN));
        if was == shown {
            if reranked && has_age {
                self.rerank_attached(owner);
            }
            return;
        }
        if was.is_some() {
            self.arena.set_long(owner + reduction::CHANGED, self.clocks.cycle + 1);
        }
        if let Some(shown) = shown {
            self.arena.set_long(owner + reduction::SHOWN, shown);
        }
        self.renew_result(node, owner, shown.is_some());
    }

    /// Has the rows that saw a reduction's old result look again.
    #[inline(always)]
    pub(super) fn renew_result(&mut self, node: &Linked, owner: u32, holds: bool) {
        let held = mem::replace(&mut self.arena[owner + reduction::HOLDS], holds.into());
        let live = &mut self.arena[node.state + state::LIVE];
        *live = *live + u32::from(holds) - held;
        while let Some(row) = self.arena.front(owner + reduction::ROWS) {
            self.pend(row);
        }
    }

    fn rerank_attached(&mut self, owner: u32) {
        let (rows, mut row) = (owner + reduction::ROWS, owner + reduction::ROWS);
        while let Some(next) = self.arena.after(rows, row) {
            row = next;
            if let attached @ 1.. = self.arena[row + port::ATTACHED] {
                self.rerank(attached);
            }
        }
    }

    pub(super) fn close_member(&mut self, member: u32, reduce: NodeId) {
        let (owner, kind) = (mem::take(&mut self.arena[member + port::OWNER]), self.reduction_kind(reduce));
        if owner == 0 {
            return;
        }
        self.arena[owner + reduction::COUNT] -= 1;
        if kind.takes_all()
            || !self.arena.is_sorted(member)
            || self.arena.end(owner + reduction::MEMBERS, LOW) == Some(member)
        {
            self.pend(owner);
        }
        if let Some(fold) = kind.fold() {
            let (state, item) = (self.fold_state(owner), self.arena[member + port::ITEM] - 1);
            self.leftovers.push(Leftover::Contribution { reduce, fold, state, item });
        }
    }

    pub(super) fn close_reduction(&mut self, owner: u32, node: &Linked, kind: Reduction) {
        self.arena.withdraw(owner);
        self.renew_result(node, owner, false);
        if let Some(fold) = kind.fold().filter(|_| self.arena[owner + reduction::STATE] != 0) {
            self.leftovers.push(Leftover::State { fold, state: self.fold_state(owner) });
        }
    }
}
