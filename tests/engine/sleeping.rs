//! Rules whose work is put off.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact, Debug, Clone)]
struct Open;
#[derive(Fact, Debug, Clone)]
struct Sale {
    shop: u32,
}
#[derive(Fact, Debug, Clone)]
struct Clerk {
    shop: u32,
}

#[test]
fn a_closed_rule_does_not_rank_matches_that_are_out_of_date() {
    rules! {
        struct Shops;
        rule sold { let _most: u32 = max(shop) over Sale { shop } by shop => {} }
        rule served {
            Open,
            let _most: u32 = max(shop) over Sale { shop } by shop,
            either { Clerk { shop } } or { Clerk { shop: > shop } },
            => {}
        }
    }
    let mut engine = Engine::new(Shops);
    let (open, clerk) = (engine.insert(Open), engine.insert(Clerk { shop: 1 }));
    let first = engine.insert(Sale { shop: 1 });
    engine.insert(Sale { shop: 1 });
    assert_eq!(engine.run().unwrap().fired, 2);

    engine.retract(open).unwrap();
    engine.retract(clerk).unwrap();
    engine.retract(first).unwrap();
    assert_eq!(engine.run().unwrap().fired, 0);
}

#[test]
fn a_product_with_an_empty_part_walks_none_of_the_others() {
    #[derive(Fact)]
    struct Left;
    #[derive(Fact)]
    struct Right;
    #[derive(Fact)]
    struct Door(u32);
    #[derive(Fact)]
    struct Lock(u32);
    rules! {
        struct Rules;
        rule open { Left, Right, Door(id), not Lock(id) => {} }
    }
    // A walk of all pairs would not end.
    let mut engine = Engine::new(Rules);
    engine.extend((0..100_000).map(|_| Left));
    engine.extend((0..100_000).map(|_| Right));
    engine.insert(Door(1));
    let lock = engine.insert(Lock(1));
    assert_eq!(engine.run().unwrap().fired, 0);
    engine.retract(lock).unwrap();
    assert_eq!(engine.run_for(3).unwrap().fired, 3);
}

#[test]
fn asking_why_a_sleeping_rule_does_not_fire_loses_no_firing() {
    #[derive(Fact)]
    struct Smoke;
    #[derive(Fact)]
    #[fact(set)]
    struct Alarm;
    #[derive(Fact)]
    struct Visitor;
    rules! {
        struct Rules;
        rule alarm { Smoke => infer Alarm }
        rule admit { Visitor, not Alarm => {} }
    }
    let mut engine = Engine::new(Rules);
    for _ in 0..2 {
        engine.why_not(Rules::ADMIT).unwrap();
    }
    engine.insert(Visitor);
    assert_eq!(engine.run().unwrap().fired, 1);
}

#[test]
fn a_rule_that_is_enabled_sees_a_fact_which_a_failed_cycle_left_in_doubt() {
    #[derive(Fact)]
    struct Source;
    #[derive(Fact)]
    struct Divisor(u32);
    #[derive(Fact)]
    #[fact(set)]
    struct Found;
    #[derive(Fact)]
    #[fact(set)]
    struct Share(u32);

    rules! {
        struct Rules;
        rule find { Source => infer Found }
        rule divide { Divisor(n), not Found => infer Share(6 / n) }
        rule report { Found, Source => {} }
    }
    let mut engine = Engine::new(Rules);
    engine.disable(Rules::REPORT);
    engine.insert(Source);
    engine.run().unwrap();

    engine.disable(Rules::FIND);
    let zero = engine.insert(Divisor(0));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| engine.run())).is_err());
    engine.retract(zero).unwrap();
    engine.enable(Rules::FIND);
    engine.enable(Rules::REPORT);
    assert_eq!(engine.run().unwrap().fired, 1);
}
