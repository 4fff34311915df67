//! The notes of a fact's other derivations do not pile up.

use rete_runtime::{Engine, Fact, Limits, rules};

#[derive(Fact)]
struct Ping(u32);
#[derive(Fact)]
struct Echo(u32);
#[derive(Fact)]
#[fact(set)]
struct Alive(u32);

rules! {
    struct Hosts;
    rule pinged { Ping(host) => infer Alive(host) }
    rule echoed { Echo(host) => infer Alive(host) }
}

#[test]
fn switching_a_rule_off_and_on_takes_no_more_memory() {
    let mut engine = Engine::new(Hosts);
    engine.extend((0..500).map(Ping));
    engine.extend((0..500).map(Echo));
    let [early, late] = [20, 100].map(|rounds| {
        for _ in 0..rounds {
            engine.disable(Hosts::ECHOED);
            engine.run().unwrap();
            engine.enable(Hosts::ECHOED);
            engine.run().unwrap();
        }
        engine.stats().network_bytes
    });
    assert_eq!(early, late);
}

#[test]
fn derivations_that_are_gone_do_not_count_towards_the_limit() {
    let mut engine = Engine::new(Hosts);
    engine.set_limits(Limits { memory: 100, ..Limits::default() });
    engine.insert(Ping(1));
    for _ in 0..1_000 {
        let ping = engine.insert(Ping(1));
        engine.run().unwrap();
        engine.retract(ping).unwrap();
    }
    assert_eq!(engine.count::<Alive>(), 1);
}

#[test]
fn a_rule_that_joined_a_fact_with_itself_can_be_disabled() {
    rules! {
        struct Sums;
        rule grow { Alive(a), Alive(b) if a + b < 10 => infer Alive(a + b) }
    }
    let mut engine = Engine::new(Sums);
    engine.insert(Alive(1));
    let counts = [Engine::enable, Engine::disable, Engine::enable].map(|switch| {
        switch(&mut engine, Sums::GROW);
        engine.run().unwrap();
        engine.count::<Alive>()
    });
    assert_eq!(counts, [9, 1, 9]);
}
