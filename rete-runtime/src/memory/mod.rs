//! The traits through which the runtime reaches a rule set's typed facts and generated functions.

mod arrival;
mod generated;
mod stage;
mod target;
mod types;

#[cfg(feature = "serde")]
pub(crate) use self::types::secrets;
pub(crate) use self::{arrival::Arrival, types::NextExpiry};
pub(crate) use self::{generated::Generated, stage::Change};
pub use self::{
    generated::collect,
    stage::Stage,
    target::{Target, handle},
    types::{Has, Memory, TypeOps, Written},
};
