//! Matches a rule from the top down, and counts after each condition. It starts from stored rows where it has to.

use alloc::{vec, vec::Vec};

use hashbrown::HashSet;

use super::{
    Accumulator, Code, Full, Joins, agenda, bar,
    grounds::{Reading, oldest_first, search, witnesses},
    memory::{entries, slots},
    plan::{Step, StepKind},
    program::{Check, Node, Source},
    store::NONE,
    sweep, timer,
};
use crate::{
    matcher::{FactRef, Facts, Tally},
    plan::Inference,
};

/// How each condition of a written rule fares. Of one with several heads or directions, it takes the version that gets furthest.
pub(super) fn tally(joins: &mut Joins, code: &mut dyn Code, written: u32) -> Result<Vec<Tally>, Full> {
    let (program, mut versions) = (joins.program, Vec::new());
    let sets_goal = |own: &Inference| own.heads.iter().any(|&(ty, _)| program.plan.plan.types[ty as usize].goal);
    let is_version = |&rule: &u32| program.inference(rule).map_or(rule == written, |own| own.written == written);
    for rule in (0..program.rules.end()).filter(is_version) {
        agenda::wake(joins, code, rule)?;
        if program.rules[rule].action.is_some() {
            // The verdict asks whether one of its matches is left.
            agenda::best(joins, code, program.rules[rule].end)?;
        }
        if !program.inference(rule).is_some_and(sets_goal) {
            bar::lift_all(joins, code)?;
            versions.push(tally_version(joins, code, rule)?);
        }
    }
    sweep::sweep(joins);
    let reach = |tallies: &Vec<Tally>| tallies.iter().position(|tally| tally.matches == 0).unwrap_or(usize::MAX);
    Ok(versions.into_iter().min_by_key(|tallies| usize::MAX - reach(tallies)).unwrap_or_default())
}

/// Parts that share no variable are counted apart, and multiplied.
fn tally_version(joins: &mut Joins, code: &dyn Code, rule: u32) -> Result<Vec<Tally>, Full> {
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
    let (mut begun, mut factors, mut matches, mut tallies) = (HashSet::new(), Vec::new(), 1, Vec::new());
    for (condition, at) in conditions.iter().zip(0..) {
        let (step, mut blockers) = (condition.step as usize, Vec::new());
        if matches > 0 {
            let first = steps[..=step].iter().rposition(|step| step.is_first).unwrap_or(0);
            if begun.insert(first) {
                descent.take(first)?;
            }
            factors.retain(|&(until, _)| until != Some(at));
            factors.push((condition.until, descent.counts[step]));
            matches = factors.iter().map(|&(_, count)| count).fold(1, u64::saturating_mul);
            blockers = oldest_first(descent.joins, descent.blockers[step].drain().collect());
        }
        tallies.push(Tally { condition, matches, blockers });
    }
    Ok(tallies)
}

struct Descent<'a> {
    joins: &'a mut Joins,
    code: &'a dyn Code,
    steps: &'static [Step],
    /// The columns so far, in one part.
    row: Vec<u32>,
    counts: Vec<u64>,
    blockers: Vec<HashSet<FactRef>>,
}

impl Descent<'_> {
    /// Takes the row through a step, and on through those that follow from it.
    fn take(&mut self, at: usize) -> Result<(), Full> {
        let (program, mut found) = (self.joins.program, Vec::new());
        let source = match self.steps[at].kind {
            StepKind::Filter => return self.test(at),
            StepKind::Groups(collector) => {
                self.counts[at] = self.joins.groups[collector].groups.len() as u64;
                return Ok(());
            }
            StepKind::Check(node) => return if self.check(at, program.node(node))? { self.test(at) } else { Ok(()) },
            StepKind::Entries(input) => {
                found = entries(self.joins, &program.source(input));
                program.source(input)
            }
            StepKind::Facts(alpha) => {
                found.extend(self.joins.tables[program.alpha(alpha).plan.ty].slots());
                program.alpha(alpha).source
            }
            StepKind::Search(node, number) => {
                let probe = &program.node(node).way.probes[number];
                search(self.joins, self.code, probe, &self.row, |_, slot| {
                    found.push(slot);
                    false
                })?;
                probe.source
            }
        };
        self.add_blockers(at, &source);
        let length = self.row.len();
        for id in found {
            self.row.extend(slots(self.joins, &source, &id));
            self.test(at)?;
            self.row.truncate(length);
        }
        Ok(())
    }

    fn check(&mut self, at: usize, node: &Node) -> Result<bool, Full> {
        let negation = match node.check.as_deref().expect("the step's node has a check") {
            Check::Negation(negation) => negation,
            Check::Timer(timer) => return Ok(timer::read(self.joins, self.code, timer, &self.row).0),
        };
        let found = witnesses(self.joins, self.code, negation, &self.row, !negation.is_exists)?;
        let passes = found.is_empty() != negation.is_exists;
        self.blockers[at].extend(found.into_iter().filter(|_| !negation.is_exists));
        Ok(passes)
    }

    /// Notes the facts in all members of a nested `not`, the first time that a step reads its results.
    fn add_blockers(&mut self, at: usize, source: &Source) {
        let collector = source.ty.and_then(|ty| self.joins.program.collector_of(ty));
        let is_negation =
            |&collector: &u32| matches!(self.joins.program.collector(collector).accumulators, [Accumulator::Absent]);
        if let Some(collector) =
            collector.filter(is_negation).filter(|_| self.counts[at] == 0 && self.blockers[at].is_empty())
        {
            let all = &self.joins.groups[collector].members;
            let members = Vec::from_iter((0..all.end()).filter(|&id| all[id].group != NONE && !all[id].is_keeper));
            self.blockers[at]
                .extend(Reading { joins: self.joins, code: self.code, most: usize::MAX }.facts(collector, members));
        }
    }

    fn test(&mut self, at: usize) -> Result<(), Full> {
        if self.steps[at].test.is_some_and(|test| self.code.call(test, self.joins, &self.row, &[]) != 0) {
            return Ok(());
        }
        self.counts[at] += 1;
        let next = self.steps.get(at + 1).filter(|next| !next.is_first);
        // Matches that a run would have to store count against the limit, which so bounds the time.
        if next.is_none_or(|next| !matches!(next.kind, StepKind::Filter))
            && self.counts[at] > self.joins.settings.limit as u64
        {
            return Err(Full);
        }
        next.map_or(Ok(()), |_| self.take(at + 1))
    }
}
