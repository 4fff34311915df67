//! Each kind of node, planned and run once. The oracle tries their combinations.

mod join_order;
mod nodes;
