//! Plans one join: a nest of loops from each input outward, and its last condition.

use std::{cmp::Reverse, ops::Range};

use super::{
    Planner,
    clause::{Clause, Kind, Part, Pattern, columns},
    probe::Target,
    table::{Alternative, Check, Input, Join, Loop, Negation, Node, Probe, Trigger},
};
use crate::{
    check::{Body, StepId, StepKind, Term},
    plan::{Leaf, LeafId, NodeId, caption, chain::right, split::Link},
};

/// An input of a join, with the tests that can be made once it and all before it have their entries.
struct Operand {
    target: Target,
    links: Vec<Link>,
    tests: Vec<LeafId>,
}

fn links(pattern: &Pattern<'_>) -> Vec<Link> {
    pattern.search.keys.iter().chain(&pattern.search.bounds).cloned().collect()
}

fn spare(join: Join) -> Join {
    Join { is_spare: true, ..join }
}

/// The links between one operand and those that have their entries, with its values as their own.
fn links_to(operands: &[Operand], target: usize, bound: &[usize]) -> Vec<Link> {
    // A value of a `let` is computed from the facts of its token.
    let is_of = |term: &Term, at: usize| {
        let Target { input, facts, .. } = &operands[at].target;
        matches!(input, Input::Tokens(_)) || term.steps.iter().all(|step| facts.contains(step))
    };
    let own = operands[target].links.iter().filter(|link| bound.iter().any(|&at| is_of(&link.other, at))).cloned();
    let theirs = bound.iter().flat_map(|&at| &operands[at].links).filter(|link| is_of(&link.other, target));
    own.chain(theirs.map(Link::mirrored)).collect()
}

impl Planner<'_> {
    /// The node for some clauses of a part, after the node for those before them.
    pub(super) fn join(&mut self, body: &Body, part: &Part<'_>, clauses: Range<usize>, parent: Option<NodeId>) -> Node {
        let row = |end: usize| {
            let count = part.clauses[..end].iter().filter(|clause| matches!(clause.kind, Kind::Pattern(_))).count();
            Vec::from_iter(part.facts[..count].iter().map(|&(step, _)| step))
        };
        let (mut operands, mut tests, mut check, mut shown) = (Vec::new(), Vec::new(), None, Vec::new());
        let target =
            parent.map(|parent| Target { input: Input::Tokens(parent), position: 0, facts: row(clauses.start) });
        operands.extend(target.map(|target| Operand { target, links: Vec::new(), tests: Vec::new() }));
        let row = row(clauses.end);
        for (at, clause) in clauses.map(|at| (at, &part.clauses[at])) {
            match &clause.kind {
                Kind::Negation(pattern, is_exists) => {
                    check = Some(Check::Negation(self.negation(body, pattern, *is_exists, clause, &row).into()));
                    continue;
                }
                Kind::Timer(start, end) => {
                    let mut instant = |term| self.leaves.leaf(Leaf::Instant(part.layout().place(term)));
                    check = Some(Check::Timer {
                        start: instant(start),
                        end: end.map(instant),
                        text: caption::of_steps(&clause.steps),
                    });
                    continue;
                }
                Kind::Pattern(pattern) => {
                    let (input, position) = (Input::Alpha(self.alpha(body, pattern)), operands.len() as u32);
                    let target = Target { input, position, facts: vec![pattern.step.id] };
                    operands.push(Operand { target, links: links(pattern), tests: Vec::new() });
                }
                Kind::Filters => {}
            }
            let leaves = clause.tests().into_iter().filter_map(|tests| self.leaves.test([tests], &part.layout()));
            operands.last_mut().map_or(&mut tests, |last| &mut last.tests).extend(leaves);
            shown.extend(clause.steps.iter().filter(|_| at > 0 || matches!(clause.kind, Kind::Filters)));
        }

        let mut probes = Vec::new();
        let nests: Vec<_> = (0..operands.len()).map(|seed| self.nest(&operands, seed, &row, &mut probes)).collect();
        let types = |facts: &[StepId]| {
            part.facts.iter().filter(|(step, _)| facts.contains(step)).map(|&(_, ty)| Some(ty)).collect()
        };
        let inputs = operands
            .iter()
            .map(|Operand { target, .. }| (matches!(target.input, Input::Tokens(_)), types(&target.facts)));
        let trigger = self.joins.triggers.len() as u32;
        self.joins
            .triggers
            .push((Trigger { inputs: inputs.collect(), nests, tests, is_specialised: true }, self.leaves.rule));
        let inputs = operands.iter().map(|operand| operand.target.input).collect();
        let (join, caption) =
            (Some(Join { trigger, probes, tests: Vec::new(), is_spare: false }), caption::of_steps(&shown));
        Node { inputs, join, check, caption, ..Node::default() }
    }

    /// Adds a beta memory for each start of a long join, and gives the join of the last one with the last pattern.
    pub(super) fn stored(&mut self, body: &Body, part: &Part<'_>, clauses: Range<usize>) -> Option<Alternative> {
        let patterns =
            part.clauses[clauses.clone()].iter().filter(|clause| matches!(clause.kind, Kind::Pattern(_))).count();
        let mut node = (patterns > 2).then(|| self.join(body, part, clauses.start..clauses.start + 2, None))?;
        for at in clauses.start + 2..clauses.start + patterns {
            node.join = node.join.map(spare);
            self.joins.nodes.push(node);
            node = self.join(body, part, at..at + 1, Some(self.joins.nodes.len() as NodeId - 1));
        }
        Some(Alternative::Stored(node.inputs, spare(node.join?)))
    }

    /// The loops from one input outward. From the first they go in the order written, with probes from 0 on.
    fn nest(&mut self, operands: &[Operand], seed: usize, row: &[StepId], probes: &mut Vec<Probe>) -> Vec<Loop> {
        let (mut bound, mut loops, mut tested) = (Vec::new(), Vec::new(), 0);
        while let Some(next) = (0..operands.len()).filter(|at| !bound.contains(at)).min_by_key(|&at| {
            let links = if seed == 0 { Vec::new() } else { links_to(operands, at, &bound) };
            Reverse((at == seed, links.iter().any(Link::is_key), !links.is_empty()))
        }) {
            if next != seed {
                probes.push(self.probe(&operands[next].target, &links_to(operands, next, &bound), row));
            }
            bound.push(next);
            // No test runs ahead of those written before it.
            let ready = (tested..operands.len()).take_while(|at| bound.contains(at)).count();
            let tests = operands[tested..][..ready].iter().flat_map(|operand| operand.tests.iter().copied()).collect();
            loops.push(Loop {
                input: next as u32,
                probe: (next != seed).then(|| probes.len() as u32 - 1),
                lookup: None,
                tests,
            });
            tested += ready;
        }
        loops
    }

    fn negation(
        &mut self,
        body: &Body,
        pattern: &Pattern<'_>,
        is_exists: bool,
        clause: &Clause<'_>,
        row: &[StepId],
    ) -> Negation {
        let (own, links) = (pattern.step.id, links(pattern));
        let facts = Target { input: Input::Alpha(self.alpha(body, pattern)), position: 0, facts: vec![own] };
        let rows = Target { input: Input::Tokens(self.joins.nodes.len() as NodeId), position: 0, facts: row.to_vec() };
        let mut layout = columns(row.iter().copied(), true);
        layout.reach(&columns([own], true), &right());
        let StepKind::Nested(nested) = &clause.steps[0].kind else { unreachable!("a negation is a nested condition") };
        let inner = Vec::from_iter(&nested.branches[0]);
        Negation {
            is_exists,
            probe: self.probe(&facts, &links, row),
            test: self.leaves.test(&pattern.search.tests, &layout),
            tests_only_keys: pattern.search.tests_only_keys(),
            reverse: (!pattern.search.bounds.is_empty())
                .then(|| self.probe(&rows, &Vec::from_iter(links.iter().map(Link::mirrored)), &[own])),
            text: caption::of_steps(&inner),
        }
    }
}
