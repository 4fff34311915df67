//! Names for facts that stay valid for exactly as long as the facts do.

use core::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use super::Fact;

/// A handle with no type. Its fields are in the order that sorts it by age.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RawHandle {
    /// The stamp of the fact's insertion.
    pub birth: u64,
    /// The engine that inserted it.
    pub origin: u32,
    pub slot: u32,
}

// The origin differs from run to run, and so stays out of anything that could order a user's map.
impl Hash for RawHandle {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.birth.hash(hasher);
    }
}

/// Names one fact of one engine, and of the clones made while it was there. Handles order by age.
///
/// Once its fact is gone a handle is stale: it never reaches another fact.
pub struct Handle<T> {
    pub(crate) raw: RawHandle,
    fact: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    pub(crate) fn new(raw: RawHandle) -> Self {
        Self { raw, fact: PhantomData }
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.raw.cmp(&other.raw)
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.raw.hash(hasher);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle(#{})", self.raw.birth)
    }
}

/// A [`Handle`] of any type. It prints as `Order#7`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FactId {
    pub(crate) raw: RawHandle,
    pub(crate) type_name: &'static str,
}

impl FactId {
    /// The name of the fact's type, with no path and no parameters.
    #[must_use]
    pub fn type_name(&self) -> &'static str {
        self.type_name
    }

    /// The handle, if the fact's type has the name of `T`.
    #[must_use]
    pub fn handle<T: Fact>(&self) -> Option<Handle<T>> {
        (self.type_name == T::NAME).then(|| Handle::new(self.raw))
    }
}

impl<T: Fact> From<Handle<T>> for FactId {
    fn from(handle: Handle<T>) -> Self {
        Self { raw: handle.raw, type_name: T::NAME }
    }
}

impl<T: Fact> PartialEq<Handle<T>> for FactId {
    fn eq(&self, handle: &Handle<T>) -> bool {
        self.raw == handle.raw
    }
}

impl fmt::Display for FactId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.type_name, self.raw.birth)
    }
}

impl fmt::Debug for FactId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
