//! What a rule remembers from cycle to cycle, and through an edit of its conditions.

use std::collections::{BTreeMap, BTreeSet};

use super::matching::{GroupName, Match, Part, Share, canonical};
use crate::analysis::flatten;
use crate::program::{Condition, Rule};
use crate::schema::Kind;
use crate::value::{Id, Value};

#[derive(Default)]
pub struct History {
    pub matches: BTreeMap<Vec<Part>, Record>,
    /// The matches that it had when it was last disabled or edited, until its next cycle.
    former: Vec<(Memo, Fate)>,
    /// What `#[once]` has used up.
    spent: Vec<Memo>,
    /// The matches that fired before an edit, and have not held since.
    awaited: Vec<Memo>,
    /// The last stamp that it has seen.
    settled_at: u64,
    is_edited: bool,
    /// The number of its last firing among all firings, or 0.
    pub last_fired: u64,
}

pub struct Record {
    pub found: Match,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Fired,
    /// It appeared in this cycle.
    Waiting(u64),
}

/// A match, by the labels of the conditions that it had and that the rule still has.
#[derive(Clone)]
struct Memo {
    shares: BTreeMap<usize, Share>,
    groups: Vec<GroupName>,
    since: u64,
    /// The labels of the aggregates that were edited, whose old values say nothing.
    edited: BTreeSet<usize>,
}

/// What a cycle shows a rule.
pub struct Cycle<'a> {
    pub number: u64,
    pub stamp: u64,
    pub groups: &'a BTreeSet<GroupName>,
    /// Whether the engine holds a fact.
    pub holds: &'a dyn Fn(Id) -> bool,
    /// The backward type, if there is one.
    pub backward: Option<Kind>,
    /// Whether a fact is of a type that is inferred on demand.
    pub is_answer: &'a dyn Fn(Id) -> bool,
    /// Whether it is the first of a restored engine, in which no aggregate can have changed but by an edit.
    pub is_restoring: bool,
}

fn is_unchanged(old: &Share, new: &Share, since: u64) -> bool {
    let differs = |(var, value): &(_, Value)| old.aggregates.iter().any(|(same, was)| same == var && was != value);
    new.changed <= since && !new.aggregates.iter().any(differs)
}

impl Memo {
    fn new(rule: &Rule, found: &Match, since: u64) -> Self {
        let shares = found.shares.iter().enumerate().map(|(place, share)| (rule.label(place), share.clone()));
        Self { shares: shares.collect(), groups: found.groups.clone(), since, edited: BTreeSet::new() }
    }

    /// Its shares, each with that of a match, in the order in which the rule now has them.
    fn beside<'a>(&'a self, rule: &'a Rule, found: &'a Match) -> impl Iterator<Item = (&'a Share, &'a Share)> {
        found.shares.iter().enumerate().filter_map(|(place, new)| Some((self.shares.get(&rule.label(place))?, new)))
    }

    /// Whether a pattern that it did not have holds a fact that is newer than it, and was not asked for.
    fn adds_new_fact(&self, rule: &Rule, found: &Match, cycle: &Cycle<'_>) -> bool {
        let added = found.shares.iter().enumerate().filter(|&(place, _)| !self.shares.contains_key(&rule.label(place)));
        let is_new =
            |part: &Part| matches!(*part, Part::Fact(kind, id) if id > self.since && Some(kind) != cycle.backward);
        added.flat_map(|(_, share)| &share.lasting).any(is_new)
    }

    fn lacks_pattern(&self, rule: &Rule) -> bool {
        let is_added =
            |place: usize| !self.shares.contains_key(&rule.label(place)) && rule.conditions[place].pattern().is_some();
        (0..rule.conditions.len()).any(is_added)
    }

    fn stands_for(&self, rule: &Rule, found: &Match, cycle: &Cycle<'_>) -> bool {
        self.lasts_as(rule, found) && !self.adds_new_fact(rule, found, cycle)
    }

    fn lasts_as(&self, rule: &Rule, found: &Match) -> bool {
        let (old, new): (Vec<_>, Vec<_>) =
            self.beside(rule, found).map(|(old, new)| (&old.lasting, &new.lasting)).unzip();
        let (old, new) = (old.into_iter().flatten(), new.into_iter().flatten());
        old.clone().all(|part| new.clone().any(|other| other == part))
            && canonical(old.cloned()) == canonical(new.cloned())
    }

    fn is_unchanged_in(&self, rule: &Rule, found: &Match, cycle: &Cycle<'_>) -> bool {
        let edited = found.shares.iter().enumerate().filter(|&(place, _)| self.edited.contains(&rule.label(place)));
        self.beside(rule, found).all(|(old, new)| is_unchanged(old, new, self.since))
            && edited
                .flat_map(|(_, share)| &share.members)
                .all(|&(id, stamp)| stamp <= self.since || (cycle.is_answer)(id))
            && !self.adds_new_fact(rule, found, cycle)
    }

    fn parts(&mut self) -> impl Iterator<Item = &mut Part> {
        let shares = self.shares.values_mut().flat_map(|share| share.identity.iter_mut().chain(&mut share.lasting));
        shares.chain(self.groups.iter_mut().flat_map(|(_, parts)| parts))
    }

    /// Fits it to an edited rule. Gives whether it still says anything of that rule's matches.
    fn edit(&mut self, old: &Rule, new: &Rule) -> bool {
        let labelled = |rule: &Rule, label: usize| {
            let place = (0..rule.conditions.len()).find(|&place| rule.label(place) == label)?;
            Some(format!("{:?}", rule.conditions[place]))
        };
        self.shares.retain(|&label, _| labelled(new, label).is_some());
        for (label, share) in self.shares.iter_mut().filter(|&(&label, _)| labelled(old, label) != labelled(new, label))
        {
            self.edited.extend((!std::mem::take(&mut share.aggregates).is_empty()).then_some(*label));
        }
        let keys = |rule: &Rule| {
            let lists = flatten(&rule.conditions).into_iter().filter_map(|each| match each {
                Condition::Aggregate { by, .. } | Condition::Best { by, .. } if !by.is_empty() => Some(by.as_ptr()),
                _ => None,
            });
            Vec::from_iter(lists)
        };
        for (by, _) in &mut self.groups {
            *by = keys(old).into_iter().zip(keys(new)).find(|(old, _)| old == by).map_or(*by, |(_, new)| new);
        }
        self.shares.values().any(|share| !share.lasting.is_empty()) || !self.lacks_pattern(new)
    }
}

impl History {
    /// Takes the matches of a new cycle, and says whether a new one among them can fire.
    pub fn advance(&mut self, rule: &Rule, matches: Vec<Match>, cycle: &Cycle<'_>) -> bool {
        let is_there = |part: &mut Part| !matches!(*part, Part::Fact(_, id) if !(cycle.holds)(id));
        self.spent.retain_mut(|memo| {
            memo.groups.iter().all(|group| cycle.groups.contains(group)) && memo.parts().all(is_there)
        });
        let seen = if cycle.is_restoring { cycle.stamp } else { self.settled_at };
        self.spent
            .iter_mut()
            .filter(|memo| memo.since == 0 && memo.lacks_pattern(rule))
            .for_each(|memo| memo.since = seen);
        let (mut last, former) = (std::mem::take(&mut self.matches), std::mem::take(&mut self.former));
        let is_same =
            |memo: &Memo, found: &Match| memo.beside(rule, found).all(|(old, new)| old.identity == new.identity);
        let mut arrivals = Vec::new();
        for found in matches {
            let is_as_it_was = |old: &Record| {
                old.found.shares.iter().zip(&found.shares).all(|(old, new)| is_unchanged(old, new, self.settled_at))
            };
            let kept = last.remove(&found.identity).filter(is_as_it_was).map(|old| old.fate);
            let recalled = former.iter().filter(|(memo, _)| {
                is_same(memo, &found) && (cycle.is_restoring || memo.is_unchanged_in(rule, &found, cycle))
            });
            let known = kept.or(recalled.map(|&(_, fate)| fate).min());
            let is_arrival = kept.is_none() && known != Some(Fate::Fired);
            let is_awaited =
                |memo: &Memo| is_arrival && memo.lasts_as(rule, &found) && memo.is_unchanged_in(rule, &found, cycle);
            let is_spent = self.awaited.iter().any(is_awaited)
                || self.spent.iter().any(|memo| memo.stands_for(rule, &found, cycle));
            let fate = if is_spent { Fate::Fired } else { known.unwrap_or(Fate::Waiting(cycle.number)) };
            arrivals.extend(is_arrival.then(|| found.identity.clone()));
            self.matches.insert(found.identity.clone(), Record { found, fate });
        }
        self.awaited
            .retain(|memo| !arrivals.iter().any(|arrival| memo.stands_for(rule, &self.matches[arrival].found, cycle)));
        if std::mem::take(&mut self.is_edited) && !rule.once {
            let can_wait = |(memo, fate): &(Memo, Fate)| *fate == Fate::Fired && memo.edited.is_empty();
            let fired = former.into_iter().filter(can_wait).map(|(memo, _)| Memo { since: seen, ..memo });
            let has_come = |memo: &Memo, Record { found, fate }: &Record| {
                is_same(memo, found) || *fate != Fate::Fired && memo.stands_for(rule, found, cycle)
            };
            self.awaited.extend(fired.filter(|memo| !self.matches.values().any(|record| has_come(memo, record))));
        }
        self.settled_at = cycle.stamp;
        self.matches.values().any(|record| record.fate == Fate::Waiting(cycle.number))
    }

    /// The matches that have not fired, each with the cycle in which it appeared.
    pub fn waiting(&self) -> impl Iterator<Item = (&Match, u64)> {
        self.matches.values().filter_map(|record| match record.fate {
            Fate::Waiting(appeared) => Some((&record.found, appeared)),
            Fate::Fired => None,
        })
    }

    pub fn has_spent_groups(&self) -> bool {
        self.spent.iter().any(|memo| !memo.groups.is_empty())
    }

    pub fn refract(&mut self, found: &Match, rule: &Rule) {
        self.matches.get_mut(&found.identity).expect("the match is current").fate = Fate::Fired;
        if rule.once {
            let memo = Memo::new(rule, found, 0);
            self.matches
                .values_mut()
                .filter(|record| memo.lasts_as(rule, &record.found))
                .for_each(|record| record.fate = Fate::Fired);
            self.spent.push(memo);
        }
    }

    /// Has the rule miss a cycle.
    pub fn pause(&mut self, rule: &Rule) {
        let matches = std::mem::take(&mut self.matches).into_values();
        self.former.extend(matches.map(|record| (Memo::new(rule, &record.found, self.settled_at), record.fate)));
    }

    /// Gives facts other ids in all that it remembers, if it has missed a cycle.
    pub fn follow(&mut self, id: impl Fn(Id) -> Id) {
        let memos = self.former.iter_mut().map(|(memo, _)| memo).chain(&mut self.spent);
        for part in memos.flat_map(Memo::parts) {
            if let Part::Fact(_, old) = part {
                *old = id(*old);
            }
        }
    }

    pub fn edit(&mut self, old: &Rule, new: &Rule) {
        self.pause(old);
        self.is_edited |= format!("{:?}", old.conditions) != format!("{:?}", new.conditions);
        self.former.retain_mut(|(memo, _)| memo.edit(old, new));
        self.spent.retain_mut(|memo| memo.edit(old, new));
        if new.conditions.len() > old.conditions.len() && new.conditions.last().and_then(Condition::pattern).is_some() {
            self.spent.iter_mut().for_each(|memo| memo.since = 0);
        }
        self.awaited.retain_mut(|memo| memo.edit(old, new));
    }
}
