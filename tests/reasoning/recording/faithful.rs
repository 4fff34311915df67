//! A recording shows what an engine that is not recorded holds, and does not change what fires.

use rete_runtime::{Engine, Error, Fact, rules};
use serde_json::Value;

use super::{Shown, index, list, replay};

#[derive(Fact, Debug, Clone, Copy)]
#[fact(set)]
struct Link(u8, u8);

#[derive(Fact, Debug, Clone, Copy)]
#[fact(set)]
struct Reach(u8, u8);

#[derive(Fact, Debug, Clone, Copy)]
#[fact(set)]
struct Busy(usize);

#[derive(Fact, Debug, Clone, Copy)]
struct Parcel {
    at: u8,
    hops: u8,
}

rules! {
    #[derive(Clone)]
    struct Post;

    rule direct { Link(from, to) => infer Reach(from, to) }
    rule onward { Reach(from, via), Link(via, to) => infer Reach(from, to) }
    rule busy { let parcels = count() over Parcel { .. }, if parcels > 1 => infer Busy(parcels) }

    rule deliver { parcel @ Parcel { at: 0 } => retract!(parcel) }
    #[repeat]
    rule forward {
        parcel @ Parcel { at, hops, hops: < 3 }, Link(at, to) => modify!(parcel { at: to, hops: hops + 1 })
    }
    rule unrelated_parts { Parcel { hops: 3 }, Link(_, _) => {} }
    rule close_loop { link @ Link(at, at) => { retract!(link); insert!(Reach(at, 0)); } }
    rule send { Link(at, 1), after 5 => insert!(Parcel { at, hops: 0 }) }
}

fn memory(engine: &Engine<Post>) -> Vec<String> {
    let mut texts: Vec<String> = engine.facts::<Link>().map(|fact| format!("{fact:?}")).collect();
    texts.extend(engine.facts::<Reach>().map(|fact| format!("{fact:?}")));
    texts.extend(engine.facts::<Busy>().map(|fact| format!("{fact:?}")));
    texts.extend(engine.facts::<Parcel>().map(|fact| format!("{fact:?}")));
    texts.sort();
    texts
}

/// Makes one random change or firing, and settles.
fn act(engine: &mut Engine<Post>, random: &mut fastrand::Rng) -> Result<(), Error> {
    let (a, b) = (random.u8(..5), random.u8(..5));
    match random.u8(..40) {
        0..8 => _ = engine.insert(Link(a, b)),
        8..12 => _ = engine.insert(Parcel { at: a, hops: b.min(3) }),
        12..14 => _ = engine.insert(Reach(a, b)),
        14..22 => engine.find::<Link>(&Link(a, b)).map_or(Ok(()), |link| engine.retract(link))?,
        // One that is only inferred stays.
        22..26 => _ = engine.find::<Reach>(&Reach(a, b)).map(|reach| engine.retract(reach)),
        26 if a == 0 => engine.reset(),
        27 if a == 0 => engine.disable(Post::ONWARD),
        28 => engine.enable(Post::ONWARD),
        29 => _ = engine.run_until(engine.now() + 3)?,
        _ => _ = engine.step()?,
    }
    engine.next_deadline().map(drop)
}

/// Whether a fact's reasons are all there, and lead down to facts that are not inferred.
fn is_founded(shown: &Shown, fact: usize, depth: usize) -> bool {
    let holds = |premise: &Value| !premise.is_number() || is_founded(shown, index(premise), depth + 1);
    depth <= shown.memory.len() && shown.memory.get(&fact).is_some_and(|it| list(&it["premises"]).iter().all(holds))
}

#[test]
fn each_step_has_the_memory_agenda_and_reasons_of_an_engine_that_is_not_recorded() -> Result<(), Error> {
    for seed in 0..12 {
        let (mut plain, mut recorded) = (Engine::new(Post), Engine::new(Post));
        let mut randoms = [(); 2].map(|()| fastrand::Rng::with_seed(seed));
        let mut expected = Vec::new();
        for call in 0..130 {
            if call == 10 {
                recorded.start_recording();
            }
            act(&mut plain, &mut randoms[0])?;
            act(&mut recorded, &mut randoms[1])?;
            let agenda: Vec<String> = plain.clone().agenda()?.iter().take(11).map(ToString::to_string).collect();
            expected.extend((call >= 10).then(|| (memory(&plain), agenda)));
            assert_eq!((memory(&recorded), recorded.stats().firings), (memory(&plain), plain.stats().firings));
        }
        let steps = replay(&recorded.finish_recording().unwrap());
        for shown in &steps {
            assert!(shown.memory.keys().all(|&fact| is_founded(shown, fact, 0)), "seed {seed}: {shown:#?}");
        }
        // A call that changes nothing makes no step, and `run_until` can make many.
        expected.dedup();
        let mut found = steps.into_iter().map(|shown| {
            let mut texts: Vec<_> = shown.memory.values().map(|it| it["text"].as_str().unwrap().to_owned()).collect();
            texts.sort();
            (texts, shown.agenda)
        });
        for state in expected {
            assert!(found.any(|shown| shown == state), "seed {seed}: no step shows {state:?}");
        }
    }
    Ok(())
}

#[test]
fn a_fact_says_who_wrote_it() -> Result<(), Error> {
    let mut engine = Engine::new(Post);
    engine.extend([Link(3, 3), Link(4, 4)]);
    engine.step()?;
    engine.start_recording();
    engine.insert(Link(2, 0));
    engine.insert(Parcel { at: 2, hops: 0 });
    engine.run()?;
    let steps = replay(&engine.finish_recording().unwrap());
    let how = |step: usize, text: &str| {
        steps[step].memory.values().find(|it| it["text"] == text).map_or("absent", |it| it["how"].as_str().unwrap())
    };
    assert!(steps.iter().filter_map(|shown| shown.fired.as_deref()).eq(["forward", "deliver", "close_loop"]));
    assert_eq!([how(0, "Link(2, 0)"), how(0, "Reach(2, 0)"), how(0, "Reach(3, 0)")], ["stated", "inferred", "earlier"]);
    assert_eq!([1, 2].map(|step| how(step, "Parcel { at: 0, hops: 1 }")), ["modified", "absent"]);
    assert_eq!([how(2, "Reach(4, 0)"), how(3, "Reach(4, 0)"), how(3, "Reach(4, 4)")], ["absent", "inserted", "absent"]);
    assert!(engine.finish_recording().is_none());
    Ok(())
}
