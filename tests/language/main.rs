//! What the rule language means, through whole rule sets: one module for each part of `docs/language.md`.

#[macro_use]
mod support;

mod actions;
mod aggregates;
mod boxes;
mod changes;
mod conditions;
mod control;
mod disabled;
mod elements;
mod engine;
mod facts;
mod failures;
mod fallible;
mod floats;
mod memory;
mod order;
mod ordered;
mod patterns;
mod queries;
mod refraction;
mod rule_sets;
mod rust;
mod strings;
mod top;
mod traps;
mod types;
mod work;
