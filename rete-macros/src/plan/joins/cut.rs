//! Decides where a rule keeps its partial matches. Between two cuts it is matched by one nest of loops.

use std::{collections::HashMap, ops::Range};

use super::{
    clause::{Clause, Kind, Part, Pattern},
    table::{Alternative, Input, Node},
};
use crate::check::{Op, Term};

/// The fewest joins, over all rules with one prefix, that cost more than to store its matches.
const WORTH_SHARING: usize = 3;

/// The most patterns in one join. Its code grows with the square of their number.
const LONGEST_CHAIN: usize = 5;

/// How many rules begin in each way.
pub type Sharing = HashMap<u64, usize>;

pub fn has_code(term: &Term) -> bool {
    term.any(&mut |part| matches!(part.op, Op::Code(..)))
}

/// The clauses of each join of a part. If it `ends_a_rule`, the last is that rule's alone.
pub fn cut(part: &Part<'_>, sharing: &Sharing, ends_a_rule: bool) -> Vec<Range<usize>> {
    let users = |at: usize| part.prefixes.get(at).map_or(0, |prefix| sharing[prefix]);
    let is_shared = |end: usize| {
        end > 1 && users(end - 1) > 1 && users(end - 1) * (end - 1) >= WORTH_SHARING && users(end) < users(end - 1)
    };
    let (mut joins, mut start, count) = (Vec::new(), 0, part.clauses.len());
    for end in 1..count {
        if is_shared(end) || !can_extend(&part.clauses[start..end], start > 0, &part.clauses[end]) {
            joins.push(start..end);
            start = end;
        }
    }
    joins.push(start..count);
    joins.extend((ends_a_rule && is_shared(count)).then_some(count..count));
    joins
}

fn can_extend(join: &[Clause<'_>], has_parent: bool, next: &Clause<'_>) -> bool {
    let patterns =
        join.iter().map(|clause| if let Kind::Pattern(pattern) = &clause.kind { Some(pattern) } else { None });
    match (&next.kind, patterns.collect::<Option<Vec<_>>>()) {
        _ if join.iter().any(|clause| matches!(clause.kind, Kind::Negation(..) | Kind::Timer(..))) => false,
        (Kind::Pattern(next), Some(patterns)) => !has_parent && leads_back(&patterns, next),
        (Kind::Pattern(_), None) => false,
        (Kind::Filters | Kind::Negation(..) | Kind::Timer(..), _) => true,
    }
}

/// Whether a new fact of a pattern can find its way to those of the patterns before it, and at little cost.
fn leads_back(earlier: &[&Pattern<'_>], next: &Pattern<'_>) -> bool {
    let is_of = |term: &Term, pattern: &Pattern<'_>| term.steps.iter().eq([&pattern.step.id]);
    let is_indexable = |term: &Term| !has_code(term) && earlier.iter().any(|pattern| is_of(term, pattern));
    let is_keyed = earlier[1..].iter().chain([&next]).all(|pattern| !pattern.search.keys.is_empty());
    let is_costly = earlier.iter().flat_map(|pattern| pattern.search.tests.iter().flatten()).any(has_code);
    let most = if is_keyed { LONGEST_CHAIN } else { 2 };
    earlier.len() < most
        && !is_costly
        && next.search.keys.iter().chain(&next.search.bounds).all(|link| is_indexable(&link.other))
}

/// Has each product run the loops of its longest part, if that is one join of facts which nothing else reads.
pub fn inline_parts(nodes: &mut [Node]) {
    let mut readers = vec![0; nodes.len()];
    for input in nodes.iter().flat_map(|node| &node.inputs) {
        if let Input::Tokens(parent) = input {
            readers[*parent as usize] += 1;
        }
    }
    let products = Vec::from_iter((0..nodes.len()).filter(|&at| nodes[at].join.is_none()));
    for product in products {
        let size = |input: &Input| {
            let Input::Tokens(id) = *input else { return None };
            let Node { inputs, check, .. } = &nodes[id as usize];
            let is_of_facts = !inputs.is_empty() && inputs.iter().all(|input| matches!(input, Input::Alpha(_)));
            (readers[id as usize] == 1 && is_of_facts && check.is_none()).then_some(inputs.len())
        };
        let longest = nodes[product].inputs.iter().zip(0..).filter_map(|(input, at)| Some((size(input)?, at))).max();
        nodes[product].alternative = longest.map(|(_, at)| Alternative::Inlined(at));
    }
}
