//! Generated joins: keys of odd types, and rows that outlive their facts.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rete_runtime::{Engine, Fact, Limits, rules};

#[derive(Fact, Clone)]
struct Shelf(u32);

#[derive(Fact, Clone)]
struct Crate(u32);

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Small,
    Large,
}

#[derive(Clone, Copy, PartialEq, Hash)]
struct Code(u64);

impl PartialEq<u32> for Code {
    fn eq(&self, other: &u32) -> bool {
        self.0 == u64::from(*other)
    }
}

#[derive(Fact)]
struct Label {
    code: Code,
    shelf: u32,
    size: Size,
}

#[derive(Fact)]
struct Gap {
    shelf: u32,
    size: Size,
}

#[test]
fn keys_join_whether_or_not_their_types_hash_alike() {
    rules! {
        #[derive(Default)]
        struct Found([u32; 4]);
        rule same_type { Shelf(id), Label { shelf: id } => self.0[0] += 1 }
        rule two_types { Shelf(id), Label { code: id } => self.0[1] += 1 }
        rule half_hashed { Gap { shelf, size }, Label { shelf, size } => self.0[2] += 1 }
        rule unlabelled { Shelf(id), not Label { code: id } => self.0[3] += 1 }
    }
    let mut engine = Engine::<Found>::default();
    engine.extend((0..50).map(Shelf));
    engine.extend((0..40).map(|id| Label { code: Code(2 * u64::from(id)), shelf: id, size: Size::Small }));
    engine.run().unwrap();
    engine.extend((0..10).flat_map(|shelf| [Size::Small, Size::Large].map(|size| Gap { shelf, size })));
    engine.insert(Shelf(60));
    engine.run().unwrap();
    assert_eq!(engine.state().0, [40, 26, 10, 25]);
}

#[test]
fn a_product_fires_each_match_once_and_in_order_however_often_the_limit_stops_it() {
    rules! {
        #[derive(Default)]
        struct Pairs(Vec<(u32, u32)>);
        rule pair { Shelf(shelf), Crate(a), Crate(== a + 1) => self.0.push((shelf, a)) }
    }
    let mut engine = Engine::<Pairs>::default();
    for round in 0..3 {
        engine.extend((40 * round..40 * (round + 1)).map(Shelf));
        let crates = Vec::from_iter((0..41).map(|number| engine.insert(Crate(number))));
        let ends = |&memory: &usize| {
            engine.set_limits(Limits { memory, ..Limits::default() });
            engine.run().is_ok()
        };
        assert!((0..).step_by(150).find(ends) > Some(1000));
        let expected = (0..40 * (round + 1)).flat_map(|shelf| (0..40).map(move |number| (shelf, number)));
        assert_eq!(std::mem::take(&mut engine.state_mut().0), Vec::from_iter(expected));
        crates.into_iter().for_each(|each| engine.retract(each).unwrap());
    }
}

#[test]
fn any_listed_match_of_a_product_can_be_fired() {
    rules! {
        #[derive(Default, Clone)]
        struct Pairs(Vec<(u32, u32)>);
        rule pair { Shelf(shelf), Crate(number) => self.0.push((shelf, number)) }
    }
    let mut engine = Engine::<Pairs>::default();
    engine.extend((0..50).map(Shelf));
    engine.extend((0..50).map(Crate));
    let mut fork = engine.clone();
    let agenda = engine.agenda().unwrap();
    agenda.iter().rev().take(3).for_each(|chosen| _ = fork.fire(chosen).unwrap());
    assert_eq!(fork.state().0, [(49, 49), (49, 48), (49, 47)]);
    assert_eq!(fork.run().unwrap().fired, 2497);
}

#[derive(Fact, Clone)]
struct Load {
    shelf: u32,
    weight: u32,
}

#[test]
fn a_fact_that_is_mended_after_its_key_panicked_is_found_by_its_new_keys() {
    rules! {
        #[derive(Default)]
        struct Found(u32);
        rule shelved { Shelf(shelf), Load { shelf } => self.0 += 1 }
        rule shared { Crate(count), Load { weight } if 100 / weight == count => {} }
    }
    let mut engine = Engine::<Found>::default();
    engine.insert(Shelf(7));
    engine.insert(Crate(7));
    engine.insert(Load { shelf: 8, weight: 1 });
    engine.run().unwrap();
    let load = engine.insert(Load { shelf: 1, weight: 0 });
    assert!(catch_unwind(AssertUnwindSafe(|| engine.run())).is_err());
    engine.replace(load, Load { shelf: 2, weight: 5 }).unwrap();
    engine.run().unwrap();
    engine.insert(Shelf(2));
    engine.run().unwrap();
    assert_eq!(engine.state().0, 1);
}

#[test]
fn a_blocker_that_comes_and_goes_leaves_nothing_behind() {
    rules! {
        struct Rules;
        rule empty { Shelf(shelf), not Load { shelf, weight: 1 }, Crate(shelf) => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.insert(Shelf(1));
    engine.insert(Crate(2));
    engine.insert(Load { shelf: 9, weight: 1 });
    let load = engine.insert(Load { shelf: 1, weight: 1 });
    let mut toggle = |times| {
        for _ in 0..times {
            engine.modify(load, |load| load.weight ^= 1).unwrap();
            engine.run().unwrap();
        }
        engine.stats().network_bytes
    };
    assert_eq!(toggle(5000), toggle(20_000));
}

/// Defines rules that use up the facts of large products, and gives what they do with a seeded series of changes.
macro_rules! use_up {
    ($seed:expr, $(#[$attribute:meta])*) => {{
        rules! {
            #[derive(Default)]
            $(#[$attribute])*
            struct Fired(Vec<[u32; 3]>);
            rule triple {
                shelf @ Shelf(a), load @ Load { shelf: b, weight }, not Gap { shelf: b }, each @ Crate(c) => {
                    self.0.push([a, b, c]);
                    match (a + b + c + weight) % 8 {
                        0 | 1 => retract!(shelf),
                        2 => retract!(load),
                        3 => retract!(each),
                        4 => modify!(load { weight: weight + 1 }),
                        5 => insert!(Gap { shelf: b, size: Size::Small }),
                        _ => {}
                    }
                }
            }
            rule pair { shelf @ Shelf(a), Crate(c) => { self.0.push([a, 0, c]); if (a + c) % 3 == 0 { retract!(shelf) } } }
        }
        let (mut engine, mut dice) = (Engine::<Fired>::default(), fastrand::Rng::with_seed($seed));
        let (mut shelves, mut crates, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
        for number in 1..400 {
            match dice.u32(0..12) {
                0..3 => shelves.push(engine.insert(Shelf(number))),
                3 | 4 => crates.push(engine.insert(Crate(number))),
                5 | 6 => _ = engine.insert(Load { shelf: number % 40, weight: 0 }),
                7 if !shelves.is_empty() => _ = engine.replace(shelves[dice.usize(..shelves.len())], Shelf(number)),
                8 if !crates.is_empty() => _ = engine.replace(crates[dice.usize(..crates.len())], Crate(number)),
                9 => gaps.push(engine.insert(Gap { shelf: dice.u32(0..40), size: Size::Large })),
                10 if !gaps.is_empty() => _ = engine.retract(gaps.remove(0)),
                _ if number > 80 => (0..dice.u32(0..12)).for_each(|_| _ = engine.step().unwrap()),
                _ => {}
            }
        }
        engine.run().unwrap();
        engine.into_state().0
    }};
}

#[test]
fn products_whose_facts_go_fire_as_they_do_unoptimised() {
    for seed in 0..20 {
        let fired = use_up!(seed,);
        assert!(fired.len() > 100);
        assert_eq!(fired, use_up!(seed, #[unoptimised]), "seed {seed}");
    }
}

#[test]
fn the_picture_gives_each_join_the_facts_and_the_order_that_it_searches() {
    rules! {
        struct Store;
        rule heavy { Shelf(shelf), Load { shelf, weight: 9 } => {} }
        rule light { Crate(most), not Load { weight: < most } => {} }
        rule any { Shelf(shelf), Load { shelf } => {} }
    }
    let expected = "network of Store
  0  Shelf  [shared by heavy, any]
  1  Load: weight: 9
  2  Crate
  3  Load
  4  Load
  5  hashed index (0): .0  [shared by heavy, any]
  6  hashed index (1): shelf
  7  join (5, 6): Load { shelf, weight: 9 }
  8  rule heavy (7)
  9  ordered index (3): weight
 10  not (2, 9): Load { weight: < most }
 11  rule light (10)
 12  hashed index (4): shelf
 13  join (5, 12): Load { shelf }
 14  rule any (13)";
    assert_eq!(Store::network().to_string(), expected);
}

#[test]
fn the_key_of_a_disabled_rule_is_not_computed_for_facts_that_another_rule_reads() {
    rules! {
        struct Rules;
        rule shared { Crate(count), Shelf(width) if 100 / width == count => {} }
        rule any { Shelf(_width) => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.insert(Crate(50));
    engine.insert(Shelf(2));
    assert_eq!(engine.run().unwrap().fired, 2);
    engine.disable(Rules::SHARED);
    engine.insert(Shelf(0));
    assert_eq!(engine.run().unwrap().fired, 1);
}

#[test]
fn a_join_of_a_type_with_itself_starts_from_every_fact_after_one_has_gone() {
    rules! {
        struct Rules;
        #[allow(scanning_join)]
        rule pair { Shelf(a), Shelf(b) if a != b => {} }
    }
    for gone in 0..6 {
        let mut engine = Engine::new(Rules);
        let shelves = Vec::from_iter((0..6).map(|id| engine.insert(Shelf(id))));
        engine.query().unwrap();
        engine.retract(shelves[gone]).unwrap();
        assert_eq!(engine.run().unwrap().fired, 20, "without shelf {gone}");
    }
}

#[test]
fn a_fact_that_is_mended_after_a_join_panicked_still_matches_other_rules() {
    rules! {
        #[derive(Default)]
        struct Seen(Vec<u32>);
        #[allow(scanning_join)]
        rule shared { Crate(count), Load { weight } if count / weight == 9 => {} }
        rule seen { Load { shelf } => self.0.push(shelf) }
    }
    let mut engine = Engine::<Seen>::default();
    engine.insert(Crate(7));
    let load = engine.insert(Load { shelf: 3, weight: 0 });
    assert!(catch_unwind(AssertUnwindSafe(|| engine.run())).is_err());
    engine.modify(load, |load| load.weight = 1).unwrap();
    engine.run().unwrap();
    assert_eq!(engine.state().0, [3]);
}

#[test]
fn a_switch_to_beta_memories_fires_nothing_again_and_needs_no_room_for_the_matches_it_has() {
    rules! {
        struct Rules;
        rule chain { Shelf(shelf), Load { shelf, weight }, Crate(weight) => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.insert(Shelf(0));
    engine.insert(Load { shelf: 0, weight: 0 });
    engine.extend((0..600).map(|_| Crate(0)));
    engine.extend((1..=600).map(|shelf| Load { shelf, weight: 1 }));
    let restless = engine.insert(Crate(2));
    assert_eq!(engine.run().unwrap().fired, 600);

    engine.set_limits(Limits { memory: 1203 + 600 + 100, ..Limits::default() });
    let mut visit = |weight| {
        let before = engine.stats().work;
        engine.replace(restless, Crate(weight)).unwrap();
        assert_eq!(engine.run().unwrap().fired, 0);
        engine.stats().work - before
    };
    let work = [1, 2, 1, 2, 1, 2, 1, 2, 1].map(&mut visit);
    assert!(work[8] < 20, "{work:?}");
}

#[test]
fn the_picture_leads_from_a_beta_memory_to_the_rule_that_reads_it() {
    rules! {
        struct Rules;
        rule first { Crate(_) => {} }
        rule second { Shelf(shelf), not Gap { shelf }, Load { shelf } => {} }
    }
    let graph = Rules::network();
    let at = |text: &str| graph.nodes.iter().position(|node| node.text == text).unwrap_or_else(|| panic!("{graph}"));
    let next = |from: usize| graph.edges.iter().find(|edge| edge.from == from).map(|edge| edge.to);
    assert_eq!(next(at("Gap { shelf }")).and_then(next), Some(at("Load { shelf }")), "{graph}");
}

#[test]
fn no_mark_outlives_the_last_fact() {
    rules! {
        struct Rules;
        #[once]
        rule stock { Shelf(_) => {} }
        rule clear { shelf @ Shelf(_) => retract!(shelf) }
    }
    // One of these ends with a sweep just before the last firing.
    for count in 1..40 {
        let mut engine = Engine::new(Rules);
        engine.extend((0..count).map(Shelf));
        engine.run().unwrap();
        assert_eq!(engine.stats().partial_matches, 0, "with {count} shelves");
    }

    let mut engine = Engine::new(Rules);
    engine.insert(Shelf(0));
    engine.step().unwrap();
    engine.disable(Rules::STOCK);
    engine.run().unwrap();
    engine.enable(Rules::STOCK);
    engine.run().unwrap();
    assert_eq!(engine.stats().partial_matches, 0);
}
