//! The small pieces that generated code is built from.

/// Where `modify!` finds that its fact has become another variant.
#[cold]
#[track_caller]
pub fn other_variant() -> ! {
    panic!("`modify!` names a field of a variant that the fact no longer is")
}

/// Stands for a value in code that only lends its types.
#[must_use]
pub fn never<'a, T: ?Sized>() -> &'a T {
    unreachable!("this code is only type-checked")
}

/// Where a generated `match` gets a number that the plan does not hold.
#[cold]
pub fn unplanned() -> ! {
    unreachable!("the matcher asks only for what was planned")
}

/// Values whose `N`th fold can be cloned.
pub trait CloneFold<const N: u32> {
    /// Clones that fold.
    fn clone_fold(&self, into: &mut Self);
}

/// The matcher of an engine, for tests to see what it has done.
pub fn matcher_of<R: crate::RuleSet>(engine: &crate::Engine<R>) -> &crate::joins::Joins {
    &engine.matcher
}
