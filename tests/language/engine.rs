//! The engine's calls: stepping, the agenda, forks, resets and handles.

use std::{cell::Cell, rc::Rc, thread};

use rete_runtime::{Activation, Engine, Error, ErrorKind, Fact, Handle, Limits, rules};

use crate::support::Log;

#[derive(Fact, Debug, Clone, PartialEq)]
struct Task(u8);

#[derive(Fact, Clone)]
struct Worker(char);

rules! {
    #[derive(Default, Clone)]
    struct Office { log: Log }
    rule assign { Worker(name), Task(n) => self.log.say(format!("{name}{n}")) }
    rule tally {
        let total: u8 = sum(n) over { Task(n), let is_odd = n % 2 == 1 } by is_odd,
        if is_odd,
        => self.log.say(format!("odd {total}"))
    }
}

fn office() -> Engine<Office> {
    let mut engine = Engine::<Office>::default();
    engine.extend(['a', 'b'].map(Worker));
    engine.extend([1, 2].map(Task));
    engine
}

#[test]
fn a_run_can_be_taken_in_parts() {
    let mut engine = office();
    assert_eq!(engine.run_for(0).unwrap().fired, 0);
    assert_eq!(engine.step().unwrap().fired, 1);
    assert_eq!(engine.run_for(2).unwrap().fired, 2);
    assert_eq!(engine.state_mut().log.take(), "a1, a2, b1");
    assert_eq!(engine.run_for(9).unwrap().fired, 2);
    assert_eq!(engine.step().unwrap().fired, 0);
}

#[test]
fn the_agenda_lists_matches_in_firing_order_with_their_facts() {
    let mut engine = office();
    let agenda = engine.agenda().unwrap();
    assert_eq!(Vec::from_iter(agenda.iter().map(Activation::rule)), ["assign", "assign", "assign", "assign", "tally"]);
    let [worker, task] = agenda[2].facts() else { panic!("two patterns match two facts") };
    assert_eq!(engine.get(worker.handle::<Worker>().unwrap()).unwrap().0, 'b');
    assert_eq!(engine.get(task.handle().unwrap()), Some(&Task(1)));
    assert_eq!(task.handle::<Worker>(), None);
}

#[test]
fn a_chosen_match_is_fired_or_skipped_once() {
    let mut engine = office();
    let agenda = engine.agenda().unwrap();
    assert_eq!(engine.fire(&agenda[3]).unwrap().fired, 1);
    engine.skip(&agenda[0]).unwrap();
    fails!(engine.fire(&agenda[3]), ErrorKind::NotOnAgenda);
    fails!(engine.fire(&agenda[0]), ErrorKind::NotOnAgenda);
    fails!(engine.skip(&agenda[0]), ErrorKind::NotOnAgenda);
    assert_eq!(run!(engine), "b2, a2, b1, odd 1");
}

#[test]
fn an_activation_is_good_on_a_clone_and_on_no_other_engine() {
    let mut engine = office();
    let agenda = engine.agenda().unwrap();
    let mut fork = engine.clone();
    fork.fire(&agenda[4]).and(fork.fire(&agenda[1])).unwrap();
    assert_eq!(run!(fork), "odd 1, a2, a1, b1, b2");
    assert_eq!(engine.agenda().unwrap(), agenda);
    fails!(office().fire(&agenda[0]), ErrorKind::NotOnAgenda);
}

#[test]
fn a_clone_is_an_independent_fork_that_knows_what_has_fired() {
    let mut engine = office();
    let shared = engine.insert(Task(3));
    run!(engine);
    let mut fork = engine.clone();
    fork.replace(shared, Task(5)).unwrap();
    assert_eq!((run!(fork), run!(engine)), ("a5, b5, odd 6".into(), String::new()));
    assert_eq!(engine.get(shared), Some(&Task(3)));

    let (ours, theirs) = (engine.insert(Task(7)), fork.insert(Task(8)));
    assert_eq!((engine.get(theirs), fork.get(ours)), (None, None));
}

#[test]
fn a_stale_or_foreign_handle_is_an_error_and_reaches_no_fact() {
    let (mut engine, mut other) = (Engine::<Office>::default(), Engine::<Office>::default());
    let (stale, foreign) = (engine.insert(Task(1)), other.insert(Task(2)));
    fails!(engine.retract(foreign), ErrorKind::StaleHandle(_));
    engine.retract(stale).unwrap();
    engine.insert(Task(3));
    for handle in [stale, foreign] {
        assert_eq!(engine.get(handle), None);
        fails!(engine.modify(handle, |task| task.0 = 9), ErrorKind::StaleHandle(_));
        fails!(engine.replace(handle, Task(9)), ErrorKind::StaleHandle(_));
        fails!(engine.retract(handle), ErrorKind::StaleHandle(_));
        fails!(engine.take(handle), ErrorKind::StaleHandle(_));
    }
    assert_eq!(Vec::from_iter(engine.stated::<Task>()), [&Task(3)]);
    assert_eq!(Engine::<Office>::default().get(stale), None);
}

#[test]
fn reset_forgets_facts_matches_and_time_and_keeps_state_and_settings() {
    let mut engine = Engine::<Office>::default();
    let old = engine.insert(Task(1));
    engine.run_until(9).unwrap();
    engine.disable(Office::ASSIGN);
    engine.reset();
    assert_eq!((engine.count::<Task>(), engine.now(), engine.stats().facts), (0, 0, 0));

    engine.insert(Task(1));
    engine.insert(Worker('a'));
    assert_eq!(engine.get(old), None);
    assert_eq!(run!(engine), "odd 1, odd 1");

    engine.set_limits(Limits { firings: 0, firings_per_fact: 0, ..Limits::default() });
    engine.reset();
    engine.insert(Task(1));
    fails!(engine.run(), ErrorKind::FiringLimit(0));
}

#[test]
fn an_engine_is_send_sync_and_clone_when_its_facts_and_state_are() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Engine<Office>, Error, Activation, Handle<Rc<u8>>)>();

    #[derive(Fact, Clone)]
    struct Unshared(Cell<u8>);
    rules! {
        #[derive(Clone)]
        struct Rules;
        rule set { fact @ Unshared => modify!(fact { 0: Cell::new(2) }) }
    }
    let mut engine = Engine::new(Rules);
    let fact = engine.insert(Unshared(Cell::new(1)));
    let mut fork = engine.clone();
    let fork = thread::spawn(move || fork.run().map(|_| fork)).join().unwrap().unwrap();
    assert_eq!([&engine, &fork].map(|each| each.get(fact).unwrap().0.get()), [1, 2]);
}
