//! The joins as a [`Matcher`].

mod agenda;
mod facts;
mod inspect;
#[cfg(feature = "serde")]
mod past;

#[cfg(feature = "serde")]
use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};

use super::{
    Code, Full, Joins,
    agenda::{best, bring_up, draw, list, rule_of},
    cycle::{attempt, settle},
    grounds::Reading,
    infer, listing,
    program::Column,
    recall::{self, Subject},
    store::{RowId, State},
    tally::tally,
    timer,
};
use crate::{
    excerpt::excerpt,
    fact::redact::REDACTED,
    matcher::{Agenda, Candidate, Clocks, Event, Extent, FactRef, Ground, Matcher, Matching, Stop, Tally, ValueRef},
};

#[cfg(feature = "serde")]
use crate::matcher::Memos;

impl Matcher for Joins {
    #[inline]
    fn clocks(&self) -> &Clocks {
        &self.clocks
    }

    #[cfg(feature = "std")]
    fn clocks_mut(&mut self) -> &mut Clocks {
        &mut self.clocks
    }

    #[inline]
    fn advance(&mut self, now: u64) {
        self.clocks.now = now;
        self.is_settled &= timer::first_due(self).is_none();
    }

    #[inline]
    fn next_deadline(&mut self, until: u64) -> Option<u64> {
        timer::next_deadline(self, until).map(|(time, _)| time)
    }

    fn deadlines(&self) -> u64 {
        self.deadlines.len() as u64
    }

    fn rule_of_next_deadline(&mut self) -> Option<u32> {
        timer::next_deadline(self, u64::MAX).map(|(_, node)| self.user_of(self.program.node(node).source.id))
    }

    #[cfg(feature = "record")]
    fn origin(&self) -> u32 {
        self.settings.origin
    }

    #[inline]
    fn set_origin(&mut self, origin: u32) {
        self.settings.origin = origin;
    }

    fn limit(&self) -> usize {
        self.settings.limit
    }

    #[inline]
    fn set_limit(&mut self, limit: usize) {
        self.settings.limit = limit;
    }

    fn set_held(&mut self, held: usize) {
        self.settings.future_facts = held;
    }

    fn reset(&mut self) {
        for (journal, table) in self.settings.journals.iter_mut().zip(self.tables.iter()) {
            table
                .slots()
                .filter_map(|slot| table.handle(slot))
                .for_each(|handle| journal.record(handle, Event::Removed));
        }
        self.clear();
        (self.settings.future_facts, self.is_focus_held) = (0, false);
        let paused =
            Vec::from_iter(self.settings.disabled.rules().filter(|&rule| self.program.rules[rule].action.is_some()));
        paused.into_iter().for_each(|rule| recall::switch(self, rule));
    }

    fn is_settled(&self) -> bool {
        self.is_settled
    }

    #[cfg(any(feature = "record", feature = "shard"))]
    fn is_interrupted(&self) -> bool {
        self.busy.is_some()
    }
}

impl<C: Code> Matching<C> for Joins {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn settle(&mut self, mut code: C, extent: Extent) -> Result<(), Stop> {
        settle(self, &mut code, extent)
    }

    fn agenda(&mut self, mut code: C) -> Result<Vec<Candidate>, Stop> {
        first_matches(self, &mut code, usize::MAX)
    }

    #[cfg(feature = "record")]
    fn preview(&mut self, mut code: C, most: usize) -> Result<Vec<Candidate>, Stop> {
        first_matches(self, &mut code, most)
    }

    fn matches(&mut self, mut code: C, rules: &[u32]) -> Result<Vec<Candidate>, Stop> {
        attempt(self, |joins| matches(joins, &mut code, rules))
    }

    fn locate(&mut self, mut code: C, rule: u32, key: &[u32]) -> Result<Option<Candidate>, Stop> {
        attempt(self, |joins| locate(joins, &mut code, rule, key))
    }

    fn tally(&mut self, mut code: C, rule: u32) -> Result<Vec<Tally>, Stop> {
        attempt(self, |joins| tally(joins, &mut code, rule))
    }

    fn grounds_of_match(&mut self, code: C, of: Candidate, most: usize) -> Vec<Ground> {
        let row = self.row(of.row).to_vec();
        Reading { joins: self, code: &code, most }.of_match(of.rule, &row)
    }

    fn grounds_of_inference(&mut self, code: C, fact: FactRef, most: usize) -> Option<(u32, Vec<Ground>)> {
        let (_, support) = infer::support(self, fact)?;
        let (rule, row) = (self.program.node(support.node).rule?, support.cells.to_vec());
        Some((rule, Reading { joins: self, code: &code, most }.of_match(rule, &row)))
    }

    fn describe_value(&mut self, mut code: C, ValueRef { collector, accumulator, group }: ValueRef) -> Option<String> {
        match self.program.collector(collector).accumulators[accumulator as usize].lane() {
            Some(lane) if code.is_secret(lane) => Some(REDACTED.into()),
            Some(lane) => code.lane(lane).describe(group).map(excerpt),
            None => Some(format!("{}", self.count_of(collector, accumulator, group))),
        }
    }

    #[cfg(feature = "serde")]
    fn memos(&mut self, mut code: C) -> Result<BTreeMap<u32, Memos>, Stop> {
        attempt(self, |joins| past::memos(joins, &mut code))
    }
}

#[inline]
fn candidate(joins: &Joins, id: RowId) -> Candidate {
    Candidate { rule: rule_of(joins, id), row: id.0 }
}

fn first_matches(joins: &mut Joins, code: &mut dyn Code, most: usize) -> Result<Vec<Candidate>, Stop> {
    Ok(attempt(joins, |joins| list(joins, code, most))?.into_iter().map(|id| candidate(joins, id)).collect())
}

fn matches(joins: &mut Joins, code: &mut dyn Code, rules: &[u32]) -> Result<Vec<Candidate>, Full> {
    let mut rows = Vec::new();
    for &rule in rules {
        if !joins.settings.disabled.contains(rule) {
            bring_up(joins, code, rule)?;
            if !joins.is_asleep(joins.program.end(rule)) {
                draw(joins, code, joins.program.rules[rule].end, usize::MAX, &mut rows)?;
            }
        }
    }
    Ok(rows.into_iter().map(|id| candidate(joins, id)).collect())
}

/// The first column of a rule's matches that holds a fact.
fn first_fact(joins: &Joins, rule: u32) -> Option<&'static Column> {
    joins.program.end(rule).columns.iter().find(|column| joins.program.collector_of(column.ty).is_none())
}

fn locate(joins: &mut Joins, code: &mut dyn Code, rule: u32, key: &[u32]) -> Result<Option<Candidate>, Full> {
    let end = joins.program.rules[rule].end;
    let is_it = |joins: &Joins, id: RowId| {
        joins.rows[id].node == end && joins.rows[id].state == State::Open && joins.key(candidate(joins, id)) == key
    };
    if listing::is_hidden(joins, rule) {
        return Ok(None);
    }
    bring_up(joins, code, rule)?;
    let mut rows = Vec::from_iter(best(joins, code, end)?);
    if rows.first().is_some_and(|&best| !is_it(joins, best)) {
        let fact = first_fact(joins, rule).zip(key.first()).map(|(column, &slot)| FactRef { ty: column.ty, slot });
        rows = fact.map(|fact| recall::dependents(joins, Subject::Slot(fact), true)).unwrap_or_default();
        if (fact.is_none() || joins.nodes[end].is_partial()) && !rows.iter().any(|&id| is_it(joins, id)) {
            rows.clear();
            draw(joins, code, end, usize::MAX, &mut rows)?;
        }
    }
    Ok(rows.into_iter().find(|&id| is_it(joins, id)).map(|id| candidate(joins, id)))
}
