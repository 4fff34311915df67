//! A restored engine goes on as the saved one would have.

use rete_runtime::{Engine, ErrorKind, Fact, Handle, Limits, rules};

use super::{
    FORMATS, Format,
    shop::{self, Order, Phase, Shop},
};

#[test]
fn restoring_after_every_call_changes_nothing() {
    for (seed, format) in (0..12).zip(FORMATS.into_iter().cycle()) {
        let (mut steady, mut restored) = (Engine::new(Shop::default()), Engine::new(Shop::default()));
        for step in 0..50 {
            shop::act(&mut steady, seed, step);
            shop::act(&mut restored, seed, step);
            assert_eq!(restored.state().log, steady.state().log, "seed {seed}, step {step}");
            let state = restored.state().clone();
            restored = format.reopen(&mut restored, state);
        }
        assert_eq!(shop::outcome(restored), shop::outcome(steady), "seed {seed}");
    }
}

#[test]
fn handles_stay_valid_or_stale_and_can_be_saved() {
    for format in FORMATS {
        let mut engine = Engine::new(Shop::default());
        let [gone, kept] = [Phase(1), Phase(2)].map(|phase| engine.insert(phase));
        engine.retract(gone).unwrap();
        let saved = serde_json::to_string(&[gone, kept]).unwrap();
        let mut engine = format.reopen(&mut engine, Shop::default());
        let [gone, kept]: [Handle<Phase>; 2] = serde_json::from_str(&saved).unwrap();
        let new = engine.insert(Phase(3));
        assert!(engine.get(gone).is_none() && kept < new);
        assert_eq!(engine.take(kept).unwrap().0, 2);
    }
}

#[test]
fn settings_the_clock_and_unreported_changes_are_kept() {
    for format in FORMATS {
        let mut engine = Engine::new(Shop::default());
        engine.set_limits(Limits { firings: 1, firings_per_fact: 0, ..Limits::default() });
        engine.disable(Shop::AUDIT);
        engine.run_until(u64::MAX).unwrap();
        let gone = engine.insert(Phase(1));
        engine.changes::<Phase>().unwrap();
        engine.retract(gone).unwrap();
        let mut engine = format.reopen(&mut engine, Shop::default());
        assert_eq!((engine.now(), engine.changes::<Phase>().unwrap().removed), (u64::MAX, vec![gone]));
        engine.insert(order(1, 0, 0));
        engine.focus(Shop::AUDIT);
        assert!(matches!(engine.run().unwrap_err().kind(), ErrorKind::FiringLimit(1)));
        engine.assert_not_fired(Shop::CHECK);
    }
}

fn order(id: u32, customer: u32, total: u32) -> Order {
    Order { id, customer, total, tags: Vec::new(), at: 0 }
}

#[test]
fn once_marks_keep_to_their_groups_when_those_share_an_oldest_member() {
    rules! {
        #[derive(Default)]
        struct Marks(Vec<String>);
        #[once]
        rule by_customer { let n = count() over Order { customer } by customer => self.0.push(format!("{customer}: {n}")) }
        #[once]
        rule by_total { let n = count() over Order { total } by total => self.0.push(format!("{total}: {n}")) }
        #[once]
        rule above {
            Phase(floor),
            let n = count() over Order { customer, total: > floor } by customer,
            => self.0.push(format!("{customer} above {floor}: {n}"))
        }
        #[once]
        rule nested {
            Phase(floor),
            highest(n) over { let n = count() over Order { customer, total: > floor } by customer },
            => self.0.push(format!("{customer} most above {floor}"))
        }
    }
    for format in FORMATS {
        let mut engine = Engine::new(Marks::default());
        engine.extend([Phase(1), Phase(2)]);
        engine.insert(order(1, 7, 9));
        assert_eq!(engine.run().unwrap().fired, 6);
        engine.insert(order(2, 7, 9));
        let mut engine = format.reopen(&mut engine, Marks::default());
        engine.run().unwrap();
        assert_eq!(engine.state().0, [""; 0]);
    }
}

#[test]
fn the_optimisations_leave_no_trace() {
    macro_rules! pairs {
        ($(#[$attribute:meta])* $name:ident) => {
            rules! {
                $(#[$attribute])*
                struct $name(Vec<(u32, u32)>);
                rule pair { Phase(phase), Order { id } => self.0.push((phase, id)) }
            }
        };
    }
    pairs!(Fast);
    pairs!(
        #[unoptimised]
        Plain
    );
    let mut engine = Engine::new(Fast(Vec::new()));
    engine.extend([1, 2].map(Phase));
    engine.extend([1, 2, 3].map(|id| order(id, 0, 0)));
    engine.run_for(2).unwrap();
    let mut engine = FORMATS[1].reopen(&mut engine, Plain(Vec::new()));
    engine.run_for(2).unwrap();
    assert_eq!(engine.state().0, [(1, 3), (2, 1)]);
    let mut engine = FORMATS[1].reopen(&mut engine, Fast(Vec::new()));
    engine.run().unwrap();
    assert_eq!(engine.state().0, [(2, 2), (2, 3)]);
}

#[test]
fn a_once_match_that_has_gone_on_to_another_branch_gets_no_mark_from_a_restore() {
    #[derive(Fact, Clone, serde::Serialize, serde::Deserialize)]
    struct Parcel(u32);
    #[derive(Fact, serde::Serialize, serde::Deserialize)]
    struct Van;
    rules! {
        struct Depot;
        #[once]
        rule send {
            either { Parcel(1) } or { Parcel(_), let vans = count() over Van, if vans < 9, either { not Van } or { exists Van } },
            => {}
        }
    }
    let mut engine = Engine::new(Depot);
    let parcel = engine.insert(Parcel(1));
    assert_eq!(engine.run().unwrap().fired, 1);
    engine.replace(parcel, Parcel(2)).unwrap();
    assert_eq!(engine.run().unwrap().fired, 0);
    let restored = Format::Json.reopen(&mut engine, Depot);
    let fired = [engine, restored].map(|mut engine| {
        engine.insert(Van);
        engine.run().unwrap().fired
    });
    assert_eq!(fired[0], fired[1]);
}
