//! What users' own tests can assert.

use rete_runtime::{Engine, Fact, rules};

use crate::support::panic_of;

#[derive(Fact, Debug)]
struct Order {
    id: u32,
}

#[derive(Fact, Debug)]
struct Payment {
    order: u32,
}

#[derive(Fact)]
#[fact(set)]
struct Open(u32);

rules! {
    struct Shop;
    rule greet { Order { .. } => () }
    rule ship { Order { id }, Payment { order: id } => () }
    rule open { Order { id } => infer Open(id) }
}

fn two_unpaid_orders() -> Engine<Shop> {
    let mut engine = Engine::new(Shop);
    engine.extend([1, 2].map(|id| Order { id }));
    engine.run().unwrap();
    engine
}

#[test]
fn firings_are_counted_across_runs_until_a_reset() {
    Engine::new(Shop).assert_not_fired(Shop::GREET);
    let mut engine = two_unpaid_orders();
    engine.assert_fired(Shop::GREET, 2);
    engine.assert_not_fired(Shop::SHIP);
    engine.insert(Order { id: 3 });
    engine.run().unwrap();
    assert_eq!(engine.times_fired(Shop::GREET), 3);
    engine.reset();
    engine.assert_not_fired(Shop::GREET);
}

#[test]
fn a_failed_assertion_says_why() {
    let mut engine = two_unpaid_orders();
    let why_not = engine.why_not(Shop::SHIP).unwrap().to_string();
    assert!(why_not.contains("Payment { order: id }"), "{why_not}");
    let message = panic_of(|| engine.assert_fired(Shop::SHIP, 1));
    assert_eq!(message, format!("expected rule `ship` to fire once, but it fired 0 times\n{why_not}"));
    let message = panic_of(|| engine.assert_not_fired(Shop::GREET));
    assert!(message.starts_with("expected rule `greet` to fire 0 times, but it fired 2 times"), "{message}");
}

#[test]
fn a_rule_that_cannot_fire_does_not_pass_for_silent() {
    assert!(panic_of(|| two_unpaid_orders().assert_not_fired(Shop::OPEN)).contains("has no action"));
}

#[test]
fn an_inference_counts_even_after_it_is_withdrawn() {
    let mut engine = Engine::new(Shop);
    engine.assert_not_inferred(Shop::OPEN);
    assert!(panic_of(|| engine.assert_inferred(Shop::OPEN)).contains("Order { id } (line"));
    let order = engine.insert(Order { id: 1 });
    engine.assert_inferred(Shop::OPEN);
    engine.retract(order).unwrap();
    assert!(panic_of(|| engine.assert_not_inferred(Shop::OPEN)).starts_with("expected rule `open` not to infer"));
    assert!(panic_of(|| engine.assert_inferred(Shop::SHIP)).contains("is not an `infer` rule"));
    engine.reset();
    engine.assert_not_inferred(Shop::OPEN);
}
