//! From an engine to a snapshot.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use super::{
    Persistent, Saved, Snapshot,
    format::{
        Entry, HELD, Header, History, REMOVED, SavedChanges, SavedGoals, SavedLimits, SavedRule, VARIANT, VERSION,
    },
    history::TypeName,
    tape::{NO_MEMORY, Tape},
    types::Codec,
};
use crate::{
    Changes, Engine, Error, ErrorKind, Limits, RuleSet,
    matcher::{Agenda, Extent, FactRef, Facts, Matcher, Matching, Memos, Off, oldest_first},
    plan::FactType,
};

impl<R: RuleSet> Engine<R> {
    /// Settles, and saves the facts with their handles, the held facts, the clock, the focus, the disabled rules, the
    /// limits and what has fired. The state is yours to save.
    ///
    /// # Errors
    /// If the engine cannot settle, or a fact would not be restored as it is.
    pub fn snapshot(&mut self) -> Result<Snapshot, Error>
    where
        R: Persistent,
    {
        self.settle_matcher(Extent::Facts)?;
        // No `Pending` reaches the restored engine, so there its match has yet to fire.
        let deferred = self.matcher.unspend(&mut self.deferred.matches());
        let memos = self.matching(|matcher, code| matcher.memos(code));
        deferred.into_iter().for_each(|own| self.matcher.spend(own, false));
        let memos = memos?;
        let mut header = header(&self.matcher, self.limits, memos, |ty| R::Memory::SAVED[ty as usize].name)?;
        let (mut facts, mut held) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        self.held.places.iter().for_each(|(&turn, place)| held.entry(place.ty).or_default().push((turn, place.index)));
        for (ty, saved) in (0..).zip(R::Memory::SAVED) {
            let name = saved.name;
            match saved.codec {
                Codec::Facts { .. } if self.matcher.count(ty) == 0 => {}
                Codec::Facts { save, .. } => {
                    let slots = oldest_first(&self.matcher, ty).map(|(fact, _)| fact.slot + 1).max().unwrap_or(0);
                    let tape = save(&self.memory, slots, &|slot| entry(&self.matcher, FactRef { ty, slot }));
                    facts.insert(name.into(), tape.map_err(|why| unsavable(&format!("`{name}`"), &why, self.limits))?);
                }
                Codec::Goals { digest } => {
                    let handles = oldest_first(&self.matcher, ty).map(|(_, handle)| handle);
                    let births = handles.map(|goal| (digest(&self.memory, goal.slot), goal.birth)).collect();
                    header.goals.push(SavedGoals { name: name.into(), births });
                }
            }
            if let Codec::Facts { save_removed, .. } = saved.codec
                && let Some(tape) = save_removed(&self.memory)
            {
                let tape = tape.map_err(|why| unsavable(&format!("a removed `{name}`"), &why, self.limits))?;
                facts.insert(format!("{name}{REMOVED}"), tape);
            }
            if let Codec::Facts { save_held, .. } = saved.codec
                && let Some(places) = held.get(&ty)
            {
                let tape = save_held(&self.memory, places);
                let tape = tape.map_err(|why| unsavable(&format!("a held `{name}`"), &why, self.limits))?;
                facts.insert(format!("{name}{HELD}"), tape);
            }
            let nested = self.matcher.plan().types[ty as usize].nested;
            header
                .nested
                .extend((!nested.is_empty()).then(|| (name.into(), nested.iter().map(|&path| path.into()).collect())));
            header.changes.extend(changes(&mut self.matcher, ty, name));
        }
        let engine = Tape::of(&header).map_err(|fault| unsavable("the engine", &format!("{fault}"), self.limits))?;
        let snapshot = Snapshot { version: VERSION, checksum: None, engine, facts };
        Ok(Snapshot { checksum: Some(snapshot.contents_checksum()), ..snapshot })
    }
}

fn header(
    matcher: &dyn Matcher,
    limits: Limits,
    memos: BTreeMap<u32, Memos>,
    type_name: TypeName,
) -> Result<Header, Error> {
    let history = |(rule, memos)| History::new(matcher, rule, memos, type_name).map(|history| (rule, history));
    let mut histories = memos
        .into_iter()
        .map(history)
        .collect::<Option<BTreeMap<_, _>>>()
        .ok_or(ErrorKind::MemoryLimit(limits.memory))?;
    let (plan, clocks) = (matcher.plan(), *matcher.clocks());
    let group_name = |group: u32| String::from(plan.groups[group as usize].name);
    let in_disabled_groups =
        plan.written_rules().filter(|&(index, ..)| matcher.disabled().has_reason(index, Off::Group));
    let mut disabled_groups: Vec<u32> = in_disabled_groups.filter_map(|(_, rule)| rule.group).collect();
    disabled_groups.dedup();
    let rules = plan.written_rules().map(|(index, rule)| SavedRule {
        name: rule.name.into(),
        disabled: matcher.disabled().has_reason(index, Off::Rule),
        times_fired: matcher.firings(index).0,
        last_fired: matcher.firings(index).1,
        history: histories.remove(&index),
    });
    let Limits { firings, firings_per_fact, memory } = limits;
    Ok(Header {
        now: clocks.now,
        start: if clocks.start > clocks.now { clocks.start } else { 0 },
        stamp: clocks.stamp,
        cycle: clocks.cycle,
        firings: clocks.firings,
        limits: SavedLimits { firings, firings_per_fact, memory: memory as u64 },
        focus: matcher.focus().iter().copied().map(group_name).collect(),
        disabled_groups: disabled_groups.into_iter().map(group_name).collect(),
        rules: rules.collect(),
        goals: Vec::new(),
        changes: Vec::new(),
        nested: Vec::new(),
    })
}

/// All but the value of the fact in a slot, if there is one.
fn entry(matcher: &dyn Matcher, fact: FactRef) -> Option<Entry<()>> {
    let (handle, FactType { fields, nested, .. }) = (matcher.handle(fact)?, &matcher.plan().types[fact.ty as usize]);
    let field_name =
        |bit: u32| String::from(fields.iter().chain(*nested).nth(bit as usize).copied().unwrap_or(VARIANT));
    let (inserted_by, changed_by) = matcher.authors(fact);
    let changed = matcher.dated_changes(fact).into_iter().map(|(stamp, bit)| (field_name(bit), stamp)).collect();
    Some(Entry {
        born: handle.birth,
        origin: handle.origin,
        inferred: !matcher.is_stated(fact),
        inserted_by,
        changed_by,
        changed,
        fact: (),
    })
}

fn unsavable(what: &str, why: &str, limits: Limits) -> ErrorKind {
    if why == NO_MEMORY {
        ErrorKind::MemoryLimit(limits.memory)
    } else {
        ErrorKind::Unsavable(format!("{what}: {why}"))
    }
}

fn changes(matcher: &mut dyn Matcher, ty: u32, name: &str) -> Option<SavedChanges> {
    let Changes { added, changed, removed } = Changes::of(matcher.journal(ty).0.as_ref()?);
    Some(SavedChanges { name: name.into(), added, changed, removed })
}
