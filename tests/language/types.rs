//! The types that fields commonly have, in tests, joins, keys and groups.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};

use rete_runtime::{Engine, Fact, rules};
use rust_decimal::Decimal;

use crate::support::Log;

#[test]
fn decimals_are_equal_whatever_their_scale() {
    #[derive(Fact)]
    struct Invoice(Decimal);
    #[derive(Fact)]
    struct Payment(Decimal);
    #[derive(Fact)]
    struct Band {
        #[fact(key)]
        from: Decimal,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule free { Invoice(== Decimal::ZERO) => self.log.say("free") }
        rule settled { Invoice(amount), Payment(amount) => self.log.say(format!("paid {amount}")) }
        rule band {
            Invoice(amount @ > Decimal::ONE),
            highest(from) over Band { from } if from <= amount,
            => self.log.say(format!("{amount} from {from}"))
        }
        rule sizes { let n = count() over Payment(amount) by amount => self.log.say(format!("{amount}×{n}")) }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([Decimal::new(0, 2), Decimal::new(250, 2)].map(Invoice));
    engine.extend([Decimal::new(25, 1), Decimal::new(2500, 3)].map(Payment));
    engine.extend([Decimal::ONE, Decimal::new(20, 1), Decimal::new(10, 1), Decimal::TEN].map(|from| Band { from }));
    assert_eq!(run!(engine), "free, paid 2.50, paid 2.50, 2.50 from 2.0, 2.5×2");
    assert_eq!(engine.count::<Band>(), 3);
}

#[test]
fn durations_and_instants_are_compared_and_ranked() {
    const LIMIT: Duration = Duration::from_secs(5);
    #[derive(Fact)]
    struct Call {
        began: Instant,
        length: Duration,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule missed { Call { length: Duration::ZERO } => self.log.say("missed") }
        rule long { Call { length: length @ > LIMIT } => self.log.say(format!("long {length:?}")) }
        rule overlap {
            Call { began, length },
            Call { began: other } if other > began && other < began + length,
            => self.log.say(format!("overlap after {:?}", other - began))
        }
        rule gap {
            Call { began },
            let last: Instant = max(earlier) over Call { began: earlier @ < began },
            => self.log.say(format!("gap {:?}", began - last))
        }
    }
    let (mut engine, start) = (Engine::<Rules>::default(), Instant::now());
    let call = |(at, length)| Call { began: start + Duration::from_secs(at), length: Duration::from_secs(length) };
    engine.extend([(0, 6), (4, 0), (9, 5)].map(call));
    assert_eq!(run!(engine), "missed, long 6s, overlap after 4s, gap 4s, gap 5s");
}

#[test]
fn shared_data_is_read_in_place() {
    #[derive(PartialEq)]
    struct Tariff {
        rates: HashMap<String, u32>,
        banned: Vec<String>,
    }
    #[derive(Fact)]
    struct Config(Arc<Tariff>);
    #[derive(Fact)]
    struct Parcel {
        to: Arc<str>,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule rate { Parcel { to }, Config(tariff), let Some(rate) = tariff.rates.get(&**to) => self.log.say(rate + 1) }
        rule banned { Config(tariff), for to in &tariff.banned, Parcel { to } => self.log.say(format!("no {to}")) }
    }
    let tariff = |rate| Arc::new(Tariff { rates: HashMap::from([("se".into(), rate)]), banned: vec!["xx".into()] });
    let (mut engine, shared) = (Engine::<Rules>::default(), tariff(4));
    let config = engine.insert(Config(shared.clone()));
    engine.extend(["se", "xx"].map(|to| Parcel { to: to.into() }));
    assert_eq!((run!(engine).as_str(), Arc::strong_count(&shared)), ("5, no xx", 2));
    engine.replace(config, Config(tariff(4))).unwrap();
    assert_eq!(run!(engine), "");
    engine.replace(config, Config(tariff(6))).unwrap();
    assert_eq!(run!(engine), "7, no xx");
}

#[test]
fn options_tuples_and_collections_are_values_like_any_other() {
    #[derive(Debug, Clone, PartialEq, Eq, Hash)]
    enum Owner {
        Nobody,
        Team(String),
    }
    #[derive(Fact)]
    struct Task {
        id: u128,
        parent: Option<u128>,
        place: (i8, i8),
        tags: BTreeSet<&'static str>,
        owner: Owner,
    }
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule root { Task { id, parent: == None } => self.log.say(format!("root {id}")) }
        rule child { Task { id }, Task { id: child, parent: Some(id) } => self.log.say(format!("{id}>{child}")) }
        rule leaf { Task { id }, not Task { parent: == Some(id) } => self.log.say(format!("leaf {id}")) }
        rule beside { Task { id, place: (x, y) }, exists Task { place: == (x + 1, y) } => self.log.say(format!("{id} left")) }
        rule alike { Task { id, tags }, Task { id: > id, tags } if tags.contains("a") => self.log.say(format!("{tags:?}")) }
        rule owned {
            let ids: Vec<u128> = collect(id) over Task { id, owner, owner: != Owner::Nobody } by owner,
            => self.log.say(format!("{owner:?} {ids:?}"))
        }
        rule adopt {
            task @ Task { owner: Owner::Nobody, parent: Some(id) },
            Task { id, owner },
            => { let owner = owner.clone(); modify!(task { owner }) }
        }
    }
    let task = |id, parent, x, owner| Task { id, parent, place: (x, 0), tags: BTreeSet::from(["a"]), owner };
    let mut engine = Engine::<Rules>::default();
    engine.extend([task(1, None, -1, Owner::Team("x".into())), task(2, Some(1), 0, Owner::Nobody)]);
    assert_eq!(run!(engine), r#"root 1, 1>2, leaf 2, 1 left, {"a"}, Team("x") [1], Team("x") [1, 2]"#);
}

#[test]
fn a_number_with_no_written_type_takes_that_of_the_field() {
    #[derive(Fact)]
    struct Reading(u64, f32);
    rules! {
        #[derive(Default)]
        struct Rules { log: Log }
        rule gaps { for hour in 1..=3, not Reading(hour, _) => self.log.say(format!("no {hour}")) }
        rule counts { for hour in [2, 3], let n = count() over Reading(hour, _) => self.log.say(n) }
        rule above { let limit = 0.5, Reading(hour, > limit) => self.log.say(format!("above {hour}")) }
        rule large { Reading(> 1 << 40, <= 1.0 / 4.0) => self.log.say("large") }
    }
    let mut engine = Engine::<Rules>::default();
    engine.extend([Reading(2, 0.75), Reading(1 << 41, 0.25)]);
    assert_eq!(run!(engine), "no 1, no 3, 1, 0, above 2, large");
}
