//! Decision tables: their cells and files, the searches, and their life in an engine.

mod cells;
mod dmn;
mod engine;
mod files;
mod generated;
mod large;
mod support;
mod xlsx;
