//! The alpha network: routes new and changed facts to the sources whose tests they pass.

use super::{Cycle, Stop};
use crate::{
    fact::{BORN, Mask, REVIVED},
    plan::{FieldSwitch, Route, STATED},
    program::{Linked, fact, token},
};

impl Cycle<'_> {
    #[inline(never)]
    pub(super) fn announce(&mut self, node: &Linked) -> Result<(), Stop> {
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
                let blamed = if node.id == STATED { source } else { node.id };
                network.make_room_for(blamed, program.node(source), network.scratch.hits.len())?;
            }
            for hit in 0..network.scratch.hits.len() {
                let source = program.node(network.scratch.hits[hit]);
                let new = network.begin(source, fact, slot);
                if program.stamped {
                    let stamp = network.stamp_of_news(fact, source.reads);
                    network.arena.set_long(new + token::STAMP, stamp);
                }
            }
            network.drop_news(fact);
        }
        Ok(())
    }

    /// Has a source whose rules could not match so far take in all facts, and hear of them from now on.
    #[inline(never)]
    pub(super) fn wake_source(&mut self, source: &Linked, ty: u32) -> Result<(), Stop> {
        if self.network.arena[source.awake] != 0 {
            return Ok(());
        }
        self.network.scratch.hits.clear();
        for slot in 0..self.network.slots(ty) {
            if self.network.fact_token(ty, slot) != 0 && source.test.is_none_or(|test| self.call(test, 0, slot) == 0) {
                self.network.scratch.hits.push(slot);
            }
        }
        let network = &mut *self.network;
        network.tested(source.id, network.slots(ty).into());
        network.make_room(source, network.scratch.hits.len())?;
        for hit in 0..network.scratch.hits.len() {
            let slot = network.scratch.hits[hit];
            network.begin(source, network.fact_token(ty, slot), slot);
        }
        network.arena[source.awake] = 1;
        Ok(())
    }

    /// Adds to the hits each source on a route that the news concerns and whose test the fact passes.
    #[inline(always)]
    fn route(&mut self, route: &Route, slot: u32, news: Mask) {
        let program = self.network.program;
        for &(id, is_tested) in route.sources {
            let source = program.node(id);
            if source.hears & news != 0 && self.network.arena[source.awake] != 0 {
                self.network.tested(id, 1);
                if source.test.filter(|_| is_tested).is_none_or(|test| self.call(test, 0, slot) == 0) {
                    self.network.scratch.hits.push(id);
                }
            }
        }
        if !route.switches.is_empty() {
            self.look_up(route.switches, slot, news);
        }
    }

    fn look_up(&mut self, switches: &[FieldSwitch], slot: u32, news: Mask) {
        for switch in switches.iter().filter(|switch| (switch.tested | BORN | REVIVED) & news != 0) {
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
