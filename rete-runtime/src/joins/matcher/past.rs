//! The history of the joins, as snapshots give and take it.

use alloc::{collections::BTreeMap, vec::Vec};

use crate::{
    fact::Differences,
    joins::{
        Code, Full, Joins, agenda, listing,
        memory::is_live,
        recall,
        store::{Entry, Fields, RowId, Tick},
        sweep,
    },
    matcher::{Clocks, FactRef, Facts, Fate, Life, Memos, Past, Recall},
};

impl Past for Joins {
    fn dated_changes(&self, fact: FactRef) -> Vec<(u64, u32)> {
        let fields = Fields::new(self.program.types[fact.ty].fields);
        let mut changes = Vec::from_iter(self.tables[fact.ty].stamps(fact.slot, fields));
        changes.sort_unstable();
        changes
    }

    fn reinstate(&mut self, lives: &[Life], clocks: Clocks) {
        let origin = self.settings.origin;
        self.clocks = clocks;
        for life in lives {
            let fact = FactRef { ty: life.ty, slot: life.handle.slot };
            (self.clocks.stamp, self.settings.origin) = (life.handle.birth - 1, life.handle.origin);
            self.state(fact, None);
            for &(stamp, bit) in &life.changes {
                self.clocks.stamp = stamp - 1;
                self.write(fact, Differences { values: 1 << bit, forms: 0 }, None);
            }
            self.tables[fact.ty].set_authors(fact.slot, life.authors);
            if !life.stated {
                self.retract(fact);
            }
        }
        (self.clocks, self.settings.origin) = (clocks, origin);
    }

    fn recall_of(&self, rule: u32) -> Option<&Recall> {
        self.recalls.open.get(&rule)
    }

    fn recall(&mut self, rule: u32, recall: Recall) {
        recall::open(self, rule, recall);
    }

    fn set_firings(&mut self, rule: u32, firings: (u64, u64)) {
        self.start();
        self.nodes[self.program.rules[rule].end].firings = firings;
        if self.program.rules[rule].action.is_some() {
            self.schedule.set_queued(self.program.rules[rule].end, true);
        }
    }

    fn refocus(&mut self, focus: Vec<u32>, is_new: &dyn Fn(u32) -> bool) {
        self.focus = focus;
        for (rule, index) in self.program.rules.iter().zip(0..) {
            if rule.action.is_some_and(|action| action.auto_focus) && is_new(index) {
                let best = agenda::top(self, rule.end);
                self.attracting.extend(best.map(|id| Entry { tick: self.tick, id: id.0 }));
            }
        }
        listing::follow_attraction(self);
    }
}

pub(super) fn memos(joins: &mut Joins, code: &mut dyn Code) -> Result<BTreeMap<u32, Memos>, Full> {
    // A snapshot has the cycle in which each match came, if that decides.
    for end in joins.program.rules.iter().map(|rule| joins.program.node(rule.end)) {
        if joins.program.is_by_arrival && joins.nodes.get(end.id).is_some_and(|own| own.is_partial()) {
            agenda::complete(joins, code, end, |_, _| None)?;
        }
    }
    sweep::sweep(joins);
    let mut memos = BTreeMap::<u32, Memos>::new();
    if let Err(rule) = gather(joins, &mut memos) {
        joins.busy = Some(joins.program.end(rule).source.id);
        return Err(Full);
    }
    // Restoring has to match these rules in full, so whatever would stop that stops this.
    memos.keys().try_for_each(|&rule| agenda::bring_up(joins, code, rule))?;
    Ok(memos)
}

/// Fails with the rule whose memos there was no memory for.
fn gather(joins: &Joins, memos: &mut BTreeMap<u32, Memos>) -> Result<(), u32> {
    let mut add =
        |rule: u32, name: &[u64], fate| memos.entry(rule).or_default().add(name, fate).then_some(()).ok_or(rule);
    for id in (0..joins.rows.end()).map(RowId) {
        if joins.rows[id].tick != Tick::NEVER
            && is_live(joins, id)
            && let Some((rule, fate)) = recall::fate(joins, id)
        {
            add(rule, &recall::name_of(joins, rule, id), fate)?;
        }
    }
    for rule in 0..joins.program.rules.len() as u32 {
        recall::marks_of(joins, rule).try_for_each(|(name, since)| add(rule, &name, Fate::Marked(since)))?;
        joins
            .recall_of(rule)
            .iter()
            .flat_map(|recall| &recall.memos)
            .try_for_each(|memo| add(rule, &memo.name, memo.fate))?;
    }
    Ok(())
}
