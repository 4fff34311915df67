//! The cost of a change follows the matches that it touches. Each test counts the work at two sizes, one ten times
//! the other.

use std::{
    cell::Cell,
    cmp::Ordering,
    hash::{Hash, Hasher},
    time::Duration,
};

use rete_runtime::{Engine, Fact, Knows, RuleSet, rules};
use rust_decimal::Decimal;

thread_local! {
    /// How often a `Key` has been compared or hashed, or [`spied`] called.
    static LOOKS: Cell<u64> = const { Cell::new(0) };
}

fn spied<T>(value: T) -> T {
    LOOKS.set(LOOKS.get() + 1);
    value
}

/// A number that counts each look at it, so that no test rests on the engine's own count alone.
#[derive(Debug, Clone, Copy, Eq)]
struct Key(u32);

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        spied(self.0 == other.0)
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        spied(self.0).hash(hasher);
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        spied(self.0.cmp(&other.0))
    }
}

/// The work of a change and the run after it.
fn cost<R: RuleSet>(engine: &mut Engine<R>, change: impl FnOnce(&mut Engine<R>)) -> u64 {
    let before = engine.stats().work + LOOKS.get();
    change(engine);
    engine.run().unwrap();
    engine.stats().work + LOOKS.get() - before
}

/// Checks that ten times the size costs less than `factor` times the work.
#[track_caller]
fn assert_grows_less_than(factor: u64, size: u32, cost_at: impl Fn(u32) -> u64) {
    let (small, large) = (cost_at(size), cost_at(10 * size));
    assert!(large < factor * small, "the work is {small} at {size}, and {large} at ten times that");
}

/// Allows for a logarithm.
#[track_caller]
fn assert_constant(cost_at: impl Fn(u32) -> u64) {
    assert_grows_less_than(2, 200, cost_at);
}

/// Allows for a logarithm.
#[track_caller]
fn assert_linear(cost_at: impl Fn(u32) -> u64) {
    assert_grows_less_than(20, 100, cost_at);
}

/// The numbers below `size`, in no order.
fn scattered(size: u32) -> impl Iterator<Item = u32> {
    (0..size).map(move |n| (u64::from(n) * 7919 % u64::from(size)) as u32)
}

#[derive(Fact, Clone)]
struct Ask {
    key: Key,
    amount: Key,
}

#[derive(Fact, Clone)]
struct Bid {
    key: Key,
    amount: Key,
}

fn ask(key: u32, amount: u32) -> Ask {
    Ask { key: Key(key), amount: Key(amount) }
}

fn bid(key: u32, amount: u32) -> Bid {
    Bid { key: Key(key), amount: Key(amount) }
}

#[test]
fn equality_is_hashed_however_it_is_spelt() {
    rules! {
        #[derive(Default)]
        struct Fired(u32);
        rule repeated { Ask { key }, Bid { key } => self.0 += 1 }
        rule operator { Ask { key }, Bid { key: == Key(key.0) } => self.0 += 1 }
        rule guard { a @ Ask, b @ Bid if a.amount != b.amount && b.key == a.key => self.0 += 1 }
        rule reversed { Ask { key: a }, Bid { key: b } if a == b => self.0 += 1 }
        rule separate { Ask { key: a }, Bid { key: b }, if a.0 + 1 == b.0 + 1 => self.0 += 1 }
        rule present { Ask { key }, exists Bid { key } => self.0 += 1 }
        rule nested { Ask { key }, forall { Bid { key, amount } => if amount.0 == 1 } => self.0 += 1 }
        rule counted { Ask { key }, let n = count() over Bid { key }, if n == 1 => self.0 += 1 }
        rule branched { Ask { key }, either { Bid { key } } or { Bid { amount: key, key: == Key(u32::MAX) } } => self.0 += 1 }
    }
    assert_linear(|size| {
        let mut engine = Engine::<Fired>::default();
        let work = cost(&mut engine, |engine| {
            engine.extend((0..size).map(|key| ask(key, 0)));
            engine.extend((0..size).map(|key| bid(key, 1)));
        });
        assert_eq!(engine.state().0, 9 * size);
        work
    });
}

#[test]
fn floats_and_strings_of_different_types_are_hashed() {
    #[derive(Fact)]
    struct Left(f64, String);
    #[derive(Fact)]
    struct Right(f64, Box<str>);
    rules! {
        struct Rules;
        rule float { Left(x, _), Right(x, _) => {} }
        rule text { Left(_, text), Right(_, text) => {} }
    }
    assert_linear(|size| {
        cost(&mut Engine::new(Rules), |engine| {
            engine.extend((0..size).map(|n| Left(n.into(), n.to_string())));
            engine.extend((0..size).map(|n| Right(n.into(), n.to_string().into())));
        })
    });
}

rules! {
    struct Auction;
    rule best { Bid { amount }, not Bid { amount: > amount } => {} }
    rule best_of_lot { Bid { key, amount }, not Bid { key, amount: > amount } => {} }
    rule outbid { Bid { amount }, exists Bid { amount: other } if amount < other => {} }
    rule near { Ask { amount }, Bid { amount: >= amount, amount: < Key(amount.0 + 2) } => {} }
}

#[test]
fn comparisons_use_an_ordered_index() {
    assert_linear(|size| {
        cost(&mut Engine::new(Auction), |engine| {
            engine.extend(scattered(size).map(|amount| bid(amount % 2, amount)));
            engine.extend(scattered(size).map(|amount| ask(0, amount)));
        })
    });
}

#[test]
fn the_best_bid_comes_and_goes_at_a_constant_cost() {
    for rising in [true, false] {
        assert_linear(|size| {
            let (mut engine, mut bids) = (Engine::new(Auction), Vec::new());
            let amounts = (0..size).map(|n| if rising { n } else { size - n });
            let placing: u64 = amounts.map(|n| cost(&mut engine, |engine| bids.push(engine.insert(bid(0, n))))).sum();
            let withdraw = |bid| cost(&mut engine, |engine| engine.retract(bid).unwrap());
            placing + bids.into_iter().rev().map(withdraw).sum::<u64>()
        });
    }
}

#[test]
fn bids_are_served_best_first_at_a_constant_cost_each() {
    rules! {
        struct Rules;
        rule serve { bid @ Bid { amount }, not Bid { amount: > amount } => retract!(bid) }
    }
    assert_linear(|size| cost(&mut Engine::new(Rules), |engine| engine.extend(scattered(size).map(|n| bid(0, n)))));
}

#[test]
fn sliding_windows_are_not_scanned_in_whatever_order_they_come() {
    rules! {
        struct Rules;
        rule after { Ask { amount }, Bid { amount: >= amount, amount: < Key(amount.0 + 2) } => {} }
        rule before { Ask { amount }, not Bid { amount: < amount, amount: >= Key(amount.0.saturating_sub(2)) } => {} }
    }
    assert_linear(|size| one_at_a_time(&mut Engine::new(Rules), size));
}

/// The work of asks and bids that each have a run of their own, in rising, falling and scattered order.
fn one_at_a_time<R: Knows<Ask> + Knows<Bid>>(engine: &mut Engine<R>, size: u32) -> u64 {
    let amounts = (0..size).chain((0..size).rev()).chain(scattered(size)).zip(0..);
    let mut bids = Vec::new();
    let mut place = |engine: &mut Engine<R>, lot, amount| {
        engine.insert(ask(lot, amount));
        bids.push(engine.insert(bid(lot, amount)));
    };
    let placing: u64 = amounts.map(|(amount, n)| cost(engine, |engine| place(engine, n / size, amount))).sum();
    placing + bids[..size as usize].iter().map(|&bid| cost(engine, |engine| engine.retract(bid).unwrap())).sum::<u64>()
}

#[test]
fn the_previous_event_is_found_without_a_look_at_the_earlier_ones() {
    rules! {
        struct Rules;
        rule previous { Bid { key, amount: now }, highest(amount) over Bid { key, amount } if amount < now => {} }
        rule as_of { Ask { key, amount: now }, let _last: Key = max(amount) over Bid { key, amount: amount @ <= now } => {} }
        rule recent {
            Ask { amount: now },
            highest(bid.amount) over bid @ Bid if bid.amount > Key(now.0 / 2) && bid.amount < now,
            => {}
        }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        one_at_a_time(&mut engine, size) + engine.stats().partial_matches as u64
    });
}

#[derive(Fact)]
struct Code(u32, &'static str);

/// An engine with three rules for each constant: two that test it, and one that starts as all the others do.
macro_rules! engine_with {
    ($($number:ident $text:ident $alike:ident $n:literal $word:literal,)*) => {{
        rules! {
            struct Rules;
            $(
                rule $number { Code($n, _) => {} }
                rule $text { Code(_, $word) => {} }
                rule $alike { Ask { key }, Bid { key, amount }, Label(== amount.0, $n) => {} }
            )*
        }
        Engine::new(Rules)
    }};
}

#[test]
fn more_rules_cost_nothing_if_they_differ_in_a_constant_or_start_alike() {
    #[derive(Fact)]
    struct Label(u32, u32);
    fn costs<R: Knows<Code> + Knows<Ask> + Knows<Bid> + Knows<Label>>(mut engine: Engine<R>) -> [u64; 2] {
        engine.run().unwrap();
        let lookup = cost(&mut engine, |engine| engine.extend([Code(1, "b")]));
        let before = LOOKS.get();
        engine.extend((0..20).map(|key| ask(key, 0)));
        engine.extend((0..20).map(|key| bid(key, 0)));
        engine.extend((0..20).map(|n| Label(0, n)));
        engine.agenda().unwrap();
        [lookup, LOOKS.get() - before]
    }
    let few = costs(engine_with!(n0 t0 a0 0 "a", n1 t1 a1 1 "b",));
    let many = costs(engine_with!(
        n0 t0 a0 0 "a", n1 t1 a1 1 "b", n2 t2 a2 2 "c", n3 t3 a3 3 "d",
        n4 t4 a4 4 "e", n5 t5 a5 5 "f", n6 t6 a6 6 "g", n7 t7 a7 7 "h",
        n8 t8 a8 8 "i", n9 t9 a9 9 "j", n10 t10 a10 10 "k", n11 t11 a11 11 "l",
        n12 t12 a12 12 "m", n13 t13 a13 13 "n", n14 t14 a14 14 "o", n15 t15 a15 15 "p",
        n16 t16 a16 16 "q", n17 t17 a17 17 "r", n18 t18 a18 18 "s", n19 t19 a19 19 "t",
    ));
    assert_eq!(few, many);
}

#[test]
fn changing_a_field_wakes_only_the_patterns_that_read_it() {
    rules! {
        struct Rules;
        rule joined { Ask { key }, Bid { key } => {} }
        rule priced { Ask { amount: _amount } => {} }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        let only = engine.insert(ask(1, 1));
        cost(&mut engine, |engine| engine.extend((0..size).map(|n| bid(1, n))));
        cost(&mut engine, |engine| engine.replace(only, ask(1, 2)).unwrap())
    });
}

#[test]
fn patterns_that_share_no_variable_are_not_multiplied_out() {
    #[derive(Fact)]
    struct Counter(u32);
    #[derive(Fact)]
    struct Phase(bool);
    rules! {
        #[strategy(lex)]
        struct Rules;
        rule take {
            phase @ Phase(true), counter @ Counter(n), ask @ Ask { key }, Bid { key },
            => { retract!(ask); modify!(counter { 0: n + 1 }); modify!(phase { 0: false }) }
        }
        rule resume { phase @ Phase(false) => modify!(phase { 0: true }) }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        let counter = engine.insert(Counter(0));
        engine.insert(Phase(true));
        engine.extend((0..size).map(|key| ask(key, 0)));
        let work = cost(&mut engine, |engine| engine.extend((0..size).map(|key| bid(key, 0))));
        assert_eq!(engine.get(counter).unwrap().0, size);
        work
    });
}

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
fn queries_are_indexed_on_their_parameters() {
    rules! {
        struct Rules;
        query by_key(key: Key) -> Vec<Key> { Bid { key, amount } => amount }
        query joined(amount: Key) -> bool { Bid { key, amount }, not Ask { key } }
        query in_guard(wanted: Key) -> bool { bid @ Bid if bid.amount == wanted }
        query between(low: Key, high: Key) -> Vec<Key> { Bid { amount } if low <= amount && amount < high => amount }
        query counted(key: Key) -> Option<usize> { let n = count() over Bid { key } => n }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        engine.extend(scattered(size).map(|n| bid(n, n)));
        engine.extend(scattered(size).map(|n| ask(2 * n, 0)));
        let view = engine.query().unwrap();
        let before = LOOKS.get();
        assert_eq!((view.by_key(Key(7)).len(), view.between(Key(7), Key(9)).len()), (1, 2));
        assert!(view.joined(Key(7)) && view.in_guard(Key(7)) && view.counted(Key(7)) == Some(1));
        LOOKS.get() - before
    });
}

#[test]
fn a_query_for_one_answer_stops_at_it() {
    rules! {
        struct Rules;
        query any(key: Key) -> bool { Bid { key, amount }, Ask { key: amount } }
        query first(key: Key) -> Option<Key> { Ask { key }, Bid { key, amount } if spied(amount.0) > 1 => amount }
        query nested() -> Option<usize> { Bid { amount }, let n = count() over Ask { key: amount } => n }
        query best(key: Key) -> Option<Key> { highest(amount) over Bid { key, amount } => amount }
        query as_of(limit: Key) -> Option<Key> { let most: Key = max(amount) over Bid { amount } if amount < limit => most }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        let oldest = engine.insert(bid(1, 9));
        engine.extend((0..size).map(|n| bid(0, n)));
        engine.extend((0..size).map(|n| ask(n, 0)));
        cost(&mut engine, |_| {});
        engine.replace(oldest, bid(0, 7)).unwrap();
        let view = engine.query().unwrap();
        let before = LOOKS.get();
        assert_eq!((view.any(Key(0)), view.first(Key(0)), view.nested()), (true, Some(Key(7)), Some(1)));
        assert_eq!((view.best(Key(0)), view.as_of(Key(50))), (Some(Key(size - 1)), Some(Key(49))));
        LOOKS.get() - before
    });
}

#[test]
fn hiding_or_re_ranking_a_rule_costs_nothing_for_each_match() {
    rules! {
        struct Rules;
        rule first { Code => {} }
        rule serve { Bid => {} }
        rule hide { Ask { key: == Key(0) } => block rules(serve) }
        rule raise { Ask { key: == Key(1) } => prefer rules(serve) by 1 }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        engine.extend((0..size).map(|n| bid(0, n)));
        engine.agenda().unwrap();
        let before = engine.stats().work;
        for key in [0, 1] {
            let ask = engine.insert(ask(key, 0));
            assert_eq!(engine.step().unwrap().fired, u64::from(key));
            engine.retract(ask).unwrap();
        }
        engine.disable(Rules::SERVE);
        assert_eq!(engine.step().unwrap().fired, 0);
        engine.enable(Rules::SERVE);
        assert_eq!(engine.step().unwrap().fired, 1);
        engine.stats().work - before
    });
}

#[test]
fn twenty_eithers_are_not_multiplied_out() {
    macro_rules! eithers {
        ($($n:literal)*) => {
            rules! {
                struct Rules;
                rule all { Ask { key }, $(either { exists Bid { key, amount: Key($n) } } or { if key.0 > $n },)* => {} }
            }
        };
    }
    eithers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    let mut engine = Engine::new(Rules);
    engine.insert(ask(20, 0));
    engine.extend((0..20).map(|n| bid(20, n)));
    assert_eq!(engine.run().unwrap().fired, 1);
    assert!(engine.stats().work < 2000, "{:?}", engine.stats());
}
