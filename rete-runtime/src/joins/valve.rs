//! Makes a large product only as far as the next firing needs.
//!
//! Each input has a valve, which keeps its entries in firing order and lets one through only when a row with it could
//! be the rule's best. Only what was let through is multiplied out. When one input has nothing left through, as when a
//! phase changes, the others take their entries back. This is exact because to add the same facts to two matches keeps
//! their order.
//!
//! Under `depth` a match came in the cycle of its latest entry, so none came later than the latest entry of all.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, mem};

use smallvec::SmallVec;

use super::{
    Code, Full, Joins,
    agenda::ToBeat,
    memory::{is_current, slots},
    program::{Node, Operand, Rule, Source},
    progress::Progress,
    rank::{self, Key},
    recall::Known,
    row::{self, Found},
    store::{Entry, RowId, Tick, copy_cells, from_word, row_of},
};

/// An entry, with the key of its part of a match. The best is the greatest.
type Keyed = Reverse<(SmallVec<[u64; 6]>, Entry)>;

/// The entries of one input. Those that are out of date stay until they come first, or until a sweep.
#[derive(Clone, Default)]
pub(super) struct Valve {
    waiting: BinaryHeap<Keyed>,
    /// The node has had a row for each combination of these, one of each input.
    released: BinaryHeap<Keyed>,
    /// Those that may be in a match which the rule has to recognise in this cycle.
    urgent: Vec<Keyed>,
    /// If the cycle of a match decides its order, all entries in the order in which they came, with their cycles.
    cycles: Vec<(Entry, u64)>,
}

impl Valve {
    fn cycle_of(&self, entry: Entry) -> u64 {
        let at = self.cycles.partition_point(|(other, _)| other.tick < entry.tick);
        self.cycles.get(at).map_or(0, |&(_, cycle)| cycle)
    }

    /// The cycle of the last entry that is up to date.
    fn last_cycle(&mut self, joins: &Joins, source: &Source) -> u64 {
        while self.cycles.pop_if(|(entry, _)| !is_current(joins, source, *entry)).is_some() {}
        self.cycles.last().map_or(0, |&(_, cycle)| cycle)
    }
}

/// The best entry of a heap that is up to date.
#[inline]
fn first<'a>(joins: &Joins, source: &Source, heap: &'a mut BinaryHeap<Keyed>) -> Option<&'a Keyed> {
    while heap.peek().is_some_and(|Reverse((_, entry))| !is_current(joins, source, *entry)) {
        heap.pop();
    }
    heap.peek()
}

/// The valves of one node while they are worked on. They go back to it whatever happens.
struct Valves<'a> {
    joins: &'a mut Joins,
    node: &'static Node,
    inputs: &'static [Operand],
    all: Vec<Valve>,
}

impl Drop for Valves<'_> {
    fn drop(&mut self) {
        self.joins.valves.insert(self.node.id, mem::take(&mut self.all));
    }
}

/// Has the new entries of a product wait, and makes the rows that its rule has to recognise.
#[inline(never)]
pub(super) fn take_turn(joins: &mut Joins, code: &mut dyn Code, node: &'static Node) -> Result<(), Full> {
    let Progress { ran, has_valves, .. } = joins.nodes[node.id];
    let (known, mut valves, mut new) = (Known::of(joins, node), Valves::of(joins, node), Vec::new());
    for (at, input) in valves.inputs.iter().enumerate() {
        let mut rest = valves.joins.memories[input.source.id].log;
        while let Some(entry) = rest.step(&valves.joins.logs, if has_valves { ran } else { Tick::START }) {
            if is_current(valves.joins, &input.source, entry) {
                let key = SmallVec::from_slice(&valves.key(code, [(at, entry.id)], Some(at), 0));
                new.try_reserve(1).map_err(|_| Full)?;
                new.push((at, Reverse((key, entry))));
            }
        }
    }
    for (at, valve) in valves.all.iter_mut().enumerate() {
        let count = new.iter().filter(|(own, _)| *own == at).count();
        let dated = if valves.joins.program.is_by_arrival { count } else { 0 };
        valve.waiting.try_reserve(count).and(valve.cycles.try_reserve(dated)).map_err(|_| Full)?;
    }
    let joins = &mut *valves.joins;
    for &(at, Reverse((_, entry))) in new.iter().rev().filter(|_| joins.program.is_by_arrival) {
        // Those from before the valves have their rows with each other, and are older than all the rest.
        valves.all[at].cycles.push((entry, if entry.tick > ran { joins.clocks.cycle } else { 0 }));
    }
    if !has_valves {
        joins.switched_after.entry(node.id).or_default().valves = ran;
    }
    (joins.nodes[node.id].ran, joins.nodes[node.id].has_valves) = (joins.tick, true);
    joins.schedule.set_queued(node.id, true);
    joins.garbage.debt += new.len();
    joins.settings.work += new.len() as u64;
    let Some(known) = known else {
        new.into_iter().for_each(|(at, keyed)| valves.all[at].waiting.push(keyed));
        return Ok(());
    };

    new.extend(valves.take_back());
    for (at, valve) in valves.all.iter_mut().enumerate().filter(|_| !known.are_released) {
        new.extend(valve.waiting.drain().map(|keyed| (at, keyed)));
    }
    for (at, keyed @ Reverse((_, entry))) in new {
        let (input, valve) = (&valves.inputs[at], &mut valves.all[at]);
        match is_current(valves.joins, &input.source, entry) && known.has(valves.joins, input, entry.id) {
            true => valve.urgent.push(keyed),
            false => valve.waiting.push(keyed),
        }
    }
    for at in 0..valves.all.len() {
        while let Some(&Reverse((_, entry))) = valves.all[at].urgent.last() {
            valves.multiply(code, at, entry)?;
            let Valve { urgent, released, .. } = &mut valves.all[at];
            released.extend(urgent.pop());
        }
    }
    Ok(())
}

/// Lets entries through until the heap of a node has each row that could come before the one `to_beat`.
#[inline(never)]
pub(super) fn open(joins: &mut Joins, code: &mut dyn Code, node: &'static Node, to_beat: ToBeat) -> Result<(), Full> {
    if joins.is_asleep(node) {
        return Ok(());
    }
    joins.busy = Some(node.source.id);
    let mut valves = Valves::of(joins, node);
    valves.all.iter_mut().for_each(|valve| valve.waiting.extend(valve.urgent.drain(..)));
    // The entries that a mark waits for have to stay through.
    if !valves.joins.recalls.is_due_for(node) {
        for (at, keyed) in valves.take_back() {
            valves.all[at].waiting.push(keyed);
        }
    }
    while let Some((at, entry)) = valves.contender(code, to_beat) {
        valves.multiply(code, at, entry)?;
        let Valve { waiting, released, .. } = &mut valves.all[at];
        released.extend(waiting.pop());
    }
    Ok(())
}

impl<'a> Valves<'a> {
    fn of(joins: &'a mut Joins, node: &'static Node) -> Self {
        let (inputs, mut all) = (&node.fullest_way().inputs, mem::take(joins.valves.entry(node.id).or_default()));
        all.resize_with(inputs.len(), Valve::default);
        Self { joins, node, inputs, all }
    }

    /// The key of these entries, each of an input: that of the whole row, or of the part of one input.
    fn key(
        &self,
        code: &dyn Code,
        entries: impl IntoIterator<Item = (usize, u32)>,
        input: Option<usize>,
        cycle: u64,
    ) -> Key {
        let mut row = row_of(0, self.node.shape.columns);
        for (at, id) in entries {
            let own = slots(self.joins, &self.inputs[at].source, &id);
            copy_cells(&mut row[self.inputs[at].column.into()..], own);
        }
        let rule = self.node.rule.expect("a product ends a rule");
        let Rule { key: whole, part_keys, .. } = &self.joins.program.rules[rule];
        rank::new_key(self.joins, code, input.map_or(whole, |at| &part_keys[at]), (&row, cycle))
    }

    /// Takes all that was let through, if some input has nothing left of that, and so no row is left.
    fn take_back(&mut self) -> SmallVec<[(usize, Keyed); 4]> {
        let mut taken = SmallVec::new();
        if self
            .all
            .iter_mut()
            .zip(self.inputs)
            .any(|(valve, input)| first(self.joins, &input.source, &mut valve.released).is_none())
        {
            for ((at, valve), input) in self.all.iter_mut().enumerate().zip(self.inputs) {
                let current =
                    valve.released.drain().filter(|Reverse((_, entry))| is_current(self.joins, &input.source, *entry));
                taken.extend(current.map(|keyed| (at, keyed)));
            }
        }
        taken
    }

    /// A waiting entry whose best row could come before the best so far, with its input.
    fn contender(&mut self, code: &dyn Code, to_beat: ToBeat) -> Option<(usize, Entry)> {
        // For each input, the entry that waits first, the best of all, and whether any was let through.
        let mut firsts = SmallVec::<[(Option<Entry>, Entry, bool); 4]>::new();
        for (Valve { waiting, released, .. }, Operand { source, .. }) in self.all.iter_mut().zip(self.inputs) {
            let (waiting, released) = (first(self.joins, source, waiting), first(self.joins, source, released));
            firsts.push((waiting.map(|own| own.0.1), waiting.max(released)?.0.1, released.is_some()));
        }
        let waiting = || {
            firsts.iter().enumerate().filter_map(|(at, &(waiting, _, has_released))| Some((at, waiting?, has_released)))
        };
        let Some(top) = to_beat(self.joins, self.node.id) else {
            return waiting().min_by_key(|&(.., has_released)| has_released).map(|(at, entry, _)| (at, entry));
        };
        let cycles = self.all.iter_mut().zip(self.inputs).map(|(own, input)| own.last_cycle(self.joins, &input.source));
        let cycle = cycles.max().unwrap_or(0);
        waiting().map(|(at, entry, _)| (at, entry)).find(|&(at, entry)| {
            let row = firsts
                .iter()
                .enumerate()
                .map(|(other, first)| (other, if other == at { entry.id } else { first.1.id }));
            self.key(code, row, None, cycle).iter().copied().lt(rank::key(self.joins, top).iter().map(from_word))
        })
    }

    /// Makes the rows of an entry with all that the other inputs have let through. If this fails it has no effect.
    fn multiply(&mut self, code: &mut dyn Code, at: usize, entry: Entry) -> Result<(), Full> {
        let (tuple, found) = (SmallVec::<[u32; 4]>::from_elem(entry.id, self.inputs.len()), Found::default());
        self.joins.settings.work += 1;
        if !is_current(self.joins, &self.inputs[at].source, entry) {
            return Ok(());
        }
        for (other, (valve, input)) in self.all.iter_mut().zip(self.inputs).enumerate() {
            if other != at && valve.released.is_empty() {
                return Ok(());
            } else if other != at {
                valve.released.retain(|Reverse((_, entry))| is_current(self.joins, &input.source, *entry));
            }
        }
        let mut rows =
            Multiplication { node: self.node, valves: &self.all, fixed: at, tuple, found, cycles: Vec::new() };
        rows.extend(self.joins, 0, self.all[at].cycle_of(entry))?;
        rank::write_keys(self.joins, code, self.node, (&rows.found, 0));
        rows.cycles.into_iter().for_each(|(id, cycle)| rank::set_cycle(self.joins, self.node, id, cycle));
        row::open_all(self.joins, self.node, &rows.found)
    }
}

/// The rows that are made of one entry, which is of the `fixed` input.
struct Multiplication<'a> {
    node: &'static Node,
    valves: &'a [Valve],
    fixed: usize,
    /// An entry of each input.
    tuple: SmallVec<[u32; 4]>,
    found: Found,
    /// Those of them whose cycle counts.
    cycles: Vec<(RowId, u64)>,
}

impl Multiplication<'_> {
    /// Adds those that have the tuple's entries for the inputs before this one, the last of which came in a cycle.
    fn extend(&mut self, joins: &mut Joins, at: usize, cycle: u64) -> Result<(), Full> {
        let Some(valve) = self.valves.get(at) else {
            let before = self.found.len();
            self.found.add(joins, self.node, self.node.fullest_way(), &self.tuple)?;
            if let Some(id) = self.found.latest().filter(|_| cycle > 0 && self.found.len() > before) {
                self.cycles.try_reserve(1).map_err(|_| Full)?;
                self.cycles.push((id, cycle));
            }
            return Ok(());
        };
        if at == self.fixed {
            return self.extend(joins, at + 1, cycle);
        }
        valve.released.iter().try_for_each(|&Reverse((_, entry))| {
            self.tuple[at] = entry.id;
            self.extend(joins, at + 1, cycle.max(valve.cycle_of(entry)))
        })
    }
}

/// Drops the entries that are out of date, and gives how many stay. The rows have just been swept.
pub(super) fn sweep(joins: &mut Joins) -> usize {
    let (mut all, mut kept) = (mem::take(&mut joins.valves), 0);
    for (&node, valves) in &mut all {
        for (valve, input) in valves.iter_mut().zip(&joins.program.node(node).fullest_way().inputs) {
            let stays = |entry: Entry| match input.source.ty {
                Some(_) => is_current(joins, &input.source, entry),
                None => joins.rows[RowId(entry.id)].tick <= entry.tick,
            };
            valve.cycles.retain(|&(entry, _)| stays(entry));
            for heap in [&mut valve.waiting, &mut valve.released] {
                heap.retain(|&Reverse((_, entry))| stays(entry));
                kept += heap.len();
            }
        }
    }
    joins.valves = all;
    kept
}

pub(super) fn bytes(joins: &Joins) -> usize {
    let of_one = |Valve { waiting, released, urgent, cycles }: &Valve| {
        (waiting.capacity() + released.capacity() + urgent.capacity()) * size_of::<Keyed>()
            + cycles.capacity() * size_of::<(Entry, u64)>()
    };
    joins.valves.values().flatten().map(of_one).sum()
}
