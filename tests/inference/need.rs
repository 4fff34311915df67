//! A rule with `need` fetches the answers that no rule can infer.

use rete_runtime::{Engine, ErrorKind, Fact, explain::Verdict, rules};

use crate::assert_prints;

#[derive(Fact, Debug)]
struct Order(u32);
#[derive(Fact, Debug)]
#[fact(set)]
struct Price {
    sku: u32,
    cents: u64,
}

/// Not in the catalogue.
const UNKNOWN: u32 = 0;

rules! {
    #[derive(Default)]
    struct Shop { log: Vec<String>, offline: bool }
    backward Price { sku };

    #[salience(100)]
    rule refuse { Order(sku), not Price { sku } => self.log.push(format!("refuse {sku}")) }
    rule bill { Order(sku), Price { sku, cents } => self.log.push(format!("bill {cents}")) }
    rule sample { if sku >= 900 => infer Price { sku, cents: 0 } }
    rule freeze { Order(13) => block rules(fetch) }

    group catalogue {
        rule fetch {
            need Price { sku },
            => {
                if self.offline {
                    Err("the catalogue is offline")?;
                }
                self.log.push(format!("fetch {sku}"));
                if sku != UNKNOWN {
                    insert!(Price { sku, cents: u64::from(sku) * 100 });
                }
            }
        }
    }

    query price(sku: u32) -> Option<u64> { Price { sku, cents } => cents }
    query both_priced(a: u32, b: u32) -> bool { Price { sku: a }, Price { sku: b } }
}

fn log_of_run(engine: &mut Engine<Shop>) -> Vec<String> {
    engine.run().unwrap();
    std::mem::take(&mut engine.state_mut().log)
}

#[test]
fn every_fetch_comes_before_any_other_action_and_happens_once() {
    let mut engine = Engine::new(Shop::default());
    engine.extend([1, UNKNOWN, 1].map(Order));
    assert_eq!(log_of_run(&mut engine), ["fetch 1", "fetch 0", "refuse 0", "bill 100", "bill 100"]);
    engine.insert(Order(UNKNOWN));
    assert_eq!(log_of_run(&mut engine), ["refuse 0"]);
}

#[test]
fn what_is_stated_or_inferred_is_not_fetched() {
    let mut engine = Engine::new(Shop::default());
    let price = engine.insert(Price { sku: 1, cents: 5 });
    engine.extend([1, 900].map(Order));
    assert_eq!(log_of_run(&mut engine), ["bill 5", "bill 0"]);
    engine.retract(price).unwrap();
    assert_eq!(log_of_run(&mut engine), ["fetch 1", "bill 100"]);
}

#[test]
fn prove_fetches_and_what_it_fetched_stays() {
    let mut engine = Engine::new(Shop::default());
    for _ in 0..2 {
        assert_eq!(engine.prove().price(2).unwrap(), Some(200));
    }
    assert_eq!(engine.prove().price(UNKNOWN).unwrap(), None);
    assert_eq!(engine.state().log, ["fetch 2", "fetch 0"]);
}

#[test]
fn a_later_condition_is_fetched_only_if_the_earlier_ones_hold() {
    let mut engine = Engine::new(Shop::default());
    assert!(!engine.prove().both_priced(UNKNOWN, 1).unwrap());
    assert!(engine.prove().both_priced(2, 3).unwrap());
    assert_eq!(engine.state().log, ["fetch 0", "fetch 2", "fetch 3"]);
}

#[test]
fn no_query_is_answered_while_a_fetch_waits() {
    let mut engine = Engine::new(Shop::default());
    engine.insert(Order(1));
    for error in [engine.query().err().unwrap(), engine.view().err().unwrap()] {
        assert!(matches!(error.kind(), ErrorKind::NeedWaiting));
        assert_eq!(error.rules(), ["fetch"]);
    }
    engine.step().unwrap();
    assert!(engine.query().is_ok());
}

#[test]
fn a_fetch_cannot_be_disabled_or_blocked() {
    let mut engine = Engine::new(Shop::default());
    engine.disable(Shop::FETCH);
    engine.disable(Shop::CATALOGUE);
    engine.insert(Order(13));
    assert_eq!(engine.why_not(Shop::FETCH).unwrap().verdict, Verdict::Waiting);
    assert_eq!(log_of_run(&mut engine), ["fetch 13", "bill 1300"]);
}

#[test]
fn a_failed_fetch_is_an_error_and_can_be_tried_again() {
    let mut engine = Engine::new(Shop { offline: true, ..Shop::default() });
    let error = engine.prove().price(1).unwrap_err();
    assert_eq!(error.to_string(), "rule `fetch`: the action failed: the catalogue is offline");
    assert_eq!(engine.run().unwrap().fired, 0, "the goal ended with the call");

    engine.insert(Order(2));
    engine.run().unwrap_err();
    engine.state_mut().offline = false;
    assert_eq!(log_of_run(&mut engine), ["fetch 2", "bill 200"]);
}

#[test]
fn explanations_speak_of_goals_in_words() {
    let mut engine = Engine::new(Shop::default());
    engine.keep_history(true);
    engine.insert(Order(1));
    assert_prints(
        engine.why_needed().unwrap().unwrap(),
        "
        `fetch` needs an answer
        └─ for `refuse`
           └─ given Order(1)",
    );
    engine.run().unwrap();
    assert_eq!(engine.why_needed().unwrap(), None);
    assert_prints(
        engine.why(engine.find::<Price>(&Price { sku: 1, cents: 100 }).unwrap()).unwrap(),
        "
        Price { sku: 1, cents: 100 }: inserted by `fetch`
        └─ need Price { sku }: holds",
    );
    assert_prints(
        engine.why_not(Shop::FETCH).unwrap(),
        "
        `fetch` has no match
        ├─ 1 match    a goal asks for Price { sku }
        └─ 0 matches  need Price { sku }  <- runs out here
           └─ blocked by Price { sku: 1, cents: 100 }",
    );
    assert_prints(
        engine.why_not(Shop::SAMPLE).unwrap(),
        "
        `sample` has no match
        ├─ 1 match    a goal asks for Price { sku, cents: 0 }
        └─ 0 matches  if sku >= 900  <- runs out here",
    );
}
