//! Keeps a network within its limit on memory.

use super::{Network, Stop};
use crate::{plan::NodeId, program::Linked};

impl Network {
    /// Checks that `count` more tokens of a node fit.
    #[inline(always)]
    pub(super) fn make_room(&mut self, shape: &Linked, count: usize) -> Result<(), Stop> {
        self.make_room_for(shape.id, shape, count)
    }

    /// Checks that `count` more tokens of `shape` fit, and blames `node` if they do not.
    #[inline(always)]
    pub(super) fn make_room_for(&mut self, node: NodeId, shape: &Linked, count: usize) -> Result<(), Stop> {
        let words = count.saturating_mul((shape.lead + shape.size) as usize);
        let fits = self.weight_with(count) <= self.limit && self.arena.has_room(words);
        if fits || self.find_room(shape, count, words) { Ok(()) } else { Err(Stop::Memory(node)) }
    }

    #[cold]
    fn find_room(&mut self, shape: &Linked, count: usize, words: usize) -> bool {
        count == 0
            || self.is_within_limit(count) && {
                self.arena.adopt(shape.class..shape.class + shape.classes, count);
                self.arena.grow(words)
            }
    }

    /// Whether the limit allows `more` tokens.
    #[inline(always)]
    pub(super) fn is_within_limit(&mut self, more: usize) -> bool {
        self.weight_with(more) <= self.limit || self.reclaim(more)
    }

    /// What the limit on memory counts.
    #[inline(always)]
    fn weight_with(&self, more: usize) -> usize {
        (self.live() + self.spares.count).saturating_add(more)
    }

    /// Whether dropping dead spares leaves room, and enough besides that this is not needed again at once.
    #[cold]
    fn reclaim(&mut self, count: usize) -> bool {
        // A rule that was disabled for taking all the room must not go on failing the others.
        let limit = self.limit.saturating_add(self.paused_tokens());
        self.weight_with(count) <= limit
            || self.has_suspect_spares() && self.spares.count > 0 && {
                self.drop_dead_spares();
                self.weight_with(count) <= limit - limit / 16
            }
    }
}
