//! `?` in conditions, saliences and heads.
//!
//! Where it meets an error, the rule has no match. A hidden rule with the same conditions up to there then has one,
//! and infers a hidden fact that holds the error. So the error stands for just as long as its cause.

use alloc::{format, string::String, sync::Arc};
use core::hash::{Hash, Hasher};

use crate::{
    ActionError,
    compare::impure,
    goal::{Goal, InputOf},
    memory::Has,
};

/// What `?` converts to in a condition. Each call that fails because of it gives it again.
pub type ConditionError = Arc<dyn core::error::Error + Send + Sync>;

/// An error, which is the same as another that prints alike in both ways.
struct Failure(String, ConditionError);

impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Failure {}

impl Hash for Failure {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

/// The hidden type that holds a rule set's errors.
pub struct Failures<M> {
    pub(crate) ty: u32,
    /// The error in a slot.
    pub(crate) error: fn(&M, u32) -> ConditionError,
}

impl<M> Failures<M> {
    /// Those in the goals with this number.
    #[must_use]
    pub const fn of<const N: u32>() -> Self
    where
        M: Has<Goal<N>>,
    {
        Self {
            ty: N,
            error: |memory, slot| Arc::clone(&InputOf::<Failure>::default().get(memory.store().at(slot), 0).1),
        }
    }
}

/// Runs code with a `?` in it.
///
/// # Errors
/// If that meets one.
#[inline(always)]
pub fn attempt<T>(code: impl FnOnce() -> Result<T, ActionError>) -> Result<T, ActionError> {
    code()
}

/// The value of code that has been seen to succeed.
#[inline(always)]
#[track_caller]
pub fn succeeded<T>(code: impl FnOnce() -> Result<T, ActionError>) -> T {
    let Ok(value) = code() else { impure() };
    value
}

/// The hidden fact for a test that has been seen to fail.
#[must_use]
#[track_caller]
pub fn failure<const N: u32>(outcome: Result<bool, ActionError>) -> Goal<N> {
    let Err(error) = outcome else { impure() };
    InputOf::<Failure>::default().push(Goal::default(), Failure(format!("{error} {error:?}"), error.into()))
}
