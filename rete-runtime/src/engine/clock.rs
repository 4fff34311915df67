//! The clock, and running from one deadline to the next.

use super::{
    Engine, Report,
    run::{loop_window, runaway},
};
use crate::{
    Error, ErrorKind, Fact, Knows, Late, RuleSet,
    matcher::{Extent, Facts, Matcher},
    memory::Memory,
};

impl<R: RuleSet> Engine<R> {
    /// The clock, which starts at 0.
    pub fn now(&self) -> u64 {
        self.matcher.now()
    }

    /// Makes `time` the present, unless the clock is there already.
    ///
    /// A clock that has never moved has no past, and jumps. Any other has missed the deadlines in between. They
    /// pass in order in the next `run_until`, while actions see the present.
    #[cfg(feature = "std")]
    pub(crate) fn start_at(&mut self, time: u64) {
        if time <= self.now() {
            return;
        }
        if self.matcher.clocks().now == 0 {
            self.matcher.advance(time);
        } else {
            self.matcher.clocks_mut().start = time;
        }
    }

    /// Holds a fact until the clock reaches `time`. [`run_until`](Self::run_until) then inserts it and runs, after
    /// that instant's deadlines. The facts of one instant come in the order of these calls.
    ///
    /// # Errors
    /// If `time` is before [`now`](Self::now). The error has the fact.
    pub fn insert_at<T: Fact>(&mut self, time: u64, fact: T) -> Result<(), Late<T>>
    where
        R: Knows<T>,
    {
        if time < self.now() {
            return Err(Late { fact, time, now: self.now() });
        }
        self.held.add(&mut self.memory, time, fact);
        self.matcher.set_held(self.held.places.len());
        Ok(())
    }

    /// Settles, and gives the next time at which an `after` or `during` changes, a fact expires or a held one is due.
    /// For a deadline that a live engine missed and has yet to pass, that is [`now`](Self::now).
    ///
    /// # Errors
    /// If the engine cannot settle.
    pub fn next_deadline(&mut self) -> Result<Option<u64>, Error> {
        self.settle(Extent::Facts)?;
        let next = self.deadline_by(u64::MAX)?.into_iter().chain(self.held.next_time()).min();
        Ok(next.map(|deadline| deadline.max(self.now())))
    }

    /// The next time, up to a given one, at which a timer changes or a fact expires.
    #[inline]
    fn deadline_by(&mut self, until: u64) -> Result<Option<u64>, Error> {
        let expiry = self.next_expiry()?.filter(|&time| time <= until);
        Ok(self.matcher.next_deadline(expiry.unwrap_or(until)).or(expiry))
    }

    /// Runs, moves the clock to each deadline up to `time` in turn and runs there, and ends at `time`.
    /// On the way it inserts each [held](Self::insert_at) fact, and runs.
    /// If an action halts, or an answer is deferred, the clock stays where it then is.
    ///
    /// # Errors
    /// If `time` is in the past, or as for [`run`](Self::run). Each of the runs has the whole firing limit, and
    /// the number of deadlines has a [limit](crate::Limits::firings) too. Another `run_until` goes on from there.
    pub fn run_until(&mut self, time: u64) -> Result<Report, Error> {
        if time < self.now() {
            return Err(ErrorKind::ClockBackwards(self.now(), time).into());
        }
        let mut report = self.run()?;
        loop {
            let held = self.held.next_time().filter(|&held| held <= time);
            report = self.pass_deadlines(held.unwrap_or(time), report)?;
            if held.is_none() || report.halted || report.waiting > 0 {
                return Ok(report);
            }
            self.held.release(&mut self.memory, &mut self.matcher);
            self.matcher.set_held(self.held.places.len());
            report = report.then(self.run()?);
        }
    }

    /// Takes an engine that has just run to a time, unless it has to stop before that.
    #[inline]
    fn pass_deadlines(&mut self, time: u64, mut report: Report) -> Result<Report, Error> {
        let (mut limit, mut stops, mut since) = (None, 0, 0);
        while !report.halted && report.waiting == 0 {
            let Some(deadline) = self.deadline_by(time)? else {
                self.matcher.advance(time.max(self.matcher.clocks().now));
                break;
            };
            // A `during` has one deadline pending, and one more to come.
            let limit = *limit.get_or_insert_with(|| {
                let facts = self.matcher.fact_count();
                let pending = 2 * self.matcher.deadlines() + if R::Memory::EXPIRES { facts as u64 } else { 0 };
                self.limits.firings_for(facts).saturating_add(pending)
            });
            if stops == limit {
                let next = self.matcher.rule_of_next_deadline();
                return Err(runaway(&self.matcher, limit, since, next));
            }
            if stops == limit - loop_window(limit) {
                since = self.matcher.clocks().firings;
            }
            stops += 1;
            self.matcher.advance(deadline);
            report = report.then(self.run()?);
        }
        Ok(report)
    }
}

impl Report {
    /// The report of this run and the next together.
    fn then(self, next: Self) -> Self {
        Self { fired: self.fired + next.fired, ..next }
    }
}
