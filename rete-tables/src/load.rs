//! Makes a table of its text: binds the headers to fields, reads the cells, checks the policy and builds the index.

use std::sync::OnceLock;

use rust_decimal::Decimal;
use serde::de::DeserializeOwned;

use crate::{
    Columns, LoadError, Policy, Warning,
    analysis::{Space, coverage, overlaps, spelt_alike},
    error::{Problems, Quoted},
    index::Index,
    input::Input,
    names,
    output::{Output, OutputType, Outputs},
    positions::contains,
    ranking::Ranking,
    scale::{Scale, Values},
    source::{Column, Source},
    value::{Kind, readers},
};

/// A table that has loaded. Its rows are in the policy's order, except in `source`.
pub struct Loaded<In, Out> {
    pub source: Source,
    /// The place of each row in `source`.
    pub order: Vec<u32>,
    pub scales: Vec<Box<dyn Scale<In>>>,
    pub inputs: Vec<Input>,
    pub index: Index,
    /// The output of each row, and then DMN's default if there is one.
    pub outputs: Vec<Out>,
    /// What each of those contributes to an aggregation.
    pub amounts: Vec<Decimal>,
    pub warnings: OnceLock<Vec<Warning>>,
}

/// The columns that name a field, each with what `describe` makes of that.
fn bind<'a, T>(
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

fn bind_outputs<'a>(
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

/// Puts the first items in an order. Any after those stay last.
fn arrange<T>(items: Vec<T>, order: &[u32]) -> Vec<T> {
    if items.is_empty() || order.is_sorted() {
        return items;
    }
    let mut items = Vec::from_iter(items.into_iter().map(Some));
    let places = order.iter().map(|&at| at as usize).chain(order.len()..items.len());
    places.filter_map(|at| items[at].take()).collect()
}

impl<In: Columns, Out: DeserializeOwned> Loaded<In, Out> {
    /// `problems` are those that reading the file found.
    pub fn new(source: Source, mut problems: Problems) -> Result<Self, LoadError> {
        let (ty, problems) = (OutputType::of::<Out>(), &mut problems);
        let input_fields = bind(&source.inputs, In::FIELDS, In::field, problems);
        let output_fields = bind_outputs(&source, ty, problems);
        if output_fields.is_empty() {
            problems.check()?;
        }

        let inputs = input_fields.iter().map(|(column, field)| (*column, field.traits.kind, true));
        let columns =
            Vec::from_iter(inputs.chain(output_fields.iter().map(|&(column, (_, kind))| (column, kind, false))));
        let mut readers = readers(source.notation, &columns).into_iter();
        let read = input_fields.into_iter().zip(&mut readers).map(|((column, mut field), reader)| {
            (Input::new(column, &source.rows, reader, field.traits, &mut *field.scale, problems), field.scale)
        });
        let (mut inputs, scales): (Vec<_>, Vec<_>) = read.unzip();
        let columns = output_fields.into_iter().zip(readers).map(|((column, (field, _)), reader)| Output {
            column,
            field,
            reader,
            is_optional: ty.check(field, None).is_ok(),
        });
        let columns = Vec::from_iter(columns);
        let (outputs, ranking) = read_outputs(&source, Outputs { ty, columns, lacks_column: false }, problems);
        problems.check()?;

        let order = ranking.order(source.rows.len());
        for input in &mut inputs {
            input.cells = arrange(std::mem::take(&mut input.cells), &order);
        }
        if matches!(source.policy, Policy::Unique | Policy::Any) {
            refuse_overlaps(&source, &space(&source, &inputs, &scales), &ranking.classes)?;
        }
        let (outputs, amounts) = (arrange(outputs, &order), arrange(ranking.amounts, &order));
        let index = Index::new(&inputs, order.len());
        Ok(Self { source, order, scales, inputs, index, outputs, amounts, warnings: OnceLock::new() })
    }
}

fn read_outputs<'a, Out: DeserializeOwned>(
    source: &'a Source,
    mut columns: Outputs<'a>,
    problems: &mut Problems,
) -> (Vec<Out>, Ranking) {
    let mut ranking = Ranking::new(source, &columns.columns, problems);
    let has_default = source.outputs.iter().any(|column| column.default.is_some());
    let rows = source.rows.iter().map(|&row| Some(row)).chain(has_default.then_some(None));
    let (mut outputs, mut values) = (Vec::with_capacity(source.rows.len() + 1), Vec::new());
    for (at, row) in rows.enumerate() {
        if let Some(output) = columns.read(row, |column| column.cell(at), &mut values, problems) {
            ranking.add(row, &columns.columns, &values, problems);
            outputs.push(output);
        }
    }
    ranking.check_sum(problems);
    (outputs, ranking)
}

fn space<'a, In>(source: &'a Source, inputs: &'a [Input], scales: &'a [Box<dyn Scale<In>>]) -> Space<'a> {
    let columns = source.inputs.iter().zip(inputs).zip(scales);
    Space::new(
        columns.map(|((column, input), scale)| (&*column.header, input, &**scale as &dyn Values)),
        source.rows.len(),
    )
}

/// Rows of one class may overlap. If there are no classes, none may.
fn refuse_overlaps(source: &Source, space: &Space<'_>, classes: &[u32]) -> Result<(), LoadError> {
    let (found, stopped) = overlaps(space, &|row| classes.get(row as usize).copied().unwrap_or(row));
    let (mut problems, number) = (Problems::default(), |row: u32| source.rows[row as usize]);
    let outputs = if source.policy == Policy::Any { " and has other outputs" } else { "" };
    if stopped {
        problems.add(None, None, format!("only the first {} rows that were found to overlap are listed", found.len()));
    }
    for (row, earlier, example) in found {
        problems.add(
            Some(number(row)),
            None,
            format!("it overlaps row {}{outputs}: both fit {example}", number(earlier)),
        );
    }
    problems.check()
}

impl<In, Out> Loaded<In, Out> {
    fn has_default(&self) -> bool {
        self.outputs.len() > self.order.len()
    }

    /// The place of the default among the outputs. An input that the model does not allow gets none.
    #[inline]
    pub fn default(&self, positions: &[u32]) -> Option<usize> {
        let is_allowed = |((column, input), &position): ((&Column, &Input), &u32)| {
            column.values.is_none() || contains(&input.allowed, position)
        };
        (self.has_default() && self.source.inputs.iter().zip(&self.inputs).zip(positions).all(is_allowed))
            .then_some(self.order.len())
    }

    pub fn find_warnings(&self) -> Vec<Warning> {
        let Self { source, inputs, .. } = self;
        let numbers = Vec::from_iter(self.order.iter().map(|&at| source.rows[at as usize]));
        let space = space(source, inputs, &self.scales);
        let mut warnings = coverage(&space, &self.index, &numbers, !self.has_default(), source.policy.hides_rows());
        warnings
            .extend(source.inputs.iter().zip(inputs).flat_map(|(column, input)| spelt_alike(&column.header, input)));
        warnings
    }
}
