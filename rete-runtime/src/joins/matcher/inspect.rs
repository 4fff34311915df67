//! Counts what the joins hold and do.

#[cfg(feature = "profile")]
use alloc::vec::Vec;

#[cfg(feature = "profile")]
use crate::matcher::Meter;
use crate::{
    joins::{
        Joins, bar, infer, picture, row,
        store::{FactIndex, Groups, Table, Trees, View},
        valve,
    },
    matcher::{Basis, FactRef, Facts, Footing, Graph, Inspect, Usage},
};
#[cfg(feature = "record")]
use crate::{
    joins::{Work, program::Outlet, sweep},
    matcher::{Node, NodeKind},
};

impl Inspect for Joins {
    fn basis(&self, fact: FactRef) -> Basis {
        Basis {
            handle: self.handle(fact),
            support: infer::support(self, fact)
                .and_then(|(id, own)| Some((self.program.node(own.node).rule?, [id.into(), own.tick.number()]))),
            authors: self.authors(fact),
        }
    }

    fn footing(&self) -> Footing {
        Footing { revisions: self.inferences.revisions, now: self.clocks.now, disabled: self.settings.disabled.clone() }
    }

    fn usage(&self) -> Usage {
        let by_slot: usize = self
            .tables
            .iter()
            .map(Table::bytes)
            .chain(self.indexes.iter().map(FactIndex::bytes))
            .chain(self.trees.iter().map(Trees::bytes))
            .chain(self.groups.iter().map(Groups::bytes))
            .chain([self.watches.bytes(), self.inferences.bytes(), self.cursors.bytes()])
            .chain([valve::bytes(self), bar::bytes(self)])
            .sum();
        let lists = self.logs.bytes() + self.chains.bytes() + self.buckets.bytes() + self.deadlines.bytes();
        let views: usize = self.views.values().map(View::bytes).sum();
        let tables = self.views.allocation_size() + self.checks.witnessed.allocation_size();
        // This is a rough size for a mark.
        let marks = 128 * self.recalls.mark_count;
        let bytes = by_slot + self.rows.bytes() + lists + views + tables + marks;
        Usage {
            partial_matches: row::held(self) + self.fact_count - self.fact_count(),
            bytes,
            work: self.settings.work,
        }
    }

    fn graph(&self) -> Graph {
        picture::draw(self)
    }

    #[cfg(feature = "record")]
    fn token_counts(&mut self, graph: &Graph) -> Vec<Option<u64>> {
        // Rows that are out of date count until a sweep. In a large engine one at each step would cost too much.
        if self.garbage.kept < 1 << 12 {
            sweep::sweep(self);
        }
        graph.nodes.iter().map(|node| tokens_of(self, node)).collect()
    }

    #[cfg(feature = "profile")]
    fn meter(&mut self) -> &mut Meter {
        &mut self.settings.meter
    }

    #[cfg(feature = "profile")]
    fn counters(&self) -> Vec<(u32, Vec<u32>)> {
        let program = self.program;
        let memories = |name: &'static str| {
            let versions =
                program.plan.plan.rules.iter().zip(program.rules.iter()).filter(|(rule, _)| rule.name == name);
            Vec::from_iter(alloc::collections::BTreeSet::from_iter(
                versions.flat_map(|(_, rule)| rule.memories.iter().copied()),
            ))
        };
        program.plan.plan.written_rules().map(|(index, rule)| (index, memories(rule.name))).collect()
    }

    #[cfg(feature = "shard")]
    fn busy_rule(&self) -> Option<u32> {
        self.busy.filter(|&memory| self.program.users[memory] > 0).map(|memory| self.user_of(memory))
    }
}

#[cfg(feature = "record")]
fn tokens_of(joins: &Joins, drawn: &Node) -> Option<u64> {
    let (program, count) = (joins.program, |memory: u32| u64::from(joins.memories[memory].count));
    let Some(node) = program.node_of(drawn.id) else { return Some(count(drawn.id)) };
    match drawn.kind {
        NodeKind::Start => Some(1),
        NodeKind::Index { .. } => None,
        NodeKind::Join | NodeKind::Test if node.check.is_some() => None,
        _ if matches!(node.outlet, Outlet::Heads) => None,
        _ if let Work::Collect(collector) = node.work => {
            (!joins.is_asleep(node)).then(|| count(program.collector(collector).alpha.id))
        }
        NodeKind::For => Some(count(drawn.id)),
        _ if joins.way_of(node).trigger.is_some() => {
            Some(if node.rule.is_some() { joins.nodes[node.id].matches.into() } else { count(drawn.id) })
        }
        _ => Some(joins.way_of(node).inputs.iter().map(|input| count(input.source.id)).fold(1, u64::saturating_mul)),
    }
}
