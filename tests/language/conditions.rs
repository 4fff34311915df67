//! Conditions other than patterns, and their nesting.

use std::collections::BTreeMap;

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Fact, Clone)]
struct Order {
    id: u32,
    items: Vec<&'static str>,
}

#[derive(Fact)]
struct Stock(&'static str, u32);

#[derive(Fact)]
struct Flag(u32);

fn order(id: u32, items: &[&'static str]) -> Order {
    Order { id, items: items.to_vec() }
}

#[test]
fn a_rule_may_start_with_any_condition_or_have_none() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule none { => self.log.say("none") }
        rule test { if 1 + 1 == 2 => self.log.say("if") }
        rule never { if 1 + 1 == 3 => self.log.say("never") }
        rule binding { let n = 6 * 7 => self.log.say(n) }
        rule each { for n in 1..=2 => self.log.say(n) }
        rule absent { not Flag => self.log.say("not") }
        rule present { exists Flag => self.log.say("exists") }
        rule all { forall { Flag(n) => Stock(_, n) } => self.log.say("forall") }
        rule choice { either { Flag } or { not Stock } => self.log.say("either") }
        rule counted { let n = count() over Flag => self.log.say(format!("count {n}")) }
    }
    let mut engine = Engine::<Rules>::default();
    assert_eq!(run!(engine), "none, if, 42, 1, 2, not, forall, either, count 0");
    assert_eq!(run!(engine), "");
    engine.insert(Flag(1));
    assert_eq!(run!(engine), "exists, either, count 1");
}

#[test]
fn let_binds_and_tests_and_its_variables_join() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule first { Order { items }, let Some(item) = items.first(), Stock(item, n) => self.log.say(format!("{item} {n}")) }
        rule parts { Stock(_, n), let (half, 1) = (n / 2, n % 2) => self.log.say(format!("half {half}")) }
        rule typed { Stock(name, _), let Ok(n): Result<u8, _> = name.parse() => self.log.say(format!("parsed {n}")) }
        rule chained { Order { items } if let [_, second] = items[..] && second.len() == 3 => self.log.say("chained") }
        rule closure { Order { id, items } if items.iter().any(|id| id.starts_with('1')) => self.log.say(id) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([order(1, &[]), order(2, &["tea", "jam"]), order(3, &["ink", "12"])]);
    engine.extend([Stock("tea", 7), Stock("12", 4)]);
    assert_eq!(run!(engine), "tea 7, half 3, parsed 12, chained, 3");
}

#[test]
fn for_matches_each_element_even_equal_ones() {
    #[derive(Fact)]
    struct Table(BTreeMap<u32, Vec<String>>);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule stocked { order @ Order, for item in &order.items, Stock(item, _) => self.log.say(item) }
        rule placed { Order { items }, for (at, "jam") in items.iter().enumerate() => self.log.say(format!("jam at {at}")) }
        rule joined { Flag(key), Table(table), for (key, words) in table, for word in words => self.log.say(word) }
    }
    let mut engine = Engine::<Rules>::default();
    let first = engine.insert(order(1, &["tea", "jam", "tea"]));
    engine.insert(Stock("tea", 1));
    engine.insert(Flag(2));
    engine.insert(Table(BTreeMap::from([(1, vec!["a".into()]), (2, vec!["b".into(), "c".into()])])));
    assert_eq!(run!(engine), "tea, tea, jam at 1, b, c");
    engine.modify(first, |order| order.id = 2).unwrap();
    assert_eq!(run!(engine), "");
    engine.modify(first, |order| order.items.truncate(1)).unwrap();
    assert_eq!(run!(engine), "tea");
}

#[test]
fn the_guard_of_not_is_inside_it() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule inside { Flag(n), not Stock(_, units) if units > n => self.log.say(n) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([1, 5].map(Flag));
    let stock = engine.insert(Stock("tea", 3));
    assert_eq!(run!(engine), "5");
    engine.retract(stock).unwrap();
    assert_eq!(run!(engine), "1");
}

#[test]
fn exists_holds_once_for_as_long_as_there_is_any() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule one { Flag(n), exists Stock(_, n) => self.log.say("one") }
        rule several { exists { Flag(n), Stock(_, n) } => self.log.say("several") }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Flag(1));
    let [tea, jam] = ["tea", "jam"].map(|name| engine.insert(Stock(name, 1)));
    assert_eq!(run!(engine), "one, several");
    engine.retract(tea).unwrap();
    assert_eq!(run!(engine), "");
    engine.retract(jam).unwrap();
    engine.insert(Stock("ink", 1));
    assert_eq!(run!(engine), "");
}

#[test]
fn variables_come_out_of_either_only_from_every_branch() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule sources {
            either { Flag(n) } or { Stock(_, n) } or { Order { items }, let n = items.len() as u32 },
            if n > 1,
            => self.log.say(n)
        }
        rule same_values {
            Flag(n),
            either { if n > 2, let size = "big" } or { if n > 3, let size = "big" } or { if n > 4, let size = "huge" },
            => self.log.say(size)
        }
        rule same_fact {
            either { stock @ Stock("tea", _) } or { stock @ Stock(_, 2) },
            => self.log.say(stock.0)
        }
        rule local_names {
            not { Flag(n), if n > 9 },
            exists { Stock(_, n), if n == 2 },
            => self.log.say("local")
        }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(order(1, &["a", "b", "c"]));
    engine.insert(Stock("tea", 2));
    engine.extend([1, 5].map(Flag));
    assert_eq!(run!(engine), "5, 2, 3, big, huge, tea, local");
}

#[test]
fn conditions_nest_in_each_other() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }

        /// Each item is a gift, or is in stock as many times as the order has it.
        rule ready {
            Order { id, items },
            forall {
                for item in items
                => either { if item == "gift" } or {
                    let wanted = count() over { for other in items, if other == item },
                    highest(units) over { Stock(item, units), not Flag(units) },
                    if units as usize >= wanted,
                }
            },
            => self.log.say(id)
        }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([order(1, &[]), order(2, &["gift", "tea"]), order(3, &["tea", "tea"]), order(4, &["jam"])]);
    engine.insert(Stock("tea", 1));
    assert_eq!(run!(engine), "1, 2");
    engine.insert(Stock("tea", 5));
    let recall = engine.insert(Flag(5));
    assert_eq!(run!(engine), "");
    engine.retract(recall).unwrap();
    assert_eq!(run!(engine), "3");
}

#[test]
fn rules_that_look_alike_but_mean_otherwise_share_nothing() {
    #[derive(Fact)]
    struct Span(u32, u32);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule from { Span(a, _), Flag(n) if n > a => self.log.say(format!("from {n}")) }
        rule to { Span(_, a), Flag(n) if n > a => self.log.say(format!("to {n}")) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Span(1, 5));
    engine.extend([3, 7].map(Flag));
    assert_eq!(run!(engine), "from 3, from 7, to 7");
}
