//! Rules whose parts share no variable. Their product is made lazily.
//!
//! Each part ends in a valve, which keeps its matches in order and lets one through only when a
//! product with it could be the rule's best. Only what was let through is multiplied out. When a
//! part has nothing left through, as when a phase changes, the others take their matches back.
//! This is exact because adding the same facts to two matches keeps their order.

use smallvec::SmallVec;

use super::{
    Cycle, Network, Stop,
    sink::RANKED,
    tree::{HIGH, LOW},
};
use crate::plan::{Kind, NodeId, Ranking, state};

/// The progress of a port that its valve has let through.
const RELEASED: u32 = 2;

/// One port of each valve.
type Tuple = SmallVec<[u32; 4]>;

impl Cycle<'_> {
    /// Puts the new matches of one part in order.
    #[inline]
    fn hold(&mut self, valve: NodeId, sink: NodeId) {
        let (program, shape) = (self.network.program, self.network.program.node(valve));
        while let Some(port) = self.network.next_pending(valve)
            && let Kind::Valve { ranking, .. } = program.kind(valve)
        {
            self.rank(valve, ranking, port);
            if self.network.progress(port) == 0 {
                self.network.attract(sink);
                self.network.set_progress(port, RANKED);
            }
            let tree = if self.network.progress(port) == RELEASED { state::RELEASED } else { state::WAITING };
            self.network.sort_by_key(port, shape.state + tree, shape.ranked.length);
        }
    }

    /// Lets matches through until the sink holds the rule's best. While one part has none, the others wait unordered.
    #[inline(always)]
    pub(super) fn open_valves(&mut self, sink: NodeId, ranking: &'static Ranking) -> Result<(), Stop> {
        let (program, mut crowded) = (self.network.program, 0);
        for &valve in &program.node(sink).valves {
            match self.network.arena[program.node(valve).gate] {
                0 => return Ok(()),
                tokens => crowded += u32::from(tokens > 1),
            }
        }
        // With one match in every other part, a part's order is the rule's.
        self.draw(sink, ranking, crowded <= 1)
    }

    #[inline(never)]
    fn draw(&mut self, sink: NodeId, ranking: &'static Ranking, is_plain: bool) -> Result<(), Stop> {
        let valves = &self.network.program.node(sink).valves;
        let mut is_empty = false;
        for &valve in valves {
            self.hold(valve, sink);
            is_empty |= self.network.first_in(valve, state::RELEASED).is_none();
        }
        if is_empty {
            self.network.start_product(sink)?;
            self.admit_matches(sink, ranking);
            // The best of each part make the best product.
            if self.network.best_match(sink).is_some() {
                return Ok(());
            }
        }
        while let Some(held) = (0..valves.len()).find_map(|part| self.contender(sink, ranking, part, is_plain)) {
            self.network.release(sink, held)?;
            self.admit_matches(sink, ranking);
        }
        Ok(())
    }

    /// The best match that a valve holds back, if it could beat the sink's best.
    #[inline]
    fn contender(&mut self, sink: NodeId, ranking: &'static Ranking, part: usize, is_plain: bool) -> Option<u32> {
        let (program, network) = (self.network.program, &mut *self.network);
        let valves = &program.node(sink).valves;
        let held = network.first_in(valves[part], state::WAITING)?;
        let Some(best) = network.best_match(sink) else { return Some(held) };
        let valve = program.node(valves[part]);
        let worst_released = network.arena.end(valve.state + state::RELEASED, HIGH);
        let key_of = |port| network.key_of(port, valve.ranked.length);
        if is_plain && worst_released.is_some_and(|released| key_of(released) < key_of(held)) {
            return None;
        }
        let mut tuple: Tuple = valves.iter().map(|&valve| network.best_in(valve)).collect();
        tuple[part] = held;
        network.write_product(&tuple, program.scratch_row);
        let shape = program.node(sink);
        self.network.arena.zero(program.scratch_key, 2 * shape.ranked.length);
        self.write_key(shape, ranking, program.scratch_row, program.scratch_key, false);
        let length = shape.ranked.length;
        (self.network.arena.slice(program.scratch_key, 2 * length) < self.network.key_of(best, length)).then_some(held)
    }

    /// Lets every match through, so that the sink holds all of the rule's unfired matches.
    pub(super) fn flood(&mut self, sink: NodeId) -> Result<(), Stop> {
        let valves = &self.network.program.node(sink).valves;
        if valves.iter().all(|&valve| self.network.first_in(valve, state::RELEASED).is_some()) {
            self.network.schedule.add(sink);
            for &valve in valves {
                while let Some(held) = self.network.first_in(valve, state::WAITING) {
                    self.network.release(sink, held)?;
                }
            }
        }
        self.turn(sink, false)
    }
}

impl Network {
    /// A product may have to begin again when a match that was let through goes.
    #[inline(always)]
    pub(super) fn close_held(&mut self, port: u32, sink: NodeId) {
        if self.progress(port) == RELEASED {
            self.schedule.add(sink);
        }
    }

    #[inline]
    fn first_in(&self, valve: NodeId, tree: u32) -> Option<u32> {
        self.arena.end(self.program.node(valve).state + tree, LOW)
    }

    #[inline(always)]
    fn best_in(&self, valve: NodeId) -> u32 {
        let key_of = |port| self.key_of(port, self.program.node(valve).ranked.length);
        match (self.first_in(valve, state::WAITING), self.first_in(valve, state::RELEASED)) {
            (Some(held), Some(released)) if key_of(released) < key_of(held) => released,
            (held, released) => held.or(released).expect("an open gate has a match in each part"),
        }
    }

    #[inline]
    fn shift(&mut self, valve: NodeId, port: u32, tree: u32) {
        let shape = self.program.node(valve);
        self.set_progress(port, if tree == state::RELEASED { RELEASED } else { RANKED });
        self.sort_by_key(port, shape.state + tree, shape.ranked.length);
    }

    /// Begins an empty product again, from the best match of each part.
    fn start_product(&mut self, sink: NodeId) -> Result<(), Stop> {
        let shape = self.program.node(sink);
        self.make_room_for(sink, shape.input, 1)?;
        let mut tuple = Tuple::new();
        for &valve in &shape.valves {
            let best = self.best_in(valve);
            while let Some(worst) = self.arena.end(self.program.node(valve).state + state::RELEASED, HIGH)
                && worst != best
            {
                self.shift(valve, worst, state::WAITING);
            }
            if self.progress(best) != RELEASED {
                self.shift(valve, best, state::RELEASED);
            }
            tuple.push(best);
        }
        self.multiply(shape.input, &tuple);
        Ok(())
    }

    /// Lets a held match through, and multiplies it by what the other parts have let through.
    pub(super) fn release(&mut self, sink: NodeId, held: u32) -> Result<(), Stop> {
        let (shape, own) = (self.program.node(sink), self.consumer(held));
        let first = |network: &Self, valve: NodeId| {
            network.first_in(valve, state::RELEASED).expect("every part has let a match through")
        };
        let (mut tuple, mut products) = (Tuple::new(), 1_usize);
        for &valve in &shape.valves {
            tuple.push(if valve == own { held } else { first(self, valve) });
            let released = self.program.node(valve).state + state::RELEASED;
            if valve != own && self.arena.end(released, LOW) != self.arena.end(released, HIGH) {
                products = products.saturating_mul(self.arena.sorted(released).count());
            }
        }
        self.make_room_for(sink, shape.input, products)?;
        self.multiply(shape.input, &tuple);
        for _ in 1..products {
            for index in (0..tuple.len()).rev().filter(|&index| shape.valves[index] != own) {
                let next = self.arena.step(tuple[index], HIGH);
                tuple[index] = next.unwrap_or_else(|| first(self, shape.valves[index]));
                if next.is_some() {
                    break;
                }
            }
            self.multiply(shape.input, &tuple);
        }
        self.shift(own, held, state::RELEASED);
        Ok(())
    }

    fn multiply(&mut self, product: NodeId, tuple: &[u32]) {
        let shape = self.program.node(product);
        let new = match *tuple {
            [first, second] => self.make(product, shape, &[self.token_of(first), self.token_of(second)]),
            _ => self.spawn(product, &tuple.iter().map(|&port| self.token_of(port)).collect::<Tuple>()),
        };
        self.write_product(tuple, new + shape.row);
    }

    #[inline(always)]
    fn write_product(&mut self, tuple: &[u32], mut row: u32) {
        for &port in tuple {
            let valve = self.program.node(self.consumer(port));
            let width = self.program.node(valve.input).width;
            self.arena.copy(port - valve.port_to_row, row, width);
            row += width;
        }
    }
}
