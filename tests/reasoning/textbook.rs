//! The textbook examples, and one more exercise.

#![expect(dead_code, reason = "no test calls an example's `main`")]

#[path = "../../examples/alarm.rs"]
mod alarm;
#[path = "../../examples/animals.rs"]
mod animals;
#[path = "../../examples/burglary.rs"]
mod burglary;
#[path = "../../examples/eight_puzzle.rs"]
mod eight_puzzle;
#[path = "../../examples/house_fire.rs"]
mod house_fire;
#[path = "../../examples/marriage_agency.rs"]
mod marriage_agency;
#[path = "../../examples/string_sort.rs"]
mod string_sort;
#[path = "../../examples/toddler.rs"]
mod toddler;

use rete_runtime::{Engine, Error, Fact, rules};

macro_rules! predicates {
    ($($name:ident),*) => {$(
        #[derive(Fact, Debug, PartialEq)]
        #[fact(set)]
        struct $name(u8);
    )*};
}
predicates!(A, B, C, D, E);

rules! {
    struct Exercise;

    rule add_e { A(x), B(_y), D(x) => insert!(E(x)) }
    rule add_d { A(x), B(x), C(_y) => insert!(D(x)) }
    rule delete_a { a @ A(x), B(x), E(_z) => retract!(a) }
}

#[test]
fn three_rules_add_d2_and_e2_and_delete_a2() -> Result<(), Error> {
    let mut engine = Engine::new(Exercise);
    engine.extend([A(1), A(2)]);
    engine.extend([B(2), B(3), B(4)]);
    engine.insert(C(5));
    engine.run()?;
    assert!(engine.facts::<A>().eq(&[A(1)]));
    assert!(engine.facts::<B>().eq(&[B(2), B(3), B(4)]));
    assert!(engine.facts::<C>().eq(&[C(5)]));
    assert!(engine.facts::<D>().eq(&[D(2)]));
    assert!(engine.facts::<E>().eq(&[E(2)]));
    Ok(())
}
