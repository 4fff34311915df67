//! Keeps lazy rules with `not` or `exists` up to date while they have fired matches.
//!
//! A blocker that comes and goes makes a fired match new again, so it must be seen. An unfired match has nothing
//! to lose, and so a rule that has only those can wait like any other. A rule with matches to recall is kept up too.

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
        self.vigils.first().map_or(0, |sink| self.reversed(sink) + 1).max(self.program.plan.lazy_from)
    }

    /// Adds to, or takes from, a sink's reasons to take its turn in every cycle.
    pub(super) fn keep_vigil(&mut self, sink: NodeId, change: i32) {
        if !self.vigils.is_started() {
            self.vigils.start(self.program.plan.nodes.len());
        }
        let reasons = &mut self.arena[self.program.node(sink).state + state::GUARDED];
        *reasons = reasons.wrapping_add_signed(change);
        if *reasons == 0 { self.vigils.remove(self.reversed(sink)) } else { self.vigils.add(self.reversed(sink)) }
    }

    /// Notes that a match of a vigilant rule has fired.
    pub(super) fn guard(&mut self, port: u32, sink: NodeId) {
        self.arena.set_progress(port, GUARDED);
        self.keep_vigil(sink, 1);
    }

    /// Notes that a match is going.
    #[inline(always)]
    pub(super) fn unguard(&mut self, port: u32, sink: NodeId) {
        if self.arena.progress(port) == GUARDED {
            self.keep_vigil(sink, -1);
        }
    }
}
