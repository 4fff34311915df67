//! Numbers the generated functions, and shares those that mean the same.

use std::collections::HashMap;

use super::{Leaf, LeafId, layout::Layout, mirrored};
use crate::check::{Likeness, Rank, Term, hash_of};

#[derive(Default)]
pub struct Leaves {
    /// Those that only read, each with the first rule that uses it.
    pub readers: Vec<(Leaf, u32)>,
    /// Those that store something, or visit a key.
    pub writers: Vec<(Leaf, u32)>,
    /// The rule that is being planned.
    pub rule: u32,
    known: HashMap<u64, LeafId>,
}

impl Leaves {
    pub fn leaf(&mut self, leaf: Leaf) -> LeafId {
        let writes = matches!(
            leaf,
            Leaf::Elements(_)
                | Leaf::Key(_)
                | Leaf::UniqueKey
                | Leaf::Digest(_)
                | Leaf::Contribution { .. }
                | Leaf::Head(..)
        );
        let all = if writes { &mut self.writers } else { &mut self.readers };
        *self.known.entry(hash_of(&leaf)).or_insert_with(|| {
            all.push((leaf, self.rule));
            all.len() as LeafId - 1
        })
    }

    /// The leaf for these tests, unless there are none.
    pub fn test<'t>(&mut self, tests: impl IntoIterator<Item = &'t Term>, layout: &Layout) -> Option<LeafId> {
        Leaf::test(tests, layout).map(|leaf| self.leaf(leaf))
    }
}

impl Leaf {
    pub(super) fn test<'t>(tests: impl IntoIterator<Item = &'t Term>, layout: &Layout) -> Option<Self> {
        let tests = Vec::from_iter(tests.into_iter().map(|test| layout.place(test)));
        (!tests.is_empty()).then_some(Self::Test(tests))
    }

    /// Groups rows by these values.
    pub(super) fn key(values: &[Term], layout: &Layout) -> Self {
        Self::Key(values.iter().map(|value| (layout.place(value), Likeness::Equal)).collect())
    }

    /// Orders two rows, the better being the less.
    pub(super) fn rank(Rank { value, highest }: &Rank, layout: &Layout) -> Self {
        let (first, second) = (layout.place(value), mirrored(&layout.place(value)));
        Self::Rank(if *highest { [second, first] } else { [first, second] })
    }
}
