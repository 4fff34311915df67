//! What the macros in an action expand to.

use core::{iter, mem, num::NonZero};

use bumpalo::Bump;

use super::{
    Log, Patch, Writes,
    field::{Bumped, Write},
};
use crate::{
    ActionError, ErrorKind, Fact, GroupId, Handle,
    fact::{self, Identity, Modifiable},
    hash::widen,
    joins::Joins,
    matcher::{FactRef, Facts, Matcher},
    memory::{Has, Memory, Target},
    pending::{Deferred, Pending},
};

/// One running action: memory as it was when the action began, and the changes that it asks for.
pub struct Transaction<'a, 'b, M: Memory> {
    /// The facts.
    pub memory: &'a M,
    /// The rows.
    pub matcher: &'a Joins,
    pub(crate) staged: &'a mut M::Staged,
    pub(crate) log: &'a mut Log,
    pub(crate) deferred: &'a mut Deferred,
    pub(crate) writes: &'a mut Writes<'b>,
    pub(crate) patches: &'b Bump,
}

/// What a bare `return` gives: in the action itself, or in a closure or function within it.
pub trait Done {
    /// Success.
    fn done() -> Self;
}

impl Done for () {
    fn done() {}
}

impl Done for Result<(), ActionError> {
    fn done() -> Self {
        Ok(())
    }
}

impl<M: Memory> Transaction<'_, '_, M> {
    /// `insert!`.
    pub fn insert<T: Fact>(&mut self, fact: T)
    where
        M: Has<T>,
    {
        let (hash, known) = self.memory.store().locate(&fact);
        let known = known.and_then(|slot| self.change_at::<T>(slot));
        let (stage, log) = (M::stage(self.staged), &mut *self.log);
        let is_twin = |&(other, change): &(u32, u32)| {
            let value = log.changes[change as usize].value.and_then(|index| stage.values[index as usize].as_ref());
            other == hash && value.is_some_and(|value| value.same_identity(&fact))
        };
        let twin = (T::IDENTITY != Identity::Plain).then(|| stage.fresh.find(widen(hash), is_twin)).flatten();
        let twin = twin.map(|&(_, change)| change as usize);
        // Inference decides at the next settling whether a retracted fact is gone, so until then it is the same fact.
        let known = known.filter(|&change| {
            !log.changes[change].retracted || self.matcher.plan().types[M::TYPE as usize].repair.is_some()
        });
        match twin.or(known) {
            Some(change) if T::IDENTITY == Identity::Set => {
                (log.changes[change].retracted, log.changes[change].restated) = (false, true);
            }
            Some(change) => stage.set(&mut log.changes[change], fact),
            None => {
                let change = log.begin(M::TYPE, None);
                log.changes[change].hash = hash;
                stage.set(&mut log.changes[change], fact);
                if T::IDENTITY != Identity::Plain {
                    stage.fresh.insert_unique(widen(hash), (hash, change as u32), |&(hash, _)| widen(hash));
                }
            }
        }
    }

    /// The handle of what `retract!` or `modify!` names.
    #[inline]
    pub fn target<X: Target>(&mut self, target: X) -> Option<Handle<X::Fact>>
    where
        M: Has<X::Fact>,
    {
        let handle = target.handle(self.memory, self.matcher);
        match handle {
            Some(handle) if self.matcher.holds_typed(M::TYPE, handle) => return Some(handle),
            Some(handle) => self.log.fail(ErrorKind::StaleHandle(handle.into())),
            None => self.log.fail(ErrorKind::NotAFact(X::Fact::NAME)),
        }
        None
    }

    /// The change to the fact in a slot, unless the action fails for want of memory.
    #[inline]
    fn change_at<T: Fact>(&mut self, slot: u32) -> Option<usize>
    where
        M: Has<T>,
    {
        let change = self.log.change_to(&mut M::stage(self.staged).marks, M::TYPE, slot);
        if change.is_none() {
            self.log.fail(ErrorKind::MemoryLimit(self.matcher.limit()));
        }
        change
    }

    /// The change to a fact that this action has not retracted.
    #[inline]
    fn change_to<T: Fact>(&mut self, target: Option<Handle<T>>) -> Option<(Handle<T>, usize)>
    where
        M: Has<T>,
    {
        let change = self.change_at::<T>(target?.raw.slot)?;
        target.zip((!self.log.changes[change].retracted).then_some(change))
    }

    /// `retract!`.
    pub fn retract<T: Fact>(&mut self, target: Option<Handle<T>>)
    where
        M: Has<T>,
    {
        let Some((handle, change)) = self.change_to(target) else { return };
        let change = &mut self.log.changes[change];
        change.retracted = true;
        if T::IDENTITY == Identity::Set
            && !change.restated
            && !self.matcher.is_stated(FactRef { ty: M::TYPE, slot: handle.raw.slot })
        {
            self.log.fail(ErrorKind::OnlyInferred(handle.into()));
        }
    }

    /// One field of `modify!(x { .. })`: the fingerprints of its name and, if that is a constant, of its value.
    #[inline]
    pub fn write<const NAME: u64, T: Modifiable, V: 'static>(
        &mut self,
        target: Option<Handle<T>>,
        patch: Patch<T, V>,
        constant: u64,
    ) where
        M: Has<T>,
    {
        let field = const { fact::field::<T>(NAME) };
        let Some((handle, index)) = self.change_to(target) else { return };
        let change = &mut self.log.changes[index];
        let (previous, has_copy) = (change.last_write, change.value.is_some());
        let new = || Write { change: index as u32, previous, field, constant, is_pending: true, patch };
        self.writes.push(Bumped(self.patches.alloc_with(new)));
        change.last_write = NonZero::new(self.writes.len() as u32);
        if previous.is_some() || has_copy {
            self.check_rewrite(handle, index);
        }
    }

    /// Checks the last write, which is to a fact that has had another. If the fact has a copy, this makes it there.
    #[inline(never)]
    fn check_rewrite<T: Fact>(&mut self, handle: Handle<T>, index: usize)
    where
        M: Has<T>,
    {
        let Some((Bumped(write), others)) = self.writes.split_last_mut() else { return };
        let numbered = |number: NonZero<u32>| &*others[number.get() as usize - 1].0;
        let mut earlier = iter::successors(write.previous.map(numbered), |earlier| earlier.previous.map(numbered));
        if let Some(same_field) = earlier.find(|earlier| earlier.field == write.field) {
            write.is_pending = false;
            if write.constant == 0 || write.constant != same_field.constant {
                let name = T::FIELDS.get(write.field.trailing_zeros() as usize).copied().unwrap_or_default();
                return self.log.fail(ErrorKind::WrittenTwice(handle.into(), name));
            }
        }
        if let Some(copy) = M::stage(self.staged).value(&self.log.changes[index]) {
            write.is_pending = false;
            write.patch.swap(copy);
        }
    }

    /// `modify!(x, |fact| ..)`.
    pub fn modify<T: Modifiable + Clone>(&mut self, target: Option<Handle<T>>, edit: impl FnOnce(&mut T))
    where
        M: Has<T>,
    {
        if let Some(value) = self.copy_of(target) {
            edit(value);
        }
    }

    /// The fact as the action has left it so far.
    fn copy_of<T: Modifiable + Clone>(&mut self, target: Option<Handle<T>>) -> Option<&mut T>
    where
        M: Has<T>,
    {
        let (handle, index) = self.change_to(target)?;
        let (stage, change) = (M::stage(self.staged), &mut self.log.changes[index]);
        if change.value.is_none() {
            let mut copy = self.memory.store().at(handle.raw.slot).clone();
            let mut next = change.last_write;
            while let Some(write) = next.map(|number| &mut *self.writes[number.get() as usize - 1].0) {
                if mem::take(&mut write.is_pending) {
                    write.patch.swap(&mut copy);
                }
                next = write.previous;
            }
            stage.set(change, copy);
        }
        stage.value(change)
    }

    /// `focus!`.
    pub fn focus<R>(&mut self, group: GroupId<R>) {
        self.log.focus.push(group.index);
    }

    /// `defer!`.
    pub fn defer(&mut self) -> Pending {
        self.deferred.defer()
    }

    /// `halt!`.
    pub fn halt(&mut self) {
        self.log.halted = true;
    }
}
