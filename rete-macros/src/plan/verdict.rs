//! Has a costly test of one fact remember its verdict, where a test written before it keeps it out of the alpha memory.

use super::{Planner, chain::Context, clause::Pattern, layout::Layout};
use crate::check::{Op, Term, TypeId, hash_of};

/// For how many tests the runtime has room in each fact.
const MOST: usize = 16;

impl Planner<'_> {
    /// Some tests that a join makes of a pattern's fact, as it is to make them.
    pub(super) fn remembering<'t>(
        &mut self,
        tests: impl IntoIterator<Item = &'t Term>,
        &Pattern { id, ty, results, .. }: &Pattern<'_>,
        context: Context<'_>,
    ) -> Vec<Term> {
        let is_costly =
            |test: &Term| context.optimised && results.is_none() && test.steps.iter().eq([&id]) && test.has_call();
        let remembering =
            |test: &Term| match is_costly(test).then(|| self.verdict(ty, &Layout::of(id).place(test))).flatten() {
                Some(number) => Op::Remembered(ty, number).at(test.span, [test.clone(), Op::Hole(id).of([])]),
                None => test.clone(),
            };
        tests.into_iter().map(remembering).collect()
    }

    /// The number of a test among those whose verdicts a type keeps, unless there is no room for it.
    fn verdict(&mut self, ty: TypeId, test: &Term) -> Option<u32> {
        let (known, meaning) = (self.joins.verdicts.entry(ty).or_default(), hash_of(test));
        let number = known.iter().take_while(|&&other| other != meaning).count();
        known.extend((number == known.len() && number < MOST).then_some(meaning));
        (number < MOST).then_some(number as u32)
    }
}
