//! The clock, and the conditions that wait for it.

use rete_runtime::{Engine, ErrorKind, Fact, Limits, RuleSet, rules};

#[derive(Fact, Clone)]
struct Alarm {
    at: u64,
}

#[derive(Fact)]
struct Shift(u64, u64);

#[derive(Fact)]
struct Stop(u64);

#[derive(Fact)]
struct Snooze(u64);

#[derive(Fact)]
#[fact(set)]
struct Staffed;

rules! {
    #[derive(Default)]
    struct Day(Vec<(&'static str, u64)>);
    rule ring { Alarm { at }, after at => self.0.push(("ring", now!())) }
    rule staffed { Shift(from, to), during from..to => infer Staffed }
    rule open { Staffed => self.0.push(("open", now!())) }
    rule closed { exists Shift(..), not Staffed => self.0.push(("closed", now!())) }
    rule stop { Stop(at), after at => halt!() }
    rule snooze { Snooze(at), after at => insert!(Alarm { at: now!() + 5 }) }
}

fn day() -> Engine<Day> {
    Engine::new(Day::default())
}

#[test]
fn the_clock_stops_at_each_deadline_and_at_those_set_on_the_way() {
    let mut engine = day();
    engine.extend([30, 0, 21, 20].map(|at| Alarm { at }));
    engine.insert(Snooze(7));
    assert_eq!(engine.run_until(20).unwrap().fired, 4);
    assert_eq!(engine.state().0, [("ring", 0), ("ring", 12), ("ring", 20)]);
    assert_eq!((engine.now(), engine.next_deadline().unwrap()), (20, Some(21)));
}

#[test]
fn a_deadline_in_the_past_holds_at_once_and_the_clock_never_goes_back() {
    let mut engine = day();
    engine.run_until(50).unwrap();
    engine.extend([10, u64::MAX].map(|at| Alarm { at }));
    assert!(matches!(engine.run_until(49).unwrap_err().kind(), ErrorKind::ClockBackwards(50, 49)));
    engine.run_until(u64::MAX).unwrap();
    assert_eq!(engine.state().0, [("ring", 50), ("ring", u64::MAX)]);
}

#[test]
fn intervals_that_touch_leave_no_gap_and_empty_ones_never_hold() {
    let mut engine = day();
    engine.extend([Shift(5, 10), Shift(10, 15), Shift(17, 17), Shift(19, 18), Shift(20, 21)]);
    engine.run_until(30).unwrap();
    assert_eq!(engine.state().0, [("closed", 0), ("open", 5), ("closed", 15), ("open", 20), ("closed", 21)]);
    assert_eq!(engine.next_deadline().unwrap(), None);
}

#[test]
fn a_deadline_moves_and_goes_with_its_fact() {
    let mut engine = day();
    let [first, second] = [10, 20].map(|at| engine.insert(Alarm { at }));
    assert_eq!(engine.next_deadline().unwrap(), Some(10));
    engine.modify(first, |alarm| alarm.at = 30).unwrap();
    assert_eq!(engine.next_deadline().unwrap(), Some(20));
    engine.retract(second).unwrap();
    while let Some(deadline) = engine.next_deadline().unwrap() {
        engine.run_until(deadline).unwrap();
    }
    assert_eq!(engine.state().0, [("ring", 30)]);
}

#[test]
fn a_halt_leaves_the_clock_where_it_is() {
    let mut engine = day();
    engine.insert(Stop(4));
    engine.insert(Alarm { at: 6 });
    assert!(engine.run_until(10).unwrap().halted);
    assert_eq!((engine.now(), engine.state().0.len()), (4, 0));
    engine.run_until(10).unwrap();
    assert_eq!(engine.state().0, [("ring", 6)]);
}

#[test]
fn a_tick_costs_only_the_deadlines_that_it_passes() {
    let work_of_ticks = |pending: u64| {
        let mut engine = day();
        engine.extend((0..pending).map(|n| Alarm { at: 1000 + n }));
        engine.run().unwrap();
        [999, 1009].map(|time| {
            let before = engine.stats().work;
            (engine.now()..=time).for_each(|tick| _ = engine.run_until(tick).unwrap());
            engine.stats().work - before
        })
    };
    let [idle, busy] = work_of_ticks(10_000);
    assert!(idle == 0 && busy > 0);
    assert_eq!(work_of_ticks(10), [idle, busy]);
}

#[derive(Fact)]
struct Ping(u64);

#[derive(Fact)]
struct Pong(u64);

#[derive(Fact)]
#[fact(set)]
struct Reached(u64);

rules! {
    struct Rally;
    rule bystander { Alarm { at }, after at => () }
    rule ping { ball @ Ping(at), after at => { retract!(ball); insert!(Pong(at + 1)) } }
    rule pong { ball @ Pong(at) => { retract!(ball); insert!(Ping(at)) } }
    rule creep { Reached(at), after at => infer Reached(at + 1) }
}

fn limited<R: RuleSet>(state: R, firings: u64, firings_per_fact: u64) -> Engine<R> {
    let mut engine = Engine::new(state);
    engine.set_limits(Limits { firings, firings_per_fact, ..Limits::default() });
    engine
}

#[test]
fn rules_that_keep_setting_deadlines_meet_a_limit_and_can_go_on() {
    let mut engine = limited(Rally, 100, 10);
    engine.insert(Ping(1));
    engine.insert(Alarm { at: 3 });
    // Both facts count, but the alarm's deadline is pending only in the first call.
    for (limit, now) in [(124, 124), (122, 246)] {
        let error = engine.run_until(u64::MAX).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::FiringLimit(reached) if *reached == limit), "{error}");
        assert_eq!((error.rules(), engine.now()), (&["ping", "pong"][..], now));
    }
    engine.run_until(246 + 122).unwrap();
    engine.assert_fired(Rally::PING, 368);
}

#[test]
fn an_inference_that_keeps_setting_deadlines_is_named_though_it_never_fires() {
    let mut engine = limited(Rally, 100, 0);
    engine.insert(Reached(1));
    assert_eq!(engine.run_until(u64::MAX).unwrap_err().rules(), ["creep"]);
}

#[test]
fn deadlines_that_are_pending_all_pass_however_low_the_limit() {
    let mut engine = limited(Day::default(), 1, 0);
    engine.extend((1..=500).map(|n| Shift(10 * n, 10 * n + 5)));
    assert_eq!(engine.run_until(u64::MAX).unwrap().fired, 1001);
}

#[test]
fn the_highest_limits_do_not_overflow() {
    let mut engine = limited(Rally, u64::MAX, u64::MAX);
    engine.insert(Ping(1));
    assert_eq!(engine.run_until(50).unwrap().fired, 100);
}
