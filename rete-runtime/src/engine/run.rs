//! The firing loop.

use super::Engine;
use crate::{
    Activation, Error, ErrorKind, RuleSet,
    action::{Transaction, Writes},
    explain::scene,
    joins::Joins,
    matcher::{Agenda, Candidate, Extent, Facts, Matcher},
    memory::Memory,
};

/// What a run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many matches fired.
    pub fired: u64,
    /// Whether an action ended the run with `halt!`.
    pub halted: bool,
    /// How many answers are on their way. Only rules with `need` fire until each [`Pending`](crate::Pending) is resumed.
    pub waiting: usize,
}

/// The rules in a loop are taken to be those that fired in this many last firings or deadlines before a limit.
pub(super) fn loop_window(limit: u64) -> u64 {
    limit.div_ceil(2).min(10_000)
}

/// Blames the rule that is `next`, and those that fired after the firing `since`.
#[cold]
pub(super) fn runaway(matcher: &dyn Matcher, limit: u64, since: u64, next: Option<u32>) -> Error {
    let rules = matcher.plan().rules.iter().zip(0..);
    let looping = rules.filter(|&(_, rule)| Some(rule) == next || matcher.firings(rule).1 > since);
    Error::from(ErrorKind::FiringLimit(limit)).in_rules(looping.map(|(rule, _)| rule.name))
}

impl<R: RuleSet> Engine<R> {
    /// Fires the best match, settles, and repeats until none is left, an action halts, or the rest wait for answers.
    ///
    /// # Errors
    /// If an action fails or a limit is reached. Another `run` goes on from there.
    pub fn run(&mut self) -> Result<Report, Error> {
        self.run_for(u64::MAX)
    }

    /// Runs for at most this many firings.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    #[inline(never)]
    pub fn run_for(&mut self, firings: u64) -> Result<Report, Error> {
        self.run_with(firings, Extent::NextFiring, Agenda::select)
    }

    /// Fires the best match, if there is one.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn step(&mut self) -> Result<Report, Error> {
        self.run_for(1)
    }

    /// Fires the rules with `need`, and no others. Gives whether an action halted.
    pub(crate) fn meet_needs(&mut self) -> Result<bool, Error> {
        Ok(self.run_with(u64::MAX, Extent::Facts, |matcher| matcher.next_need())?.halted)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_with(
        &mut self,
        most: u64,
        extent: Extent,
        select: impl Fn(&mut Joins) -> Option<Candidate>,
    ) -> Result<Report, Error> {
        let mut report = Report::default();
        let mut limit = None;
        self.retry_dropped();
        while report.fired < most && !report.halted {
            let waiting = self.waiting();
            self.settle_inline(if waiting > 0 { Extent::Facts } else { extent })?;
            self.refuse_failure()?;
            let next = if waiting > 0 { self.matcher.next_need() } else { select(&mut self.matcher) };
            let Some(next) = next else { return Ok(Report { waiting, ..report }) };
            let limit = *limit.get_or_insert_with(|| self.limits.firings_for(self.matcher.fact_count()));
            if report.fired >= limit {
                let since = self.matcher.clocks().firings.saturating_sub(loop_window(limit));
                return Err(runaway(&self.matcher, limit, since, Some(next.rule)));
            }
            report.halted = self.fire_match(next)?;
            report.fired += 1;
        }
        self.settle(Extent::Facts)?;
        Ok(Report { waiting: self.waiting(), ..report })
    }

    /// Runs an action and applies its changes. Gives whether it halted.
    pub(super) fn fire_match(&mut self, chosen: Candidate) -> Result<bool, Error> {
        let Self { state, memory, values, matcher, staged, log, deferred, patches, watch, .. } = self;
        let patches = patches.get_mut();
        patches.reset();
        let mut writes = Writes::new();
        // An action that panicked has left its changes behind.
        log.clear::<R::Memory>(staged);
        if R::Memory::DEFERS {
            deferred.new.clear();
        }
        let mut transaction =
            Transaction { memory: &*memory, matcher, staged, log, deferred, writes: &mut writes, patches };
        let acted = state.act(chosen.rule, &mut transaction, chosen.row).map_err(ErrorKind::Action);
        let defers = R::Memory::DEFERS && !deferred.new.is_empty();
        if acted.is_ok() && log.is_blank() && !defers && !watch.is_on() {
            // It is empty, which its destructor takes a call to find out.
            core::mem::forget(writes);
            matcher.spend(chosen, true);
            return Ok(false);
        }
        let checked = acted.and_then(|()| log.check(memory, staged, &mut writes, matcher));
        #[cfg(feature = "shard")]
        let checked = checked.and_then(|()| match self.keeps_to_keys {
            true => super::shard::check_keys(chosen, log, (memory, values, staged, matcher)),
            false => Ok(()),
        });
        if let Err(fault) = checked {
            log.clear::<R::Memory>(staged);
            return Err(Error::from(fault).in_action(Activation::new(matcher, chosen)));
        }
        let before = watch.is_on().then(|| watch.before(scene(memory, values, matcher), chosen, log));
        if defers {
            deferred.confirm(&matcher.name(chosen));
        }
        matcher.spend(chosen, true);
        log.apply(chosen.rule, memory, staged, &mut writes, matcher);
        if let Some(before) = before {
            watch.after(&scene(memory, values, matcher), *before, log);
        }
        let halted = log.halted;
        log.clear::<R::Memory>(staged);
        Ok(halted)
    }
}
