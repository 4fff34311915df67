//! Joins on an ordered index. Their rows are ordered too, so that a new entry meets only those that it may fit.

use alloc::vec::Vec;
use core::mem;

use super::{
    Code, Cycle, Network, Stop,
    join::Lookup,
    storage::{HIGH, LOW, Place, Side},
};
use crate::{
    compare::Order,
    plan::{Bound, Join, Kind, Mode, Probe, Range},
    program::{Linked, bucket, choice, port},
};

impl Bound {
    #[inline]
    pub(super) fn admits(&self, code: &mut dyn Code, network: &Network, row: u32, value: u32) -> bool {
        match Order::from_leaf(code.call(self.order, network, row, value)) {
            Order::Unknown => true,
            Order::Equal => self.inclusive,
            order => (order == Order::Greater) == self.above,
        }
    }

    /// The way from the bound to the entries that it admits, and from a row to those that admit fewer.
    #[inline]
    pub(super) fn side(&self) -> Side {
        if self.above { HIGH } else { LOW }
    }
}

impl Cycle<'_> {
    /// Joins a new entry of an ordered index with the rows that are already in its bucket.
    pub(super) fn join_ordered_entry(&mut self, node: &Linked, entry: u32, bucket: u32) -> Result<(), Stop> {
        let &Kind::Join(Join { mode, probes: [.., probe @ Probe { range: Some(range), .. }] }) =
            self.network.program.kind(node.id)
        else {
            unreachable!("an ordered index serves the last probe of one join")
        };
        let lookup = Lookup { node, mode, probe, index: self.index_of(probe) };
        let mut hits = mem::take(&mut self.network.scratch.hits);
        hits.clear();
        let tried = self.find_rows(lookup, range, self.network.entry_value(lookup.index, entry), bucket, &mut hits);
        self.network.tested(node.id, tried);
        match mode {
            Mode::Absent | Mode::Present => {
                self.network.make_room(node, hits.len())?;
                for &port in &hits {
                    self.network.show_in_room(node, port, mode == Mode::Present);
                    self.network.arena.list(port, entry + port::DECIDES);
                }
            }
            Mode::First => hits.iter().for_each(|&port| self.network.pend(port)),
            Mode::Each | Mode::Derive => self.combine(lookup, hits.iter().map(|&port| (port, entry)))?,
        }
        self.network.scratch.hits = hits;
        Ok(())
    }

    /// Adds to `hits` the ports of the rows that a new entry is a match for. Gives how many it tried.
    fn find_rows(&mut self, lookup: Lookup<'_>, range: &Range, value: u32, bucket: u32, hits: &mut Vec<u32>) -> u64 {
        let Lookup { mode, probe, .. } = lookup;
        let (network, code, outwards) = (&*self.network, &mut *self.code, 1 - range.from.side());
        let admits = |port| range.from.admits(code, network, network.row_of(port), value);
        let mut next = network.arena.seek(bucket + bucket::ROWS, outwards, admits);
        if let Some(nearest) = next.filter(|_| range.to.is_some()) {
            self.mark_windows(range, nearest);
        }
        let mut tried = 0;
        while let Some(port) = next {
            let row = self.network.row_of(port);
            next = self.network.arena.step(port, outwards);
            tried += 1;
            if range.to.as_ref().is_some_and(|to| !to.admits(self.code, self.network, row, value)) {
                next = next.filter(|_| self.network.arena[port + port::REACHES_FURTHEST] == 0);
            } else if let Some(held) = self.held_before(probe, range, mode, port, value) {
                // Every row further out admits `held` too, and so does no better with the new entry.
                let is_ordered = Order::from_leaf(self.call(range.from.order, row, value)) != Order::Unknown;
                if is_ordered && range.same.is_some_and(|same| self.call(same, held, value) != 0) {
                    break;
                }
            } else if probe.test.is_none_or(|test| self.call(test, row, value) == 0) {
                hits.push(port);
            }
        }
        tried
    }

    /// The entry that a row has taken as its first, if that comes before the new `value`.
    fn held_before(&mut self, probe: &Probe, range: &Range, mode: Mode, port: u32, value: u32) -> Option<u32> {
        let Kind::Index { order: Some(order), .. } = *self.network.program.kind(probe.index) else { return None };
        let held = (mode == Mode::First).then(|| self.network.held(port))??;
        (Order::from_leaf(self.call(order, held, value)).is_less() == range.from.above).then_some(held)
    }

    /// Gives a row a token for the entry that now comes first, in place of any other.
    pub(super) fn choose(&mut self, Lookup { node, index, .. }: Lookup<'_>, port: u32, entry: u32) -> Result<(), Stop> {
        let network = &mut *self.network;
        let value = network.entry_value(index, entry);
        if network.held(port) != Some(value) {
            network.make_room(node, 1)?;
            let new = network.extend(node, port, Some(entry - index.port), value);
            network.arena[new + choice::PORT] = port;
            let old = mem::replace(&mut network.arena[port + port::OUTPUT], new);
            if old != 0 {
                network.arena[old + choice::PORT] = 0;
                network.delete(old);
            }
        }
        Ok(())
    }

    /// Where a row belongs among those of its bucket.
    #[inline]
    pub(super) fn place_row(&mut self, range: &Range, row: u32, bucket: u32) -> Place {
        let (network, code) = (&*self.network, &mut *self.code);
        let before = |other| Order::from_leaf(code.call(range.rows, network, row, network.row_of(other))).is_less();
        network.arena.place(bucket + bucket::ROWS, before)
    }
}

/// With two bounds a row has a window. Windows mostly slide, so that one which begins later ends no sooner, and a
/// search can then stop at the first that has closed. Rows are marked for that, from the outermost inwards, and only
/// once an entry has passed their first bound, since the second must not be computed ahead of it.
impl Cycle<'_> {
    fn mark_windows(&mut self, range: &Range, nearest: u32) {
        let (inwards, arena) = (range.from.side(), &self.network.arena);
        let rows = core::iter::successors(Some(nearest), |&port| arena.step(port, 1 - inwards));
        let mut next = rows.take_while(|port| arena[port + port::REACHES_FURTHEST] == 0).last();
        while let Some(port) = next.filter(|&port| self.reaches_as_far_as_the_next(range, port)) {
            self.network.arena[port + port::REACHES_FURTHEST] = 1;
            next = self.network.arena.step(port, inwards).filter(|_| port != nearest);
        }
    }

    fn reaches_as_far_as_the_next(&mut self, range: &Range, port: u32) -> bool {
        let next = self.network.arena.step(port, 1 - range.from.side());
        next.is_none_or(|next| self.reaches_as_far(range, port, next))
    }

    fn reaches_as_far(&mut self, range: &Range, port: u32, other: u32) -> bool {
        let Some((to, ends)) = range.to.as_ref().zip(range.ends) else { return false };
        match Order::from_leaf(self.call(ends, self.network.row_of(port), self.network.row_of(other))) {
            Order::Unknown => false,
            order => order == Order::Equal || order.is_less() == to.above,
        }
    }

    /// Keeps the marks true for a row that is about to take a place among the others. This runs user code, so it comes
    /// while the row is still pending.
    pub(super) fn admit_window(&mut self, index: &Linked, range: &Range, port: u32, bucket: u32, place: Place) {
        let (network, inwards) = (&*self.network, range.from.side());
        let is_marked = |network: &Network, port: u32| network.arena[port + port::REACHES_FURTHEST] != 0;
        let mut inner = network.arena.beside(place, inwards).filter(|&inner| is_marked(network, inner));
        let (outer, last) =
            (network.arena.beside(place, 1 - inwards), network.arena.end(bucket + bucket::SORTED_ENTRIES, inwards));
        let fits = inner.zip(last).is_some_and(|(inner, last)| {
            range.from.admits(self.code, self.network, self.network.row_of(port), self.network.entry_value(index, last))
                && outer.is_none_or(|outer| self.reaches_as_far(range, port, outer))
                && self.reaches_as_far(range, inner, port)
        });
        let network = &mut *self.network;
        network.arena[port + port::REACHES_FURTHEST] = fits.into();
        while let Some(marked) = inner.filter(|_| !fits) {
            network.arena[marked + port::REACHES_FURTHEST] = 0;
            inner = network.arena.step(marked, inwards).filter(|&inner| is_marked(network, inner));
        }
    }
}

impl Network {
    /// The entry that a row has taken as its first.
    fn held(&self, port: u32) -> Option<u32> {
        let (output, shape) = (self.arena[port + port::OUTPUT], self.program.node(self.arena.consumer(port)));
        (output != 0).then(|| self.arena[output + shape.row + shape.width - 1])
    }

    /// Has the row that made a token look for another first entry.
    pub(super) fn lose_choice(&mut self, token: u32) {
        let port = self.arena[token + choice::PORT];
        if port != 0 {
            self.arena[port + port::OUTPUT] = 0;
            self.pend(port);
        }
    }
}
