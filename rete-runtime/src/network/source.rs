//! The alpha network: routes new and changed facts to the sources whose tests they pass.

use super::{Cycle, Network, Stop};
use crate::{
    fact::{BORN, Mask, REVIVED},
    plan::{FieldSwitch, NodeId, Route, STATED},
    program::{Linked, fact, flag, token},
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
                network.enter(program.node(network.scratch.hits[hit]), fact, slot);
            }
            network.end_news(fact);
        }
        if !self.network.reforms.is_empty() {
            self.reform(node.id);
        }
        Ok(())
    }

    /// Has a source take in the facts that it has not tested.
    #[inline(never)]
    pub(super) fn catch_up_source(&mut self, source: &Linked, ty: u32) -> Result<(), Stop> {
        if self.network.arena[source.awake] == 0 {
            return self.wake_source(source, ty);
        }
        while let Some(&(_, slot)) = self.network.missed.range((source.id, 0)..(source.id + 1, 0)).next() {
            let fact = self.network.fact_token(ty, slot);
            self.network.tested(source.id, 1);
            if fact != 0
                && self.network.is_owed(source, fact)
                && source.test.is_none_or(|test| self.call(test, 0, slot) == 0)
            {
                self.network.make_room(source, 1)?;
                self.network.enter(source, fact, slot);
            }
            self.network.missed.remove(&(source.id, slot));
        }
        Ok(())
    }

    /// Has a source whose rules could not match so far take in all facts, and hear of them from now on.
    fn wake_source(&mut self, source: &Linked, ty: u32) -> Result<(), Stop> {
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
                if self.network.is_paused(id) {
                    self.network.miss(id, slot);
                    continue;
                }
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

impl Network {
    #[inline(always)]
    fn enter(&mut self, source: &Linked, fact: u32, slot: u32) {
        let new = self.begin(source, fact, slot);
        if self.program.stamped {
            let stamp = self.last_change(fact, source.reads);
            self.arena.set_long(new + token::STAMP, stamp);
        }
    }

    /// Leaves the fact in a slot for a source to test in its own turn.
    #[cold]
    pub(super) fn miss(&mut self, source: NodeId, slot: u32) {
        self.missed.insert((source, slot));
        self.schedule.add(source);
    }

    /// A fact's token in a source.
    pub(super) fn token_in(&self, source: NodeId, fact: u32) -> Option<u32> {
        self.arena.children(fact).find(|&child| self.arena[child + token::NODE] == source)
    }

    /// Whether a source neither has a fact nor is going to hear of it.
    fn is_owed(&self, source: &Linked, fact: u32) -> bool {
        let is_withdrawn =
            self.is_inferable(self.type_of(fact)) && self.arena[fact + fact::FLAGS] & flag::WITHDRAWN != 0;
        !is_withdrawn && self.news(fact) & source.hears == 0 && self.token_in(source.id, fact).is_none()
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
