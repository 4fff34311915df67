//! Strings of different types, taken as one.

use alloc::{borrow::Cow, boxed::Box, rc::Rc, string::String, sync::Arc};

/// A string type whose equality and order are those of `str`.
pub trait Text {
    /// The string.
    fn text(&self) -> &str;
}

macro_rules! texts {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            #[inline]
            fn text(&self) -> &str {
                self
            }
        }
    )*};
}
texts!(str, &str, String, &String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>);

/// A type that a string constant can match.
#[diagnostic::on_unimplemented(
    message = "a string cannot match a `{Self}`",
    label = "this needs a field that is a string"
)]
pub trait Str {
    /// The string.
    fn str(&self) -> &str;
}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str> + ?Sized> Str for T {
    #[inline]
    fn str(&self) -> &str {
        self.as_ref()
    }
}
