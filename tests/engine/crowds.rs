//! Rules over more facts than the oracle's sequences have, beside the same rules unoptimised.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact, Clone)]
struct Road(u32, u32);

#[derive(Fact, Clone)]
struct Van {
    town: u32,
    load: u32,
}

#[derive(Fact, Clone)]
struct Parcel {
    town: u32,
    due: u64,
}

#[derive(Fact, Clone)]
struct Shift(u32);

/// There is never one of these. Their rules only make a rule set large.
#[derive(Fact, Clone)]
struct Ballast(u32, u32);

/// Defines the rules, and gives their firings and answers over a seeded series of changes.
macro_rules! history {
    ($seed:expr, $(#[$attribute:meta])* $(after $($idle:literal $name:ident)*)?) => {{
        rules! {
            #[derive(Clone, Default)]
            $(#[$attribute])*
            struct Depot(Vec<(&'static str, [u64; 3])>);

            $($(rule $name { Ballast(a, $idle), Ballast(b, a), Ballast(c, b), Ballast(d, c), Ballast(e, d) if e != a + $idle => {} })*)?
            #[allow(scanning_join)]
            rule rivals { Van { town: a, load }, Van { town: b } if a * 7 == b + 1 => self.note("rivals", [a, b, load]) }
            rule heavier { Van { town: 0, load }, Van { town: 0, load: more } if more > load => self.note("heavier", [load, more, 0]) }
            rule reach { Van { town: a, load: 0 }, Road(a, b), Road(b, c), Parcel { town: c, due: _due } => self.note("reach", [a, b, c]) }
            rule roster { Shift(shift), Van { town, load: 1 }, Road(town, to) => self.note("roster", [shift, town, to]) }
            rule lightest { Van { town, load }, not Van { town, load: < load } => self.note("lightest", [town, load, 0]) }
            rule late {
                parcel @ Parcel { town, due }, not Van { town }, after due => {
                    self.0.push(("late", [town.into(), due, now!()]));
                    if town % 2 == 0 { retract!(parcel) }
                }
            }
            rule soon { Van { town, load: 2 }, Parcel { town, due }, during due..due + 9 => self.0.push(("soon", [town.into(), due, now!()])) }

            query stranded(by: u64) -> Vec<u32> { Parcel { town, due: < by }, not Van { town } => town }
            query next_stop(load: u32) -> Option<u32> { Van { town, load }, Road(town, to) => to }
        }
        impl Depot {
            fn note(&mut self, rule: &'static str, values: [u32; 3]) {
                self.0.push((rule, values.map(u64::from)));
            }
        }

        let (mut engine, mut dice) = (Engine::<Depot>::default(), fastrand::Rng::with_seed($seed));
        let (mut roads, mut vans, mut parcels, mut answers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (shift, towns, mut now) = (engine.insert(Shift(0)), dice.u32(8..60), 0);
        for step in 0..900 {
            let (road, van) = (Road(dice.u32(..towns), dice.u32(..4)), Van { town: dice.u32(..towns), load: dice.u32(..9) });
            let parcel = Parcel { town: dice.u32(..towns), due: now + dice.u64(..40) };
            match dice.u32(..20) {
                0..3 => roads.push(engine.insert(road)),
                3..6 => vans.push(engine.insert(van)),
                6 => parcels.push(engine.insert(parcel)),
                7 if !roads.is_empty() => _ = engine.retract(roads.swap_remove(dice.usize(..roads.len()))),
                8 | 9 if !vans.is_empty() => _ = engine.retract(vans.swap_remove(dice.usize(..vans.len()))),
                10 if !vans.is_empty() => _ = engine.replace(vans[dice.usize(..vans.len())], van),
                11..14 if !parcels.is_empty() => _ = engine.replace(parcels[dice.usize(..parcels.len())], parcel),
                14 => _ = engine.replace(shift, Shift(step)),
                15 => engine = engine.clone(),
                16 | 17 => {
                    let view = engine.query().unwrap();
                    let mut stranded = view.stranded(now + 10);
                    stranded.sort_unstable();
                    answers.push((stranded, view.next_stop(step % 9)));
                }
                18 => (0..dice.u32(..6)).for_each(|_| _ = engine.step().unwrap()),
                _ => {
                    now += dice.u64(..5);
                    engine.run_until(now).unwrap();
                }
            }
        }
        (engine.into_state().0, answers)
    }};
}

#[test]
fn self_joins_chains_timers_and_queries_do_as_they_do_unoptimised() {
    let mut rules = std::collections::BTreeSet::new();
    for seed in 0..20 {
        let (fired, answers) = history!(seed,);
        rules.extend(fired.iter().map(|&(rule, _)| rule));
        assert!((fired, answers) == history!(seed, #[unoptimised]), "seed {seed}");
    }
    assert_eq!(rules.len(), 7);
}

#[test]
fn loops_that_are_not_specialised_do_the_same() {
    for seed in 0..5 {
        let large = history!(seed, after 1 a 2 b 3 c 4 d 5 e 6 f 7 g 8 h 9 i 10 j 11 k);
        assert!(large == history!(seed,), "seed {seed}");
    }
}
