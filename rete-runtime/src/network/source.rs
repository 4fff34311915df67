//! The alpha network: routes new and changed facts to the sources whose tests they pass.

use super::{Cycle, Stop, facts::source_mask};
use crate::{
    fact::Mask,
    plan::{Kind, NodeId, Route, change, fact, token},
};

/// One change, as the sources see it.
struct News {
    slot: u32,
    fields: Mask,
    /// Sources that read these hear of the fact from a later change, with that one's stamp.
    later: Mask,
}

impl Cycle<'_> {
    pub(super) fn announce(&mut self, node: NodeId) -> Result<(), Stop> {
        while let Some(port) = self.network.next_pending(node) {
            let (entry, arena) = (port - change::PORT, &self.network.arena);
            let fact = arena[entry + change::FACT];
            let stamp = arena.long(entry + change::STAMP);
            let news = News {
                slot: arena[fact + fact::SLOT],
                fields: arena.wide(entry + change::FIELDS),
                later: arena.wide(entry + change::LATER),
            };
            let program = self.network.program;
            let ty = &program.plan.types[self.network.type_of(fact) as usize];
            self.network.scratch.hits.clear();
            if ty.repair.is_none() || self.network.may_announce(fact, news.fields) {
                self.route(&ty.route, &news);
            }
            if let Some(&source) = self.network.scratch.hits.first() {
                self.network.make_room(source, self.network.scratch.hits.len())?;
            }
            self.network.delete(entry);
            for hit in 0..self.network.scratch.hits.len() {
                let new = self.network.begin(self.network.scratch.hits[hit], fact, news.slot);
                if program.stamped {
                    self.network.arena.set_long(new + token::STAMP, stamp);
                }
            }
        }
        Ok(())
    }

    fn route(&mut self, route: &Route, news: &News) {
        for &source in route.sources {
            let &Kind::Source { test, reads, infers, .. } = self.network.program.kind(source) else {
                unreachable!("routes lead to sources")
            };
            let mask = source_mask(reads, infers);
            if mask & news.fields == 0 || mask & news.later != 0 {
                continue;
            }
            self.network.tested(source, 1);
            if test.is_none_or(|test| self.call(test, 0, news.slot) == 0) {
                self.network.scratch.hits.push(source);
            }
        }
        for switch in route.switches {
            // Two constants may be equal, so the lookup goes on after each case that it finds.
            let mut from = 0;
            while from < switch.cases.len() {
                let found = self.call(switch.case, from as u32, news.slot) as usize;
                let Some(case) = switch.cases.get(found) else { break };
                self.route(case, news);
                from = found + 1;
            }
        }
    }
}
