//! Aggregates, groups, `highest` and `lowest`.

use std::{collections::BTreeSet, time::Duration};

use rete_runtime::{Aggregate, Engine, ErrorKind, Fact, rules};
use rust_decimal::Decimal;

use crate::support::Log;

#[derive(Fact, Debug, Clone)]
struct Sale {
    shop: &'static str,
    day: u8,
    amount: i32,
}

fn sale(shop: &'static str, day: u8, amount: i32) -> Sale {
    Sale { shop, day, amount }
}

#[test]
fn each_aggregate_follows_its_members() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule count { let n = count() over Sale => self.log.say(format!("count {n}")) }
        rule distinct { let n = count_distinct(day) over Sale { day } => self.log.say(format!("days {n}")) }
        rule sum { let n: i64 = sum(i64::from(amount)) over Sale { amount } => self.log.say(format!("sum {n}")) }
        rule collect { let all: Vec<i32> = collect(amount) over Sale { amount } => self.log.say(format!("{all:?}")) }
        rule min { let n: i32 = min(amount) over Sale { amount } => self.log.say(format!("min {n}")) }
        rule max { let n: i32 = max(amount) over Sale { amount } => self.log.say(format!("max {n}")) }
        rule mean { let n: f64 = mean(amount) over Sale { amount } => self.log.say(format!("mean {n}")) }
    }
    let mut engine = Engine::<Rules>::default();
    assert_eq!(run!(engine), "count 0, days 0, sum 0, []");
    let [a, b, c] = [sale("a", 1, 5), sale("a", 2, -2), sale("a", 1, 9)].map(|sale| engine.insert(sale));
    assert_eq!(run!(engine), "count 3, days 2, sum 12, [5, -2, 9], min -2, max 9, mean 4");
    engine.modify(a, |sale| sale.amount = 8).unwrap();
    assert_eq!(run!(engine), "sum 15, [8, -2, 9], mean 5");
    engine.retract(c).unwrap();
    assert_eq!(run!(engine), "count 2, sum 6, [8, -2], max 8, mean 3");
    engine.retract(a).and(engine.retract(b)).unwrap();
    assert_eq!(run!(engine), "count 0, days 0, sum 0, []");
}

#[test]
fn a_match_is_new_only_when_its_aggregate_changes_value() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule total { let n: i32 = sum(amount) over Sale { amount }, if n > 0 => self.log.say(n) }
        rule exactly_two { let n = count() over Sale, if n == 2 => self.log.say("two") }
        rule at_least_two { exists { let n = count() over Sale, if n >= 2 } => self.log.say("two or more") }
    }
    let mut engine = Engine::<Rules>::default();
    let [a, b] = [1, 2].map(|amount| engine.insert(sale("a", 1, amount)));
    assert_eq!(run!(engine), "3, two, two or more");
    engine.modify(a, |sale| sale.amount = 2).and(engine.modify(b, |sale| sale.amount = 1)).unwrap();
    assert_eq!(run!(engine), "");
    engine.insert(sale("a", 1, 0));
    assert_eq!(run!(engine), "");
}

#[test]
fn groups_are_aged_by_their_first_member() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule by_shop {
            let total: i32 = sum(amount) over Sale { shop, amount } by shop,
            => self.log.say(format!("{shop} {total}"))
        }
        rule by_both { let n = count() over Sale { shop, day } by (shop, day) => self.log.say(format!("{shop}{day}×{n}")) }
    }
    let mut engine = Engine::<Rules>::default();
    let first = engine.insert(sale("z", 1, 1));
    engine.extend([sale("a", 1, 2), sale("z", 2, 4), sale("z", 1, 8)]);
    assert_eq!(engine.agenda().unwrap().len(), 5);
    engine.retract(first).unwrap();
    assert_eq!(run!(engine), "a 2, z 12, a1×1, z2×1, z1×1");
}

#[test]
fn groups_lie_within_outer_variables_and_can_be_aggregated_again() {
    #[derive(Fact)]
    struct Shop(&'static str);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule best_day {
            Shop(shop),
            highest(total) over { let total: i32 = sum(amount) over Sale { shop, day, amount } by day },
            => self.log.say(format!("{shop} {total} on {day}"))
        }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend(["a", "b", "c"].map(Shop));
    engine.extend([sale("a", 1, 5), sale("b", 1, 1), sale("a", 2, 3), sale("a", 2, 3)]);
    assert_eq!(run!(engine), "a 6 on 2, b 1 on 1");
    engine.insert(sale("a", 1, 2));
    assert_eq!(run!(engine), "a 7 on 1");
}

#[test]
fn a_group_key_needs_only_clone_and_equality() {
    #[derive(Clone, PartialEq)]
    struct Colour(f32, f32);
    #[derive(Fact)]
    struct Pixel(Colour, Vec<String>);
    rules! {
        struct Rules;
        query colours() -> Vec<(f32, usize)> { let n = count() over Pixel(colour, _) by colour => (colour.0, n) }
        query tags() -> Vec<(usize, usize)> { let n = count() over Pixel(_, tags) by tags => (tags.len(), n) }
    }
    let mut engine = Engine::new(Rules);
    engine.extend([(1.0, 0), (2.0, 1), (1.0, 1)].map(|(red, tags)| Pixel(Colour(red, 0.0), vec![String::new(); tags])));
    assert_eq!(engine.query().unwrap().colours(), [(1.0, 2), (2.0, 1)]);
    assert_eq!(engine.query().unwrap().tags(), [(0, 1), (1, 2)]);
}

#[test]
fn highest_and_lowest_choose_the_oldest_on_a_tie() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule best { highest(amount) over Sale { shop, amount } => self.log.say(format!("best {shop}")) }
        rule worst { lowest((day, amount)) over Sale { shop, day, amount } => self.log.say(format!("first {shop}")) }
        rule previous {
            Sale { shop: "c", day: today },
            highest(day) over sale @ Sale { day } if day < today,
            => self.log.say(format!("before {}", sale.shop))
        }
    }
    let mut engine = Engine::<Rules>::default();
    let [a, ..] = [sale("a", 1, 9), sale("b", 1, 9), sale("c", 2, 1)].map(|sale| engine.insert(sale));
    assert_eq!(run!(engine), "best a, first a, before a");
    engine.insert(sale("d", 3, 9));
    assert_eq!(run!(engine), "");
    engine.retract(a).unwrap();
    assert_eq!(run!(engine), "best b, first b, before b");
}

#[test]
fn the_fact_that_lowest_chose_can_be_retracted() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule sort { lowest(amount) over sale @ Sale { amount } => { self.log.say(amount); retract!(sale) } }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([3, 1, 2, 1].map(|amount| sale("a", 1, amount)));
    assert_eq!(run!(engine), "1, 1, 2, 3");
}

#[test]
fn an_integer_sum_fails_only_if_its_final_value_overflows() {
    type Cents = i8;
    #[derive(Fact)]
    struct Small(Cents);
    #[derive(Fact)]
    struct Huge(u128);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule small { let total: Cents = sum(n) over Small(n) => self.log.say(total) }
        rule huge { let total: u128 = sum(n) over Huge(n), if total > 0 => self.log.say(u128::MAX - total) }
    }
    let mut engine = Engine::<Rules>::default();
    let [.., refund] = [100, 100, -100].map(|n| engine.insert(Small(n)));
    assert_eq!(run!(engine), "100");
    engine.retract(refund).unwrap();
    assert_eq!(fails!(engine.run(), ErrorKind::Overflow).rules(), ["small"]);
    fails!(engine.run(), ErrorKind::Overflow);
    engine.insert(Small(-128));
    assert_eq!(run!(engine), "72");

    let [huge, _] = [u128::MAX; 2].map(|n| engine.insert(Huge(n)));
    assert_eq!(fails!(engine.run(), ErrorKind::Overflow).rules(), ["huge"]);
    engine.retract(huge).unwrap();
    assert_eq!(run!(engine), "0");
}

#[test]
fn decimals_and_durations_are_summed() {
    #[derive(Fact)]
    struct Call(Decimal, Duration);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule bill {
            let cost: Decimal = sum(price) over Call(price, _),
            let time: Duration = sum(length) over Call(_, length),
            => self.log.say(format!("{cost} {time:?}"))
        }
    }
    let mut engine = Engine::<Rules>::default();
    assert_eq!(run!(engine), "0 0ns");
    engine.insert(Call(Decimal::new(1, 1), Duration::from_millis(700)));
    engine.insert(Call(Decimal::new(2, 1), Duration::from_millis(800)));
    assert_eq!(run!(engine), "0.3 1.5s");

    // A decimal this large has no room for the tenths, so taking it out by subtraction would lose them.
    let large = engine.insert(Call(Decimal::from(10u128.pow(28)), Duration::ZERO));
    engine.run().unwrap();
    engine.state_mut().log.take();
    engine.retract(large).unwrap();
    assert_eq!(run!(engine), "0.3 1.5s");

    engine.insert(Call(Decimal::ZERO, Duration::MAX));
    fails!(engine.run(), ErrorKind::Overflow);
}

#[test]
fn collect_fills_any_collection() {
    rules! {
        struct Rules;
        query days() -> Option<BTreeSet<u8>> { let days: BTreeSet<u8> = collect(day) over Sale { day } => days.clone() }
        query sales() -> Option<usize> { let sales: Vec<Sale> = collect(sale) over sale @ Sale => sales.len() }
    }
    let mut engine = Engine::new(Rules);
    engine.extend([3, 1, 3].map(|day| sale("a", day, 0)));
    assert_eq!(engine.query().unwrap().days(), Some(BTreeSet::from([1, 3])));
    assert_eq!(engine.query().unwrap().sales(), Some(3));
}

/// Depends on the order of its items, and cannot take one out.
#[derive(Default, Clone)]
struct Joined(String);

impl Aggregate for Joined {
    type Item = &'static str;
    type Output = String;

    fn add(&mut self, item: &&'static str) {
        assert_ne!(*item, "poison");
        self.0 += item;
    }

    fn value(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.clone())
    }
}

/// The sum of the amounts above `FLOOR`, each times its weight.
#[derive(Default, Clone)]
struct Weighted<const FLOOR: i32>(i32);

impl<const FLOOR: i32> Aggregate for Weighted<FLOOR> {
    type Item = (u8, i32);
    type Output = i32;

    fn add(&mut self, &(weight, amount): &(u8, i32)) {
        self.0 += i32::from(weight) * amount * i32::from(amount > FLOOR);
    }

    fn remove(&mut self, &(weight, amount): &(u8, i32)) -> bool {
        self.0 -= i32::from(weight) * amount * i32::from(amount > FLOOR);
        true
    }

    fn value(&self) -> Option<i32> {
        Some(self.0)
    }
}

rules! {
    #[derive(Default, Clone)]
    struct Custom { log: Log }
    rule joined { let shops: String = Joined(shop) over Sale { shop } => self.log.say(shops) }
    rule weighted { let n: i32 = Weighted::<1>((day, amount)) over Sale { day, amount } => self.log.say(n) }
}

#[test]
fn a_users_aggregate_sees_its_items_oldest_first() {
    let mut engine = Engine::<Custom>::default();
    assert_eq!(run!(engine), "0");
    let [a, b, _] = [sale("a", 1, 1), sale("b", 2, 10), sale("c", 3, 100)].map(|sale| engine.insert(sale));
    assert_eq!(run!(engine), "abc, 320");
    let mut fork = engine.clone();
    engine.modify(a, |sale| sale.shop = "z").unwrap();
    assert_eq!(run!(engine), "zbc");
    fork.retract(b).unwrap();
    assert_eq!(run!(fork), "ac, 300");
}

#[test]
fn an_aggregate_that_panics_recovers_once_its_fact_is_gone() {
    let mut engine = Engine::<Custom>::default();
    let [_, poison, _] = ["a", "poison", "c"].map(|shop| engine.insert(sale(shop, 1, 2)));
    assert!(crate::support::panics(|| engine.run()));
    assert!(crate::support::panics(|| engine.run()));
    engine.retract(poison).unwrap();
    assert_eq!(run!(engine), "ac, 4");
}

#[test]
fn members_that_cannot_be_compared_are_an_error() {
    /// Comparable only within a currency.
    #[derive(Clone, Copy, PartialEq)]
    struct Money(char, u32);
    impl PartialOrd for Money {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            (self.0 == other.0).then(|| self.1.cmp(&other.1))
        }
    }
    #[derive(Fact)]
    struct Bid(Money);
    rules! {
        #[derive(Default)]
        struct Auction { log: Log }
        rule top { highest(amount) over Bid(amount) => self.log.say(amount.1) }
        rule floor { let least: Money = min(amount) over Bid(amount) => self.log.say(least.1) }
    }
    let mut engine = Engine::new(Auction::default());
    engine.extend([5, 9].map(|cents| Bid(Money('€', cents))));
    assert_eq!(run!(engine), "9, 5");
    let foreign = engine.insert(Bid(Money('$', 7)));
    engine.insert(Bid(Money('€', 12)));
    for rule in [Auction::TOP, Auction::FLOOR] {
        let error = fails!(engine.run(), rete_runtime::ErrorKind::Incomparable);
        assert_eq!(error.rules(), [rule.name()]);
        assert!(error.facts().contains(&foreign.into()), "{error}");
        engine.disable(rule);
    }
    engine.retract(foreign).unwrap();
    engine.enable(Auction::TOP);
    engine.enable(Auction::FLOOR);
    assert_eq!(run!(engine), "12");
}

#[test]
fn a_nan_does_not_make_the_best_of_a_key_new() {
    #[derive(Fact)]
    struct Shop(u32);
    #[derive(Fact)]
    struct Offer(u32, f64);
    rules! {
        #[derive(Default)]
        struct Cheapest { log: Log }
        rule show { Shop(id), lowest(price) over Offer(id, price) => self.log.say(price) }
    }
    let mut engine = Engine::new(Cheapest::default());
    engine.insert(Shop(1));
    engine.insert(Offer(1, 0.5));
    assert_eq!(run!(engine), "0.5");
    engine.insert(Offer(1, f64::NAN));
    assert_eq!(run!(engine), "");
}
