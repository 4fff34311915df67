//! The aggregates that the language has names for.

use alloc::vec::Vec;
use core::{any::Any, iter, time::Duration};

use super::{
    Aggregate,
    exact::{Exact, Whole},
};

/// `sum`: exact for integers, floats and durations, and made afresh after a removal for other types.
#[derive(Clone)]
pub struct Sum<T>(Total<T>);

#[derive(Clone)]
enum Total<T> {
    Whole(Whole),
    Float(Exact),
    Other(Option<T>),
}

/// Runs `$body` with `$ty` as each integer type in turn.
macro_rules! each_integer {
    ($ty:ident => $body:expr) => {
        each_integer!($ty => $body; u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize)
    };
    ($ty:ident => $body:expr; $($integer:ty),*) => {$({
        type $ty = $integer;
        $body;
    })*};
}

// The written type may be an alias, so it is recognised by `TypeId`. The checks cost nothing once optimised.
#[inline]
fn is<T: 'static, U: 'static>() -> bool {
    core::any::TypeId::of::<T>() == core::any::TypeId::of::<U>()
}

#[inline]
fn cast<T: 'static, U: 'static>(value: Option<T>) -> Option<U> {
    (&mut { value } as &mut dyn Any).downcast_mut::<Option<U>>()?.take()
}

impl<T: 'static> Default for Sum<T> {
    fn default() -> Self {
        let mut is_whole = is::<T, Duration>();
        each_integer!(Integer => is_whole |= is::<T, Integer>());
        Self(match () {
            () if is_whole => Total::Whole(Whole::default()),
            () if is::<T, f32>() || is::<T, f64>() => Total::Float(Exact::default()),
            () => Total::Other(None),
        })
    }
}

impl<T: 'static> Sum<T> {
    /// Adds or subtracts an item, if the type's sum is exact.
    #[inline]
    #[allow(clippy::unnecessary_cast, reason = "it is needed for every integer type but two")]
    fn count(&mut self, item: &T, sign: i32) -> bool {
        let item: &dyn Any = item;
        match &mut self.0 {
            Total::Whole(total) => {
                each_integer!(Integer => if let Some(&number) = item.downcast_ref::<Integer>() {
                    total.add(number.abs_diff(0) as u128, (number < Integer::default()) != (sign < 0));
                });
                if let Some(duration) = item.downcast_ref::<Duration>() {
                    total.add(duration.as_nanos(), sign < 0);
                }
            }
            Total::Float(total) => {
                let number =
                    item.downcast_ref::<f64>().copied().or(item.downcast_ref::<f32>().map(|&number| number.into()));
                total.add(number.unwrap_or_default(), sign);
            }
            Total::Other(_) => return false,
        }
        true
    }
}

impl<T: iter::Sum + Clone + 'static> Aggregate for Sum<T> {
    type Item = T;
    type Output = T;

    #[inline]
    fn add(&mut self, item: &T) {
        match &mut self.0 {
            Total::Other(total) => *total = Some(total.take().into_iter().chain([item.clone()]).sum()),
            _ => drop(self.count(item, 1)),
        }
    }

    #[inline]
    fn remove(&mut self, item: &T) -> bool {
        self.count(item, -1)
    }

    #[inline]
    fn value(&self) -> Option<T> {
        match &self.0 {
            Total::Whole(total) => {
                each_integer!(Integer => if is::<T, Integer>() {
                    return cast(total.value::<Integer>());
                });
                let nanos = total.value::<u128>().filter(|&nanos| nanos <= Duration::MAX.as_nanos());
                cast(nanos.map(Duration::from_nanos_u128))
            }
            Total::Float(total) if is::<T, f32>() => cast(Some(total.value(|whole| (whole as f32).into()) as f32)),
            Total::Float(total) => cast(Some(total.value(|whole| whole as f64))),
            Total::Other(total) => Some(total.clone().unwrap_or_else(|| iter::empty::<T>().sum())),
        }
    }

    fn overflowed(&self) -> bool {
        self.value().is_none()
    }

    #[inline]
    fn ignores_order() -> bool {
        !matches!(Self::default().0, Total::Other(_))
    }
}

/// `mean`: the exact sum, rounded, over the count.
#[derive(Clone, Default)]
pub struct Mean {
    total: Exact,
    count: u32,
}

impl Aggregate for Mean {
    type Item = f64;
    type Output = f64;

    fn add(&mut self, item: &f64) {
        self.total.add(*item, 1);
        self.count += 1;
    }

    fn remove(&mut self, item: &f64) -> bool {
        self.total.add(*item, -1);
        self.count -= 1;
        true
    }

    fn value(&self) -> Option<f64> {
        // Dividing before the sum is scaled keeps the mean finite where the sum is not.
        (self.count > 0).then(|| self.total.value(|whole| whole as f64 / f64::from(self.count)))
    }

    fn ignores_order() -> bool {
        true
    }
}

/// What `mean` can average.
#[diagnostic::on_unimplemented(
    message = "`mean` cannot average a `{Self}`",
    label = "not a primitive number",
    note = "divide a `sum` by a `count` instead"
)]
pub trait Number {
    /// The nearest `f64`.
    fn to_f64(self) -> f64;
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);

/// `collect`: the items, oldest first.
pub struct Collect<C: IntoIterator>(Vec<C::Item>);

impl<C: IntoIterator> Default for Collect<C> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<C: IntoIterator<Item: Clone>> Clone for Collect<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C: IntoIterator<Item: Clone + 'static> + FromIterator<C::Item> + 'static> Aggregate for Collect<C> {
    type Item = C::Item;
    type Output = C;

    fn add(&mut self, item: &C::Item) {
        self.0.push(item.clone());
    }

    fn value(&self) -> Option<C> {
        Some(self.0.iter().cloned().collect())
    }

    fn append(&self, value: &mut C) -> Option<bool> {
        let all = (value as &mut dyn Any).downcast_mut::<Vec<C::Item>>()?;
        // All are cloned before any is added, in case that panics.
        let new = self.0[all.len()..].to_vec();
        let has_grown = !new.is_empty();
        all.extend(new);
        Some(has_grown)
    }
}

/// `min` and `max`: the first item, which the matcher has already found to be the best.
#[derive(Clone)]
pub struct First<T>(Option<T>);

impl<T> Default for First<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> Aggregate for First<T> {
    type Item = T;
    type Output = T;

    fn add(&mut self, item: &T) {
        self.0.get_or_insert_with(|| item.clone());
    }

    fn value(&self) -> Option<T> {
        self.0.clone()
    }
}
