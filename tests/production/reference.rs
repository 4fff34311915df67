//! Clones share reference data, so that a request costs the same however much of it there is.

use std::thread;

use rete_runtime::{Engine, Fact, RuleSet, rules};

#[derive(Fact, Clone, Debug)]
struct Zip {
    #[fact(key)]
    code: u32,
    region: u32,
    floods: bool,
}

#[derive(Fact, Clone, Debug)]
struct Band {
    from: u32,
    to: u32,
    percent: u32,
}

#[derive(Fact, Clone, Debug)]
struct Request {
    zip: u32,
    region: u32,
}

#[derive(Fact, Clone, Debug)]
struct Pricing;

#[derive(Fact, Clone, Debug)]
#[fact(set)]
struct Region(u32);

rules! {
    #[derive(Clone, Default)]
    struct Quotes { log: Vec<String> }
    reference Zip, Band;

    rule region { Request { zip }, Zip { code: zip, region } => infer Region(region) }
    rule backwards { Zip { code, floods: false }, Request { zip: code } => self.log.push("dry".into()) }
    rule phased { Pricing, Zip { code, region }, Request { zip: code } => self.log.push(format!("region {region}")) }
    rule unknown { Request { zip }, not Zip { code: zip } => self.log.push("unknown".into()) }
    rule floods { Request { region }, Zip { code, region, floods: true } => self.log.push(format!("{code} floods")) }
    rule band { Request { zip }, Band { from: <= zip, to: > zip, percent } => self.log.push(format!("{percent}%")) }
    rule last { Request { zip }, not Band { from: > zip } => self.log.push("last".into()) }
    rule nearest { Request { zip }, highest(from) over Band { from } if from <= zip => self.log.push(format!("from {from}")) }
    rule count { Request { zip }, let n = count() over Zip { code: zip } => self.log.push(format!("{n} found")) }
    rule chain { Request { zip }, Zip { code: zip, region }, Band { from: region, to } => self.log.push(format!("to {to}")) }
    rule retired { Request { region }, Zip { region, code: 0..=60_000 } => self.log.push("retired".into()) }
    rule flood { Request { zip: 13 }, zip @ Zip { code: 13 } => modify!(zip { floods: true }) }
    query region_of(code: u32) -> Option<u32> { Zip { code, region } => region }
}

fn loaded(size: u32) -> Engine<Quotes> {
    let mut engine = Engine::new(Quotes::default());
    engine.disable(Quotes::RETIRED);
    engine.extend((0..size).map(|code| Zip { code, region: code % 2 * 10, floods: code == 4 }));
    engine.extend((0..size).map(|at| Band { from: at * 10, to: at * 10 + 10, percent: at % 7 }));
    engine.run().unwrap();
    engine
}

fn quote(engine: &mut Engine<Quotes>, zip: u32) -> Vec<String> {
    engine.insert(Pricing);
    engine.insert(Request { zip, region: 0 });
    engine.run().unwrap();
    _ = engine.query().unwrap().region_of(zip);
    std::mem::take(&mut engine.state_mut().log)
}

/// The bytes and the work that a clone and its request take.
fn cost(base: &Engine<Quotes>, zip: u32) -> (u64, u64) {
    let mut work = 0;
    let allocated = allocation_counter::measure(|| {
        let mut engine = base.clone();
        quote(&mut engine, zip);
        work = engine.stats().work - base.stats().work;
    });
    (allocated.bytes_total, work)
}

#[test]
fn a_clone_and_its_request_cost_nothing_for_each_fact() {
    let (small, mut large) = (loaded(50), loaded(5_000));
    assert_eq!(quote(&mut large.clone(), 21), ["dry", "region 10", "4 floods", "2%", "from 20", "1 found", "to 20"]);
    assert_eq!(quote(&mut large.clone(), 70_000), ["unknown", "4 floods", "last", "from 49990", "0 found"]);
    let is_flat = |large: &Engine<Quotes>| {
        for (here, there) in [(49, 4_999), (70_000, 70_000)] {
            let (small, large) = (cost(&small, here), cost(large, there));
            assert!(large.0 < 2 * small.0 && large.1 < 2 * small.1, "{small:?} and {large:?}");
        }
    };
    is_flat(&large);

    // After a small change, the first clone sorts for all.
    large.extend((0..500).map(|at| Band { from: 1 + at * 10, to: 0, percent: 0 }));
    large.run().unwrap();
    cost(&large, 70_000);
    is_flat(&large);
}

#[test]
fn the_first_clone_is_as_cheap_as_later_ones() {
    let base = loaded(2_000);
    let (first, later) = (cost(&base, 21), cost(&base, 21));
    assert!(first.0 < later.0 + 100 && first.1 == later.1, "{first:?} and {later:?}");
}

#[test]
fn a_change_shows_only_in_the_engine_that_makes_it_and_copies_only_its_type() {
    let mut base = loaded(1_000);
    let (mut early, mut flooded, mut tenant) = (base.clone(), base.clone(), base.clone());
    let is_shared = |a: &Engine<Quotes>, b: &Engine<Quotes>| {
        (
            std::ptr::eq(a.facts::<Zip>().next().unwrap(), b.facts().next().unwrap()),
            std::ptr::eq(a.facts::<Band>().next().unwrap(), b.facts().next().unwrap()),
        )
    };
    quote(&mut flooded, 13);
    assert_eq!((is_shared(&base, &early), is_shared(&base, &flooded)), ((true, true), (false, true)));

    base.retract(base.find::<Zip>(&13).unwrap()).unwrap();
    let (band, _) = base.entries::<Band>().nth(1).unwrap();
    base.retract(band).unwrap();
    let mut late = base.clone();
    assert_eq!(quote(&mut late, 13), ["unknown", "4 floods", "from 0", "0 found"]);
    assert_eq!(quote(&mut early, 15), ["dry", "region 10", "4 floods", "1%", "from 10", "1 found", "to 20"]);
    base.reset();
    tenant.enable(Quotes::rule("retired").unwrap());
    assert_eq!(quote(&mut tenant, 13).iter().filter(|line| *line == "retired").count(), 500);
    assert_eq!((base.count::<Zip>(), early.count::<Zip>()), (0, 1_000));
}

#[test]
fn threads_clone_one_engine_at_once() {
    let base = &loaded(500);
    thread::scope(|scope| {
        for zip in 20..24 {
            scope.spawn(move || assert!(quote(&mut base.clone(), zip).contains(&"2%".to_owned())));
        }
    });
}
