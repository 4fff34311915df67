//! Makes a table of its text: binds the headers to fields, reads the cells, checks the policy and builds the index.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;

use crate::{
    analysis::{Space, overlaps},
    bind::{bind, bind_outputs},
    columns::Columns,
    error::{LoadError, Problems},
    index::Index,
    input::Input,
    loaded::Loaded,
    output::{Output, OutputType, Outputs},
    policy::Policy,
    ranking::Ranking,
    source::Source,
    value::readers,
};

/// Puts the first items in an order. Any after those stay last.
fn arrange<T>(items: Vec<T>, order: &[u32]) -> Vec<T> {
    if items.is_empty() || order.is_sorted() {
        return items;
    }
    let mut items = Vec::from_iter(items.into_iter().map(Some));
    let places = order.iter().map(|&at| at as usize).chain(order.len()..items.len());
    places.filter_map(|at| items[at].take()).collect()
}

/// `problems` are those that reading the file found.
pub fn load<In: Columns, Out: DeserializeOwned>(
    source: Source,
    mut problems: Problems,
) -> Result<Loaded<In, Out>, LoadError> {
    let (ty, problems) = (OutputType::of::<Out>(), &mut problems);
    let input_fields = bind(&source.inputs, In::FIELDS, In::field, problems);
    let output_fields = bind_outputs(&source, ty, problems);
    if output_fields.is_empty() {
        problems.check()?;
    }

    let inputs = input_fields.iter().map(|(column, field)| (*column, field.traits.kind, true));
    let columns = Vec::from_iter(inputs.chain(output_fields.iter().map(|&(column, (_, kind))| (column, kind, false))));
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
    let (outputs, amounts) = (arrange(outputs, &order), arrange(ranking.amounts, &order));
    let restricted = (0..inputs.len()).filter(|&at| inputs[at].allowed.is_some()).collect();
    let index = Index::new(&inputs, order.len());
    let table =
        Loaded { source, order, scales, inputs, restricted, index, outputs, amounts, warnings: OnceLock::new() };
    if matches!(table.source.policy, Policy::Unique | Policy::Any) {
        refuse_overlaps(&table.source, &table.space(), &ranking.classes)?;
    }
    Ok(table)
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
