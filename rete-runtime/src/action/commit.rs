//! Checks an action's changes, and applies them.

use super::{Log, Writes, field::Bumped};
use crate::{
    ErrorKind,
    joins::Joins,
    matcher::{Agenda, FactRef, Facts, Matcher},
    memory::Memory,
};

impl Log {
    /// Finds the fields that change, and makes room for the new facts. Nothing is changed yet.
    pub fn check<M: Memory>(
        &mut self,
        memory: &mut M,
        staged: &mut M::Staged,
        writes: &mut Writes<'_>,
        matcher: &mut Joins,
    ) -> Result<(), ErrorKind> {
        if let Some(fault) = self.fault.take() {
            return Err(fault);
        }
        if M::HAS_REFERENCE {
            self.changes.iter().for_each(|change| (M::TYPES[change.ty as usize].unshare)(memory));
        }
        for Bumped(write) in writes {
            let change = &mut self.changes[write.change as usize];
            if change.value.is_some() || change.retracted {
                write.is_pending = false;
            } else if let Some(slot) = change.slot.filter(|_| write.is_pending) {
                let (ops, forms) = (&M::TYPES[change.ty as usize], matcher.retested_fields(change.ty));
                let difference = write.patch.difference((ops.at_mut)(memory, slot), forms & write.field != 0);
                change.fields.note(write.field, difference);
                if !matcher.plan().types[change.ty as usize].nested.is_empty()
                    && let Some(value) = write.patch.value()
                {
                    change.fields |= (ops.staged.nested_differences)(memory, slot, write.field, value, forms);
                }
            }
        }
        let mut new = 0;
        for change in self.changes.iter_mut().filter(|change| !change.retracted) {
            let (ops, Some(slot)) = (&M::TYPES[change.ty as usize].staged, change.slot) else {
                new += 1;
                let slots = (M::TYPES[change.ty as usize].reserve)(memory, new);
                if !slots.is_some_and(|slots| matcher.reserve(change.ty, new, slots)) {
                    return Err(ErrorKind::MemoryLimit(matcher.limit()));
                }
                continue;
            };
            if let Some(value) = change.value {
                change.fields = (ops.differences)(memory, staged, slot, value, matcher.retested_fields(change.ty));
            }
            if change.fields.values & ops.key != 0
                && let Some(fact) = matcher.public_id(FactRef { ty: change.ty, slot })
            {
                return Err(ErrorKind::KeyChanged(fact));
            }
        }
        Ok(())
    }

    /// Makes the changes of an action of `rule`. Runs no user code. Each change ends with its fact's slot.
    pub fn apply<M: Memory>(
        &mut self,
        rule: u32,
        memory: &mut M,
        staged: &mut M::Staged,
        writes: &mut Writes<'_>,
        matcher: &mut Joins,
    ) {
        for Bumped(write) in writes {
            let change = &self.changes[write.change as usize];
            if let Some(slot) = change.slot.filter(|_| write.is_pending) {
                write.patch.swap((M::TYPES[change.ty as usize].at_mut)(memory, slot));
            }
        }
        for change in &mut self.changes {
            let apply = M::TYPES[change.ty as usize].staged.apply;
            let Some(slot) = change.slot else {
                let slot = apply(memory, staged, change);
                matcher.add(FactRef { ty: change.ty, slot }, Some(rule));
                change.slot = Some(slot);
                continue;
            };
            let fact = FactRef { ty: change.ty, slot };
            if change.restated {
                matcher.state(fact, Some(rule));
            }
            if !change.retracted {
                if change.value.is_some() {
                    apply(memory, staged, change);
                }
                matcher.write(fact, change.fields, Some(rule));
            } else if matcher.retract(fact) {
                apply(memory, staged, change);
            }
        }
        self.focus.iter().for_each(|&group| matcher.push_focus(group));
    }
}
