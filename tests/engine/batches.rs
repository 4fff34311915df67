//! Conclusions are drawn, and buckets read, in batches. A batch that fails halfway loses nothing and leaves nothing behind.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rete_runtime::{Engine, Fact, Limits, rules};

#[derive(Fact)]
struct Start(u32);

/// A step to a number, which a weight of 0 makes impossible to compute.
#[derive(Fact)]
struct Step {
    from: u32,
    to: u32,
    weight: u32,
}

#[derive(Fact)]
#[fact(set)]
struct Reached(u32);

rules! {
    struct Walk;

    rule start { Start(n) => infer Reached(n) }
    rule step { Reached(from), Step { from, to, weight } => infer Reached(to / weight), Reached(to + 1) }
}

const STARTS: u32 = 300;

/// Each start leads to two more numbers, one of which the next start leads to as well.
fn walk() -> Engine<Walk> {
    let mut engine = Engine::new(Walk);
    engine.extend((0..STARTS).map(Start));
    engine.extend((0..STARTS).map(|from| Step { from, to: STARTS + from, weight: 1 }));
    engine
}

fn assert_complete_and_retractable(mut engine: Engine<Walk>) {
    engine.run().unwrap();
    let mut reached: Vec<u32> = engine.facts::<Reached>().map(|reached| reached.0).collect();
    reached.sort_unstable();
    assert_eq!(reached, Vec::from_iter(0..=2 * STARTS));

    for start in Vec::from_iter(engine.entries::<Start>().map(|(handle, _)| handle)) {
        engine.retract(start).unwrap();
    }
    engine.run().unwrap();
    assert_eq!(engine.count::<Reached>(), 0);
}

#[test]
fn the_rest_of_a_batch_is_concluded_once_the_cause_of_a_panic_is_gone() {
    for from in [0, 127, 128, STARTS - 1] {
        let mut engine = walk();
        let bad = engine.insert(Step { from, to: 1_000, weight: 0 });
        for _ in 0..2 {
            assert!(catch_unwind(AssertUnwindSafe(|| engine.run())).is_err());
        }
        engine.retract(bad).unwrap();
        assert_complete_and_retractable(engine);
    }
}

#[test]
fn inference_goes_on_from_wherever_the_limit_stopped_it() {
    for memory in (1_000..2_100).step_by(37) {
        let mut engine = walk();
        engine.set_limits(Limits { memory, ..Limits::default() });
        assert!(engine.run().is_err(), "{memory}");
        engine.set_limits(Limits::default());
        assert_complete_and_retractable(engine);
    }
}

#[test]
fn reading_ahead_in_a_large_memory_computes_no_key_that_nothing_could_fit() {
    #[derive(Fact)]
    struct Share(u32);
    #[derive(Fact)]
    struct Claim(u32);
    rules! {
        struct Ledger;
        rule paired { Share(n), Share(== n + 1) => {} }
        rule unclaimed { Share(n), not Claim(== 100 / (n % 100)) => {} }
    }
    let mut engine = Engine::new(Ledger);
    engine.extend((0..20_000).map(Share));
    assert_eq!(engine.run().unwrap().fired, 19_999 + 20_000);
}
