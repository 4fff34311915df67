//! What is known of each fact that rules can infer, and the work that inference has yet to do.

use alloc::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    vec::Vec,
};

use super::contests::Contests;
use crate::{
    fact::Verdict,
    joins::store::{Array, Derivations, Entry, NONE, Tick},
    matcher::FactRef,
    plan::NodeId,
    recycle::Recycle,
};

#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// The first of its derivations, which is its support if it has one.
    pub derivations: u32,
    pub flags: u8,
}

pub(super) const STATED: u8 = 1;
pub(super) const SUPPORTED: u8 = 2;
/// It was retracted, with no derivation in sight. It stays only in case the cycle brings it back.
pub(super) const HIDDEN: u8 = 4;
pub(super) const WITHDRAWN: u8 = 8;
/// It was withdrawn with news that the alpha memories had not heard, and those are kept for its revival.
pub(super) const SILENCED: u8 = 16;
/// Those news are its birth.
pub(super) const UNBORN: u8 = 32;
/// It is not the best of its rivals, or not known to be, so no derivation supports it.
pub(super) const BEATEN: u8 = 64;

impl Standing {
    pub const BLANK: Self = Self { derivations: NONE, flags: 0 };

    #[inline]
    pub fn is(self, flags: u8) -> bool {
        self.flags & flags != 0
    }
}

/// What waits for the turn of a repair node, or of an announce node.
#[derive(Clone, Default)]
pub(super) struct Chore {
    /// The facts that have lost their support, in that order.
    pub doubts: VecDeque<FactRef>,
    /// If a repair has begun and not ended, where its facts begin among those withdrawn.
    pub repairing: Option<usize>,
    /// The facts that the alpha memories have yet to hear of, as in the backlog.
    pub news: Vec<(FactRef, Tick)>,
    /// No more facts than this can come into doubt.
    most_doubts: usize,
}

impl Chore {
    /// Makes room for the doubts of more conclusions, beside so many facts. To lose a premise then needs no memory.
    #[inline]
    pub fn expect(&mut self, more: usize, facts: usize) -> bool {
        self.most_doubts = self.most_doubts.min(facts) + more;
        self.doubts.try_reserve(self.most_doubts.saturating_sub(self.doubts.len())).is_ok()
    }
}

#[derive(Clone, Default)]
pub(in crate::joins) struct Inferences {
    /// By type and slot. A type that no rule infers has none.
    standings: Array<Array<Standing>>,
    /// By type, how many facts are hidden.
    hidden: Vec<usize>,
    pub derivations: Derivations,
    /// For each node that was ever disabled, when it last was. Its derivations from before that are void.
    pub(super) voided: BTreeMap<NodeId, Tick>,
    /// When something had last gone out of date, as of the last walk of all derivations.
    pub(super) walked: Tick,
    /// By node, as far as any has had work.
    chores: Array<Chore>,
    /// The announce node whose news are in the backlog.
    pub(super) announcing: Option<NodeId>,
    /// Announce nodes, each with a fact that has to take the form of its support.
    pub(super) reforms: BTreeSet<(NodeId, FactRef)>,
    /// The facts that were withdrawn in this cycle.
    pub(super) withdrawn: Vec<FactRef>,
    /// The rows that are being concluded from, and for each head in turn a verdict on each.
    pub(super) batch: Vec<Entry>,
    pub(super) verdicts: Vec<Verdict>,
    /// For each ranked type that has had a fact.
    pub(super) contests: BTreeMap<u32, Contests>,
    /// How many of their facts have been beaten in this cycle.
    pub(super) unseated: usize,
    /// How often a fact that `infer` rules read was stated, changed or retracted.
    pub revisions: u64,
}

impl Inferences {
    pub fn bytes(&self) -> usize {
        self.derivations.bytes()
            + self.contests.values().map(Contests::bytes).sum::<usize>()
            + self.standings.iter().map(|own| own.capacity()).sum::<usize>() * size_of::<Standing>()
    }

    /// Whether any type is ranked, and has been derived or stated.
    #[inline]
    pub(super) fn has_contests(&self) -> bool {
        !self.contests.is_empty()
    }

    /// What a walk of all derived facts costs, however few there are now.
    pub fn slots(&self) -> usize {
        self.standings.iter().map(|own| own.len()).sum()
    }

    /// Makes room for a fact in each slot below this one, if it is to be had.
    #[inline]
    pub fn reserve(&mut self, ty: u32, slots: usize) -> bool {
        if self.standings.len() <= ty as usize {
            self.standings.resize(ty as usize + 1, Array::default());
            self.hidden.resize(ty as usize + 1, 0);
        }
        self.standings[ty].reach(slots as u32, Standing::BLANK)
    }

    #[inline(always)]
    pub(super) fn chore(&mut self, node: NodeId) -> &mut Chore {
        if self.chores.end() <= node {
            self.add_chores(node);
        }
        &mut self.chores[node]
    }

    #[cold]
    fn add_chores(&mut self, last: NodeId) {
        self.chores.resize_with(last as usize + 1, Chore::default);
    }

    /// Whether a node has been disabled since a tick.
    #[inline(always)]
    pub(super) fn is_void(&self, node: NodeId, tick: Tick) -> bool {
        !self.voided.is_empty() && self.voided.get(&node).is_some_and(|&void| tick <= void)
    }

    /// Whether a node is one that repairs, and has work.
    pub(super) fn has_doubts(&self, node: NodeId) -> bool {
        self.chores.get(node).is_some_and(|chore| !chore.doubts.is_empty() || chore.repairing.is_some())
    }

    #[inline]
    pub(super) fn get(&self, FactRef { ty, slot }: FactRef) -> Option<Standing> {
        self.standings.get(ty)?.get(slot).copied()
    }

    #[inline]
    pub(super) fn of(&mut self, FactRef { ty, slot }: FactRef) -> &mut Standing {
        &mut self.standings[ty][slot]
    }

    #[inline]
    pub fn is_hidden(&self, fact: FactRef) -> bool {
        self.get(fact).is_some_and(|standing| standing.is(HIDDEN))
    }

    #[inline]
    pub fn is_stated(&self, fact: FactRef) -> bool {
        self.get(fact).is_none_or(|standing| standing.is(STATED))
    }

    #[inline]
    pub fn hidden(&self, ty: u32) -> usize {
        self.hidden.get(ty as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn set_hidden(&mut self, fact: FactRef, is_hidden: bool) {
        if self.of(fact).is(HIDDEN) != is_hidden {
            self.of(fact).flags ^= HIDDEN;
            let hidden = &mut self.hidden[fact.ty as usize];
            *hidden = if is_hidden { *hidden + 1 } else { *hidden - 1 };
        }
    }

    /// Each slot that has a standing, of one type.
    pub(super) fn facts_of(&self, ty: u32) -> impl Iterator<Item = FactRef> + use<> {
        (0..self.standings.get(ty).map_or(0, Array::end)).map(move |slot| FactRef { ty, slot })
    }
}

impl Recycle for Inferences {
    fn empty(&mut self) {
        self.standings.iter_mut().for_each(|own| own.empty());
        self.hidden.fill(0);
        self.derivations.empty();
        self.withdrawn.empty();
        self.batch.clear();
        (self.contests, self.unseated) = Default::default();
        (self.voided, self.walked, self.chores, self.announcing, self.reforms) = Default::default();
    }
}
