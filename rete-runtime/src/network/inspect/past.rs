//! What a network knows that cannot be worked out again from the values of its facts: when each fact
//! came and changed, and which matches have fired. It is given and taken in terms of births alone.

use alloc::{collections::BTreeMap, vec::Vec};

use crate::{
    fact::{RawHandle, VARIANT_BIT},
    network::{Clocks, Cycle, Event, Memo, Network, Stop},
    plan::{Effect, Kind},
    program::{Outlet, edit, fact, state, token},
};

/// The network's side of one fact.
pub(crate) struct Life {
    pub ty: u32,
    pub handle: RawHandle,
    pub stated: bool,
    /// The rules whose actions inserted it, and last changed it.
    pub authors: (Option<u32>, Option<u32>),
    /// The stamp and bit of each field that has changed, oldest first.
    pub changes: Vec<(u64, u32)>,
}

impl Cycle<'_> {
    /// What each rule has to remember, if anything. The network must be settled.
    pub fn memos(&mut self) -> Result<BTreeMap<u32, Vec<Memo>>, Stop> {
        let memos = self.network.memos();
        // Restoring has to match these rules in full, so whatever would stop that stops this.
        self.bring_up(memos.keys().copied(), false)?;
        Ok(memos)
    }
}

impl Network {
    pub(crate) fn life(&self, fact: u32) -> Life {
        Life {
            ty: self.type_of(fact),
            handle: self.handle_of(fact),
            stated: self.is_stated(fact),
            authors: self.authors(fact),
            changes: self.dated_changes(fact),
        }
    }

    fn dated_changes(&self, fact: u32) -> Vec<(u64, u32)> {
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

    /// Adds facts, oldest first, to an empty network. One that is not stated stays if the next
    /// settling infers it.
    pub(crate) fn reinstate(&mut self, lives: &[Life], clocks: Clocks) {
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

    pub(crate) fn journal(&self, ty: u32) -> Option<&BTreeMap<RawHandle, Event>> {
        self.tables[ty as usize].journal.as_ref()
    }

    pub(crate) fn journal_mut(&mut self, ty: u32) -> &mut Option<BTreeMap<RawHandle, Event>> {
        &mut self.tables[ty as usize].journal
    }

    /// Sets how often a rule has fired, and the number of its last firing.
    pub(crate) fn set_firings(&mut self, rule: u32, times: u64, last: u64) {
        if times > 0 {
            let sink = self.sink_of(rule);
            self.reconsider(sink);
            self.arena.set_long(sink.state + state::TIMES_FIRED, times);
            self.arena.set_long(sink.state + state::LAST_FIRED, last);
        }
    }

    /// Sets the focus. Of the `#[auto_focus]` rules with a match, only the new ones add to it.
    pub(crate) fn refocus(&mut self, focus: Vec<u32>, is_new: impl Fn(u32) -> bool) {
        self.focus = focus;
        for (index, rule) in (0..).zip(self.program.plan.rules) {
            if matches!(rule.effect, Effect::Act(_)) && is_new(index) {
                self.attract(self.sink_of(index));
            }
        }
        self.follow_attraction();
    }

    fn memos(&self) -> BTreeMap<u32, Vec<Memo>> {
        let (program, mut memos) = (self.program, BTreeMap::<u32, Vec<Memo>>::new());
        let mut add = |rule: u32, memo: Memo| memos.entry(rule).or_default().push(memo);
        for token in self.every_token() {
            for &Outlet { offset, consumer, .. } in &program.node(self.arena[token + token::NODE]).outlets {
                let sink = program.node(consumer);
                if matches!(program.kind(consumer), Kind::Sink { .. }) {
                    self.memo_of(sink, token + offset).into_iter().for_each(|memo| add(sink.listing.rule, memo));
                }
            }
        }
        self.memos_of_marks().for_each(|(rule, memo)| add(rule, memo));
        for &rule in self.disabled.keys() {
            self.recall_of(rule).iter().flat_map(|recall| &recall.memos).for_each(|memo| add(rule, memo.clone()));
        }
        memos
    }
}
