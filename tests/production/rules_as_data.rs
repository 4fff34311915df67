//! Listing rules, finding them by name, and their coverage.

use rete_runtime::{Coverage, Engine, Fact, RuleSet, rules};

#[derive(Fact)]
struct Order(u32);
#[derive(Fact)]
struct Closed;
#[derive(Fact)]
#[fact(set)]
struct Half(u32, u32);
#[derive(Fact)]
#[fact(set)]
struct Large(u32);

rules! {
    struct Shop;
    backward Half { 0 };

    /// Halves
    ///   even numbers.
    rule halve { if n % 2 == 0 => infer Half(n, n / 2) }
    rule large { Order(n), Half(n, > 10) => infer Large(n) }
    #[doc = concat!("Sends", " goods.")]
    group shipping {
        rule ship { Large(_) => {} }
    }
    rule shut { Closed => block rules(ship) }
    query has_orders() -> bool { Order(_) }
}

#[test]
fn rules_and_groups_are_listed_as_written() {
    assert_eq!(Vec::from_iter(Shop::rules()), [Shop::HALVE, Shop::LARGE, Shop::SHIP, Shop::SHUT]);
    assert_eq!([Shop::rule("ship"), Shop::rule("has_orders"), Shop::rule("SHIP")], [Some(Shop::SHIP), None, None]);
    assert_eq!((Vec::from_iter(Shop::groups()), Shop::group("ship")), (vec![Shop::SHIPPING], None));
    assert_eq!([Shop::SHIP.group(), Shop::SHUT.group()], [Shop::group("shipping"), None]);
    assert_eq!(
        [Shop::HALVE.doc(), Shop::SHIP.doc(), Shop::SHIPPING.doc()],
        ["Halves\n  even numbers.", "", "Sends goods."]
    );
    assert_eq!([Shop::SHIP.file(), Shop::SHIPPING.file()], [file!(); 2]);
    let line = |number: u32| include_str!("rules_as_data.rs").lines().nth(number as usize - 1).unwrap().trim();
    assert!(
        line(Shop::SHIP.line()).starts_with("rule ship") && line(Shop::SHIPPING.line()).starts_with("group shipping")
    );
}

#[test]
fn coverage_counts_firing_inferring_and_steering_but_not_asking() {
    let cover = |order, is_closed: bool| {
        let mut engine = Engine::new(Shop);
        engine.insert(Order(order));
        engine.extend(is_closed.then_some(Closed));
        engine.focus(Shop::SHIPPING);
        engine.run().unwrap();
        engine.coverage()
    };
    assert_eq!(Engine::new(Shop).coverage().used(), []);
    assert_eq!(cover(3, false).used(), []);
    assert_eq!(cover(4, false).used(), [Shop::HALVE]);
    assert_eq!(cover(40, false).unused(), [Shop::SHUT]);

    let saved = serde_json::to_string(&cover(40, true)).unwrap();
    assert_eq!(saved, r#"["halve","large","shut"]"#);
    let mut all: Coverage<Shop> = serde_json::from_str(&saved).unwrap();
    assert_eq!(all.unused(), [Shop::SHIP]);
    all.merge(cover(40, false));
    assert_eq!(all.unused(), []);
}
