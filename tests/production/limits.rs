//! Runaway rules end in an error that names them, and the engine goes on.

use std::{env, io, process::Command};

use allocation_counter::measure;
use rete_runtime::{Engine, ErrorKind, Fact, Knows, Limits, rules};
use serde::{Deserialize, Serialize};

use crate::support::size;

#[derive(Fact, Clone)]
struct Switch {
    on: bool,
}

#[derive(Fact)]
struct Item(u64);

#[derive(Fact)]
struct Seed(u64);

#[derive(Fact)]
#[fact(set)]
struct Natural(u64);

#[derive(Fact)]
struct Endless;

rules! {
    struct Runaway;
    rule bystander { => () }
    rule switch_on { switch @ Switch { on: false } => modify!(switch { on: true }) }
    rule switch_off { switch @ Switch { on: true } => modify!(switch { on: false }) }
    rule triples { Item(a), Item(b) if a != b, Item(c) if a + b != c => () }
    rule breed { Seed(n) => insert!(Seed(n + 1)) }
    rule count { Natural(n) => infer Natural(n + 1) }
    rule unroll { Endless, for _n in 0_u64.. => () }
}

fn limited(limits: Limits) -> Engine<Runaway> {
    let mut engine = Engine::new(Runaway);
    engine.set_limits(limits);
    engine
}

#[test]
fn the_firing_limit_names_the_loop_and_grows_with_the_facts() {
    let mut engine = limited(Limits { firings: 100, firings_per_fact: 10, ..Limits::default() });
    engine.extend([Switch { on: false }, Switch { on: true }]);
    let message = "rules `switch_on`, `switch_off`: still going at the limit of 120 firings in one run, \
                   or deadlines in one `run_until`";
    assert_eq!(engine.run().unwrap_err().to_string(), message);
    assert_eq!(engine.run().unwrap_err().to_string(), message);
    assert_eq!(engine.stats().firings, 240);
    engine.disable(Runaway::SWITCH_OFF);
    engine.run().unwrap();
    assert!(engine.facts::<Switch>().all(|switch| switch.on));
}

#[test]
fn the_memory_limit_names_the_rule_and_loses_no_match() {
    let mut engine = limited(Limits { memory: 500, ..Limits::default() });
    engine.extend((100..110).map(Item));
    let error = engine.run().unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::MemoryLimit(500)) && error.rules() == ["triples"], "{error}");
    assert!(engine.stats().partial_matches <= 500);
    engine.set_limits(Limits::default());
    engine.run().unwrap();
    engine.assert_fired(Runaway::TRIPLES, 900);
}

#[test]
fn endless_growth_stops_at_the_memory_limit_and_ends_with_its_cause() {
    let mut engine = limited(Limits { memory: 1000, ..Limits::default() });
    let zero = engine.insert(Natural(0));
    assert_eq!(engine.run().unwrap_err().rules(), ["count"]);
    engine.retract(zero).unwrap();
    let endless = engine.insert(Endless);
    assert_eq!(engine.run().unwrap_err().rules(), ["unroll"]);
    assert_eq!(engine.count::<Natural>(), 0);
    engine.retract(endless).unwrap();
    engine.insert(Seed(0));
    assert_eq!(engine.run().unwrap_err().rules(), ["breed"]);
}

/// Runs a test again in a process of its own, whose address space is too small for the default limits.
fn under_a_memory_cap(name: &str, test: fn()) {
    if env::var_os("RETE_CAPPED").is_some() {
        return test();
    }
    // The code of all these tests takes address space too, and grows with their number.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let code = status.lines().find_map(|line| line.strip_prefix("VmExe:")?.trim().strip_suffix(" kB")?.parse().ok());
    let kilobytes = code.unwrap_or(0) + size(75_000, 1_000_000);
    let script = format!("ulimit -v {kilobytes} && exec \"$0\" --exact limits::{name}");
    let mut shell = Command::new("sh");
    // Without the second variable, glibc sets aside 64 MB for each thread.
    shell.args(["-c", &script]).arg(env::current_exe().unwrap()).env("RETE_CAPPED", "1").env("MALLOC_ARENA_MAX", "1");
    let output = shell.env("RUST_BACKTRACE", "0").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}

#[test]
fn a_cross_product_stops_under_a_memory_cap() {
    rules! {
        /// Counts the firings on the two items that stay. Some may come before the error.
        struct Triples(u32);
        rule triples { Item(a), Item(b) if a != b, Item(c) if a + b != c => self.0 += u32::from(a.max(b).max(c) < 1002) }
    }
    under_a_memory_cap("a_cross_product_stops_under_a_memory_cap", || {
        let mut engine = Engine::new(Triples(0));
        let items: Vec<_> = (1000..2000).map(|n| engine.insert(Item(n))).collect();
        let error = engine.run().unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::MemoryLimit(_)) && error.rules() == ["triples"], "{error}");
        items[2..].iter().for_each(|&item| engine.retract(item).unwrap());
        engine.run().unwrap();
        assert_eq!(engine.state().0, 4);
    });
}

#[test]
fn loops_stop_under_a_memory_cap() {
    under_a_memory_cap("loops_stop_under_a_memory_cap", || {
        let mut engine = limited(size(Limits { firings: 10_000, ..Limits::default() }, Limits::default()));
        engine.insert(Switch { on: false });
        assert_eq!(engine.run().unwrap_err().rules(), ["switch_on", "switch_off"]);
        let mut engine = Engine::new(Runaway);
        engine.insert(Seed(0));
        assert_eq!(engine.run().unwrap_err().rules(), ["breed"]);
        engine = Engine::new(Runaway);
        engine.insert(Natural(0));
        assert_eq!(engine.run().unwrap_err().rules(), ["count"]);
    });
}

#[derive(Fact, Serialize, Deserialize)]
struct Edge(u64, u64);

#[derive(Fact)]
struct Ticket {
    #[fact(key)]
    id: u64,
    _text: [u64; 16],
}

#[test]
fn facts_that_actions_insert_stop_under_a_memory_cap() {
    rules! {
        struct Joined;
        rule again { Edge(a, b) => insert!(Edge(a + 1, b)) }
        #[once]
        rule next { Ticket { id } => insert!(Ticket { id: id + 1, _text: [0; 16] }) }
    }
    rules! {
        #[strategy(recency)]
        struct Networked;
        rule next { Ticket { id } => insert!(Ticket { id: id + 1, _text: [0; 16] }) }
    }
    fn stops<R: Knows<T>, T: Fact>(state: R, first: T) {
        let mut engine = Engine::new(state);
        engine.set_limits(Limits { firings: u64::MAX, ..Limits::default() });
        engine.insert(first);
        let error = engine.run().unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::MemoryLimit(_)), "{error}");
        assert_eq!(engine.count::<T>() as u64, engine.stats().firings + 1);
    }
    under_a_memory_cap("facts_that_actions_insert_stop_under_a_memory_cap", || {
        stops(Joined, Edge(0, 0));
        stops(Joined, Ticket { id: 0, _text: [0; 16] });
        stops(Networked, Ticket { id: 0, _text: [0; 16] });
    });
}

rules! {
    struct Pairs;
    rule pair { Edge(key, _), Edge(key, _) => {} }
}

#[test]
fn a_snapshot_needs_less_memory_than_its_engine() {
    let mut engine = Engine::new(Pairs);
    engine.extend((0..200).map(|to| Edge(0, to)));
    let matching = measure(|| assert_eq!(engine.run().unwrap().fired, 40_000)).bytes_current;
    let saving = measure(|| serde_json::to_writer(io::sink(), &engine.snapshot().unwrap()).unwrap()).bytes_max;
    assert!(saving < matching as u64, "{saving} bytes to save {matching}");
}

#[test]
fn a_snapshot_that_does_not_fit_is_an_error() {
    #[derive(Fact, Serialize, Deserialize)]
    struct Page(String);
    rules! {
        struct Book;
        facts Page;
    }
    under_a_memory_cap("a_snapshot_that_does_not_fit_is_an_error", || {
        let mut engine = Engine::new(Book);
        engine.extend((0..size(50, 550)).map(|_| Page("a".repeat(1_000_000))));
        assert!(matches!(engine.snapshot().unwrap_err().kind(), ErrorKind::MemoryLimit(_)));
    });
}
