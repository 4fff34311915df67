//! Turns what the network says has changed into steps.

use alloc::{collections::BTreeSet, format, string::String, vec, vec::Vec};
use core::mem;

use hashbrown::HashMap;

use super::{
    page::Recording,
    timeline::{AGENDA_LENGTH, Cause, Change, Match, Premise, Reason, State, Step, Timeline},
};
use crate::{
    Error, FactId,
    explain::Scene,
    network::{Basis, Candidate, Ground, Network},
    observe::Witness,
    picture::{Graph, Node, NodeKind},
    plan::{Join, Kind, Mode},
    profile::Gauge,
};

/// About how large the page may get.
const MOST_BYTES: usize = 64_000_000;
/// About what a step, change, premise or match takes in the page, besides its text.
const ENTRY_BYTES: usize = 40;
/// The characters after which a fact's text is cut short.
const LONGEST_TEXT: usize = 2_000;
/// How many of the facts behind an aggregate are kept.
const MOST_MEMBERS: usize = 20;

/// A recording under way.
pub(super) struct Recorder {
    graph: Graph,
    gauge: Gauge,
    timeline: Timeline,
    /// The step that is being put together. A `Debug` that panics leaves it to be carried on.
    step: Step,
    most_firings: u64,
    bytes: usize,
    /// The engine's origin at the last step. `reset` changes it.
    origin: Option<u32>,
    numbers: HashMap<FactId, usize>,
    /// What the last step left in each type and slot, and on the agenda and in the graph's nodes.
    memory: HashMap<(u32, u32), Known>,
    agenda: Vec<Match>,
    tokens: Vec<Option<u64>>,
}

struct Known {
    number: usize,
    basis: Basis,
    text: String,
    is_stated: bool,
}

fn shorten(mut text: String) -> String {
    if text.len() > LONGEST_TEXT
        && let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT)
    {
        text.replace_range(end.., "…");
        text.shrink_to_fit();
    }
    text
}

/// How many tokens a node holds, or how many matches a rule has. The last join of a recursive rule keeps none.
fn tokens_of(network: &Network, node: &Node) -> Option<u64> {
    let (shape, live) = (network.program.node(node.id), |node| u64::from(network.live_tokens(node)));
    let inputs = shape.valves.iter().map(|&valve| network.program.node(valve).input);
    match network.program.kind(node.id) {
        Kind::Join(Join { mode: Mode::Derive, .. }) => None,
        Kind::Steer { watches } => Some(watches.iter().copied().map(live).fold(1, u64::saturating_mul)),
        _ if !shape.valves.is_empty() => Some(inputs.map(live).fold(1, u64::saturating_mul)),
        _ if matches!(node.kind, NodeKind::Rule(_)) => Some(live(shape.input)),
        _ => Some(live(node.id)),
    }
}

impl Witness for Recorder {
    fn firing(&mut self, scene: &mut Scene<'_>, chosen: Candidate) {
        if self.timeline.firings == self.most_firings {
            self.cut("`start_recording_for` sets how many are kept.");
        }
        if self.is_running() {
            let grounds = scene.grounds_of_match(chosen, MOST_MEMBERS + 1);
            self.step.firing = Some(self.cause(scene, chosen.rule(), &grounds));
        } else {
            scene.network.meter.touched = None;
        }
        self.timeline.firings += 1;
    }

    fn settled(&mut self, scene: &mut Scene<'_>) -> Result<(), Error> {
        if self.is_running() {
            let agenda = scene.cycle().preview(AGENDA_LENGTH + 1);
            let agenda = agenda.map_err(|stop| Error::stopped(scene.network, &stop))?;
            self.step(scene, &agenda);
        }
        Ok(())
    }
}

impl Recorder {
    pub(super) fn new(network: &mut Network, most_firings: u64) -> Self {
        let graph = Graph::new(network.program);
        Self {
            tokens: vec![None; graph.nodes.len()],
            graph,
            gauge: Gauge::start(network),
            timeline: Timeline::default(),
            step: Step::default(),
            most_firings,
            bytes: 0,
            origin: None,
            numbers: HashMap::new(),
            memory: HashMap::new(),
            agenda: Vec::new(),
        }
    }

    fn is_running(&self) -> bool {
        self.timeline.cut.is_none()
    }

    pub(super) fn cut(&mut self, reason: &str) {
        self.timeline.cut.get_or_insert_with(|| reason.into());
    }

    pub(super) fn finish(self, network: &mut Network) -> Recording {
        network.meter.touched = None;
        Recording::new(network.program.plan, self.graph, self.timeline, self.gauge.stop(network))
    }

    /// Ends a step, unless nothing has happened.
    fn step(&mut self, scene: &mut Scene<'_>, agenda: &[Candidate]) {
        for place in self.suspects(scene.network) {
            self.look_at(scene, place);
            if self.bytes > MOST_BYTES {
                break;
            }
        }
        if self.bytes > MOST_BYTES {
            scene.network.meter.touched = None;
            return self.cut(&format!("It had reached its limit of {} MB.", MOST_BYTES / 1_000_000));
        }
        let network = &mut *scene.network;
        (network.meter.touched, self.origin) = (Some(BTreeSet::new()), Some(network.origin));
        let agenda: Vec<Match> =
            agenda.iter().map(|&each| (each.rule(), self.numbers_of(network, &network.matched_facts(each)))).collect();
        if agenda != self.agenda || self.timeline.steps.is_empty() {
            self.bytes += ENTRY_BYTES * agenda.len().min(AGENDA_LENGTH);
            (self.step.agenda, self.agenda) = (Some(agenda.clone()), agenda);
        }
        if self.step.firing.is_none() && self.step.changes.is_empty() && self.step.agenda.is_none() {
            return;
        }
        for (index, (node, last)) in self.graph.nodes.iter().zip(&mut self.tokens).enumerate() {
            let count = tokens_of(network, node);
            if mem::replace(last, count) != count {
                self.step.tokens.extend(count.map(|count| (index, count)));
            }
        }
        self.bytes += ENTRY_BYTES * (2 + self.step.tokens.len() / 4);
        self.step.now = network.now();
        self.timeline.steps.push(mem::take(&mut self.step));
    }

    /// The places that may differ from the last step, oldest fact first.
    fn suspects(&self, network: &Network) -> Vec<(u32, u32)> {
        let mut places = network.meter.touched.clone().unwrap_or_default();
        if self.origin != Some(network.origin) {
            places.extend(self.memory.keys());
            for ty in 0..network.program.plan.types.len() as u32 {
                places.extend(network.fact_tokens(ty).map(|fact| (ty, network.handle_of(fact).slot)));
            }
        }
        let mut places = Vec::from_iter(places);
        places.sort_by_cached_key(|&(ty, slot)| match network.fact_token(ty, slot) {
            0 => 0,
            fact => network.handle_of(fact).birth,
        });
        places
    }

    fn look_at(&mut self, scene: &mut Scene<'_>, place: (u32, u32)) {
        let fact = scene.network.fact_token(place.0, place.1);
        let shown = (fact != 0).then(|| scene.fact(fact)).flatten();
        let number = shown.as_ref().map(|shown| self.number(shown.id));
        if self.memory.get(&place).is_some_and(|known| Some(known.number) != number) {
            self.step.changes.extend(self.memory.remove(&place).map(|gone| Change { fact: gone.number, state: None }));
            self.bytes += ENTRY_BYTES;
        }
        let Some((shown, number)) = shown.zip(number) else { return };
        let (text, basis, known) = (shorten(shown.text), scene.network.basis(fact), self.memory.get(&place));
        if known.is_some_and(|known| known.basis == basis && known.text == text) {
            return;
        }
        let (was_stated, (author, editor)) = (known.is_some_and(|known| known.is_stated), scene.network.authors(fact));
        let reason = match (scene.grounds_of_inference(fact, MOST_MEMBERS + 1), editor.or(author)) {
            (Some((rule, grounds)), _) => Reason::Inferred(self.cause(scene, rule, &grounds)),
            (None, None) => Reason::Stated,
            (None, Some(rule)) if self.step.firing.is_none() => Reason::Earlier { rule },
            (None, Some(_)) if was_stated => Reason::Modified,
            (None, Some(_)) => Reason::Inserted,
        };
        self.bytes += 2 * ENTRY_BYTES + text.len();
        self.step.changes.push(Change { fact: number, state: Some(State { text: text.clone(), reason }) });
        self.memory.insert(place, Known { number, basis, text, is_stated: scene.network.is_stated(fact) });
    }

    fn cause(&mut self, scene: &mut Scene<'_>, rule: u32, grounds: &[Ground]) -> Cause {
        let mut premises = Vec::new();
        for ground in grounds {
            let mut facts = self.numbers_of(scene.network, ground.facts());
            let Ground::Condition { text, reduction, .. } = *ground else {
                premises.extend(facts.into_iter().map(Premise::Fact));
                continue;
            };
            let value = reduction.and_then(|reduction| scene.value(reduction)).map(shorten);
            let more = facts.len() > MOST_MEMBERS;
            facts.truncate(MOST_MEMBERS);
            self.bytes += ENTRY_BYTES * (1 + facts.len() / 8) + text.len() + value.as_ref().map_or(0, String::len);
            premises.push(Premise::Condition { text, value, facts, more });
        }
        self.bytes += ENTRY_BYTES;
        Cause { rule, premises }
    }

    fn numbers_of(&mut self, network: &Network, facts: &[u32]) -> Vec<usize> {
        facts.iter().filter_map(|&fact| network.public_id(fact)).map(|id| self.number(id)).collect()
    }

    fn number(&mut self, id: FactId) -> usize {
        *self.numbers.entry(id).or_insert_with(|| {
            self.timeline.facts.push((id.type_name(), id.raw.birth));
            self.timeline.facts.len() - 1
        })
    }
}
