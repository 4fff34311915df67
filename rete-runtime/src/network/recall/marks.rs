//! The marks that keep a rule from firing. A mark is a token whose parents are a match's facts and groups, so it
//! outlives changes to them and goes when one of them does.
//!
//! `#[once]` leaves one at each firing. Any other rule has one only for a match that fired before the rule was
//! edited and does not hold yet, and uses it up when the match comes.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};
use core::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{Cause, Fate, Memo, name::Name};
use crate::{
    hash::widen,
    network::{Network, sink::SPENT},
    plan::{NodeId, Part},
    program::{Filler, Linked, Slot, View, fact, mark, token, word},
    recycle::Recycle,
};

#[derive(Clone, Default)]
pub(in crate::network) struct Marks {
    table: HashTable<u32>,
    /// For a sink, the views besides its own lasting one in which its marks are compared.
    views: BTreeMap<NodeId, Vec<View>>,
    /// The matches of `#[once]` rules with an `either`, each under the hash that its mark would have.
    siblings: BTreeSet<(u32, u32)>,
}

impl Marks {
    pub fn clear(&mut self) {
        self.table.empty();
        self.views.clear();
        self.siblings.clear();
    }
}

/// The address that, taken as a token, has a fact's marks for its children.
#[inline]
pub(in crate::network) fn keeper_of_marks(fact: u32) -> u32 {
    fact + fact::MARKS - token::CHILD
}

#[inline]
fn seen_in(view: &View, word: impl Fn(usize) -> u64) -> impl Iterator<Item = u64> {
    view.iter().map(move |&at| word(at)).filter(|&word| word != word::ABSENT)
}

impl Network {
    #[inline]
    fn hash_of_mark(&self, sink: &Linked, view: &View, name: &[u64]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write_u32(sink.id);
        seen_in(view, |at| name[at]).for_each(|word| hasher.write_u64(word));
        hasher.finish() as u32
    }

    /// The marks that stand for the match with this name.
    #[inline]
    pub(super) fn marks_for<'a>(&'a self, sink: &'a Linked, name: &'a [u64]) -> impl Iterator<Item = u32> {
        let (others, start) = (self.marks.views.get(&sink.id).into_iter().flatten(), self.program.node(sink.marks).row);
        [&sink.naming.lasting].into_iter().chain(others).zip(0..).flat_map(move |(view, number)| {
            let is_it = move |&mark: &u32| {
                let word = |at: usize| self.arena.long(mark + start + mark::NAME + 2 * at as u32);
                self.arena[mark + token::NODE] == sink.marks
                    && self.arena[mark + start + mark::VIEW] == number
                    && seen_in(view, word).eq(seen_in(view, |at| name[at]))
                    && (number == 0
                        || !self.adds_new_fact(sink, word, name, self.arena.long(mark + start + mark::SINCE)))
            };
            self.marks.table.iter_hash(widen(self.hash_of_mark(sink, view, name))).copied().filter(is_it)
        })
    }

    /// Whether a pattern that the rule did not have for the name `old` holds a fact that was born after `since`.
    /// One of a backward type comes only once the pattern asks for it, and so does not count.
    pub(super) fn adds_new_fact(&self, sink: &Linked, old: impl Fn(usize) -> u64, name: &[u64], since: u64) -> bool {
        let is_forward = |ty: u32| !self.program.plan.types[ty as usize].backward;
        let mut slots = sink.naming.slots.iter().filter(|slot| slot.filler.ty().is_some_and(is_forward));
        slots.any(|slot| old(slot.at) == word::ANY && name[slot.at] > since)
    }

    /// Whether some mark of a rule has no word for a slot.
    pub(super) fn is_open_in_marks(&self, sink: &Linked, slot: &Slot) -> bool {
        self.marks.views.get(&sink.id).is_some_and(|views| views.iter().any(|view| !view.contains(&slot.at)))
    }

    #[inline]
    pub(in crate::network) fn is_marked(&self, sink: &Linked, name: &[u64]) -> bool {
        self.marks_for(sink, name).next().is_some()
    }

    /// Records that a `#[once]` rule has fired on the match with this port.
    pub(in crate::network) fn mark(&mut self, sink: &Linked, port: u32) {
        let (name, mut parents) = (self.name_of(sink, port), SmallVec::<[u32; 8]>::new());
        self.fillings(sink, port, &mut |filling| match *filling.part {
            _ if !filling.leads => {}
            Part::Fact { column, ty, .. } => {
                parents.push(keeper_of_marks(self.fact_token(ty, self.cell(filling.row, column))))
            }
            Part::Group { .. } => parents.push(name[filling.slot.at + word::TOKEN] as u32),
            _ => {}
        });
        let hash = self.hash_of_mark(sink, &sink.naming.lasting, &name);
        self.put_mark(sink, &name, &parents, (hash, 0), 0);
        if sink.naming.has_either {
            self.retire_siblings(sink, hash);
        }
    }

    /// Makes a mark that has no word in some slots, or knows an element by its position or a group by its key.
    pub(super) fn put_vague_mark(&mut self, sink: &Linked, name: &[u64], parents: &[u32], since: u64) {
        let telling = |&at: &usize| {
            let slot = sink.naming.slots.iter().rfind(|slot| slot.at <= at)?;
            match (name[at], slot.filler) {
                (word::UNKNOWN, Filler::Element) => Some(at + word::PLACE),
                (word::UNKNOWN, Filler::Group(_)) => Some(slot.at),
                (word::UNKNOWN | word::ANY, _) => None,
                _ => Some(at),
            }
        };
        let view: View = sink.naming.lasting.iter().filter_map(telling).collect();
        let (hash, mut number) = (self.hash_of_mark(sink, &view, name), 0);
        if view != sink.naming.lasting {
            let views = self.marks.views.entry(sink.id).or_default();
            number = 1 + views.iter().take_while(|&other| *other != view).count();
            views.extend((number > views.len()).then_some(view));
        }
        self.put_mark(sink, name, parents, (hash, number as u32), since);
    }

    fn put_mark(&mut self, sink: &Linked, name: &[u64], parents: &[u32], (hash, view): (u32, u32), since: u64) {
        let shape = self.program.node(sink.marks);
        let new = self.spawn(shape, parents);
        self.arena.write(new + shape.row + mark::HASH, [hash, view]);
        self.arena.set_long(new + shape.row + mark::SINCE, since);
        self.write_name(new + shape.row + mark::NAME, name);
        let (arena, program) = (&self.arena, self.program);
        let hash_of = |&other: &u32| widen(arena[other + program.node(arena[other + token::NODE]).row + mark::HASH]);
        self.marks.table.insert_unique(widen(hash), new, hash_of);
        if !sink.listing.once {
            self.keeps_edits = true;
            self.count_recalls(sink, 1);
        }
    }

    /// The name in a mark, and its stamp.
    pub(super) fn read_mark(&self, sink: &Linked, mark: u32) -> (Name, u64) {
        let row = mark + self.program.node(sink.marks).row;
        (self.read_name(sink, row + mark::NAME), self.arena.long(row + mark::SINCE))
    }

    /// Every mark, with its sink.
    #[cfg(feature = "serde")]
    pub(super) fn all_marks(&self) -> impl Iterator<Item = (&'static Linked, u32)> {
        self.marks
            .table
            .iter()
            .map(|&mark| (self.sink_of(self.program.node(self.arena[mark + token::NODE]).listing.rule), mark))
    }

    pub(in crate::network) fn forget_mark(&mut self, mark: u32) {
        let shape = self.program.node(self.arena[mark + token::NODE]);
        let (hash, rule) = (self.arena[mark + shape.row + mark::HASH], shape.listing.rule);
        if let Ok(entry) = self.marks.table.find_entry(widen(hash), |&other| other == mark) {
            entry.remove();
        }
        if !shape.listing.once {
            self.count_recalls(self.sink_of(rule), -1);
        }
        // A disabled rule does not see a group or an answer go, and it may be back by the time that the rule is.
        if self.recalls.is_listening && self.recall_of(rule).is_some_and(|recall| recall.cause == Cause::Pause) {
            let (name, since) = self.read_mark(self.sink_of(rule), mark);
            self.remember(rule, Memo { name: name.into_vec(), fate: Fate::Marked(since) });
        }
    }

    /// Files a port under its new name, or under none, if other branches may give its rule the same facts.
    #[inline]
    pub(super) fn file_sibling(&mut self, sink: &Linked, port: u32, name: Option<&[u64]>) {
        if sink.listing.once && sink.naming.has_either {
            let [old, new] = [Some(&*self.name_of(sink, port)), name]
                .map(|name| name.map(|name| (self.hash_of_mark(sink, &sink.naming.lasting, name), port)));
            old.iter().for_each(|old| _ = self.marks.siblings.remove(old));
            self.marks.siblings.extend(new);
        }
    }

    #[inline(never)]
    pub(in crate::network) fn close_sibling(&mut self, port: u32, sink: NodeId) {
        self.file_sibling(self.program.node(sink), port, None);
        self.close_match(port, sink);
    }

    /// Takes the matches that a new mark stands for off the agenda.
    fn retire_siblings(&mut self, sink: &Linked, hash: u32) {
        let ports = self.marks.siblings.range((hash, 0)..=(hash, u32::MAX)).map(|&(_, port)| port);
        let is_marked =
            |&port: &u32| self.arena.consumer(port) == sink.id && self.is_marked(sink, &self.name_of(sink, port));
        for port in ports.filter(is_marked).collect::<SmallVec<[u32; 4]>>() {
            self.arena.withdraw(port);
            self.arena.set_progress(port, SPENT);
        }
    }
}
