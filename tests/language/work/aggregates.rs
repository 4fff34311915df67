//! One change among many members.

use std::time::Duration;

use rete_runtime::rules;
use rust_decimal::Decimal;

use super::*;

#[test]
fn one_change_does_not_walk_its_group() {
    rules! {
        struct Rules;
        rule count { let _n = count() over Bid { key } by key => {} }
        rule distinct { let _n = count_distinct(amount) over Bid { amount } => {} }
        rule whole { let _n: u64 = sum(u64::from(spied(amount.0))) over Bid { amount } => {} }
        rule float { let _n: f64 = sum(f64::from(spied(amount.0))) over Bid { key, amount } by key => {} }
        rule time { let _n: Duration = sum(Duration::from_secs(amount.0.into())) over Bid { amount } => {} }
        rule mean { let _n: f64 = mean(amount.0) over Bid { amount } => {} }
        rule min { let _n: Key = min(amount) over Bid { amount } => {} }
        rule max { let _n: Key = max(amount) over Bid { amount } => {} }
        rule highest { highest(amount) over Bid { amount } => {} }
        rule lowest { lowest(amount) over Bid { key, amount } by key => {} }
        rule all { forall { Bid { amount } => if amount.0 > 0 } => {} }
    }
    assert_grows_less_than(2, 300, |size| {
        let mut engine = Engine::new(Rules);
        let [least, greatest, middle] = [0, size, size / 2].map(|amount| engine.insert(bid(0, amount)));
        cost(&mut engine, |engine| engine.extend(scattered(size).map(|n| bid(0, n))));
        cost(&mut engine, |engine| engine.replace(middle, bid(0, 7)).unwrap())
            + cost(&mut engine, |engine| engine.retract(least).and(engine.retract(greatest)).unwrap())
            + cost(&mut engine, |engine| engine.extend([bid(0, 2 * size)]))
    });
}

#[test]
fn a_new_member_is_added_to_a_decimal_sum_without_a_walk() {
    rules! {
        struct Rules;
        rule total { let _n: Decimal = sum(Decimal::from(amount.0)) over Bid { amount } => {} }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        (0..size).map(|n| cost(&mut engine, |engine| engine.extend([bid(0, n)]))).sum()
    });
}

#[test]
fn rows_that_ask_the_same_of_an_aggregate_share_it() {
    rules! {
        struct Rules;
        rule share { Ask { key }, let _total: u32 = sum(amount.0) over Bid { key, amount } => {} }
    }
    assert_linear(|size| {
        cost(&mut Engine::new(Rules), |engine| {
            engine.extend((0..size).map(|n| ask(0, n)));
            engine.extend((0..size).map(|n| bid(0, n)));
        })
    });
}

#[test]
fn one_change_in_a_group_of_a_hundred_thousand_is_a_few_steps() {
    const SIZE: u32 = 100_000;
    rules! {
        #[derive(Default)]
        struct Totals(f64, u32);
        rule total { let total: f64 = sum(f64::from(spied(amount.0))) over Bid { amount } => self.0 = total }
        rule most { let most: Key = max(amount) over Bid { amount } => self.1 = most.0 }
    }
    let mut engine = Engine::<Totals>::default();
    let greatest = engine.insert(bid(0, SIZE));
    cost(&mut engine, |engine| engine.extend((1..SIZE).map(|n| bid(0, n))));
    let work = cost(&mut engine, |engine| engine.replace(greatest, bid(0, 500)).unwrap());
    assert_eq!((engine.state().0, engine.state().1), (4_999_950_500.0, SIZE - 1));
    assert!(work < 200, "{work}");
}

#[test]
fn aggregates_in_a_row_on_one_key_share_their_scope() {
    rules! {
        struct Rules;
        rule report {
            let _bids = count() over Bid { key } by key,
            let _total: u32 = sum(amount.0) over Bid { key, amount },
            let _asks = count() over Ask { key },
            => {}
        }
    }
    let mut engine = Engine::new(Rules);
    cost(&mut engine, |engine| engine.extend([bid(0, 1)]));
    // The fact, its place in a group and in a scope, the row with that scope, the keeper of the count, and the match.
    assert_eq!(engine.stats().facts + engine.stats().partial_matches, 6);
    let before = LOOKS.get();
    cost(&mut engine, |engine| engine.extend([ask(0, 1)]));
    assert!(LOOKS.get() - before <= 3, "the ask is filed and joined, and no scope is looked for");
}

#[test]
fn changing_a_threshold_that_is_written_first_does_not_walk_the_sums() {
    #[derive(Fact, Clone)]
    struct Limit(u32);
    rules! {
        #[derive(Default)]
        struct Over(Vec<u32>);
        rule over { Limit(limit), Ask { key }, let total: u32 = sum(amount.0) over Bid { key, amount }, if total > limit => self.0.push(total) }
    }
    assert_constant(|size| {
        let mut engine = Engine::<Over>::default();
        let limit = engine.insert(Limit(size));
        engine.extend((0..size).map(|key| ask(key, 0)));
        cost(&mut engine, |engine| engine.extend(scattered(size).map(|key| bid(key, key))));
        let work = cost(&mut engine, |engine| engine.replace(limit, Limit(size - 3)).unwrap());
        assert_eq!(engine.state().0, [size - 2, size - 1]);
        work
    });
}

#[test]
fn members_are_not_matched_while_the_phase_of_their_rule_is_off() {
    rules! {
        struct Rules { totals: Vec<u32> }
        rule report { Ask { .. }, let total: u32 = sum(spied(amount.0)) over Bid { amount } => self.totals.push(total) }
    }
    let mut engine = Engine::new(Rules { totals: Vec::new() });
    let bids = Vec::from_iter((0..100).map(|amount| engine.insert(bid(0, amount))));
    bids[3..].iter().for_each(|&bid| _ = cost(&mut engine, |engine| engine.retract(bid).unwrap()));
    assert_eq!(LOOKS.get(), 0);
    cost(&mut engine, |engine| engine.extend([ask(0, 0)]));
    assert_eq!((LOOKS.get(), &engine.state().totals[..]), (3, &[3][..]));
}

#[test]
fn a_nested_condition_with_no_pattern_waits_for_the_turn_of_its_rule() {
    rules! {
        struct Rules;
        rule drop { bid @ Bid { amount } if amount.0 > 0 => retract!(bid) }
        rule small { Bid { amount }, forall { for part in [amount.0, 1] => if spied(part) < 9 } => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.extend((0..100).map(|amount| bid(0, amount)));
    assert_eq!((engine.run().unwrap().fired, LOOKS.get()), (100, 2));
}

#[test]
fn the_other_parts_of_that_rule_do_not_wait_for_it() {
    rules! {
        struct Rules;
        rule quiet { forall { for part in [1, 2] => if part > 0 }, Bid { key }, not Ask { key } => {} }
        rule other { Bid { key }, not Ask { key }, forall { for part in [1, 3] => if part > 0 } => {} }
        rule split { Bid { key }, forall { for part in [1, 4] => if part > 0 }, not Ask { key } => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.insert(bid(0, 0));
    assert_eq!(engine.run().unwrap().fired, 3);
}
