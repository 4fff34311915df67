//! Gives each column the field that its header names.

use crate::{
    error::{Problems, Quoted},
    names,
    output::OutputType,
    source::{Column, Source},
    value::Kind,
};

/// The columns that name a field, each with what `describe` makes of that.
pub fn bind<'a, T>(
    columns: &'a [Column],
    fields: &[&str],
    describe: impl Fn(usize) -> Result<T, &'static str>,
    problems: &mut Problems,
) -> Vec<(&'a Column, T)> {
    let mut taken = vec![false; fields.len()];
    let mut field = |header: &str| match names::find_field(header, fields) {
        Some(at) if std::mem::replace(&mut taken[at], true) => {
            Err(format!("another column is already {}", Quoted(fields[at])))
        }
        Some(at) => describe(at).map_err(String::from),
        None => Err(format!("there is no such field{}", names::suggest(header, fields))),
    };
    let bound = |column: &'a Column| {
        let found = field(&column.header).map_err(|message| problems.add(None, Some(&column.header), message));
        Some((column, found.ok()?))
    };
    columns.iter().filter_map(bound).collect()
}

pub fn bind_outputs<'a>(
    source: &'a Source,
    ty: OutputType,
    problems: &mut Problems,
) -> Vec<(&'a Column, (Option<&'static str>, Kind))> {
    const NO_CELL: &str = "no cell can hold this output: it has to be a number, a string, a `bool`, a date or an enum \
        without fields, or an `Option` of one, or a struct of those with nothing flattened";
    let describe = |field| ty.kind(field).map(|kind| (field, kind)).ok_or(NO_CELL);
    let only = match (ty.fields, &source.outputs[..]) {
        (_, []) => Err("the table has no output column"),
        // DMN need not name a table's only output.
        (Some(&[field]), [only]) if only.header.is_empty() => describe(Some(field)),
        (Some(_), [only]) if only.header.is_empty() => {
            Err("the output has no name, so its type cannot be a struct of several fields")
        }
        (Some(fields), columns) => return bind(columns, fields, |at| describe(Some(fields[at])), problems),
        (None, [_]) => describe(None),
        (None, _) => Err("the table has several outputs, so its output type has to be a struct"),
    };
    Vec::from_iter(only.map(|only| (&source.outputs[0], only)).map_err(|message| problems.add(None, None, message)))
}
