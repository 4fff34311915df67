//! Negation and aggregates see only finished inference, and so do actions.

use rete_runtime::{Engine, Fact, rules};

use crate::sorted;

#[derive(Fact, Clone)]
struct User {
    id: u32,
    trusted: bool,
}
#[derive(Fact, Clone)]
struct Vouches(u32, u32);
#[derive(Fact)]
#[fact(set)]
struct Allowed {
    id: u32,
}

#[test]
fn an_action_never_sees_a_passing_state() {
    rules! {
        struct RefuseFirst(Vec<u32>);
        rule refuse { User { id }, not Allowed { id } => self.0.push(id) }
        rule allow { User { id, trusted: true } => infer Allowed { id } }
    }
    rules! {
        struct AllowFirst(Vec<u32>);
        rule allow { User { id, trusted: true } => infer Allowed { id } }
        rule refuse { User { id }, not Allowed { id } => self.0.push(id) }
    }
    let users = [User { id: 1, trusted: true }, User { id: 2, trusted: false }];
    let (mut first, mut second) = (Engine::new(RefuseFirst(Vec::new())), Engine::new(AllowFirst(Vec::new())));
    first.extend(users.clone());
    second.extend(users);
    first.run().unwrap();
    second.run().unwrap();
    assert_eq!((first.into_state().0, second.into_state().0), (vec![2], vec![2]));
}

#[test]
fn inference_finishes_between_one_action_and_the_next() {
    rules! {
        struct Club(Vec<usize>);
        rule census { let members = count() over Allowed {} => self.0.push(members) }
        rule trust { user @ User { trusted: false } => modify!(user { trusted: true }) }
        rule allow { User { id, trusted: true } => infer Allowed { id } }
        rule vouch { Allowed { id }, Vouches(id, friend) => infer Allowed { id: friend } }
    }
    let mut engine = Engine::new(Club(Vec::new()));
    engine.extend([1, 10].map(|id| User { id, trusted: false }));
    engine.extend([Vouches(1, 2), Vouches(2, 3), Vouches(10, 11)]);
    engine.run().unwrap();
    assert_eq!(engine.state().0, [0, 3, 5]);
}

#[derive(Fact)]
#[fact(set)]
struct Outsider(u32);
#[derive(Fact)]
#[fact(set)]
struct Outsiders(usize);
#[derive(Fact)]
#[fact(set)]
struct Harmony;

#[test]
fn strata_run_in_order_however_they_are_written() {
    rules! {
        struct Club;
        rule harmony { forall { User { id } => not Outsider(id) } => infer Harmony }
        rule tally { let n = count() over Outsider(_) => infer Outsiders(n) }
        rule outsider { User { id }, not Allowed { id } => infer Outsider(id) }
        rule vouch { Allowed { id }, Vouches(id, friend) => infer Allowed { id: friend } }
        rule allow { User { id, trusted: true } => infer Allowed { id } }
        query tallies() -> Vec<usize> { Outsiders(n) => n }
        query outsiders() -> Vec<u32> { Outsider(id) => id }
        query in_harmony() -> bool { Harmony }
    }
    let state = |engine: &mut Engine<Club>| {
        let club = engine.query().unwrap();
        (sorted(club.outsiders()), club.tallies(), club.in_harmony())
    };
    let mut engine = Engine::new(Club);
    assert_eq!(state(&mut engine), (vec![], vec![0], true));
    let users = [1, 2, 3].map(|id| engine.insert(User { id, trusted: id == 1 }));
    assert_eq!(state(&mut engine), (vec![2, 3], vec![2], false));
    engine.extend([Vouches(1, 2), Vouches(2, 3), Vouches(3, 1)]);
    assert_eq!(state(&mut engine), (vec![], vec![0], true));
    engine.modify(users[0], |user| user.trusted = false).unwrap();
    assert_eq!(state(&mut engine), (vec![1, 2, 3], vec![3], false));
}

#[derive(Fact)]
#[fact(set)]
struct Config {
    level: u8,
}

#[test]
fn a_pattern_whose_constants_rule_out_the_head_does_not_depend_on_it() {
    rules! {
        struct Defaults;
        rule fallback { not Config { level: 0 } => infer Config { level: 1 } }
        query levels() -> Vec<u8> { Config { level } => level }
    }
    let mut engine = Engine::new(Defaults);
    assert_eq!(engine.query().unwrap().levels(), [1]);
    let off = engine.insert(Config { level: 0 });
    assert_eq!(engine.query().unwrap().levels(), [0]);
    engine.retract(off).unwrap();
    assert_eq!(engine.query().unwrap().levels(), [1]);
}

#[derive(Fact)]
struct Login {
    user: u32,
    at: u64,
}
#[derive(Fact)]
#[fact(set)]
struct Hot(u32);

#[test]
fn a_conclusion_ends_with_its_time() {
    rules! {
        struct Window;
        rule hot {
            let n = count() over { Login { user, at }, during at..at + 60 } by user, if n >= 2,
            => infer Hot(user)
        }
    }
    let mut engine = Engine::new(Window);
    engine.extend([10, 30].map(|at| Login { user: 1, at }));
    for (time, hot) in [(29, 0), (30, 1), (69, 1), (70, 0)] {
        engine.run_until(time).unwrap();
        assert_eq!(engine.count::<Hot>(), hot, "at {time}");
    }
}
