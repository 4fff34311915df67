//! What linking works out about one node.

use alloc::{boxed::Box, vec::Vec};

use super::{
    layout::{link, tier, token},
    naming::Naming,
};
use crate::{
    fact::Mask,
    plan::{Action, Criterion, Effect, Leaf, NodeId, Part, Plan, Ranking},
};

/// What a node's tokens stand for.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Role {
    #[default]
    Match,
    Choice,
    Group,
    Fact,
    Support,
    Mark,
    Shelf,
}

/// One node's layout. What every token and turn needs comes first, in one cache line.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Linked {
    /// The ports in its tokens.
    pub outlets: Box<[Outlet]>,
    pub id: NodeId,
    /// The address of its state.
    pub state: u32,
    /// The address of a word. While that is 0, the node can wait.
    pub gate: u32,
    /// The offset of its port in the tokens of its input.
    pub port: u32,
    /// The distance back from its port to the row of the same token.
    pub port_to_row: u32,
    pub links: u32,
    pub row: u32,
    pub width: u32,
    /// The words of a token from its header on.
    pub size: u32,
    /// The words before that, which hold its serial if anything reads one.
    pub lead: u32,
    /// The address of the list of free blocks of its size.
    pub class: u32,
    pub role: Role,
    /// Whether it has `watchers`.
    pub is_watched: bool,
    /// Whether a meta-rule is among those, and so needs a turn when it loses its last token.
    pub steers: bool,
    /// Of a source: the changes after which it tests a fact again. Of a type's facts: those of all its sources.
    pub hears: Mask,
    /// Of a source: the changes that make its token new.
    pub reads: Mask,
    /// Of a source: the address of a word. While that is 0, it hears of no fact.
    pub awake: u32,
    /// Of a source: its test.
    pub test: Option<Leaf>,
    /// The distance back from its port to the last column of the row.
    pub port_to_entry: u32,
    /// Of an index with a key: the node of its shelves, and the offset of its bucket in those.
    pub shelf: (NodeId, u32),
    /// The node that takes a turn for its pending ports: itself, or a valve's sink.
    pub wakes: NodeId,
    /// The node whose tokens have its ports.
    pub input: NodeId,
    /// The valves of a sink.
    pub valves: Vec<NodeId>,
    /// The node of the marks of a sink.
    pub marks: NodeId,
    pub naming: Naming,
    /// Of a source: the fields after an equal write to which it tests a fact again. Of a type's facts: those of all.
    pub retested: Mask,
    /// Of a type's facts: the sources that have such fields.
    pub retesters: Vec<NodeId>,
    /// Of a type's facts: whether equal ones can differ in form.
    pub has_forms: bool,
    /// Of a merge: whether a branch holds an aggregate.
    pub has_values: bool,
    pub listing: Listing,
    pub ranked: Ranked,
    /// The nodes that may need a turn when it gets its first token.
    pub watchers: Vec<Watcher>,
    /// The join of an ordered index.
    pub join: Option<NodeId>,
    /// Whether a `not` or an `exists` looks in an index.
    pub decides: bool,
    pub port_size: u32,
    /// How many lists from `class` on have blocks that are not much too large.
    pub classes: u32,
}

/// One consumer of a node's tokens, with all that making and deleting them needs to know of it.
#[derive(Clone, Copy)]
pub(crate) struct Outlet {
    pub offset: u32,
    pub consumer: NodeId,
    /// The address of the consumer's state.
    pub state: u32,
    pub wakes: NodeId,
    pub gate: u32,
    pub closing: Closing,
}

/// A node that waits for another to have a token.
#[derive(Clone, Copy)]
pub(crate) struct Watcher {
    pub node: NodeId,
    /// The address of its pending list, if it has nothing to do while that is empty.
    pub pending: Option<u32>,
}

/// What a consumer has to do when a token goes, besides letting go of its port.
#[derive(Clone, Copy)]
pub(crate) enum Closing {
    Nothing,
    Entry,
    /// An entry that may decide a `not` or an `exists`.
    Decider,
    Match,
    /// A match of a `#[once]` rule that other branches may give the same facts.
    Sibling,
    Valve,
    Gathered,
}

/// How a sink's rule takes part in the agenda.
#[derive(Clone, Copy, Default)]
pub(crate) struct Listing {
    pub rule: u32,
    /// The number of its tree, unless it is a query's.
    pub tier: Option<u32>,
    /// Its salience, if that is a literal.
    pub salience: i64,
    pub specificity: u32,
    pub auto_focus: bool,
    pub vigilant: bool,
    pub once: bool,
    /// Whether a match is named when it comes.
    pub is_named: bool,
}

impl Listing {
    pub(super) fn new(plan: &Plan, rule: u32) -> Self {
        let written = &plan.rules[rule as usize];
        let Effect::Act(Action { salience, specificity, auto_focus, need, vigilant, once }) = written.effect else {
            return Self { rule, ..Self::default() };
        };
        let tier = written.group.map_or(tier::UNGROUPED, |group| tier::FIRST_GROUP + group);
        let tier = Some(if need { tier::NEED } else { tier });
        Self { rule, tier, salience, specificity, auto_focus, vigilant, once, is_named: once }
    }
}

/// The shape of the keys of a sink or valve, in pairs of words.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ranked {
    pub salience: u32,
    /// Where the stamps begin, if the strategy looks at them.
    pub recency: Option<u32>,
    pub stamps: u32,
    /// Where the ages begin.
    pub ages: u32,
    pub length: u32,
    /// Whether every match has as many ages and stamps as there is room for.
    pub is_even: bool,
    /// Whether it holds more than a salience, the stamps and the ages.
    pub is_elaborate: bool,
}

impl Ranked {
    pub(super) fn new(ranking: &Ranking, strategy: &[Criterion]) -> Self {
        let salience = ranking.salience.is_some().into();
        let mut ranked = Self { salience, stamps: stamps(ranking.parts), ages: salience, ..Self::default() };
        for &criterion in strategy {
            match criterion {
                Criterion::Recency if ranked.recency.is_none() => ranked.recency = Some(ranked.ages),
                _ => ranked.is_elaborate |= ranked.width(criterion) > 0,
            }
            ranked.ages += ranked.width(criterion);
        }
        ranked.length = ranked.ages + ages(ranking.parts);
        ranked.is_even = ranking
            .parts
            .iter()
            .all(|part| !matches!(part, Part::Either { .. } | Part::Best { .. } | Part::Group { .. }));
        ranked
    }

    pub fn width(self, criterion: Criterion) -> u32 {
        use Criterion::*;
        match criterion {
            Recency => self.stamps,
            FirstPattern | Depth | Breadth | Random(_) => 1,
            Specificity | Simplicity | LeastUsed | Order => 0,
        }
    }
}

impl Part {
    /// The most stamps that it can hold.
    pub(crate) fn stamps(&self) -> u32 {
        match self {
            Part::Fact { .. } => 1,
            Part::Best { parts, .. } => stamps(parts),
            Part::Either { arms, .. } => arms.iter().map(|arm| stamps(arm.parts)).max().unwrap_or(0),
            _ => 0,
        }
    }
}

fn stamps(parts: &[Part]) -> u32 {
    parts.iter().map(Part::stamps).sum()
}

/// The most numbers that the age of a match can take.
fn ages(parts: &[Part]) -> u32 {
    let age = |part: &Part| match part {
        Part::Fact { .. } | Part::Element { .. } => 1,
        Part::Best { parts, .. } => ages(parts),
        Part::Group { members, .. } => ages(members).max(1),
        Part::Either { arms, .. } => 1 + arms.iter().map(|arm| ages(arm.parts)).max().unwrap_or(0),
        Part::Value { .. } | Part::Holds { .. } => 0,
    };
    parts.iter().map(age).sum()
}

impl Linked {
    pub(super) fn shaped(role: Role, links: u32, data_end: u32, width: u32) -> Self {
        let row = data_end.max(token::HEADER).max(token::LINKS + links * link::SIZE);
        let lead = if matches!(role, Role::Fact | Role::Group) { token::SERIAL_BEFORE } else { 0 };
        Self { role, links, row, width, lead, size: row + width, ..Self::default() }
    }
}
