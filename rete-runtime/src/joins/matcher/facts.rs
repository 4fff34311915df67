//! Keeps each fact's record as it comes, changes and goes.

use crate::{
    fact::{Differences, Mask, RawHandle},
    joins::{
        Joins, index, infer, life,
        limits::CACHED,
        recall::{self, Subject},
        store::{Fields, Tick},
    },
    matcher::{Event, FactRef, Facts, Journal},
    plan::Plan,
    recycle::make_room,
};

impl Facts for Joins {
    #[inline]
    fn plan(&self) -> &'static Plan {
        self.program.plan.plan
    }

    #[inline]
    fn reserve(&mut self, ty: u32, more: usize, slots: usize) -> bool {
        self.tables[ty].reserve(slots)
            && (!self.program.types[ty].is_inferable || self.inferences.reserve(ty, slots))
            && make_room(&mut self.news.staged, more)
    }

    #[inline(always)]
    fn add(&mut self, fact: FactRef, author: Option<u32>) -> RawHandle {
        self.start();
        let (handle, is_staged) = life::begin(self, fact, author);
        if is_staged {
            self.news.staged.push((fact, Tick::START));
        }
        if self.program.publish.is_some() {
            infer::state(self, fact, true);
        }
        handle
    }

    fn state(&mut self, fact: FactRef, author: Option<u32>) -> RawHandle {
        let Some(handle) = self.handle(fact) else { return self.add(fact, author) };
        if !self.is_stated(fact) {
            self.tables[fact.ty].set_authors(fact.slot, (author, None));
            infer::state(self, fact, false);
        }
        handle
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(&mut self, fact: FactRef, Differences { values, forms }: Differences, editor: Option<u32>) {
        let ty = &self.program.types[fact.ty];
        let fields =
            Fields::new(values & ty.fields) | if forms & ty.retested == 0 { Fields::NONE } else { Fields::FORM };
        if values != 0 {
            let table = &mut self.tables[fact.ty];
            // A fact that is changed from outside is stated anew.
            table.set_authors(fact.slot, (editor.and(table.authors(fact.slot).0), editor));
            self.clocks.stamp += 1;
            life::announce(self, fact, Event::Changed);
        }
        if fields != Fields::NONE {
            recall::before_change(self, Subject::Slot(fact), fields);
            self.inferences.revisions += u64::from(ty.is_premise);
            let since = self.tables[fact.ty].edit(fact.slot, fields, self.tick.advance(), self.clocks.stamp);
            if let Some(since) = since {
                self.news.staged.push((fact, since));
            }
            (self.outdated, self.is_settled) = (self.tick, false);
        }
    }

    #[inline(always)]
    fn retract(&mut self, fact: FactRef) -> bool {
        let stays = self.program.publish.is_some() && infer::unstate(self, fact);
        if !stays {
            life::end(self, fact);
        }
        !stays
    }

    #[inline]
    fn handle(&self, fact: FactRef) -> Option<RawHandle> {
        self.tables.get(fact.ty)?.handle(fact.slot)
    }

    #[inline]
    fn is_visible(&self, fact: FactRef) -> bool {
        self.handle(fact).is_some() && !self.inferences.is_hidden(fact)
    }

    #[inline]
    fn is_stated(&self, fact: FactRef) -> bool {
        self.handle(fact).is_some() && self.inferences.is_stated(fact)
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
        self.tables.get(ty).map_or(0, |table| table.count() - self.inferences.hidden(ty))
    }

    #[inline]
    fn fact_count(&self) -> usize {
        let types = self.plan().types.iter().zip(0..);
        match self.program.publish {
            None => self.fact_count,
            Some(_) => types.filter(|(ty, _)| !ty.goal).map(|(_, ty)| self.count(ty)).sum(),
        }
    }

    #[inline]
    fn read_ahead(&self, fact: FactRef) {
        if self.fact_count > CACHED {
            index::read_ahead(self, fact);
        }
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
