//! The facts, with their ages and stamps.

use std::collections::BTreeMap;

use crate::call::Fault;
use crate::schema::Fact;
use crate::value::{Id, Value};

/// One fact.
#[derive(Clone)]
pub struct Entry {
    pub fact: Fact,
    pub stated: bool,
    /// Whether a rule concluded it in the last cycle.
    pub derived: bool,
    /// The stamp of its insertion, or of its last change of variant.
    pub stamp: u64,
    /// Each change of a field since then: its stamp, the field, and the values before and after.
    pub changes: Vec<(u64, usize, [Value; 2])>,
}

impl Entry {
    /// If not, it was retracted, and keeps its place only in case the next cycle finds that it holds.
    pub fn is_present(&self) -> bool {
        self.stated || self.derived
    }
}

#[derive(Clone, Default)]
pub struct Memory {
    pub entries: BTreeMap<Id, Entry>,
    /// The last stamp taken. A fact's id is the stamp of its insertion.
    pub stamp: u64,
    /// The last stamp taken when the last cycle ended.
    pub settled_at: u64,
}

impl Memory {
    pub fn next_stamp(&mut self) -> u64 {
        self.stamp += 1;
        self.stamp
    }

    pub fn fact(&self, id: Id) -> Result<&Fact, Fault> {
        self.entries.get(&id).filter(|entry| entry.is_present()).map(|entry| &entry.fact).ok_or(Fault::Stale)
    }

    /// The equal set fact, or the fact with the same key.
    pub fn namesake(&self, fact: &Fact) -> Option<Id> {
        let same = |other: &Fact| match fact.kind() {
            kind if kind.is_set() => other == fact,
            kind => kind.keys() > 0 && other.kind() == kind && other.key() == fact.key(),
        };
        self.entries.iter().find(|(_, entry)| same(&entry.fact)).map(|(&id, _)| id)
    }

    pub fn add(&mut self, fact: Fact, stated: bool) -> Id {
        let stamp = self.next_stamp();
        self.entries.insert(stamp, Entry { fact, stated, derived: !stated, stamp, changes: Vec::new() });
        stamp
    }

    pub fn insert(&mut self, fact: Fact) -> Id {
        let Some(id) = self.namesake(&fact) else {
            return self.add(fact, true);
        };
        let stamp = self.next_stamp();
        self.write(id, fact, stamp);
        self.entry(id).stated = true;
        id
    }

    pub fn replace(&mut self, id: Id, fact: Fact) -> Result<(), Fault> {
        let old = self.fact(id)?;
        if old.kind().is_set() {
            return Err(Fault::SetFact);
        }
        if old.key() != fact.key() {
            return Err(Fault::KeyChanged);
        }
        let stamp = self.next_stamp();
        self.write(id, fact, stamp);
        Ok(())
    }

    /// Gives the stamp to whatever differs.
    pub fn write(&mut self, id: Id, fact: Fact, stamp: u64) {
        let entry = self.entry(id);
        if entry.fact.shape == fact.shape {
            for (field, value) in fact.fields.iter().enumerate() {
                if entry.fact.fields[field] != *value {
                    entry.changes.push((stamp, field, [entry.fact.fields[field].clone(), value.clone()]));
                }
            }
        } else {
            entry.stamp = stamp;
            entry.changes.clear();
        }
        entry.fact = fact;
    }

    /// A fact that rules may conclude is left for the next cycle to judge, if a cycle has seen it.
    pub fn retract(&mut self, id: Id, concluded: bool) -> Result<(), Fault> {
        let entry = self.entries.get_mut(&id).filter(|entry| entry.is_present()).ok_or(Fault::Stale)?;
        if !entry.stated {
            return Err(Fault::OnlyInferred);
        }
        entry.stated = false;
        if !concluded || id > self.settled_at {
            self.entries.remove(&id);
        }
        Ok(())
    }

    pub fn entry(&mut self, id: Id) -> &mut Entry {
        self.entries.get_mut(&id).expect("the fact is present")
    }
}
