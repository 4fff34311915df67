//! What [`Engine::observe`](crate::Engine::observe) reports.

mod firing;
#[cfg(feature = "tracing")]
mod trace;
mod watch;

pub use firing::{Change, Firing};
#[cfg(feature = "tracing")]
pub use trace::trace;
pub(crate) use watch::Watch;
#[cfg(feature = "record")]
pub(crate) use watch::Witness;
