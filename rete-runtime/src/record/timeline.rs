//! What a recording holds, in the shape in which the page's script reads it.
//!
//! A step holds only what differs from the one before. Facts and rules are positions in lists.

use alloc::{string::String, vec::Vec};

use serde::Serialize;

/// How many matches of each step's agenda are kept.
pub(super) const AGENDA_LENGTH: usize = 10;

#[derive(Default, Serialize)]
pub(super) struct Timeline {
    /// The type and age of each fact.
    pub facts: Vec<(&'static str, u64)>,
    pub steps: Vec<Step>,
    /// Why the steps end before the run did.
    pub cut: Option<String>,
    /// All firings, those after a cut included.
    pub firings: u64,
}

/// A firing, or what the program or the clock did between runs, and the settling after it.
#[derive(Default, Serialize)]
pub(super) struct Step {
    pub firing: Option<Cause>,
    pub now: u64,
    pub changes: Vec<Change>,
    /// The rule and facts of the first matches, unless they are as before.
    pub agenda: Option<Vec<Match>>,
    /// Each node of the graph whose count of tokens is new.
    pub tokens: Vec<(usize, u64)>,
}

pub(super) type Match = (u32, Vec<usize>);

/// A rule, and what it matched.
#[derive(Serialize)]
pub(super) struct Cause {
    pub rule: u32,
    pub premises: Vec<Premise>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Premise {
    Fact(usize),
    Condition { text: &'static str, value: Option<String>, facts: Vec<usize>, more: bool },
}

/// A fact's new text and reason. With neither, it is gone.
#[derive(Serialize)]
pub(super) struct Change {
    pub fact: usize,
    #[serde(flatten)]
    pub state: Option<State>,
}

#[derive(Serialize)]
pub(super) struct State {
    pub text: String,
    #[serde(flatten)]
    pub reason: Reason,
}

#[derive(Serialize)]
#[serde(tag = "how", rename_all = "lowercase")]
pub(super) enum Reason {
    Stated,
    Inferred(Cause),
    /// By this step's firing.
    Inserted,
    /// By this step's firing.
    Modified,
    /// By a firing of this rule before the recording began.
    Earlier {
        rule: u32,
    },
}
