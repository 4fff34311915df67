//! Generated joins: keys of odd types, and rows that outlive their facts.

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
