//! An engine that takes input from other threads and tasks.

use std::{
    cell::Cell,
    pin::{Pin, pin},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    task::{Context, Poll, Wake, Waker},
    thread,
    time::{Duration, Instant},
};

use rete_runtime::{
    Engine, Fact,
    live::{Clock, Closed},
    rules,
};
use serde::{Deserialize, Serialize};

use crate::{snapshots::Format, support::panic_of};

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

/// A clock that the test sets, in seconds.
fn clock_at(time: u64) -> (Clock, impl Fn(u64)) {
    let seconds = Arc::new(AtomicU64::new(time));
    let elapsed = seconds.clone();
    let clock = Clock::new(Duration::from_secs(1), move || Duration::from_secs(elapsed.load(Ordering::SeqCst)));
    (clock, move |time| seconds.store(time, Ordering::SeqCst))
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
    let mut live = live.into_engine().unwrap_err();
    live.run().unwrap();
    assert_eq!(live.into_engine().unwrap().state().done, [1]);
}

#[test]
fn messages_keep_their_times_when_the_engine_is_asked_for_too_early() {
    let ((engine, rings), (clock, set)) = (desk_with_bell(), clock_at(0));
    let (live, sender) = engine.live_with_clock(2, clock);
    sender.insert(Due(10)).unwrap();
    set(20);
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
    let ((engine, rings), (clock, set)) = (desk_with_bell(), clock_at(0));
    let (mut live, sender) = engine.live_with_clock(8, clock);
    sender.change(|engine| engine.extend([10, 20, 30].map(Due))).unwrap();
    for (now, cancelled) in [(9, 10), (21, 20)] {
        set(now);
        sender.insert(Cancel(cancelled)).unwrap();
    }
    drop(sender);
    set(40);
    live.run().unwrap();
    assert_eq!(rings.try_iter().collect::<Vec<_>>(), [20, 30]);
    set(5);
    live.run().unwrap();
    assert_eq!(live.engine().now(), 40);
}

#[derive(Fact, Serialize, Deserialize)]
enum Kitchen {
    Dough,
    Loaf { ready: u64 },
    Stir { at: u64 },
    Lunch { from: u64, to: u64 },
    Break { at: u64 },
    Spill { at: u64 },
}

rules! {
    #[derive(Default)]
    struct Cook(Vec<(&'static str, u64)>);

    rule bake { dough @ Kitchen::Dough => { retract!(dough); insert!(Kitchen::Loaf { ready: now!() + 60 }) } }
    rule serve { Kitchen::Loaf { ready }, after ready => self.0.push(("serve", now!())) }
    rule lunch { Kitchen::Lunch { from, to }, during from..to => self.0.push(("lunch", now!())) }
    rule rest { Kitchen::Break { at }, after at => halt!() }
    rule spill { Kitchen::Spill { at }, after at => Err("spilt")? }

    rule stir {
        stir @ Kitchen::Stir { at },
        after at,
        => { self.0.push(("stir", now!())); retract!(stir); insert!(Kitchen::Stir { at: now!() + 100 }) }
    }
}

fn cook_at(time: u64, facts: impl IntoIterator<Item = Kitchen>) -> Engine<Cook> {
    let mut engine = Engine::new(Cook::default());
    engine.run_until(time).unwrap();
    engine.extend(facts);
    engine
}

#[test]
fn a_new_engine_never_runs_before_the_present() {
    let facts = [Kitchen::Dough, Kitchen::Stir { at: 0 }, Kitchen::Lunch { from: 0, to: 20 }];
    let (clock, set) = clock_at(1000);
    let (mut live, _) = cook_at(0, facts).live_with_clock(1, clock);
    assert_eq!(live.engine().now(), 1000);
    live.run().unwrap();
    assert_eq!(live.engine().state().0, [("stir", 1000)]);
    set(1100);
    live.run().unwrap();
    assert_eq!(live.engine().state().0[1..], [("serve", 1060), ("stir", 1100)]);
}

#[test]
fn missed_deadlines_pass_in_order_while_actions_and_observers_see_the_present() {
    let missed = [Kitchen::Loaf { ready: 40 }, Kitchen::Lunch { from: 20, to: 30 }, Kitchen::Stir { at: 10 }];
    let (mut engine, (seen, times)) = (cook_at(5, missed), mpsc::channel());
    engine.insert(Kitchen::Dough);
    engine.observe(move |firing| seen.send(firing.time).unwrap());
    let (mut live, _) = engine.live_with_clock(1, clock_at(1000).0);
    live.run().unwrap();
    assert_eq!(live.engine().state().0, [("stir", 1000), ("lunch", 1000), ("serve", 1000)]);
    assert_eq!(times.try_iter().collect::<Vec<_>>(), [1000; 4]);
    assert_eq!(live.engine().next_deadline().unwrap(), Some(1060));
}

#[test]
fn catching_up_goes_on_after_a_halt_an_error_and_a_snapshot() {
    let missed = [Kitchen::Break { at: 10 }, Kitchen::Spill { at: 20 }, Kitchen::Lunch { from: 30, to: 40 }];
    let (mut live, _) = cook_at(5, missed).live_with_clock(1, clock_at(1000).0);
    assert!(live.run().unwrap().halted);
    let error = live.run().unwrap_err();
    live.engine().skip(error.activation().unwrap()).unwrap();
    let mut engine = Format::Json.reopen(live.engine(), Cook::default());
    assert_eq!((engine.now(), engine.next_deadline().unwrap()), (1000, Some(1000)));
    assert!(engine.run_until(999).is_err());
    engine.run_until(1000).unwrap();
    live.run().unwrap();
    for engine in [&mut engine, live.engine()] {
        assert_eq!(engine.state().0, [("lunch", 1000)]);
        assert_eq!(engine.next_deadline().unwrap(), None);
    }
}

#[test]
fn an_engine_that_is_reset_or_replaced_starts_at_the_present_too() {
    for replace in [Engine::reset, |engine: &mut Engine<Cook>| *engine = cook_at(5, [])] {
        let (clock, set) = clock_at(1000);
        let (mut live, sender) = cook_at(0, []).live_with_clock(1, clock);
        set(2000);
        let change = move |engine: &mut Engine<Cook>| {
            replace(engine);
            engine.insert(Kitchen::Dough);
        };
        sender.change(change).unwrap();
        drop(sender);
        live.run().unwrap();
        assert_eq!(live.engine().next_deadline().unwrap(), Some(2060));
    }
}

#[test]
fn what_is_sent_long_before_the_first_run_is_in_time() {
    for stopped_at in [0, 5] {
        let ((mut engine, rings), (clock, set)) = (desk_with_bell(), clock_at(1000));
        engine.run_until(stopped_at).unwrap();
        engine.extend([1010, 1020].map(Due));
        let (mut live, sender) = engine.live_with_clock(1, clock);
        set(1009);
        sender.insert(Cancel(1010)).unwrap();
        drop(sender);
        set(9000);
        live.run().unwrap();
        assert_eq!(rings.try_iter().collect::<Vec<_>>(), [1020]);
    }
}

/// A waker that reports each time that it is woken.
struct Pager(mpsc::Sender<()>);

impl Wake for Pager {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(());
    }
}

/// Polls a send that has to wait, and gives what tells that it was woken.
fn waiting(send: Pin<&mut impl Future>) -> mpsc::Receiver<()> {
    let (pager, pages) = mpsc::channel();
    assert!(send.poll(&mut Context::from_waker(&Arc::new(Pager(pager)).into())).is_pending());
    pages
}

fn poll<F: Future>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

#[test]
fn a_message_that_waits_for_room_holds_the_clock_back_until_it_comes_or_is_dropped() {
    for (is_dropped, rung) in [(false, &[20][..]), (true, &[10, 20])] {
        let ((mut engine, rings), (clock, set)) = (desk_with_bell(), clock_at(0));
        engine.extend([10, 20].map(Due));
        let (mut live, sender) = engine.live_with_clock(1, clock);
        sender.insert(Job(1)).unwrap();
        set(9);
        let mut cancel = Box::pin(sender.insert_async(Cancel(10)));
        let room = waiting(cancel.as_mut());
        set(30);
        let engine = thread::spawn(move || live.run().unwrap());
        room.recv().unwrap();
        if !is_dropped {
            assert!(poll(cancel.as_mut()).is_ready());
        }
        drop(cancel);
        // The queue is still open, so nothing else has woken the engine.
        assert_eq!(rings.iter().take(rung.len()).collect::<Vec<_>>(), rung);
        drop(sender);
        engine.join().unwrap();
    }
}

#[test]
fn a_later_message_does_not_overtake_one_that_waits() {
    let ((mut engine, rings), (clock, set)) = (desk_with_bell(), clock_at(0));
    engine.insert(Due(10));
    let (mut live, sender) = engine.live_with_clock(2, clock);
    sender.insert(Job(1)).unwrap();
    sender.insert(Command::Halt).unwrap();
    set(9);
    let mut cancel = pin!(sender.insert_async(Cancel(10)));
    waiting(cancel.as_mut());
    assert!(live.run().unwrap().halted);
    // There is room for both now, and the later one is handed over first.
    set(15);
    sender.change(|engine| assert_eq!((engine.now(), engine.count::<Cancel>()), (15, 1))).unwrap();
    assert!(poll(cancel).is_ready());
    sender.close();
    live.run().unwrap();
    assert_eq!(rings.try_iter().count(), 0);
}

#[test]
fn room_goes_to_the_next_in_line_and_a_close_refuses_those_who_wait() {
    let (mut live, sender) = desk().live(1);
    sender.insert(Command::Halt).unwrap();
    let [mut first, mut second, mut third] = [1, 2, 3].map(|id| Box::pin(sender.insert_async(Job(id))));
    let pages = [&mut first, &mut second, &mut third].map(|send| waiting(send.as_mut()));
    let woken = || pages.each_ref().map(|page| page.try_recv().is_ok());
    assert!(live.run().unwrap().halted);
    assert_eq!(woken(), [true, false, false]);
    drop(first);
    assert_eq!(woken(), [false, true, false]);
    assert_eq!(poll(second.as_mut()), Ok(()).into());
    sender.close();
    assert_eq!(woken(), [false, false, true]);
    live.run().unwrap();
    assert_eq!(poll(third.as_mut()), Err(Closed(Job(3))).into());
    assert_eq!(live.engine().state().done, [2]);
}

#[test]
fn under_many_senders_each_message_arrives_at_the_time_at_which_it_was_sent() {
    thread_local!(static LAST_READ: Cell<u64> = const { Cell::new(0) });
    let ticks = AtomicU64::new(0);
    let clock = Clock::new(Duration::from_secs(1), move || {
        LAST_READ.set(ticks.fetch_add(1, Ordering::SeqCst));
        Duration::from_secs(LAST_READ.get())
    });
    let (mut live, sender) = desk().live_with_clock(2, clock);
    let senders = [sender.clone(), sender.clone(), sender].map(|sender| {
        thread::spawn(move || (0..500).all(|_| sender.ask(|engine| engine.now()).unwrap() == LAST_READ.get()))
    });
    live.run().unwrap();
    assert!(senders.into_iter().all(|sender| sender.join().unwrap()));
}
