//! Inference that cannot finish is an error, and the engine outlives it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rete_runtime::{Engine, ErrorKind, Fact, Limits, RuleSet, rules};

#[derive(Fact)]
struct Seed(u64);
#[derive(Fact)]
struct Ceiling(u64);
#[derive(Fact)]
#[fact(set)]
struct Number(u64);

rules! {
    #[derive(Default)]
    struct Counting { seen: Vec<u64> }

    rule see { Number(n) => self.seen.push(n) }
    rule seed { Seed(n) => infer Number(n) }
    rule successor { Number(n) if n >= 100 => infer Number(n + 1) }
}

fn limited<R: RuleSet>(state: R, memory: usize) -> Engine<R> {
    let mut engine = Engine::new(state);
    engine.set_limits(Limits { memory, ..Limits::default() });
    engine
}

#[test]
fn endless_inference_stops_with_the_name_of_its_rule_and_ends_with_its_cause() {
    // Consecutive limits are met at each node of the loop in turn.
    for memory in 1_000..1_012 {
        let mut engine = limited(Counting::default(), memory);
        engine.insert(Seed(1));
        let cause = engine.insert(Seed(100));
        for error in [engine.run().unwrap_err(), engine.query().err().unwrap(), engine.why(cause).unwrap_err()] {
            assert!(matches!(error.kind(), &ErrorKind::MemoryLimit(limit) if limit == memory));
            assert_eq!(error.rules(), ["successor"], "at a limit of {memory}");
        }
        assert!(engine.view().is_err());
        assert!(engine.state().seen.is_empty());

        engine.retract(cause).unwrap();
        engine.insert(Seed(2));
        engine.run().unwrap();
        assert_eq!(engine.state().seen, [1, 2]);
        assert_eq!(engine.count::<Number>(), 2);
    }
}

#[test]
fn disabling_the_rule_ends_it_too() {
    let mut engine = limited(Counting::default(), 1_000);
    engine.insert(Seed(100));
    engine.run().unwrap_err();
    engine.disable(Counting::SUCCESSOR);
    engine.run().unwrap();
    assert_eq!(engine.state().seen, [100]);
}

#[derive(Fact)]
#[fact(set)]
struct Odd(u64);

#[test]
fn a_loop_of_several_rules_names_them_all_and_goes_on_under_a_higher_limit() {
    rules! {
        struct Parity;
        rule seed { Seed(n) => infer Number(n) }
        rule odd { Number(n) => infer Odd(n + 1) }
        rule even { Odd(n), Ceiling(top) if n < top => infer Number(n + 1) }
    }
    for memory in 500..512 {
        let mut engine = limited(Parity, memory);
        engine.insert(Seed(0));
        engine.insert(Ceiling(999));
        assert_eq!(engine.run().unwrap_err().rules(), ["odd", "even"]);
        engine.set_limits(Limits::default());
        engine.run().unwrap();
        assert_eq!((engine.count::<Number>(), engine.count::<Odd>()), (500, 500));
    }
}

#[derive(Fact)]
#[fact(set)]
struct Halts(u64);

#[test]
fn endless_goals_end_with_the_call() {
    rules! {
        struct Regress;
        backward Halts { 0 };
        rule seed { Seed(n) => infer Halts(n) }
        rule later { if n >= 100, Halts(== n + 1) => infer Halts(n) }
        query halts(n: u64) -> bool { Halts(n) }
    }
    let mut engine = limited(Regress, 1_000);
    engine.insert(Seed(1));
    assert_eq!(engine.prove().halts(100).unwrap_err().rules(), ["later"]);
    assert!(engine.prove().halts(1).unwrap());
    assert_eq!(engine.stats().facts, 1);
}

#[test]
fn a_head_that_panics_does_so_until_its_fact_is_retracted() {
    rules! {
        struct Shares;
        rule share { Seed(n) => infer Number(60 / n) }
        rule halve { Number(n) if n.is_multiple_of(2) => infer Number(n / 2) }
        query numbers() -> Vec<u64> { Number(n) => n }
    }
    let mut engine = Engine::new(Shares);
    let seeds = [5, 0, 4].map(|n| engine.insert(Seed(n)));
    for _ in 0..2 {
        assert!(catch_unwind(AssertUnwindSafe(|| engine.run())).is_err());
    }
    engine.retract(seeds[1]).unwrap();
    assert_eq!(engine.query().unwrap().numbers(), [12, 15, 6, 3]);
}
