//! Joins with two bounds stop searching early, by marks that a panic must not leave untrue.

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind},
};

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact)]
struct Span(u32, u32);
#[derive(Fact)]
struct Point(u32);

thread_local! {
    /// How many calls of `fused` pass before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
}

fn fused(value: u32) -> u32 {
    let left = FUSE.replace(FUSE.get().and_then(|left| left.checked_sub(1)));
    assert_ne!(left, Some(0), "the fuse blew");
    value
}

#[test]
fn a_panic_while_a_wide_window_is_added_loses_no_later_match() {
    rules! {
        struct Inside(Vec<u32>);
        rule inside { Span(from, to), Point(at) if at > from && at <= fused(to) => self.0.push(at) }
    }
    for delay in 0..8 {
        let mut engine = Engine::new(Inside(Vec::new()));
        engine.extend([Span(0, 3), Span(4, 6)]);
        for at in [1, 5] {
            engine.insert(Point(at));
            engine.run().unwrap();
        }
        engine.insert(Span(2, 100));
        FUSE.set(Some(delay));
        _ = catch_unwind(AssertUnwindSafe(|| engine.run()));
        FUSE.set(None);
        engine.run().unwrap();
        engine.insert(Point(50));
        engine.run().unwrap();
        assert_eq!(engine.state().0, [1, 5, 5, 50], "with a panic after {delay} calls");
    }
}
