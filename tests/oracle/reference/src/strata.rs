//! The order in which `infer` rules run.

use crate::analysis::flatten;
use crate::program::*;

/// Rules that depend on each other, or one rule alone.
#[derive(Clone, Debug)]
pub struct Stratum {
    /// Their indexes, as written.
    pub rules: Vec<usize>,
    /// Whether they read their own conclusions.
    pub recursive: bool,
}

/// The strata in order, or `None` if a cycle passes through a negation or an aggregate.
pub fn stratify(rules: &[Rule]) -> Option<Vec<Stratum>> {
    let graph = Graph::new(rules);
    let mut strata = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        let mut dependants = (0..rules.len()).filter(|&other| graph.reaches[other][index]);
        if dependants.any(|other| reads_negatively(&rule.conditions, &rules[other])) {
            return None;
        }
        if !rule.heads().is_empty() {
            graph.visit(index, &mut strata);
        }
    }
    Some(strata)
}

struct Graph {
    reads: Vec<Vec<bool>>,
    reaches: Vec<Vec<bool>>,
}

impl Graph {
    fn new(rules: &[Rule]) -> Self {
        let row = |rule: &Rule| rules.iter().map(|other| reads(&rule.conditions, other)).collect();
        let reads: Vec<Vec<bool>> = rules.iter().map(row).collect();
        let mut reaches = reads.clone();
        for via in 0..rules.len() {
            for from in 0..rules.len() {
                for to in 0..rules.len() {
                    reaches[from][to] |= reaches[from][via] && reaches[via][to];
                }
            }
        }
        Self { reads, reaches }
    }

    fn visit(&self, rule: usize, strata: &mut Vec<Stratum>) {
        if strata.iter().any(|stratum| stratum.rules.contains(&rule)) {
            return;
        }
        let together = |&other: &usize| other == rule || self.reaches[rule][other] && self.reaches[other][rule];
        let (rules, others): (Vec<_>, Vec<_>) = (0..self.reads.len()).partition(together);
        for other in others {
            if rules.iter().any(|&member| self.reads[member][other]) {
                self.visit(other, strata);
            }
        }
        strata.push(Stratum { rules, recursive: self.reaches[rule][rule] });
    }
}

fn reads(conditions: &[Condition], source: &Rule) -> bool {
    let mut patterns = flatten(conditions).into_iter().filter_map(Condition::pattern);
    patterns.any(|pattern| source.heads().iter().any(|head| may_fit(pattern, head)))
}

fn reads_negatively(conditions: &[Condition], source: &Rule) -> bool {
    flatten(conditions).into_iter().any(|condition| {
        let monotone = matches!(condition, Condition::Exists(_) | Condition::Either { .. });
        !monotone && condition.blocks().into_iter().any(|block| reads(block, source))
    })
}

fn may_fit(pattern: &Pattern, head: &Template) -> bool {
    let rules_out = |(field, test): &(usize, Test)| matches!((test, &head.fields[*field]), (Test::Is(wanted), Expr::Const(given)) if wanted != given);
    pattern.shape == head.shape && !pattern.fields.iter().any(rules_out)
}
