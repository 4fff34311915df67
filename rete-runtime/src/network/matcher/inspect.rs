//! Counts what the network holds and does.

#[cfg(feature = "profile")]
use alloc::vec::Vec;

#[cfg(feature = "profile")]
use crate::{matcher::Meter, plan::UNIT};
use crate::{
    matcher::{Basis, FactRef, Facts, Footing, Graph, Inspect, Usage},
    network::Network,
};
#[cfg(feature = "record")]
use crate::{
    matcher::{Node, NodeKind},
    plan::{Join, Kind, Mode},
};

impl Inspect for Network {
    fn basis(&self, fact: FactRef) -> Basis {
        let support = self.support_of(self.token_at(fact)).map(|support| (support.rule, self.serials(support)));
        Basis { handle: self.handle(fact), support, authors: Facts::authors(self, fact) }
    }

    fn footing(&self) -> Footing {
        let revisions = self.program.premises.iter().map(|&ty| self.tables[ty as usize].revisions).sum();
        Footing { revisions, now: self.clocks.now, disabled: self.disabled.clone() }
    }

    fn usage(&self) -> Usage {
        Usage { partial_matches: self.partial_matches(), bytes: self.arena.bytes(), work: self.work() }
    }

    fn graph(&self) -> Graph {
        Graph::of_network(self.program)
    }

    #[cfg(feature = "record")]
    fn token_counts(&mut self, graph: &Graph) -> Vec<Option<u64>> {
        graph.nodes.iter().map(|node| tokens_of(self, node)).collect()
    }

    #[cfg(feature = "profile")]
    fn meter(&mut self) -> &mut Meter {
        &mut self.meter
    }

    #[cfg(feature = "profile")]
    fn counters(&self) -> Vec<(u32, Vec<u32>)> {
        let program = self.program;
        let nodes = |ends: Vec<u32>| {
            let mut nodes = program.wiring.upstream(ends.iter().copied());
            // The product of a rule's independent parts is not a node of the plan.
            let products = ends.iter().map(|&end| program.node(end)).filter(|end| !end.valves.is_empty());
            nodes.extend(products.map(|end| end.input));
            nodes.remove(&UNIT);
            Vec::from_iter(nodes)
        };
        program.plan.written_rules().map(|(rule, _, ends)| (rule, nodes(ends))).collect()
    }

    #[cfg(feature = "shard")]
    fn busy_rule(&self) -> Option<u32> {
        self.busy_rule()
    }
}

/// How many tokens a node holds, or how many matches a rule has. The last join of a recursive rule keeps none.
#[cfg(feature = "record")]
fn tokens_of(network: &Network, node: &Node) -> Option<u64> {
    let (shape, live) = (network.program.node(node.id), |node| u64::from(network.live_tokens(node)));
    let inputs = shape.valves.iter().map(|&valve| network.program.node(valve).input);
    match network.program.kind(node.id) {
        Kind::Join(Join { mode: Mode::Derive, .. }) => None,
        Kind::Steer { watches } => Some(watches.iter().copied().map(live).fold(1, u64::saturating_mul)),
        _ if !shape.valves.is_empty() => Some(inputs.map(live).fold(1, u64::saturating_mul)),
        _ if matches!(node.kind, NodeKind::Rule(_)) => Some(live(shape.input)),
        _ => Some(live(node.id)),
    }
}
