//! Each kind of node, planned and run once. The oracle tries their combinations.

mod batches;
mod bursts;
mod bystanders;
mod counting;
mod crowds;
mod either;
mod join_order;
mod joins;
mod nodes;
mod once;
mod sleeping;
mod spares;
mod windows;
