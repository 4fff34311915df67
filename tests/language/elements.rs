//! A `for` knows each element by its value, in whatever order its iterator gives them.

use std::collections::{HashMap, HashSet};

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Fact, Clone)]
struct User {
    #[fact(key)]
    id: u32,
    roles: HashSet<u32>,
}

#[derive(Fact)]
struct Grant(u32);

#[derive(Fact)]
struct Text(&'static str);

#[derive(Fact)]
struct Stock(HashMap<&'static str, f64>);

/// Each call makes a set with another order.
fn user() -> User {
    User { id: 1, roles: (0..20).collect() }
}

fn sorted(said: &str) -> String {
    let mut lines = Vec::from_iter(said.split(", "));
    lines.sort_unstable();
    lines.join(", ")
}

#[test]
fn a_match_keeps_its_element_through_an_equal_write() {
    rules! {
        #[derive(Default)]
        struct Access { log: Log }
        rule tell { User { roles }, for role in roles, Grant(role) => self.log.say(role) }
    }
    let mut engine = Engine::new(Access::default());
    engine.insert(user());
    engine.extend([3, 7, 11].map(Grant));
    engine.step().unwrap();
    engine.insert(user());
    engine.insert(Grant(19));
    assert_eq!(run!(engine), "3, 7, 11, 19");
}

#[test]
fn a_hash_collection_is_walked_in_a_repeatable_order() {
    rules! {
        #[derive(Default)]
        struct Walks { log: Log }
        rule odd { User { roles }, for half in roles.iter().filter(|&role| role % 5 == 0).map(|role| role / 10) => self.log.say(half) }
        rule stock { Stock(stock), for (item, kilos) in stock => self.log.say(format!("{kilos} {item}")) }
    }
    for _ in 0..20 {
        let mut engine = Engine::new(Walks::default());
        engine.insert(user());
        engine.insert(Stock(HashMap::from([("tea", 1.5), ("jam", 2.0), ("oats", 1.5)])));
        assert_eq!(run!(engine), "0, 0, 1, 1, 2 jam, 1.5 oats, 1.5 tea");
    }
}

#[test]
fn a_set_that_is_made_anew_at_each_evaluation_gives_each_element_once() {
    rules! {
        #[derive(Default)]
        struct Words { log: Log }
        rule word { Text(text), for word in text.split(' ').collect::<HashSet<_>>() => self.log.say(word) }
    }
    let mut engine = Engine::new(Words::default());
    engine.insert(Text("e d c b a f g h a b"));
    assert_eq!(run!(engine), "a, b, c, d, e, f, g, h");
}

#[test]
fn an_iterator_that_hides_its_hash_order_gives_each_element_once() {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().collect::<HashSet<_>>().into_iter().map(|letter| letter.to_ascii_uppercase())
    }
    rules! {
        #[derive(Default)]
        struct Words { log: Log }
        rule letter { Text(text), for letter in letters(text) => self.log.say(letter) }
    }
    let mut engine = Engine::new(Words::default());
    engine.insert(Text("abracadAbra"));
    assert_eq!(sorted(&run!(engine)), "A, A, B, C, D, R");
}

#[test]
fn a_collected_set_joins_by_value_after_it_is_made_again() {
    rules! {
        #[derive(Default)]
        struct Audit { log: Log }
        rule named {
            let granted: HashSet<u32> = collect(each) over Grant(each),
            for role in granted,
            Text(text) if text.parse() == Ok(role),
            => self.log.say(role)
        }
    }
    let mut engine = Engine::new(Audit::default());
    engine.extend((0..20).map(Grant));
    engine.insert(Text("5"));
    assert_eq!(run!(engine), "5");
    engine.insert(Grant(0));
    assert_eq!(run!(engine), "");
    engine.insert(Text("3"));
    assert_eq!(run!(engine), "3");
}

#[test]
fn once_remembers_elements_by_value_and_equal_ones_by_count() {
    rules! {
        #[derive(Default)]
        struct Words { log: Log }
        #[once]
        rule word { Text(text), for word in text.split(' ') => self.log.say(word) }
    }
    let mut engine = Engine::new(Words::default());
    let text = engine.insert(Text("tea jam"));
    assert_eq!(run!(engine), "tea, jam");
    engine.replace(text, Text("oats jam tea tea")).unwrap();
    assert_eq!(run!(engine), "oats, tea");
}

#[test]
fn a_list_that_a_let_makes_anew_gives_each_element_once() {
    fn unique(text: &str) -> Vec<&str> {
        text.split(' ').collect::<HashSet<_>>().into_iter().collect()
    }
    rules! {
        #[derive(Default)]
        struct Words { log: Log }
        rule word { Text(text), let words = unique(text), for word in words => self.log.say(word) }
    }
    let mut engine = Engine::new(Words::default());
    engine.insert(Text("e d c b a f g h a b"));
    assert_eq!(sorted(&run!(engine)), "a, b, c, d, e, f, g, h");
}

#[test]
fn the_halves_of_a_pair_count_in_their_order() {
    #[derive(Fact)]
    struct Routes(Vec<(u32, u32)>);
    rules! {
        struct Map;
        #[once]
        rule route { Routes(routes), for _route in routes => () }
    }
    let mut engine = Engine::new(Map);
    let routes = engine.insert(Routes(Vec::new()));
    for route in [(1, 2), (2, 1), (3, 3), (4, 4)] {
        engine.replace(routes, Routes(vec![route])).unwrap();
        assert_eq!(engine.run().unwrap().fired, 1, "{route:?}");
    }
}

#[test]
fn elements_that_show_no_value_are_counted_in_the_order_of_their_list() {
    #[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
    struct Line(char);
    #[derive(Fact, Clone)]
    struct Order(Vec<Line>);
    rules! {
        #[derive(Default)]
        struct Depot { log: Log }
        #[once]
        rule ship { Order(lines), for line in lines => self.log.say(line.0) }
    }
    let mut engine = Engine::new(Depot::default());
    let order = engine.insert(Order(vec![Line('b')]));
    assert_eq!(run!(engine), "b");
    engine.modify(order, |order| order.0.push(Line('a'))).unwrap();
    assert_eq!(run!(engine), "a");
}
