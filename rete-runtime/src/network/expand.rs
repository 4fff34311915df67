//! The nodes that look at one row at a time: filters, `for`, timers and the branches of a union.

use super::{Cycle, Network, Stop, storage::LOW};
use crate::{
    element::Element,
    plan::Leaf,
    program::{Linked, port, tree},
};

impl Cycle<'_> {
    #[inline(never)]
    pub(super) fn filter(&mut self, node: &Linked, test: Leaf) -> Result<(), Stop> {
        while let Some(port) = self.network.next_pending(node) {
            self.network.tested(node.id, 1);
            if self.call(test, port - node.port_to_row, 0) == 0 {
                self.network.make_room(node, 1)?;
                self.network.pass_on(node, port);
            }
            self.network.arena.withdraw(port);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn unroll(&mut self, node: &Linked, list: Leaf) -> Result<(), Stop> {
        while let Some(port) = self.network.next_pending(node) {
            let count = self.call(list, port - node.port_to_row, 0);
            self.network.make_room(node, usize::try_from(count).unwrap_or(usize::MAX))?;
            let network = &mut *self.network;
            for element in self.code.values().elements() {
                let (new, inherited) = (network.spawn(node, &[port - node.port]), node.width - Element::WIDTH as u32);
                network.arena.copy(port - node.port_to_row, new + node.row, inherited);
                network.arena.write(new + node.row + inherited, element.to_words());
            }
            self.network.arena.withdraw(port);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn time(&mut self, node: &Linked, start: Leaf, end: Option<Leaf>) -> Result<(), Stop> {
        let (now, timers) = (self.network.clocks.now, self.network.program.timers);
        while let Some(port) = self.network.next_pending(node) {
            let row = port - node.port_to_row;
            let (start, end) = (self.call(start, row, 0), end.map(|end| self.call(end, row, 0)));
            let is_over = end.is_some_and(|end| end <= now.max(start));
            self.network.show(node, port, start <= now && !is_over)?;
            self.network.arena.withdraw(port);
            if let Some(deadline) = if start > now { Some(start) } else { end }.filter(|_| !is_over) {
                let arena = &mut self.network.arena;
                arena.set_long(port + port::DEADLINE, deadline);
                let place = arena.place(timers, |other| deadline < arena.long(other + port::DEADLINE));
                self.network.arena.sort(port, timers, place);
            }
        }
        Ok(())
    }
}

impl Network {
    #[inline(never)]
    pub(super) fn unite(&mut self, node: &Linked, union: &Linked) -> Result<(), Stop> {
        while let Some(port) = self.next_pending(node) {
            self.make_room(union, 1)?;
            self.begin(union, port - node.port, port);
            self.arena.withdraw(port);
        }
        Ok(())
    }

    pub(crate) fn next_deadline(&self) -> Option<u64> {
        self.arena.end(self.program.timers, LOW).map(|port| self.arena.long(port + port::DEADLINE))
    }

    /// How many matches wait for a deadline.
    pub(crate) fn deadlines(&self) -> u64 {
        self.arena[self.program.timers + tree::COUNT].into()
    }

    /// The first rule that uses the timer with the next deadline, of which there has to be one.
    pub(crate) fn rule_of_next_deadline(&self) -> u32 {
        let port = self.arena.end(self.program.timers, LOW).expect("a deadline is pending");
        self.user_of(self.arena.consumer(port))
    }

    /// Sets the clock, and has the timers that it passes look at it.
    pub(crate) fn advance(&mut self, now: u64) {
        self.clocks.now = now;
        while let Some(port) = self.arena.end(self.program.timers, LOW)
            && self.arena.long(port + port::DEADLINE) <= now
        {
            self.pend(port);
        }
    }
}
