//! Splits a rule's conditions into parts that share no variable.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::{Step, StepId};

/// The parts, in the order in which they begin. The conditions in `tied` end up in one.
pub fn components<'a>(steps: &'a [Step], tied: &BTreeSet<StepId>) -> Vec<Vec<&'a Step>> {
    let mut position = BTreeMap::new();
    for (at, step) in steps.iter().enumerate() {
        step.walk(false, &mut |inner, _| position.extend([(inner.id, at)]));
    }
    let positions = |ids: &BTreeSet<StepId>| ids.iter().filter_map(|id| position.get(id).copied()).collect::<Vec<_>>();
    let mut labels: Vec<usize> = (0..steps.len()).collect();
    let mut unite = |members: Vec<usize>| {
        let old: BTreeSet<usize> = members.iter().map(|&member| labels[member]).collect();
        if let Some(&first) = old.first() {
            labels.iter_mut().filter(|label| old.contains(label)).for_each(|label| *label = first);
        }
    };
    unite(positions(tied));
    for (at, step) in steps.iter().enumerate() {
        let mut members = positions(&step.dependencies());
        // A test that uses no variable is not worth a part of its own.
        if step.filter().is_some() && members.iter().all(|&member| member == at) {
            members.push(if at == 0 { 1.min(steps.len() - 1) } else { at - 1 });
        }
        members.push(at);
        unite(members);
    }
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    labels.into_iter().zip(steps).for_each(|(label, step)| parts.entry(label).or_default().push(step));
    parts.into_values().collect()
}
