//! Makes a token new to its consumers, as if it had been deleted and made again.

use super::{Count, Network, pending::offer};
use crate::{
    fact::Mask,
    program::{Linked, link, token},
};

impl Network {
    /// Deletes what was matched through these fields of a fact. A source that does not test them keeps it, as new.
    #[inline]
    pub(super) fn unmatch(&mut self, fact: u32, fields: Mask) {
        let mut pointer = fact + token::CHILD;
        while let cell @ 1.. = self.arena[pointer] {
            let child = self.arena.owner(cell);
            self.steps += 1;
            let source = self.program.node(self.arena[child + token::NODE]);
            if source.hears & fields != 0 {
                self.delete(child);
                continue;
            }
            if source.reads & fields != 0 {
                self.delete_children(child);
                self.offer_anew(child, source);
                if self.program.stamped {
                    self.arena.set_long(child + token::STAMP, self.clocks.stamp);
                }
            }
            pointer = cell + link::NEXT;
        }
    }

    /// Makes a token new to its consumers. The groups in its scope stay, for their members to come back to.
    pub(super) fn renew(&mut self, token: u32) {
        self.delete_all_but_groups(token);
        self.offer_anew(token, self.program.node(self.arena[token + token::NODE]));
    }

    /// Has the consumers of a token lose it and find it again.
    #[inline(always)]
    fn offer_anew(&mut self, token: u32, shape: &Linked) {
        self.close_all(token, shape);
        // Notes of derivations from the old token must not outlive it.
        self.skip_serial();
        self.meter.add(shape.id, Count::Tokens, 1);
        let (mut words, ports) = (self.arena.local(), shape.row + shape.width);
        words.zero(token + ports, shape.size - ports);
        if shape.lead != 0 {
            words.set_serial(token, self.serial);
        }
        offer(words, &mut self.schedule, token, shape);
    }
}
