//! An error on one worker ends the run on all of them.

use rete_runtime::{Fact, rules};
use rete_timely::{Change, Error, Sharded};
use serde::{Deserialize, Serialize};
use timely::dataflow::{InputHandleVec, operators::Probe};

use crate::{
    billing::{Billing, Flow, Mistake, Script, Step, Trap, play, script, shared_error, take_lines},
    fraud_cluster::{rules::Fraud, take_alerts},
    support::{on_workers, serialising_threads, threads},
};

fn with_trap(kind: Mistake) -> Script {
    let mut script = script(0);
    script[20].push(Step::Trap(Trap { key: 7, kind }));
    script
}

fn assert_stops(kind: Mistake, rule: &str, cause: &str) {
    for config in [threads(1), threads(4), serialising_threads(2)] {
        let error = shared_error(play(config, None, with_trap(kind)));
        assert_eq!(error.rules(), [rule]);
        let expected = format!("worker {}: rule `{rule}`: {cause}", error.worker());
        assert!(error.to_string().starts_with(&expected), "{error}");
    }
}

#[test]
fn a_failed_action_or_a_limit_names_its_rule() {
    assert_stops(Mistake::Fails, "fails", "the action failed: no credit");
    assert_stops(Mistake::Loops, "loops", "still going");
}

#[test]
fn a_panic_names_its_rule() {
    assert_stops(Mistake::Panics, "panics", "panicked: too low");
    assert_stops(Mistake::PanicsInCondition, "divides", "panicked: attempt to divide by zero");
    assert_stops(Mistake::PanicsInPattern, "shares", "panicked: attempt to divide by zero");
}

#[test]
fn an_action_may_not_leave_its_key_even_for_one_on_the_same_worker() {
    assert_stops(Mistake::InsertsElsewhere, "strays", "the action leaves its key");
    assert_stops(Mistake::InsertsElsewhereForGroup, "group_strays", "the action leaves its key");
    assert_stops(Mistake::InsertsElsewhereForWitness, "witness_strays", "the action leaves its key");
    assert_stops(Mistake::WritesKey, "writes", "the action leaves its key");
    assert_stops(Mistake::EditsKey, "edits", "the action leaves its key");
}

#[test]
fn an_action_may_not_change_reference_data() {
    assert_stops(Mistake::ChangesReference, "reprices", "the action changes Tariff, which is reference data");
}

#[test]
fn one_engine_lets_an_action_do_either() {
    let mut engine = rete_runtime::Engine::new(Billing::default());
    engine.extend([Mistake::InsertsElsewhere, Mistake::ChangesReference].map(|kind| Trap { key: 7, kind }));
    assert_eq!(engine.run().unwrap().fired, 2);
}

#[test]
fn a_fact_that_cannot_be_serialised_is_an_error() {
    let error = shared_error(play(serialising_threads(2), None, with_trap(Mistake::Unsendable)));
    assert!(error.to_string().contains("a `Trap` cannot be sent to another process"), "{error}");
}

#[test]
fn a_result_that_cannot_be_delivered_is_an_error() {
    let outcomes = on_workers(threads(3), |worker| Flow::new(worker, None, Some("user3")).play(worker, &script(0)));
    assert!(shared_error(outcomes).to_string().ends_with("results were not delivered: user3"));
}

#[test]
fn a_plain_probe_passes_the_time_of_an_error_only_once_the_error_is_known() {
    let errors = on_workers(threads(4), |worker| {
        let mut input = InputHandleVec::new();
        let (probe, run) = worker.dataflow(|scope| {
            let (lines, run) = Sharded::new(Billing::default()).run(input.to_stream(scope), take_lines);
            (lines.probe().0, run)
        });
        input.send(Change::insert(Trap { key: 7, kind: Mistake::Fails }));
        input.advance_to(1);
        worker.step_or_park_while(None, || probe.less_than(&1));
        run.error()
    });
    assert!(errors.iter().all(|error| error.as_ref().is_some_and(|error| error.rules() == ["fails"])), "{errors:?}");
}

#[test]
fn a_panic_in_taking_results_hangs_no_other_worker() {
    let outcomes = on_workers(threads(3), |worker| {
        let (mut input, index) = (InputHandleVec::new(), worker.index());
        let take = move |engine: &mut _| if index == 1 { panic!("spilt") } else { take_lines(engine) };
        let run = worker.dataflow(|scope| Sharded::new(Billing::default()).run(input.to_stream(scope), take).1);
        input.close();
        run.finish(worker).unwrap_err().to_string()
    });
    assert_eq!(outcomes, ["worker 1: panicked: spilt"; 3]);
}

#[derive(Fact, Clone, Serialize, Deserialize)]
struct Packet(#[fact(shard)] std::net::IpAddr);
#[derive(Fact, Clone, Serialize, Deserialize)]
struct Host(#[fact(shard)] std::net::Ipv4Addr);

rules! {
    struct Network;
    rule known { Packet(address), Host(address) => {} }
}

#[test]
fn keys_of_two_types_are_refused_before_any_change() {
    let errors: Vec<Error> = on_workers(threads(2), |worker| {
        let mut input = InputHandleVec::new();
        let run = worker.dataflow(|scope| Sharded::new(Network).run(input.to_stream(scope), |_| Ok(vec![()])).1);
        run.start(worker).unwrap_err()
    });
    assert!(errors.iter().all(|error| error.rules() == ["known"] && error.to_string().contains("one type")));
}

#[test]
fn different_rule_sets_are_refused_before_any_change() {
    let errors = on_workers(serialising_threads(2), |worker| {
        let (mut usage, mut purchases) = (InputHandleVec::new(), InputHandleVec::new());
        if worker.index() == 0 {
            let sharded = Sharded::new(Billing::default());
            worker.dataflow(|scope| sharded.run(usage.to_stream(scope), take_lines).1).start(worker)
        } else {
            worker.dataflow(|scope| Sharded::new(Fraud).run(purchases.to_stream(scope), take_alerts).1).start(worker)
        }
    });
    assert!(errors.into_iter().all(|error| error.unwrap_err().to_string().contains("different rule sets")));
}
