//! The words that pictures of the network put on its nodes.

use crate::{
    check::{Op, Step, Term},
    names::member_name,
    syntax::{Code, Operator, Source},
};

/// Conditions as they are written.
pub fn of_steps(steps: &[&Step]) -> String {
    steps.iter().map(|step| step.source.text.as_str()).collect::<Vec<_>>().join(", ")
}

/// Tests and keys, in terms of fields. Rules that share a node need not name its variables alike.
pub fn of_terms<'a>(terms: impl IntoIterator<Item = &'a Term>, separator: &str) -> String {
    terms.into_iter().map(of_term).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(separator)
}

fn of_term(term: &Term) -> String {
    let subject = || term.args.first().map(of_term).unwrap_or_default();
    let after_subject = |sign: &str, text: String| match subject() {
        subject if subject.is_empty() => text,
        subject => format!("{subject}{sign}{text}"),
    };
    match &term.op {
        Op::Fact(_) => String::new(),
        Op::Field(field) | Op::Input(_, _, field) => member(subject(), &member_name(&field.0)),
        Op::Constant(code) | Op::Code(code, ..) => written(code),
        // These patterns are made up by the macro, as `Path { member: _, .. }` or as a tuple or slice.
        Op::Fits(pattern) => match pattern.text.split('{').next().unwrap_or_default().replace(' ', "") {
            path if matches!(term.args[0].op, Op::Fact(_)) && !is_variant(&path) => String::new(),
            shape => after_subject(": ", shape),
        },
        Op::Part(pattern) => match pattern.text.split_once('{').and_then(|(_, fields)| fields.split_once(':')) {
            Some((name, _)) => member(subject(), name.trim()),
            None => after_subject(" as ", pattern.text.replace(' ', "").replace("__part", "it")),
        },
        Op::IsConstant(code) => after_subject(": ", written(code)),
        Op::IsText(text) => after_subject(": ", format!("{text:?}")),
        Op::Compare(operator) => of_terms(&term.args, sign(*operator)),
        Op::All => of_terms(&term.args, " && "),
        Op::Any => format!("({})", of_terms(&term.args, " || ")),
        Op::Peel | Op::Slice | Op::After(_) | Op::Typed(_) | Op::AsInput(..) | Op::GroupKey => subject(),
        _ => "…".to_owned(),
    }
}

fn written(code: &Code) -> String {
    Source::new(code.tokens.clone()).text
}

/// `total`, `address.city` or `.0`.
fn member(owner: String, name: &str) -> String {
    if owner.is_empty() && !name.starts_with(|c: char| c.is_ascii_digit()) {
        name.to_owned()
    } else {
        owner + "." + name
    }
}

fn is_variant(path: &str) -> bool {
    path.rsplit("::").nth(1).is_some_and(|owner| owner.starts_with(char::is_uppercase))
}

fn sign(operator: Operator) -> &'static str {
    match operator {
        Operator::Equal => " == ",
        Operator::NotEqual => " != ",
        Operator::Less => " < ",
        Operator::LessOrEqual => " <= ",
        Operator::Greater => " > ",
        Operator::GreaterOrEqual => " >= ",
    }
}
