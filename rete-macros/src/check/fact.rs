//! Resolves the conditions that match one fact, and the goals that go with backward types.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{Member, spanned::Spanned};

use super::{
    model::{Constants, FactVariable, Head, Match, Nested, Outcome, Step, StepKind},
    pattern::{Lowering, Site, equal},
    scope::Scope,
    term::{FieldName, Likeness, Op, StepId, Term, TypeId, constant_value},
};
use crate::{
    names::member_name,
    syntax::{Constant, Expression, FactPattern, Operator, Pattern, Source, Use, path::variant},
};

pub fn fact_term(ty: TypeId, step: StepId, span: Span) -> Term {
    Op::Fact(ty).at(span, [Op::Hole(step).of([])])
}

pub fn input_term(goal: &Term, index: usize, answer: TypeId, member: &Member) -> Term {
    Op::Input(index, answer, FieldName(member.clone())).at(member.span(), [goal.clone()])
}

/// The variant in a path, as a constant of the nameless field.
pub fn variant_constant(path: &syn::Path, is_bare: bool) -> Option<(String, Vec<Constant>)> {
    Some((String::new(), vec![Constant::of_variant(path, is_bare)?]))
}

fn field_constants(pattern: &FactPattern) -> Constants {
    pattern
        .fields
        .known
        .iter()
        .filter_map(|(member, pattern)| Some((member_name(member), pattern.constants()?)))
        .collect()
}

impl Scope<'_> {
    pub fn fact(&mut self, id: StepId, pattern: &FactPattern) -> Match {
        let FactPattern { name, path, fields, guard } = pattern;
        self.types.refuse_parameters(path, self.diagnostics);
        let (ty, variant) = (self.types.named(path), variant(path));
        let (fact, goal) = (fact_term(ty, id, path.span()), self.goal(ty, pattern));
        self.watch(id, ty, pattern);
        if let Some(name) = name {
            self.bind_new(name, fact.clone(), Some(FactVariable { ty, patterns: vec![id], variant: variant.clone() }));
        }
        let mut lowering = Lowering { scope: self, site: Site::Field, tests: Vec::new() };
        let fields = match variant {
            Some(_) => lowering.destructure(path, fields, &fact),
            None => lowering.fields_of_struct(path, fields, &fact),
        };
        let tests = lowering.fields(&fields, guard.as_ref());
        Match {
            ty,
            tests,
            constants: field_constants(pattern).into_iter().chain(variant_constant(path, false)).collect(),
            goal,
        }
    }

    /// The one value that a field's pattern allows, if that is known before the fact is.
    fn wanted(&mut self, pattern: &Pattern) -> Option<Term> {
        match pattern {
            Pattern::Text(text) => Some(constant_value(text)),
            Pattern::Variable(name, inner) => {
                let bound =
                    self.read(&name.to_string(), &Use::Whole, Likeness::Identical).map(|variable| variable.term);
                bound.or_else(|| self.wanted(inner.as_ref()?))
            }
            Pattern::Compare(comparison, value) if comparison.operator == Operator::Equal => {
                Some(self.computed(&value.code))
            }
            _ => pattern.only_value().map(constant_value),
        }
    }

    /// The goal that a pattern on a backward type sets, in the direction with the most inputs that it binds.
    fn goal(&mut self, ty: TypeId, pattern: &FactPattern) -> Option<Head> {
        let mut directions: Vec<(TypeId, Vec<Member>)> =
            self.types.directions(ty).map(|(goal, inputs)| (goal, inputs.to_vec())).collect();
        directions.sort_by_key(|(_, inputs)| usize::MAX - inputs.len());
        for (goal, inputs) in &directions {
            let mut known = Constants::new();
            let mut value = |input: &Member| {
                pattern.fields.known.iter().filter(|(member, _)| member == input).find_map(|(_, pattern)| {
                    let value = self.wanted(pattern)?;
                    // A goal is set for every value of a variable, whatever else the pattern tests.
                    let own = pattern.constants().filter(|_| !matches!(pattern, Pattern::Variable(..)));
                    known.extend(own.map(|own| (member_name(input), own)));
                    Some(value)
                })
            };
            if let Some(values) = inputs.iter().map(&mut value).collect::<Option<Vec<_>>>() {
                let fact =
                    Op::Goal(ty, inputs.iter().cloned().map(FieldName).collect()).at(pattern.path.span(), values);
                return Some(Head { ty: *goal, fact, constants: known, copies: Vec::new() });
            }
        }
        let listed = |inputs: &Vec<Member>| {
            inputs.iter().map(|input| format!("`{}`", member_name(input))).collect::<Vec<_>>().join(" and ")
        };
        let choices: Vec<_> = directions.iter().map(|(_, inputs)| listed(inputs)).collect();
        if !choices.is_empty() {
            let (name, choices) = (&self.types.all[ty].name, choices.join(", or "));
            let help = "help: give it a constant, a variable that is already bound, or `== expression`";
            self.diagnostics.error(
                &pattern.path,
                format!("`{name}` is backward, so this pattern must say which {choices} it asks about\n{help}"),
            );
        }
        None
    }

    /// `need Type { inputs }` is a goal, and the absence of an answer to it.
    pub fn need(&mut self, pattern: &FactPattern, asked: &Source, source: &Source) -> Vec<Step> {
        let answer = self.types.named(&pattern.path);
        let named = || pattern.fields.known.iter().map(|(member, _)| member);
        let directions =
            self.types.directions(answer).filter(|(_, inputs)| named().all(|member| inputs.contains(member)));
        let Some((ty, inputs)) =
            directions.min_by_key(|(_, inputs)| inputs.len()).map(|(ty, inputs)| (ty, inputs.to_vec()))
        else {
            let name = pattern.path.to_token_stream();
            self.diagnostics.error(&pattern.path, format!("`need` takes a backward type and names only its inputs\nhelp: declare `backward {name} {{ .. }};` with these fields"));
            return Vec::new();
        };
        if self.is_nested() || pattern.name.is_some() {
            self.diagnostics.error(&source.tokens, "`need` stands directly in a rule, and has no fact to name");
        }
        self.has_need = true;
        let [id, absence, answered] = [(); 3].map(|()| self.new_step());
        let span = pattern.path.span();
        let goal = fact_term(ty, id, span);
        let values: Vec<Term> =
            inputs.iter().enumerate().map(|(index, member)| input_term(&goal, index, answer, member)).collect();
        let value =
            |member: &Member| values[inputs.iter().position(|input| input == member).unwrap_or_default()].clone();
        let fields: Vec<_> = pattern.fields.known.iter().map(|(member, pattern)| (pattern, value(member))).collect();
        let tests =
            Lowering { scope: self, site: Site::Field, tests: Vec::new() }.fields(&fields, pattern.guard.as_ref());
        let field = |member: &Member| {
            Op::Field(FieldName(member.clone())).at(member.span(), [fact_term(answer, answered, span)])
        };
        let answers =
            inputs.iter().zip(&values).map(|(member, value)| equal(span, field(member), value.clone())).collect();
        self.reads.entry(answered).or_default().fields.extend(inputs.iter().map(member_name));
        let step = |id, kind| Step { id, kind, source: source.clone() };
        let matching = |ty, tests| StepKind::Match(Match { ty, tests, constants: Vec::new(), goal: None });
        let unanswered = Nested {
            outcome: Outcome::Absent,
            branches: vec![vec![step(answered, matching(answer, answers))]],
            inputs: values.into_iter().map(|value| (value, Likeness::Joined)).collect(),
            by: Vec::new(),
        };
        let asked = format!("a goal asks for {}", asked.text);
        let goal = Step { id, kind: matching(ty, tests), source: Source { text: asked, ..source.clone() } };
        vec![goal.tried(), step(absence, StepKind::Nested(unanswered))]
    }
}

impl Lowering<'_, '_> {
    /// The tests of a fact's fields and guard.
    fn fields(mut self, fields: &[(&Pattern, Term)], guard: Option<&Expression>) -> Vec<Term> {
        self.scope.specificity += 1 + u32::from(guard.is_some());
        for (pattern, field) in fields {
            let before = self.tests.len();
            self.pattern(pattern, field);
            self.scope.specificity += u32::from(self.tests.len() > before);
        }
        if let Some(guard) = guard {
            self.guard(guard);
        }
        self.tests
    }
}
