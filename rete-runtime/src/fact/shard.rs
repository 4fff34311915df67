//! What `#[fact(shard)]` says of a type.

use core::{
    any::{TypeId, type_name},
    hash::Hash,
};

/// A type that a shard field can have.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be a shard field", label = "needs `Eq` and `Hash`")]
pub trait ShardKey: Eq + Hash + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Eq + Hash + 'static> ShardKey for T {}

/// The field by which the facts of a type are shared out among workers.
#[derive(Clone, Copy)]
pub struct Shard {
    /// Each variant's name, which is empty for a struct, with that of its field.
    pub fields: &'static [(&'static str, &'static str)],
    /// The field's type.
    pub type_id: TypeId,
    /// The name of that.
    pub type_name: fn() -> &'static str,
    /// Whether its values hash alike in every build.
    pub is_pinned: bool,
}

impl Shard {
    /// Fields of type `K`.
    #[must_use]
    pub const fn new<K: ShardKey>(fields: &'static [(&'static str, &'static str)], is_pinned: bool) -> Self {
        Self { fields, type_id: TypeId::of::<K>(), type_name: type_name::<K>, is_pinned }
    }
}
