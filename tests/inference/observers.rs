//! Observers hear of each firing, with its facts and its changes.

use std::{
    fmt::{Debug, Write},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Mutex,
        mpsc::{Receiver, channel},
    },
};

use rete_runtime::{
    Engine, Fact,
    observe::{self, Firing},
    rules,
};
use tracing::{Event, Metadata, Subscriber, field::Field, span};

use crate::assert_prints;

#[derive(Fact, Debug, Clone)]
struct Account {
    id: u32,
    balance: u64,
}
#[derive(Fact, Debug, Clone)]
struct Debit(u32, u64);
#[derive(Fact, Debug, Clone)]
struct Receipt(u64);

rules! {
    #[derive(Clone)]
    struct Bank;
    rule debit {
        debit @ Debit(id, amount), account @ Account { id },
        => {
            modify!(account { id: id, balance: account.balance.checked_sub(amount).ok_or("overdrawn")? });
            retract!(debit);
            insert!(Receipt(amount));
        }
    }
    rule empty { Account { balance: 0 }, after 9 => halt!() }
}

fn bank() -> Engine<Bank> {
    let mut engine = Engine::new(Bank);
    engine.insert(Account { id: 1, balance: 30 });
    engine
}

fn listen(engine: &mut Engine<Bank>) -> Receiver<Firing> {
    let (sender, firings) = channel();
    engine.observe(move |firing| sender.send(firing.clone()).unwrap());
    firings
}

#[test]
fn a_firing_has_its_facts_as_they_were_and_its_changes() {
    let mut engine = bank();
    let firings = listen(&mut engine);
    engine.insert(Debit(1, 30));
    engine.run_until(20).unwrap();
    let [debit, empty] = &firings.try_iter().collect::<Vec<_>>()[..] else { panic!("two firings") };
    assert_prints(
        debit,
        "
        firing 1: `debit`
        ├─ matched Debit(1, 30)
        ├─ matched Account { id: 1, balance: 30 }
        ├─ modified balance: Account { id: 1, balance: 0 }
        ├─ retracted Debit(1, 30)
        └─ inserted Receipt(30)",
    );
    assert!(matches!(&debit.changes[0], observe::Change::Modified { before, .. } if *before == debit.facts[1]));
    assert_eq!((empty.number, empty.time, empty.rule.name, empty.halted), (2, 9, "empty", true));
}

#[test]
fn a_failed_action_is_not_a_firing() {
    let mut engine = bank();
    let firings = listen(&mut engine);
    engine.insert(Debit(1, 31));
    engine.run().unwrap_err();
    assert_eq!(firings.try_iter().count(), 0);
}

#[test]
fn all_observers_hear_until_they_are_dropped_and_none_hears_a_clone() {
    let mut engine = bank();
    let listeners = [listen(&mut engine), listen(&mut engine)];
    engine.extend([Debit(1, 1), Debit(1, 2)]);
    engine.clone().run().unwrap();
    engine.step().unwrap();
    engine.stop_observing();
    assert_eq!(engine.run().unwrap().fired, 1);
    assert_eq!(listeners.map(|firings| firings.iter().count()), [1, 1]);
}

#[test]
fn an_observer_that_panics_loses_nothing_and_repeats_nothing() {
    let mut engine = bank();
    engine.observe(|firing| assert_ne!(firing.number, 1));
    engine.extend([Debit(1, 1), Debit(1, 2)]);
    assert!(catch_unwind(AssertUnwindSafe(|| engine.run())).is_err());
    assert_eq!(engine.run().unwrap().fired, 1);
    assert_eq!(engine.facts::<Receipt>().map(|receipt| receipt.0).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn with_no_observer_a_firing_allocates_nothing() {
    let allocations = |engine: &mut Engine<Bank>| {
        engine.reset();
        engine.insert(Account { id: 1, balance: 30 });
        engine.insert(Debit(1, 1));
        allocation_counter::measure(|| assert_eq!(engine.run().unwrap().fired, 1)).count_total
    };
    let mut engine = bank();
    engine.observe(|_| {});
    allocations(&mut engine);
    assert!(allocations(&mut engine) > 0);
    engine.stop_observing();
    assert_eq!(allocations(&mut engine), 0);
}

static EVENTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Writes each event to `EVENTS`.
struct Recorder;

impl Subscriber for Recorder {
    fn event(&self, event: &Event<'_>) {
        let mut line = format!("{} {}", event.metadata().level(), event.metadata().target());
        event.record(&mut |field: &Field, value: &dyn Debug| write!(line, " {field}={value:?}").unwrap());
        EVENTS.lock().unwrap().push(line);
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        unreachable!("spans are not enabled")
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[test]
fn the_tracing_observer_emits_an_event_for_each_firing() {
    tracing::subscriber::set_global_default(Recorder).unwrap();
    let mut engine = bank();
    engine.observe(observe::trace);
    engine.insert(Debit(1, 5));
    engine.run().unwrap();
    let expected = "DEBUG rete message=fired rule=\"debit\" number=1 time=0 \
        facts=[Debit(1, 5), Account { id: 1, balance: 30 }] \
        changes=[modified balance: Account { id: 1, balance: 25 }, retracted Debit(1, 5), inserted Receipt(5)] \
        halted=false";
    assert_eq!(*EVENTS.lock().unwrap(), [expected]);
}
