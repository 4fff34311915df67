//! Sharding changes no result.

use std::{cell::RefCell, rc::Rc};

use rete_runtime::plumbing::shard::Key;
use rete_timely::{Change, Sharded};
use timely::dataflow::{InputHandleVec, operators::Inspect};

use crate::{
    billing::{Chatty, Flow, Mistake, Outcome, Step, Trap, Usage, play, script, shared_error},
    fraud,
    fraud_cluster::{Raised, event::LATENESS, rules::Fraud, take_alerts},
    support::{on_workers, serialising_threads, sorted, threads},
};

#[test]
fn fraud_out_of_order_raises_the_alerts_of_one_engine_at_their_times() {
    let expected = fraud::alerts_of_one_engine();
    for workers in [1, 2, 4] {
        let alerts = on_workers(threads(workers), |worker| {
            let (mut input, alerts) = (InputHandleVec::new(), Rc::new(RefCell::new(Vec::new())));
            let seen = Rc::clone(&alerts);
            let run = worker.dataflow(|scope| {
                let (raised, run) = Sharded::new(Fraud).run(input.to_stream(scope), take_alerts);
                raised.inspect_core(move |batch| {
                    let Ok((stamp, raised)) = batch else { return };
                    for Raised { alert, .. } in raised {
                        seen.borrow_mut().push((stamp.elements().to_vec(), alert.clone()));
                    }
                });
                run
            });
            if worker.index() == 0 {
                let mut events = fraud::events();
                let end = events[events.len() - 1].at();
                events.sort_by_key(|event| event.at() + event.at() * 37 % LATENESS);
                for event in events {
                    input.advance_to(event.at().saturating_sub(LATENESS).max(*input.time()));
                    input.send(Change::from(event));
                    worker.step();
                }
                input.send(Change::stop().at(end));
            }
            input.close();
            run.finish(worker).unwrap();
            alerts.take()
        });
        assert!(alerts.iter().all(|own| !own.is_empty()), "a worker had nothing to do");
        assert!(alerts.iter().flatten().all(|(stamp, alert)| *stamp == [alert.at]));
        assert_eq!(sorted(alerts.into_iter().flatten().map(|(_, alert)| alert)), expected, "{workers} workers");
    }
}

#[test]
fn an_event_before_its_timestamp_ends_the_run() {
    let errors = on_workers(threads(2), |worker| {
        let mut input = InputHandleVec::new();
        let run = worker.dataflow(|scope| Sharded::new(Fraud).run(input.to_stream(scope), take_alerts).1);
        input.advance_to(1_000_000);
        input.send(Change::from(fraud::events().remove(0)));
        input.close();
        run.finish(worker).unwrap_err().to_string()
    });
    assert!(errors.iter().all(|error| error.ends_with("is too late: the input is at 1000000")), "{errors:?}");
}

#[test]
fn reference_data_keys_and_timers_end_as_on_one_engine() {
    for seed in 0..4 {
        let expected = Outcome::of_one_engine(&script(seed));
        assert!(expected.calls > 100 && expected.lines.iter().any(|line| line.contains("owes")));
        for config in [threads(1), threads(2), threads(3), threads(4), serialising_threads(2)] {
            assert_eq!(Outcome::together(play(config.clone(), None, script(seed))), expected, "{seed}, {config:?}");
        }
    }
}

fn text(until: u64) -> Step {
    Step::Use(Usage::Text { sender: "ada".into(), until })
}

#[test]
fn the_input_moves_the_clock_of_a_worker_that_gets_no_changes() {
    let seen = on_workers(threads(2), |worker| {
        let Flow { mut input, run, lines } = Flow::new(worker, None, None);
        if worker.index() == 0 {
            input.send(text(50).change());
        }
        [50, 51].map(|time| {
            input.advance_to(time);
            run.wait(worker, time).unwrap();
            lines.borrow().len()
        })
    });
    assert_eq!(sorted(seen), [[0, 0], [0, 1]]);
}

#[test]
fn more_deadlines_than_one_turn_takes_all_pass() {
    let lines = Outcome::together(play(threads(1), None, vec![(1..=5_000).map(text).collect()])).lines;
    assert_eq!(lines.len(), 5_000);
}

#[test]
fn a_stopped_clock_passes_no_later_deadline_and_takes_no_later_change() {
    let mut script = vec![vec![text(1), text(2)], vec![Step::Stop]];
    assert_eq!(Outcome::together(play(threads(2), None, script.clone())).lines, ["a text of ada expires at 1"]);
    script.push(vec![text(9)]);
    let error = shared_error(play(threads(2), None, script)).to_string();
    assert!(error.ends_with("there is a change at time 2, but the clock was stopped at 1"), "{error}");
}

/// Checkpoints depend on these numbers.
#[test]
fn keys_have_fixed_owners() {
    let number = |key| Key::of(&Trap { key, kind: Mistake::Harmless }).unwrap().owner(1_000);
    let name = |name: &str| Key::of(&Chatty(name.into())).unwrap().owner(1_000);
    assert_eq!([number(0), number(1), name("ada"), name("")], [674, 869, 535, 309]);
}
