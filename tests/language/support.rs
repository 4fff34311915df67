//! What the tests have in common.

use std::{
    fmt::Display,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// What actions have said.
#[derive(Debug, Default, Clone)]
pub struct Log(Vec<String>);

impl Log {
    pub fn say(&mut self, line: impl Display) {
        self.0.push(line.to_string());
    }

    /// All that was said since the last call, with commas between.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.0).join(", ")
    }
}

/// Runs an engine whose state has a `log`, and gives what the run said.
macro_rules! run {
    ($engine:expr) => {{
        $engine.run().unwrap();
        $engine.state_mut().log.take()
    }};
}

/// Checks that a call fails with this kind of error, and gives the error.
macro_rules! fails {
    ($call:expr, $kind:pat) => {{
        let Err(error) = $call else { panic!("`{}` did not fail", stringify!($call)) };
        assert!(matches!(error.kind(), $kind), "{error}");
        error
    }};
}

pub fn panics<T>(call: impl FnOnce() -> T) -> bool {
    catch_unwind(AssertUnwindSafe(call)).is_err()
}
