//! Makes tokens, and offers them to their consumers.

use core::mem;

use super::{Count, Network, pending::offer};
use crate::program::{Linked, link, state, token};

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
        // This takes the place of the first link's owner.
        words[new + token::NODE] = shape.id;
        let live = &mut words[shape.state + state::LIVE];
        let is_first = mem::replace(live, *live + 1) == 0;
        offer(words, &mut self.schedule, new, shape);
        if is_first && shape.is_watched {
            self.alert(&shape.watchers);
        }
        new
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

    /// Takes a serial for no new token.
    pub(super) fn skip_serial(&mut self) {
        self.serial += 1;
        self.retired += 1;
    }

    #[inline]
    pub(super) fn token_of(&self, port: u32) -> u32 {
        port - self.program.node(self.arena.consumer(port)).port
    }
}
