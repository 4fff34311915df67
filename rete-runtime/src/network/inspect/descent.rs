//! Answers a query depth first, in one row that it overwrites, for as far as its nodes look at one row at a time.
//!
//! Only a row that reaches a nested condition becomes a token. So a plain query stores nothing, and one that wants a
//! single answer stops when it has it.

use core::ops::ControlFlow::{self, Break, Continue};

use smallvec::SmallVec;

use crate::{
    element::Element,
    network::{Cycle, Extent, Network, Stop, join::Search},
    plan::{Join, Kind, Leaf, Mode, NodeId, Part, Probe, UNIT},
};

/// Which of a query's matches are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Each, oldest first.
    All,
    /// The oldest.
    First,
    /// Any one.
    Any,
}

/// The leaf that is given each answer's row.
pub(crate) const ANSWER: Leaf = Leaf::MAX;

/// Breaks with `Ok` once there is enough.
type Flow = ControlFlow<Result<(), Stop>>;

struct Descent<'a> {
    cycle: Cycle<'a>,
    home: &'a Network,
    row: u32,
    /// The last node that is taken depth first.
    last: NodeId,
    wanted: Wanted,
    /// Whether rows reach `last` in the order of their answers, or that does not matter.
    in_order: bool,
    /// Whether a row that reaches `last` is an answer, to be given at once.
    is_direct: bool,
    answers: usize,
}

impl Network {
    /// The last of the nodes that lead from the unit towards `sink`, and need no other row than their own.
    fn last_in_line(&self, sink: NodeId) -> NodeId {
        let nodes = self.program.plan.nodes;
        let (mut last, mut next) = (None, nodes[sink as usize].input);
        while let Some(node) = next.filter(|&node| node != UNIT) {
            let is_in_line = match &nodes[node as usize].kind {
                Kind::Join(join) => join.probes[0].outer,
                kind => matches!(kind, Kind::Filter { .. } | Kind::For { .. }),
            };
            last = last.or(Some(node)).filter(|_| is_in_line);
            next = nodes[node as usize].input;
        }
        next.and(last).unwrap_or(UNIT)
    }
}

/// Whether conditions are joined in the order written.
fn is_as_written(parts: &[Part]) -> bool {
    let column = |part: &Part| match *part {
        Part::Fact { column, .. }
        | Part::Element { column }
        | Part::Either { column, .. }
        | Part::Group { column, .. }
        | Part::Best { column, .. } => Some(column),
        _ => None,
    };
    parts.iter().filter_map(column).is_sorted()
}

impl Cycle<'_> {
    /// Calls [`ANSWER`] for the wanted matches of a query's network.
    pub fn answer(self, wanted: Wanted) -> Result<(), Stop> {
        let (home, rule) = (self.outer.expect("a query asks an engine"), self.network.rule(0));
        let (program, last) = (self.network.program, self.network.last_in_line(rule.end));
        let in_order = wanted == Wanted::Any || is_as_written(rule.parts);
        let is_direct = in_order && program.node(rule.end).input == last;
        if is_direct {
            self.network.arena.start_without_blocks(program.reserved);
        } else {
            self.network.start();
            if last != UNIT {
                self.network.arena.withdraw(self.network.unit + program.node(UNIT + 1).port);
            }
        }
        let mut descent =
            Descent { cycle: self, home, row: program.scratch_row, last, wanted, in_order, is_direct, answers: 0 };
        if is_direct || last != UNIT {
            descent.after(UNIT).break_value().transpose()?;
        }
        if is_direct { Ok(()) } else { descent.answer_from_sink(rule.end) }
    }
}

impl Descent<'_> {
    /// Takes the row, which has passed `node`, through the nodes after it.
    fn after(&mut self, node: NodeId) -> Flow {
        if node == self.last {
            return self.arrive();
        }
        let (node, row) = (node + 1, self.row);
        match self.cycle.network.program.kind(node) {
            Kind::Filter { test } if self.cycle.call(*test, row, 0) == 0 => self.after(node),
            Kind::Filter { .. } => Continue(()),
            Kind::For { list } => match self.cycle.call(*list, row, 0) {
                count if count > self.home.limit.min(u32::MAX as usize) as u64 => Break(Err(Stop::Memory(node))),
                _ => self.unroll(node),
            },
            Kind::Join(join) => self.join(node, join),
            _ => unreachable!("the line ends before any other node"),
        }
    }

    /// Takes the row through the elements that have just been listed.
    fn unroll(&mut self, node: NodeId) -> Flow {
        let elements: SmallVec<[Element; 8]> = SmallVec::from_slice(self.cycle.code.values().elements());
        let columns = self.row + self.cycle.network.program.node(node).width - Element::WIDTH as u32;
        elements.into_iter().try_for_each(|element| {
            self.cycle.network.arena.write(columns, element.to_words());
            self.after(node)
        })
    }

    fn extend(&mut self, node: NodeId, cell: u32) -> Flow {
        let network = &mut *self.cycle.network;
        network.arena[self.row + network.program.node(node).width - 1] = cell;
        self.after(node)
    }

    fn join(&mut self, node: NodeId, Join { mode, probes }: &Join) -> Flow {
        let [guards @ .., probe] = probes else { unreachable!("a join has a probe") };
        let mut finds = |probe| self.each_hit(probe, |_, _| Break(())).is_break();
        let is_open = guards.iter().all(&mut finds);
        match mode {
            Mode::Absent | Mode::Present if (is_open && finds(probe)) == (*mode == Mode::Present) => self.after(node),
            Mode::Absent | Mode::Present => Continue(()),
            _ if !is_open => Continue(()),
            _ if self.wanted == Wanted::Any || probe.range.is_some_and(|range| range.by_age) => {
                self.each_hit(probe, |descent, slot| descent.extend(node, slot))
            }
            _ => self.hits_by_age(probe).into_iter().try_for_each(|slot| self.extend(node, slot)),
        }
    }

    fn hits_by_age(&mut self, probe: &Probe) -> SmallVec<[u32; 16]> {
        let (home, mut slots) = (self.home, SmallVec::<[u32; 16]>::new());
        let Continue(()) = self.each_hit::<core::convert::Infallible>(probe, |_, slot| {
            slots.push(slot);
            Continue(())
        });
        if let Kind::Source { ty, .. } = *home.program.kind(home.program.node(probe.index).input) {
            slots.sort_unstable_by_key(|&slot| home.birth(ty, slot));
        }
        slots
    }

    /// Visits the slots of the facts that fit the row, as it comes to them.
    fn each_hit<B>(
        &mut self,
        probe: &Probe,
        mut visit: impl FnMut(&mut Self, u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (home, row) = (self.home, self.row);
        let index = home.program.node(probe.index);
        if home.live_tokens(probe.index) == 0 {
            return Continue(());
        }
        let Some(bucket) = home.find_bucket(index, probe.key.map(|key| self.cycle.call(key, row, 0))) else {
            return Continue(());
        };
        let mut last = None;
        loop {
            let search = Search { probe, index, network: self.cycle.network, home, row, seen: 0, first_only: true };
            search.resume(self.cycle.code, bucket, last.take(), |entry| last = Some(entry));
            let Some(entry) = last else { return Continue(()) };
            visit(self, home.entry_value(index, entry))?;
        }
    }

    fn arrive(&mut self) -> Flow {
        let has_enough = if self.is_direct { self.answer_now() } else { self.pass_on() };
        has_enough.map(|has_enough| has_enough.then_some(())).transpose().map_or(Continue(()), Break)
    }

    fn answer_now(&mut self) -> Result<bool, Stop> {
        self.answers += 1;
        if self.answers > self.home.limit {
            return Err(Stop::Memory(self.last));
        }
        self.cycle.call(ANSWER, self.row, 0);
        Ok(self.wanted != Wanted::All)
    }

    /// Makes the row a token for the rest of the network. Gives whether the sink then holds the one wanted answer.
    fn pass_on(&mut self) -> Result<bool, Stop> {
        let network = &mut *self.cycle.network;
        let shape = network.program.node(self.last);
        network.make_room(shape, 1)?;
        let token = network.spawn(shape, &[network.unit]);
        network.arena.copy(self.row, token + shape.row, shape.width);
        if self.wanted == Wanted::All || !self.in_order {
            return Ok(false);
        }
        self.cycle.settle(Extent::Facts)?;
        Ok(self.cycle.network.best_match(self.cycle.network.sink_of(0)).is_some())
    }

    fn answer_from_sink(&mut self, sink: NodeId) -> Result<(), Stop> {
        self.cycle.settle(Extent::Facts)?;
        let network = &*self.cycle.network;
        for port in network.matches(sink).take(if self.wanted == Wanted::All { usize::MAX } else { 1 }) {
            self.cycle.code.call(ANSWER, network, network.row_of(port), 0);
        }
        Ok(())
    }
}
