//! What tells the matches of nested conditions apart.

use crate::check::{Nested, Op, Outcome, Step, StepKind, Term, TypeId};

/// The nested conditions in these steps, at any depth, whose own facts or groups are part of the match.
fn matched(steps: &[Step]) -> Vec<&Nested> {
    let mut found = Vec::new();
    for step in steps {
        let StepKind::Nested(nested) = &step.kind else { continue };
        found.push(nested);
        if passes_on(nested) {
            found.extend(nested.branches.iter().flat_map(|branch| matched(branch)));
        }
    }
    found
}

/// Whether what its conditions match becomes part of the outer match.
pub fn passes_on(nested: &Nested) -> bool {
    matches!(nested.outcome, Outcome::Either(_) | Outcome::Best(..))
}

/// Whether a condition adds a `by` group to the match.
pub fn has_group(nested: &Nested) -> bool {
    let inner = nested.branches.iter().filter(|_| passes_on(nested)).flat_map(|branch| matched(branch));
    inner.chain([nested]).any(|nested| !nested.by.is_empty())
}

/// Whether the matches of a branch hold a `by` group that the values coming out of it do not tell from others.
pub fn hides_group(branch: &[Step], values: &[Term]) -> bool {
    fn carries(value: &Term, key: &Term) -> bool {
        value == key || matches!(value.op, Op::Peel | Op::Branch(_)) && value.args.iter().any(|arg| carries(arg, key))
    }
    let mut keys = matched(branch).into_iter().flat_map(|nested| &nested.by);
    keys.any(|key| !values.iter().any(|value| carries(value, &key.args[0])))
}

/// The types of the facts in a branch's matches, with `None` for an element. One with groups or branches of its own
/// has no one list.
pub fn types(branch: &[Step]) -> Option<Vec<Option<TypeId>>> {
    let each = branch.iter().map(|step| match &step.kind {
        StepKind::Match(pattern) => Some(vec![Some(pattern.ty)]),
        StepKind::For(..) => Some(vec![None]),
        StepKind::Nested(Nested { outcome, branches, by, .. }) => match outcome {
            _ if !by.is_empty() => None,
            Outcome::Either(_) => None,
            Outcome::Best(..) => types(&branches[0]),
            _ => Some(Vec::new()),
        },
        _ => Some(Vec::new()),
    });
    each.collect::<Option<Vec<_>>>().map(|lists| lists.concat())
}

/// Whether the matches of these steps may hold both a branch and a `by` group.
pub fn has_branch_and_group(steps: &[Step]) -> bool {
    let all = matched(steps);
    all.iter().any(|nested| matches!(nested.outcome, Outcome::Either(_))) && all.into_iter().any(has_group)
}

/// For each slot in the name of a match, the condition that fills it.
pub fn slots(steps: &[Step]) -> Vec<String> {
    let mut found = Vec::new();
    for step in steps {
        let own = match &step.kind {
            StepKind::Nested(Nested { outcome, by, .. }) => {
                let has_slot = matches!(outcome, Outcome::Either(_) | Outcome::Count | Outcome::Fold(..));
                usize::from(!by.is_empty()) + usize::from(has_slot)
            }
            kind => matches!(kind, StepKind::Match(_) | StepKind::For(..)).into(),
        };
        found.extend(std::iter::repeat_n(step.source.text.clone(), own));
        if let StepKind::Nested(nested) = &step.kind
            && passes_on(nested)
        {
            found.extend(nested.branches.iter().flat_map(|branch| slots(branch)));
        }
    }
    found
}
