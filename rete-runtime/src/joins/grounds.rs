//! Reads what matches and inferred facts rest on, for explanations.

use alloc::vec::Vec;

use super::{
    Code, Full, Joins, index,
    negation::fits,
    program::{Negation, Probe},
    result,
    search::{Ages, Search},
};
use crate::{
    matcher::{FactRef, Facts, Ground, ValueRef},
    plan::{Part, Witness},
};

/// Finds the grounds of rows that are up to date.
pub(super) struct Reading<'a> {
    pub joins: &'a mut Joins,
    pub code: &'a dyn Code,
    /// The facts that are enough for one aggregate.
    pub most: usize,
}

impl Reading<'_> {
    /// The grounds of a rule's match. A fact in which the rule looks something up may cite just that.
    pub fn of_match(&mut self, rule: u32, row: &[u32]) -> Vec<Ground> {
        let mut grounds = self.grounds(self.joins.program.rules[rule].parts, row);
        let Some(leaf) = self.joins.plan().rule(rule).calls else { return grounds };
        let calls = || _ = self.code.call(leaf, self.joins, row, &[]);
        for ground in &mut grounds {
            if let Ground::Fact(fact) = *ground
                && let Some(text) = self.code.cite(fact.ty, fact.slot, &calls)
            {
                *ground = Ground::Cited(fact, text);
            }
        }
        grounds
    }

    /// The facts and the other conditions of a row, in the order written.
    pub fn grounds(&mut self, parts: &'static [Part], row: &[u32]) -> Vec<Ground> {
        let (mut grounds, cell) = (Vec::new(), |column: u32| row[column as usize]);
        for part in parts {
            let condition = |text, facts| Ground::Condition { text, aggregate: None, facts };
            match *part {
                Part::Fact { column, ty, .. } => grounds.push(Ground::Fact(FactRef { ty, slot: cell(column) })),
                Part::Either { column, collector, .. } => {
                    grounds.extend(self.of_member(collector, self.joins.groups[collector].groups[cell(column)].first));
                }
                Part::Best { column, collector, text, .. } => {
                    grounds.push(condition(text, self.facts(collector, [self.joins.chosen(collector, cell(column))])));
                }
                Part::Value { column, collector, accumulator, text } => {
                    let value = ValueRef { collector, accumulator, group: cell(column) };
                    let members = Vec::from_iter(result::contributors(self.joins, value).take(self.most));
                    let facts = self.facts(collector, members);
                    grounds.push(Ground::Condition {
                        text,
                        aggregate: Some(value),
                        facts: oldest_first(self.joins, facts),
                    });
                }
                Part::Holds { text, witness } => {
                    grounds.push(condition(text, witness.map(|own| self.witness(own, row)).unwrap_or_default()))
                }
                // A group comes with its result, which has the same members.
                Part::Element { .. } | Part::Group { .. } => {}
            }
        }
        grounds
    }

    fn of_member(&mut self, collector: u32, member: u32) -> Vec<Ground> {
        let feed = &self.joins.program.collector(collector).feeds
            [usize::from(self.joins.groups[collector].members[member].feed)];
        let row = self.joins.member(collector, member).to_vec();
        self.grounds(feed.parts, &row)
    }

    /// The facts that some members rest on.
    pub fn facts(&mut self, collector: u32, members: impl IntoIterator<Item = u32>) -> Vec<FactRef> {
        let grounds = Vec::from_iter(members.into_iter().flat_map(|member| self.of_member(collector, member)));
        grounds.iter().flat_map(Ground::facts).copied().collect()
    }

    fn witness(&mut self, witness: Witness, row: &[u32]) -> Vec<FactRef> {
        match witness {
            Witness::Member { column, collector } => {
                self.facts(collector, [self.joins.groups[collector].groups[row[column as usize]].first])
            }
            Witness::Fact { node, column } => {
                let negation = self.joins.program.node(node).negation();
                negation
                    .and_then(|own| witnesses(self.joins, self.code, own, &row[column as usize..], false).ok())
                    .unwrap_or_default()
            }
        }
    }
}

/// Each fact once, oldest first.
pub(super) fn oldest_first(joins: &Joins, mut facts: Vec<FactRef>) -> Vec<FactRef> {
    facts.sort_unstable_by_key(|&fact| joins.handle(fact));
    facts.dedup();
    facts
}

/// The facts that fit a row under a `not` or `exists`: all, or any one.
pub(super) fn witnesses(
    joins: &mut Joins,
    code: &dyn Code,
    negation: &Negation,
    row: &[u32],
    wants_all: bool,
) -> Result<Vec<FactRef>, Full> {
    let (ty, mut found) = (joins.program.alpha(negation.last.probe.source.id).plan.ty, Vec::new());
    for stage in negation.guards.iter().chain([&negation.last]) {
        found.clear();
        search(joins, code, &stage.probe, row, |joins, slot| {
            found.extend(fits(joins, code, stage, row, slot).then_some(FactRef { ty, slot }));
            !wants_all && !found.is_empty()
        })?;
        if found.is_empty() {
            break;
        }
    }
    Ok(found)
}

/// Offers what a probe finds for a row, up to the one that is the last.
pub(super) fn search(
    joins: &mut Joins,
    code: &dyn Code,
    probe: &Probe,
    row: &[u32],
    is_last: impl FnMut(&Joins, u32) -> bool,
) -> Result<(), Full> {
    // A key that can panic is not computed ahead of the pattern's own tests.
    let has_members = joins.memories[probe.source.id].count > 0;
    if let Some(bucket) = has_members.then(|| index::bucket(joins, code, probe, row)).transpose()?.flatten() {
        Search { probe, bucket, row, ages: Ages::ALL }
            .find(joins, code, is_last)
            .expect("there is memory to explain a match");
    }
    Ok(())
}
