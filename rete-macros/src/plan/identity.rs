//! What tells the matches of nested conditions apart.

use crate::check::{Nested, Op, Outcome, Step, StepId, StepKind, Term, TypeId};

/// The facts of a branch's matches, and their positions as `None`, each with its condition.
pub type Shape = Vec<(StepId, Option<TypeId>)>;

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
    matches!(nested.outcome, Outcome::Either(_) | Outcome::Best(_))
}

/// Whether a condition adds a `by` group to the match.
pub fn has_group(nested: &Nested) -> bool {
    let inner = nested.branches.iter().filter(|_| passes_on(nested)).flat_map(|branch| matched(branch));
    inner.chain([nested]).any(|nested| !nested.by.is_empty())
}

/// Whether a step adds a group to the match that may depend on variables from outside that group's condition.
pub fn has_owned_group(step: &Step) -> bool {
    matched(std::slice::from_ref(step)).into_iter().any(|nested| has_group(nested) && !nested.inputs.is_empty())
}

/// Whether the matches of a branch hold a `by` group that the values coming out of it do not tell from others.
pub fn hides_group(branch: &[Step], values: &[Term]) -> bool {
    fn carries(value: &Term, key: &Term) -> bool {
        value == key || matches!(value.op, Op::Peel | Op::Branch(_)) && value.args.iter().any(|arg| carries(arg, key))
    }
    let mut keys = matched(branch).into_iter().flat_map(|nested| &nested.by);
    keys.any(|key| !values.iter().any(|value| carries(value, &key.args[0])))
}

/// A branch with groups or branches of its own has no one shape.
pub fn shape(branch: &[Step]) -> Option<Shape> {
    let each = branch.iter().map(|step| match &step.kind {
        StepKind::Match(pattern) => Some(vec![(step.id, Some(pattern.ty))]),
        StepKind::For(..) => Some(vec![(step.id, None)]),
        StepKind::Nested(Nested { outcome, branches, by, .. }) => match outcome {
            _ if !by.is_empty() => None,
            Outcome::Either(_) => None,
            Outcome::Best(_) => shape(&branches[0]),
            _ => Some(Vec::new()),
        },
        _ => Some(Vec::new()),
    });
    each.collect::<Option<Vec<_>>>().map(|shapes| shapes.concat())
}

pub fn types(shape: &Shape) -> Vec<Option<TypeId>> {
    shape.iter().map(|&(_, ty)| ty).collect()
}

/// A value of a branch, with its facts and positions named by their place in the shape.
pub fn by_place(value: &Term, shape: &Shape) -> Term {
    value.rewrite(&mut |part| {
        let place = shape.iter().position(|&(step, _)| matches!(part.op, Op::Hole(own) if own == step))?;
        Some(Op::Cell(place as u32).of([]))
    })
}
