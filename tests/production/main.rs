//! An engine inside a long-lived program: failures, limits, snapshots, time, live input and memory.
//!
//! With `RETE_FULL_SIZE` set, the tests of limits and memory run at sizes that need a release build.

mod assertions;
mod audit;
mod changes;
mod deferred;
mod events;
mod failures;
mod fraud;
mod limits;
mod live;
mod memory;
mod redaction;
mod reference;
mod removal;
mod rules_as_data;
mod service;
mod snapshots;
mod support;
mod time;
mod underwriting;
