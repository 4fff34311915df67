//! Keeps each fact's record as it comes, changes and goes.

use crate::{
    fact::{Differences, Mask, RawHandle},
    joins::{
        Joins, alpha,
        recall::{self, Premise},
        store::{Fields, Tick},
    },
    matcher::{Event, FactRef, Facts, Journal},
    plan::Plan,
};

impl Facts for Joins {
    #[inline]
    fn plan(&self) -> &'static Plan {
        self.program.plan.plan
    }

    #[inline]
    fn reserve(&mut self, ty: u32, more: usize, slots: usize) -> bool {
        self.tables[ty].reserve(slots) && self.news.staged.try_reserve(more).is_ok()
    }

    #[inline(always)]
    fn add(&mut self, fact: FactRef, author: Option<u32>) -> RawHandle {
        self.start();
        self.clocks.stamp += 1;
        let handle = RawHandle { birth: self.clocks.stamp, origin: self.settings.origin, slot: fact.slot };
        if self.tables[fact.ty].insert(handle, self.tick.advance(), author) {
            self.news.staged.push((fact, Tick::START));
        }
        (self.fact_count, self.is_settled) = (self.fact_count + 1, false);
        announce(self, fact, Event::Added);
        handle
    }

    fn state(&mut self, fact: FactRef, author: Option<u32>) -> RawHandle {
        self.handle(fact).unwrap_or_else(|| self.add(fact, author))
    }

    #[inline(always)]
    fn write(&mut self, fact: FactRef, Differences { values, forms }: Differences, editor: Option<u32>) {
        let ty = &self.program.types[fact.ty];
        let fields =
            Fields::new(values & ty.fields) | if forms & ty.retested == 0 { Fields::NONE } else { Fields::FORM };
        if values != 0 {
            let table = &mut self.tables[fact.ty];
            // A fact that is changed from outside is stated anew.
            table.set_authors(fact.slot, (editor.and(table.authors(fact.slot).0), editor));
            self.clocks.stamp += 1;
            announce(self, fact, Event::Changed);
        }
        if fields != Fields::NONE {
            recall::before_change(self, Premise::Fact(fact), fields);
            let since = self.tables[fact.ty].edit(fact.slot, fields, self.tick.advance(), self.clocks.stamp);
            if let Some(since) = since {
                self.news.staged.push((fact, since));
            }
            (self.outdated, self.is_settled) = (self.tick, false);
        }
    }

    #[inline(always)]
    fn retract(&mut self, fact: FactRef) -> bool {
        announce(self, fact, Event::Removed);
        recall::before_retraction(self, fact);
        let members = self.tables[fact.ty].remove(fact.slot);
        alpha::withdraw(self, fact, members);
        self.fact_count -= 1;
        self.garbage.debt += 1;
        (self.outdated, self.is_settled) = (self.tick, false);
        true
    }

    #[inline]
    fn handle(&self, fact: FactRef) -> Option<RawHandle> {
        self.tables.get(fact.ty)?.handle(fact.slot)
    }

    #[inline]
    fn holds(&self, ty: u32, handle: RawHandle) -> bool {
        self.handle(FactRef { ty, slot: handle.slot }) == Some(handle)
    }

    #[inline]
    fn is_visible(&self, fact: FactRef) -> bool {
        self.handle(fact).is_some()
    }

    #[inline]
    fn is_stated(&self, fact: FactRef) -> bool {
        self.handle(fact).is_some()
    }

    fn authors(&self, fact: FactRef) -> (Option<u32>, Option<u32>) {
        self.tables[fact.ty].authors(fact.slot)
    }

    #[inline]
    fn next_younger(&self, ty: u32, slot: Option<u32>) -> Option<u32> {
        self.tables.get(ty)?.next_younger(slot)
    }

    #[inline]
    fn count(&self, ty: u32) -> usize {
        self.tables.get(ty).map_or(0, |table| table.count())
    }

    #[inline]
    fn fact_count(&self) -> usize {
        self.fact_count
    }

    #[inline]
    fn retested_fields(&self, ty: u32) -> Mask {
        self.program.types[ty].retested
    }

    fn journal(&mut self, ty: u32) -> &mut Journal {
        self.settings.journals.resize(self.program.types.len(), Journal::default());
        &mut self.settings.journals[ty as usize]
    }
}

/// Tells the journal and a recording what happens to a fact.
#[inline(always)]
fn announce(joins: &mut Joins, fact: FactRef, event: Event) {
    joins.settings.meter.touch(fact);
    if !joins.settings.journals.is_empty() {
        record(joins, fact, event);
    }
}

#[inline(never)]
fn record(joins: &mut Joins, fact: FactRef, event: Event) {
    if let Some(handle) = joins.tables[fact.ty].handle(fact.slot) {
        joins.settings.journals[fact.ty as usize].record(handle, event);
    }
}
