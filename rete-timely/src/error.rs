//! Why a run stopped.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What stopped a run. Every worker is told of it, in whichever process it arose.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    worker: usize,
    rules: Vec<String>,
    message: String,
}

impl Error {
    pub(crate) fn new(worker: usize, fault: Fault) -> Self {
        Self { worker, rules: fault.rules.into_iter().map(String::from).collect(), message: fault.message }
    }

    /// The index of the worker on which it arose.
    #[must_use]
    pub fn worker(&self) -> usize {
        self.worker
    }

    /// The rule at fault, or the rules in the loop.
    #[must_use]
    pub fn rules(&self) -> &[String] {
        &self.rules
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "worker {}: {}", self.worker, self.message)
    }
}

// `main` prints an error with `Debug`, so that is the message too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// An error that has yet to leave its worker.
pub struct Fault {
    rules: Vec<&'static str>,
    message: String,
}

impl Fault {
    pub(crate) fn in_rule(rule: &'static str, why: impl fmt::Display) -> Self {
        Self { rules: vec![rule], message: format!("rule `{rule}`: {why}") }
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self { rules: Vec::new(), message }
    }
}

impl From<rete_runtime::Error> for Fault {
    fn from(error: rete_runtime::Error) -> Self {
        Self { rules: error.rules().to_vec(), message: error.to_string() }
    }
}
