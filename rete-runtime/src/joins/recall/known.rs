//! Tells a product which of its entries cannot wait behind a valve.

use alloc::vec::Vec;
use core::slice;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::has_any_to_recognise;
use crate::{
    joins::{
        Joins,
        memory::slots,
        parts,
        program::{Node, Operand},
    },
    matcher::{Cause, FactRef},
    plan::{Filler, Part, Slot, word},
};

/// The facts that may be in a match which a rule has to recognise in this cycle.
pub(in crate::joins) struct Known {
    rule: u32,
    /// Whether the entries of those matches that are not new have all been let through.
    pub are_released: bool,
    births: HashSet<u64>,
    /// The types of the slots for which a memo or a mark has no birth.
    open: Vec<u32>,
}

impl Known {
    pub fn of(joins: &Joins, node: &Node) -> Option<Self> {
        let rule = node.rule.filter(|&rule| has_any_to_recognise(joins, rule))?;
        let (recall, slots) = (joins.recalls.open.get(&rule), &joins.program.rules[rule].naming.slots);
        let names = || recall.iter().flat_map(|recall| &recall.memos).map(|memo| &memo.name);
        let marks = joins.recalls.marks.get(&rule).filter(|marks| !joins.program.rules[rule].once && marks.len() > 0);
        let is_open = |slot: &&Slot| {
            // An answer may be born again.
            names().any(|name| matches!(slot.filler, Filler::Answer(_)) || name[slot.at] >= word::UNKNOWN)
                || marks.is_some_and(|marks| marks.is_open(slot.at))
        };
        Some(Self {
            rule,
            are_released: recall.is_none_or(|recall| recall.cause == Cause::Retest)
                && !joins.recalls.early.contains(&rule),
            births: names().flat_map(|name| slots.iter().map(|slot| name[slot.at])).collect(),
            open: slots.iter().filter(is_open).filter_map(|slot| slot.filler.ty()).collect(),
        })
    }

    /// Whether that goes for all facts in an entry of one input of the rule's product.
    pub fn has(&self, joins: &Joins, input: &Operand, id: u32) -> bool {
        let (rule, mut has) = (&joins.program.rules[self.rule], true);
        let marks = joins.recalls.marks.get(&self.rule).filter(|_| !rule.once);
        let mut row = SmallVec::<[u32; 16]>::from_elem(0, input.column.into());
        row.extend_from_slice(slots(joins, &input.source, &id));
        let is_own = |part: &&Part| {
            part.column().is_some_and(|at| (usize::from(input.column)..row.len()).contains(&(at as usize)))
        };
        for part in rule.parts.iter().filter(is_own) {
            parts::facts(joins, slice::from_ref(part), &row, &mut |FactRef { ty, slot }, _| {
                let birth = joins.birth(ty, slot);
                has &= self.open.contains(&ty)
                    || self.births.contains(&birth)
                    || marks.is_some_and(|marks| marks.may_hold(birth));
            });
        }
        has
    }
}
