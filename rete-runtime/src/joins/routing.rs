//! Works out which alpha memories a fact is to leave and to enter, as bits. The generated *route* of its type makes the tests.

use alloc::vec::Vec;

use super::{
    Code, Joins,
    memory::count,
    program::Type,
    store::{Array, Fields, ones},
};
use crate::matcher::{Count, FactRef};

/// What one filing of a fact does to 64 of its type's alpha memories.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    /// Those that need not test it.
    skipped: u64,
    /// Those of them that the route has come to.
    passed_over: u64,
    pub leaving: u64,
    pub entering: u64,
}

impl Word {
    #[inline(always)]
    pub fn apply(self, members: &mut u64) {
        debug_assert!(*members & self.leaving == self.leaving && *members & !self.leaving & self.entering == 0);
        *members = *members & !self.leaving | self.entering;
    }
}

/// The words of the fact that is being filed. They are blank between facts, which is right for a new one.
#[derive(Clone, Default)]
pub(super) struct Routing {
    first: Word,
    others: Array<Word>,
}

impl Routing {
    /// Makes room for a type with so many words.
    pub fn reserve(&mut self, words: u32) {
        self.others.resize(words.saturating_sub(1) as usize, Word::default());
    }

    #[inline(always)]
    pub fn word(&mut self, at: u32) -> &mut Word {
        if at == 0 { &mut self.first } else { &mut self.others[at - 1] }
    }

    pub fn clear(&mut self) {
        self.first = Word::default();
        self.others.fill(Word::default());
    }
}

/// What a generated route calls.
impl Joins {
    /// Whether the fact has to be tested for an alpha memory, which has this bit.
    #[inline(always)]
    pub fn concerns(&mut self, alpha: u32, bit: u32) -> bool {
        let word = self.routing.word(bit / 64);
        if word.skipped >> (bit % 64) & 1 != 0 {
            word.passed_over |= 1 << (bit % 64);
            return false;
        }
        self.busy = Some(alpha);
        count(self, alpha, Count::Tests, 1);
        true
    }

    /// Notes that it has passed.
    #[inline(always)]
    pub fn enters(&mut self, bit: u32) {
        self.routing.word(bit / 64).entering |= 1 << (bit % 64);
    }
}

/// Has a fact leave the alpha memories that read these fields. Those that do not test them take it back, as new.
/// Gives whether any tests them.
#[inline(always)]
pub(super) fn note_change(joins: &mut Joins, ty: &Type, fact: FactRef, fields: Fields) -> bool {
    let mut is_tested = note_in_word(joins, ty, fact, fields, 0);
    for at in 1..ty.words {
        is_tested |= note_in_word(joins, ty, fact, fields, at);
    }
    is_tested
}

#[inline(always)]
fn note_in_word(joins: &mut Joins, ty: &Type, fact: FactRef, fields: Fields, at: u32) -> bool {
    let (mut reading, mut testing) = (0, 0);
    fields.for_each_column(|column| {
        let watchers = ty.watchers[column * ty.words + at];
        (reading, testing) = (reading | watchers.reading, testing | watchers.testing);
    });
    let leaving = reading & joins.tables[fact.ty].alphas(fact.slot, at);
    *joins.routing.word(at) = Word { skipped: !testing, passed_over: 0, leaving, entering: leaving & !testing };
    testing != 0
}

/// Makes the tests, if there are any to make.
#[inline(always)]
pub(super) fn route(joins: &mut Joins, code: &impl Code, ty: &Type, fact: FactRef, is_tested: bool) {
    if !joins.settings.paused_alphas.is_empty() {
        route_past_paused(joins, code, ty, fact);
    } else if is_tested {
        code.route(fact, joins);
    }
}

/// An alpha memory that only disabled rules need takes no fact in, and tests it later.
#[cold]
fn route_past_paused(joins: &mut Joins, code: &dyn Code, ty: &Type, fact: FactRef) {
    let mut all = Vec::new();
    for (&(_, at), &paused) in joins.settings.paused_alphas.range((fact.ty, 0)..(fact.ty + 1, 0)) {
        let word = joins.routing.word(at);
        all.push((at, paused, !word.skipped));
        (word.skipped, word.entering) = (word.skipped | paused, word.entering & !paused);
    }
    code.route(fact, joins);
    for (at, paused, wanted) in all {
        let word = joins.routing.word(at);
        let missed = ones((wanted & word.passed_over | word.leaving) & paused);
        joins.news.missed.extend(missed.map(|bit| (ty.alphas[64 * at + bit].source.id, fact.slot)));
    }
}

/// Makes the tests of just one alpha memory.
pub(super) fn route_to_one(joins: &mut Joins, code: &dyn Code, ty: &Type, fact: FactRef, bit: u32) {
    (0..ty.words).for_each(|at| joins.routing.word(at).skipped = u64::MAX);
    joins.routing.word(bit / 64).skipped ^= 1 << (bit % 64);
    code.route(fact, joins);
}
