//! One cycle: gives each node with work its turn, lowest first.

use super::{Cycle, Extent, Stop};
use crate::plan::{Kind, NodeId};

impl Cycle<'_> {
    pub fn settle(&mut self, extent: Extent) -> Result<(), Stop> {
        self.network.start();
        let plan = self.network.program.plan;
        if core::mem::replace(&mut self.network.interrupted, true) {
            self.return_batch();
            // What stopped the last settling may have lost its support since, and must not be tried first.
            let repairs =
                (0..plan.nodes.len() as u32).filter(|&node| matches!(plan.nodes[node as usize].kind, Kind::Repair));
            repairs.for_each(|node| self.network.repair(self.network.program.node(node)));
        }
        // A retest can give a lazy rule something to recall, at any turn.
        let mut lazy_from = self.network.lazy_from();
        while let Some(node) = self.network.schedule.first() {
            if node >= lazy_from {
                lazy_from = self.network.lazy_from();
                if node >= lazy_from {
                    break;
                }
            }
            self.work_at(node, false)?;
        }
        self.end_cycle();
        self.network.interrupted = false;
        if self.network.schedule.first().is_some() { self.catch_up(extent) } else { Ok(()) }
    }

    /// Gives the rules that keep no history their turns, within the cycle that has just ended.
    pub fn catch_up(&mut self, extent: Extent) -> Result<(), Stop> {
        let plan = self.network.program.plan;
        let mut due = None;
        self.network.interrupted = true;
        while extent != Extent::Facts
            && let Some(node) = self.network.schedule.first()
        {
            // A rule's nodes end with its sink, so the agenda stays the same until the next rule's.
            let rule = plan.nodes[node as usize].rule;
            if due.replace(rule) != Some(rule) && extent == Extent::NextFiring && self.network.is_outranked(rule) {
                break;
            }
            self.work_at(node, false)?;
        }
        self.network.interrupted = false;
        Ok(())
    }

    /// Gives the nodes of these rules their turns, in a network that has settled, and leaves other rules asleep.
    pub fn bring_up(&mut self, rules: impl IntoIterator<Item = u32>, past_gates: bool) -> Result<(), Stop> {
        let nodes = self.network.program.wiring.upstream(rules.into_iter().map(|rule| self.network.rule(rule).end));
        self.network.interrupted = true;
        nodes.into_iter().try_for_each(|node| self.turn(node, past_gates))?;
        self.network.interrupted = false;
        Ok(())
    }

    #[inline]
    fn end_cycle(&mut self) {
        self.sweep_leftovers();
        let network = &mut *self.network;
        network.collect_spares();
        network.end_retest();
        if !network.attracting.is_empty() {
            network.follow_attraction();
        }
        network.clocks.settled = network.clocks.stamp;
        network.clocks.cycle += 1;
    }

    /// Gives a node its turn outside the loops that settle, which each hold a copy of the work.
    #[inline(never)]
    pub(super) fn turn(&mut self, id: NodeId, past_gate: bool) -> Result<(), Stop> {
        self.work_at(id, past_gate)
    }

    /// A node stays scheduled until its turn has ended well.
    #[inline(always)]
    fn work_at(&mut self, id: NodeId, past_gate: bool) -> Result<(), Stop> {
        let program = self.network.program;
        let node = program.node(id);
        // A meta-rule needs a turn to go out of force.
        let is_paused = self.network.is_paused(id) && !matches!(program.kind(id), Kind::Steer { .. });
        if (self.network.arena[node.gate] != 0 || past_gate) && !is_paused {
            match *program.kind(id) {
                Kind::Unit | Kind::Union | Kind::Valve { .. } => {}
                Kind::Source { ty, .. } => self.catch_up_source(node, ty)?,
                Kind::Announce => self.announce(node)?,
                Kind::Index { key, order, same, .. } => self.index(node, key, order, same)?,
                Kind::Join(ref join) => self.join(node, join)?,
                Kind::Filter { test } => self.filter(node, test)?,
                Kind::For { list } => self.unroll(node, list)?,
                Kind::Timer { start, end } => self.time(node, start, end)?,
                Kind::Enrol { group, key, parts, .. } => self.enrol(node, group, key, parts)?,
                Kind::Group { purpose, .. } => self.regroup(node, purpose),
                Kind::Branch { union, .. } => self.network.unite(node, program.node(union))?,
                Kind::Member { reduce, enrol, contribution, rank, .. } => {
                    self.count_members(node, reduce, enrol, contribution, rank)?;
                }
                Kind::Reduce(reduction) => self.reduce(node, reduction)?,
                Kind::Attach { reduce, scope, test } => self.attach(node, program.node(reduce), scope, test)?,
                Kind::Sink { ref ranking } => self.sink(node, ranking)?,
                Kind::Steer { watches } => self.network.steer(id, watches),
                Kind::Derive => self.derive_pending(node)?,
                Kind::Repair => self.network.repair(node),
                Kind::Publish => self.publish(node),
            }
            self.finish_deriving()?;
        }
        self.network.schedule.remove(id);
        Ok(())
    }
}

impl super::Network {
    /// Whether all nodes before this one have had their turns.
    pub(crate) fn is_current_below(&self, node: NodeId) -> bool {
        self.schedule.first().is_none_or(|first| first >= node)
    }
}
