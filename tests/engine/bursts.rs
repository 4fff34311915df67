//! Rules that fire only some of very many matches, and so are matched lazily, beside the same rules unoptimised.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact, Clone, Copy)]
struct Job(u32, u32);

#[derive(Fact, Clone, Copy)]
struct Crew(u32, u32);

#[derive(Fact, Clone, Copy)]
struct Site(u32, u32);

/// Its sign changes and its value does not.
#[derive(Fact, Clone, Copy)]
struct Tilt(f64);

/// Defines the rules, and gives the firings of one of them over a seeded series of bursts and changes.
macro_rules! history {
    ($seed:expr, $(#[$attribute:meta])*) => {{
        rules! {
            #[derive(Clone, Default)]
            $(#[$attribute])*
            struct Yard(Vec<[u32; 3]>);

            rule pair { job @ Job(0, a), crew @ Crew(0, b) => if self.note([a, b, 0]) { retract!(job); retract!(crew) } }
            rule parts { job @ Job(kind, a), Crew(kind, b), if a % 7 == b % 7, Site(0, c), Site(1, c) => if self.note([a, b, c]) { retract!(job) } }
            rule level { Tilt(angle) if angle.abs() < 1.0, Crew(kind, a), site @ Site(kind, b) => if self.note([a, b, 0]) { retract!(site) } }
            rule free { site @ Site(kind, a), Job(kind, b), not Crew(1, b) => if self.note([a, b, 0]) { retract!(site) } }
            rule chain { crew @ Crew(kind, a), Job(kind, b), Site(1, b) => if self.note([a, b, 0]) { retract!(crew) } }
            rule book { Job(kind, a), Crew(kind, b), not Site(0, a), not Site(1, b) => if self.note([a, b, 0]) { insert!(Site(a % 2, [a, b][a as usize % 2])) } }
            rule best { job @ Job(kind, a), not Site(0, a), Crew(kind, b), not Crew(kind, < b) => if self.note([a, b, 0]) { retract!(job) } }
            rule apart { Job(0, a), not Site(0, a), crew @ Crew(0, b), not Site(1, b) => if self.note([a, b, 0]) { retract!(crew) } }
            #[salience(b as i64)]
            rule urgent { job @ Job(kind, a), Crew(kind, b) => if self.note([a, b, 0]) { retract!(job) } }
        }
        impl Yard {
            /// Gives whether the firing uses up its facts.
            fn note(&mut self, values: [u32; 3]) -> bool {
                self.0.push(values);
                self.0.len().is_multiple_of(5)
            }
        }

        let (mut engine, mut dice) = (Engine::<Yard>::default(), fastrand::Rng::with_seed($seed));
        let rules = [Yard::PAIR, Yard::PARTS, Yard::LEVEL, Yard::FREE, Yard::CHAIN, Yard::BOOK, Yard::BEST, Yard::APART, Yard::URGENT];
        let (chosen, tilt) = (rules[$seed as usize % rules.len()], engine.insert(Tilt(0.0)));
        rules.into_iter().filter(|&rule| rule != chosen).for_each(|rule| engine.disable(rule));
        for _ in 0..70 {
            let count = [1, 3, 60][dice.usize(..3)];
            let values = Vec::from_iter((0..count).map(|_| (u32::from(dice.u32(..5) == 0), dice.u32(..30))));
            match dice.u32(..17) {
                0 | 1 if engine.count::<Job>() < 80 => engine.extend(values.iter().map(|&(kind, id)| Job(kind, id))),
                2 | 3 if engine.count::<Crew>() < 80 => engine.extend(values.iter().map(|&(kind, id)| Crew(kind, id))),
                4 | 5 if engine.count::<Site>() < 80 => engine.extend(values.iter().map(|&(kind, id)| Site(kind, id))),
                6 => _ = engine.modify(tilt, |tilt| tilt.0 = -tilt.0).unwrap(),
                7 => engine = engine.clone(),
                8 | 9 => {
                    let sites = Vec::from_iter(engine.entries::<Site>().map(|(site, _)| site).filter(|_| dice.bool()));
                    sites.into_iter().for_each(|site| engine.retract(site).unwrap());
                }
                10 => {
                    let crew = dice.choice(Vec::from_iter(engine.entries::<Crew>().map(|(crew, _)| crew)));
                    crew.into_iter().for_each(|crew| engine.modify(crew, |crew| crew.1 = values[0].1).unwrap());
                }
                11 => engine.disable(chosen),
                12 | 13 => engine.enable(chosen),
                _ => _ = engine.run_for(dice.u64(1..20)).unwrap(),
            }
        }
        engine.enable(chosen);
        engine.run().unwrap();
        engine.into_state().0
    }};
}

macro_rules! check {
    ($($strategy:tt)*) => {
        let mut firings = [0; 9];
        for seed in 0..27 {
            let fired = history!(seed, #[strategy($($strategy)*)]);
            firings[seed as usize % 9] += fired.len();
            assert!(fired == history!(seed, #[strategy($($strategy)*)] #[unoptimised]), "seed {seed}");
        }
        assert!(firings.iter().all(|&count| count > 100), "{firings:?}");
    };
}

#[test]
fn they_fire_alike_in_rule_order() {
    check!(order);
}

#[test]
fn they_fire_alike_under_lex() {
    check!(lex);
}

#[test]
fn they_fire_alike_under_depth() {
    check!(depth, recency);
}
