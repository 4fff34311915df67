//! What the text of an `either` says about which of its matches are the same.

use crate::program::{Condition, Expr, Test, Var};

/// Whether a branch's matches hold a `by` group whose key stays inside. They then equal no others.
pub fn hides_group(branch: &[Condition], out: &[Var]) -> bool {
    branch.iter().any(|condition| match condition {
        Condition::Aggregate { by, .. } | Condition::Best { by, .. } if by.iter().any(|key| !out.contains(key)) => true,
        Condition::Either { .. } | Condition::Best { .. } => {
            condition.blocks().into_iter().any(|block| hides_group(block, out))
        }
        _ => false,
    })
}

fn has_group_or_either(branch: &[Condition]) -> bool {
    branch.iter().any(|condition| match condition {
        Condition::Aggregate { by, .. } => !by.is_empty(),
        Condition::Best { over, by, .. } => !by.is_empty() || has_group_or_either(over),
        other => matches!(other, Condition::Either { .. }),
    })
}

/// Whether two branches give these variables the same values whenever they hold the same facts.
pub fn are_alike(a: &[Condition], b: &[Condition], out: &[Var]) -> bool {
    let is_same = |&var: &Var| origin(&opened(a), var).is_some_and(|own| Some(own) == origin(&opened(b), var));
    !has_group_or_either(a) && !has_group_or_either(b) && out.iter().all(is_same)
}

/// The conditions, with each `highest` and `lowest` replaced by its own.
fn opened(branch: &[Condition]) -> Vec<&Condition> {
    let each = branch.iter().flat_map(|condition| match condition {
        Condition::Best { over, .. } => opened(over),
        other => vec![other],
    });
    each.collect()
}

/// Says how a variable follows from a branch's facts and positions, unless an aggregate has a part in it.
fn origin(branch: &[&Condition], var: Var) -> Option<String> {
    let Some(at) = branch.iter().position(|condition| condition.binds().contains(&var)) else {
        return Some("outside".into());
    };
    let place = branch[..at].iter().filter(|each| matches!(each, Condition::Pattern(_) | Condition::For(..))).count();
    let computed = |expr: &Expr| {
        let inputs = expr.parts().into_iter().filter_map(Expr::var).map(|input| origin(branch, input));
        Some(format!("{expr:?} of {:?}", inputs.collect::<Option<Vec<_>>>()?))
    };
    match branch[at] {
        Condition::Pattern(pattern) => {
            let field = pattern.fields.iter().find(|(_, test)| binds(test, var)).map(|(field, _)| field);
            Some(format!("field {field:?} of fact {place}"))
        }
        Condition::Let(_, value) => computed(value),
        Condition::For(_, items) => Some(format!("position {place} in {}", computed(items)?)),
        _ => None,
    }
}

fn binds(test: &Test, var: Var) -> bool {
    match test {
        Test::Bind(bound) | Test::BindFrom(bound, _) => *bound == var,
        Test::Present(inner) | Test::First(inner) | Test::SpotX(inner) => binds(inner, var),
        _ => false,
    }
}
