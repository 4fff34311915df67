//! What counts as a change: fields within fields, NaN, and values that are equal but not alike.

use rete_runtime::{Engine, Fact, rules};
use rust_decimal::Decimal;

use crate::support::Log;

#[derive(Clone, Default)]
struct Site {
    city: &'static str,
    visits: u32,
}

#[derive(Clone, PartialEq)]
enum Plan {
    Free,
    Trial { days: u32, seats: u32 },
    Paid(u32, u32),
}

#[derive(Fact, Clone)]
struct Client {
    site: Option<Site>,
    plan: Plan,
    spot: (u32, (u32, u32)),
}

fn client() -> Client {
    Client {
        site: Some(Site { city: "Bergen", visits: 0 }),
        plan: Plan::Trial { days: 30, seats: 1 },
        spot: (0, (0, 0)),
    }
}

#[test]
fn a_nested_field_is_watched_only_if_the_pattern_names_it() {
    rules! {
        #[derive(Default)]
        struct Mail { log: Log }
        rule greet { Client { site: Some(Site { city: "Bergen" }) } => self.log.say("greet") }
        rule visit { Client { site: Some(Site { visits }) } => self.log.say(format!("visit {visits}")) }
        rule seat { Client { plan: Plan::Trial { seats } | Plan::Paid(_, seats) } => self.log.say(format!("seat {seats}")) }
        rule lure { Client { plan: Plan::Free | Plan::Trial { .. } } => self.log.say("lure") }
        rule row { Client { spot: (_, (row, _)) } => self.log.say(format!("row {row}")) }
    }
    let mut engine = Engine::new(Mail::default());
    let handle = engine.insert(client());
    assert_eq!(run!(engine), "greet, visit 0, seat 1, lure, row 0");
    let mut after = |edit: fn(&mut Client)| {
        engine.modify(handle, edit).unwrap();
        run!(engine)
    };
    assert_eq!(after(|client| client.site.as_mut().unwrap().visits = 1), "visit 1");
    assert_eq!(after(|client| client.plan = Plan::Trial { days: 29, seats: 1 }), "");
    assert_eq!(after(|client| client.plan = Plan::Trial { days: 29, seats: 2 }), "seat 2");
    assert_eq!(after(|client| client.plan = Plan::Paid(9, 2)), "seat 2");
    assert_eq!(after(|client| client.plan = Plan::Paid(8, 2)), "");
    assert_eq!(after(|client| client.plan = Plan::Free), "lure");
    assert_eq!(after(|client| client.spot = (1, (0, 1))), "");
    assert_eq!(after(|client| client.spot = (1, (1, 1))), "row 1");
    assert_eq!(after(|client| client.site = None), "");
}

#[test]
fn an_action_may_write_the_part_of_a_field_that_its_pattern_leaves_out() {
    rules! {
        struct Mail;
        #[repeat]
        rule visit {
            client @ Client { site: Some(Site { city }) },
            => modify!(client { site: client.site.as_ref().map(|site| Site { city, visits: site.visits + 1 }) })
        }
    }
    let mut engine = Engine::new(Mail);
    engine.insert(client());
    assert_eq!(engine.run_for(5).unwrap().fired, 1);
}

#[test]
fn a_nan_in_an_untouched_field_is_no_change() {
    #[derive(Clone, Debug, PartialEq)]
    struct Point(f64);
    #[derive(Fact, Clone)]
    struct Series {
        list: Vec<f64>,
        array: [Option<f32>; 2],
        tuple: (u32, Vec<f64>),
        points: Vec<Point>,
        looks: u32,
    }
    rules! {
        struct Charts;
        rule look {
            series @ Series { list: _list, array: _array, tuple: _tuple, points: _points },
            => modify!(series, |series| series.looks += 1)
        }
    }
    let (mut engine, nan) = (Engine::new(Charts), f64::NAN);
    let (array, points) = ([None, Some(f32::NAN)], vec![Point(nan)]);
    let series = engine.insert(Series { list: vec![1.0, nan], array, tuple: (1, vec![nan]), points, looks: 0 });
    assert_eq!(engine.run_for(5).unwrap().fired, 1);
    engine.modify(series, |series| series.list[0] = 2.0).unwrap();
    assert_eq!(engine.run_for(5).unwrap().fired, 1);
    engine.modify(series, |series| series.points.push(Point(nan))).unwrap();
    assert_eq!(engine.run_for(5).unwrap().fired, 1);
}

#[test]
fn constants_that_are_equal_do_not_silence_each_other() {
    #[derive(Fact)]
    struct Tilt(f64, u32);
    const FLAT: u32 = 0;
    const LEVEL: u32 = 0;
    rules! {
        struct Level;
        rule zero { Tilt(0.0, _) => () }
        rule negative_zero { Tilt(-0.0, _) => () }
        rule flat { Tilt(_, FLAT) => () }
        rule level { Tilt(_, LEVEL) => () }
        rule literal { Tilt(_, 0) => () }
    }
    let mut engine = Engine::new(Level);
    engine.insert(Tilt(0.0, 0));
    assert_eq!(engine.run().unwrap().fired, 5);
}

#[derive(Fact)]
struct Price {
    #[fact(key)]
    sku: u32,
    amount: Decimal,
}

#[derive(Fact)]
#[fact(set)]
struct Label(String);

#[derive(Fact)]
#[fact(set)]
struct Listed(Decimal);

rules! {
    #[derive(Default)]
    struct Shop { log: Log }
    rule label { Price { amount } => infer Label(format!("each {amount}")) }
    rule total { let total: Decimal = sum(amount) over Price { amount } => infer Label(format!("sum {total}")) }
    rule least { let least: Decimal = min(amount) over Price { amount } => infer Label(format!("min {least}")) }
    rule group { let _n = count() over Price { amount } by amount => infer Label(format!("key {amount}")) }
    rule list { Price { amount } => infer Listed(amount) }
    rule relabel { Listed(amount) => infer Label(format!("listed {amount}")) }

    rule announce { Price { amount } => self.log.say(format!("price {amount}")) }
    rule add_up { let total: Decimal = sum(amount) over Price { amount } => self.log.say(format!("sum {total}")) }
    rule publish { Listed(amount) => self.log.say(format!("listed {amount}")) }
    rule coarse { Price { amount } if amount.scale() < 3 => self.log.say(format!("coarse {amount}")) }
}

#[test]
fn after_an_equal_write_conclusions_follow_the_stored_value_and_no_action_fires_again() {
    let mut engine = Engine::new(Shop::default());
    let expected = [("7.500", "price 7.500, sum 7.500, listed 7.500"), ("7.50", "coarse 7.50"), ("7.5", "")];
    for (amount, said) in expected {
        engine.insert(Price { sku: 1, amount: amount.parse().unwrap() });
        assert_eq!(run!(engine), said);
        let mut labels = Vec::from_iter(engine.facts::<Label>().map(|label| label.0.clone()));
        labels.sort();
        assert_eq!(labels, ["each", "key", "listed", "min", "sum"].map(|kind| format!("{kind} {amount}")));
    }
}

#[test]
fn an_equal_write_fires_no_element_again_beside_an_unrelated_pattern() {
    #[derive(PartialEq, Debug)]
    struct Money(Decimal);
    #[derive(Fact)]
    struct Bill(Vec<Money>);
    rules! {
        struct Till;
        rule ring { Label, Bill(amounts), for _amount in amounts => () }
    }
    let bill = |amounts: [&str; 2]| Bill(amounts.map(|amount| Money(amount.parse().unwrap())).into());
    let mut engine = Engine::new(Till);
    engine.extend(["open", "late"].map(|text| Label(text.into())));
    let handle = engine.insert(bill(["7.500", "8.500"]));
    assert_eq!(engine.run().unwrap().fired, 4);
    engine.replace(handle, bill(["7.50", "8.50"])).unwrap();
    assert_eq!(engine.run().unwrap().fired, 0);
}

#[test]
fn a_fact_in_a_recursion_takes_the_form_that_its_last_reason_gives() {
    #[derive(Fact)]
    struct Leg(u32, u32, Decimal);
    #[derive(Fact)]
    #[fact(set)]
    struct Cost(u32, Decimal);
    rules! {
        struct Fares;
        rule onwards { Cost(from, cost), Leg(from, to, fare) => infer Cost(to, cost + fare) }
    }
    let mut engine = Engine::new(Fares);
    engine.insert(Cost(0, Decimal::ZERO));
    let [first, _] = ["7.50", "7.5"].map(|fare| engine.insert(Leg(0, 1, fare.parse().unwrap())));
    engine.insert(Leg(1, 2, Decimal::ONE));
    engine.run().unwrap();
    engine.retract(first).unwrap();
    engine.run().unwrap();
    assert_eq!(Vec::from_iter(engine.facts::<Cost>().map(|cost| cost.1.to_string())), ["0", "7.5", "8.5"]);
}

#[test]
fn a_shared_value_is_not_printed_to_see_that_it_is_the_same() {
    #[derive(PartialEq)]
    struct Catalogue(u32);
    impl std::fmt::Debug for Catalogue {
        fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            panic!("it is too large to print")
        }
    }
    #[derive(Fact, Clone)]
    struct Basket(std::sync::Arc<Catalogue>, u32);
    rules! {
        struct Till;
        rule open { Basket(catalogue, _) if catalogue.0 > 0 => () }
    }
    let mut engine = Engine::new(Till);
    let basket = engine.insert(Basket(Catalogue(1).into(), 0));
    engine.run().unwrap();
    engine.modify(basket, |basket| basket.1 += 1).unwrap();
    assert_eq!(engine.run().unwrap().fired, 0);
}
