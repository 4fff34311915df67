//! What is known of each fact of one type, besides its value.

use alloc::vec::Vec;
use core::{iter, mem};

use super::{Array, Fields, FixedViews, NONE, Sharing, Tick, Verdicts};
use crate::{fact::RawHandle, recycle::Recycle};

/// One for each type and each collector.
pub type Tables = Sharing<Table, FixedViews>;

/// The records of one type's facts, by slot.
///
/// The facts form a list in order of age. A vacant slot is in no alpha memory, and has changed at [`Tick::NEVER`].
#[derive(Clone)]
pub struct Table {
    records: Array<Record>,
    /// The bits of the alpha memories after the first 64, in `extra_words` for each slot.
    extra_alphas: Vec<u64>,
    extra_words: usize,
    /// For each field, when it last changed in each slot, unless that was in the edit which the record holds. An edit
    /// of an earlier fact in a slot is from before the birth of this one, and so needs no clearing.
    edits: Vec<Vec<Edit>>,
    /// The fields that have such a column.
    edited: Fields,
    /// The stamp of the last edit of any fact.
    last_edit: u64,
    oldest: u32,
    youngest: u32,
    count: usize,
    /// The indexes of its facts that have been searched. No fact is filed in the others.
    pub indexes: Vec<u32>,
    /// The fields of their keys.
    pub keys: Fields,
    pub verdicts: Verdicts,
}

/// It is as long as a cache line, and has what a join reads at its start.
#[derive(Clone, Copy)]
#[repr(C)]
struct Record {
    /// A bit for each alpha memory that it is in.
    alphas: u64,
    born: Tick,
    /// Its last change in any field, or else its birth.
    changed: Tick,
    birth: u64,
    /// The stamp of its last change, and the first 32 of the fields in that.
    stamp: u64,
    last: u32,
    /// The first 32 of the fields that its alpha memories have yet to hear of. It is not 0 while the slot is staged,
    /// which outlasts its fact.
    news: u32,
    origin: u32,
    /// The rules that inserted it and last changed it, from 1.
    authors: [u16; 2],
    older: u32,
    younger: u32,
}

const VACANT: Record = Record {
    born: Tick::NEVER,
    changed: Tick::NEVER,
    alphas: 0,
    birth: 0,
    origin: 0,
    authors: [0; 2],
    older: NONE,
    younger: NONE,
    stamp: 0,
    last: 0,
    news: 0,
};

#[derive(Clone, Copy, Default)]
struct Edit {
    tick: Tick,
    stamp: u64,
}

/// The room that a table starts with.
const FIRST_SLOTS: usize = 16;

/// The bit of a record's news that is no field.
const STAGED: u32 = Fields::BORN.low();

/// No rule set that can be built has more rules than this can number.
#[inline]
fn number(rule: Option<u32>) -> u16 {
    rule.map_or(0, |rule| rule as u16 + 1)
}

impl Table {
    /// A table for a type with so many alpha memories.
    pub fn new(alphas: usize) -> Self {
        Self {
            records: Array::default(),
            extra_alphas: Vec::new(),
            extra_words: alphas.saturating_sub(1) / 64,
            edits: Vec::new(),
            edited: Fields::NONE,
            last_edit: 0,
            oldest: NONE,
            youngest: NONE,
            count: 0,
            indexes: Vec::new(),
            keys: Fields::NONE,
            verdicts: Verdicts::default(),
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        let edits: usize = self.edits.iter().map(Vec::capacity).sum();
        self.records.capacity() * size_of::<Record>()
            + self.extra_alphas.capacity() * 8
            + edits * size_of::<Edit>()
            + self.verdicts.bytes()
    }

    /// Makes room for a fact in each slot below this one, if it is to be had.
    #[inline]
    pub fn reserve(&mut self, slots: usize) -> bool {
        let more = slots.saturating_sub(self.records.len());
        slots <= self.records.len()
            || self.records.try_reserve(more.max(FIRST_SLOTS)).is_ok()
                && self
                    .extra_alphas
                    .try_reserve(self.records.capacity() * self.extra_words - self.extra_alphas.len())
                    .is_ok()
    }

    /// Makes the fact in a vacant slot the youngest. Gives whether that stages the slot.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn insert(&mut self, RawHandle { birth, origin, slot }: RawHandle, tick: Tick, author: Option<u32>) -> bool {
        let (older, authors) = (mem::replace(&mut self.youngest, slot), [number(author), 0]);
        let new = Record { born: tick, changed: tick, news: STAGED, birth, origin, authors, older, ..VACANT };
        if self.records.len() <= slot as usize {
            self.extend_to(slot);
        }
        let record = &mut self.records[slot];
        debug_assert!(record.born == Tick::NEVER);
        let was_staged = mem::replace(record, new).news != 0;
        match self.records.get_mut(older) {
            Some(older) => older.younger = slot,
            None => self.oldest = slot,
        }
        self.count += 1;
        !was_staged
    }

    /// Adds vacant slots a few at a time, so that memory is touched just before its use.
    #[inline(never)]
    fn extend_to(&mut self, slot: u32) {
        if self.records.is_empty() {
            self.records.reserve(FIRST_SLOTS);
        }
        let slots = (slot as usize + if self.records.len() < FIRST_SLOTS { 4 } else { FIRST_SLOTS })
            .min(self.records.capacity())
            .max(slot as usize + 1);
        self.records.resize(slots, VACANT);
        if self.extra_words > 0 {
            self.extra_alphas.reserve(self.records.capacity() * self.extra_words - self.extra_alphas.len());
            self.extra_alphas.resize(slots * self.extra_words, 0);
        }
    }

    /// Vacates the slot of a fact. Takes and gives the first word of its alpha memories, and leaves the others to the caller.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn remove(&mut self, slot: u32) -> u64 {
        let record = &mut self.records[slot];
        (record.born, record.changed) = (Tick::NEVER, Tick::NEVER);
        let (alphas, older, younger) = (mem::take(&mut record.alphas), record.older, record.younger);
        match self.records.get_mut(older) {
            Some(older) => older.younger = younger,
            None => self.oldest = younger,
        }
        match self.records.get_mut(younger) {
            Some(younger) => younger.older = older,
            None => self.youngest = older,
        }
        self.count -= 1;
        alphas
    }

    #[inline]
    pub fn handle(&self, slot: u32) -> Option<RawHandle> {
        let record = self.records.get(slot).filter(|record| record.born != Tick::NEVER)?;
        Some(RawHandle { birth: record.birth, origin: record.origin, slot })
    }

    #[inline]
    pub fn birth(&self, slot: u32) -> &u64 {
        &self.records[slot].birth
    }

    #[inline]
    pub fn next_younger(&self, slot: Option<u32>) -> Option<u32> {
        Some(slot.map_or(self.oldest, |slot| self.records[slot].younger)).filter(|&slot| slot != NONE)
    }

    #[inline]
    pub fn next_older(&self, slot: Option<u32>) -> Option<u32> {
        Some(slot.map_or(self.youngest, |slot| self.records[slot].older)).filter(|&slot| slot != NONE)
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        iter::successors(self.next_younger(None), |&slot| self.next_younger(Some(slot)))
    }

    #[inline]
    pub fn authors(&self, slot: u32) -> (Option<u32>, Option<u32>) {
        let [author, editor] = self.records[slot].authors;
        (u32::from(author).checked_sub(1), u32::from(editor).checked_sub(1))
    }

    #[inline]
    pub fn set_authors(&mut self, slot: u32, (author, editor): (Option<u32>, Option<u32>)) {
        self.records[slot].authors = [number(author), number(editor)];
    }

    /// Notes a change to these fields of a fact. If that stages the slot, gives the tick of the change before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn edit(&mut self, slot: u32, fields: Fields, tick: Tick, stamp: u64) -> Option<Tick> {
        let record = &mut self.records[slot];
        let (before, displaced, was_staged) =
            (Edit { tick: record.changed, stamp: record.stamp }, record.last & !fields.low(), record.news != 0);
        (record.changed, record.stamp, record.last) = (tick, stamp, fields.low());
        record.news |= fields.low() | STAGED;
        self.last_edit = self.last_edit.max(stamp);
        if displaced != 0 {
            self.set_aside(slot, Fields::of_low(displaced), before);
        }
        if fields.high() != Fields::NONE {
            self.set_aside(slot, fields.high(), Edit { tick, stamp });
        }
        (!was_staged).then_some(before.tick)
    }

    /// Outdates what was made from a fact by those who read a spare field among others. Its stamp stays, and it has no news.
    pub fn touch(&mut self, slot: u32, spare: Fields, reads: &Fields, tick: Tick) {
        let (stamp, news) = (self.stamp(slot, reads), self.records[slot].news);
        self.edit(slot, spare, tick, stamp);
        self.records[slot].news = news;
    }

    #[inline(never)]
    fn set_aside(&mut self, slot: u32, fields: Fields, edit: Edit) {
        self.edited = self.edited | fields;
        for column in fields.columns() {
            if self.edits.get(column).is_none_or(|edits| edits.len() <= slot as usize) {
                self.edits.resize(self.edits.len().max(column + 1), Vec::new());
                self.edits[column].resize(self.records.len(), Edit::default());
            }
            self.edits[column][slot as usize] = edit;
        }
    }

    /// The edits of these fields of a slot that were set aside.
    #[inline]
    fn edits(&self, slot: u32, fields: Fields) -> impl Iterator<Item = (usize, Edit)> {
        (fields & self.edited)
            .columns()
            .filter_map(move |column| Some((column, *self.edits[column].get(slot as usize)?)))
    }

    /// The last edit of each of these fields of a fact that has had one.
    fn own_edits(&self, slot: u32, fields: Fields) -> impl Iterator<Item = (usize, Edit)> {
        let Record { born, changed: tick, stamp, last, .. } = self.records[slot];
        let earlier = self.edits(slot, fields & !Fields::of_low(last)).filter(move |(_, edit)| edit.tick > born);
        earlier.chain((fields & Fields::of_low(last)).columns().map(move |column| (column, Edit { tick, stamp })))
    }

    /// What has become of the fact that a slot held at a tick.
    #[inline(always)]
    pub fn since(&self, slot: u32, tick: Tick) -> Since {
        match &self.records[slot] {
            record if record.changed <= tick => Since::Untouched,
            record if record.born <= tick => Since::Edited,
            _ => Since::Replaced,
        }
    }

    /// Whether a slot has held one fact since a tick, with no change in these fields.
    #[inline(always)]
    pub fn is_unchanged(&self, slot: u32, fields: &Fields, since: Tick) -> bool {
        let record = &self.records[slot];
        record.changed <= since
            || record.born <= since
                && record.last & fields.low() == 0
                && (!self.edited.meets(*fields) || self.was_unchanged(slot, fields, since))
    }

    #[inline(never)]
    fn was_unchanged(&self, slot: u32, fields: &Fields, since: Tick) -> bool {
        self.edits(slot, *fields).all(|(_, edit)| edit.tick <= since)
    }

    /// The tick of a fact's last change in these fields, or else of its birth.
    #[inline]
    pub fn last_change(&self, slot: u32, fields: Fields) -> Tick {
        let record = &self.records[slot];
        if record.changed == record.born {
            return record.born;
        }

        self.own_edits(slot, fields).map(|(_, edit)| edit.tick).fold(self.records[slot].born, Tick::max)
    }

    /// The stamp and bit of the last change to each of these fields of a fact, if it has had one.
    #[cfg(feature = "serde")]
    pub fn stamps(&self, slot: u32, fields: Fields) -> impl Iterator<Item = (u64, u32)> {
        self.own_edits(slot, fields & Fields::VALUES).map(|(column, edit)| (edit.stamp, Fields::bit_of(column)))
    }

    /// What has happened in a slot that was staged after a tick.
    #[inline]
    pub fn news(&self, slot: u32, since: Tick) -> News {
        let record = &self.records[slot];
        if record.born == Tick::NEVER {
            return News::Gone;
        }
        if record.born > since {
            return News::Born;
        }
        let low = Fields::of_low(record.news & !STAGED | record.last & Fields::SUPPORT.low());
        News::Changed(if self.edited.high() == Fields::NONE { low } else { low | self.high_news(slot, since) })
    }

    #[cold]
    fn high_news(&self, slot: u32, since: Tick) -> Fields {
        let edits = self.edits(slot, Fields::VALUES.high()).filter(|(_, edit)| edit.tick > since);
        edits.fold(Fields::NONE, |news, (column, _)| news | Fields::in_column(column))
    }

    #[inline]
    pub fn is_staged(&self, slot: u32) -> bool {
        self.records[slot].news != 0
    }

    /// Outdates all that was made from a slot, as if it had been vacated and filled again.
    #[inline]
    pub fn renew(&mut self, slot: u32, tick: Tick) {
        let record = &mut self.records[slot];
        (record.born, record.changed) = (tick, tick);
    }

    /// The stamp of a fact's last change in these fields, or else its birth.
    #[inline(always)]
    pub fn stamp(&self, slot: u32, fields: &Fields) -> u64 {
        let record = &self.records[slot];
        match record.changed == record.born {
            true => record.birth,
            false if record.last & fields.low() & Fields::VALUES.low() != 0 => record.stamp,
            false if !self.edited.meets(*fields) => record.birth,
            false => self.earlier_stamp(slot, fields),
        }
    }

    #[inline(never)]
    fn earlier_stamp(&self, slot: u32, fields: &Fields) -> u64 {
        let Record { born, birth, .. } = self.records[slot];
        let edits = self.edits(slot, *fields & Fields::VALUES).filter(|(_, edit)| edit.tick > born);
        edits.map(|(_, edit)| edit.stamp).fold(birth, u64::max)
    }

    /// An upper bound on the stamps of its facts.
    pub fn latest_stamp(&self) -> u64 {
        self.records.get(self.youngest).map_or(0, |youngest| youngest.birth.max(self.last_edit))
    }

    /// Notes that the alpha memories have heard all of a slot.
    #[inline]
    pub fn unstage(&mut self, slot: u32) {
        self.records[slot].news = 0;
    }

    /// How many words of [`alphas`](Self::alphas) a fact has.
    #[inline]
    pub fn words(&self) -> u32 {
        1 + self.extra_words as u32
    }

    /// The first word after this one in which a fact is in an alpha memory.
    #[inline]
    pub fn later_word_in_use(&self, slot: u32, word: u32) -> Option<u32> {
        let later = &self.extra_alphas[slot as usize * self.extra_words..][word as usize..self.extra_words];
        later.iter().position(|&bits| bits != 0).map(|at| word + 1 + at as u32)
    }

    /// One word of the bits of the alpha memories that a fact is in.
    #[inline(always)]
    pub fn alphas(&self, slot: u32, word: u32) -> u64 {
        match word {
            0 => self.records[slot].alphas,
            _ => self.extra_alphas[slot as usize * self.extra_words + word as usize - 1],
        }
    }

    #[inline(always)]
    pub fn alphas_mut(&mut self, slot: u32, word: u32) -> &mut u64 {
        match word {
            0 => &mut self.records[slot].alphas,
            _ => &mut self.extra_alphas[slot as usize * self.extra_words + word as usize - 1],
        }
    }

    /// Whether a fact is in the alpha memory with this bit.
    #[inline(always)]
    pub fn is_in(&self, slot: u32, bit: u32) -> bool {
        self.alphas(slot, bit / 64) >> (bit % 64) & 1 != 0
    }
}

/// What has become of a fact.
pub enum Since {
    Untouched,
    Edited,
    /// It is gone, or came only later.
    Replaced,
}

/// What has happened in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    Gone,
    Born,
    Changed(Fields),
}

impl Recycle for Table {
    fn empty(&mut self) {
        self.records.empty();
        self.extra_alphas.empty();
        self.indexes.clear();
        self.verdicts = Verdicts::default();
        (self.keys, self.last_edit) = (Fields::NONE, 0);
        self.edits.iter_mut().for_each(Vec::empty);
        (self.edited, self.oldest, self.youngest, self.count) = (Fields::NONE, NONE, NONE, 0);
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeSet;

    use super::*;

    fn insert(table: &mut Table, slot: u32, at: u64) {
        table.insert(RawHandle { birth: at, origin: 0, slot }, Tick(at), None);
    }

    #[test]
    fn a_change_outdates_only_what_read_its_field() {
        for [first, second] in [[0, 1], [40, 1], [0, 90]].map(|bits| bits.map(|bit: u32| (bit, Fields::new(1 << bit))))
        {
            let mut table = Table::new(1);
            insert(&mut table, 0, 1);
            table.unstage(0);
            assert_eq!(table.edit(0, first.1, Tick(3), 2), Some(Tick(1)));
            assert_eq!(table.edit(0, second.1, Tick(5), 3), None);
            assert!(table.is_unchanged(0, &first.1, Tick(3)) && table.is_unchanged(0, &second.1, Tick(5)));
            assert!(!table.is_unchanged(0, &first.1, Tick(2)) && !table.is_unchanged(0, &second.1, Tick(4)));
            assert_eq!(table.news(0, Tick(1)), News::Changed(first.1 | second.1));
            assert_eq!(BTreeSet::from_iter(table.stamps(0, Fields::VALUES)), [(2, first.0), (3, second.0)].into());
        }
    }

    #[test]
    fn a_fact_in_a_used_slot_is_young_and_has_no_past() {
        let mut table = Table::new(1);
        (0..3).for_each(|slot| insert(&mut table, slot, u64::from(slot) + 1));
        table.edit(0, Fields::new(1), Tick(4), 4);
        table.edit(0, Fields::FORM, Tick(5), 4);
        table.remove(0);
        assert!(!table.is_unchanged(0, &Fields::NONE, Tick(5)));
        insert(&mut table, 0, 6);
        assert!(!table.is_unchanged(0, &Fields::NONE, Tick(5)));
        assert_eq!((Vec::from_iter(table.slots()), table.stamps(0, Fields::VALUES).count()), (Vec::from([1, 2, 0]), 0));
    }

    #[test]
    fn a_type_may_have_many_alpha_memories() {
        let mut table = Table::new(200);
        (0..2).for_each(|slot| insert(&mut table, slot, 1));
        [0, 63, 64, 199].into_iter().for_each(|bit| *table.alphas_mut(1, bit / 64) |= 1 << (bit % 64));
        let bits = |slot| Vec::from_iter((0..200).filter(|&bit| table.is_in(slot, bit)));
        assert_eq!((bits(0), bits(1)), (Vec::new(), Vec::from([0, 63, 64, 199])));
    }
}
