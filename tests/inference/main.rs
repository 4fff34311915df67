//! Inference, backward chaining, explanations and observers.

mod backward;
mod best;
mod examples;
mod goals;
mod heads;
mod history;
mod limits;
mod need;
mod observers;
mod reasons;
mod recursion;
mod strata;
mod switching;
mod why;
mod why_not;

use std::fmt::Display;

/// What a value prints, less the places in the source, which move with every edit.
fn unplaced(value: impl Display) -> String {
    let mut text = value.to_string();
    for opening in [" (tests/", " (line "] {
        while let Some(start) = text.find(opening) {
            let length = text[start..].find(')').unwrap();
            text.replace_range(start..=start + length, "");
        }
    }
    text
}

/// Compares what a value prints with a block of text that starts on the line after its quote.
#[track_caller]
fn assert_prints(value: impl Display, block: &str) {
    let lines: Vec<&str> = block.lines().skip(1).collect();
    let margin = lines[0].len() - lines[0].trim_start().len();
    let expected: Vec<&str> = lines.iter().map(|line| line.get(margin..).unwrap_or_default()).collect();
    let printed = unplaced(value);
    assert!(printed == expected.join("\n"), "it printed:\n{printed}");
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    items
}

/// Runs a test on a stack that any recursion over the facts would overflow.
fn on_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(128 * 1024).spawn(test).unwrap().join().unwrap();
}
