//! Works out once, from a [`Plan`], the size and shape of every node's tokens.

use alloc::{collections::BTreeSet, vec, vec::Vec};

use super::{
    Program,
    layout::{bucket, choice, class, fact, group, mark, port, reduction, shelf, state, support, token, tree},
    linked::{Closing, Linked, Listing, Outlet, Ranked, Role, Watcher},
    naming::Naming,
    wiring::Wiring,
};
use crate::{
    element::Element,
    fact::{BORN, REVIVED},
    plan::{Criterion, Effect, Kind, Mode, NodeId, Part, Plan, Purpose, Reduction},
};

/// The most sizes of block that may serve for one token.
const MAX_CLASSES: usize = 8;
/// The most words of a shelf, since a key that one index has takes room in all.
const MAX_SHELF: u32 = 32;

/// Strata are planned first, so an `infer` rule is the first user of each source that it uses.
fn premises(plan: &Plan) -> Vec<u32> {
    let read = plan.nodes.iter().filter_map(|node| match node.kind {
        Kind::Source { ty, .. } => matches!(plan.rules[node.rule as usize].effect, Effect::Infer(_)).then_some(ty),
        _ => None,
    });
    read.collect::<BTreeSet<_>>().into_iter().collect()
}

impl Kind {
    /// Whether it tells its input's tokens from later ones at the same address, or the older from the newer.
    fn reads_serials(&self) -> bool {
        match self {
            Kind::Join(join) => join.mode == Mode::Derive,
            kind => matches!(kind, Kind::Index { .. } | Kind::Enrol { .. } | Kind::Member { .. } | Kind::Derive),
        }
    }
}

impl Program {
    pub(super) fn link(plan: &'static Plan) -> Self {
        let stamped = plan.strategy.iter().any(|each| matches!(each, Criterion::Recency | Criterion::FirstPattern))
            || plan.nodes.iter().any(|node| matches!(node.kind, Kind::Group { purpose: Purpose::Merge, .. }));
        let count = plan.nodes.len() as u32;
        let mut program = Self {
            plan,
            nodes: Vec::new(),
            wiring: Wiring::new(plan),
            facts: count,
            support: count + plan.types.len() as u32,
            anchor: count + plan.types.len() as u32 + 1,
            publish: (0..count).find(|&id| matches!(plan.nodes[id as usize].kind, Kind::Publish)),
            premises: premises(plan),
            stamped,
            keeps_edits: stamped || plan.nodes.iter().any(|node| matches!(node.kind, Kind::Reduce(Reduction::Best))),

            tiers: 0,
            timers: 0,
            ages: 0,
            scratch_row: 0,
            scratch_key: 0,
            reserved: 0,
        };
        for id in 0..count {
            let linked = program.shape(id);
            program.nodes.push(linked);
        }
        for ty in plan.types {
            let end = if ty.repair.is_some() { fact::END } else { fact::STATED_END };
            let has_forms = ty.repair.is_some() && (ty.has_forms)();
            program.nodes.push(Linked { has_forms, ..Linked::shaped(Role::Fact, 0, end, 0) });
        }
        program.nodes.push(Linked::shaped(Role::Support, 2, support::END, 0));
        program.nodes.push(Linked::shaped(Role::Match, 0, 0, 0));
        for id in 0..count {
            program.connect(id);
        }
        program.place();
        program.find_gates();
        let mut outlets = vec![Vec::new(); program.nodes.len()];
        for node in program.nodes.iter().filter(|node| node.port_size > 0) {
            outlets[node.input as usize].push(program.outlet(node.id));
        }
        for (node, outlets) in program.nodes.iter_mut().zip(outlets) {
            (node.outlets, node.is_watched) = (outlets.into(), !node.watchers.is_empty());
        }
        program
    }

    fn shape(&self, id: NodeId) -> Linked {
        let node = &self.plan.nodes[id as usize];
        let input = node.input.unwrap_or(0);
        let width = self.nodes.get(input as usize).map_or(0, |input| input.width);
        let rows = |links, width| Linked::shaped(Role::Match, links, 0, width);
        let (mut linked, port_size) = match &node.kind {
            Kind::Unit => (rows(0, 0), 0),
            &Kind::Source { test, reads, tested, retested, infers, .. } => {
                let end = if self.stamped { token::STAMP + 2 } else { 0 };
                let hears = tested | BORN | if infers { REVIVED } else { 0 };
                (Linked { hears, reads, retested, test, ..Linked::shaped(Role::Match, 1, end, 1) }, 0)
            }
            Kind::Index { .. } if node.input.is_none() => (Linked::default(), 0),
            Kind::Index { order: None, .. } => (Linked::default(), port::LISTED),
            Kind::Index { .. } => (Linked::default(), port::SORTED),
            Kind::Join(join) => {
                let (linked, port_size) = match join.mode {
                    Mode::First => (Linked::shaped(Role::Choice, 2, choice::END, width + 1), port::OUTPUT + 1),
                    Mode::Each => (rows(2, width + 1), port::SORTED),
                    Mode::Derive => (Linked::default(), port::SORTED),
                    Mode::Absent | Mode::Present => (rows(1, width), port::OUTPUT + 1),
                };
                let has_window = join.probes.iter().any(|probe| probe.range.is_some_and(|range| range.to.is_some()));
                (linked, if has_window { port::REACHES_FURTHEST + 1 } else { port_size })
            }
            Kind::Filter { .. } => (rows(1, width), port::LISTED),
            Kind::For { .. } => (rows(1, width + Element::WIDTH as u32), port::LISTED),
            Kind::Timer { .. } => (rows(1, width), port::DEADLINE + 2),
            Kind::Enrol { .. } => (Linked::default(), port::OWNER + 1),
            Kind::Group { purpose: Purpose::Demand, .. } => (Linked::shaped(Role::Group, 1, group::DEMAND_END, 1), 0),
            Kind::Group { .. } => (Linked::shaped(Role::Group, 1, group::END, 1), 0),
            Kind::Branch { .. } | Kind::Derive => (Linked::default(), port::LISTED),
            Kind::Union => (rows(1, 1), 0),
            Kind::Member { .. } => (Linked::default(), port::ITEM + 1),
            Kind::Reduce(_) => (Linked::default(), reduction::SIZE),
            Kind::Attach { .. } => (rows(1, width + 1), port::ATTACHED + 1),
            Kind::Valve { ranking, .. } | Kind::Sink { ranking } => {
                let ranked = Ranked::new(ranking, self.plan.strategy);
                let mut listing = Listing::new(self.plan, node.rule);
                let acts = listing.tier.is_some() && matches!(node.kind, Kind::Sink { .. });
                let naming = if acts { Naming::new(self.plan, ranking.parts) } else { Naming::default() };
                let name = if naming.is_stored { naming.length as u32 } else { 0 };
                listing.is_named |= naming.is_stored;
                (Linked { ranked, listing, naming, width, ..Linked::default() }, port::KEY + 2 * (ranked.length + name))
            }
            Kind::Announce | Kind::Steer { .. } | Kind::Repair | Kind::Publish => (Linked::default(), 0),
        };
        (linked.input, linked.port_size) = (input, port_size);
        linked.wakes = if let Kind::Valve { sink, .. } = node.kind { sink } else { id };
        linked
    }

    /// Tells other nodes what they need to know about this one.
    fn connect(&mut self, id: NodeId) {
        let node = &self.plan.nodes[id as usize];
        if let Some(input) = node.input.filter(|_| node.kind.reads_serials()) {
            self.nodes[input as usize].lead = token::SERIAL_BEFORE;
        }
        match &node.kind {
            &Kind::Index { key: Some(_), order, same, kin } if node.input.is_some() => {
                let size = match (order, same) {
                    (Some(_), _) => bucket::SORTED_SIZE,
                    (None, Some(_)) => bucket::TWINNED_SIZE,
                    (None, None) => bucket::SIZE,
                };
                let has_room = |&shelf: &NodeId| shelf != 0 && self.node(shelf).size + size <= MAX_SHELF;
                let shared = kin
                    .filter(|&kin| self.plan.nodes[kin as usize].gate == node.gate)
                    .map(|kin| self.node(kin).shelf.0)
                    .filter(has_room);
                let shelf = shared.unwrap_or_else(|| {
                    self.add(Linked { role: Role::Shelf, size: shelf::BUCKETS, ..Linked::default() })
                });
                self.nodes[id as usize].shelf = (shelf, self.node(shelf).size);
                self.nodes[shelf as usize].size += size;
            }
            &Kind::Source { ty, retested, .. } => {
                let (hears, facts) = (self.node(id).hears, &mut self.nodes[(self.facts + ty) as usize]);
                (facts.hears, facts.retested) = (facts.hears | hears, facts.retested | retested);
                facts.retesters.extend((retested != 0).then_some(id));
            }
            &Kind::Enrol { group, parts, .. }
                if matches!(self.kind(group), Kind::Group { purpose: Purpose::Merge, .. }) =>
            {
                let is_value = |part: &Part| matches!(part, Part::Value { .. });
                self.nodes[group as usize].has_values |= parts.iter().any(|part| part.any(&is_value));
            }
            Kind::Join(join) => {
                for probe in join.probes.iter().filter(|probe| !probe.outer) {
                    let index = &mut self.nodes[probe.index as usize];
                    if probe.range.is_some() {
                        index.join = Some(id);
                    }
                    if matches!(join.mode, Mode::Absent | Mode::Present) {
                        (index.decides, index.port_size) = (true, port::DECIDES + 2);
                    }
                }
            }

            Kind::Valve { sink, .. } => self.nodes[*sink as usize].valves.push(id),
            Kind::Steer { watches } => {
                for &watched in *watches {
                    let watched = &mut self.nodes[watched as usize];
                    watched.watchers.push(Watcher { node: id, pending: None });
                    watched.steers = true;
                }
            }
            Kind::Sink { .. } => {
                let valves = &self.nodes[id as usize].valves;
                if !valves.is_empty() {
                    let width = valves.iter().map(|&valve| self.node(valve).width).sum();
                    let product = Linked::shaped(Role::Match, valves.len() as u32, 0, width);
                    self.nodes[id as usize].input = self.add(product);
                }
                let &Linked { listing, ref naming, .. } = self.node(id);
                if listing.tier.is_some() {
                    let (links, width) = (naming.parents().count() as u32, mark::NAME + 2 * naming.length as u32);
                    self.nodes[id as usize].marks =
                        self.add(Linked { listing, ..Linked::shaped(Role::Mark, links, 0, width) });
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, linked: Linked) -> NodeId {
        self.nodes.push(linked);
        self.nodes.len() as u32 - 1
    }

    /// Gives ports their offsets, and state its addresses.
    fn place(&mut self) {
        for id in 0..self.nodes.len() {
            let Linked { input, port_size, .. } = self.nodes[id];
            if port_size > 0 {
                let input = &mut self.nodes[input as usize];
                let (offset, row, width) = (input.size, input.row, input.width);
                input.size += port_size;
                let node = &mut self.nodes[id];
                (node.port, node.port_to_row) = (offset, offset - row);
                node.port_to_entry = offset - row - width.saturating_sub(1);
            }
        }
        let mut next = class::END;
        let mut take = |words: u32| {
            next += words;
            next - words
        };
        // Where its token was, a spare must find another serial: not a fact's birth, and not something else.
        let class_of = |node: &Linked| ((node.role == Role::Fact, node.lead), node.size);
        let classes = Vec::from_iter(self.nodes.iter().map(class_of).collect::<BTreeSet<_>>());
        let first_class = take(classes.len() as u32);
        for (id, node) in self.nodes.iter_mut().enumerate() {
            let own = class_of(node);
            let place = classes.partition_point(|&other| other < own);
            let is_near = |&&(kind, size): &&((bool, u32), u32)| kind == own.0 && size < 2 * own.1;
            node.id = id as NodeId;
            node.class = first_class + place as u32;
            node.classes = classes[place..].iter().take(MAX_CLASSES).take_while(is_near).count() as u32;
            node.state = take(match self.plan.nodes.get(id).map(|node| &node.kind) {
                Some(Kind::Index { key: None, .. }) => state::BUCKET + bucket::SORTED_SIZE,
                Some(Kind::Index { .. }) => state::BUCKET,
                Some(Kind::Source { .. }) => state::AWAKE + 1,
                Some(Kind::Valve { .. }) => state::RELEASED + tree::SIZE,
                Some(Kind::Sink { .. }) => state::SINK_SIZE,
                Some(Kind::Steer { .. }) => state::STEERING + 1,
                _ => state::SIZE,
            });
        }
        self.tiers = take(tree::SIZE * (2 + self.plan.groups.len() as u32));
        self.timers = take(tree::SIZE);
        self.ages = take(2 * self.plan.types.len() as u32);
        self.scratch_row = take(1 + self.nodes.iter().map(|node| node.width).max().unwrap_or(0));
        self.scratch_key = take(2 * self.nodes.iter().map(|node| node.ranked.length).max().unwrap_or(0));
        self.reserved = next;
    }

    fn outlet(&self, consumer: NodeId) -> Outlet {
        let &Linked { port: offset, decides, state, wakes, gate, listing, ref naming, .. } = self.node(consumer);
        let closing = match self.kind(consumer) {
            Kind::Index { .. } if decides => Closing::Decider,
            Kind::Index { .. } => Closing::Entry,
            Kind::Sink { .. } if listing.once && naming.has_either => Closing::Sibling,
            Kind::Sink { .. } => Closing::Match,
            Kind::Valve { .. } => Closing::Valve,
            Kind::Enrol { .. } | Kind::Member { .. } | Kind::Reduce(_) => Closing::Gathered,
            _ => Closing::Nothing,
        };
        Outlet { offset, consumer, state, wakes, gate, closing }
    }
}
