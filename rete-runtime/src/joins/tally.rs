//! Matches a rule from the top down, and counts after each condition. It stores nothing.

use alloc::{vec, vec::Vec};

use hashbrown::HashSet;

use super::{
    Code, Full, Joins, index,
    negation::fits,
    plan::{Step, StepKind},
    program::{Check, Negation, Probe},
    search::{Ages, Search},
    timer,
};
use crate::matcher::{FactRef, Facts, Tally};

/// How each condition of a rule fares. Parts that share no variable are counted apart, and multiplied.
pub(super) fn tally(joins: &mut Joins, code: &dyn Code, rule: u32) -> Result<Vec<Tally>, Full> {
    let (steps, conditions) = (joins.program.plan.steps[rule as usize], joins.plan().rule(rule).conditions);
    joins.busy = Some(joins.program.end(rule).source.id);
    let mut descent = Descent {
        joins,
        code,
        steps,
        row: Vec::new(),
        counts: vec![0; steps.len()],
        blockers: vec![HashSet::new(); steps.len()],
    };
    let (mut parts, mut matches, mut tallies) = (vec![None; steps.len()], 1, Vec::new());
    for (at, (step, condition)) in steps.iter().zip(conditions).enumerate() {
        let mut blockers = Vec::new();
        if matches > 0 {
            if parts[step.part as usize].is_none() {
                descent.take(at)?;
            }
            parts[step.part as usize] = Some(descent.counts[at]);
            matches = parts.iter().flatten().copied().fold(1, u64::saturating_mul);
            blockers.extend(descent.blockers[at].drain());
            blockers.sort_unstable_by_key(|&fact| descent.joins.handle(fact));
        }
        tallies.push(Tally { condition, matches, blockers });
    }
    Ok(tallies)
}

/// The facts that fit a row under a `not` or `exists`: all, or any one.
pub(super) fn witnesses(
    joins: &mut Joins,
    code: &dyn Code,
    negation: &Negation,
    row: &[u32],
    wants_all: bool,
) -> Result<Vec<FactRef>, Full> {
    let ty = joins.program.alpha(negation.probe.source.id).plan.ty;
    let mut found = Vec::new();
    probe(joins, code, &negation.probe, row, |joins, slot| {
        found.extend(fits(joins, code, negation, row, slot).then_some(FactRef { ty, slot }));
        !wants_all && !found.is_empty()
    })?;
    Ok(found)
}

fn probe(
    joins: &mut Joins,
    code: &dyn Code,
    probe: &Probe,
    row: &[u32],
    is_last: impl FnMut(&Joins, u32) -> bool,
) -> Result<(), Full> {
    // A key that can panic is not computed ahead of the pattern's own tests.
    let has_members = joins.memories[probe.source.id].count > 0;
    if let Some(bucket) = has_members.then(|| index::bucket(joins, code, probe, row)).transpose()?.flatten() {
        Search { probe, bucket, row, ages: Ages::ALL }.find(joins, code, is_last);
    }
    Ok(())
}

struct Descent<'a> {
    joins: &'a mut Joins,
    code: &'a dyn Code,
    steps: &'static [Step],
    /// The slots of the facts so far, in one part.
    row: Vec<u32>,
    counts: Vec<u64>,
    blockers: Vec<HashSet<FactRef>>,
}

impl Descent<'_> {
    /// Takes the row through a step, and on through the rest of its part.
    fn take(&mut self, at: usize) -> Result<(), Full> {
        let (program, mut slots) = (self.joins.program, Vec::new());
        match self.steps[at].kind {
            StepKind::Filter => return self.test(at),
            StepKind::Check(node) => {
                let negation = match program.node(node).check.as_deref().expect("the step's node has a check") {
                    Check::Negation(negation) => negation,
                    Check::Timer(timer) => {
                        let (passes, _) = timer::read(self.joins, self.code, timer, &self.row);
                        return if passes { self.test(at) } else { Ok(()) };
                    }
                };
                let found = witnesses(self.joins, self.code, negation, &self.row, !negation.is_exists)?;
                let passes = found.is_empty() != negation.is_exists;
                self.blockers[at].extend(found.into_iter().filter(|_| !negation.is_exists));
                return if passes { self.test(at) } else { Ok(()) };
            }
            kind @ (StepKind::Members(alpha) | StepKind::Facts(alpha)) => {
                let (alpha, takes_all) = (program.alpha(alpha), matches!(kind, StepKind::Facts(_)));
                let table = &self.joins.tables[alpha.plan.ty];
                slots.extend(table.slots().filter(|&slot| takes_all || table.is_in(slot, alpha.source.bit)));
            }
            StepKind::Search(node, number) => {
                probe(self.joins, self.code, &program.node(node).way.probes[number], &self.row, |_, slot| {
                    slots.push(slot);
                    false
                })?;
            }
        }
        for slot in slots {
            self.row.push(slot);
            self.test(at)?;
            self.row.pop();
        }
        Ok(())
    }

    fn test(&mut self, at: usize) -> Result<(), Full> {
        let step = &self.steps[at];
        if step.test.is_some_and(|test| self.code.call(test, self.joins, &self.row, &[]) != 0) {
            return Ok(());
        }
        self.counts[at] += 1;
        let next = (at + 1..self.steps.len()).find(|&next| self.steps[next].part == step.part);
        // Matches that a run would have to store count against the limit, which so bounds the time.
        let is_stored = next.is_none_or(|next| !matches!(self.steps[next].kind, StepKind::Filter));
        if is_stored && self.counts[at] > self.joins.settings.limit as u64 {
            return Err(Full);
        }
        next.map_or(Ok(()), |next| self.take(next))
    }
}
