//! The typed values that the matcher refers to by number: aggregates' states and groups' keys.

mod exact;
mod fold;
mod keys;
mod standard;
mod values;

pub use fold::{AnyLane, Fold, Outcome};
pub use keys::*;
pub use standard::{Collect, First, Mean, Number, Sum};
pub use values::Values;

/// A way to reduce many values to one, written `let name: Output = YourType(item) over conditions`.
///
/// The engine keeps one for each group, and keeps the items. The value must depend only on the items
/// that are present.
///
/// ```
/// use rete_runtime::{Aggregate, Engine, Fact, rules};
///
/// /// How many of the items are true.
/// #[derive(Default, Clone)]
/// struct Ayes(usize);
///
/// impl Aggregate for Ayes {
///     type Item = bool;
///     type Output = usize;
///
///     fn add(&mut self, aye: &bool) {
///         self.0 += usize::from(*aye);
///     }
///
///     fn remove(&mut self, aye: &bool) -> bool {
///         self.0 -= usize::from(*aye);
///         true
///     }
///
///     fn value(&self) -> Option<usize> {
///         Some(self.0)
///     }
/// }
///
/// #[derive(Fact)]
/// struct Vote { aye: bool }
///
/// rules! {
///     struct Poll;
///     query ayes() -> Option<usize> { let ayes: usize = Ayes(aye) over Vote { aye } => ayes }
/// }
///
/// let mut engine = Engine::new(Poll);
/// engine.extend([true, false, true].map(|aye| Vote { aye }));
/// assert_eq!(engine.query()?.ayes(), Some(2));
/// # Ok::<(), rete_runtime::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an aggregate",
    note = "implement `Aggregate` for it, or use `count`, `count_distinct`, `sum`, `mean`, `min`, `max` or `collect`"
)]
pub trait Aggregate: Default + Clone {
    /// What each match contributes.
    type Item;
    /// The type written in the `let`.
    type Output;

    /// Takes in one item.
    fn add(&mut self, item: &Self::Item);

    /// Takes out an item that was added, and gives `true`; the order of items must then not matter.
    ///
    /// Give `false`, as the default does, and the engine adds all items, oldest first, to a fresh value.
    fn remove(&mut self, item: &Self::Item) -> bool {
        let _ = item;
        false
    }

    /// The value. With `None` the condition does not hold.
    fn value(&self) -> Option<Self::Output>;

    /// Whether the value is missing because it does not fit its type, which is an error.
    fn overflowed(&self) -> bool {
        false
    }

    /// Whether it is known beforehand that [`remove`](Self::remove) gives `true`.
    #[doc(hidden)]
    #[must_use]
    fn ignores_order() -> bool {
        false
    }

    /// Brings an earlier value up to date in place, if it can, after items were only added. Gives whether that changed it.
    #[doc(hidden)]
    fn append(&self, _value: &mut Self::Output) -> Option<bool> {
        None
    }
}
