//! Finds the windows that hold a value.

use alloc::vec;
use core::mem;

use super::{Entry, NONE, Pool};
use crate::hash::stir;

/// A treap of windows, in the order of their starts. Like a view, it drops an entry when it meets it out of date.
///
/// A subtree may know which of its windows reaches furthest. That is found only once a value has passed all their
/// starts, since an end must not be computed ahead of its start.
#[derive(Clone)]
pub struct Intervals {
    nodes: Pool<Node>,
    root: u32,
}

#[derive(Clone, Copy)]
struct Node {
    entry: Entry,
    /// The earlier, and the later.
    children: [u32; 2],
    furthest: Option<Entry>,
}

/// A value, as the windows see it.
pub struct Stab<'a> {
    pub is_current: &'a dyn Fn(Entry) -> bool,
    /// Whether it has passed a window's start.
    pub has_begun: &'a dyn Fn(Entry) -> bool,
    /// Whether it has not passed its end.
    pub reaches: &'a dyn Fn(Entry) -> bool,
    /// Whether one window ends later than another.
    pub outlasts: &'a dyn Fn(Entry, Entry) -> bool,
    /// What chooses whether the earlier windows of a subtree are tried first, unless they always are.
    pub dice: Option<u64>,
}

impl Default for Intervals {
    fn default() -> Self {
        Self { nodes: Pool::default(), root: NONE }
    }
}

fn priority(node: u32) -> u64 {
    stir(0, node.into())
}

impl Intervals {
    pub fn bytes(&self) -> usize {
        self.nodes.bytes()
    }

    /// The bytes that it would ask for at once, to add so many windows.
    pub fn growth(&self, more: usize) -> usize {
        if self.nodes.has_room(more) { 0 } else { 2 * self.bytes() }
    }

    /// One tree of two, all of the first before all of the second.
    fn merge(&mut self, a: u32, b: u32) -> u32 {
        if a == NONE || b == NONE {
            return a.min(b);
        }
        let (top, side, (a, b)) = match priority(a) > priority(b) {
            true => (a, 1, (self.nodes[a].children[1], b)),
            false => (b, 0, (a, self.nodes[b].children[0])),
        };
        self.nodes[top].children[side] = self.merge(a, b);
        self.nodes[top].furthest = None;
        top
    }

    /// The top of a subtree, once that is up to date.
    fn prune(&mut self, mut top: u32, is_current: &dyn Fn(Entry) -> bool) -> u32 {
        while let Some(&Node { children: [a, b], .. }) = self.nodes.get(top).filter(|node| !is_current(node.entry)) {
            self.nodes.free(top);
            top = self.merge(a, b);
        }
        top
    }

    fn child(&mut self, parent: u32, side: usize, is_current: &dyn Fn(Entry) -> bool) -> u32 {
        self.nodes[parent].children[side] = self.prune(self.nodes[parent].children[side], is_current);
        self.nodes[parent].children[side]
    }

    /// The windows that are earlier, and the others.
    fn split(&mut self, top: u32, is_current: &dyn Fn(Entry) -> bool, is_earlier: &dyn Fn(Entry) -> bool) -> [u32; 2] {
        let top = self.prune(top, is_current);
        let Some(node) = self.nodes.get(top) else { return [NONE; 2] };
        let side = usize::from(is_earlier(node.entry));
        let mut halves = self.split(node.children[side], is_current, is_earlier);
        self.nodes[top].children[side] = mem::replace(&mut halves[1 - side], top);
        self.nodes[top].furthest = None;
        halves
    }

    pub fn insert(&mut self, entry: Entry, is_current: &dyn Fn(Entry) -> bool, is_earlier: &dyn Fn(Entry) -> bool) {
        let [earlier, later] = self.split(self.root, is_current, is_earlier);
        let new = self.nodes.add(Node { entry, children: [NONE; 2], furthest: None });
        let earlier = self.merge(earlier, new);
        self.root = self.merge(earlier, later);
    }

    /// Drops all that are out of date, and gives how many stay.
    pub fn purge(&mut self, is_current: &dyn Fn(Entry) -> bool) -> usize {
        self.root = self.prune(self.root, is_current);
        let mut open = vec![self.root];
        while let Some(node) = open.pop() {
            open.extend((0..2).filter(|_| node != NONE).map(|side| self.child(node, side, is_current)));
        }
        self.nodes.len()
    }

    /// Offers the windows that hold a value until one is wanted, and gives that.
    pub fn stab(&mut self, value: &Stab<'_>, is_wanted: &mut dyn FnMut(Entry) -> bool) -> Option<Entry> {
        self.root = self.prune(self.root, value.is_current);
        let mut node = self.root;
        loop {
            let has_begun = (value.has_begun)(self.nodes.get(node)?.entry);
            if has_begun && let Some(found) = self.find_open(node, 0, value, is_wanted) {
                return Some(found);
            }
            node = self.child(node, has_begun.into(), value.is_current);
        }
    }

    /// Offers a window and those on its earlier side, or on both, all of which have begun, if they have not ended.
    fn find_open(
        &mut self,
        node: u32,
        last_side: usize,
        value: &Stab<'_>,
        is_wanted: &mut dyn FnMut(Entry) -> bool,
    ) -> Option<Entry> {
        Some(self.nodes[node].entry).filter(|&own| (value.reaches)(own) && is_wanted(own)).or_else(|| {
            let first = value.dice.map_or(0, |dice| (stir(dice, node.into()) >> 63) as usize & last_side);
            (0..=last_side).find_map(|side| {
                let child = self.child(node, side ^ first, value.is_current);
                let is_open = child != NONE && (value.reaches)(self.furthest(child, value));
                is_open.then(|| self.find_open(child, 1, value, is_wanted))?
            })
        })
    }

    fn furthest(&mut self, node: u32, value: &Stab<'_>) -> Entry {
        self.nodes[node].furthest.filter(|&known| (value.is_current)(known)).unwrap_or_else(|| {
            let mut furthest = self.nodes[node].entry;
            for side in 0..2 {
                let child = self.child(node, side, value.is_current);
                let theirs = (child != NONE).then(|| self.furthest(child, value));
                furthest = theirs.filter(|&theirs| (value.outlasts)(theirs, furthest)).unwrap_or(furthest);
            }
            *self.nodes[node].furthest.insert(furthest)
        })
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;
    use core::cell::Cell;

    use super::*;

    #[test]
    fn a_wide_window_among_narrow_ones_is_found_in_few_steps() {
        let end = |window: Entry| if window.id == 3 { 5000 } else { window.id + 2 };
        let (mut windows, is_current, steps) = (Intervals::default(), |window: Entry| window.id != 899, Cell::new(0));
        for id in (0..1000).map(|n| n * 7 % 1000) {
            windows.insert(Entry { id, ..Entry::default() }, &|_| true, &|other| other.id < id);
        }
        let reaches = |window| steps.replace(steps.get() + 1) < 1000 && end(window) >= 900;
        let has_begun = |window: Entry| window.id <= 900;
        for dice in [None, Some(1), Some(2)] {
            let outlasts = &|a, b| end(a) > end(b);
            let value = Stab { is_current: &is_current, has_begun: &has_begun, reaches: &reaches, outlasts, dice };
            let mut found = Vec::new();
            windows.stab(&value, &mut |window| {
                found.push(window.id);
                false
            });
            found.sort_unstable();
            assert_eq!(found, [3, 898, 900]);
            assert!(steps.take() < 100);
        }
        assert_eq!(windows.purge(&is_current), 999);
    }
}
