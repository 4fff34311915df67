//! The writes of `modify!(x { field: value })`, which need no clone of the fact.

use core::{any::Any, marker::PhantomData, mem, num::NonZero};

use smallvec::SmallVec;

use crate::{
    Handle,
    compare::{Compare, Difference},
    fact::Mask,
};

/// One field of a `T`.
pub struct Field<T, V>(fn(&mut T) -> &mut V);

impl<T, V> Field<T, V> {
    /// The field of the fact that `target` names.
    #[inline]
    pub fn new(_target: Option<Handle<T>>, place: fn(&mut T) -> &mut V) -> Self {
        Self(place)
    }

    /// The field's type.
    #[inline]
    #[must_use]
    pub fn ty(&self) -> PhantomData<V> {
        PhantomData
    }

    /// Stands for a value of the field in code that only lends its type.
    #[must_use]
    pub fn never(&self) -> V {
        unreachable!("this code is only type-checked")
    }

    /// A new value for the field, and how to tell that it is not new.
    #[inline]
    pub fn set(&self, compare: Compare<V>, value: V) -> Patch<T, V> {
        Patch { place: self.0, compare, value: Some(value) }
    }
}

/// A new value for one field.
pub struct Patch<T, V> {
    place: fn(&mut T) -> &mut V,
    compare: Compare<V>,
    value: Option<V>,
}

/// A [`Patch`] of any type.
pub(crate) trait AnyPatch {
    fn difference(&self, fact: &mut dyn Any, wants_form: bool) -> Difference;
    fn value(&self) -> Option<&dyn Any>;
    /// Puts the value in, and keeps the old one to be dropped later.
    fn swap(&mut self, fact: &mut dyn Any);
    fn drop_value(&mut self);
}

impl<T: 'static, V: 'static> Patch<T, V> {
    #[inline]
    fn place<'a>(&self, fact: &'a mut dyn Any) -> &'a mut V {
        (self.place)(fact.downcast_mut().expect("a patch is applied to its own type"))
    }
}

impl<T: 'static, V: 'static> AnyPatch for Patch<T, V> {
    fn difference(&self, fact: &mut dyn Any, wants_form: bool) -> Difference {
        self.value.as_ref().map_or(Difference::None, |value| (self.compare)(self.place(fact), value, wants_form))
    }

    fn value(&self) -> Option<&dyn Any> {
        Some(self.value.as_ref()?)
    }

    fn swap(&mut self, fact: &mut dyn Any) {
        let place = self.place(fact);
        if let Some(value) = &mut self.value {
            mem::swap(place, value);
        }
    }

    fn drop_value(&mut self) {
        self.value = None;
    }
}

/// One write to one field.
pub(crate) struct Write<P: ?Sized = dyn AnyPatch> {
    pub(super) change: u32,
    /// The write to the same fact before this one, counting from 1.
    pub(super) previous: Option<NonZero<u32>>,
    pub(super) field: Mask,
    /// Stands for the value's spelling if that is a constant, else 0.
    pub(super) constant: u64,
    /// Whether the value has yet to be put in, and no whole new value of the fact overrides it.
    pub(super) is_pending: bool,
    pub(super) patch: P,
}

/// A write in a bump arena, which would not drop its value.
pub(crate) struct Bumped<'b>(pub(super) &'b mut Write);

impl Drop for Bumped<'_> {
    fn drop(&mut self) {
        self.0.patch.drop_value();
    }
}

/// The writes of one action. They end with the firing, so their types cannot cost the engine its `Send`.
pub(crate) type Writes<'b> = SmallVec<[Bumped<'b>; 8]>;
