//! Works out whom each memory has to tell of a new entry, once all nodes are planned.

use std::collections::{BTreeMap, BTreeSet};

use super::{AlphaId, Alternative, Check, Input, Joins, Node, NodeId, Probe, Purpose, Rule, Work};

/// How many alpha memories a node can wait for, as in the runtime's schedule.
pub const GATES: usize = 3;

impl Node {
    fn witness_probes(&self) -> impl Iterator<Item = &Probe> {
        self.negation().into_iter().flat_map(|negation| &negation.stages).map(|stage| &stage.probe)
    }

    fn parents(&self) -> impl Iterator<Item = NodeId> {
        self.fullest_inputs()
            .iter()
            .filter_map(|input| if let Input::Tokens(parent) = input { Some(*parent) } else { None })
    }

    /// The inputs of the way that reads the most beta memories.
    fn fullest_inputs(&self) -> &[Input] {
        if let Some(Alternative::Stored(inputs, _)) = &self.alternative { inputs } else { &self.inputs }
    }
}

pub fn wire(joins: &mut Joins, rules: &[Rule]) {
    add_readers(joins);
    add_searches(joins);
    let columns = columns(joins);
    add_watches(joins, rules, &columns);
    let results = Results::new(joins);
    add_eager(joins, &results);
    add_gates(joins, rules, &columns, &results);
}

fn add_searches(Joins { alphas, nodes, sorted, .. }: &mut Joins) {
    sorted.iter().for_each(|sorted| alphas[sorted.alpha as usize].is_queried = true);
    for node in nodes {
        for probe in node.joins().flat_map(|join| &join.probes).chain(node.witness_probes()) {
            if let Input::Alpha(alpha) = probe.input {
                let fallback = probe.fallback.as_ref().map(|&(index, _)| index);
                alphas[alpha as usize].indexes.extend(fallback.into_iter().chain([probe.index]));
            }
        }
        for probe in node.witness_probes() {
            if let Input::Alpha(alpha) = probe.input {
                alphas[alpha as usize].has_witnesses = true;
            }
        }
    }
}

/// For each node, the alpha memory of each fact and group in its rows.
struct Columns(Vec<Vec<AlphaId>>);

impl Columns {
    fn of(&self, input: Input) -> Vec<AlphaId> {
        match input {
            Input::Alpha(alpha) => vec![alpha],
            Input::Tokens(node) => self.0[node as usize].clone(),
        }
    }
}

fn columns(joins: &Joins) -> Columns {
    let mut columns = Columns(Vec::new());
    for node in &joins.nodes {
        let own = if let Work::Collect(collector) = node.work {
            Some(joins.collectors[collector as usize].alpha)
        } else {
            None
        };
        columns.0.push(node.inputs.iter().flat_map(|&input| columns.of(input)).chain(own).collect());
    }
    columns
}

/// The inputs of all collectors.
fn feeds(nodes: &[Node]) -> impl Iterator<Item = Input> {
    nodes.iter().filter(|node| matches!(node.work, Work::Collect(_))).flat_map(|node| node.inputs.iter().copied())
}

fn add_watches(joins: &mut Joins, rules: &[Rule], columns: &Columns) {
    let deriving = rules.iter().filter(|rule| !rule.heads.is_empty()).map(|rule| Input::Tokens(rule.end));
    for alpha in feeds(&joins.nodes).chain(deriving).flat_map(|input| columns.of(input)) {
        joins.alphas[alpha as usize].is_watched = true;
    }
}

/// The node of each collector, by the alpha memory of its results.
struct Results(BTreeMap<AlphaId, NodeId>);

impl Results {
    fn new(Joins { nodes, collectors, .. }: &Joins) -> Self {
        let results = |(node, id): (&Node, NodeId)| {
            if let Work::Collect(own) = node.work { Some((collectors[own as usize].alpha, id)) } else { None }
        };
        Self(nodes.iter().zip(0..).filter_map(results).collect())
    }

    /// The node that fills a memory, unless that has facts.
    fn source(&self, input: Input) -> Option<usize> {
        match input {
            Input::Alpha(alpha) => self.0.get(&alpha).map(|&node| node as usize),
            Input::Tokens(parent) => Some(parent as usize),
        }
    }
}

/// Anyone may ask for the next deadline, a dependent check has only its turn, and each value that a group goes through
/// counts. A group that is made of its scope alone, as by `forall` over a list, has just one value, and can wait.
fn add_eager(Joins { alphas, nodes, collectors, eager, .. }: &mut Joins, results: &Results) {
    let purpose =
        |node: &Node| if let Work::Collect(own) = node.work { Some(collectors[own as usize].purpose) } else { None };
    // For each node, whether its rows can change while the scope that they are in stays.
    let mut varies = Vec::new();
    for id in 0..nodes.len() {
        let node = &nodes[id];
        let depends = |input: Input| match input {
            Input::Alpha(alpha) => alphas[alpha as usize].is_of_results || alphas[alpha as usize].is_inferable,
            Input::Tokens(parent) => nodes[parent as usize].is_dependent,
        };
        let is_dependent = node.is_dependent
            || purpose(node).is_some()
            || node.inputs.iter().copied().chain(node.witness_probes().map(|own| own.input)).any(depends);
        let can_change = |&input: &Input| match (input, results.source(input)) {
            (Input::Alpha(_), Some(source)) if purpose(&nodes[source]) == Some(Purpose::Scope) => false,
            (_, source) => source.is_none_or(|source| varies[source]),
        };
        varies.push(node.check.is_some() || node.inputs.iter().any(can_change));
        let is_eager = match purpose(node) {
            None => is_dependent && node.check.is_some() || matches!(node.check, Some(Check::Timer { .. })),
            Some(Purpose::Scope) => false,
            Some(Purpose::Total) => varies[id],
            Some(_) => true,
        };
        eager.extend(is_eager.then_some(id as NodeId));
        nodes[id].is_dependent = is_dependent;
    }
    for (id, node) in nodes.iter().enumerate().rev() {
        if eager.contains(&(id as NodeId)) {
            eager.extend(node.fullest_inputs().iter().filter_map(|&input| Some(results.source(input)? as NodeId)));
        }
    }
}

fn add_readers(joins: &mut Joins) {
    for id in 0..joins.nodes.len() {
        let node = &joins.nodes[id];
        let mut inputs = [&node.inputs, node.fullest_inputs()].concat();
        if let Some(Alternative::Inlined(at)) = node.alternative
            && let Input::Tokens(part) = node.inputs[at as usize]
        {
            inputs.extend(&joins.nodes[part as usize].inputs);
        }
        for input in inputs {
            match input {
                Input::Alpha(alpha) => joins.alphas[alpha as usize].readers.insert(id as NodeId),
                Input::Tokens(parent) => joins.nodes[parent as usize].readers.insert(id as NodeId),
            };
        }
    }
}

/// A node and all that feed it, up to any collector.
fn ancestry(nodes: &[Node], last: NodeId) -> BTreeSet<NodeId> {
    let node = &nodes[last as usize];
    if matches!(node.work, Work::Collect(_) | Work::Steer) {
        BTreeSet::new()
    } else {
        node.parents().flat_map(|parent| ancestry(nodes, parent)).chain([last]).collect()
    }
}

/// For each node, the phases that all its rules have: patterns on stated facts that share no variable with the others.
/// Every node after it has those too, so none reads the groups of a collector that has fallen behind in its sleep.
fn phases(Joins { alphas, nodes, .. }: &Joins, results: &Results) -> Vec<Vec<AlphaId>> {
    let is_phase = |&alpha: &AlphaId| !alphas[alpha as usize].is_of_results && !alphas[alpha as usize].is_inferable;
    // For each node, those that its readers so far have in common.
    let (mut shared, mut phases) = (vec![None::<Vec<AlphaId>>; nodes.len()], vec![Vec::new(); nodes.len()]);
    for (id, node) in nodes.iter().enumerate().rev() {
        let lone =
            node.inputs.iter().filter_map(|input| if let Input::Alpha(alpha) = input { Some(*alpha) } else { None });
        phases[id] = match (&node.work, &node.check) {
            // Each has to be among the gates of every node, of which the first is taken.
            (Work::Product, _) => lone.filter(is_phase).take(GATES - 1).collect(),
            (_, Some(Check::Timer { .. })) => Vec::new(),
            // An anchor has no reader, and so never sleeps.
            _ => shared[id].take().unwrap_or_default(),
        };
        for source in node.fullest_inputs().iter().filter_map(|&input| results.source(input)) {
            shared[source].get_or_insert_with(|| phases[id].clone()).retain(|phase| phases[id].contains(phase));
        }
    }
    phases
}

/// Has each node sleep while an alpha memory is empty without which none of its rules has a match.
fn add_gates(joins: &mut Joins, rules: &[Rule], Columns(columns): &Columns, results: &Results) {
    let mut all: Vec<Option<Vec<AlphaId>>> = vec![None; joins.nodes.len()];
    // A deadline counts even while its rule can have no match, and so does a member of a group that is awake.
    let timers =
        (0..).zip(&joins.nodes).filter(|(_, node)| matches!(node.check, Some(Check::Timer { .. }))).map(|(id, _)| id);
    let members =
        feeds(&joins.nodes).filter_map(|input| if let Input::Tokens(node) = input { Some(node) } else { None });
    // A lazy collector may have its turn only after the nodes of another part, which must not wait for its results.
    let is_up_to_date =
        |alpha| results.source(Input::Alpha(alpha)).is_none_or(|node| joins.eager.contains(&(node as NodeId)));
    for end in rules.iter().map(|rule| rule.end).chain(timers).chain(members) {
        let needed = &columns[end as usize];
        for node in ancestry(&joins.nodes, end).into_iter().map(|node| node as usize) {
            // Its own last pattern comes first, since no key may be computed while that has no fact.
            let gates =
                all[node].get_or_insert_with(|| columns[node].last().into_iter().chain(needed).copied().collect());
            gates.retain(|gate| needed.contains(gate) && (is_up_to_date(*gate) || columns[node].contains(gate)));
        }
    }
    for ((gates, phases), node) in all.into_iter().zip(phases(joins, results)).zip(0..) {
        let (mut gates, mut seen) = (gates.into_iter().flatten(), BTreeSet::new());
        let gates = gates.next().into_iter().chain(phases).chain(gates);
        for (gate, alpha) in (0..GATES).zip(gates.filter(|&alpha| seen.insert(alpha))) {
            joins.alphas[alpha as usize].gated.push((node, gate));
        }
    }
}
