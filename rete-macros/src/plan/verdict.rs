//! Has a costly test of one fact remember its verdict, where a test written before it keeps it out of the alpha memory.

use super::{Planner, chain::Context, clause::Pattern, layout::Layout};
use crate::check::{Op, Term, hash_of};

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
        let is_costly = |test: &Term| {
            test.steps.iter().eq([&id])
                && test.any(&mut |part| matches!(&part.op, Op::Code(code, ..) if code.has_call()))
        };
        let remembering = |test: &Term| {
            if !context.optimised || results.is_some() || !is_costly(test) {
                return test.clone();
            }
            let (known, meaning) = (self.joins.verdicts.entry(ty).or_default(), hash_of(&Layout::of(id).place(test)));
            let number = known.iter().take_while(|&&other| other != meaning).count();
            known.extend((number == known.len() && number < MOST).then_some(meaning));
            let remembered = Op::Remembered(ty, number as u32).at(test.span, [test.clone(), Op::Hole(id).of([])]);
            if number < MOST { remembered } else { test.clone() }
        };
        tests.into_iter().map(remembering).collect()
    }
}
