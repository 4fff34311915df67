//! What keeps generated joins from paying for the matches that they do not store.

use rete_runtime::{Knows, rules};

use super::*;

#[derive(Fact, Clone)]
struct Lot {
    key: Key,
    round: u32,
}

#[test]
fn a_hot_key_costs_only_the_facts_that_pass() {
    rules! {
        #[derive(Default)]
        struct Fired(u32);
        rule rare { Ask { key }, Bid { key, amount: Key(0) } => self.0 += 1 }
        rule other { Lot { key }, Bid { key } => {} }
    }
    assert_constant(|size| {
        let mut engine = Engine::<Fired>::default();
        let lot = engine.insert(Lot { key: Key(0), round: 0 });
        engine.extend((0..size).map(|amount| bid(0, amount)));
        cost(&mut engine, |engine| engine.extend([ask(0, 0)]));
        cost(&mut engine, |engine| engine.retract(lot).unwrap());
        let mut round = |n| {
            cost(&mut engine, |engine| {
                engine.insert(bid(0, size + n));
                engine.insert(ask(0, n));
            })
        };
        let work: u64 = (1..=20).map(&mut round).sum();
        assert_eq!(engine.state().0, 21);
        work
    });
}

#[test]
fn a_costly_test_in_the_middle_is_not_run_again_for_the_last_fact() {
    rules! {
        struct Rules;
        rule close {
            Ask { key, amount: asked },
            Bid { key, amount } if spied(asked.0.abs_diff(amount.0)) == 0,
            Lot { key, round: _round },
            => {}
        }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        let lot = engine.insert(Lot { key: Key(0), round: 0 });
        engine.insert(ask(0, 7));
        cost(&mut engine, |engine| engine.extend((0..size).map(|amount| bid(0, amount))));
        cost(&mut engine, |engine| engine.modify(lot, |lot| lot.round += 1).unwrap())
    });
}

#[test]
fn the_last_fact_of_a_chain_does_not_walk_what_the_first_turns_away() {
    rules! {
        struct Short;
        rule three { Ask { key }, Bid { key, amount }, Lot { key: amount, round: _round } => {} }
    }
    rules! {
        struct Long;
        rule four { Ask { key }, Ask { key: next, amount: key }, Bid { key: next, amount }, Lot { key: amount, round: _round } => {} }
    }
    fn change<R: Knows<Ask> + Knows<Bid> + Knows<Lot>>(mut engine: Engine<R>, size: u32) -> u64 {
        let lot = engine.insert(Lot { key: Key(0), round: 0 });
        engine.insert(ask(7, 7));
        cost(&mut engine, |engine| engine.extend((0..size).map(|key| bid(key, 0))));
        let mut round = |_| cost(&mut engine, |engine| engine.modify(lot, |lot| lot.round += 1).unwrap());
        round(0);
        let work: u64 = (0..5).map(round).sum();
        assert_eq!(engine.stats().firings, 7);
        work
    }
    assert_constant(|size| change(Engine::new(Short), size));
    assert_constant(|size| change(Engine::new(Long), size));
}

#[test]
fn a_chain_whose_first_fact_changes_stores_no_partial_matches() {
    rules! {
        struct Rules;
        rule three { Lot { key, round: _round }, Bid { key, amount }, Ask { key: amount } => {} }
    }
    let mut engine = Engine::new(Rules);
    let lot = engine.insert(Lot { key: Key(0), round: 0 });
    engine.extend((0..1000).map(|amount| bid(0, amount)));
    engine.insert(ask(7, 0));
    (0..20).for_each(|_| _ = cost(&mut engine, |engine| engine.modify(lot, |lot| lot.round += 1).unwrap()));
    assert_eq!(engine.stats().firings, 20);
    assert!(engine.stats().partial_matches < 10, "{:?}", engine.stats());
}

#[test]
fn rows_that_one_of_many_equal_blockers_stops_do_not_move_with_it() {
    rules! {
        struct Rules;
        rule free { Ask { key }, not Bid { key } => {} }
    }
    for is_oldest_first in [true, false] {
        assert_linear(|size| {
            let mut engine = Engine::new(Rules);
            let mut bids = Vec::from_iter((0..size).map(|amount| engine.insert(bid(0, amount))));
            cost(&mut engine, |engine| engine.extend((0..size).map(|amount| ask(0, amount))));
            if !is_oldest_first {
                bids.reverse();
            }
            let work: u64 = bids.into_iter().map(|bid| cost(&mut engine, |engine| engine.retract(bid).unwrap())).sum();
            assert_eq!(engine.stats().firings, u64::from(size));
            work
        });
    }
}

#[test]
fn a_phase_that_flips_at_each_firing_is_not_multiplied_out() {
    #[derive(Fact)]
    struct Phase(bool);
    #[derive(Fact)]
    struct Busy;
    rules! {
        struct Flipping;
        rule take { phase @ Phase(true), ask @ Ask { key }, Bid { key } => { retract!(ask); modify!(phase { 0: false }) } }
        rule resume { phase @ Phase(false) => modify!(phase { 0: true }) }
    }
    rules! {
        struct Blocking;
        facts Phase;
        rule take { ask @ Ask { key }, Bid { key }, not Busy => { retract!(ask); insert!(Busy) } }
        rule resume { busy @ Busy => retract!(busy) }
    }
    fn serve<R: Knows<Ask> + Knows<Bid> + Knows<Phase>>(mut engine: Engine<R>, size: u32) -> u64 {
        engine.insert(Phase(true));
        engine.extend((0..size).map(|key| ask(key, 0)));
        let work = cost(&mut engine, |engine| engine.extend((0..size).map(|key| bid(key, 0))));
        assert_eq!(engine.count::<Ask>(), 0);
        work
    }
    assert_linear(|size| serve(Engine::new(Flipping), size));
    assert_linear(|size| serve(Engine::new(Blocking), size));
}

#[test]
fn a_comparison_is_searched_in_order_from_either_side() {
    rules! {
        struct Rules;
        rule crossed { Ask { key, amount }, Bid { key, amount: > amount } => {} }
        rule unmet { Ask { amount }, not Bid { amount: >= amount } => {} }
        rule computed { Ask { amount }, Bid { amount: > Key(amount.0 + 1) } => {} }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        let mut both = |n| {
            cost(&mut engine, |engine| engine.extend([ask(0, size + n)]))
                + cost(&mut engine, |engine| engine.extend([bid(0, n)]))
        };
        scattered(size).map(&mut both).sum::<u64>()
    });
}

#[test]
fn to_switch_a_rule_costs_nothing_for_each_fired_match() {
    rules! {
        struct Rules;
        rule free { Ask { key }, not Bid { key } => {} }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        cost(&mut engine, |engine| engine.extend((0..size).map(|key| ask(key, 0))));
        engine.disable(Rules::FREE);
        let blocker = engine.insert(bid(0, 0));
        let work = cost(&mut engine, |_| {})
            + cost(&mut engine, |engine| {
                engine.retract(blocker).unwrap();
                engine.enable(Rules::FREE);
                engine.insert(ask(size, 0));
            });
        assert_eq!(engine.stats().firings, u64::from(size) + 1);
        work
    });
}

#[test]
fn a_product_that_uses_up_its_facts_costs_their_sum() {
    rules! {
        struct Both;
        facts Lot;
        rule pair { ask @ Ask, bid @ Bid => { retract!(ask); retract!(bid) } }
    }
    rules! {
        struct First;
        facts Lot;
        rule pair { ask @ Ask, Bid => retract!(ask) }
    }
    rules! {
        struct Growing;
        facts Lot;
        rule pair { ask @ Ask, old @ Bid => { retract!(ask); retract!(old); insert!(bid(0, 0)); insert!(bid(0, 0)) } }
    }
    rules! {
        struct Three;
        rule triple { ask @ Ask, lot @ Lot, bid @ Bid => { retract!(ask); retract!(lot); retract!(bid) } }
    }
    fn serve<R: Knows<Ask> + Knows<Bid> + Knows<Lot>>(mut engine: Engine<R>, size: u32) -> u64 {
        engine.extend((0..size).map(|key| ask(key, 0)));
        engine.extend((0..size).map(|round| Lot { key: Key(0), round }));
        let work = cost(&mut engine, |engine| engine.extend((0..size).map(|key| bid(key, 0))));
        assert_eq!(engine.stats().firings, u64::from(size));
        work
    }
    assert_linear(|size| serve(Engine::new(Both), size));
    assert_linear(|size| serve(Engine::new(First), size));
    assert_linear(|size| serve(Engine::new(Growing), size));
    assert_linear(|size| serve(Engine::new(Three), size));
}

#[test]
fn the_last_fact_does_not_walk_what_a_pattern_in_the_middle_turns_away() {
    rules! {
        struct Compared;
        rule over { Ask { key, amount }, Bid { key, amount: > amount }, Lot { key } => {} }
    }
    rules! {
        struct Missing;
        rule flagged { Ask { key }, Bid { key }, Ask { key, amount: Key(0) }, Lot { key } => {} }
    }
    fn arrive<R: Knows<Ask> + Knows<Bid> + Knows<Lot>>(mut engine: Engine<R>, size: u32) -> u64 {
        engine.extend([ask(0, size), ask(1, 0)]);
        engine.insert(Lot { key: Key(0), round: 0 });
        cost(&mut engine, |engine| engine.extend((0..size).map(|amount| bid(0, amount))));
        let mut round = |round| cost(&mut engine, |engine| engine.extend([Lot { key: Key(0), round }]));
        round(0);
        (1..5).map(round).sum()
    }
    assert_constant(|size| arrive(Engine::new(Compared), size));
    assert_constant(|size| arrive(Engine::new(Missing), size));
}
