//! The joins as a [`Matcher`].

mod agenda;
mod facts;
mod inspect;
#[cfg(feature = "serde")]
mod past;

#[cfg(feature = "serde")]
use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::{
    Code, Full, Joins,
    agenda::{best, bring_up, draw, list},
    cycle::{attempt, settle},
    recall::{self, Premise},
    store::{RowId, State},
    tally::{tally, witnesses},
    timer,
};
#[cfg(feature = "serde")]
use crate::matcher::Memos;
use crate::{
    joins::plan::StepKind,
    matcher::{Agenda, Candidate, Clocks, Event, Extent, FactRef, Ground, Matcher, Matching, Stop, Tally},
};

impl Matcher for Joins {
    #[inline]
    fn clocks(&self) -> &Clocks {
        &self.clocks
    }

    fn clocks_mut(&mut self) -> &mut Clocks {
        &mut self.clocks
    }

    #[inline]
    fn advance(&mut self, now: u64) {
        self.clocks.now = now;
        self.is_settled &= timer::first_due(self).is_none();
    }

    #[inline]
    fn next_deadline(&mut self) -> Option<u64> {
        timer::next_deadline(self).map(|(time, _)| time)
    }

    fn deadlines(&self) -> u64 {
        self.deadlines.len() as u64
    }

    fn rule_of_next_deadline(&mut self) -> Option<u32> {
        timer::next_deadline(self).map(|(_, node)| self.user_of(self.program.node(node).source.id))
    }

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

    fn reset(&mut self) {
        for (journal, table) in self.settings.journals.iter_mut().zip(self.tables.iter()) {
            table
                .slots()
                .filter_map(|slot| table.handle(slot))
                .for_each(|handle| journal.record(handle, Event::Removed));
        }
        self.clear();
        Vec::from_iter(self.settings.disabled.rules()).into_iter().for_each(|rule| recall::switch(self, rule));
    }

    fn is_settled(&self) -> bool {
        self.is_settled
    }

    fn is_interrupted(&self) -> bool {
        self.busy.is_some()
    }
}

impl<C: Code> Matching<C> for Joins {
    #[inline(always)]
    fn settle(&mut self, code: C, extent: Extent) -> Result<(), Stop> {
        settle(self, &code, extent)
    }

    fn agenda(&mut self, code: C) -> Result<Vec<Candidate>, Stop> {
        first_matches(self, &code, usize::MAX)
    }

    #[cfg(feature = "record")]
    fn preview(&mut self, code: C, most: usize) -> Result<Vec<Candidate>, Stop> {
        first_matches(self, &code, most)
    }

    fn locate(&mut self, code: C, rule: u32, key: &[u32]) -> Result<Option<Candidate>, Stop> {
        attempt(self, |joins| locate(joins, &code, rule, key))
    }

    fn tally(&mut self, code: C, rule: u32) -> Result<Vec<Tally>, Stop> {
        attempt(self, |joins| {
            // The verdict asks whether one of its matches is left.
            bring_up(joins, &code, rule)?;
            best(joins, joins.program.rules[rule].end)?;
            tally(joins, &code, rule)
        })
    }

    fn grounds_of_match(&mut self, code: C, of: Candidate, _: usize) -> Vec<Ground> {
        grounds(self, &code, of)
    }

    fn grounds_of_inference(&mut self, _: C, _: FactRef, _: usize) -> Option<(u32, Vec<Ground>)> {
        None
    }

    fn describe_value(&mut self, _: C, _: u32) -> Option<String> {
        None
    }

    #[cfg(feature = "serde")]
    fn memos(&mut self, code: C) -> Result<BTreeMap<u32, Memos>, Stop> {
        attempt(self, |joins| past::memos(joins, &code))
    }
}

#[inline]
fn candidate(joins: &Joins, id: RowId) -> Candidate {
    Candidate {
        rule: joins.program.node(joins.rows[id].node).rule.expect("only a rule's rows are on the agenda"),
        row: id.0,
    }
}

fn first_matches(joins: &mut Joins, code: &dyn Code, most: usize) -> Result<Vec<Candidate>, Stop> {
    Ok(attempt(joins, |joins| list(joins, code, most))?.into_iter().map(|id| candidate(joins, id)).collect())
}

fn locate(joins: &mut Joins, code: &dyn Code, rule: u32, key: &[u32]) -> Result<Option<Candidate>, Full> {
    let (program, end) = (joins.program, joins.program.rules[rule].end);
    let is_it = |joins: &Joins, id: RowId| {
        joins.rows[id].node == end && joins.rows[id].state == State::Open && joins.key(candidate(joins, id)) == key
    };
    if joins.settings.disabled.contains(rule) {
        return Ok(None);
    }
    bring_up(joins, code, rule)?;
    let mut rows = Vec::from_iter(best(joins, end)?);
    if let Some((column, &slot)) = program.nodes[end].columns.first().zip(key.first())
        && rows.first().is_some_and(|&best| !is_it(joins, best))
    {
        rows = recall::dependents(joins, Premise::Fact(FactRef { ty: column.ty, slot }), true);
        if joins.way_of(program.node(end)).trigger.is_none() && !rows.iter().any(|&id| is_it(joins, id)) {
            // A cursor may have yet to come to it.
            rows.clear();
            draw(joins, end, usize::MAX, &mut rows)?;
        }
    }
    Ok(rows.into_iter().find(|&id| is_it(joins, id)).map(|id| candidate(joins, id)))
}

/// The facts and the checks of a match, in the order written.
fn grounds(joins: &mut Joins, code: &dyn Code, of: Candidate) -> Vec<Ground> {
    let program = joins.program;
    let (steps, mut facts, mut grounds) =
        (program.plan.steps[of.rule as usize], joins.matched_facts(of).into_iter(), Vec::new());
    let mut parts = alloc::vec![Vec::new(); steps.len()];
    for (step, condition) in steps.iter().zip(program.plan.plan.rule(of.rule).conditions) {
        let row = &mut parts[step.part as usize];
        match step.kind {
            StepKind::Filter => {}
            StepKind::Check(node) => {
                let exists = program.node(node).negation().filter(|negation| negation.is_exists);
                let facts =
                    exists.and_then(|exists| witnesses(joins, code, exists, row, false).ok()).unwrap_or_default();
                grounds.push(Ground::Condition { text: condition.text, aggregate: None, facts });
            }
            _ => {
                let fact = facts.next().expect("each pattern has a fact");
                row.push(fact.slot);
                grounds.push(Ground::Fact(fact));
            }
        }
    }
    grounds
}
