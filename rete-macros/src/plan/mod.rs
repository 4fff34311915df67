//! Chooses the memories and joins for a checked rule set.
//!
//! A rule is read as parts (`rule`) and clauses (`clause`). Each run of clauses is cut into joins (`cut`), each join gets
//! its loops (`nest`) and their searches (`probe`), and each nested condition a collector (`nested`).
//!
//! Nodes take their turns lowest first, so the order in which rules are planned is the order of a cycle: inference by
//! strata, then meta-rules, and then the rules with actions in firing order.

mod alpha;
mod anchor;
mod aside;
mod bar;
mod calls;
mod caption;
mod chain;
mod clause;
mod collector;
mod component;
mod cut;
mod identity;
mod join;
mod layout;
mod leaves;
mod nest;
mod nested;
mod probe;
mod query;
mod route;
mod rule;
mod run;
mod sharing;
mod specialise;
mod split;
mod table;
mod verdict;
mod wiring;

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use self::{
    cut::Sharing,
    leaves::Leaves,
    route::Entrance,
    rule::{Reading, ceiling, tier},
};
use crate::check::{self, Effect, Fold, Model, Stratum, TypeId};

pub use self::{layout::mirrored, table::*, wiring::GATES};

struct Planner<'a> {
    model: &'a Model<'a>,
    joins: Joins,
    leaves: Leaves,
    /// Each with the number of its lanes.
    folds: Vec<(Fold, u32)>,
    /// The types that some rule infers.
    inferable: BTreeSet<TypeId>,
    /// The alpha memories of each type.
    entrances: Vec<Vec<Entrance>>,
    sharing: Sharing,
    known: Known,
}

/// What has been planned, by a hash of what it means.
#[derive(Default)]
struct Known {
    alphas: HashMap<u64, AlphaId>,
    indexes: HashMap<u64, IndexId>,
    /// Indexes on plain fields, by their keys alone.
    shortcuts: HashMap<u64, IndexId>,
    nodes: HashMap<u64, NodeId>,
    pairs: HashMap<u64, usize>,
    sorted: HashMap<u64, u32>,
}

fn inferred_types<'a>(rule: &'a check::Rule<'_>) -> impl Iterator<Item = TypeId> + use<'a> {
    let heads = if let Effect::Infer(heads) = &rule.effect { &heads[..] } else { &[] };
    heads.iter().map(|head| head.ty)
}

pub fn plan<'a>(model: &'a Model<'a>) -> Plan {
    let types = model.types.all.len();
    let mut planner = Planner {
        model,
        joins: Joins::default(),
        leaves: Leaves::default(),
        folds: Vec::new(),
        inferable: model.rules.iter().flat_map(inferred_types).collect(),
        entrances: vec![Vec::new(); types],
        sharing: Sharing::new(),
        known: Known::default(),
    };
    let recursive = BTreeSet::from_iter(model.strata.iter().filter(|own| own.recursive).flat_map(|own| &own.rules));
    let readings =
        Vec::from_iter((0..model.rules.len()).map(|index| Reading::new(model, index, recursive.contains(&index))));
    readings.iter().flat_map(Reading::prefixes).for_each(|prefix| *planner.sharing.entry(prefix).or_default() += 1);

    let (mut rules, mut repairs) = (Vec::from_iter(readings.iter().map(|_| Rule::default())), vec![None; types]);
    for stratum in &model.strata {
        let repair = planner.stratum(stratum, &readings, &mut rules);
        stratum
            .rules
            .iter()
            .flat_map(|&rule| inferred_types(&model.rules[rule]))
            .for_each(|ty| _ = repairs[ty].get_or_insert(repair));
    }
    if !model.strata.is_empty() {
        planner.chore(Work::Publish);
    }
    let mut others =
        Vec::from_iter(readings.iter().filter(|own| !matches!(model.rules[own.index].effect, Effect::Infer(_))));
    others.sort_by_cached_key(|own| (tier(&model.rules[own.index]), Reverse(ceiling(model, own.index))));
    others.into_iter().for_each(|own| rules[own.index] = planner.rule(own));
    let queries =
        model.queries.iter().zip(model.rules.len()..).map(|(query, index)| planner.query(query, index)).collect();

    planner.share_buckets();
    let (Planner { mut joins, leaves, folds, entrances, .. }, mut cases) = (planner, Leaves::default());
    specialise::specialise(&mut joins, model.written.optimised);
    cut::inline_parts(&mut joins.nodes);
    wiring::wire(&mut joins, &rules);
    joins.routes = entrances.into_iter().map(|entrances| route::route(&mut cases, entrances)).collect();
    joins.cases = cases.readers.into_iter().map(|(leaf, _)| leaf).collect();
    let folds = folds.into_iter().map(|(fold, _)| fold).collect();
    Plan { joins, leaves: leaves.readers, writers: leaves.writers, rules, repairs, queries, folds }
}

impl Planner<'_> {
    fn push(&mut self, node: Node) -> NodeId {
        self.joins.nodes.push(node);
        self.joins.nodes.len() as NodeId - 1
    }

    /// Adds a node that keeps the books of inference.
    fn chore(&mut self, work: Work) -> NodeId {
        let node = self.push(Node { work, is_dependent: true, ..Node::default() });
        self.joins.eager.insert(node);
        node
    }

    /// A recursive stratum repairs before it derives, so that nothing is derived from a fact in doubt. Any other
    /// derives first, so that a fact whose reason is replaced within a cycle is never withdrawn.
    fn stratum(&mut self, stratum: &Stratum, readings: &[Reading<'_>], rules: &mut [Rule]) -> NodeId {
        let early = stratum.recursive.then(|| self.chore(Work::Repair));
        stratum.rules.iter().for_each(|&index| rules[index] = self.rule(&readings[index]));
        let (repair, announce) = (early.unwrap_or_else(|| self.chore(Work::Repair)), self.chore(Work::Announce));
        stratum.rules.iter().for_each(|&index| rules[index].stratum = (repair, announce, stratum.recursive));
        repair
    }
}
