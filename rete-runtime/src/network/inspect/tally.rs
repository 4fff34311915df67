//! Counts a rule's matches after each of its conditions, for `why_not`.
//!
//! A node's tokens count the last condition that it checks. For those fused in before that, its test
//! is run again, and a row passes if it fails only at a later stage.

use alloc::vec::Vec;

use hashbrown::HashSet;

use crate::{
    aggregate::Values,
    fact::Proposals,
    matcher::{FactRef, Tally},
    network::{Code, Cycle, Network, join::Search},
    plan::{Condition, Effect, Join, Kind, Leaf, Mode, NodeId, Probe, Reduction, Route, Rule},
    program::fact,
};

/// Code in which one test checks only its first stages.
struct UpToStage<'a> {
    code: &'a mut dyn Code,
    test: Option<Leaf>,
    stage: u32,
}

impl Code for UpToStage<'_> {
    fn call(&mut self, leaf: Leaf, network: &Network, left: u32, right: u32) -> u64 {
        let result = self.code.call(leaf, network, left, right);
        if Some(leaf) == self.test && result > self.stage.into() { 0 } else { result }
    }

    fn values(&mut self) -> &mut dyn Values {
        self.code.values()
    }

    fn proposals(&mut self, ty: u32) -> &mut dyn Proposals {
        self.code.proposals(ty)
    }

    fn digest(&self, ty: u32, slot: u32) -> u64 {
        self.code.digest(ty, slot)
    }

    fn discard(&mut self, ty: u32, slot: u32) {
        self.code.discard(ty, slot);
    }
}

impl UpToStage<'_> {
    fn passes(&mut self, network: &Network, left: u32, right: u32) -> bool {
        self.test.is_none_or(|test| self.call(test, network, left, right) == 0)
    }
}

impl Cycle<'_> {
    /// The tallies of a written rule. Of one with several heads or directions, it takes the version that gets furthest.
    pub fn tally(&mut self, written: u32) -> Vec<Tally> {
        let plan = self.network.program.plan;
        let is_version = |&(rule, index): &(&Rule, u32)| match &rule.effect {
            Effect::Infer(inference) => {
                inference.written == written && inference.heads.iter().all(|&(ty, _)| !plan.types[ty as usize].goal)
            }
            _ => index == written,
        };
        let versions = plan.rules.iter().zip(0..).filter(is_version).map(|(rule, _)| self.tally_conditions(rule));
        let reach = |tallies: &Vec<Tally>| tallies.iter().position(|tally| tally.matches == 0).unwrap_or(usize::MAX);
        versions.min_by_key(|tallies| usize::MAX - reach(tallies)).unwrap_or_default()
    }

    fn tally_conditions(&mut self, rule: &'static Rule) -> Vec<Tally> {
        // The parts of a rule that share no variable are matched apart, so its matches are their product.
        let mut factors: Vec<(Option<u32>, u64)> = Vec::new();
        let (mut tallies, mut matches) = (Vec::new(), 1);
        for (index, condition) in rule.conditions.iter().enumerate() {
            let mut blockers = Vec::new();
            if matches > 0 {
                let is_fused = rule.conditions[index + 1..].iter().any(|later| later.node == condition.node);
                factors.retain(|&(until, _)| until != Some(index as u32));
                factors.push((condition.until, self.count(condition, is_fused)));
                matches = factors.iter().map(|&(_, count)| count).fold(1, u64::saturating_mul);
                if condition.stage == 1 {
                    blockers = self.blockers(condition.node);
                }
            }
            tallies.push(Tally { condition, matches, blockers });
        }
        tallies
    }

    fn count(&mut self, condition: &Condition, is_fused: bool) -> u64 {
        let (network, node) = (&*self.network, condition.node);
        let mut code = UpToStage { code: self.code, test: None, stage: condition.stage };
        let count = match *network.program.kind(node) {
            Kind::Source { ty, test, .. } if is_fused => {
                code.test = test;
                let route = &network.program.plan.types[ty as usize].route;
                let slots = network.fact_tokens(ty).map(|fact| network.arena[fact + fact::SLOT]);
                slots
                    .filter(|&slot| network.leads_to(&mut code, route, slot, node) && code.passes(network, 0, slot))
                    .count()
            }
            Kind::Filter { test } if is_fused => {
                code.test = Some(test);
                network.input_rows(node).filter(|&row| code.passes(network, row, 0)).count()
            }
            Kind::Attach { reduce, scope, test } if is_fused => {
                code.test = test;
                let holds = |&row: &u32| {
                    let owner = network.reduction_for(&mut code, network.program.node(reduce), scope, row);
                    network.has_result(owner) && code.passes(network, row, owner)
                };
                network.input_rows(node).filter(holds).count()
            }
            Kind::Join(Join { mode, probes: probes @ [.., last] })
                if mode == Mode::Derive || mode == Mode::Each && is_fused =>
            {
                code.test = last.test;
                if condition.probed {
                    network.input_rows(node).map(|row| network.hits(&mut code, probes, row, false).len()).sum()
                } else {
                    let values: Vec<u32> = network.input_rows(last.index).map(|row| network.arena[row]).collect();
                    let pairs = network.input_rows(node).flat_map(|row| values.iter().map(move |&value| (row, value)));
                    pairs.filter(|&(row, value)| code.passes(network, row, value)).count()
                }
            }
            _ => network.live_tokens(node) as usize,
        };
        count as u64
    }

    /// The facts that stop rows at a node, if it checks a `not` or a `forall`.
    fn blockers(&mut self, node: NodeId) -> Vec<FactRef> {
        let (network, mut facts) = (&*self.network, HashSet::new());
        match *network.program.kind(node) {
            Kind::Join(Join { mode: Mode::Absent, probes }) => {
                for row in network.input_rows(node) {
                    facts.extend(network.facts_found(self.code, probes, row, false));
                }
            }
            Kind::Attach { reduce, .. } => return self.blockers(reduce),
            Kind::Reduce(Reduction::Absent) => {
                for (each, id) in network.program.plan.nodes.iter().zip(0..) {
                    if let Kind::Member { reduce, parts, .. } = each.kind
                        && reduce == node
                    {
                        network.input_rows(id).for_each(|row| facts.extend(network.facts_in(self.code, parts, row)));
                    }
                }
            }
            _ => {}
        }
        network.in_order_of_age(facts.into_iter().collect())
    }
}

impl Network {
    fn input_rows(&self, node: NodeId) -> impl Iterator<Item = u32> {
        self.tokens(self.program.node(node).input).into_iter().map(|token| self.row_in(token).0)
    }

    /// Whether a fact's constants let it reach a source.
    fn leads_to(&self, code: &mut dyn Code, route: &Route, slot: u32, source: NodeId) -> bool {
        route.sources.iter().any(|&(other, _)| other == source)
            || route.switches.iter().any(|switch| {
                let mut from = 0;
                while let Some(case) = switch.next_case(&mut from, |from| code.call(switch.case, self, from, slot)) {
                    if self.leads_to(code, case, slot, source) {
                        return true;
                    }
                }
                false
            })
    }

    /// The facts that a `not` or `exists` over one pattern finds for a row.
    pub(super) fn facts_found(
        &self,
        code: &mut dyn Code,
        probes: &[Probe],
        row: u32,
        first_only: bool,
    ) -> Vec<FactRef> {
        let index = probes.last().expect("a join has a probe").index;
        let Kind::Source { ty, .. } = *self.program.kind(self.program.node(index).input) else {
            unreachable!("a pattern's index files its source")
        };
        let hits = self.hits(code, probes, row, first_only).into_iter();
        hits.map(|hit| FactRef { ty, slot: self.entry_value(self.program.node(index), hit) }).collect()
    }

    /// The entries that a join finds for a row.
    fn hits(&self, code: &mut dyn Code, probes: &[Probe], row: u32, first_only: bool) -> Vec<u32> {
        let mut hits = Vec::new();
        for probe in probes {
            hits.clear();
            let index = self.program.node(probe.index);
            if self.live_tokens(probe.index) > 0
                && let Some(bucket) = self.find_bucket(index, probe.key.map(|key| code.call(key, self, row, 0)))
            {
                Search { probe, index, network: self, home: self, row, seen: 0, first_only }
                    .run(code, bucket, &mut hits);
            }
            if hits.is_empty() {
                break;
            }
        }
        hits
    }
}
