//! What a query looks at.

use rete_runtime::rules;

use super::*;

#[test]
fn queries_are_indexed_on_their_parameters() {
    rules! {
        struct Rules;
        query by_key(key: Key) -> Vec<Key> { Bid { key, amount } => amount }
        query joined(amount: Key) -> bool { Bid { key, amount }, not Ask { key } }
        query in_guard(wanted: Key) -> bool { bid @ Bid if bid.amount == wanted }
        query between(low: Key, high: Key) -> Vec<Key> { Bid { amount } if low <= amount && amount < high => amount }
        query counted(key: Key) -> Option<usize> { let n = count() over Bid { key } => n }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        engine.extend(scattered(size).map(|n| bid(n, n)));
        engine.extend(scattered(size).map(|n| ask(2 * n, 0)));
        let view = engine.query().unwrap();
        let before = LOOKS.get();
        assert_eq!((view.by_key(Key(7)).len(), view.between(Key(7), Key(9)).len()), (1, 2));
        assert!(view.joined(Key(7)) && view.in_guard(Key(7)) && view.counted(Key(7)) == Some(1));
        LOOKS.get() - before
    });
}

#[test]
fn a_query_starts_from_the_pattern_that_has_its_parameter() {
    rules! {
        struct Rules;
        query asked(amount: Key) -> Vec<Key> { Ask { key }, Bid { key, amount } => key }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        engine.extend(scattered(size).map(|n| bid(n, n)));
        engine.extend(scattered(size).map(|n| ask(n, 0)));
        let view = engine.query().unwrap();
        let before = LOOKS.get();
        assert_eq!(view.asked(Key(7)), [Key(7)]);
        LOOKS.get() - before
    });
}

#[test]
fn a_query_for_one_answer_stops_at_it() {
    rules! {
        struct Rules;
        query any(key: Key) -> bool { Bid { key, amount }, Ask { key: amount } }
        query first(key: Key) -> Option<Key> { Ask { key }, Bid { key, amount } if spied(amount.0) > 1 => amount }
        query nested() -> Option<usize> { Bid { amount }, let n = count() over Ask { key: amount } => n }
        query best(key: Key) -> Option<Key> { highest(amount) over Bid { key, amount } => amount }
        query as_of(limit: Key) -> Option<Key> { let most: Key = max(amount) over Bid { amount } if amount < limit => most }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        let oldest = engine.insert(bid(1, 9));
        engine.extend((0..size).map(|n| bid(0, n)));
        engine.extend((0..size).map(|n| ask(n, 0)));
        cost(&mut engine, |_| {});
        engine.replace(oldest, bid(0, 7)).unwrap();
        let view = engine.query().unwrap();
        let before = LOOKS.get();
        assert_eq!((view.any(Key(0)), view.first(Key(0)), view.nested()), (true, Some(Key(7)), Some(1)));
        assert_eq!((view.best(Key(0)), view.as_of(Key(50))), (Some(Key(size - 1)), Some(Key(49))));
        LOOKS.get() - before
    });
}

#[test]
fn a_query_for_one_answer_lists_only_the_first_matches_of_an_either() {
    rules! {
        struct Rules;
        query any(key: Key) -> bool { either { Ask { key } } or { Bid { key } } }
        query last(key: Key) -> Option<Key> {
            Ask { amount: key },
            either { Ask { key, amount } } or { Bid { key, amount } } => amount
        }
        query leading(key: Key) -> Option<Key> {
            either { Bid { key, amount } } or { Bid { key, amount } if amount.0 % 2 == 0 },
            Ask { key: amount } => amount
        }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        engine.extend((0..size).map(|n| bid(0, n + 1)));
        engine.extend([ask(20, 0), ask(12, 1)]);
        let view = engine.query().unwrap();
        let before = LOOKS.get();
        assert_eq!((view.any(Key(0)), view.last(Key(0)), view.leading(Key(0))), (true, Some(Key(1)), Some(Key(12))));
        assert_eq!((view.any(Key(1)), view.last(Key(1)), view.leading(Key(1))), (false, None, None));
        LOOKS.get() - before
    });
}

#[test]
fn a_query_finds_the_oldest_fact_in_a_range_without_a_walk() {
    rules! {
        struct Rules;
        query above(least: Key) -> Option<Key> { Bid { amount, amount: > least } => amount }
        query odd_within(least: Key, most: Key) -> Option<Key> {
            Bid { amount, amount: >= least, amount: < most } if amount.0 % 2 == 1 => amount
        }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        let handles = Vec::from_iter(scattered(size).map(|n| engine.insert(bid(0, n))));
        cost(&mut engine, |_| {});
        handles.into_iter().step_by(3).for_each(|handle| engine.retract(handle).unwrap());
        let amounts = Vec::from_iter(engine.facts::<Bid>().map(|bid| bid.amount.0));
        let oldest = |fits: &dyn Fn(u32) -> bool| amounts.iter().copied().find(|&amount| fits(amount));
        let view = engine.query().unwrap();
        let before = LOOKS.get();
        for least in (0..10).map(|tenth| size * tenth / 10) {
            let most = least + size / 3;
            assert_eq!(view.above(Key(least)).map(|key| key.0), oldest(&|amount| amount > least));
            let expected = oldest(&|amount| (least..most).contains(&amount) && amount % 2 == 1);
            assert_eq!(view.odd_within(Key(least), Key(most)).map(|key| key.0), expected);
        }
        LOOKS.get() - before
    });
}

#[test]
fn an_either_within_a_leading_either_gives_the_first_answer() {
    rules! {
        struct Rules;
        query first() -> Option<Key> {
            either { Ask { key }, either { Ask { .. } } or { Bid { .. } } } or { Bid { key } },
            Bid { amount: key },
            => key
        }
    }
    let mut engine = Engine::new(Rules);
    engine.extend((0..20).map(|key| ask(key, 0)));
    engine.insert(bid(0, 17));
    assert_eq!(engine.query().unwrap().first(), Some(Key(17)));
}
