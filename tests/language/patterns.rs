//! What a field can take, and what a variable is.

use std::{
    collections::BTreeMap,
    net::{IpAddr, Ipv4Addr},
    path::PathBuf,
    sync::Arc,
};

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Tier {
    Basic,
    Silver,
    Gold,
}

#[derive(Fact)]
struct Number(i32);

#[test]
fn a_field_takes_literals_ranges_constants_and_comparisons() {
    const LIMIT: i32 = 7;
    const ALSO_SEVEN: i32 = 7;
    rules! {
        struct Rules;
        query literal() -> Vec<i32> { Number(n @ (-1 | 3)) => n }
        query range() -> Vec<i32> { Number(n @ (..0 | 3..5 | 8..)) => n }
        query closed_range() -> Vec<i32> { Number(n @ 3..=LIMIT) => n }
        query constant() -> Vec<i32> { Number(n @ LIMIT), Number(ALSO_SEVEN), not Number(i32::MAX) => n }
        query equal() -> Vec<i32> { Number(n @ == LIMIT - 2) => n }
        query between() -> Vec<i32> { Number { 0: n, 0: > -1, 0: <= LIMIT, 0: != 5 } => n }
        query outside() -> Vec<i32> { Number(n @ (< 0 | >= 8)) => n }
    }
    let mut engine = Engine::new(Rules);
    engine.extend([-1, 3, 5, 7, 8].map(Number));
    let view = engine.query().unwrap();
    assert_eq!(view.literal(), [-1, 3]);
    assert_eq!(view.range(), [-1, 3, 8]);
    assert_eq!(view.closed_range(), [3, 5, 7]);
    assert_eq!(view.constant(), [7]);
    assert_eq!(view.equal(), [5]);
    assert_eq!(view.between(), [3, 7]);
    assert_eq!(view.outside(), [-1, 8]);
}

#[test]
fn rules_whose_constants_overlap_all_see_the_fact() {
    use Tier::Gold;
    const BEST: Tier = Tier::Gold;
    #[derive(Fact)]
    struct Card(Tier, char, bool);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule by_path { Card(Tier::Gold, ..) => self.log.say("path") }
        rule by_import { Card(Gold, ..) => self.log.say("import") }
        rule by_constant { Card(BEST, ..) => self.log.say("constant") }
        rule by_choice { Card(Tier::Silver | Tier::Gold | BEST, 'a'..='z', _) => self.log.say("choice") }
        rule by_order { Card(> Tier::Basic, ..) => self.log.say("order") }
        rule by_last { Card(.., 'x', true) => self.log.say("last") }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Card(Tier::Gold, 'a', true));
    assert_eq!(run!(engine), "path, import, constant, choice, order");
    engine.extend([Card(Tier::Basic, 'x', true), Card(Tier::Silver, 'X', true)]);
    assert_eq!(run!(engine), "order, last");
}

#[test]
fn patterns_nest_and_leave_fields_out_at_every_depth() {
    struct Address {
        city: String,
        floor: (u8, u8),
    }
    enum Contact {
        Post(Address),
        Phone { home: u32 },
        Fax { office: u32 },
    }
    #[derive(Fact)]
    struct Person {
        id: u8,
        contact: Option<Contact>,
    }
    #[derive(Fact)]
    struct Depot {
        city: String,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule served {
            Depot { city },
            Person { id, contact: Some(Contact::Post(Address { city })) },
            => self.log.say(format!("{id} in {city}"))
        }
        rule high { Person { contact: Some(Contact::Post(Address { floor: (_, level @ > 2), .. })) } => self.log.say(level) }
        rule dial { Person { contact: Some(Contact::Phone { home: n } | Contact::Fax { office: n }) } => self.log.say(n) }
        rule lost { Person { id, contact: None } => self.log.say(format!("{id} lost")) }
    }
    let post = |city: &str, level| Some(Contact::Post(Address { city: city.into(), floor: (0, level) }));
    let contacts =
        [post("Oslo", 1), post("Rome", 9), Some(Contact::Fax { office: 55 }), Some(Contact::Phone { home: 66 }), None];
    let mut engine = Engine::<Rules>::default();
    engine.extend(contacts.into_iter().zip(1..).map(|(contact, id)| Person { id, contact }));
    engine.insert(Depot { city: "Oslo".into() });
    assert_eq!(run!(engine), "1 in Oslo, 9, 55, 66, 5 lost");
}

#[test]
fn slice_patterns_fit_vectors_arrays_and_shared_slices() {
    #[derive(Fact)]
    struct Route(Vec<u8>);
    #[derive(Fact)]
    struct Packed([u8; 2], Box<[String]>, Arc<[Option<u8>]>, &'static [u8]);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule empty { Route([]) => self.log.say("empty") }
        rule round_trip { Route([end, middle @ .., end]) => self.log.say(format!("{end} via {middle:?}")) }
        rule connects { Route([_, .., stop]), Route([stop, next]) => self.log.say(format!("{stop} then {next}")) }
        rule packed { Packed([n, _], ["a", ..], [.., Some(n)], b"ok") => self.log.say(format!("packed {n}")) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([vec![], vec![1], vec![1, 2, 3, 1], vec![1, 4]].map(Route));
    engine.extend([5, 6].map(|n| Packed([n, 0], ["a".to_owned()].into(), [None, Some(5)].into(), b"ok")));
    assert_eq!(run!(engine), "empty, 1 via [2, 3], 1 then 4, packed 5");
}

#[test]
fn a_copy_variable_is_a_value_and_any_other_a_reference() {
    #[derive(Fact, Clone, Copy)]
    struct Point(u8);
    #[derive(Fact)]
    struct Mixed {
        total: u64,
        name: String,
        label: &'static str,
        tiers: Vec<Tier>,
        notes: BTreeMap<u8, String>,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule typed {
            point @ Point(key),
            Mixed { total, name, label, tiers, notes } if total > 100 && name.len() == 3,
            let double = total * 2,
            let loud = name.to_uppercase(),
            let Some(note) = notes.get(&key),
            for tier in tiers,
            => {
                let values: (u64, u64, Tier, &str) = (total, double, tier, label);
                let references: (&String, &String, &String) = (name, loud, note);
                let fact: &Point = point;
                self.log.say(format!("{values:?} {references:?} {}", fact.0));
            }
        }
    }
    let mut engine = Engine::<Rules>::default();
    engine.insert(Point(1));
    let notes = BTreeMap::from([(1, "note".into())]);
    engine.insert(Mixed { total: 101, name: "ada".into(), label: "x", tiers: vec![Tier::Gold], notes });
    assert_eq!(run!(engine), r#"(101, 202, Gold, "x") ("ada", "ADA", "note") 1"#);
}

#[test]
fn types_that_are_equal_but_hash_differently_still_join() {
    /// Has neither `Hash` nor `Clone`.
    #[derive(PartialEq)]
    struct Opaque(u8);
    #[derive(Fact)]
    struct Left(IpAddr, PathBuf, Vec<u8>, Opaque);
    #[derive(Fact)]
    struct Right(Ipv4Addr, String, [u8; 1], Opaque);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule address { Left(ip, ..), Right(ip, ..) => self.log.say(ip) }
        rule path { Left(_, path, ..), Right(_, path, ..) => self.log.say(path.display()) }
        rule bytes { Right { 2: bytes }, Left { 2: bytes } => self.log.say(bytes[0]) }
        rule opaque { Left { 3: value }, not Right { 3: value } => self.log.say(format!("no {}", value.0)) }
        rule counted { Left { 3: value }, let n = count() over Right { 3: value }, if n > 0 => self.log.say(format!("{n} of {}", value.0)) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([1, 2].map(|n| Left(IpAddr::from([10, 0, 0, n]), format!("/{n}").into(), vec![n], Opaque(n))));
    engine.extend([2, 3].map(|n| Right(Ipv4Addr::new(10, 0, 0, n), format!("/{n}"), [n], Opaque(n))));
    assert_eq!(run!(engine), "10.0.0.2, /2, 2, no 1, 1 of 2");
}

#[test]
fn a_comparison_with_a_partial_order_finds_every_match() {
    /// Ordered by inclusion, so that most pairs have no order.
    #[derive(Clone, Copy, PartialEq)]
    struct Bits(u8);
    impl PartialOrd for Bits {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            [self.0, other.0].contains(&(self.0 & other.0)).then(|| self.0.cmp(&other.0))
        }
    }
    #[derive(Fact)]
    struct Rights(Bits);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule widest { Rights(bits), not Rights(> bits) => self.log.say(bits.0) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([1, 8, 2, 4, 3, 6, 16].map(|bits| Rights(Bits(bits))));
    assert_eq!(run!(engine), "8, 3, 6, 16");
}

#[test]
fn handles_give_each_pair_once_and_join_like_any_value() {
    #[derive(Fact)]
    struct Pinned(rete_runtime::Handle<Number>);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule pairs { a @ Number(x), b @ Number(y) if handle!(a) < handle!(b) => self.log.say(format!("{x}{y}")) }
        rule pinned { number @ Number(n), Pinned(== handle!(number)) => self.log.say(n) }
    }
    let mut engine = Engine::<Rules>::default();
    let [_, second, _] = [3, 1, 3].map(|n| engine.insert(Number(n)));
    engine.insert(Pinned(second));
    assert_eq!(run!(engine), "31, 33, 13, 1");
}

#[test]
fn a_test_never_runs_ahead_of_the_tests_that_guard_it() {
    #[derive(Fact)]
    struct Share {
        total: i32,
        n: i32,
    }
    #[derive(Fact)]
    struct Valid(i32);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule ifs { Share { total, n }, if n != 0, if total / n > 5 => self.log.say("ifs") }
        rule fields { Share { n, n: != 0, total: > 12 / n } => self.log.say("fields") }
        rule guard { Number(k), Share { total, n } if n != 0 && total / n == k => self.log.say("guard") }
        rule joined { Share { total, n }, Valid(n), if total / n > 5 => self.log.say("joined") }
        rule key { Valid(k), Share { total, n: n @ == k } if total / n == k + 4 => self.log.say("key") }
        rule negated { Share { total, n }, not Number(n), let each = total / n, if each > 5 => self.log.say("negated") }
        rule probe { Share { total, n }, Valid(k) if k == n && k == total / n - 4 => self.log.say("probe") }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([Share { total: 12, n: 0 }, Share { total: 12, n: 2 }]);
    engine.extend([0, 6].map(Number));
    engine.insert(Valid(2));
    assert_eq!(run!(engine), "ifs, fields, guard, joined, key, negated, probe");
}
