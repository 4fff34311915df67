//! Floats join as `==` does. In sets and keys, and when asking what changed, NaN equals NaN.

use rete_runtime::{Engine, Fact, rules};

use crate::support::Log;

#[derive(Fact, Clone)]
struct Level(f64);

#[derive(Fact)]
struct Mark(f64);

#[test]
fn floats_join_as_equality_does() {
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule equal { Level(x), Mark(x) => self.log.say(format!("={x}")) }
        rule absent { Level(x), not Mark(x) => self.log.say(format!("!{x}")) }
        rule counted { Level(x), let n = count() over Mark(x) => self.log.say(format!("{x}×{n}")) }
        rule literal { Level(x @ (0.0 | 1.0..2.0)) => self.log.say(format!("@{x}")) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([f64::NAN, -0.0, 1.5].map(Level));
    engine.extend([f64::NAN, 0.0].map(Mark));
    assert_eq!(run!(engine), "=-0, !NaN, !1.5, NaN×0, -0×1, 1.5×0, @-0, @1.5");
}

#[test]
fn an_ordered_index_agrees_with_the_operators() {
    const VALUES: [f64; 8] = [1.0, f64::NAN, -0.0, f64::INFINITY, 0.0, -f64::NAN, f64::NEG_INFINITY, -1.0];
    rules! {
        #[derive(Default)]
        struct Counts([usize; 4]);
        rule less { Level(x), Mark(< x) => self.0[0] += 1 }
        rule at_least { Level(x), Mark(>= x) => self.0[1] += 1 }
        rule near { Level(x), Mark(y) if y >= x - 1.0 && y <= x + 1.0 => self.0[2] += 1 }
        rule top { Level(x), not Mark(> x) => self.0[3] += 1 }
    }
    let pairs =
        |test: fn(f64, f64) -> bool| VALUES.iter().flat_map(|&x| VALUES.map(|y| test(x, y))).filter(|&is| is).count();
    let expected = [pairs(|x, y| y < x), pairs(|x, y| y >= x), pairs(|x, y| y >= x - 1.0 && y <= x + 1.0)];

    let mut engine = Engine::<Counts>::default();
    engine.extend(VALUES.map(Mark));
    engine.extend(VALUES.map(Level));
    engine.run().unwrap();
    assert_eq!((&engine.state().0[..3], engine.state().0[3]), (&expected[..], 3));

    let mut engine = Engine::<Counts>::default();
    engine.extend(VALUES.map(Level));
    for value in VALUES {
        engine.insert(Mark(value));
        engine.run().unwrap();
    }
    assert_eq!(engine.state().0[..3], expected);
}

#[test]
fn nan_equals_nan_in_sets_keys_and_changes() {
    #[derive(Fact)]
    #[fact(set)]
    struct Point(f32, Option<f64>);
    #[derive(Fact)]
    struct Gauge {
        #[fact(key)]
        at: f64,
        reading: Option<f32>,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        facts Point;
        rule level { Level(x) => self.log.say(x) }
        rule gauge { Gauge { reading } => self.log.say(format!("{reading:?}")) }
        rule total { let total: f64 = sum(x) over Mark(x), if total != 0.0 => self.log.say(format!("total {total}")) }
        #[repeat]
        rule spoil { level @ Level(x) if x.is_nan() => modify!(level { 0: x + 1.0 }) }
    }
    let mut engine = Engine::<Rules>::default();
    assert_eq!(engine.insert(Point(f32::NAN, Some(f64::NAN))), engine.insert(Point(-f32::NAN, Some(f64::NAN))));
    assert_eq!(engine.insert(Point(0.0, None)), engine.insert(Point(-0.0, None)));
    let level = engine.insert(Level(f64::NAN));
    let gauge = engine.insert(Gauge { at: f64::NAN, reading: Some(f32::NAN) });
    engine.insert(Mark(f64::NAN));
    assert_eq!(run!(engine), "NaN, Some(NaN), total NaN");

    engine.modify(level, |level| level.0 = f64::NAN).unwrap();
    assert_eq!(engine.insert(Gauge { at: f64::NAN, reading: Some(f32::NAN) }), gauge);
    engine.insert(Mark(1.0));
    assert_eq!(run!(engine), "");
    assert_eq!(engine.find(&f64::NAN), Some(gauge));
}

#[test]
fn a_nan_is_never_the_best_and_is_one_group() {
    rules! {
        struct Rules;
        query extremes() -> Option<[f64; 4]> {
            highest(high) over Level(high),
            lowest(low) over Level(low),
            let most: f64 = max(x) over Level(x),
            let least: f64 = min(x) over Level(x),
            => [high, low, most, least]
        }
        query sizes() -> Vec<usize> { let n = count() over Level(x) by x => n }
    }
    let mut engine = Engine::new(Rules);
    engine.extend([f64::NAN, f64::NAN].map(Level));
    assert_eq!(engine.query().unwrap().extremes(), None);
    engine.extend([0.0, 2.0, -0.0, -3.0].map(Level));
    assert_eq!(engine.query().unwrap().extremes(), Some([2.0, -3.0, 2.0, -3.0]));
    assert_eq!(engine.query().unwrap().sizes(), [2, 2, 1, 1]);
}

#[test]
fn a_float_sum_is_the_exact_sum_rounded_once() {
    #[derive(Fact)]
    struct Small(f32);
    rules! {
        #[derive(Default)]
        struct Sums(f64, f32);
        rule wide { let total: f64 = sum(x) over Level(x) => self.0 = total }
        rule narrow { let total: f32 = sum(x) over Small(x) => self.1 = total }
    }
    let sum = |values: &[f64]| {
        let mut engine = Engine::<Sums>::default();
        engine.extend(values.iter().copied().map(Level));
        engine.run().unwrap();
        engine.state().0
    };
    let (tiny, half_ulp) = (f64::from_bits(1), f64::EPSILON / 2.0);
    assert_eq!(sum(&[0.1; 10]), 1.0);
    assert_eq!(sum(&[1e308, 1e308, -1e308]), 1e308);
    assert_eq!(sum(&[1e308, 1e308]), f64::INFINITY);
    assert_eq!(sum(&[1e300, tiny, -1e300]), tiny);
    assert_eq!(sum(&[1.0, half_ulp]), 1.0);
    assert_eq!(sum(&[1.0, half_ulp, tiny]), 1.0 + f64::EPSILON);
    assert_eq!(sum(&[-1.0, -half_ulp, tiny]), -1.0);
    assert_eq!(sum(&[-1.0, -half_ulp, -tiny]), -1.0 - f64::EPSILON);
    assert!(sum(&[f64::INFINITY, f64::NEG_INFINITY]).is_nan());

    // Rounding to `f64` first would lose the last term, and then round the tie down.
    let mut engine = Engine::<Sums>::default();
    engine.extend([1.0, f32::EPSILON / 2.0, 1e-30].map(Small));
    engine.run().unwrap();
    assert_eq!(engine.state().1, 1.0 + f32::EPSILON);
}

#[test]
fn a_mean_is_finite_when_its_values_are() {
    rules! {
        struct Rules;
        query mean() -> Option<f64> { let mean: f64 = mean(x) over Level(x) => mean }
    }
    let mut engine = Engine::new(Rules);
    engine.extend([f64::MAX, f64::MAX].map(Level));
    assert_eq!(engine.query().unwrap().mean(), Some(f64::MAX));
}

#[test]
fn a_query_for_the_best_within_bounds_passes_over_nan() {
    rules! {
        struct Levels;
        query top() -> Option<f64> { highest(level) over Level(level) => level }
        query below(most: f64) -> Option<f64> { highest(level) over Level(level) if level < most => level }
        query above(least: f64) -> Option<f64> { lowest(level) over Level(level) if level > least => level }
    }
    let mut engine = Engine::new(Levels);
    engine.extend((0..40).map(|at| Level(if at % 2 == 0 { f64::from(at) } else { f64::NAN })));
    let ask = engine.query().unwrap();
    assert_eq!(ask.top(), Some(38.0));
    for odd in (1..38).step_by(2).map(f64::from) {
        assert_eq!((ask.below(odd), ask.above(odd)), (Some(odd - 1.0), Some(odd + 1.0)));
    }
}

#[test]
fn a_value_that_holds_a_nan_is_never_the_best() {
    #[derive(Fact)]
    struct Queue(u32);
    #[derive(Fact)]
    struct Job(u32, (f64, f64));
    rules! {
        #[derive(Default)]
        struct Jobs { log: Log }
        rule all { highest(rank) over Job(_, rank) => self.log.say(format!("all{rank:?}")) }
        rule keyed { Queue(id), highest(rank) over Job(id, rank) => self.log.say(format!("keyed{rank:?}")) }
        query top() -> Option<(f64, f64)> { highest(rank) over Job(_, rank) => rank }
    }
    // Many members are kept in order, and a few are not.
    for others in [0, 40] {
        let mut engine = Engine::new(Jobs::default());
        engine.insert(Queue(0));
        engine.extend([Job(0, (f64::NAN, 1.0)), Job(0, (1.0, 0.5))]);
        engine.extend((0..others).map(|at| Job(0, (-f64::from(at), 0.0))));
        assert_eq!(run!(engine), "all(1.0, 0.5), keyed(1.0, 0.5)");
        engine.insert(Job(0, (9.0, f64::NAN)));
        assert_eq!(run!(engine), "");
        let better = engine.insert(Job(0, (9.0, 0.7)));
        assert_eq!(run!(engine), "all(9.0, 0.7), keyed(9.0, 0.7)");
        assert_eq!(engine.query().unwrap().top(), Some((9.0, 0.7)));
        engine.retract(better).unwrap();
        assert_eq!(run!(engine), "all(1.0, 0.5), keyed(1.0, 0.5)");
    }
}
