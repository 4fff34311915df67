//! Rule sets on several workers, against the same rule sets on one engine.

mod billing;
mod check;
mod checkpoints;
mod encoding;
mod errors;
mod fraud;
#[path = "../../examples/fraud_cluster.rs"]
#[allow(dead_code, reason = "its `main`")]
mod fraud_cluster;
mod owners;
mod processes;
mod results;
mod support;
