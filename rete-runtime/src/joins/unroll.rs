//! Gives the node of a `for` its turn.

use super::{
    Code, Full, Joins,
    memory::{is_current, slots},
    program::Node,
    row::{self, Found},
};
use crate::plan::Leaf;

/// Extends each new entry by each of its elements. If this fails it has no effect.
pub(super) fn unroll(joins: &mut Joins, code: &mut dyn Code, node: &Node, list: Leaf) -> Result<(), Full> {
    let (source, mut found) = (&node.way.inputs[0].source, Found::default());
    let mut rest = joins.memories[source.id].log;
    while let Some(entry) = rest.step(&joins.logs, joins.nodes[node.id].ran) {
        if !is_current(joins, source, entry) {
            continue;
        }
        if code.write(list, joins, slots(joins, source, &entry.id), 0) > row::room(joins) as u64 {
            return Err(Full);
        }
        for element in &code.values().elements {
            let id = found.add_any(joins, node, &node.way, &[entry.id])?;
            (source.columns..).zip(element.to_words()).for_each(|(cell, word)| joins.rows.set_cell(id, cell, word));
        }
    }
    row::open_all(joins, node, &found)
}
