//! How `rules!` fits into a Rust program: modules, crates, `cfg`, other macros, lints and panics.

extern crate alloc;

mod cfg;
mod fragments;
mod hygiene;
mod panics;
pub mod strict;

use rete_runtime as engine;

#[test]
fn the_strictly_linted_rules_work_in_both_editions() {
    let expected = ["Ada: order 7 confirmed", "7: 2 of tea", "Ada spent 250", "late"];
    assert_eq!(strict::run().unwrap(), expected);
    assert_eq!(elsewhere::strict::run().unwrap(), expected);
}
