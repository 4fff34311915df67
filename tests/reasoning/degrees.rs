//! Degrees, connectives, fuzzy sets and the centroid, as plain values.

use rete_runtime::{
    Aggregate,
    uncertainty::{Centroid, Certainty, Cut, Degree, Logic, Membership, Odds},
};

const INFINITY: f64 = f64::INFINITY;

fn degrees() -> impl Iterator<Item = Degree> + Clone {
    [0.0, 5e-324, 1e-300, 0.1, 0.3, 0.5, 0.9, 1.0 - f64::EPSILON / 2.0, 1.0].into_iter().map(Degree::new)
}

#[test]
fn numbers_out_of_range_and_nan_are_refused() {
    for bad in [-0.001, 1.001, f64::NAN, INFINITY] {
        let message = Degree::try_new(bad).unwrap_err().to_string();
        assert_eq!(message, format!("a degree must be from 0 to 1, but found {bad}"));
    }
    assert!([-1.5, 1.5, f64::NAN].into_iter().all(|bad| Certainty::try_new(bad).is_err()));
    assert!([-1.0, f64::NAN].into_iter().all(|bad| Odds::try_new(bad).is_err()));
    assert_eq!(Degree::new(-0.0).cmp(&Degree::ZERO), std::cmp::Ordering::Equal);
}

#[test]
#[should_panic = "only a number has a degree of membership"]
fn a_nan_reading_is_not_taken_for_zero() {
    let _ = Membership::triangle(0.0, 1.0, 2.0).degree(f64::NAN);
}

#[test]
fn saved_values_are_checked_when_they_are_read() -> serde_json::Result<()> {
    let values = (Degree::new(0.25), Membership::triangle(0.0, 1.0, 3.0), Membership::gaussian(2.0, 0.5));
    assert_eq!(values, serde_json::from_str(&serde_json::to_string(&values)?)?);
    assert!(serde_json::from_str::<Degree>("1.5").is_err());
    assert!(serde_json::from_str::<Membership>(r#"{"Gaussian": [0, -1]}"#).is_err());
    Ok(())
}

#[test]
fn connectives_follow_their_definitions() {
    let (a, b) = (Degree::new(0.75), Degree::new(0.5));
    let both = |logic: Logic| (logic.and(a, b).get(), logic.or(a, b).get());
    assert_eq!(both(Logic::MinMax), (0.5, 0.75));
    assert_eq!(both(Logic::Product), (0.375, 0.875));
    assert_eq!(both(Logic::Lukasiewicz), (0.25, 1.0));
    assert_eq!([a & b, a | b, a * b, !a].map(Degree::get), [0.5, 0.75, 0.375, 0.25]);
}

#[test]
fn connectives_commute_have_identities_and_obey_de_morgan() {
    for logic in [Logic::MinMax, Logic::Product, Logic::Lukasiewicz] {
        for a in degrees() {
            assert_eq!((logic.and(a, Degree::ONE), logic.or(a, Degree::ZERO)), (a, a));
            assert_eq!((logic.and(a, Degree::ZERO), logic.or(a, Degree::ONE)), (Degree::ZERO, Degree::ONE));
            for b in degrees() {
                assert_eq!((logic.and(a, b), logic.or(a, b)), (logic.and(b, a), logic.or(b, a)));
                assert!(((!logic.and(a, b)).get() - logic.or(!a, !b).get()).abs() < 1e-15);
            }
        }
    }
}

#[test]
fn salience_tells_any_two_degrees_apart() {
    assert!(degrees().map(Degree::salience).is_sorted_by(|a, b| a < b));
    assert_eq!(Degree::ONE.salience(), 0);
}

#[test]
fn bayes_rule_gives_nothing_for_a_contradiction() {
    assert_eq!(Degree::new(0.2).given(Odds::new(4.0)), Some(Degree::new(0.5)));
    assert_eq!(Degree::new(0.2).given(Odds::new(INFINITY)), Some(Degree::ONE));
    assert_eq!(Degree::ZERO.given(Odds::new(INFINITY)), None);
    assert_eq!(Degree::ONE.given(Odds::new(0.0)), None);
    assert_eq!(Odds::ratio(Degree::ZERO, Degree::ZERO), None);
}

#[test]
fn sets_have_their_shapes() {
    let at = |set: Membership, points: [f64; 5]| points.map(|x| set.degree(x).get());
    assert_eq!(at(Membership::triangle(0.0, 2.0, 6.0), [0.0, 1.0, 2.0, 5.0, 7.0]), [0.0, 0.5, 1.0, 0.25, 0.0]);
    assert_eq!(at(Membership::trapezoid(0.0, 0.0, 2.0, 4.0), [-0.1, 0.0, 2.0, 3.0, 4.0]), [0.0, 1.0, 1.0, 0.5, 0.0]);
    let shoulder = Membership::trapezoid(0.0, 4.0, INFINITY, INFINITY);
    assert_eq!(at(shoulder, [-INFINITY, 1.0, 4.0, 1e300, INFINITY]), [0.0, 0.25, 1.0, 1.0, 1.0]);
    let bell = at(Membership::gaussian(10.0, 2.0), [10.0, 8.0, 14.0, INFINITY, -1e300]);
    let expected = [1.0, (-0.5_f64).exp(), (-2_f64).exp(), 0.0, 0.0];
    assert!(bell.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-15), "{bell:?}");
}

#[test]
fn bad_shapes_are_refused() {
    assert!(Membership::try_triangle(0.0, 2.0, 1.0).is_err());
    assert!(Membership::try_triangle(f64::NAN, 1.0, 2.0).is_err());
    assert!(Membership::try_trapezoid(-INFINITY, 0.0, 1.0, 2.0).is_err());
    assert!(Membership::try_gaussian(0.0, 0.0).is_err());
    assert!(Membership::try_gaussian(INFINITY, 1.0).is_err());
}

fn centroid(cuts: &[Cut]) -> Option<f64> {
    let mut centroid = Centroid::default();
    cuts.iter().for_each(|cut| centroid.add(cut));
    centroid.value()
}

#[test]
fn the_centroid_is_exact_for_straight_sides_and_absent_with_no_area() {
    let triangle = Membership::triangle(0.0, 3.0, 12.0);
    assert!((centroid(&[triangle.cut(Degree::ONE, -1e9..=1e9)]).unwrap() - 5.0).abs() < 1e-12);
    assert_eq!(centroid(&[]), None);
    assert_eq!(centroid(&[triangle.cut(Degree::ZERO, 0.0..=12.0)]), None);
    assert_eq!(centroid(&[Membership::gaussian(1.0, 1.0).cut(Degree::ZERO, 0.0..=12.0)]), None);
    assert_eq!(centroid(&[triangle.cut(Degree::ONE, 20.0..=30.0)]), None);
}

#[test]
fn the_centroid_agrees_with_a_fine_grid() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..40 {
        let mut set = || {
            let mut corners = [(); 4].map(|()| random.f64() * 12.0 - 1.0);
            corners.sort_by(f64::total_cmp);
            let [a, b, c, d] = corners;
            let shapes = [Membership::trapezoid(a, b, c, d), Membership::gaussian(b, 0.1 + (d - a) / 4.0)];
            (shapes[random.usize(..2)], Degree::new(random.f64()))
        };
        let sets = [set(), set(), set()];
        let grid = (0..10_000).map(|step| (f64::from(step) + 0.5) / 1000.0);
        let height = |x: f64| sets.iter().map(|&(set, strength)| set.degree(x) & strength).max().unwrap().get();
        let (area, moment) = grid.fold((0.0, 0.0), |(area, moment), x| (area + height(x), moment + x * height(x)));
        let found = centroid(&sets.map(|(set, strength)| set.cut(strength, 0.0..=10.0))).unwrap();
        assert!((found - moment / area).abs() < 1e-4, "{sets:?}: {found}, not {}", moment / area);
    }
}
