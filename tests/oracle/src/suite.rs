//! Runs every rule set under its sequences, and shrinks and reports what fails.

use std::any::Any;
use std::cell::Cell;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::{env, thread};

use rete_reference::call::{Call, Pick};
use rete_reference::generate::Case;
use rete_reference::interpret::Exhausted;
use rete_reference::{generate, print};

use crate::properties;
use crate::subject::{LIMITS, Version};
use crate::tally::Tally;
use crate::trial::{Difference, Trial};
use crate::watchdog::{self, Calls, Trail};

/// Other seeds, and fewer rule sets or sequences than these, are not expected to reach every construct.
const FULL_BUILDS: usize = generate::SETS;
const FULL_SEQUENCES: usize = 36;

/// No rule set is begun after this many have failed.
const MOST_FAILURES: usize = 6;

thread_local! {
    /// The last panic. Shrinking repeats it many times, so it is not printed as it happens.
    static PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// One compiled rule set.
pub struct Build {
    /// The number of its case.
    pub case: usize,
    /// Its place among that case's builds.
    pub place: usize,
    /// Makes its engines, and those of the version that it is upgraded to.
    pub versions: [Version; 2],
}

/// Checks the rule sets that were generated from the seed.
///
/// # Panics
/// If an engine differs from the interpreter or loops, or a full run leaves some construct nearly untried.
pub fn check(seed: u64, builds: &'static [Build]) {
    let parse = |text: String| text.parse().expect("ORACLE_SEQUENCES must be a number");
    let sequences = env::var("ORACLE_SEQUENCES").map_or(FULL_SEQUENCES, parse);
    let waiting = Mutex::new(builds.iter());
    let results = Mutex::new((Tally::default(), Vec::new()));
    let next = || waiting.lock().unwrap().next().filter(|_| results.lock().unwrap().1.len() < MOST_FAILURES);
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|info| PANIC.set(info.to_string())));
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(build) = next() {
                    let stuck = |Trail { sequence, calls, .. }| {
                        // Each further loop would take as long to notice, and a core with it.
                        waiting.lock().unwrap().by_ref().for_each(drop);
                        Err(heading(seed, build, sequence) + &list(&calls) + "the last call does not return")
                    };
                    match watchdog::guard(move || check_build(seed, build, sequences)).unwrap_or_else(stuck) {
                        Ok(tally) => results.lock().unwrap().0.absorb(tally),
                        Err(report) => results.lock().unwrap().1.push((build.case, report)),
                    }
                }
            });
        }
    });
    panic::set_hook(hook);
    let (tally, mut failures) = results.into_inner().unwrap();
    failures.sort_by_key(|(_, report)| report.len());
    let (cases, reports): (Vec<_>, Vec<_>) = failures.into_iter().rev().unzip();
    assert!(cases.is_empty(), "{}\n\nthese rule sets failed: {cases:?}", reports.join("\n\n"));
    println!("{tally}");
    if seed == generate::DEFAULT_SEED && builds.len() >= FULL_BUILDS && sequences >= FULL_SEQUENCES {
        let rare = tally.rare();
        assert!(rare.is_empty(), "these hardly ever took effect: {rare:?}");
    }
}

fn check_build(seed: u64, build: &Build, sequences: usize) -> Result<Tally, String> {
    let case = generate::case(seed, build.case);
    let program = &case.program;
    let mut tally = Tally::default();
    let mut effects = vec![0; program.rules.len()];
    for number in 0..sequences {
        watchdog::begin(number);
        let calls = generate::calls(seed, build.case, number, &case);
        let (trial, result) = attempt(&case, build, &calls);
        if result.is_err() {
            // Shrinking may take long, and the test harness holds back what is printed.
            _ = writeln!(io::stderr(), "rule set {} fails in sequence {number}", build.case);
            return Err(heading(seed, build, number) + &report(&case, build, calls));
        }
        for (total, count) in effects.iter_mut().zip(trial.interpreter.effects()) {
            *total += count;
        }
        tally.absorb(trial.tally);
    }
    tally.note_effects(program, &effects);
    tally.note_choices((build.versions[0].plan)(), &effects);
    Ok(tally)
}

fn attempt<'a>(case: &'a Case, build: &Build, calls: &[Call<Pick>]) -> (Trial<'a>, Result<(), Difference>) {
    let mut trial = Trial::new([&case.program, case.edited.as_ref().unwrap_or(&case.program)], build.versions);
    let result = catch_unwind(AssertUnwindSafe(|| {
        trial.play(calls)?;
        properties::concludes_as_fresh(&mut trial)?;
        properties::empties(&mut trial)
    }));
    let after_panic = |payload: Box<dyn Any + Send>| {
        let is_failure = |panic: &String| !payload.is::<Exhausted>() && !outgrows_a_query(panic);
        Some(PANIC.take()).filter(is_failure).map_or(Ok(()), Err)
    };
    (trial, result.unwrap_or_else(after_panic))
}

/// A sequence ends early when its rules have too many matches. Those of a query show only when it is asked.
fn outgrows_a_query(panic: &str) -> bool {
    panic.contains("rule `q") && panic.contains(&format!("the limit is {}", LIMITS.memory))
}

/// Drops calls for as long as the rest still fail, and prints those.
fn report(case: &Case, build: &Build, mut calls: Vec<Call<Pick>>) -> String {
    // Long runs of calls go first, so that most attempts are short.
    for run in [64, 16, 4, 1, 1] {
        for start in (0..calls.len()).step_by(run).rev() {
            let rest = [&calls[..start], &calls[calls.len().min(start + run)..]].concat();
            if attempt(case, build, &rest).1.is_err() {
                calls = rest;
            }
        }
    }
    let (trial, result) = attempt(case, build, &calls);
    list(&trial.calls) + &result.expect_err("the same calls give the same result")
}

fn list(calls: &Calls) -> String {
    calls.lock().unwrap().iter().map(|call| format!("  {call:?}\n")).collect()
}

/// The variables that repeat a failure, and the source of its rule set.
fn heading(seed: u64, build: &Build, sequence: usize) -> String {
    let case = generate::case(seed, build.case);
    let source =
        Vec::from_iter([&case.builds[build.place]].into_iter().chain(&case.edited).map(print::source)).join("\n");
    format!("ORACLE_SEED={seed} ORACLE_ONLY={}, sequence {sequence}\n{source}\n", build.case)
}
