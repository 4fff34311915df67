//! Looking one firing ahead.

use std::sync::mpsc;

use rete_runtime::{Engine, Error, ErrorKind, Fact, rules, search::Seen};

#[derive(Fact, Debug, Clone)]
pub struct Walker(pub u32);

#[derive(Fact, Debug, Clone)]
pub struct Road(pub u32, pub u32);

pub const CLIFF: u32 = 99;
pub const INN: u32 = 77;

rules! {
    #[derive(Default, Clone)]
    pub struct Walk { pub visited: Vec<u32> }

    // A new walker at each step, so that forks make facts of their own.
    rule walk {
        walker @ Walker(from), Road(from, to),
        => {
            if to == CLIFF {
                Err("fell off the cliff")?;
            }
            if to == INN {
                halt!();
            }
            retract!(walker);
            insert!(Walker(to));
            self.visited.push(to);
        }
    }
}

/// A walker at 0.
pub fn map(roads: impl IntoIterator<Item = (u32, u32)>) -> Engine<Walk> {
    let mut engine = Engine::<Walk>::default();
    engine.insert(Walker(0));
    engine.extend(roads.into_iter().map(|(from, to)| Road(from, to)));
    engine
}

pub fn place(engine: &Engine<Walk>) -> u32 {
    engine.facts::<Walker>().next().unwrap().0
}

#[test]
fn the_best_result_fires_and_trials_leave_no_trace() -> Result<(), Error> {
    let mut engine = map([(0, 1), (0, 5), (0, 3)]);
    let (firings, seen) = mpsc::channel();
    engine.observe(move |_| firings.send(()).unwrap());
    let chosen = engine.fire_best(place)?.unwrap();
    assert_eq!((chosen.activation.rule(), chosen.halted), ("walk", false));
    assert_eq!((&engine.state().visited[..], engine.stats().firings, seen.try_iter().count()), (&[5][..], 1, 1));
    assert_eq!(engine.fire_best(place)?, None);
    Ok(())
}

#[test]
fn a_tie_goes_to_the_agenda_and_nan_never_wins() -> Result<(), Error> {
    let mut engine = map([(0, 1), (0, 2), (0, 3)]);
    assert_eq!(engine.fire_best(|_| f64::NAN)?, None);
    engine.fire_best(|fork| if place(fork) == 1 { f64::NAN } else { 0.0 })?;
    assert_eq!(engine.state().visited, [2]);
    Ok(())
}

#[test]
fn a_trial_that_fails_changes_nothing_and_can_be_skipped() -> Result<(), Error> {
    let mut engine = map([(0, INN), (0, CLIFF)]);
    let error = engine.fire_best(place).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Action(_)) && place(&engine) == 0);
    engine.skip(error.activation().unwrap())?;
    assert!(engine.fire_best(place)?.unwrap().halted);
    Ok(())
}

#[test]
fn no_state_is_entered_twice() -> Result<(), Error> {
    let roads = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];
    let (mut engine, mut seen) = (map(roads), Seen::new(place));
    while seen.fire_first(&mut engine)?.is_some() {}
    assert_eq!(engine.state().visited, [1, 2]);

    let (mut engine, mut seen) = (map(roads), Seen::new(place));
    while seen.fire_best(&mut engine, place)?.is_some() {}
    assert_eq!(engine.state().visited, [2, 1]);
    Ok(())
}
