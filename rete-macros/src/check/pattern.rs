//! Lowers patterns and guards to tests on terms.

use proc_macro2::{Ident, Span};
use syn::{LitStr, Member, Path, spanned::Spanned};

use super::{
    scope::{Fence, Scope},
    shape::{Part, Sequence, Shape},
    term::{FieldName, Likeness, Op, StepId, Term, constant_value},
};
use crate::{
    syntax::{
        Comparison, Constant, Elements, Expression, Fields, Form, Known, Operator, Pattern, Use, path::as_pattern,
    },
    tokens::first_span,
};

/// Where a pattern stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Field,
    /// In the `let` with this number, where a known name is a mistake.
    Let(StepId),
    For(StepId),
}

/// The tests that a pattern has made so far.
pub struct Lowering<'s, 'a> {
    pub scope: &'s mut Scope<'a>,
    pub site: Site,
    pub tests: Vec<Term>,
}

pub fn compare(Comparison { operator, span }: Comparison, left: Term, right: Term) -> Term {
    let sides = if left.is_loose() || right.is_loose() { [left.peeled(), right.peeled()] } else { [left, right] };
    Op::Compare(operator).at(span, sides)
}

pub fn equal(span: Span, left: Term, right: Term) -> Term {
    compare(Comparison { operator: Operator::Equal, span }, left, right)
}

fn likeness(comparison: Comparison) -> Likeness {
    if comparison.operator == Operator::Equal { Likeness::Joined } else { Likeness::Identical }
}

impl Lowering<'_, '_> {
    pub fn pattern(&mut self, pattern: &Pattern, value: &Term) {
        match pattern {
            Pattern::Ignored => {}
            Pattern::Variable(name, inner) => {
                if let Some(inner) = inner {
                    self.pattern(inner, value);
                }
                self.variable(name, value);
            }
            Pattern::Compare(comparison, other) => self.comparison(*comparison, value, other),
            Pattern::Constant(constant) => self.constant(constant, value),
            Pattern::Text(text) => {
                self.scope.expose(value);
                self.tests.push(Op::IsText(text.value()).at(text.span(), [value.clone()]));
            }
            Pattern::Or(alternatives) => self.alternatives(alternatives, value),
            Pattern::Struct(path, fields) => {
                for (pattern, field) in self.destructure(path, fields, value) {
                    self.pattern(pattern, &field);
                }
            }
            Pattern::Tuple(span, elements) => self.elements(elements, false, *span, value),
            Pattern::Slice(span, elements) => {
                self.scope.expose(value);
                self.elements(elements, true, *span, &Op::Slice.at(*span, [value.clone()]))
            }
            Pattern::Bytes(bytes) => {
                self.fits(Shape::Bytes(bytes.clone()), bytes.span(), &Op::Slice.at(bytes.span(), [value.clone()]));
            }
        }
    }

    fn constant(&mut self, constant: &Constant, value: &Term) {
        self.tests.push(Op::IsConstant(constant.clone()).at(first_span(&constant.tokens), [value.clone()]));
    }

    fn variable(&mut self, name: &Ident, value: &Term) {
        let term = match self.site {
            Site::Field => value.clone(),
            Site::Let(step) | Site::For(step) => Op::After(step).of([value.clone()]),
        };
        if matches!(self.site, Site::Let(_)) {
            return self.scope.bind_new(name, term, None);
        }
        match self.scope.read(&name.to_string(), &Use::Whole, Likeness::Joined) {
            Some(earlier) => self.tests.push(equal(name.span(), value.clone(), earlier.term)),
            None => self.scope.bind(name, term, None, Vec::new()),
        }
    }

    fn comparison(&mut self, comparison: Comparison, value: &Term, other: &Expression) {
        let other = match &other.form {
            Form::Constant(constant @ Constant { known: Known::Integer(_), .. })
                if comparison.operator == Operator::Equal =>
            {
                return self.constant(constant, value);
            }
            Form::Constant(Constant { known: Known::Text(text), .. }) => {
                constant_value(LitStr::new(text, other.code.span)).peeled()
            }
            Form::Constant(constant) => constant_value(&constant.tokens).peeled(),
            _ => self.scope.value(other, likeness(comparison)),
        };
        self.tests.push(compare(comparison, value.clone(), other));
    }

    fn fits(&mut self, shape: Shape, span: Span, value: &Term) {
        self.tests.push(Op::Fits(shape).at(span, [value.clone()]));
    }

    fn part(&self, part: Part, span: Span, value: &Term) -> Term {
        let part = Op::Part(part).at(span, [value.clone()]);
        if self.site == Site::Field { part } else { part.peeled() }
    }

    /// Tests that a value is this struct or variant, and gives each field's pattern with the field.
    pub fn destructure<'p>(&mut self, path: &Path, fields: &'p Fields, value: &Term) -> Vec<(&'p Pattern, Term)> {
        let (path, span) = (as_pattern(path), path.span());
        let mut members: Vec<Member> = Vec::new();
        for (member, _) in &fields.known {
            members.extend(Some(member.clone()).filter(|member| !members.contains(member)));
        }
        self.fits(Shape::Struct(path.clone(), members), span, value);
        Part::of_fields(&path, fields).map(|(pattern, part)| (pattern, self.part(part, span, value))).collect()
    }

    /// Gives each field's pattern with the field, for a fact that is a struct.
    pub fn fields_of_struct<'p>(&mut self, path: &Path, fields: &'p Fields, fact: &Term) -> Vec<(&'p Pattern, Term)> {
        // A field that nothing looks at must still exist.
        let is_ignored = |pattern: &Pattern| match pattern {
            Pattern::Variable(name, None) => name.to_string().starts_with('_'),
            _ => matches!(pattern, Pattern::Ignored),
        };
        if !fields.last.is_empty() {
            return self.destructure(path, fields, fact);
        }
        if fields.known.iter().any(|(_, pattern)| is_ignored(pattern)) {
            self.destructure(path, fields, fact);
        }
        let field = |member: &Member| Op::Field(FieldName(member.clone())).at(member.span(), [fact.clone()]);
        fields.known.iter().map(|(member, pattern)| (pattern, field(member))).collect()
    }

    fn elements(&mut self, elements: &Elements, is_slice: bool, span: Span, value: &Term) {
        let rest = elements
            .rest
            .as_ref()
            .map(|name| name.clone().map_or(Pattern::Ignored, |name| Pattern::Variable(name, None)));
        let all: Vec<&Pattern> = elements.first.iter().chain(&rest).chain(&elements.last).collect();
        let sequence = Sequence::of(elements, is_slice);
        self.fits(Shape::Sequence(sequence), span, value);
        for (index, pattern) in all.iter().enumerate().filter(|(_, pattern)| !matches!(pattern, Pattern::Ignored)) {
            let element = self.part(Part::Element(sequence, index), span, value);
            self.pattern(pattern, &element);
        }
    }

    fn alternatives(&mut self, alternatives: &[Pattern], value: &Term) {
        let site = self.site;
        let lower = |alternative| {
            let (mut tests, frame) = self.scope.nested(|scope| {
                let mut lowering = Lowering { scope, site, tests: Vec::new() };
                lowering.pattern(alternative, value);
                lowering.tests
            });
            (if tests.len() == 1 { tests.remove(0) } else { Op::All.of(tests) }, frame.bound)
        };
        let (tests, bound): (Vec<Term>, Vec<Vec<usize>>) = alternatives.iter().map(lower).unzip();
        for (name, slots) in self.scope.common(&bound, Fence::Alternative) {
            let choices = tests
                .iter()
                .zip(&slots)
                .flat_map(|(test, &slot)| [test.clone(), self.scope.variable(slot).term.clone()]);
            let choice = Op::Choose.at(name.span(), choices.collect::<Vec<_>>());
            self.scope.bind(&name, if site == Site::Field { choice } else { choice.peeled() }, None, slots);
        }
        self.tests.push(Op::Any.of(tests));
    }

    /// Adds the tests of an `if`: one for each side of an `&&`.
    pub fn guard(&mut self, guard: &Expression) {
        match &guard.form {
            Form::And(parts) => parts.iter().for_each(|part| self.guard(part)),
            Form::Compare(comparison, sides) if sides.iter().all(|side| self.scope.has_variables(side)) => {
                let [left, right] = [&sides[0], &sides[1]].map(|side| self.scope.value(side, likeness(*comparison)));
                self.tests.push(compare(*comparison, left, right));
            }
            _ => self.tests.push(self.scope.code(&guard.code, None)),
        }
    }
}

impl Scope<'_> {
    /// The names bound in every one of these lists of slots, each with its slot in each. The rest stay behind `fence`.
    pub fn common(&mut self, lists: &[Vec<usize>], fence: Fence) -> Vec<(Ident, Vec<usize>)> {
        let names = lists[0].iter().map(|&slot| self.variable(slot).name.clone());
        let slots = |name: &Ident| {
            lists
                .iter()
                .map(|list| list.iter().copied().find(|&slot| self.variable(slot).name == *name))
                .collect::<Option<_>>()
        };
        let common: Vec<(Ident, Vec<usize>)> =
            names.filter_map(|name| slots(&name).map(|slots| (name, slots))).collect();
        for slot in lists.iter().flatten().filter(|slot| !common.iter().any(|(_, slots)| slots.contains(slot))) {
            self.fence_slot(*slot, fence);
        }
        common
    }
}
