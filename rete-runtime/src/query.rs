//! What queries are given. The token network answers one with a network of its own, which is then dropped.

use crate::{
    Error,
    aggregate::Values,
    fact::Proposals,
    matcher::{Facts, Matcher, Obstacle, Stop},
    memory::Memory,
    network::{ANSWER, Code, Cycle, Network, Wanted},
    plan::Leaf,
    program::Program,
};

/// Settled memory, which any number of threads can ask.
pub struct Reader<'a, M: Memory> {
    /// The facts.
    pub memory: &'a M,
    /// The indexes.
    pub matcher: &'a M::Matcher,
}

impl<M: Memory> Clone for Reader<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Memory> Copy for Reader<'_, M> {}

/// A query's generated functions: leaf, values, network, `left`, `right`.
type QueryLeaves<'a, V> = &'a dyn Fn(Leaf, &mut V, &Network, u32, u32) -> u64;

/// Takes one match of a query: values, network, row.
type Answer<'a, V> = &'a mut dyn FnMut(&V, &Network, u32);

struct Asking<'a, V> {
    leaves: QueryLeaves<'a, V>,
    answer: Answer<'a, V>,
    values: V,
}

impl<V: Values> Code for Asking<'_, V> {
    fn call(&mut self, leaf: Leaf, network: &Network, left: u32, right: u32) -> u64 {
        if leaf == ANSWER {
            (self.answer)(&self.values, network, left);
            return 0;
        }
        (self.leaves)(leaf, &mut self.values, network, left, right)
    }

    fn values(&mut self) -> &mut dyn Values {
        &mut self.values
    }

    fn proposals(&mut self, _: u32) -> &mut dyn Proposals {
        unreachable!("a query infers nothing");
    }

    fn digest(&self, _: u32, _: u32) -> u64 {
        unreachable!("a query remembers no match");
    }

    fn discard(&mut self, _: u32, _: u32) {
        unreachable!("a query infers nothing");
    }
}

impl<M: Memory> Reader<'_, M> {
    /// Checks how many answers the query at a place among the rules has so far.
    ///
    /// # Panics
    /// If they are more than the limit on memory allows.
    #[inline]
    pub fn allow(self, query: u32, answers: usize) {
        let limit = self.matcher.limit();
        assert!(answers <= limit, "{}", Error::stopped(self.matcher.plan(), Stop::new(Obstacle::Memory(limit), query)));
    }
}

impl<M: Memory<Matcher = Network>> Reader<'_, M> {
    /// Gives the wanted rows to `answer`.
    ///
    /// # Panics
    /// If a sum overflows, as `Iterator::sum` does, or there are more matches than the limit on memory allows.
    pub fn ask<'a>(
        self,
        query: &'static Program,
        wanted: Wanted,
        leaves: QueryLeaves<'a, M::Values>,
        answer: Answer<'a, M::Values>,
    ) {
        let mut network = self.matcher.for_query(query);
        let mut code = Asking { leaves, answer, values: M::Values::default() };
        if let Err(stop) = (Cycle { network: &mut network, code: &mut code, outer: Some(self.matcher) }).answer(wanted)
        {
            panic!("{}", Error::stopped(query.plan, network.blame(&stop)));
        }
    }
}
