//! The clock, and running from one deadline to the next.

use super::{
    Engine, Report,
    run::{loop_window, runaway},
};
use crate::{
    Error, ErrorKind, RuleSet,
    matcher::{Extent, Facts, Matcher},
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

    /// Settles, and gives the next time at which an `after` or `during` changes. For a deadline that a live
    /// engine missed and has yet to pass, that is [`now`](Self::now).
    ///
    /// # Errors
    /// If the engine cannot settle.
    pub fn next_deadline(&mut self) -> Result<Option<u64>, Error> {
        self.settle(Extent::Facts)?;
        Ok(self.matcher.next_deadline(u64::MAX).map(|deadline| deadline.max(self.now())))
    }

    /// Runs, moves the clock to each deadline up to `time` in turn and runs there, and ends at `time`.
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
        let (mut limit, mut stops, mut since) = (None, 0, 0);
        while !report.halted && report.waiting == 0 {
            let Some(deadline) = self.matcher.next_deadline(time) else {
                self.matcher.advance(time);
                break;
            };
            // A `during` has one deadline pending, and one more to come.
            let limit = *limit.get_or_insert_with(|| {
                self.limits.firings_for(self.matcher.fact_count()).saturating_add(2 * self.matcher.deadlines())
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
            let next = self.run()?;
            report = Report { fired: report.fired + next.fired, ..next };
        }
        Ok(report)
    }
}
