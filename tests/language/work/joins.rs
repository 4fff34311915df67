//! Hashed and ordered indexes.

use rete_runtime::{Knows, rules};

use super::*;

#[test]
fn equality_is_hashed_however_it_is_spelt() {
    rules! {
        #[derive(Default)]
        struct Fired(u32);
        rule repeated { Ask { key }, Bid { key } => self.0 += 1 }
        rule operator { Ask { key }, Bid { key: == Key(key.0) } => self.0 += 1 }
        rule guard { a @ Ask, b @ Bid if a.amount != b.amount && b.key == a.key => self.0 += 1 }
        rule reversed { Ask { key: a }, Bid { key: b } if a == b => self.0 += 1 }
        rule separate { Ask { key: a }, Bid { key: b }, if a.0 + 1 == b.0 + 1 => self.0 += 1 }
        rule present { Ask { key }, exists Bid { key } => self.0 += 1 }
        rule nested { Ask { key }, forall { Bid { key, amount } => if amount.0 == 1 } => self.0 += 1 }
        rule counted { Ask { key }, let n = count() over Bid { key }, if n == 1 => self.0 += 1 }
        rule branched { Ask { key }, either { Bid { key } } or { Bid { amount: key, key: == Key(u32::MAX) } } => self.0 += 1 }
    }
    assert_linear(|size| {
        let mut engine = Engine::<Fired>::default();
        let work = cost(&mut engine, |engine| {
            engine.extend((0..size).map(|key| ask(key, 0)));
            engine.extend((0..size).map(|key| bid(key, 1)));
        });
        assert_eq!(engine.state().0, 9 * size);
        work
    });
}

#[test]
fn floats_and_strings_of_different_types_are_hashed() {
    #[derive(Fact)]
    struct Left(f64, String);
    #[derive(Fact)]
    struct Right(f64, Box<str>);
    rules! {
        struct Rules;
        rule float { Left(x, _), Right(x, _) => {} }
        rule text { Left(_, text), Right(_, text) => {} }
    }
    assert_linear(|size| {
        cost(&mut Engine::new(Rules), |engine| {
            engine.extend((0..size).map(|n| Left(n.into(), n.to_string())));
            engine.extend((0..size).map(|n| Right(n.into(), n.to_string().into())));
        })
    });
}

rules! {
    struct Auction;
    rule best { Bid { amount }, not Bid { amount: > amount } => {} }
    rule best_of_lot { Bid { key, amount }, not Bid { key, amount: > amount } => {} }
    rule outbid { Bid { amount }, exists Bid { amount: other } if amount < other => {} }
    rule near { Ask { amount }, Bid { amount: >= amount, amount: < Key(amount.0 + 2) } => {} }
}

#[test]
fn comparisons_use_an_ordered_index() {
    assert_linear(|size| {
        cost(&mut Engine::new(Auction), |engine| {
            engine.extend(scattered(size).map(|amount| bid(amount % 2, amount)));
            engine.extend(scattered(size).map(|amount| ask(0, amount)));
        })
    });
}

#[test]
fn the_best_bid_comes_and_goes_at_a_constant_cost() {
    for rising in [true, false] {
        assert_linear(|size| {
            let (mut engine, mut bids) = (Engine::new(Auction), Vec::new());
            let amounts = (0..size).map(|n| if rising { n } else { size - n });
            let placing: u64 = amounts.map(|n| cost(&mut engine, |engine| bids.push(engine.insert(bid(0, n))))).sum();
            let withdraw = |bid| cost(&mut engine, |engine| engine.retract(bid).unwrap());
            placing + bids.into_iter().rev().map(withdraw).sum::<u64>()
        });
    }
}

#[test]
fn bids_are_served_best_first_at_a_constant_cost_each() {
    rules! {
        struct Rules;
        rule serve { bid @ Bid { amount }, not Bid { amount: > amount } => retract!(bid) }
    }
    assert_linear(|size| cost(&mut Engine::new(Rules), |engine| engine.extend(scattered(size).map(|n| bid(0, n)))));
}

#[test]
fn sliding_windows_are_not_scanned_in_whatever_order_they_come() {
    rules! {
        struct Rules;
        rule after { Ask { amount }, Bid { amount: >= amount, amount: < Key(amount.0 + 2) } => {} }
        rule before { Ask { amount }, not Bid { amount: < amount, amount: >= Key(amount.0.saturating_sub(2)) } => {} }
    }
    assert_linear(|size| one_at_a_time(&mut Engine::new(Rules), size));
}

/// The work of asks and bids that each have a run of their own, in rising, falling and scattered order.
fn one_at_a_time<R: Knows<Ask> + Knows<Bid>>(engine: &mut Engine<R>, size: u32) -> u64 {
    let amounts = (0..size).chain((0..size).rev()).chain(scattered(size)).zip(0..);
    let mut bids = Vec::new();
    let mut place = |engine: &mut Engine<R>, lot, amount| {
        engine.insert(ask(lot, amount));
        bids.push(engine.insert(bid(lot, amount)));
    };
    let placing: u64 = amounts.map(|(amount, n)| cost(engine, |engine| place(engine, n / size, amount))).sum();
    placing + bids[..size as usize].iter().map(|&bid| cost(engine, |engine| engine.retract(bid).unwrap())).sum::<u64>()
}

#[test]
fn the_previous_event_is_found_without_a_look_at_the_earlier_ones() {
    rules! {
        struct Rules;
        rule previous { Bid { key, amount: now }, highest(amount) over Bid { key, amount } if amount < now => {} }
        rule as_of { Ask { key, amount: now }, let _last: Key = max(amount) over Bid { key, amount: amount @ <= now } => {} }
        rule recent {
            Ask { amount: now },
            highest(bid.amount) over bid @ Bid if bid.amount > Key(now.0 / 2) && bid.amount < now,
            => {}
        }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        one_at_a_time(&mut engine, size) + engine.stats().partial_matches as u64
    });
}

#[test]
fn a_change_runs_only_the_tests_of_the_fields_that_it_touches() {
    rules! {
        #[derive(Default)]
        struct Seen(Vec<u32>);
        rule see { Bid { key, amount } if spied(key.0) == 0 => self.0.push(amount.0) }
    }
    let mut engine = Engine::<Seen>::default();
    let bid = engine.insert(bid(0, 1));
    let tests = [(0, 1), (0, 2), (1, 3), (1, 4), (0, 4)].map(|(key, amount)| {
        engine.replace(bid, super::bid(key, amount)).unwrap();
        let before = LOOKS.get();
        engine.run().unwrap();
        LOOKS.get() - before
    });
    assert_eq!((tests, &engine.state().0[..]), ([1, 0, 1, 0, 1], &[1, 2, 4][..]));
}
