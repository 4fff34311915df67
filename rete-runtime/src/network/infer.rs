//! Keeps inferred facts at the least fixpoint of their rules.
//!
//! A fact rests on one support: a token whose parents are the two halves of one derivation. Its other
//! derivations are only notes, called spares. When the support goes, the fact takes a spare that is
//! older than everything that follows from the fact, since such a spare cannot be circular. With none,
//! the fact is taken out of the `infer` rules' sources, which may doom others. After that cascade
//! any spare that still stands is sound, so its fact is revived and the joins derive the rest again.
//! The agenda's sources hear only of the net change.

use alloc::vec::Vec;
use core::mem;

use super::{Cycle, Network};
use crate::{
    fact::{BORN, Mask, REVIVED},
    plan::{Effect, Inference, NodeId, STATED},
    program::{Linked, class, fact, flag, spare, support, token},
};

/// Dead spares are collected once there are this many more spares than twice the last live count.
const SPARES_SLACK: usize = 1024;

/// A rule, with the tokens that hold its match. `right` is 0 unless the rule ends in a join of its own.
#[derive(Clone, Copy)]
pub(crate) struct Derivation {
    pub rule: u32,
    pub left: u32,
    pub right: u32,
}

impl Cycle<'_> {
    /// Removes the facts that ended inference withdrawn.
    #[inline(never)]
    pub(super) fn publish(&mut self, node: &Linked) {
        while let Some(port) = self.network.next_pending(node) {
            let fact = port - fact::PORT;
            let (ty, slot) = (self.network.type_of(fact), self.network.arena[fact + fact::SLOT]);
            self.network.remove(fact);
            self.code.discard(ty, slot);
        }
    }
}

impl Network {
    #[inline]
    pub(super) fn inference(&self, rule: u32) -> &'static Inference {
        match &self.rule(rule).effect {
            Effect::Infer(inference) => inference,
            _ => unreachable!("only `infer` rules derive"),
        }
    }

    /// Takes in one derivation of the fact in a slot, which may be new.
    #[inline(always)]
    pub(super) fn uphold(&mut self, ty: u32, slot: u32, derivation: Derivation, announce: NodeId) {
        match self.fact_token(ty, slot) {
            0 => {
                let new = self.add(ty, slot, announce);
                self.give_support(new, derivation);
                self.arena.set_long(new + fact::RANK, self.serial);
            }
            known if self.arena[known + fact::FLAGS] & flag::WITHDRAWN != 0 => {
                self.rest_on(known, derivation);
                self.revive(known, announce);
            }
            known => self.note_spare(known, derivation),
        }
    }

    #[inline(always)]
    fn give_support(&mut self, fact: u32, Derivation { rule, left, right }: Derivation) {
        let shape = self.program.node(self.program.support);
        let new = match right {
            0 => self.spawn(shape, &[left]),
            _ => self.make(shape, [left, right]),
        };
        self.arena.write(new + support::FACT, [fact, rule, left, right]);
        self.arena[fact + fact::SUPPORT] = new;
    }

    /// Supports a fact that had lost its support.
    fn rest_on(&mut self, fact: u32, derivation: Derivation) {
        self.give_support(fact, derivation);
        self.arena.withdraw(fact + fact::PORT);
        self.set_hidden(fact, false);
        self.follow_support(fact);
    }

    /// The derivation that an inferred fact rests on.
    pub(crate) fn support_of(&self, fact: u32) -> Option<Derivation> {
        let support = if self.is_stated(fact) { 0 } else { self.arena[fact + fact::SUPPORT] };
        let word = |offset| self.arena[support + offset];
        (support != 0).then(|| Derivation {
            rule: word(support::RULE),
            left: word(support::LEFT),
            right: word(support::RIGHT),
        })
    }

    pub(super) fn lose_support(&mut self, support: u32) {
        let fact = self.arena[support + support::FACT];
        self.arena[fact + fact::SUPPORT] = 0;
        if self.arena[fact + fact::FLAGS] & flag::IS_STATED == 0 {
            self.queue(fact, self.inference(self.arena[support + support::RULE]).repair);
        }
    }

    fn queue(&mut self, fact: u32, node: NodeId) {
        self.arena.withdraw(fact + fact::PORT);
        self.open(fact + fact::PORT, node);
    }

    #[inline]
    fn set_hidden(&mut self, fact: u32, hidden: bool) {
        if (self.arena[fact + fact::FLAGS] & flag::HIDDEN != 0) != hidden {
            self.arena[fact + fact::FLAGS] ^= flag::HIDDEN;
            let table = self.type_of(fact) as usize;
            self.tables[table].hidden = self.tables[table].hidden.wrapping_add_signed(if hidden { 1 } else { -1 });
        }
    }

    /// Gives a withdrawn fact back to the sources that lost it.
    fn revive(&mut self, fact: u32, announce: NodeId) {
        let flags = self.arena[fact + fact::FLAGS];
        self.arena[fact + fact::FLAGS] = flags & !(flag::WITHDRAWN | flag::UNHEARD);
        self.arena.set_long(fact + fact::RANK, self.serial);
        self.tell_revival(fact, flags & flag::UNHEARD != 0, announce);
    }

    /// Whether the sources should hear of a fact now. If not, they will when it is revived.
    #[inline]
    pub(super) fn may_announce(&mut self, fact: u32, news: Mask) -> bool {
        let is_withdrawn = self.arena[fact + fact::FLAGS] & flag::WITHDRAWN != 0;
        if is_withdrawn && news & BORN != 0 {
            self.arena[fact + fact::FLAGS] |= flag::UNHEARD;
        }
        !is_withdrawn
    }

    pub(super) fn state_inferable(&mut self, fact: u32) {
        let flags = self.arena[fact + fact::FLAGS];
        self.arena[fact + fact::FLAGS] |= flag::IS_STATED;
        self.arena.withdraw(fact + fact::PORT);
        self.set_hidden(fact, false);
        if flags & flag::WITHDRAWN != 0 {
            self.revive(fact, STATED);
        } else if self.arena.long(fact + fact::RANK) == 0 {
            self.arena.set_long(fact + fact::RANK, self.serial);
        }
    }

    /// Takes back the stating of a fact. Gives whether inference has to decide its fate.
    pub(super) fn unstate(&mut self, fact: u32) -> bool {
        self.arena[fact + fact::FLAGS] &= !flag::IS_STATED;
        if self.arena[fact + fact::SUPPORT] != 0 {
            self.follow_support(fact);
            return true;
        }
        self.prune_spares(fact, |_, _| false);
        let is_derived = self.arena[fact + fact::SPARES] != 0;
        if !is_derived && self.arena.serial(fact) > self.clocks.settled {
            return false;
        }
        self.set_hidden(fact, !is_derived);
        if let Some(repair) = self.program.plan.types[self.type_of(fact) as usize].repair {
            self.queue(fact, repair);
        }
        true
    }

    /// Frees what a fact that is being removed rests on.
    pub(super) fn drop_supports(&mut self, fact: u32) {
        match self.arena[fact + fact::SUPPORT] {
            0 => {}
            support => self.delete(support),
        }
        self.arena.withdraw(fact + fact::PORT);
        self.set_hidden(fact, false);
        while self.prune_spares(fact, |_, _| true).is_some() {}
    }

    #[inline]
    fn note_spare(&mut self, fact: u32, Derivation { rule, left, right }: Derivation) {
        let new = self.arena.allocate(class::SPARE, spare::SIZE);
        let next = mem::replace(&mut self.arena[fact + fact::SPARES], new);
        self.arena.write(new, [next, rule, left, right]);
        self.arena.set_long(new + spare::NOTED, self.serial);
        self.spares.count += 1;
        self.steps += 1;
    }

    pub(super) fn serials(&self, Derivation { left, right, .. }: Derivation) -> [u64; 2] {
        [self.arena.serial(left), if right == 0 { 0 } else { self.arena.serial(right) }]
    }

    /// The serial of the newer of a derivation's tokens.
    fn newest(&self, derivation: Derivation) -> u64 {
        let [left, right] = self.serials(derivation);
        left.max(right)
    }

    /// Drops a fact's dead spares, up to the first live one that is `wanted`, which it takes.
    fn prune_spares(&mut self, fact: u32, wanted: impl Fn(&Self, Derivation) -> bool) -> Option<Derivation> {
        let mut pointer = fact + fact::SPARES;
        while self.arena[pointer] != 0 {
            let note = self.arena[pointer];
            let word = |offset| self.arena[note + offset];
            let derivation = Derivation { rule: word(spare::RULE), left: word(spare::LEFT), right: word(spare::RIGHT) };
            // A block is only ever reused for a token, and with a newer serial.
            let noted = self.arena.long(note + spare::NOTED);
            let stands = self.newest(derivation) <= noted
                && self.spares.void_until.get(&derivation.rule).is_none_or(|&until| noted > until);
            self.steps += 1;
            if stands && !wanted(self, derivation) {
                pointer = note + spare::NEXT;
                continue;
            }
            self.arena[pointer] = self.arena[note + spare::NEXT];
            self.arena.free(class::SPARE, note);
            self.spares.count -= 1;
            if stands {
                return Some(derivation);
            }
        }
        None
    }

    /// Finds support for the facts that lost theirs, or withdraws them.
    #[inline(never)]
    pub(super) fn repair(&mut self, node: &Linked) {
        let publish = self.program.publish.expect("inference ends in a `Publish` node");
        let mut withdrawn = mem::take(&mut self.scratch.hits);
        withdrawn.clear();
        while let Some(port) = self.next_pending(node) {
            let fact = port - fact::PORT;
            self.touch(fact);
            let rank = self.arena.long(fact + fact::RANK);
            let is_sound = |network: &Self, derivation: Derivation| {
                !network.inference(derivation.rule).recursive || network.newest(derivation) <= rank
            };
            if let Some(derivation) = self.prune_spares(fact, is_sound) {
                self.rest_on(fact, derivation);
                continue;
            }
            self.arena[fact + fact::FLAGS] |= flag::WITHDRAWN;
            self.queue(fact, publish);
            self.unmatch(fact, REVIVED);
            if self.arena[fact + fact::SPARES] != 0 {
                withdrawn.push(fact);
            }
        }
        for &fact in &withdrawn {
            if let Some(derivation) = self.prune_spares(fact, |_, _| true) {
                self.rest_on(fact, derivation);
                self.revive(fact, self.inference(derivation.rule).announce);
            }
        }
        self.scratch.hits = withdrawn;
    }

    /// Withdraws all that a rule derived, or has it derive everything again.
    pub(super) fn switch_inference(&mut self, rule: u32, enabled: bool) {
        let end = self.rule(rule).end;
        let shape = self.program.node(end);
        if !enabled {
            self.spares.void_until.insert(rule, self.serial);
            self.skip_serial();
        }
        for left in self.tokens(shape.input) {
            if enabled {
                self.derive_again(end, left + shape.port);
                continue;
            }
            let is_own = |&child: &u32| {
                self.arena[child + token::NODE] == self.program.support && self.arena[child + support::RULE] == rule
            };
            let mut supports: Vec<u32> = self.arena.children(left).filter(is_own).collect();
            // A token that was joined with itself is both parents.
            supports.dedup();
            supports.into_iter().for_each(|support| self.delete(support));
        }
    }

    /// Whether a token has gone since the last collection.
    #[inline]
    pub(super) fn has_suspect_spares(&self) -> bool {
        self.spares.retired != self.retired
    }

    /// Keeps the number of dead spares within a constant factor of what is alive.
    #[inline]
    pub(super) fn collect_spares(&mut self) {
        if !self.has_suspect_spares() {
            // All are alive, so this is as good as a collection.
            self.spares.collect_at = self.spares.collect_at.max(2 * self.spares.count);
        }
        if self.spares.count > self.spares.collect_at + SPARES_SLACK {
            self.drop_dead_spares();
        }
    }

    pub(super) fn drop_dead_spares(&mut self) {
        let types = (0..self.tables.len() as u32).filter(|&ty| self.is_inferable(ty));
        let facts: Vec<u32> = types.flat_map(|ty| self.fact_tokens(ty)).collect();
        for &fact in &facts {
            self.prune_spares(fact, |_, _| false);
        }
        (self.spares.collect_at, self.spares.retired) = (2 * self.spares.count + facts.len(), self.retired);
    }
}
