//! Chooses where the conditions inside another start.
//!
//! That *scope* is the unit token if they use no outer variable. Otherwise it is a group of the outer rows that agree
//! on those variables, so that all of these share one evaluation. The groups that `#[once]` remembers must outlast
//! changes of those variables, so there each outer match has its own.

use super::{
    Planner, caption,
    chain::{Chain, left},
    context::Context,
    identity::has_group,
    table::{Kind, Leaf, Part, Purpose, UNIT},
};
use crate::check::{Nested, Op, Term};

/// Where inner conditions start.
pub struct Scope {
    pub root: Chain,
    /// The group of the outer row at `Left`, if there are groups.
    pub address: Option<Term>,
}

impl Planner<'_> {
    pub(super) fn scope(&mut self, chain: &Chain, nested: &Nested, context: Context<'_>) -> Scope {
        if chain.node == UNIT || nested.inputs.is_empty() && self.question.is_none() {
            Scope { root: Chain::unit(), address: None }
        } else if context.owns_groups && has_group(nested) {
            self.enrol(chain, left(), nested, Purpose::Owner, chain.parts())
        } else {
            self.demand(chain, left(), nested)
        }
    }

    /// Groups the rows of `chain` by what `nested` asks of them. `row` is the one that an outer row comes from.
    pub(super) fn demand(&mut self, chain: &Chain, row: Term, nested: &Nested) -> Scope {
        self.enrol(chain, row, nested, Purpose::Demand, Vec::new())
    }

    fn enrol(&mut self, chain: &Chain, row: Term, nested: &Nested, purpose: Purpose, parts: Vec<Part>) -> Scope {
        let is_owner = matches!(purpose, Purpose::Owner);
        // A query's parameters are the same for every row.
        let inputs = nested.inputs.iter().filter(|(term, _)| !is_owner && term.steps.iter().any(|&step| step != 0));
        let inputs = inputs.map(|(term, likeness)| (chain.layout.place(term), *likeness)).collect();
        let (key, scoped) = (self.builder().leaf(Leaf::Key(inputs)), chain.is_scoped && is_owner);
        let groups = self.builder().cluster(|first| {
            vec![
                (
                    Kind::Enrol { group: first + 1, branch: 0, key, digest: None, parts: parts.clone() },
                    Some(chain.node),
                ),
                (Kind::Group { purpose, scoped }, None),
            ]
        });
        self.builder().caption(groups, || caption::of_terms(nested.inputs.iter().map(|(term, _)| term), ", "));
        Scope { root: Chain::of_groups(groups, chain), address: Some(Op::Enrolled(groups - 1).of([row])) }
    }
}
