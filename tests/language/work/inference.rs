//! One change among many derivations.

use rete_runtime::rules;

use super::*;

#[derive(Fact)]
#[fact(set)]
struct Edge(u32, u32);

#[derive(Fact)]
#[fact(set)]
struct Reached(u32);

#[derive(Fact)]
#[fact(set)]
struct Busy;

rules! {
    struct Paths;
    rule onward { Reached(from), Edge(from, to) => infer Reached(to) }
    rule busy { exists Ask { .. } => infer Busy }
}

#[test]
fn a_fact_that_keeps_losing_its_support_does_not_keep_passing_its_younger_derivations() {
    const HUB: u32 = 0;
    assert_linear(|size| {
        let mut engine = Engine::new(Paths);
        engine.extend((1..=size).map(Reached));
        cost(&mut engine, |engine| engine.extend((1..=size).map(|from| Edge(from, HUB))));
        cost(&mut engine, |engine| engine.extend((size + 1..=2 * size).map(Reached)));
        cost(&mut engine, |engine| engine.extend((size + 1..=2 * size).map(|from| Edge(from, HUB))));
        let retract_support = |engine: &mut Engine<Paths>| {
            let proof = engine.why(engine.find::<Reached>(&Reached(HUB)).unwrap()).unwrap();
            let edge = proof
                .premises()
                .iter()
                .flat_map(|premise| premise.facts())
                .find_map(|fact| fact.fact().id.handle::<Edge>());
            engine.retract(edge.unwrap()).unwrap();
        };
        (1..size).map(|_| cost(&mut engine, retract_support)).sum()
    });
}

#[test]
fn switching_a_rule_costs_nothing_for_the_facts_of_other_types() {
    assert_constant(|size| {
        let mut engine = Engine::new(Paths);
        engine.extend([Reached(0)]);
        engine.extend([ask(0, 0)]);
        cost(&mut engine, |engine| engine.extend((1..size).map(|to| Edge(0, to))));
        let mut switch = || {
            cost(&mut engine, |engine| engine.disable(Paths::BUSY))
                + cost(&mut engine, |engine| engine.enable(Paths::BUSY))
        };
        (0..5).map(|_| switch()).min().unwrap()
    });
}
