//! The network's history, as snapshots give and take it.

use alloc::{collections::BTreeMap, vec::Vec};

use crate::{
    fact::VARIANT_BIT,
    matcher::{Clocks, FactRef, Life, Memo, Memos, Past, Recall},
    network::{Cycle, Network, Stop},
    plan::{Effect, Kind},
    program::{Outlet, edit, fact, state, token},
};

impl Cycle<'_> {
    /// What each rule has to remember, if anything. The network must be settled.
    pub fn memos(&mut self) -> Result<BTreeMap<u32, Memos>, Stop> {
        let memos = self.network.memos()?;
        // Restoring has to match these rules in full, so whatever would stop that stops this.
        self.bring_up(memos.keys().copied(), false)?;
        Ok(memos)
    }
}

impl Past for Network {
    fn dated_changes(&self, fact: FactRef) -> Vec<(u64, u32)> {
        let fact = self.token_at(fact);
        let ty = &self.program.plan.types[self.type_of(fact) as usize];
        let bits = (0..(ty.fields.len() + ty.nested.len()) as u32).chain([VARIANT_BIT]);
        let dates = self.edits(fact).flat_map(|edit| {
            let (stamp, fields) = (self.arena.long(edit + edit::STAMP), self.arena.wide(edit + edit::FIELDS));
            bits.clone().filter(move |bit| fields >> bit & 1 != 0).map(move |bit| (stamp, bit))
        });
        let mut changes: Vec<_> = dates.collect();
        changes.sort_unstable();
        changes
    }

    fn date_changes(&mut self) {
        self.keeps_edits = true;
    }

    fn reinstate(&mut self, lives: &[Life], clocks: Clocks) {
        self.start();
        let origin = self.origin;
        self.clocks = clocks;
        for life in lives {
            (self.clocks.stamp, self.origin) = (life.handle.birth - 1, life.handle.origin);
            let fact = self.state(life.ty, life.handle.slot, None);
            for &(stamp, bit) in &life.changes {
                self.clocks.stamp = stamp - 1;
                self.change(fact, 1 << bit, None);
            }
            self.arena[fact + fact::AUTHOR] = life.authors.0.map_or(0, |rule| rule + 1);
            self.arena[fact + fact::EDITOR] = life.authors.1.map_or(0, |rule| rule + 1);
            if !life.stated {
                self.retract(fact);
            }
        }
        (self.clocks, self.origin) = (clocks, origin);
    }

    fn recall_of(&self, rule: u32) -> Option<&Recall> {
        self.recall_of(rule)
    }

    fn recall(&mut self, rule: u32, recall: Recall) {
        self.open_recall(self.sink_of(rule), recall);
    }

    fn set_firings(&mut self, rule: u32, (times, last): (u64, u64)) {
        if times > 0 {
            let sink = self.sink_of(rule);
            self.reconsider(sink);
            self.arena.set_long(sink.state + state::TIMES_FIRED, times);
            self.arena.set_long(sink.state + state::LAST_FIRED, last);
        }
    }

    fn refocus(&mut self, focus: Vec<u32>, is_new: &dyn Fn(u32) -> bool) {
        self.focus = focus;
        for (index, rule) in (0..).zip(self.program.plan.rules) {
            if matches!(rule.effect, Effect::Act(_)) && is_new(index) {
                self.attract(self.sink_of(index));
            }
        }
        self.follow_attraction();
    }
}

impl Network {
    fn memos(&self) -> Result<BTreeMap<u32, Memos>, Stop> {
        let (program, mut memos) = (self.program, BTreeMap::<u32, Memos>::new());
        let mut add = |rule: u32, memo: &Memo| {
            memos
                .entry(rule)
                .or_default()
                .add(&memo.name, memo.fate)
                .then_some(())
                .ok_or(Stop::Memory(self.rule(rule).end))
        };
        for token in self.every_token() {
            for &Outlet { offset, consumer, .. } in &program.node(self.arena[token + token::NODE]).outlets {
                let sink = program.node(consumer);
                if matches!(program.kind(consumer), Kind::Sink { .. }) {
                    self.memo_of(sink, token + offset).iter().try_for_each(|memo| add(sink.listing.rule, memo))?;
                }
            }
        }
        self.memos_of_marks().try_for_each(|(rule, memo)| add(rule, &memo))?;
        for rule in self.disabled.rules() {
            self.recall_of(rule).iter().flat_map(|recall| &recall.memos).try_for_each(|memo| add(rule, memo))?;
        }
        Ok(memos)
    }
}
