//! Which types can be facts, and what makes two facts the same.

use std::{collections::HashSet, rc::Rc};

use rete_runtime::{Engine, ErrorKind, Fact, rules};

use crate::support::Log;

#[derive(Fact, Debug, Clone, PartialEq)]
struct Item(u32);

#[derive(Fact, Debug, Clone, PartialEq)]
#[fact(set)]
struct Tag(String, u8);

#[derive(Fact, Debug, Clone, PartialEq)]
struct Price {
    #[fact(key)]
    sku: String,
    cents: u32,
}

#[derive(Fact, Debug, Clone, PartialEq)]
struct Seat {
    #[fact(key)]
    row: char,
    #[fact(key)]
    number: u8,
    guest: &'static str,
}

rules! {
    #[derive(Default)]
    struct Kinds { log: Log }
    facts Seat;
    rule item { Item(n) => self.log.say(n) }
    rule tag { Tag(name, _) => self.log.say(name) }
    rule price { Price { sku, cents } => self.log.say(format!("{sku} {cents}")) }
}

fn price(sku: &str, cents: u32) -> Price {
    Price { sku: sku.into(), cents }
}

#[test]
fn equal_plain_facts_are_two() {
    let mut engine = Engine::<Kinds>::default();
    assert_ne!(engine.insert(Item(1)), engine.insert(Item(1)));
    assert_eq!(run!(engine), "1, 1");
}

#[test]
fn equal_set_facts_are_one() {
    let mut engine = Engine::<Kinds>::default();
    let first = engine.insert(Tag("new".into(), 1));
    assert_eq!(run!(engine), "new");
    assert_eq!(engine.insert(Tag("new".into(), 1)), first);
    assert_eq!(run!(engine), "");
    assert_eq!(engine.find(&Tag("new".into(), 1)), Some(first));
    assert_eq!(engine.find::<Tag>(&Tag("new".into(), 2)), None);
    engine.retract(first).unwrap();
    assert_eq!(engine.count::<Tag>(), 0);
}

#[test]
fn a_set_fact_cannot_be_changed_or_taken() {
    let mut engine = Engine::<Kinds>::default();
    let tag = engine.insert(Tag("new".into(), 1));
    fails!(engine.modify(tag, |tag| tag.1 = 2), ErrorKind::SetFact(_));
    fails!(engine.replace(tag, Tag("old".into(), 1)), ErrorKind::SetFact(_));
    fails!(engine.take(tag), ErrorKind::SetFact(_));
    assert_eq!(engine.get(tag), Some(&Tag("new".into(), 1)));
}

#[test]
fn a_known_key_replaces_its_fact_in_place() {
    let mut engine = Engine::<Kinds>::default();
    let tea = engine.insert(price("tea", 1));
    engine.insert(price("jam", 2));
    assert_eq!(engine.insert(price("tea", 3)), tea);
    assert_eq!(run!(engine), "tea 3, jam 2");
    engine.insert(price("tea", 3));
    assert_eq!(run!(engine), "");
    assert_eq!(engine.find("tea"), Some(tea));
    assert_eq!(engine.find(&"tea".to_owned()), Some(tea));
}

#[test]
fn a_key_cannot_change_and_is_free_once_its_fact_is_gone() {
    let mut engine = Engine::<Kinds>::default();
    let tea = engine.insert(price("tea", 1));
    fails!(engine.modify(tea, |tea| *tea = price("jam", 2)), ErrorKind::KeyChanged(_));
    assert_eq!(engine.take(tea).unwrap(), price("tea", 1));
    assert_eq!(engine.find::<Price>("tea"), None);
    assert_ne!(engine.insert(price("tea", 1)), tea);
}

#[test]
fn a_key_may_have_several_fields() {
    let mut engine = Engine::<Kinds>::default();
    let seats = [('a', 1, "Ada"), ('a', 2, "Ben"), ('b', 1, "Cy"), ('a', 1, "Di")];
    engine.extend(seats.map(|(row, number, guest)| Seat { row, number, guest }));
    assert_eq!(Vec::from_iter(engine.facts::<Seat>().map(|seat| seat.guest)), ["Di", "Ben", "Cy"]);
    assert_eq!(engine.get(engine.find::<Seat>(&('b', 1)).unwrap()).unwrap().guest, "Cy");
}

#[test]
fn age_is_the_order_of_insertion_whatever_is_modified_or_reused() {
    let mut engine = Engine::<Kinds>::default();
    let [a, b, c] = [1, 2, 3].map(|n| engine.insert(Item(n)));
    engine.retract(a).unwrap();
    let d = engine.insert(Item(4));
    engine.replace(b, Item(5)).unwrap();
    assert!([a, b, c, d].is_sorted());
    assert_eq!(HashSet::from([a, b, c, d, b]).len(), 4);
    assert_eq!(Vec::from_iter(engine.entries()), [(b, &Item(5)), (c, &Item(3)), (d, &Item(4))]);
    assert_eq!(run!(engine), "5, 3, 4");
}

#[test]
fn facts_may_be_unit_structs_tuples_and_enums() {
    #[derive(Fact)]
    struct Open;
    #[derive(Fact)]
    struct Edge(u8, u8);
    #[derive(Fact)]
    enum Event {
        Login { user: u8 },
        Logout { user: u8 },
        Moved(u8, u8),
        Tick,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule path { Open, Edge(a, b), Edge(b, c) => self.log.say(format!("{a}{b}{c}")) }
        rule present { Event::Login { user }, not Event::Logout { user } => self.log.say(format!("user {user}")) }
        rule moved { Event::Moved(_, to) => self.log.say(format!("to {to}")) }
        rule tick { Event::Tick => self.log.say("tick") }
        query events() -> Option<usize> { let n = count() over Event => n }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Open);
    engine.extend([Edge(1, 2), Edge(2, 3)]);
    engine.extend([Event::Tick, Event::Moved(4, 5), Event::Login { user: 1 }, Event::Login { user: 2 }]);
    let logout = engine.insert(Event::Logout { user: 1 });
    assert_eq!(run!(engine), "123, user 2, to 5, tick");
    assert_eq!(engine.query().unwrap().events(), Some(5));
    engine.replace(logout, Event::Login { user: 1 }).unwrap();
    assert_eq!(run!(engine), "user 1, user 1");
}

#[test]
fn each_instance_of_a_generic_type_is_a_fact_type() {
    #[derive(Fact, Clone)]
    struct Reading<T> {
        #[fact(key)]
        sensor: u8,
        value: T,
    }
    #[derive(Fact)]
    #[fact(set)]
    struct Window<T, const N: usize>([T; N]);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule both {
            Reading<f64> { sensor, value: number },
            Reading::<String> { sensor, value: text },
            => self.log.say(format!("{number} {text}"))
        }
        rule level { Window<u8, 2>([n, n]) => self.log.say(n) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Reading { sensor: 1, value: 0.5 });
    engine.insert(Reading { sensor: 1, value: "ok".to_owned() });
    engine.extend([[1u8, 2], [3, 3], [3, 3]].map(Window));
    assert_eq!(run!(engine), "0.5 ok, 3");
    engine.insert(Reading { sensor: 1, value: "ok".to_owned() });
    assert_eq!(run!(engine), "");
    engine.insert(Reading { sensor: 1, value: 1.5 });
    assert_eq!(run!(engine), "1.5 ok");
}

#[test]
fn a_plain_fact_needs_no_trait() {
    #[derive(Fact)]
    struct Job {
        work: Box<dyn Fn(u32) -> u32>,
        result: Option<Rc<u32>>,
    }
    rules! {
        struct Rules;
        rule work { job @ Job { result: None } => modify!(job { result: Some(Rc::new((job.work)(20))) }) }
    }
    let mut engine = Engine::new(Rules);
    let job = engine.insert(Job { work: Box::new(|n| n + 1), result: None });
    assert_eq!(engine.run().unwrap().fired, 1);
    assert_eq!(engine.take(job).unwrap().result, Some(Rc::new(21)));
}

#[test]
fn a_fact_is_dropped_as_soon_as_it_is_gone() {
    #[derive(Fact)]
    struct Lease {
        token: Rc<u8>,
        state: u8,
    }
    rules! {
        struct Rules;
        rule end { lease @ Lease { state: 1 } => retract!(lease) }
        rule swap { lease @ Lease { state: 2 } => modify!(lease { token: Rc::new(0), state: 0 }) }
        rule fail { Lease { token, state: 3 } => { insert!(Lease { token: token.clone(), state: 0 }); Err("no")? } }
    }
    let (mut engine, token) = (Engine::new(Rules), Rc::new(7));
    let [kept, ..] = [0, 0, 1, 2, 3].map(|state| engine.insert(Lease { token: token.clone(), state }));
    let leases = || Rc::strong_count(&token) - 1;
    engine.retract(kept).unwrap();
    assert_eq!(leases(), 4);
    fails!(engine.run(), ErrorKind::Action(_));
    assert_eq!(leases(), 2);
    drop(engine);
    assert_eq!(leases(), 0);
}

#[test]
fn fields_may_be_keywords_and_many() {
    #[derive(Fact, Default, Clone)]
    #[rustfmt::skip]
    struct Wide {
        r#type: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8, i: u8, j: u8, k: u8, l: u8, m: u8, n: u8, o: u8,
        p: u8, q: u8, r: u8, s: u8, t: u8, u: u8, v: u8, w: u8, x: u8, y: u8, z: u8, aa: u8, ab: u8, ac: u8, ad: u8,
        ae: u8, af: u8, ag: u8, ah: u8,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule r#match { Wide { r#type, ah } => self.log.say(r#type + ah) }
    }
    let mut engine = Engine::<Rules>::default();
    let wide = engine.insert(Wide::default());
    assert_eq!(run!(engine), "0");
    engine.modify(wide, |wide| (wide.b, wide.ag) = (1, 1)).unwrap();
    assert_eq!(run!(engine), "");
    engine.modify(wide, |wide| wide.ah = 2).unwrap();
    assert_eq!(run!(engine), "2");
    assert_eq!(Rules::MATCH.name(), "match");
}
