//! What the planning of any condition starts from.

use std::collections::BTreeMap;

use crate::check::{Body, Reads, Step, StepId, Term};

/// What holds for all the conditions of one rule or question.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub reads: &'a BTreeMap<StepId, Reads>,
    pub exposed: &'a BTreeMap<StepId, Reads>,
    /// Whether they belong to an `infer` rule.
    pub infers: bool,
    /// Whether their facts may follow from their own matches. No token may then outlive any one reason for it.
    pub recursive: bool,
    /// Whether `#[once]` marks rest on `by` groups of theirs that use outer variables.
    pub owns_groups: bool,
}

impl<'a> Context<'a> {
    pub fn new(body: &'a Body) -> Self {
        Self { reads: &body.reads, exposed: &body.exposed, infers: false, recursive: false, owns_groups: false }
    }
}

/// The tests of each `if` and `let`.
pub fn stages<'a>(filters: &[&'a Step]) -> impl Iterator<Item = &'a [Term]> {
    filters.iter().filter_map(|step| step.filter())
}

/// The stages of a pattern with these tests, and of the filters fused with it.
pub fn stages_after<'a>(tests: &'a [Term], filters: &[&'a Step]) -> Vec<&'a [Term]> {
    [tests].into_iter().chain(stages(filters)).collect()
}
