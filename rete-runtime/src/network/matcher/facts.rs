//! Finds the token of each fact that the engine names.

use crate::{
    fact::{Differences, Mask, RawHandle},
    matcher::{FactRef, Facts, Journal},
    network::Network,
    plan::Plan,
    program::fact,
};

impl Facts for Network {
    #[inline]
    fn plan(&self) -> &'static Plan {
        self.program.plan
    }

    #[inline]
    fn reserve(&mut self, ty: u32, more: usize, slots: usize) -> bool {
        let (shape, tokens) = (self.program.node(self.program.facts + ty), &mut self.tables[ty as usize].tokens);
        let words = more * (shape.lead + shape.size) as usize;
        tokens.try_reserve(slots.saturating_sub(tokens.len())).is_ok()
            && (self.arena.has_room(words) || self.arena.grow(words))
    }

    #[inline]
    fn state(&mut self, fact: FactRef, author: Option<u32>) -> RawHandle {
        let token = self.state(fact.ty, fact.slot, author);
        self.handle_of(token)
    }

    #[inline]
    fn write(&mut self, fact: FactRef, differences: Differences, editor: Option<u32>) {
        self.write(self.token_at(fact), differences, editor);
    }

    #[inline]
    fn retract(&mut self, fact: FactRef) -> bool {
        self.retract(self.token_at(fact))
    }

    #[inline]
    fn handle(&self, fact: FactRef) -> Option<RawHandle> {
        self.known(fact).map(|token| self.handle_of(token))
    }

    #[inline]
    fn holds(&self, ty: u32, handle: RawHandle) -> bool {
        self.resolve(ty, handle).is_some()
    }

    #[inline]
    fn is_visible(&self, fact: FactRef) -> bool {
        self.known(fact).is_some_and(|token| self.is_visible(token))
    }

    #[inline]
    fn is_stated(&self, fact: FactRef) -> bool {
        self.known(fact).is_some_and(|token| self.is_stated(token))
    }

    fn authors(&self, fact: FactRef) -> (Option<u32>, Option<u32>) {
        self.authors(self.token_at(fact))
    }

    #[inline]
    fn next_younger(&self, ty: u32, slot: Option<u32>) -> Option<u32> {
        let token = match slot {
            None => self.fact_tokens(ty).next()?,
            Some(slot) => {
                self.arena.after(self.program.ages + 2 * ty, self.fact_token(ty, slot) + fact::AGE)? - fact::AGE
            }
        };
        Some(self.arena[token + fact::SLOT])
    }

    #[inline]
    fn count(&self, ty: u32) -> usize {
        if !self.arena.is_started() {
            return 0;
        }
        self.live_tokens(self.program.facts + ty) as usize - self.tables[ty as usize].hidden
    }

    #[inline]
    fn retested_fields(&self, ty: u32) -> Mask {
        self.retested_fields(ty)
    }

    fn journal(&mut self, ty: u32) -> &mut Journal {
        self.start();
        &mut self.tables[ty as usize].journal
    }
}

impl Network {
    #[inline]
    fn known(&self, fact: FactRef) -> Option<u32> {
        Some(self.token_at(fact)).filter(|&token| token != 0)
    }
}
