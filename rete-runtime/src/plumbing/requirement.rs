//! What rules require of users' types, arranged so that a type that falls short gets one error, in our words.

use core::iter;

use crate::{
    Aggregate, Fact, Handle, Knows,
    action::Transaction,
    fact::{EVERY_FIELD, SetMember, field},
    goal::Input,
    memory::Target,
    rival::{Rival, Unmet},
};

/// Declares a trait whose `Checked` is the type itself, if that meets the bounds.
///
/// If it does not, the [`Rival`] leaves `Checked` unknown, so that later uses of the type cause no errors.
macro_rules! requirement {
    ($(#[$attribute:meta])* $name:ident: $($bounds:tt)*) => {
        $(#[$attribute])*
        pub trait $name {
            /// `Self`.
            type Checked: ?Sized;

            /// The value.
            fn checked(self) -> Self::Checked where Self: Sized, Self::Checked: Sized;
            /// The reference.
            fn borrowed(&self) -> &Self::Checked;
        }

        requirement!(@implement $name where T: $($bounds)*);
        requirement!(@implement $name where Rival<T>: Unmet);
    };
    (@implement $name:ident where $($clause:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> $name for T where $($clause)* {
            type Checked = T;

            #[inline(always)]
            fn checked(self) -> T where T: Sized {
                self
            }

            #[inline(always)]
            fn borrowed(&self) -> &T {
                self
            }
        }
    };
}

requirement! {
    /// A type that a rule names as a fact.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a fact",
        label = "not a fact",
        note = "put `#[derive(Fact)]` on `{Self}`, or if another crate defines that, on a struct of your own that holds it"
    )]
    DerivesFact: Fact
}

requirement! {
    /// The type in `insert!(Type::function(..))`, if nothing else names it.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a fact",
        label = "`insert!` takes this for the type of its fact",
        note = "if the function makes another type, bind its result with `let` and insert that",
        note = "if it makes a `{Self}`, put `#[derive(Fact)]` on `{Self}`"
    )]
    Inserted: Fact
}

requirement! {
    /// What `retract!`, `modify!` and `handle!` act on.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is neither a matched fact nor a handle",
        label = "expected a fact variable or a `Handle`",
        note = "name the fact in its pattern, as in `order @ Order {{ .. }}`"
    )]
    FactOrHandle: Target
}

requirement! {
    /// The type of a backward type's input.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be an input of a backward type",
        label = "needs `Eq`, `Hash`, `Send` and `Sync`"
    )]
    GoalInput: Input
}

requirement! {
    /// The type of a `sum`.
    #[diagnostic::on_unimplemented(message = "`sum` cannot add up a `{Self}`", label = "needs `Sum` and `Clone`")]
    Summable: iter::Sum + Clone + 'static
}

requirement! {
    /// The type of a `collect`.
    #[diagnostic::on_unimplemented(
        message = "`collect` cannot make a `{Self}`",
        label = "expected a collection, such as a `Vec`, of values that have `Clone`"
    )]
    Collection: IntoIterator<Item: Clone> + FromIterator<<T as IntoIterator>::Item>
}

requirement! {
    /// The type of a `min` or a `max`.
    #[diagnostic::on_unimplemented(
        message = "`min` and `max` cannot keep a `{Self}`",
        label = "needs `Clone`",
        note = "`highest` and `lowest` choose a match, and clone nothing"
    )]
    Extreme: Clone
}

requirement! {
    /// The value of `highest`, `lowest`, `min` or `max`.
    #[diagnostic::on_unimplemented(
        message = "one `{Self}` cannot be higher or lower than another",
        label = "needs `PartialOrd`"
    )]
    Ranked: PartialOrd
}

requirement! {
    /// A user's aggregate.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not an aggregate",
        label = "not an aggregate",
        note = "implement `Aggregate` for it, or use `count`, `count_distinct`, `sum`, `mean`, `min`, `max` or `collect`"
    )]
    Aggregating: Aggregate
}

requirement! {
    /// What a `for` goes through.
    #[diagnostic::on_unimplemented(
        message = "`for` cannot go through a `{Self}`",
        label = "expected a collection, a range or an iterator"
    )]
    Iterable: IntoIterator
}

/// What [`Equates`] and [`Orders`] are implemented for.
pub struct Comparison;

/// Declares a trait with a method for each operator, whose own error would suggest code that no pattern takes.
/// `Self` comes last, so that rustc knows both sides before it looks for the trait, and guesses neither.
macro_rules! operators {
    ($(#[$attribute:meta])* $name:ident: $bound:ident { $($method:ident $operator:tt),* }) => {
        $(#[$attribute])*
        pub trait $name<A: ?Sized, B: ?Sized> {
            $(
                #[doc = concat!("`", stringify!($operator), "`.")]
                fn $method(a: &A, b: &B, _: Self) -> bool;
            )*
        }

        #[diagnostic::do_not_recommend]
        impl<A: $bound<B> + ?Sized, B: ?Sized> $name<A, B> for Comparison {
            $(
                #[inline(always)]
                fn $method(a: &A, b: &B, _: Self) -> bool {
                    *a $operator *b
                }
            )*
        }
    };
}

operators! {
    /// The sides of a join, an `==` or a `!=`.
    #[diagnostic::on_unimplemented(
        message = "cannot compare `{A}` with `{B}`",
        label = "no `==` between `{A}` and `{B}`",
        note = "both sides need one type that has `PartialEq`; convert one, as in `field: == u64::from(other)`",
        note = "a `Handle` is compared with a matched fact's handle, as in `field: == handle!(fact)`"
    )]
    Equates: PartialEq { equal ==, not_equal != }
}

operators! {
    /// The sides of a `<`, `<=`, `>` or `>=`.
    #[diagnostic::on_unimplemented(
        message = "cannot order `{A}` against `{B}`",
        label = "no `<` or `>` between `{A}` and `{B}`",
        note = "both sides need one type that has `PartialOrd`"
    )]
    Orders: PartialOrd { less <, less_or_equal <=, greater >, greater_or_equal >= }
}

/// `insert!`, with a bound that names the user's rule set.
#[inline(always)]
pub fn insert<R: Knows<T>, T: Fact>(transaction: &mut Transaction<'_, '_, R::Memory>, fact: T) {
    transaction.insert(fact);
}

/// Checks that the head of an `infer` rule is a set fact.
#[inline(always)]
pub fn inferred<T: SetMember>(fact: T) -> T {
    fact
}

/// The value of an aggregate, and the type that is written for it.
#[diagnostic::on_unimplemented(
    message = "this aggregate gives a `{Self}`, not a `{Written}`",
    label = "write `{Self}` here"
)]
pub trait Gives<Written> {
    /// The value.
    fn typed(&self) -> &Written;
}

#[diagnostic::do_not_recommend]
impl<T> Gives<T> for T {
    #[inline(always)]
    fn typed(&self) -> &T {
        self
    }
}

/// Two spellings of one type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` and `{Other}` are different types with one name",
    label = "a rule set tells types apart by their last name",
    note = "give one of them another name, as in `facts billing::Order as BillingOrder;`"
)]
pub trait SameType<Other> {}

#[diagnostic::do_not_recommend]
impl<T> SameType<T> for T {}

/// Checks that two paths name one type.
pub const fn same_type<First, Other: SameType<First>>() {}

/// What a view would have to be to answer a query that reads a backward type.
#[diagnostic::on_unimplemented(
    message = "this query reads a backward type, and a view cannot set goals",
    label = "ask it through `engine.prove()`"
)]
pub trait SetsGoals {}

/// Whether the field with this fingerprint is part of a fact's key.
#[must_use]
pub const fn is_key<T: Fact>(name: u64) -> bool {
    field::<T>(name) != EVERY_FIELD && field::<T>(name) & T::KEY != 0
}

/// What `retract!` or `modify!` acts on, with a bound that names the user's rule set.
#[inline(always)]
pub fn target<R: Knows<X::Fact>, X: Target>(
    transaction: &mut Transaction<'_, '_, R::Memory>,
    target: X,
) -> Option<Handle<X::Fact>> {
    transaction.target(target)
}
