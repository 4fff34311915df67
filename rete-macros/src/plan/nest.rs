//! Orders the loops of a join, from each of its inputs outward.

use std::cmp::Reverse;

use super::{LeafId, Loop, Planner, Probe, layout::Layout, probe::Target, split::Link};
use crate::check::Term;

/// An input of a join, with the tests that can be made once it and all before it have their entries.
pub struct Operand {
    pub target: Target,
    pub links: Vec<Link>,
    pub tests: Vec<LeafId>,
}

/// The links between one operand and those that have their entries, with its values as their own.
fn links_to(operands: &[Operand], target: usize, bound: &[usize]) -> Vec<Link> {
    let is_of =
        |term: &Term, at: usize| operands[at].target.step.is_none_or(|own| term.steps.iter().all(|&step| step == own));
    let own = operands[target].links.iter().filter(|link| bound.iter().any(|&at| is_of(&link.other, at))).cloned();
    let theirs = bound.iter().flat_map(|&at| &operands[at].links).filter(|link| is_of(&link.other, target));
    own.chain(theirs.map(Link::mirrored)).collect()
}

/// The operands in the order of their loops, after those that are given.
fn order(operands: &[Operand], mut order: Vec<usize>) -> Vec<usize> {
    // No test can run before the loops over these, which mostly have one fact.
    let all = Vec::from_iter(0..operands.len());
    let unlinked = (0..operands.len() - 1).take_while(|&at| links_to(operands, at, &all).is_empty()).count();
    while let Some(next) = (0..operands.len()).filter(|at| !order.contains(at)).min_by_key(|&at| {
        let links = links_to(operands, at, &order);
        Reverse((at < unlinked, links.iter().any(Link::is_key), !links.is_empty()))
    }) {
        order.push(next);
    }
    order
}

/// Where an order first has two ways round a cycle of keys: the depth of a loop, and the operand that could be there
/// instead. Either may lead to far more facts than the other turns away.
fn fork(operands: &[Operand], order: &[usize]) -> Option<(usize, usize)> {
    let is_keyed = |at: usize, from: &[usize]| {
        let links = links_to(operands, at, from);
        links.iter().any(Link::is_key) && !links.iter().any(|link| link.own.has_code() || link.other.has_code())
    };
    (1..order.len()).filter(|&depth| is_keyed(order[depth], &order[..depth])).find_map(|depth| {
        let closes = |&&other: &&usize| is_keyed(other, &order[..depth]) && is_keyed(other, &[order[depth]]);
        Some((depth, *order[depth + 1..].iter().find(closes)?))
    })
}

impl Planner<'_> {
    /// The nest of each input, then their detours, and all their probes. From the first input the loops go
    /// as written, with probes from 0 on.
    pub(super) fn nests(&mut self, operands: &[Operand], row: &Layout) -> (Vec<Vec<Loop>>, Vec<Probe>) {
        let (mut nests, mut detours, mut probes) = (Vec::new(), Vec::new(), Vec::new());
        for seed in 0..operands.len() {
            let usual = if seed == 0 { Vec::from_iter(0..operands.len()) } else { order(operands, vec![seed]) };
            let mut nest = self.nest(operands, (&usual, 0), row, &mut probes);
            if let Some((depth, other)) = fork(operands, &usual) {
                let detour = order(operands, [&usual[..depth], &[other]].concat());
                nest[depth].detour = Some(operands.len() + detours.len());
                detours.push(self.nest(operands, (&detour, depth), row, &mut probes));
            }
            nests.push(nest);
        }
        nests.append(&mut detours);
        (nests, probes)
    }

    /// The loops for an order, from some depth on.
    fn nest(
        &mut self,
        operands: &[Operand],
        (order, first): (&[usize], usize),
        row: &Layout,
        probes: &mut Vec<Probe>,
    ) -> Vec<Loop> {
        // No test runs ahead of those written before it.
        let ready = |depth: usize| (0..operands.len()).take_while(|at| order[..depth].contains(at)).count();
        let each = |depth: usize| {
            let (input, tested) = (order[depth], &operands[ready(depth)..ready(depth + 1)]);
            let probe = (depth > 0).then(|| {
                probes.push(self.probe(&operands[input].target, &links_to(operands, input, &order[..depth]), row));
                probes.len() as u32 - 1
            });
            let tests = tested.iter().flat_map(|operand| operand.tests.iter().copied()).collect();
            Loop { input: input as u32, probe, lookup: None, tests, detour: None }
        };
        (first..order.len()).map(each).collect()
    }
}
