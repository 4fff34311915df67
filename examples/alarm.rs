//! A fuzzy controller: the greater the danger, the louder the alarm.

use std::ops::RangeInclusive;

use rete_runtime::{
    Engine, Error, Fact, rules,
    uncertainty::{Centroid, Degree, Membership},
};

// Danger, from 0 to 10.
const LOW: Membership = Membership::trapezoid(0.0, 0.0, 1.0, 5.0);
const MODERATE: Membership = Membership::triangle(1.0, 5.0, 9.0);
const GREAT: Membership = Membership::trapezoid(5.0, 9.0, 10.0, 10.0);

// Volume, in decibels.
const VOLUMES: RangeInclusive<f64> = 0.0..=120.0;
const QUIET: Membership = Membership::triangle(0.0, 0.0, 50.0);
const AUDIBLE: Membership = Membership::gaussian(60.0, 12.0);
const LOUD: Membership = Membership::trapezoid(70.0, 110.0, 120.0, 120.0);

#[derive(Fact, Debug)]
struct Danger(f64);

/// What one rule advises, and how strongly.
#[derive(Fact, Debug)]
#[fact(set)]
struct Advice {
    volume: Membership,
    strength: Degree,
}

rules! {
    struct Alarm;

    rule calm { Danger(level) => infer Advice { volume: QUIET, strength: LOW.degree(level) } }
    rule warn { Danger(level) => infer Advice { volume: AUDIBLE, strength: MODERATE.degree(level) } }
    rule blare { Danger(level) => infer Advice { volume: LOUD, strength: GREAT.degree(level) } }

    query decibels() -> Option<f64> {
        let centre: f64 = Centroid(volume.cut(strength, VOLUMES)) over Advice { volume, strength },
        => centre
    }
}

/// The volume at each danger from 0 to 10. The advice follows the one fact as it changes.
fn volumes() -> Result<Vec<f64>, Error> {
    let mut engine = Engine::new(Alarm);
    let danger = engine.insert(Danger(0.0));
    let volume_at = |level: u8| {
        engine.replace(danger, Danger(level.into()))?;
        Ok(engine.query()?.decibels().expect("the three sets cover every danger from 0 to 10"))
    };
    (0..=10).map(volume_at).collect()
}

fn main() -> Result<(), Error> {
    println!("danger  decibels");
    for (level, volume) in volumes()?.into_iter().enumerate() {
        println!("{level:>6}  {volume:>8.4}  {}", "#".repeat(volume as usize / 3));
    }
    Ok(())
}

#[test]
fn volumes_rise_with_the_danger_and_agree_with_scikit_fuzzy() -> Result<(), Error> {
    // From scikit-fuzzy 0.5.0; `.ci/checks/scikit-fuzzy` computes them afresh.
    let expected =
        [16.6667, 16.6667, 32.1520, 41.1892, 49.8123, 60.0000, 70.1999, 79.0241, 88.2885, 102.7778, 102.7778];
    let volumes = volumes()?;
    assert!(volumes.is_sorted(), "{volumes:?}");
    assert!(volumes.iter().zip(expected).all(|(ours, theirs)| (ours - theirs).abs() < 1e-3), "{volumes:?}");
    Ok(())
}
