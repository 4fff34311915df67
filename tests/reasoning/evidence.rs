//! Conclusions that follow their evidence, and the most plausible match.

use rete_runtime::{
    Engine, Error, Fact, rules,
    uncertainty::{BayesianOdds, Centroid, Certainty, CertaintyFactors, Degree, Membership, NoisyOr, Odds},
};

const TALL: Membership = Membership::trapezoid(160.0, 190.0, f64::INFINITY, f64::INFINITY);

/// A number from -1 to 1, which each aggregate reads in its own way.
#[derive(Fact, Clone)]
struct Sign(f64);

#[derive(Fact, Debug, Clone, Copy, PartialEq)]
#[fact(set)]
struct Belief(Degree, Certainty, Odds);

#[derive(Fact, Debug, Clone, Copy, PartialEq)]
#[fact(set)]
struct Centre(f64);

#[derive(Fact)]
struct Suspect(&'static str, f64);

rules! {
    #[derive(Default)]
    struct Weigh { order: Vec<&'static str> }

    rule believe {
        let any: Degree = NoisyOr(Degree::new(size.abs())) over Sign(size),
        let net: Certainty = CertaintyFactors(Certainty::new(factor)) over Sign(factor),
        let odds: Odds = BayesianOdds(Odds::new(1.0 + shift)) over Sign(shift),
        => infer Belief(any, net, odds)
    }

    rule centre {
        let at: f64 = Centroid(TALL.cut(Degree::new(size.abs()), 0.0..=200.0)) over Sign(size) => infer Centre(at)
    }

    #[salience(tall.salience())]
    rule question { Suspect(name, height), let tall = TALL.degree(height), if tall > Degree::ZERO => self.order.push(name) }
}

fn conclusions(engine: &mut Engine<Weigh>) -> Result<(Option<Belief>, Option<Centre>), Error> {
    engine.run()?;
    assert!(engine.count::<Belief>() <= 1 && engine.count::<Centre>() <= 1);
    Ok((engine.facts().next().copied(), engine.facts().next().copied()))
}

fn afresh(signs: impl IntoIterator<Item = f64>) -> Result<(Option<Belief>, Option<Centre>), Error> {
    let mut engine = Engine::default();
    engine.extend(signs.into_iter().map(Sign));
    conclusions(&mut engine)
}

#[test]
fn evidence_combines_to_the_decimals_that_one_would_write() -> Result<(), Error> {
    let numbers = |signs: &[f64]| {
        afresh(signs.iter().copied()).map(|(belief, _)| belief.map(|Belief(a, b, c)| [a.get(), b.get(), c.get()]))
    };
    assert_eq!(numbers(&[])?, Some([0.0, 0.0, 1.0]));
    assert_eq!(numbers(&[0.1])?, Some([0.1, 0.1, 1.1]));
    assert_eq!(numbers(&[0.6, 0.7])?, Some([0.88, 0.88, 2.72]));
    assert_eq!(numbers(&[-0.6, -0.7])?, Some([0.88, -0.88, 0.12]));
    assert_eq!(numbers(&[0.8, -0.6])?, Some([0.92, 0.5, 0.72]));
    assert_eq!(numbers(&[-1.0, 0.5])?, Some([1.0, -1.0, 0.0]));
    assert_eq!(numbers(&[1.0, -1.0])?, None, "surely true and surely false");
    Ok(())
}

#[test]
fn conclusions_depend_only_on_the_evidence_that_is_present() -> Result<(), Error> {
    let (mut engine, mut random) = (Engine::<Weigh>::default(), fastrand::Rng::with_seed(1));
    let mut signs = Vec::new();
    for _ in 0..300 {
        let value = if random.bool() { f64::from(random.i8(-4..=4)) / 4.0 } else { random.f64() * 2.0 - 1.0 };
        match random.usize(..3) {
            0 if signs.len() < 6 => signs.push(engine.insert(Sign(value))),
            1 if !signs.is_empty() => engine.replace(signs[random.usize(..signs.len())], Sign(value))?,
            2 if !signs.is_empty() => engine.retract(signs.swap_remove(random.usize(..signs.len())))?,
            _ => {}
        }
        let present: Vec<f64> = engine.facts::<Sign>().map(|sign| sign.0).collect();
        let (belief, centre) = conclusions(&mut engine)?;
        assert_eq!((belief, centre), afresh(present.iter().copied().rev())?);
        let Some(Belief(any, net, odds)) = belief else { continue };
        let pairwise = |a: f64, &b: &f64| match a * b < 0.0 {
            true => (a + b) / (1.0 - a.abs().min(b.abs())),
            false => a + b - a * b.abs(),
        };
        assert!((net.get() - present.iter().fold(0.0, pairwise)).abs() < 1e-9, "{present:?}: {net}");
        assert!(((!any).get() - present.iter().map(|sign| 1.0 - sign.abs()).product::<f64>()).abs() < 1e-12);
        assert!((odds.get() - present.iter().map(|sign| 1.0 + sign).product::<f64>()).abs() < 1e-11);
    }
    Ok(())
}

#[test]
fn withdrawing_one_sign_does_not_go_over_the_others() -> Result<(), Error> {
    let mut engine = Engine::<Weigh>::default();
    let first = engine.insert(Sign(0.5));
    engine.extend((1..2000).map(|n| Sign(f64::from(n) / 1e7)));
    engine.run()?;
    let before = engine.stats().work;
    engine.retract(first)?;
    engine.run()?;
    assert!(engine.stats().work - before < 200, "{}", engine.stats().work - before);
    Ok(())
}

#[test]
fn the_most_plausible_match_fires_first_as_the_facts_then_stand() -> Result<(), Error> {
    let mut engine = Engine::<Weigh>::default();
    let short = engine.insert(Suspect("short", 150.0));
    engine.extend([Suspect("middling", 170.0), Suspect("a hair taller", 170.000_000_001), Suspect("giant", 210.0)]);
    engine.step()?;
    engine.replace(short, Suspect("measured again", 180.0))?;
    engine.run()?;
    assert_eq!(engine.state().order, ["giant", "measured again", "a hair taller", "middling"]);
    Ok(())
}
