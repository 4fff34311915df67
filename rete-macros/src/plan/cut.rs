//! Decides where a rule keeps its partial matches. Between two cuts it is matched by one nest of loops.

use std::{collections::HashMap, ops::Range};

use super::{
    Alternative, Input, Node, Work,
    clause::{Clause, Kind, Pattern},
    run::{Ending, Run},
};
use crate::check::Term;

/// The fewest joins, over all rules with one prefix, that cost more than to store its matches.
const WORTH_SHARING: usize = 3;

/// The most patterns in one join. Its code grows with the square of their number.
const LONGEST_CHAIN: usize = 5;

/// How many rules begin in each way.
pub type Sharing = HashMap<u64, usize>;

/// The clauses of each join of a run, after those of a parent. If it ends a rule, the last is that rule's alone.
pub fn cut(run: &Run<'_, '_>, parent: Option<Input>, sharing: &Sharing, ending: Option<Ending>) -> Vec<Range<usize>> {
    let Run { clauses, context, prefixes, .. } = run;
    let users = |at: usize| prefixes.get(at).and_then(|prefix| sharing.get(prefix)).map_or(0, |&users| users);
    let is_shared = |end: usize| {
        end > 1 && users(end - 1) > 1 && users(end - 1) * (end - 1) >= WORTH_SHARING && users(end) < users(end - 1)
    };
    // The entries of an alpha memory that comes from elsewhere have to be tokens, for a fact to find its way back to them.
    let begins_with_pattern = matches!(clauses.first(), Some(Clause { kind: Kind::Pattern(_), .. }));
    let mut joins = Vec::from_iter((matches!(parent, Some(Input::Alpha(_))) && begins_with_pattern).then_some(0..0));
    let (mut start, count) = (0, clauses.len());
    for end in 1..count {
        if is_shared(end)
            || !can_extend(&clauses[start..end], start == 0 && parent.is_none() && context.optimised, &clauses[end])
        {
            joins.push(start..end);
            start = end;
        }
    }
    joins.push(start..count);
    let needs_own =
        |ending: Ending| is_shared(count) || ending.is_unchecked && clauses.last().is_some_and(Clause::is_check);
    joins.extend(ending.is_some_and(needs_own).then_some(count..count));
    joins
}

fn can_extend(join: &[Clause<'_>], may_chain: bool, next: &Clause<'_>) -> bool {
    let patterns =
        join.iter().map(|clause| if let Kind::Pattern(pattern) = &clause.kind { Some(pattern) } else { None });
    match (&next.kind, patterns.collect::<Option<Vec<_>>>()) {
        _ if join.iter().any(Clause::is_check) => false,
        (Kind::Pattern(next), patterns) => may_chain && patterns.is_some_and(|patterns| leads_back(&patterns, next)),
        (Kind::Filters(_) | Kind::Negation(..) | Kind::Timer(..), _) => true,
    }
}

/// Whether a new fact of a pattern can find its way to those of the patterns before it, and at little cost.
fn leads_back(earlier: &[&Pattern<'_>], next: &Pattern<'_>) -> bool {
    let is_of = |term: &Term, pattern: &Pattern<'_>| term.steps.iter().eq([&pattern.id]);
    let is_indexable = |term: &Term| !term.has_code() && earlier.iter().any(|pattern| is_of(term, pattern));
    // Patterns that no other tests, such as phases, may come first and need no key.
    let tests = || earlier.iter().chain([&next]).flat_map(|other| other.search.tests.iter().flatten());
    let untested = earlier.iter().take_while(|pattern| !tests().any(|test| test.steps.contains(&pattern.id))).count();
    let is_keyed = earlier.iter().skip(untested + 1).chain([&next]).all(|pattern| !pattern.search.keys.is_empty());
    let is_costly = earlier.iter().flat_map(|pattern| pattern.search.tests.iter().flatten()).any(Term::has_code);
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
    let products = Vec::from_iter((0..nodes.len()).filter(|&at| matches!(nodes[at].work, Work::Product)));
    for product in products {
        let size = |input: &Input| {
            let Input::Tokens(id) = *input else { return None };
            let Node { inputs, check, work: Work::Join(_), .. } = &nodes[id as usize] else { return None };
            let is_of_facts = !inputs.is_empty() && inputs.iter().all(|input| matches!(input, Input::Alpha(_)));
            (readers[id as usize] == 1 && is_of_facts && check.is_none()).then_some(inputs.len())
        };
        let longest = nodes[product].inputs.iter().zip(0..).filter_map(|(input, at)| Some((size(input)?, at))).max();
        nodes[product].alternative = longest.map(|(_, at)| Alternative::Inlined(at));
    }
}
