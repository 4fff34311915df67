//! Chooses how to bind, compare and hash a value, for a macro that knows no types.
//!
//! Each choice is a ladder of empty types that dereference to one another. A method call takes the
//! first rung whose bounds the value's type meets, so the choice is made where `rules!` is written.

/// Declares rungs, each of which dereferences to the next.
macro_rules! ladder {
    (<$($parameter:ident),*> $last:ident) => {
        #[doc = "The last rung of a ladder."]
        pub struct $last<$($parameter: ?Sized),*>(core::marker::PhantomData<($(fn(&$parameter),)*)>);
    };
    (<$($parameter:ident),*> $rung:ident, $next:ident $(, $rest:ident)*) => {
        #[doc = "A rung of a ladder."]
        pub struct $rung<$($parameter: ?Sized),*>(core::marker::PhantomData<($(fn(&$parameter),)*)>);

        impl<$($parameter: ?Sized),*> core::ops::Deref for $rung<$($parameter),*> {
            type Target = $next<$($parameter),*>;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                &$next(core::marker::PhantomData)
            }
        }

        ladder!(<$($parameter),*> $next $(, $rest)*);
    };
}
pub(crate) use ladder;

mod change;
mod digest;
mod float;
mod order;
mod pair;
mod plain;
mod text;
mod value;

pub use change::*;
pub use digest::*;
pub use float::*;
pub use order::*;
pub use pair::*;
pub use plain::*;
pub use text::*;
pub use value::*;
