//! From an engine to a snapshot.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use super::{
    Persistent, Saved, Snapshot,
    format::{Entry, Header, History, SavedChanges, SavedGoals, SavedLimits, SavedRule, VARIANT, VERSION},
    history::TypeName,
    tape::Tape,
    types::{Codec, Slots},
};
use crate::{
    Changes, Engine, Error, ErrorKind, Limits, RuleSet,
    network::{Extent, Memo, Network, Off},
    plan::FactType,
};

impl<R: RuleSet> Engine<R> {
    /// Settles, and saves the facts with their handles, the clock, the focus, the disabled rules, the
    /// limits and what has fired. The state is yours to save.
    ///
    /// # Errors
    /// If the engine cannot settle, or a fact would not be restored as it is.
    pub fn snapshot(&mut self) -> Result<Snapshot, Error>
    where
        R: Persistent,
    {
        self.settle(Extent::Facts)?;
        let memos = self.cycle(|cycle| cycle.memos())?;
        let mut header = header(&self.network, self.limits, memos, |ty| R::Memory::SAVED[ty as usize].name);
        let mut facts = BTreeMap::new();
        for (ty, saved) in (0..).zip(R::Memory::SAVED) {
            let name = saved.name;
            match saved.codec {
                Codec::Facts { .. } if self.network.count(ty) == 0 => {}
                Codec::Facts { save, .. } => {
                    let tape = save(&self.memory, slots(&self.network, ty));
                    facts.insert(name.into(), tape.map_err(|why| ErrorKind::Unsavable(format!("`{name}`: {why}")))?);
                }
                Codec::Goals { digest } => {
                    let handles = self.network.fact_tokens(ty).map(|goal| self.network.handle_of(goal));
                    let births = handles.map(|goal| (digest(&self.memory, goal.slot), goal.birth)).collect();
                    header.goals.push(SavedGoals { name: name.into(), births });
                }
            }
            let nested = self.network.program.plan.types[ty as usize].nested;
            header
                .nested
                .extend((!nested.is_empty()).then(|| (name.into(), nested.iter().map(|&path| path.into()).collect())));
            header.changes.extend(changes(&self.network, ty, name));
        }
        let engine = Tape::of(&header).map_err(|fault| ErrorKind::Unsavable(format!("the engine: {fault}")))?;
        let snapshot = Snapshot { version: VERSION, checksum: None, engine, facts };
        Ok(Snapshot { checksum: Some(snapshot.contents_checksum()), ..snapshot })
    }
}

fn header(network: &Network, limits: Limits, mut memos: BTreeMap<u32, Vec<Memo>>, type_name: TypeName) -> Header {
    let (plan, clocks) = (network.program.plan, network.clocks);
    let group_name = |group: u32| String::from(plan.groups[group as usize]);
    let in_disabled_groups = plan.written_rules().filter(|&(index, ..)| network.is_disabled(index, Off::Group));
    let mut disabled_groups: Vec<u32> = in_disabled_groups.filter_map(|(_, rule, _)| rule.group).collect();
    disabled_groups.dedup();
    let rules = plan.written_rules().map(|(index, rule, _)| SavedRule {
        name: rule.name.into(),
        disabled: network.is_disabled(index, Off::Rule),
        times_fired: network.times_fired(index),
        last_fired: network.last_fired(index),
        history: memos.remove(&index).map(|memos| History::new(network, index, memos, type_name)),
    });
    let Limits { firings, firings_per_fact, memory } = limits;
    Header {
        now: clocks.now,
        start: if clocks.start > clocks.now { clocks.start } else { 0 },
        stamp: clocks.stamp,
        cycle: clocks.cycle,
        firings: clocks.firings,
        limits: SavedLimits { firings, firings_per_fact, memory: memory as u64 },
        focus: network.focus.iter().copied().map(group_name).collect(),
        disabled_groups: disabled_groups.into_iter().map(group_name).collect(),
        rules: rules.collect(),
        goals: Vec::new(),
        changes: Vec::new(),
        nested: Vec::new(),
    }
}

fn slots(network: &Network, ty: u32) -> Slots {
    let FactType { fields, nested, .. } = network.program.plan.types[ty as usize];
    let field_name = |bit: u32| String::from(fields.iter().chain(nested).nth(bit as usize).copied().unwrap_or(VARIANT));
    let mut slots = Slots::new();
    for life in network.fact_tokens(ty).map(|fact| network.life(fact)) {
        let slot = life.handle.slot as usize;
        slots.resize_with(slots.len().max(slot + 1), || None);
        slots[slot] = Some(Entry {
            born: life.handle.birth,
            origin: life.handle.origin,
            inferred: !life.stated,
            inserted_by: life.authors.0,
            changed_by: life.authors.1,
            changed: life.changes.into_iter().map(|(stamp, bit)| (field_name(bit), stamp)).collect(),
            fact: (),
        });
    }
    slots
}

fn changes(network: &Network, ty: u32, name: &str) -> Option<SavedChanges> {
    let Changes { added, changed, removed } = Changes::of(network.journal(ty)?);
    Some(SavedChanges { name: name.into(), added, changed, removed })
}
