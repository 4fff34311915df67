//! The network's side of each fact: its identity, its age and its history of changes.

use alloc::vec::Vec;

use super::{Event, Network};
use crate::{
    fact::{FactId, Mask, RawHandle},
    matcher::{FactRef, Facts},
    plan::{NodeId, STATED},
    program::{fact, flag, token},
    recycle::Recycle,
};

impl Network {
    /// The token of the fact in a slot, or 0.
    #[inline]
    pub(crate) fn fact_token(&self, ty: u32, slot: u32) -> u32 {
        let table = self.tables.get(ty as usize);
        table.and_then(|table| table.tokens.get(slot as usize)).copied().unwrap_or(0)
    }

    /// No fact of the type has this slot or a later one.
    pub(super) fn slots(&self, ty: u32) -> u32 {
        self.tables[ty as usize].tokens.len() as u32
    }

    #[inline]
    pub(crate) fn type_of(&self, fact: u32) -> u32 {
        self.arena[fact + token::NODE] - self.program.facts
    }

    #[inline]
    pub(crate) fn handle_of(&self, fact: u32) -> RawHandle {
        let [slot, origin] = self.arena.read(fact + fact::SLOT);
        RawHandle { birth: self.arena.serial(fact), origin, slot }
    }

    #[inline]
    pub(super) fn place_of(&self, fact: u32) -> FactRef {
        FactRef { ty: self.type_of(fact), slot: self.arena[fact + fact::SLOT] }
    }

    #[inline]
    pub(super) fn token_at(&self, fact: FactRef) -> u32 {
        self.fact_token(fact.ty, fact.slot)
    }

    /// How users know a fact. They do not know goals.
    pub(super) fn public_id(&self, fact: u32) -> Option<FactId> {
        Facts::public_id(self, self.place_of(fact))
    }

    /// The token of the fact that a handle names, if it is still there.
    #[inline]
    pub(crate) fn resolve(&self, ty: u32, handle: RawHandle) -> Option<u32> {
        let fact = self.fact_token(ty, handle.slot);
        let is_there = fact != 0 && self.handle_of(fact) == handle;
        (is_there && (!self.is_inferable(ty) || self.is_visible(fact))).then_some(fact)
    }

    #[inline]
    pub(crate) fn is_inferable(&self, ty: u32) -> bool {
        self.program.plan.types[ty as usize].repair.is_some()
    }

    #[inline]
    pub(crate) fn is_visible(&self, fact: u32) -> bool {
        !self.is_inferable(self.type_of(fact)) || self.arena[fact + fact::FLAGS] & flag::HIDDEN == 0
    }

    #[inline]
    pub(crate) fn is_stated(&self, fact: u32) -> bool {
        !self.is_inferable(self.type_of(fact)) || self.arena[fact + fact::FLAGS] & flag::IS_STATED != 0
    }

    /// The tokens of a type's facts, oldest first.
    pub(crate) fn fact_tokens(&self, ty: u32) -> impl Iterator<Item = u32> {
        let list = self.arena.is_started().then_some(self.program.ages + 2 * ty);
        list.into_iter().flat_map(|list| self.arena.cells(list)).map(|cell| cell - fact::AGE)
    }

    /// Gives a newly stored fact its token, for the node `announce` to route.
    #[inline(always)]
    pub(super) fn add(&mut self, ty: u32, slot: u32, announce: NodeId) -> u32 {
        let new = self.make(self.program.node(self.program.facts + ty), []);
        self.clocks.stamp += 1;
        let mut words = self.arena.local();
        words.set_serial(new, self.clocks.stamp);
        words.write(new + fact::SLOT, [slot, self.origin]);
        words.push(self.program.ages + 2 * ty, new + fact::AGE);
        let table = &mut self.tables[ty as usize];
        match table.tokens.get_mut(slot as usize) {
            Some(token) => *token = new,
            None => {
                table.tokens.resize(slot as usize, 0);
                table.tokens.push(new);
            }
        }
        table.journal.record(RawHandle { birth: self.clocks.stamp, origin: self.origin, slot }, Event::Added);
        self.tell_birth(new, announce);
        new
    }

    /// States the fact in a slot, which may be there already, and gives its token.
    pub(crate) fn state(&mut self, ty: u32, slot: u32, author: Option<u32>) -> u32 {
        self.start();
        let fact = match self.fact_token(ty, slot) {
            0 => self.add(ty, slot, STATED),
            known if self.is_stated(known) => return known,
            known => known,
        };
        self.tables[ty as usize].revisions += 1;
        self.arena[fact + fact::AUTHOR] = author.map_or(0, |rule| rule + 1);
        if self.is_inferable(ty) {
            self.touch(fact);
            self.state_inferable(fact);
        }
        fact
    }

    /// Notes that these fields of a fact now have other values, given by the action of `editor` or else stated anew.
    pub(crate) fn change(&mut self, fact: u32, fields: Mask, editor: Option<u32>) {
        if fields != 0 {
            self.arena[fact + fact::EDITOR] = editor.map_or(0, |rule| rule + 1);
            if editor.is_none() {
                self.arena[fact + fact::AUTHOR] = 0;
            }
            self.clocks.stamp += 1;
            self.tell_edit(fact, fields);
            let (ty, handle) = (self.type_of(fact), self.handle_of(fact));
            let table = &mut self.tables[ty as usize];
            table.revisions += 1;
            table.journal.record(handle, Event::Changed);
        }
    }

    /// Withdraws a stated fact. Gives whether its slot is free, which it is not while inference may keep it.
    #[inline]
    pub(crate) fn retract(&mut self, fact: u32) -> bool {
        self.touch(fact);
        let ty = self.type_of(fact);
        self.tables[ty as usize].revisions += 1;
        let stays = self.is_inferable(ty) && self.unstate(fact);
        if !stays {
            self.remove(fact);
        }
        !stays
    }

    pub(super) fn remove(&mut self, fact: u32) {
        let (ty, handle) = (self.type_of(fact), self.handle_of(fact));
        self.delete_children(fact);
        self.delete_children(super::recall::keeper_of_marks(fact));
        if self.is_inferable(ty) {
            self.drop_supports(fact);
        }
        self.drop_news(fact);
        self.arena.unlink(fact + fact::AGE);
        self.delete(fact);
        let table = &mut self.tables[ty as usize];
        table.tokens[handle.slot as usize] = 0;
        table.journal.record(handle, Event::Removed);
    }

    pub(super) fn clear_tables(&mut self) {
        for ty in 0..self.tables.len() {
            if self.tables[ty].journal.0.is_some() {
                let handles: Vec<_> = self.fact_tokens(ty as u32).map(|fact| self.handle_of(fact)).collect();
                handles.into_iter().for_each(|handle| self.tables[ty].journal.record(handle, Event::Removed));
            }
            self.tables[ty].tokens.empty();
            self.tables[ty].hidden = 0;
        }
    }
}
