//! The alpha network: routes new and changed facts to the sources whose tests they pass.

use super::{Cycle, Network, Stop, news::source_mask};
use crate::{
    fact::Mask,
    plan::{FieldSwitch, Kind, Leaf, NodeId, Route, STATED, fact, token},
};

impl Cycle<'_> {
    #[inline(never)]
    pub(super) fn announce(&mut self, node: NodeId) -> Result<(), Stop> {
        let program = self.network.program;
        while let Some(port) = self.network.next_pending(node) {
            let fact = port - fact::NEWS;
            let (slot, news) = (self.network.arena[fact + fact::SLOT], self.network.news(fact));
            let ty = &program.plan.types[self.network.type_of(fact) as usize];
            self.network.scratch.hits.clear();
            if ty.repair.is_none() || self.network.may_announce(fact, news) {
                self.route(&ty.route, slot, news);
            }
            let network = &mut *self.network;
            if let Some(&source) = network.scratch.hits.first() {
                // What a stratum announces is its own doing, whichever rule reads it.
                let blamed = if node == STATED { source } else { node };
                network.make_room_for(blamed, source, network.scratch.hits.len())?;
            }
            for hit in 0..network.scratch.hits.len() {
                let source = network.scratch.hits[hit];
                let new = network.begin(source, fact, slot);
                if program.stamped
                    && let &Kind::Source { reads, .. } = program.kind(source)
                {
                    network.arena.set_long(new + token::STAMP, network.stamp_of_news(fact, reads));
                }
            }
            network.drop_news(fact);
        }
        Ok(())
    }

    /// Has a source whose rules could not match so far take in all facts, and hear of them from now on.
    #[inline(never)]
    pub(super) fn wake_source(&mut self, source: NodeId, ty: u32, test: Option<Leaf>) -> Result<(), Stop> {
        if self.network.is_awake(source) {
            return Ok(());
        }
        self.network.scratch.hits.clear();
        for slot in 0..self.network.slots(ty) {
            if self.network.fact_token(ty, slot) != 0 && test.is_none_or(|test| self.call(test, 0, slot) == 0) {
                self.network.scratch.hits.push(slot);
            }
        }
        let network = &mut *self.network;
        network.tested(source, network.slots(ty).into());
        network.make_room(source, network.scratch.hits.len())?;
        for hit in 0..network.scratch.hits.len() {
            let slot = network.scratch.hits[hit];
            network.begin(source, network.fact_token(ty, slot), slot);
        }
        network.arena[network.program.node(source).gate] = 1;
        Ok(())
    }

    /// Adds to the hits each source on a route that the news concerns and whose test the fact passes.
    #[inline(always)]
    fn route(&mut self, route: &Route, slot: u32, news: Mask) {
        for &(source, is_tested) in route.sources {
            let &Kind::Source { test, reads, infers, .. } = self.network.program.kind(source) else {
                unreachable!("routes lead to sources")
            };
            if source_mask(reads, infers) & news != 0 && self.network.is_awake(source) {
                self.network.tested(source, 1);
                if test.filter(|_| is_tested).is_none_or(|test| self.call(test, 0, slot) == 0) {
                    self.network.scratch.hits.push(source);
                }
            }
        }
        if !route.switches.is_empty() {
            self.look_up(route.switches, slot, news);
        }
    }

    fn look_up(&mut self, switches: &[FieldSwitch], slot: u32, news: Mask) {
        for switch in switches.iter().filter(|switch| source_mask(switch.reads, true) & news != 0) {
            let mut from = 0;
            while let Some(case) = switch.next_case(&mut from, |from| self.call(switch.case, from, slot)) {
                self.route(case, slot, news);
            }
        }
    }
}

impl FieldSwitch {
    /// The next case that a fact fits, given a call of the leaf `case`. `from` starts at 0.
    #[inline(always)]
    pub(super) fn next_case(&self, from: &mut usize, find: impl FnOnce(u32) -> u64) -> Option<&'static Route> {
        let found = (*from < self.cases.len()).then(|| find(*from as u32) as usize)?;
        let case = self.cases.get(found)?;
        *from = if self.distinct { usize::MAX } else { found + 1 };
        Some(case)
    }
}

impl Network {
    #[inline(always)]
    fn is_awake(&self, source: NodeId) -> bool {
        self.arena[self.program.node(source).gate] != 0
    }
}
