//! Reads a token's serial, and finds its children.

use core::{iter, ops::Deref};

use super::words::{Local, Words, some};
use crate::{
    plan::NodeId,
    program::{link, token},
};

impl<S: Deref<Target = [u32]>> Words<S> {
    /// When a fact was inserted, or last changed in a field that a source reads.
    #[inline(always)]
    pub fn stamp(&self, fact: u32, source: NodeId) -> u64 {
        let matched = self.children(fact).find(|&child| self[child + token::NODE] == source);
        self.long(matched.expect("a matched fact is in its source") + token::STAMP)
    }

    /// The token that a link is part of.
    #[inline(always)]
    pub fn owner(&self, link: u32) -> u32 {
        // A node is not negative, so the first link gets its own offset.
        link.wrapping_add_signed(self[link + link::OWNER].cast_signed().min(-token::LINKS.cast_signed()))
    }

    /// The links of a token's children.
    #[inline(always)]
    pub fn child_links(&self, parent: u32) -> impl Iterator<Item = u32> {
        iter::successors(some(self[parent + token::CHILD]), move |&cell| some(self[cell + link::NEXT]))
    }

    #[inline(always)]
    pub fn children(&self, parent: u32) -> impl Iterator<Item = u32> {
        self.child_links(parent).map(|cell| self.owner(cell))
    }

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
