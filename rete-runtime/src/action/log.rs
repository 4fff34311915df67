//! What one action has asked for.

use alloc::vec::Vec;

use crate::{
    ErrorKind,
    fact::Differences,
    memory::{Change, Memory},
};

/// The untyped record of one action.
#[derive(Default)]
pub(crate) struct Log {
    pub changes: Vec<Change>,
    pub focus: Vec<u32>,
    pub halted: bool,
    /// The first thing that the action got wrong.
    pub fault: Option<ErrorKind>,
}

impl Log {
    /// Whether the action has asked for nothing.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.changes.is_empty() && self.focus.is_empty() && !self.halted && self.fault.is_none()
    }

    /// Drops what the last action left.
    #[inline]
    pub fn clear<M: Memory>(&mut self, staged: &mut M::Staged) {
        (self.halted, self.fault) = (false, None);
        self.focus.clear();
        while let Some(change) = self.changes.pop() {
            if change.value.is_some() || change.retracted {
                (M::TYPES[change.ty as usize].staged.clear)(staged);
            }
        }
    }

    #[inline]
    pub(super) fn begin(&mut self, ty: u32, slot: Option<u32>) -> usize {
        self.changes.push(Change {
            ty,
            slot,
            value: None,
            retracted: false,
            restated: false,
            hash: 0,
            last_write: None,
            fields: Differences::default(),
        });
        self.changes.len() - 1
    }

    /// The change to the fact in a slot, begun if there is none. Gives none if there is no memory to mark the slot.
    #[inline]
    pub(super) fn change_to(&mut self, marks: &mut Vec<u32>, ty: u32, slot: u32) -> Option<usize> {
        if marks.len() <= slot as usize {
            marks.try_reserve(slot as usize + 1 - marks.len()).ok()?;
            marks.resize(slot as usize + 1, 0);
        }
        let mark = &mut marks[slot as usize];
        if !self.changes.get(*mark as usize).is_some_and(|change| change.ty == ty && change.slot == Some(slot)) {
            *mark = self.begin(ty, Some(slot)) as u32;
        }
        Some(*mark as usize)
    }

    #[cold]
    pub(super) fn fail(&mut self, fault: ErrorKind) {
        self.fault.get_or_insert(fault);
    }
}
