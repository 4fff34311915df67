//! The generated rule sets. `docs/testing.md` says how to choose others.

// Generated rules are often silly, and the macro gives its warnings as `deprecated`.
#[allow(deprecated, unused, clippy::all)]
mod sets {
    use rete_oracle::prelude::*;

    include!(concat!(env!("OUT_DIR"), "/sets.rs"));
}

#[test]
fn engines_agree_with_the_interpreter() {
    rete_oracle::check(sets::SEED, sets::BUILDS);
}
