//! Rules whose parts share no variable. Their product is made lazily.
//!
//! Each part ends in a valve, which keeps its matches in order and lets one through only when a
//! product with it could be the rule's best. Only what was let through is multiplied out. When a
//! part has nothing left through, as when a phase changes, the others take their matches back.
//! This is exact because adding the same facts to two matches keeps their order.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::{
    Cycle, Ingredient, Key, Network, Stop,
    sink::RANKED,
    storage::{HIGH, LOW},
};
use crate::{
    plan::{Kind, NodeId, Ranking},
    program::{Linked, state},
};

/// The progress of a port that its valve has let through.
const RELEASED: u32 = 2;

/// One port of each valve.
type Tuple = SmallVec<[u32; 4]>;

impl Cycle<'_> {
    /// Puts the new matches of one part in order.
    #[inline(never)]
    fn hold(&mut self, valve: &Linked) {
        let ranking = self.network.ranking_of(valve);
        while let Some(port) = self.network.next_pending(valve) {
            self.rank(valve, ranking, port);
            if self.network.arena.progress(port) == 0 {
                self.network.arena.set_progress(port, RANKED);
            }
            let tree = if self.network.arena.progress(port) == RELEASED { state::RELEASED } else { state::WAITING };
            self.network.sort_by_key(valve, port, valve.state + tree);
        }
    }

    /// Lets matches through until the sink holds the rule's best. While one part has none, the others wait unordered.
    #[inline(always)]
    pub(super) fn open_valves(&mut self, sink: &Linked, ranking: &'static Ranking) -> Result<(), Stop> {
        let mut crowded = 0;
        for valve in self.network.valves(sink) {
            match self.network.arena[valve.gate] {
                0 => return Ok(()),
                tokens => crowded += u32::from(tokens > 1),
            }
        }
        // With one match in every other part, a part's order is the rule's.
        self.draw(sink, ranking, crowded <= 1)
    }

    /// Orders the matches of each part, and makes the first product if there is none. Gives whether it did.
    #[inline(always)]
    fn begin_product(&mut self, sink: &Linked) -> Result<bool, Stop> {
        let mut is_empty = false;
        for valve in self.network.valves(sink) {
            if self.network.next_pending(valve).is_some() {
                self.hold(valve);
            }
            is_empty |= self.network.first_in(valve, state::RELEASED).is_none();
        }
        if is_empty {
            self.network.start_product(sink)?;
        }
        Ok(is_empty)
    }

    /// Lets through each match of a part that is made of what is wanted, and leaves the products pending.
    /// `is_recent` spares those that were waiting before this turn.
    pub(super) fn release_wanted(
        &mut self,
        sink: &Linked,
        is_recent: bool,
        is_wanted: impl Fn(&Network, Ingredient) -> bool,
    ) -> Result<(), Stop> {
        let (network, mut ports) = (&*self.network, Vec::new());
        if network.valves(sink).any(|valve| network.arena[valve.gate] == 0) {
            return Ok(());
        }
        let takes_back = network.valves(sink).any(|valve| network.first_in(valve, state::RELEASED).is_none());
        for valve in network.valves(sink) {
            ports.extend(network.arena.cells(valve.state + state::PENDING));
            let trees = [(state::RELEASED, takes_back), (state::WAITING, !is_recent)];
            ports
                .extend(trees.iter().filter(|tree| tree.1).flat_map(|tree| network.arena.sorted(valve.state + tree.0)));
        }
        self.begin_product(sink)?;
        let network = &mut *self.network;
        for port in ports {
            let mut fits = network.arena.progress(port) != RELEASED;
            let parts = network.ranking_of(network.program.node(network.arena.consumer(port))).parts;
            network.ingredients(network, parts, network.row_of(port), &mut |each| fits &= is_wanted(network, each));
            if fits {
                network.release(sink, port)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn draw(&mut self, sink: &Linked, ranking: &'static Ranking, is_plain: bool) -> Result<(), Stop> {
        if self.begin_product(sink)? {
            self.admit_matches(sink, ranking);
            // The best of each part make the best product.
            if self.network.best_match(sink).is_some() {
                return Ok(());
            }
        }
        while let Some(held) =
            self.network.valves(sink).find_map(|valve| self.contender(sink, ranking, valve, is_plain))
        {
            self.network.release(sink, held)?;
            self.admit_matches(sink, ranking);
        }
        Ok(())
    }

    /// The best match that a valve holds back, if it could beat the sink's best.
    #[inline(always)]
    fn contender(&mut self, sink: &Linked, ranking: &'static Ranking, valve: &Linked, is_plain: bool) -> Option<u32> {
        let network = &*self.network;
        let held = network.first_in(valve, state::WAITING)?;
        let Some(best) = network.best_match(sink) else { return Some(held) };
        let worst_released = network.arena.end(valve.state + state::RELEASED, HIGH);
        let follows = |released| network.key_of(valve, released) < network.key_of(valve, held);
        (!(is_plain && worst_released.is_some_and(follows)) && self.could_beat(sink, ranking, held, best))
            .then_some(held)
    }

    /// Whether the best product with a held match comes before the match `best`.
    fn could_beat(&mut self, sink: &Linked, ranking: &'static Ranking, held: u32, best: u32) -> bool {
        let (program, network) = (self.network.program, &mut *self.network);
        let own = network.arena.consumer(held);
        let tuple: Tuple =
            network.valves(sink).map(|valve| if valve.id == own { held } else { network.best_in(valve) }).collect();
        network.write_product(sink, &tuple, program.scratch_row);
        self.write_key(sink, ranking, program.scratch_row, program.scratch_key);
        Key::new(self.network.arena.slice(program.scratch_key, 2 * sink.ranked.length))
            < self.network.key_of(sink, best)
    }

    /// Lets every match through, so that a rule's sink holds all of its unfired ones. The network must be settled for them.
    pub fn multiply_out(&mut self, rule: u32) -> Result<(), Stop> {
        if self.network.action(rule).is_none() || self.network.disabled.contains(rule) {
            return Ok(());
        }
        let sink = self.network.sink_of(rule);
        if self.network.valves(sink).all(|valve| self.network.first_in(valve, state::RELEASED).is_some()) {
            self.network.schedule.add(sink.id);
            for valve in self.network.valves(sink) {
                while let Some(held) = self.network.first_in(valve, state::WAITING) {
                    self.network.release(sink, held)?;
                }
            }
        }
        self.turn(sink.id, false)
    }
}

impl Network {
    #[inline]
    fn ranking_of(&self, valve: &Linked) -> &'static Ranking {
        match self.program.kind(valve.id) {
            Kind::Valve { ranking, .. } => ranking,
            _ => unreachable!("parts end in valves"),
        }
    }

    #[inline(always)]
    fn valves<'a>(&self, sink: &'a Linked) -> impl Iterator<Item = &'static Linked> + use<'a> {
        let program = self.program;
        sink.valves.iter().map(move |&valve| program.node(valve))
    }

    /// Whether a valve of this sink has a match that it has not let through.
    #[inline(always)]
    pub(super) fn holds_back(&self, sink: &Linked) -> bool {
        self.valves(sink).any(|valve| self.first_in(valve, state::WAITING).is_some())
    }

    /// A product may have to begin again when a match that was let through goes.
    #[inline(always)]
    pub(super) fn close_held(&mut self, port: u32, sink: NodeId) {
        if self.arena.progress(port) == RELEASED {
            self.schedule.add(sink);
        }
    }

    #[inline(always)]
    fn first_in(&self, valve: &Linked, tree: u32) -> Option<u32> {
        self.arena.end(valve.state + tree, LOW)
    }

    #[inline(always)]
    fn best_in(&self, valve: &Linked) -> u32 {
        match (self.first_in(valve, state::WAITING), self.first_in(valve, state::RELEASED)) {
            (Some(held), Some(released)) if self.key_of(valve, released) < self.key_of(valve, held) => released,
            (held, released) => held.or(released).expect("an open gate has a match in each part"),
        }
    }

    fn shift(&mut self, valve: &Linked, port: u32, tree: u32) {
        self.arena.set_progress(port, if tree == state::RELEASED { RELEASED } else { RANKED });
        self.sort_by_key(valve, port, valve.state + tree);
    }

    /// Begins an empty product again, from the best match of each part.
    #[inline(always)]
    fn start_product(&mut self, sink: &Linked) -> Result<(), Stop> {
        self.make_room_for(sink.id, self.program.node(sink.input), 1)?;
        let mut tuple = Tuple::new();
        for valve in self.valves(sink) {
            let best = self.best_in(valve);
            while let Some(worst) = self.arena.end(valve.state + state::RELEASED, HIGH)
                && worst != best
            {
                self.shift(valve, worst, state::WAITING);
            }
            if self.arena.progress(best) != RELEASED {
                self.shift(valve, best, state::RELEASED);
            }
            tuple.push(best);
        }
        self.multiply(sink, &tuple);
        Ok(())
    }

    /// Lets a held match through, and multiplies it by what the other parts have let through.
    fn release(&mut self, sink: &Linked, held: u32) -> Result<(), Stop> {
        let own = self.program.node(self.arena.consumer(held));
        let first = |network: &Self, valve: &Linked| {
            network.first_in(valve, state::RELEASED).expect("every part has let a match through")
        };
        let (mut tuple, mut products) = (Tuple::new(), 1_usize);
        for valve in self.valves(sink) {
            tuple.push(if valve.id == own.id { held } else { first(self, valve) });
            let released = valve.state + state::RELEASED;
            if valve.id != own.id && self.arena.end(released, LOW) != self.arena.end(released, HIGH) {
                products = products.saturating_mul(self.arena.sorted(released).count());
            }
        }
        self.make_room_for(sink.id, self.program.node(sink.input), products)?;
        self.multiply(sink, &tuple);
        for _ in 1..products {
            for index in (0..tuple.len()).rev().filter(|&index| sink.valves[index] != own.id) {
                let next = self.arena.step(tuple[index], HIGH);
                tuple[index] = next.unwrap_or_else(|| first(self, self.program.node(sink.valves[index])));
                if next.is_some() {
                    break;
                }
            }
            self.multiply(sink, &tuple);
        }
        self.shift(own, held, state::RELEASED);
        Ok(())
    }

    fn multiply(&mut self, sink: &Linked, tuple: &[u32]) {
        let product = self.program.node(sink.input);
        let new = self.make(product, self.valves(sink).zip(tuple).map(|(valve, port)| port - valve.port));
        self.write_product(sink, tuple, new + product.row);
    }

    #[inline(always)]
    fn write_product(&mut self, sink: &Linked, tuple: &[u32], mut row: u32) {
        for (valve, port) in self.valves(sink).zip(tuple) {
            self.arena.copy(port - valve.port_to_row, row, valve.width);
            row += valve.width;
        }
    }
}
