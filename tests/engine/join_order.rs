//! Patterns in an unlucky order mean what they say, and cost no cross product.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact)]
struct Customer {
    id: u32,
}

#[derive(Fact)]
struct Product {
    id: u32,
    weight: u32,
}

#[derive(Fact)]
struct Order {
    customer: u32,
    product: u32,
    boxes: u32,
}

rules! {
    #[derive(Default)]
    struct Unlucky { fired: Vec<(u32, u32)> }

    rule heavy {
        Customer { id: customer },
        Product { id: product, weight } if weight > 0,
        Order { customer, product, boxes: != 0, boxes } if weight / boxes > 1,
        => self.fired.push((customer, product))
    }
}

fn book(size: u32) -> Engine<Unlucky> {
    let mut engine = Engine::default();
    engine.extend((0..size).map(|id| Customer { id }));
    engine.extend((0..size).map(|id| Product { id, weight: id % 10 }));
    engine.extend((0..size).rev().map(|id| Order { customer: id / 2, product: id, boxes: id % 3 }));
    engine
}

#[test]
fn matches_fire_in_the_order_of_the_patterns_as_written() {
    let mut engine = book(10);
    engine.run().unwrap();
    assert_eq!(engine.state().fired, [(2, 4), (2, 5), (3, 7), (4, 8)]);
}

#[test]
fn work_grows_with_the_orders_and_not_with_customers_times_products() {
    let [small, large] = [90, 900].map(|size| {
        let mut engine = book(size);
        engine.run().unwrap();
        engine.stats().work
    });
    assert!(large <= 11 * small, "{small} steps, then {large}");
}

#[test]
fn why_not_counts_the_matches_of_the_conditions_as_written() {
    let why_not = book(10).why_not(Unlucky::HEAVY).unwrap();
    let counts: Vec<_> = why_not.conditions.iter().map(|condition| condition.matches).collect();
    assert_eq!(counts, [10, 90, 4]);
}
