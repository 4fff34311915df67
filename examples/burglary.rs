//! Pearl's network: a burglary or an earthquake sets off the alarm, and two neighbours may call about it.
//!
//! The calls are independent given the alarm, but not given a burglary. So their likelihood ratios are
//! multiplied at the alarm, and that one ratio is passed up to the burglary.

use rete_runtime::{
    Engine, Error, Fact, rules,
    uncertainty::{BayesianOdds, Degree, Odds},
};

const BURGLARY: Degree = Degree::new(0.001);
const EARTHQUAKE: f64 = 0.002;

/// The chance of the alarm, by whether there is a burglary and whether there is an earthquake.
const ALARM: [(bool, bool, f64); 4] =
    [(true, true, 0.95), (true, false, 0.94), (false, true, 0.29), (false, false, 0.001)];

/// The chance that each neighbour calls, with the alarm and without it.
const NEIGHBOURS: [(&str, f64, f64); 2] = [("John", 0.90, 0.05), ("Mary", 0.70, 0.01)];

#[derive(Fact, Debug)]
struct AlarmTable {
    burglary: bool,
    earthquake: bool,
    rings: f64,
}

#[derive(Fact, Debug)]
struct Neighbour {
    name: &'static str,
    if_ringing: Degree,
    if_silent: Degree,
}

/// A neighbour has called. With no such fact, nothing is known either way.
#[derive(Fact, Debug)]
struct Call(&'static str);

/// How much likelier the calls are with the alarm than without it.
#[derive(Fact, Debug)]
#[fact(set)]
struct AlarmEvidence(Odds);

/// The chance of the calls with a burglary, or with none, up to a factor that is the same for both.
#[derive(Fact, Debug)]
#[fact(set)]
struct Likelihood {
    burglary: bool,
    of_calls: Degree,
}

#[derive(Fact, Debug)]
#[fact(set)]
struct Burglary(Degree);

fn chance_of(earthquake: bool) -> f64 {
    if earthquake { EARTHQUAKE } else { 1.0 - EARTHQUAKE }
}

rules! {
    struct House;

    rule weigh_calls {
        let evidence: Odds = BayesianOdds(ratio) over {
            Call(name),
            Neighbour { name, if_ringing, if_silent },
            let Some(ratio) = Odds::ratio(if_ringing, if_silent),
        },
        => infer AlarmEvidence(evidence)
    }

    rule sum_out_the_alarm {
        AlarmEvidence(evidence),
        let for_alarm = evidence.probability().get(),
        let alarm: f64 = sum(rings * chance_of(earthquake)) over AlarmTable { burglary, earthquake, rings } by burglary,
        let of_calls = Degree::new(alarm * for_alarm + (1.0 - alarm) * (1.0 - for_alarm)),
        => infer Likelihood { burglary, of_calls }
    }

    rule update_the_prior {
        Likelihood { burglary: true, of_calls: with },
        Likelihood { burglary: false, of_calls: without },
        let Some(chance) = Odds::ratio(with, without).and_then(|ratio| BURGLARY.given(ratio)),
        => infer Burglary(chance)
    }

    query burglary() -> Option<Degree> { Burglary(chance) => chance }
}

/// The chance of a burglary after each event.
fn story() -> Result<Vec<(&'static str, Degree)>, Error> {
    let mut engine = Engine::new(House);
    engine.extend(ALARM.map(|(burglary, earthquake, rings)| AlarmTable { burglary, earthquake, rings }));
    engine.extend(NEIGHBOURS.map(|(name, if_ringing, if_silent)| Neighbour {
        name,
        if_ringing: Degree::new(if_ringing),
        if_silent: Degree::new(if_silent),
    }));
    let chance =
        |engine: &mut Engine<House>| engine.query().map(|view| view.burglary().expect("no call is impossible"));

    let mut story = vec![("before any call", chance(&mut engine)?)];
    let john = engine.insert(Call("John"));
    story.push(("John calls", chance(&mut engine)?));
    engine.insert(Call("Mary"));
    story.push(("Mary calls too", chance(&mut engine)?));
    engine.retract(john)?;
    story.push(("John's call is withdrawn", chance(&mut engine)?));
    Ok(story)
}

fn main() -> Result<(), Error> {
    for (event, chance) in story()? {
        println!("{event:<26}P(burglary) = {chance:.3}");
    }
    Ok(())
}

#[test]
fn the_chance_follows_the_calls_and_agrees_with_the_joint_distribution() -> Result<(), Error> {
    let joint = |wanted: bool, callers: &[usize]| {
        let calls = |ringing: bool| {
            let chances = callers.iter().map(|&who| if ringing { NEIGHBOURS[who].1 } else { NEIGHBOURS[who].2 });
            chances.product::<f64>()
        };
        let rows = ALARM.iter().filter(|row| row.0 == wanted);
        let given =
            rows.map(|&(_, quake, rings)| chance_of(quake) * (rings * calls(true) + (1.0 - rings) * calls(false)));
        given.sum::<f64>() * if wanted { BURGLARY } else { !BURGLARY }.get()
    };
    let story = story()?;
    assert_eq!(format!("{:.3}", story[2].1), "0.284");
    for ((event, chance), callers) in story.into_iter().zip([&[][..], &[0], &[0, 1], &[1]]) {
        let expected = joint(true, callers) / (joint(true, callers) + joint(false, callers));
        assert!((chance.get() - expected).abs() < 1e-12, "{event}: {chance}, not {expected}");
    }
    Ok(())
}
