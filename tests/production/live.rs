//! An engine that takes input from other threads and tasks.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    task::{Context, Waker},
    thread,
    time::{Duration, Instant},
};

use rete_runtime::{
    Engine, Fact,
    live::{Clock, Closed},
    rules,
};

use crate::support::panic_of;

#[derive(Fact, Debug, PartialEq)]
struct Job(u32);

#[derive(Fact)]
struct Due(u64);

#[derive(Fact)]
struct Cancel(u64);

#[derive(Fact)]
enum Command {
    Halt,
    Fail,
}

rules! {
    #[derive(Default)]
    struct Desk {
        done: Vec<u32>,
        bell: Option<mpsc::Sender<u64>>,
    }

    rule work { job @ Job(id) => { self.done.push(id); retract!(job) } }
    rule ring { Due(at), not Cancel(at), after at => self.bell.as_ref().ok_or("no bell")?.send(now!())? }
    rule halt { Command::Halt => halt!() }
    rule fail { Command::Fail => Err("out of order")? }
}

fn desk() -> Engine<Desk> {
    Engine::new(Desk::default())
}

fn desk_with_bell() -> (Engine<Desk>, mpsc::Receiver<u64>) {
    let (bell, rings) = mpsc::channel();
    (Engine::new(Desk { bell: Some(bell), ..Desk::default() }), rings)
}

#[test]
fn all_that_was_accepted_before_a_close_is_done_in_each_senders_order() {
    let (mut live, sender) = desk().live(2);
    let producers = [0, 1, 2].map(|first| {
        let sender = sender.clone();
        thread::spawn(move || (first..).step_by(3).take_while(|&id| sender.insert(Job(id)).is_ok()).collect::<Vec<_>>())
    });
    let closer = thread::spawn(move || {
        while sender.ask(|engine| engine.state().done.len()).unwrap() < 500 {}
        sender.close();
        assert_eq!(sender.insert(Job(7)), Err(Closed(Job(7))));
    });
    let fired = live.run().unwrap().fired;
    closer.join().unwrap();
    let done = live.into_engine().unwrap().into_state().done;
    assert_eq!(fired, done.len() as u64);
    for (first, producer) in (0..).zip(producers) {
        assert!(done.iter().filter(|&id| id % 3 == first).eq(&producer.join().unwrap()));
    }
}

#[test]
fn a_full_queue_makes_a_sender_wait_and_a_dropped_future_sends_nothing() {
    let (mut live, sender) = desk().live(1);
    sender.insert(Job(1)).unwrap();
    assert!(pin!(sender.insert_async(Job(2))).poll(&mut Context::from_waker(Waker::noop())).is_pending());
    drop(sender);
    live.run().unwrap();
    assert_eq!(live.engine().state().done, [1]);
}

#[test]
fn tasks_on_one_thread_send_and_ask_without_blocking_it() {
    let (mut live, sender) = desk().live(1);
    let engine = thread::spawn(move || live.run().unwrap().fired);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let tasks = (0..20).map(|id| {
        let sender = sender.clone();
        runtime.spawn(async move {
            sender.insert_async(Job(id)).await.unwrap();
            sender.ask_async(move |engine| engine.state().done.contains(&id)).await.unwrap()
        })
    });
    for task in tasks.collect::<Vec<_>>() {
        assert!(runtime.block_on(task).unwrap());
    }
    drop(sender);
    assert_eq!(engine.join().unwrap(), 20);
}

#[test]
fn no_rule_runs_in_the_middle_of_a_change() {
    let (mut live, sender) = desk().live(1);
    let change = |engine: &mut Engine<Desk>| {
        engine.insert(Due(0));
        engine.insert(Cancel(0));
    };
    sender.change(change).unwrap();
    drop(sender);
    assert_eq!(live.run().unwrap().fired, 0);
}

#[test]
fn a_run_goes_on_after_a_halt_an_error_and_a_panic() {
    let (mut live, sender) = desk().live(8);
    sender.insert(Command::Halt).unwrap();
    sender.insert(Job(1)).unwrap();
    sender.insert(Command::Fail).unwrap();
    sender.insert(Job(2)).unwrap();
    sender.change(|_| panic!("a slip")).unwrap();
    sender.insert(Job(3)).unwrap();
    drop(sender);
    assert!(live.run().unwrap().halted);
    let error = live.run().unwrap_err();
    live.engine().skip(error.activation().unwrap()).unwrap();
    assert_eq!(panic_of(|| live.run()), "a slip");
    assert!(!live.run().unwrap().halted);
    assert_eq!(live.engine().state().done, [1, 2, 3]);
}

#[test]
fn the_engine_is_given_back_only_once_the_rules_have_seen_every_message() {
    let (live, sender) = desk().live(2);
    sender.insert(Command::Halt).unwrap();
    sender.insert(Job(1)).unwrap();
    let mut live = live.into_engine().unwrap_err();
    assert_eq!(sender.insert(Job(2)), Err(Closed(Job(2))));
    assert!(live.run().unwrap().halted);
    // The last message has left the queue by now, but has not reached the engine.
    let mut live = live.into_engine().unwrap_err();
    live.run().unwrap();
    assert_eq!(live.into_engine().unwrap().state().done, [1]);
}

#[test]
fn messages_keep_their_times_when_the_engine_is_asked_for_too_early() {
    let ((engine, rings), seconds) = (desk_with_bell(), Arc::new(AtomicU64::new(0)));
    let elapsed = seconds.clone();
    let clock = Clock::new(Duration::from_secs(1), move || Duration::from_secs(elapsed.load(Ordering::Relaxed)));
    let (live, sender) = engine.live_with_clock(2, clock);
    sender.insert(Due(10)).unwrap();
    seconds.store(20, Ordering::Relaxed);
    sender.insert(Cancel(10)).unwrap();
    live.into_engine().unwrap_err().run().unwrap();
    assert_eq!(rings.try_iter().collect::<Vec<_>>(), [10]);
}

#[test]
fn a_queue_with_no_room_is_refused() {
    assert_eq!(panic_of(|| desk().live(0)), "a live engine's queue needs a capacity of at least 1");
}

#[test]
fn dropping_the_engine_lets_go_of_those_who_wait_for_an_answer() {
    let (live, sender) = desk().live(1);
    let (mut question, mut context) = (pin!(sender.ask_async(|_| ())), Context::from_waker(Waker::noop()));
    assert!(question.as_mut().poll(&mut context).is_pending());
    drop(live);
    assert_eq!(question.poll(&mut context), Err(Closed(())).into());
}

#[test]
fn an_idle_engine_wakes_for_a_deadline() {
    let ((engine, rings), start) = (desk_with_bell(), Instant::now());
    let clock = Clock::new(Duration::from_millis(1), move || start.elapsed());
    let (mut live, sender) = engine.live_with_clock(1, clock.clone());
    let engine = thread::spawn(move || live.run().unwrap().fired);
    let deadline = sender.ask(|engine| engine.now() + 50).unwrap();
    sender.insert(Due(deadline)).unwrap();
    let rung = rings.recv_timeout(Duration::from_secs(60)).unwrap();
    assert!(deadline <= rung && rung <= clock.now());
    drop(sender);
    assert_eq!(engine.join().unwrap(), 1);
}

#[test]
fn a_late_engine_takes_messages_and_deadlines_in_the_order_of_their_times() {
    let ((engine, rings), seconds) = (desk_with_bell(), Arc::new(AtomicU64::new(0)));
    let elapsed = seconds.clone();
    let clock = Clock::new(Duration::from_secs(1), move || Duration::from_secs(elapsed.load(Ordering::Relaxed)));
    let (mut live, sender) = engine.live_with_clock(8, clock);
    sender.change(|engine| engine.extend([10, 20, 30].map(Due))).unwrap();
    for (now, cancelled) in [(9, 10), (21, 20)] {
        seconds.store(now, Ordering::Relaxed);
        sender.insert(Cancel(cancelled)).unwrap();
    }
    drop(sender);
    seconds.store(40, Ordering::Relaxed);
    live.run().unwrap();
    assert_eq!(rings.try_iter().collect::<Vec<_>>(), [20, 30]);
    seconds.store(5, Ordering::Relaxed);
    live.run().unwrap();
    assert_eq!(live.engine().now(), 40);
}
