//! Interrupts a call again and again, each time a little later, and has the engine carry on from there.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use rete_reference::call::{Call, Control, FIRING_LIMIT, Reply, Sabotage, Trouble};
use rete_runtime::{Error, ErrorKind, FactId, Limits};

use crate::fuse::{self, Site};
use crate::subject::{Handles, LIMITS, Subject};
use crate::tally::Tally;

type Outcome = Result<Reply<FactId>, Error>;

/// One call under sabotage.
pub struct Ordeal<'a> {
    pub engine: &'a mut dyn Subject,
    pub handles: &'a mut Handles,
    pub tally: &'a mut Tally,
}

impl Ordeal<'_> {
    /// What the call's attempts add up to, or `None` if it was interrupted and is not to be resumed.
    pub fn perform(mut self, call: &Call<FactId>, sabotage: Sabotage) -> Option<Outcome> {
        let (firings_before, start) = (self.engine.stats().firings, self.engine.now());
        let mut delay = sabotage.delay;
        loop {
            match self.attempt(call, start, sabotage.trouble, delay) {
                Ok(Ok(Reply::Ran { .. })) if delay > sabotage.delay => {
                    let log = self.engine.log();
                    return Some(Ok(Reply::Ran { fired: log.firings.len() as u64, halted: log.has_halted() }));
                }
                Ok(outcome) => return Some(outcome),
                Err(cause) => self.tally.note_interruption(&cause),
            }
            // An action that was cut short has logged its start, and will again.
            let completed = self.engine.stats().firings - firings_before;
            self.engine.log().keep(completed as usize);
            if !sabotage.resumes {
                return None;
            }
            delay += 1 + delay / 4;
        }
    }

    /// The outcome of what is left of the call, or the name of what interrupted it.
    fn attempt(&mut self, call: &Call<FactId>, start: u64, trouble: Trouble, delay: u32) -> Result<Outcome, String> {
        let stats = self.engine.stats();
        let room = stats.facts + stats.held + stats.partial_matches + delay as usize;
        let limits = if trouble == Trouble::Memory { Limits { memory: room, ..LIMITS } } else { LIMITS };
        fuse::set(Some((trouble, delay)));
        let outcome = catch_unwind(AssertUnwindSafe(|| self.resume(call, start, limits)));
        fuse::set(None);
        self.engine.set_limits(LIMITS);
        match outcome {
            Err(panic) => Err(format!("{:?}", panic.downcast::<Site>().unwrap_or_else(|other| resume_unwind(other)))),
            Ok(Err(error)) if matches!(error.kind(), ErrorKind::MemoryLimit(limit) if *limit >= LIMITS.memory) => {
                Ok(Err(error))
            }
            Ok(Err(error)) if matches!(error.kind(), ErrorKind::MemoryLimit(_) | ErrorKind::Overflow) => {
                assert!(!error.rules().is_empty(), "the error names no rule: {error}");
                Err(format!("{trouble:?}"))
            }
            Ok(outcome) => Ok(outcome),
        }
    }

    fn resume(&mut self, call: &Call<FactId>, start: u64, limits: Limits) -> Outcome {
        let Call::Control(control) = call else { return self.engine.perform(call, self.handles) };
        let now = self.engine.now();
        let log = self.engine.log();
        let (fired, halted) = (log.firings.len() as u64, log.has_halted());
        let fired_now = log.firings.iter().filter(|firing| firing.now == now).count() as u64;
        let rest_of_limits = Limits { firings: FIRING_LIMIT - fired_now, ..limits };
        let rest = match *control {
            _ if halted => Control::RunFor(0),
            Control::Step | Control::Fire(_) if fired > 0 => Control::RunFor(0),
            Control::RunFor(most) => Control::RunFor(most - fired),
            Control::Advance(by) => {
                // Each instant has the whole firing limit, so the run at this one is finished first.
                if fired_now > 0
                    && let ran @ Reply::Ran { halted: true, .. } = self.control(Control::Run, rest_of_limits)?
                {
                    return Ok(ran);
                }
                return self.control(Control::Advance(start + by - now), limits);
            }
            ref other => other.clone(),
        };
        self.control(rest, rest_of_limits)
    }

    fn control(&mut self, control: Control, limits: Limits) -> Outcome {
        self.engine.set_limits(limits);
        self.engine.perform(&Call::Control(control), self.handles)
    }
}
