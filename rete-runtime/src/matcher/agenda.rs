//! The matches that have not fired, and what steers the choice among them.

use alloc::{collections::BTreeMap, vec::Vec};

use super::FactRef;

/// An unfired match. It is good until the next change or settling.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Candidate {
    pub rule: u32,
    /// Where its action finds its facts and values.
    pub row: u32,
}

/// A match that has fired, as it can be known again later.
#[derive(Clone)]
pub struct Spent {
    pub rule: u32,
    /// Where it was then.
    pub row: u32,
    pub name: Vec<u64>,
}

/// Chooses what fires. Its answers are those of the last settling.
pub trait Agenda {
    /// The match to fire next. Groups with nothing to fire lose the focus.
    fn select(&mut self) -> Option<Candidate>;
    /// The best match of a rule with `need`.
    fn next_need(&self) -> Option<Candidate>;
    /// Takes a match off the agenda as fired, or as skipped.
    fn spend(&mut self, spent: Candidate, fired: bool);
    /// What a match that is about to be spent is known by.
    fn name(&self, of: Candidate) -> Spent;
    /// Undoes that for those which are still matches, and gives them.
    fn unspend(&mut self, all: &mut dyn Iterator<Item = &Spent>) -> Vec<Candidate>;

    /// The facts of a match, in the order of their patterns.
    fn matched_facts(&self, of: Candidate) -> Vec<FactRef>;
    /// The newest stamp among the stated facts of a match.
    fn stated_stamp(&self, of: Candidate) -> u64;
    /// What a match keeps while its facts and aggregates change.
    fn identity(&self, of: Candidate) -> Vec<u64>;
    /// What tells a match from the others of its rule, in this engine and its clones.
    fn key(&self, of: Candidate) -> Vec<u32>;

    /// The groups on the focus stack, the one in focus last.
    fn focus(&self) -> &[u32];
    fn push_focus(&mut self, group: u32);
    /// Keeps new matches from taking the focus, or lets those do so that have not been spent meanwhile.
    fn hold_focus(&mut self, is_held: bool);
    fn disabled(&self) -> &Disabled;
    /// Sets or clears one of the reasons for which a rule is disabled.
    fn switch(&mut self, rule: u32, reason: Off, enabled: bool);

    /// Whether a rule with an action has an unfired match, hidden or not.
    fn has_match(&self, rule: u32) -> bool;
    /// The meta-rules in force that hide a rule's matches.
    fn blocking(&self, rule: u32) -> Vec<u32>;
    /// How often a rule has fired, and the number of its last firing or 0.
    fn firings(&self, rule: u32) -> (u64, u64);
    /// Whether a rule has ever fired, concluded a fact or been in force.
    fn has_acted(&self, rule: u32) -> bool;
}

/// What was disabled, for a rule to be.
#[derive(Clone, Copy)]
pub enum Off {
    Rule = 1,
    Group = 2,
}

/// The disabled rules, each with the bits of its reasons to be [`Off`].
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Disabled(BTreeMap<u32, u8>);

impl Disabled {
    /// Sets or clears one reason. Gives whether that switches the rule.
    pub fn set(&mut self, rule: u32, reason: Off, enabled: bool) -> bool {
        let was = self.0.remove(&rule).unwrap_or(0);
        let is = if enabled { was & !(reason as u8) } else { was | reason as u8 };
        if is != 0 {
            self.0.insert(rule, is);
        }
        (was == 0) != (is == 0)
    }

    #[inline]
    pub fn contains(&self, rule: u32) -> bool {
        self.0.contains_key(&rule)
    }

    #[cfg(feature = "serde")]
    pub fn has_reason(&self, rule: u32, reason: Off) -> bool {
        self.0.get(&rule).is_some_and(|reasons| reasons & reason as u8 != 0)
    }

    #[inline]
    pub fn rules(&self) -> impl Iterator<Item = u32> {
        self.0.keys().copied()
    }
}
