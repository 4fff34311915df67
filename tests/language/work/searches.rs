//! Searches that have more than one way to go take one that is short.

use rete_runtime::{ErrorKind, rules};

use super::*;

#[derive(Fact)]
struct Span {
    from: Key,
    to: Key,
}

#[derive(Fact)]
struct Point(Key);

#[test]
fn a_value_finds_its_band_and_a_band_its_values() {
    macro_rules! check {
        ($($conditions:tt)*) => {{
            rules! { struct Rules; rule band { $($conditions)* => {} } }
            for bands_first in [true, false] {
                assert_linear(|size| {
                    let mut engine = Engine::new(Rules);
                    let mut add = |is_band, at: u32| cost(&mut engine, |engine| match is_band {
                        true => _ = engine.insert(Span { from: Key(10 * at), to: Key(10 * at + 10) }),
                        false => _ = engine.insert(Point(Key(10 * at + 3))),
                    });
                    let work = [bands_first, !bands_first].map(|is_band| scattered(size).map(|at| add(is_band, at)).sum::<u64>());
                    assert_eq!(engine.stats().firings, u64::from(size));
                    work[0] + work[1]
                });
            }
        }};
    }
    check!(Point(x), Span { from: <= x, to: > x });
    check!(Span { from, to }, Point(x) if x >= from && x < to);
}

#[test]
fn a_booking_meets_only_those_that_it_overlaps() {
    rules! {
        struct Rules;
        rule clash { a @ Span { from, to }, b @ Span { from: < to, to: > from } if handle!(a) < handle!(b) => {} }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        let booking = |at: u32| Span { from: Key(10 * at), to: Key(10 * at + 11) };
        let work = scattered(size).map(|at| cost(&mut engine, |engine| engine.extend([booking(at)]))).sum();
        assert_eq!(engine.stats().firings, u64::from(size) - 1);
        work
    });
}

#[test]
fn blockers_may_leave_in_any_order() {
    macro_rules! check {
        ($($conditions:tt)*) => {{
            rules! { struct Rules; rule free { $($conditions)* => {} } }
            let orders: [fn(u32, u32) -> u32; 3] = [
                |at, _| at,
                |at, size| size - 1 - at,
                |at, size| if at % 2 == 0 { at / 2 } else { size - 1 - at / 2 },
            ];
            for order in orders {
                assert_linear(|size| {
                    let mut engine = Engine::new(Rules);
                    engine.extend((0..size).map(|at| Point(Key(at))));
                    let blockers = Vec::from_iter((size..2 * size).map(|at| engine.insert(Span { from: Key(0), to: Key(at) })));
                    engine.run().unwrap();
                    let leave = |at| cost(&mut engine, |engine| engine.retract(blockers[order(at, size) as usize]).unwrap());
                    let work = (0..size).map(leave).sum();
                    assert_eq!(engine.stats().firings, u64::from(size));
                    work
                });
            }
        }};
    }
    check!(Point(x), not Span { to: > x });
    check!(Point(x), not Span { to: != x });
}

#[test]
fn a_fact_is_compared_with_a_mean_that_comes_after_it() {
    #[derive(Fact)]
    struct Reading(u32);

    rules! {
        struct Rules;
        rule outlier {
            Reading(value),
            let usual: f64 = mean(each) over Reading(each),
            if spied(f64::from(value)) > usual * 10.0,
            => {}
        }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        let values = (0..size).map(|at| 1 + at * at % 11).chain([1000]);
        let work = values.map(|value| cost(&mut engine, |engine| engine.extend([Reading(value)]))).sum();
        assert_eq!(engine.stats().firings, 1);
        work
    });
}

#[test]
fn a_cycle_of_keys_is_entered_where_it_is_narrow() {
    #[derive(Fact)]
    struct Clerk(Key, Key);
    #[derive(Fact)]
    struct Desk(Key, Key);
    #[derive(Fact)]
    struct Seat(Key, Key);

    macro_rules! check {
        ($($conditions:tt)*) => {{
            rules! { struct Rules; rule seated { $($conditions)* => {} } }
            for is_batched in [true, false] {
                assert_linear(|size| {
                    let (mut engine, mut work) = (Engine::new(Rules), 0);
                    for at in 0..size {
                        engine.insert(Clerk(Key(at % 10), Key(at)));
                        engine.insert(Desk(Key(at % 10), Key(at)));
                        engine.insert(Seat(Key(at), Key(at)));
                        work += if is_batched && at + 1 < size { 0 } else { cost(&mut engine, |_| ()) };
                    }
                    assert_eq!(engine.stats().firings, u64::from(size));
                    work
                });
            }
        }};
    }
    check!(Clerk(floor, clerk), Desk(floor, desk), Seat(clerk, desk));
    check!(Seat(clerk, desk), Desk(floor, desk), Clerk(floor, clerk));
}

#[test]
fn to_append_to_a_collect_clones_no_earlier_item() {
    #[derive(Debug, PartialEq)]
    struct Counted(u32);

    impl Clone for Counted {
        fn clone(&self) -> Self {
            Self(spied(self.0))
        }
    }

    #[derive(Fact)]
    struct Line(Counted);

    rules! {
        #[derive(Default)]
        struct Batch(Vec<u32>);
        rule third { let all: Vec<Counted> = collect(item) over Line(item), if all.len() == 3 => self.0.extend(all.iter().map(|item| item.0)) }
    }
    assert_linear(|size| {
        let mut engine = Engine::<Batch>::default();
        let work = (0..size).map(|at| cost(&mut engine, |engine| engine.extend([Line(Counted(at))]))).sum();
        assert_eq!(engine.state().0, [0, 1, 2]);
        work
    });
}

#[test]
fn the_best_offer_is_at_hand_for_each_order_that_comes_and_goes() {
    #[derive(Fact)]
    struct Order(Key);

    rules! {
        #[derive(Default)]
        struct Book(u32);
        rule fill { order @ Order(key), lowest(amount) over ask @ Ask { key, amount } => { self.0 = amount.0; retract!(order); retract!(ask) } }
    }
    assert_linear(|size| {
        let mut engine = Engine::<Book>::default();
        engine.extend(scattered(size).map(|amount| ask(0, amount)));
        let fill = |at| {
            let work = cost(&mut engine, |engine| engine.extend([Order(Key(0))]));
            assert_eq!(engine.state().0, at);
            work
        };
        (0..size).map(fill).sum()
    });
}

#[test]
fn a_costly_test_of_one_fact_runs_once_until_that_changes() {
    thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });

    fn is_even(amount: Key) -> bool {
        CALLS.set(CALLS.get() + 1);
        amount.0.is_multiple_of(2)
    }

    rules! {
        struct Rules;
        rule joined { Ask { key }, Bid { key, amount } if is_even(amount) => {} }
        rule negated { Ask { key }, not Bid { key, amount } if !is_even(amount) => {} }
    }
    let mut engine = Engine::new(Rules);
    let offer = engine.insert(bid(0, 2));
    engine.insert(bid(1, 2));
    (0..50).for_each(|amount| _ = cost(&mut engine, |engine| engine.extend([ask(0, amount)])));
    assert_eq!((CALLS.get(), engine.stats().firings), (2, 100));

    engine.replace(offer, bid(0, 3)).unwrap();
    cost(&mut engine, |engine| engine.extend([ask(0, 50)]));
    assert_eq!((CALLS.get(), engine.stats().firings), (4, 100));
}

#[test]
fn a_text_is_split_once_however_many_pieces_it_has() {
    #[derive(Fact)]
    struct Note(String);
    #[derive(Fact)]
    struct Motto(&'static str);

    rules! {
        #[derive(Default)]
        struct Words(Vec<String>, Vec<&'static str>);
        rule owned { note @ Note(_), for word in note.0.split(|c| spied(c) == ',').map(str::trim) => self.0.push(word.into()) }
        rule lasting { Motto(text), for word in text.split_whitespace().skip(1) => self.1.push(word) }
    }
    assert_linear(|size| {
        let (mut engine, words) =
            (Engine::<Words>::default(), Vec::from_iter((0..size).map(|at| format!("é{}", at % 7))));
        engine.insert(Motto("one two two"));
        let work = cost(&mut engine, |engine| engine.extend([Note(words.join(", "))]));
        assert_eq!((&engine.state().0, &engine.state().1[..]), (&words, &["two", "two"][..]));
        work
    });
}

#[test]
fn a_text_that_is_computed_may_have_its_pieces_in_any_order() {
    #[derive(Fact)]
    struct Note(&'static str);

    fn distinct(text: &str) -> String {
        Vec::from_iter(text.split(' ').collect::<std::collections::HashSet<_>>()).join(" ")
    }

    rules! {
        #[derive(Default)]
        struct Words(Vec<String>);
        rule each { Note(text), let words = distinct(text), for word in words.split(' ') => self.0.push(word.into()) }
    }
    let mut engine = Engine::<Words>::default();
    cost(&mut engine, |engine| engine.extend([Note("a bb ccc a dddd eeeee")]));
    let mut words = engine.state().0.clone();
    words.sort();
    assert_eq!(words, ["a", "bb", "ccc", "dddd", "eeeee"]);
}

#[test]
fn a_better_offer_does_not_pass_all_those_that_do_not_fit() {
    rules! {
        struct Rules;
        rule best { Ask { key, amount: own }, highest(amount) over Bid { key, amount } if amount.0 % 2 != own.0 => {} }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        engine.insert(ask(0, 0));
        engine.extend((size..2 * size).map(|at| bid(0, 2 * at)));
        let work = (0..size).map(|at| cost(&mut engine, |engine| engine.extend([bid(0, 2 * at + 1)]))).sum();
        assert_eq!(engine.stats().firings, u64::from(size));
        work
    });
}

#[test]
fn a_lone_blocker_that_is_replaced_is_found_among_many_that_do_not_fit() {
    rules! {
        struct Rules;
        rule agreed { Ask { key, amount }, not Bid { key, amount: != amount } => {} }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        engine.insert(ask(0, 0));
        engine.extend((0..size).map(|_| bid(0, 0)));
        let mut blocker = engine.insert(bid(0, 1));
        let replace =
            |engine: &mut Engine<Rules>, blocker| (engine.retract(blocker).unwrap(), engine.insert(bid(0, 1))).1;
        let work = (0..size).map(|_| cost(&mut engine, |engine| blocker = replace(engine, blocker))).sum();
        assert_eq!(engine.stats().firings, 0);
        work
    });
}

#[test]
fn all_who_had_the_best_offer_get_the_next() {
    rules! {
        #[derive(Default)]
        struct Book(Vec<(u32, u32)>);
        rule quote { Bid { key, amount: own }, lowest(amount) over Ask { key, amount } => self.0.push((own.0, amount.0)) }
    }
    let mut engine = Engine::<Book>::default();
    let best = engine.insert(ask(0, 5));
    cost(&mut engine, |engine| engine.extend([ask(0, 6)]));
    cost(&mut engine, |engine| engine.extend([bid(0, 1), bid(0, 2), bid(0, 3)]));
    cost(&mut engine, |engine| engine.retract(best).unwrap());
    assert_eq!(engine.state().0, [(1, 5), (2, 5), (3, 5), (1, 6), (2, 6), (3, 6)]);
}

#[test]
fn the_best_offer_is_searched_for_under_a_partial_order() {
    /// Comparable only within a currency.
    #[derive(Clone, Copy, PartialEq)]
    struct Money(char, u32);
    impl PartialOrd for Money {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            spied((self.0 == other.0).then(|| self.1.cmp(&other.1)))
        }
    }
    #[derive(Fact)]
    struct Offer(Key, Money);
    rules! {
        #[derive(Default)]
        struct Book(Vec<u32>);
        rule take { Point(key), lowest(price) over { offer @ Offer(key, price) } => { self.0.push(price.1); retract!(offer) } }
    }
    let offers = |size| scattered(size).map(|cents| Offer(Key(0), Money('€', cents)));
    assert_linear(|size| {
        let mut engine = Engine::<Book>::default();
        engine.insert(Point(Key(0)));
        let work = cost(&mut engine, |engine| engine.extend(offers(size)));
        assert_eq!(engine.state().0, Vec::from_iter(0..size));
        work
    });

    let mut engine = Engine::<Book>::default();
    engine.insert(Point(Key(0)));
    engine.extend(offers(100));
    let foreign = engine.insert(Offer(Key(0), Money('$', 50)));
    engine.extend(offers(100));
    let error = engine.run().unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Incomparable) && error.facts().contains(&foreign.into()), "{error}");
    engine.retract(foreign).unwrap();
    assert_eq!(engine.run().unwrap().fired, 200);
}

#[test]
fn the_highest_value_is_found_without_a_look_at_each_nan() {
    #[derive(Fact)]
    struct Level(u32, f64);
    #[derive(Fact)]
    struct Tank(u32);

    rules! {
        struct Rules;
        rule fullest { Tank(id), highest(level) over Level(id, level) => {} }
        query top(id: u32) -> Option<f64> { highest(level) over Level(tank, level) if spied(tank == id) => level }
    }
    assert_constant(|size| {
        let mut engine = Engine::new(Rules);
        engine.insert(Tank(0));
        engine.extend((0..size).map(|_| Level(0, f64::NAN)));
        let [best, _] = [2.0, 1.0].map(|level| engine.insert(Level(0, level)));
        engine.run().unwrap();
        cost(&mut engine, |engine| {
            engine.retract(best).unwrap();
            assert_eq!(engine.query().unwrap().top(0), Some(1.0));
        })
    });
}

#[test]
fn blockers_with_two_bounds_may_leave_oldest_first() {
    rules! {
        struct Rules;
        rule record { Span { from, to }, not Span { from: < from, to: >= to } => {} }
    }
    assert_grows_less_than(25, 300, |size| {
        let (mut engine, mut random) = (Engine::new(Rules), fastrand::Rng::with_seed(1));
        let spans = Vec::from_iter((0..size).map(|at| engine.insert(Span { from: Key(at), to: Key(random.u32(..)) })));
        engine.run().unwrap();
        spans.into_iter().map(|span| cost(&mut engine, |engine| engine.retract(span).unwrap())).sum()
    });
}

#[test]
fn a_forall_that_only_tests_keeps_one_exception_for_each_row() {
    rules! {
        struct Rules;
        rule best { Ask { key, amount }, forall { Ask { key, amount: other } => if other <= amount } => {} }
    }
    assert_linear(|size| {
        let mut engine = Engine::new(Rules);
        let work = cost(&mut engine, |engine| engine.extend(scattered(size).map(|amount| ask(0, amount))));
        assert_eq!(engine.stats().firings, 1);
        work
    });
}

#[test]
fn groups_are_searched_by_their_share_of_a_total() {
    #[derive(Fact)]
    struct Sale(u32, u64);

    macro_rules! check {
        ($($conditions:tt)*) => {{
            rules! { struct Rules; rule most { $($conditions)* => {} } }
            assert_linear(|size| {
                let mut engine = Engine::new(Rules);
                let work = (0..size).map(|shop| cost(&mut engine, |engine| engine.extend([Sale(shop, 1)]))).sum();
                assert_eq!(engine.stats().firings, 1);
                work
            });
        }};
    }
    check!(let all: u64 = sum(n) over Sale(_, n), let own: u64 = sum(n) over Sale(shop, n) by shop, if own > all / 2);
    check!(let own: u64 = sum(n) over Sale(shop, n) by shop, let all: u64 = sum(n) over Sale(_, n), if own > all / 2);
    check!(let usual: f64 = mean(shop) over Sale(shop, n) by n, Sale(shop, n) if shop as f64 >= usual * 9.0);
}
