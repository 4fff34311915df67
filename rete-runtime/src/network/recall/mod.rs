//! Knows a match again after its token has gone: across a retest, while its rule is disabled, or in a restored engine.
//!
//! Each of those opens a [`Recall`] for the rule, which gathers a [`Memo`] of each match that goes. At the sink's next
//! turn, a new match that has the name of one, and has not changed since, takes over its fate.

mod marks;
mod name;
mod recognise;
mod remark;

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

pub(super) use self::marks::{Marks, keeper_of_marks};
#[cfg(feature = "serde")]
pub(crate) use self::name::age_digest;
use super::{Network, sink::SPENT};
use crate::{
    matcher::{Cause, Fate, Memo, Recall},
    plan::NodeId,
    program::{Linked, state},
};

#[derive(Clone, Default)]
pub(super) struct Recalls {
    /// By rule, each with whether the sink's next turn is to close it. It is not while the rule is disabled.
    open: BTreeMap<u32, (Recall, bool)>,
    is_retesting: bool,
    /// The sinks whose valves were interrupted while they let through what is to be recalled.
    interrupted: BTreeSet<NodeId>,
    /// Whether a match that goes may need a memo.
    pub is_listening: bool,
}

impl Network {
    /// Has every rule recall the matches that go and come back before this cycle ends.
    pub(super) fn begin_retest(&mut self) {
        (self.recalls.is_retesting, self.recalls.is_listening, self.keeps_edits) = (true, true, true);
    }

    #[inline]
    pub(super) fn end_retest(&mut self) {
        if self.recalls.is_listening {
            (self.recalls.is_retesting, self.recalls.is_listening) = (false, !self.recalls.open.is_empty());
        }
    }

    #[inline]
    pub(super) fn is_retesting(&self) -> bool {
        self.recalls.is_retesting
    }

    pub(crate) fn recall_of(&self, rule: u32) -> Option<&Recall> {
        self.recalls.open.get(&rule).map(|(recall, _)| recall)
    }

    /// Gives a rule something to recall, in place of anything that it had.
    pub(crate) fn open_recall(&mut self, sink: &Linked, recall: Recall) {
        self.close_recall(sink);
        let is_due = !self.disabled.contains(sink.listing.rule);
        self.recalls.open.insert(sink.listing.rule, (recall, is_due));
        self.recalls.is_listening = true;
        if is_due {
            self.count_recalls(sink, 1);
            self.schedule.add(sink.id);
        }
    }

    fn close_recall(&mut self, sink: &Linked) -> Option<Recall> {
        let (recall, is_due) = self.recalls.open.remove(&sink.listing.rule)?;
        if is_due {
            self.count_recalls(sink, -1);
        }
        Some(recall)
    }

    fn count_recalls(&mut self, sink: &Linked, change: i32) {
        let reasons = &mut self.arena[sink.state + state::RECALLS];
        *reasons = reasons.wrapping_add_signed(change);
        self.keep_vigil(sink.id, change);
    }

    fn blank_recall(&self, cause: Cause) -> Recall {
        Recall { cause, since: self.clocks.settled, is_edited: false, is_shuffled: false, memos: Vec::new() }
    }

    /// Notes that a rule with an action has just been disabled or enabled.
    pub(super) fn switch_sink(&mut self, sink: &Linked, enabled: bool) {
        self.unlist_rule(sink);
        self.keeps_edits = true;
        let recall = self.close_recall(sink).or_else(|| (!enabled).then(|| self.blank_recall(Cause::Pause)));
        recall.into_iter().for_each(|recall| self.open_recall(sink, Recall { cause: Cause::Pause, ..recall }));
    }

    /// What has to be remembered of the match with this port.
    pub(super) fn memo_of(&self, sink: &Linked, port: u32) -> Option<Memo> {
        let fate = match self.arena.progress(port) {
            progress if progress == SPENT || self.arena.is_idle(port) => Fate::Fired,
            0 => return None,
            _ => Fate::Waiting(self.cycle_of(sink, port).or(sink.listing.auto_focus.then_some(0))?),
        };
        Some(Memo { name: self.name_of(sink, port).into_vec(), fate })
    }

    #[cold]
    pub(super) fn note_closing(&mut self, port: u32, sink: &Linked) {
        let (rule, is_open) = (sink.listing.rule, self.recall_of(sink.listing.rule).is_some());
        if sink.listing.tier.is_some()
            && (is_open || self.recalls.is_retesting)
            && let Some(memo) = self.memo_of(sink, port)
        {
            if !is_open {
                self.open_recall(sink, self.blank_recall(Cause::Retest));
            }
            self.remember(rule, memo);
        }
    }

    fn remember(&mut self, rule: u32, memo: Memo) {
        if let Some((recall, _)) = self.recalls.open.get_mut(&rule) {
            recall.memos.push(memo);
        }
    }
}
