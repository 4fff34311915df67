//! The observer that reports to `tracing`.

use super::Firing;

/// An observer that emits one `DEBUG` event for each firing, with the target `rete`.
///
/// Set it with `engine.observe(rete_runtime::observe::trace)`. The event's fields are `rule`, `number`, `time`,
/// `facts`, `changes` and `halted`.
pub fn trace(firing: &Firing) {
    tracing::debug!(
        target: "rete",
        rule = firing.rule.name,
        number = firing.number,
        time = firing.time,
        facts = %List(&firing.facts),
        changes = %List(&firing.changes),
        halted = firing.halted,
        "fired",
    );
}

struct List<'a, T>(&'a [T]);

impl<T: core::fmt::Display> core::fmt::Display for List<'_, T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.0.iter().map(tracing::field::display)).finish()
    }
}
