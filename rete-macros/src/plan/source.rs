//! Plans a source: the facts of one type that pass the tests which need no other fact.

use super::{
    Planner, caption,
    chain::{Layout, right},
    context::Context,
    route::Entrance,
    table::{Kind, NodeId},
};
use crate::{
    check::{FieldName, Match, Op, Part, Reads, Shape, Step, Term},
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
    pub(super) fn source(&mut self, pattern: &Match, step: &Step, tests: &[&[Term]], context: Context<'_>) -> NodeId {
        let mut layout = Layout::default();
        layout.set(step.id, right());
        let reads = context.reads.get(&step.id).cloned().unwrap_or_default();
        let tested = tested_fields(tests).filter(|_| self.optimised);
        let tested = tested.map_or_else(|| reads.clone(), |tested| reads.within(&tested));
        let exposed = context.exposed.get(&step.id).map(|exposed| reads.within(exposed)).unwrap_or_default();
        let source = Kind::Source {
            ty: pattern.ty,
            test: self.main.test(tests, &layout),
            reads,
            tested: tested.clone(),
            retested: Reads::default(),
            infers: context.infers && self.inferable.contains(&pattern.ty),
        };
        let (next, node) = (self.main.next_id(), self.main.node_of_class((), source, None));
        if let Kind::Source { retested, .. } = &mut self.main.network.nodes[node as usize].kind {
            retested.extend(&exposed);
        }
        let is_goal = self.model.types.is_goal(pattern.ty);
        self.main.caption(node, || match is_goal {
            true => caption::of_steps(&[step]),
            false => caption::of_terms(tests.iter().copied().flatten(), ", "),
        });
        if node == next {
            let constants = if self.optimised { tests[0] } else { &[] };
            let has_more = constants.len() < tests.iter().map(|tests| tests.len()).sum();
            let constants: Vec<Term> = constants.iter().map(|test| layout.place(test)).collect();
            self.entrances[pattern.ty].push(Entrance::new(node, tested, &constants, has_more));
        }
        node
    }
}
