//! Keeps lazy rules with `not` or `exists` up to date while they have fired matches.
//!
//! A blocker that comes and goes makes a fired match new again, so it must be seen. An unfired match has nothing
//! to lose, and so a rule that has only those can wait like any other.

use super::Network;
use crate::{plan::NodeId, program::state};

/// The progress of a fired match of a vigilant rule.
const GUARDED: u32 = 2;

impl Network {
    /// The set of vigils gives its least number first, so sinks are numbered from the last.
    #[inline]
    fn reversed(&self, node: NodeId) -> NodeId {
        self.program.plan.nodes.len() as u32 - 1 - node
    }

    /// The first node that need not take its turn in every cycle.
    #[inline]
    pub(super) fn lazy_from(&self) -> NodeId {
        self.vigils.first().map_or(self.program.plan.lazy_from, |sink| self.reversed(sink) + 1)
    }

    /// Notes that a match of a vigilant rule has fired.
    pub(super) fn guard(&mut self, port: u32, sink: NodeId) {
        if !self.vigils.is_started() {
            self.vigils.start(self.program.plan.nodes.len());
        }
        self.arena.set_progress(port, GUARDED);
        self.arena[self.program.node(sink).state + state::GUARDED] += 1;
        self.vigils.add(self.reversed(sink));
    }

    /// Notes that a match is going.
    #[inline(always)]
    pub(super) fn unguard(&mut self, port: u32, sink: NodeId) {
        if self.arena.progress(port) == GUARDED {
            let guarded = &mut self.arena[self.program.node(sink).state + state::GUARDED];
            *guarded -= 1;
            if *guarded == 0 {
                self.vigils.remove(self.reversed(sink));
            }
        }
    }
}
