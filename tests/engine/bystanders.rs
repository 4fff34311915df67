//! A call does not pay for matches that it has no use for.

use rete_runtime::{Engine, Fact, Limits, rules};
use serde::{Deserialize, Serialize};

#[derive(Fact, Serialize, Deserialize)]
struct Left(u32);
#[derive(Fact, Serialize, Deserialize)]
struct Right(u32);
#[derive(Fact)]
struct Open;

fn within<R: rete_runtime::RuleSet>(memory: usize, state: R) -> Engine<R> {
    let mut engine = Engine::new(state);
    engine.set_limits(Limits { memory, ..Limits::default() });
    engine
}

rules! {
    struct Exploding;
    rule gated { Open, Left(key), Right(key) => {} }
    rule small { Left(7) => {} }
    query any() -> bool { Left(_) }
}

#[test]
fn why_not_leaves_other_rules_asleep() {
    let mut engine = within(10_000, Exploding);
    engine.extend((0..1_000).map(|_| Left(0)));
    engine.extend((0..1_000).map(|_| Right(0)));
    assert_eq!(engine.why_not(Exploding::SMALL).unwrap().conditions[0].matches, 0);
    engine.insert(Open);
    assert!(engine.why_not(Exploding::GATED).is_err(), "that rule's million matches are over the limit");
}

#[test]
fn prove_matches_no_rule_that_cannot_fire_in_it() {
    let mut engine = within(10_000, Exploding);
    engine.insert(Open);
    engine.extend((0..1_000).map(|_| Left(0)));
    engine.extend((0..1_000).map(|_| Right(0)));
    assert!(engine.prove().any().unwrap());
}

rules! {
    #[strategy(lex)]
    struct Pairs;
    rule pair { Left(_), Right(_) => {} }
}

#[test]
fn restoring_multiplies_out_only_what_has_fired() {
    let mut engine = within(20_000, Pairs);
    engine.insert(Left(0));
    engine.insert(Right(0));
    engine.run().unwrap();
    engine.extend((1..1_000).map(Left));
    engine.extend((1..1_000).map(Right));
    let saved = serde_json::to_value(engine.snapshot().unwrap()).unwrap();
    assert_eq!(Engine::restore(Pairs, saved).unwrap().count::<Left>(), 1_000);
}

#[test]
fn listing_the_agenda_leaves_the_engine_settled() {
    let mut engine = Engine::new(Pairs);
    engine.insert(Left(0));
    engine.insert(Right(0));
    assert_eq!(engine.agenda().unwrap().len(), 1);
    assert!(engine.view().is_ok());
}

#[derive(Fact)]
struct Account {
    id: u32,
    sum: u32,
}

rules! {
    struct Ledger;
    #[once]
    rule tally { account @ Account { id }, Left(id) => modify!(account { sum: account.sum + 1 }) }
}

#[test]
fn a_change_does_not_look_at_the_marks_of_once() {
    let [small, large] = [100, 1_000].map(|entries| {
        let mut engine = Engine::new(Ledger);
        let account = engine.insert(Account { id: 1, sum: 0 });
        engine.extend((0..entries).map(|_| Left(1)));
        engine.run().unwrap();
        assert_eq!(engine.get(account).unwrap().sum, entries);
        engine.stats().work
    });
    assert!(large <= 11 * small, "{small} steps, then {large}");
}

rules! {
    struct Dividing;
    #[allow(scanning_join)]
    rule divide { Left(a), Right(b) if a / b > 1 => {} }
}

#[test]
fn a_recording_survives_a_panic_in_a_rule_that_had_been_asleep() {
    let mut engine = Engine::new(Dividing);
    engine.start_recording();
    engine.insert(Left(1));
    engine.insert(Right(0));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| engine.run())).is_err());
    assert!(engine.finish_recording().is_some());
}
