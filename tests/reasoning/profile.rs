//! What each rule costs.

use rete_runtime::{Engine, Error, Fact, profile::Profile, rules};

#[derive(Fact, Clone)]
struct Order(u32);

#[derive(Fact, Clone)]
struct Payment(u32);

#[derive(Fact, Clone)]
#[fact(set)]
struct Paid(u32);

rules! {
    #[derive(Clone)]
    struct Books;

    rule hashed { Order(id), Payment(id) => {} }
    #[allow(scanning_join)]
    rule scanned { Order(id), Payment(order) if id.abs_diff(order) == 0 => {} }
    rule paid { Payment(id) if id.is_multiple_of(2) => infer Paid(id) }
}

fn books(size: u32) -> Engine<Books> {
    let mut engine = Engine::new(Books);
    engine.extend((0..size).map(Order));
    engine.extend((0..size).map(Payment));
    engine
}

fn costs(profile: &Profile) -> Vec<(&str, u64, u64, u64)> {
    profile.rules.iter().map(|cost| (cost.rule, cost.tokens, cost.tests, cost.firings)).collect()
}

#[test]
fn the_slow_rule_comes_first() -> Result<(), Error> {
    let (report, profile) = books(100).profile(Engine::run);
    assert_eq!(report?.fired, 200);
    assert_eq!(costs(&profile), [("scanned", 300, 10_200, 100), ("hashed", 300, 300, 100), ("paid", 100, 100, 50)]);
    let table = profile.to_string();
    assert!(table.lines().nth(1).unwrap().split_whitespace().eq(["scanned", "300", "10200", "100"]), "{table}");
    Ok(())
}

#[test]
fn a_profile_counts_only_its_own_call_and_engine() -> Result<(), Error> {
    let firings = |profile: &Profile| profile.rules.iter().map(|cost| cost.firings).sum::<u64>();
    let mut engine = books(10);
    engine.run_for(2)?;
    let (inner, outer) = engine.profile(|engine| {
        engine.step()?;
        engine.clone().run()?;
        let (_, inner) = engine.profile(|engine| engine.run_for(4));
        engine.step().map(|_| inner)
    });
    assert_eq!((firings(&inner?), firings(&outer)), (4, 6));
    Ok(())
}
