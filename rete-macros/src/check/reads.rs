//! What a pattern reads of its fact: whole fields, and the fields within those that it names.

use std::collections::BTreeSet;

use proc_macro2::Span;
use syn::{Member, Path, spanned::Spanned};

use super::{
    scope::Scope,
    shape::{Part, Sequence, Shape},
    term::{StepId, Term, TypeId},
};
use crate::{
    names::{member_name, text},
    syntax::{
        Constant, FactPattern, Known, Pattern,
        path::{as_pattern, variant},
    },
};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Reads {
    pub everything: bool,
    pub fields: BTreeSet<String>,
    /// Nested fields: the field that each lies in, and its number among its type's.
    pub nested: BTreeSet<(String, usize)>,
}

/// A place within a field of a fact.
#[derive(Clone)]
pub struct NestedField {
    /// The fact's variant, if it is an enum.
    pub variant: Option<Path>,
    pub member: Member,
    /// The way from the field to the place, with where each part is written.
    pub parts: Vec<(Part, Span)>,
    pub watched: Watched,
}

/// What is watched of a place.
#[derive(Clone)]
pub enum Watched {
    Value,
    /// Only whether it has this shape.
    Shape(Shape, Span),
    /// Only whether it is this variant.
    Variant(Constant),
}

impl Reads {
    /// Whether it reads any of a field.
    pub fn touches(&self, field: &str) -> bool {
        self.everything || self.fields.contains(field) || self.nested.iter().any(|(own, _)| own == field)
    }

    pub fn extend(&mut self, other: &Self) {
        self.everything |= other.everything;
        self.fields.extend(other.fields.iter().cloned());
        self.nested.extend(other.nested.iter().cloned());
    }

    /// What it reads of the fields of `other`.
    pub fn within(&self, other: &Self) -> Self {
        if other.everything {
            return self.clone();
        }
        let fields = other.fields.iter().filter(|&field| self.everything || self.fields.contains(field));
        let nested = self.nested.iter().filter(|(field, _)| other.fields.contains(field));
        Self { everything: false, fields: fields.cloned().collect(), nested: nested.cloned().collect() }
    }
}

fn last_name(path: &Path) -> String {
    path.segments.last().map(|last| text(&last.ident)).unwrap_or_default()
}

impl NestedField {
    /// What snapshots call it, such as `site.Some.0.Site.city`.
    pub fn name(&self) -> String {
        let parts = self.parts.iter().map(|(part, _)| match part {
            Part::Field(path, member) => format!("{}.{}", last_name(path), member_name(member)),
            Part::FromEnd(path, after) => format!("{}.-{}", last_name(path), after + 1),
            Part::Element(tuple, at) if tuple.rest.is_some_and(|rest| rest < *at) => format!("-{}", tuple.length - at),
            Part::Element(_, at) => at.to_string(),
        });
        let watched = match &self.watched {
            Watched::Value => None,
            Watched::Shape(Shape::Struct(path, _), _) => Some(format!("is {}", last_name(path))),
            Watched::Shape(..) => Some("is there".to_owned()),
            Watched::Variant(constant) => Some(format!("is {}", constant.tokens)),
        };
        let start = [member_name(&self.member)].into_iter().chain(self.variant.as_ref().map(last_name));
        start.chain(parts).chain(watched).collect::<Vec<_>>().join(".")
    }

    /// Adds the places that a pattern on this one watches.
    fn open(self, pattern: &Pattern, found: &mut Vec<Self>) {
        let (shape, span, inner): (_, _, Vec<_>) = match pattern {
            Pattern::Ignored => return,
            Pattern::Struct(path, fields) => {
                (Shape::Struct(as_pattern(path), Vec::new()), path.span(), Part::of_fields(path, fields).collect())
            }
            Pattern::Tuple(span, elements) if !matches!(elements.rest, Some(Some(_))) => {
                let tuple = Sequence::of(elements, false);
                let places = (0..tuple.length).filter(|&at| tuple.rest != Some(at)).map(|at| Part::Element(tuple, at));
                (Shape::Sequence(tuple), *span, elements.first.iter().chain(&elements.last).zip(places).collect())
            }
            Pattern::Or(alternatives) if has_parts(pattern) => {
                return alternatives.iter().for_each(|alternative| match alternative {
                    Pattern::Constant(constant @ Constant { known: Known::Symbol(_), .. }) => {
                        found.push(Self { watched: Watched::Variant(constant.clone()), ..self.clone() });
                    }
                    _ => self.clone().open(alternative, found),
                });
            }
            _ => return found.push(self),
        };
        let before = found.len();
        for (pattern, part) in inner {
            let parts = self.parts.iter().cloned().chain([(part, span)]).collect();
            Self { parts, ..self.clone() }.open(pattern, found);
        }
        // A place within the shape comes and goes with it.
        if found.len() == before {
            found.push(Self { watched: Watched::Shape(shape, span), ..self });
        }
    }
}

fn has_parts(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Or(alternatives) => alternatives.iter().any(has_parts),
        _ => matches!(pattern, Pattern::Struct(..) | Pattern::Tuple(..)),
    }
}

impl Scope<'_> {
    /// Notes the fields that a pattern names.
    pub(super) fn watch(&mut self, id: StepId, ty: TypeId, FactPattern { path, fields, .. }: &FactPattern) {
        let reads = self.reads.entry(id).or_default();
        reads.everything = !fields.last.is_empty();
        for (member, pattern) in &fields.known {
            let (variant, member, mut places) = (variant(path), member.clone(), Vec::new());
            NestedField { variant, member, parts: Vec::new(), watched: Watched::Value }.open(pattern, &mut places);
            for place in places {
                let field = member_name(&place.member);
                if place.parts.is_empty() && matches!(place.watched, Watched::Value) {
                    reads.fields.insert(field);
                    continue;
                }
                let (known, name) = (&mut self.types.all[ty].nested, place.name());
                let number = known.iter().position(|other| other.name() == name).unwrap_or_else(|| {
                    known.push(place);
                    known.len() - 1
                });
                reads.nested.insert((field, number));
            }
        }
    }

    /// Notes that a value reaches something that may tell equal values apart.
    pub(super) fn expose(&mut self, value: &Term) {
        let whole = value.rewrite(&mut |part| {
            let (fact, member) = part.as_fact_field()?;
            self.exposed.entry(*fact.steps.first()?).or_default().fields.insert(member_name(member));
            Some(fact.args[0].clone())
        });
        whole.any(&mut |part| {
            if let Some(&step) = part.steps.first().filter(|_| part.is_fact()) {
                self.exposed.entry(step).or_default().everything = true;
            }
            false
        });
    }
}
