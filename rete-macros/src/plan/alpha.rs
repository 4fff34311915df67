//! Plans an alpha memory: the facts of one type that pass the tests which need no other fact.

use super::{Alpha, AlphaId, Entrance, Planner, caption, chain::Context, clause::Pattern, layout::Layout};
use crate::{
    check::{FieldName, Op, Part, Reads, Shape, Term, hash_of},
    names::member_name,
};

/// The fields that these tests look at, if they reach the fact through its fields alone.
pub fn tested_fields(tests: &[&[Term]]) -> Option<Reads> {
    let mut tested = Reads::default();
    let mut takes_whole_fact = |term: &Term| match &term.op {
        _ if !term.args.iter().any(Term::is_fact) => false,
        Op::Field(FieldName(field)) | Op::Part(Part::Field(_, field)) => {
            tested.fields.insert(member_name(field));
            false
        }
        op => !matches!(op, Op::Fits(Shape::Struct(..))),
    };
    (!tests.iter().copied().flatten().any(|test| test.any(&mut takes_whole_fact))).then_some(tested)
}

impl Planner<'_> {
    /// The alpha memory of a pattern, which from now on retests what this pattern shows to code.
    pub(super) fn alpha(&mut self, pattern: &Pattern<'_>, context: Context<'_>) -> AlphaId {
        if let Some(results) = pattern.results {
            return results;
        }
        let (Pattern { id, ty, .. }, tests) = (pattern, pattern.alpha.concat());
        let (layout, reads) = (Layout::of(*id), context.body.reads.get(id).cloned().unwrap_or_default());
        let (test, next) = (self.leaves.test(&tests, &layout), self.joins.alphas.len() as AlphaId);
        // A key is computed when a fact enters the memory, which must not happen for a disabled rule.
        let keys = Vec::from_iter(pattern.search.keys.iter().map(|key| layout.place(&key.own)));
        let computed = Some(keys).filter(|keys| keys.iter().any(Term::has_code));
        let is_inferable = self.inferable.contains(ty);
        let infers = is_inferable && context.infers;
        let owner = (!context.optimised).then_some(context.class);
        let meaning = hash_of(&(ty, test, &reads, computed, infers, owner, &pattern.barred_by));
        let (alpha, may_be_barred) = (*self.known.alphas.entry(meaning).or_insert(next), !pattern.barred_by.is_empty());
        if alpha == next {
            // To make plain tests again costs less than to tell when there is no need. A barred fact comes back
            // by them once it has changed.
            let tested = tested_fields(&[&tests])
                .filter(|_| tests.iter().any(Term::has_code) && !may_be_barred)
                .map_or_else(|| reads.clone(), |tested| reads.within(&tested));
            let constants =
                Vec::from_iter(pattern.alpha[0].iter().filter(|_| context.optimised).map(|test| layout.place(test)));
            self.entrances[*ty].push(Entrance::new(alpha, &constants, constants.len() < tests.len()));
            let caption =
                if self.model.types.is_hidden(*ty) { pattern.text.clone() } else { caption::of_terms(&tests, ", ") };
            let (ty, bit, reads) = (*ty, self.entrances[*ty].len() - 1, reads.clone());
            self.joins.alphas.push(Alpha {
                ty,
                bit,
                test,
                reads,
                tested,
                is_inferable,
                infers,
                may_be_barred,
                caption,
                ..Alpha::default()
            });
        }
        if let Some(exposed) = context.body.exposed.get(id) {
            self.joins.alphas[alpha as usize].retested.extend(&reads.within(exposed));
        }
        alpha
    }
}
