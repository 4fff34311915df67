//! Decides where a rule keeps its partial matches. Between two cuts it is matched by one nest of loops.

use std::{collections::HashMap, ops::Range};

use super::clause::{Clause, Kind, Part, Pattern};
use crate::check::{Op, Term};

/// With fewer rules, to match a prefix for each costs less than to store its matches.
const WORTH_SHARING: usize = 3;

/// The most patterns in one nest. A new fact of the last may lead to many facts that the others then turn away, and
/// the runtime can remember those only one step away from it.
const LONGEST_CHAIN: usize = 3;

/// How many rules begin in each way.
pub type Sharing = HashMap<u64, usize>;

pub fn has_code(term: &Term) -> bool {
    term.any(&mut |part| matches!(part.op, Op::Code(..)))
}

/// The clauses of each join of a part. If it `ends_a_rule`, the last is that rule's alone.
pub fn cut(part: &Part<'_>, sharing: &Sharing, ends_a_rule: bool) -> Vec<Range<usize>> {
    let users = |at: usize| part.prefixes.get(at).map_or(0, |prefix| sharing[prefix]);
    let is_shared = |end: usize| end > 1 && users(end - 1) >= WORTH_SHARING && users(end) < users(end - 1);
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
        _ if join.iter().any(|clause| matches!(clause.kind, Kind::Negation(..))) => false,
        (Kind::Pattern(next), Some(patterns)) => !has_parent && leads_back(&patterns, next),
        (Kind::Pattern(_), None) => false,
        (Kind::Filters | Kind::Negation(..), _) => true,
    }
}

/// Whether a new fact of a pattern can find its way to those of the patterns before it, and at little cost.
fn leads_back(earlier: &[&Pattern<'_>], next: &Pattern<'_>) -> bool {
    let is_of = |term: &Term, pattern: &Pattern<'_>| term.steps.iter().eq([&pattern.step.id]);
    let is_indexable = |term: &Term| !has_code(term) && earlier.iter().any(|pattern| is_of(term, pattern));
    let is_keyed = earlier[1..].iter().chain([&next]).all(|pattern| !pattern.search.keys.is_empty());
    // What a test of the middle pattern turns away would be tested again for each fact of the last.
    let tests_only_keys = earlier[1..].iter().all(|pattern| pattern.search.tests_only_keys());
    let is_costly = earlier.iter().flat_map(|pattern| pattern.search.tests.iter().flatten()).any(has_code);
    let most = if is_keyed && tests_only_keys { LONGEST_CHAIN } else { 2 };
    earlier.len() < most
        && !is_costly
        && next.search.keys.iter().chain(&next.search.bounds).all(|link| is_indexable(&link.other))
}
