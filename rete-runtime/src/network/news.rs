//! What the sources have yet to hear of each fact: its birth, its revival by inference, and its edits.
//!
//! Where the network has to know when a field last changed, edits stay after they are heard.

use core::{iter, mem};

use super::{Network, storage::some};
use crate::{
    fact::{BORN, Mask, REVIVED},
    plan::{NodeId, STATED},
    program::{class, edit, fact, token},
};

// The bits in the progress of a fact's news port.
const IS_BORN: u32 = 1;
const IS_REVIVED: u32 = 2;

impl Network {
    #[inline(always)]
    pub(super) fn tell_birth(&mut self, fact: u32, announce: NodeId) {
        self.touch(fact);
        self.open(fact + fact::NEWS, announce);
        self.arena.set_progress(fact + fact::NEWS, IS_BORN);
    }

    /// A fact that no source has heard of comes back as if it were born.
    pub(super) fn tell_revival(&mut self, fact: u32, is_unheard: bool, announce: NodeId) {
        self.touch(fact);
        let port = fact + fact::NEWS;
        let news = self.arena.progress(port) | if is_unheard { IS_BORN } else { IS_REVIVED };
        if self.arena.is_idle(port) || announce < self.arena.consumer(port) {
            self.arena.withdraw(port);
            self.open(port, announce);
        }
        self.arena.set_progress(port, news);
    }

    /// Notes a change that took the newest stamp.
    #[inline]
    pub(super) fn tell_edit(&mut self, fact: u32, fields: Mask) {
        self.touch(fact);
        self.unmatch(fact, fields);
        self.supersede(fact, fields);
        let hears = self.program.node(self.arena[fact + token::NODE]).hears & fields != 0;
        let is_idle = self.arena.is_idle(fact + fact::NEWS);
        if is_idle && hears {
            self.open(fact + fact::NEWS, STATED);
        } else if is_idle {
            // No source has a test to make again. All the same, the network has not settled.
            self.schedule.add(STATED);
            if !self.keeps_edits {
                return;
            }
        }
        let new = self.arena.allocate(class::EDIT, edit::SIZE);
        let mut words = self.arena.local();
        words[new + edit::OLDER] = mem::replace(&mut words[fact + fact::EDITS], new);
        words.set_long(new + edit::STAMP, self.clocks.stamp);
        words.set_wide(new + edit::FIELDS, fields);
        words[new + edit::IS_HEARD] = (is_idle && !hears).into();
    }

    /// Takes these fields out of a fact's edits, so that it never has more edits than fields.
    #[inline]
    fn supersede(&mut self, fact: u32, fields: Mask) {
        let mut pointer = fact + fact::EDITS;
        while let edit @ 1.. = self.arena[pointer] {
            let rest = self.arena.wide(edit + edit::FIELDS) & !fields;
            if rest == 0 {
                self.arena[pointer] = self.arena[edit + edit::OLDER];
                self.arena.free(class::EDIT, edit);
            } else {
                self.arena.set_wide(edit + edit::FIELDS, rest);
                pointer = edit + edit::OLDER;
            }
        }
    }

    /// A fact's edits, newest first.
    #[inline]
    pub(super) fn edits(&self, fact: u32) -> impl Iterator<Item = u32> {
        iter::successors(some(self.arena[fact + fact::EDITS]), move |&edit| some(self.arena[edit + edit::OLDER]))
    }

    /// All that has happened to a fact.
    #[inline]
    pub(super) fn news(&self, fact: u32) -> Mask {
        let progress = self.arena.progress(fact + fact::NEWS);
        if progress & IS_BORN != 0 {
            return BORN;
        }
        let revival = if progress & IS_REVIVED != 0 { REVIVED } else { 0 };
        let unheard = self.edits(fact).take_while(|&edit| self.arena[edit + edit::IS_HEARD] == 0);
        unheard.fold(revival, |news, edit| news | self.arena.wide(edit + edit::FIELDS))
    }

    /// The stamp of a fact's last edit in these fields, or else of its birth.
    #[inline]
    pub(super) fn last_change(&self, fact: u32, reads: Mask) -> u64 {
        let edit = self.edits(fact).find(|&edit| self.arena.wide(edit + edit::FIELDS) & reads != 0);
        edit.map_or_else(|| self.arena.serial(fact), |edit| self.arena.long(edit + edit::STAMP))
    }

    /// Notes that the sources have heard all of a fact.
    #[inline(always)]
    pub(super) fn end_news(&mut self, fact: u32) {
        if !self.keeps_edits {
            return self.drop_news(fact);
        }
        self.close_news(fact);
        let mut edit = self.arena[fact + fact::EDITS];
        while edit != 0 && mem::replace(&mut self.arena[edit + edit::IS_HEARD], 1) == 0 {
            edit = self.arena[edit + edit::OLDER];
        }
    }

    #[inline(always)]
    fn close_news(&mut self, fact: u32) {
        self.arena.take_out(fact + fact::NEWS);
        self.arena.set_consumer(fact + fact::NEWS, STATED);
    }

    #[inline(always)]
    pub(super) fn drop_news(&mut self, fact: u32) {
        self.close_news(fact);
        while let edit @ 1.. = self.arena[fact + fact::EDITS] {
            self.arena[fact + fact::EDITS] = self.arena[edit + edit::OLDER];
            self.arena.free(class::EDIT, edit);
        }
    }
}
