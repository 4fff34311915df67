//! The elements of a `for`.
//!
//! An element may borrow from a fact, so a match cannot keep it. It keeps an [`Element`], by which it finds the value
//! again each time that the expression is evaluated, in whatever order the elements then come.

mod text;
mod walk;

use alloc::vec::Vec;
use core::cmp::Ordering;

use smallvec::SmallVec;

pub use self::{text::*, walk::*};
use crate::hash::stir;

/// What a match keeps of one element.
#[derive(Clone, Copy)]
pub struct Element {
    /// Its place in the order of firing.
    pub(crate) position: u32,
    /// Where the iterator had it, unless that could mistake it for another with its hash.
    index: Option<u32>,
    /// If it is a piece of a text, its length. `index` is then where it begins in that.
    length: Option<u32>,
    hash: u64,
    /// How many elements with its hash come before it.
    count: u32,
}

impl Element {
    /// The columns that it takes in a row.
    pub(crate) const WIDTH: usize = 6;

    /// Stands for its value, and for which of the equal ones it is.
    #[inline]
    #[must_use]
    pub fn identity(self) -> u64 {
        stir(self.hash, self.count.into())
    }

    /// Its columns in a row.
    #[inline]
    #[must_use]
    pub fn to_words(self) -> [u32; Self::WIDTH] {
        let [index, length] = [self.index, self.length].map(|own| own.map_or(0, |own| own + 1));
        [self.position, index, length, self.hash as u32, (self.hash >> 32) as u32, self.count]
    }

    /// The element whose columns these begin with.
    #[inline]
    #[must_use]
    pub fn at(columns: &[u32]) -> Self {
        let [position, index, length, low, high, count] = core::array::from_fn(|at| columns[at]);
        Self {
            position,
            index: index.checked_sub(1),
            length: length.checked_sub(1),
            hash: u64::from(high) << 32 | u64::from(low),
            count,
        }
    }
}

/// One evaluation of the expression of a `for`, with all that the type of its elements allows.
pub struct Elements<I, T, H, C> {
    items: I,
    whole: T,
    order: WalkOrder,
    hash: H,
    compare: C,
}

impl<I: Iterator, T: Whole<I::Item>, H: Fn(&I::Item) -> u64, C: Fn(&I::Item, &I::Item) -> Ordering>
    Elements<I, T, H, C>
{
    /// `hash` is the same for equal elements. `compare` is a repeatable order, in which any two may tie.
    #[inline(always)]
    pub fn new<W: Walk>(items: I, whole: T, _: W, hash: H, compare: C) -> Self {
        Self { items, whole, order: W::ORDER, hash, compare }
    }

    /// Lists the elements in their order of firing, and gives how many there are. It stops once they are more than
    /// `limit`, in case they never end, or than there is memory for.
    pub fn list(mut self, limit: usize, elements: &mut Vec<Element>) -> u64 {
        let limit = limit.min(u32::MAX as usize - 1);
        elements.clear();
        if self.items.size_hint().0 > limit {
            return u64::MAX;
        }
        let mut items = SmallVec::<[I::Item; 8]>::new();
        let keep = |item| items.len() < limit && items.try_reserve(1).map(|()| items.push(item)).is_ok();
        if !self.items.all(keep) || elements.try_reserve(items.len()).is_err() {
            return u64::MAX;
        }
        let element =
            |(item, at)| Element { position: at, index: Some(at), length: None, hash: (self.hash)(item), count: 0 };
        elements.extend(items.iter().zip(0..).map(element));
        arrange(elements, self.order, &|a, b| {
            self.order.break_tie(|| (self.compare)(&items[a as usize], &items[b as usize]))
        });
        for (element, item) in elements.iter_mut().zip(&items) {
            if let Some(place) = self.whole.place_of(item).filter(|place| place.end < u32::MAX as usize) {
                (element.index, element.length) = (Some(place.start as u32), Some(place.len() as u32));
            }
        }
        elements.len() as u64
    }

    /// The value of an element. The first call looks where it was. If that gives nothing, a second, on a new
    /// evaluation and with `search` set, looks at all.
    ///
    /// `is_stored` says that the expression only names a collection, which gives the same order each time.
    #[inline]
    pub fn get(mut self, element: Element, is_stored: bool, search: bool) -> Option<I::Item> {
        if search {
            return self.search(element);
        }
        if let Some((start, length)) = element.index.zip(element.length) {
            // A text that is computed anew may have its pieces in another order.
            let piece = self.whole.piece(start as usize..(start + length) as usize);
            return piece.filter(|piece| (self.hash)(piece) == element.hash);
        }
        let is_certain = is_stored && self.order == WalkOrder::Fixed;
        self.items.nth(element.index? as usize).filter(|item| is_certain || (self.hash)(item) == element.hash)
    }

    #[inline(never)]
    fn search(self, element: Element) -> Option<I::Item> {
        let (mut alike, mut in_place) = (Vec::new(), None);
        for (item, position) in self.items.zip(0..) {
            if (self.hash)(&item) == element.hash {
                alike.push(item);
            } else if position == element.position && self.order == WalkOrder::Fixed {
                // Its hash may come from a `Debug` that prints an address.
                in_place = Some(item);
            }
        }
        let compare = |a: usize, b: usize| self.order.break_tie(|| (self.compare)(&alike[a], &alike[b]));
        nth_in_order(alike.len(), element.count as usize, &compare).map(|at| alike.swap_remove(at)).or(in_place)
    }
}

/// Which of `count` items a stable sort puts at `place`. It takes indexes, so that all `for`s share one sort.
fn nth_in_order(count: usize, place: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Option<usize> {
    let mut indexes = Vec::from_iter(0..count);
    indexes.sort_by(|&a, &b| compare(a, b));
    indexes.get(place).copied()
}

/// Counts the elements that share a hash, and sorts those of a hash collection. `compare` takes their positions.
fn arrange(elements: &mut [Element], order: WalkOrder, compare: &dyn Fn(u32, u32) -> Ordering) {
    let repeats = |at: usize| elements[..at].iter().any(|earlier| earlier.hash == elements[at].hash);
    if order != WalkOrder::Hashed && elements.len() <= 16 && !(1..elements.len()).any(repeats) {
        return;
    }
    elements.sort_unstable_by(|a, b| {
        a.hash.cmp(&b.hash).then_with(|| compare(a.position, b.position)).then(a.position.cmp(&b.position))
    });
    for alike in elements.chunk_by_mut(|a, b| a.hash == b.hash).filter(|alike| alike.len() > 1) {
        let are_equal = compare(alike[0].position, alike[alike.len() - 1].position).is_eq();
        for (element, count) in alike.iter_mut().zip(0..) {
            (element.count, element.index) = (count, element.index.filter(|_| are_equal));
        }
    }
    if order == WalkOrder::Hashed {
        elements.sort_by(|a, b| compare(a.position, b.position));
        elements.iter_mut().zip(0..).for_each(|(element, position)| element.position = position);
    } else {
        elements.sort_unstable_by_key(|element| element.position);
    }
}
