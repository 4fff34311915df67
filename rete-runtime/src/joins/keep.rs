//! Makes the rows that the loops of a turn have found count, with all else that the turn leaves.

use super::{
    Code, Full, Joins, cursor, index,
    program::{Node, Way},
    rank,
    row::Found,
    search::Ages,
    store::Entry,
};

/// Keeps the rows of a turn, and all else that it leaves. If this fails it has no effect.
#[inline(always)]
pub(super) fn keep_all(
    joins: &mut Joins,
    code: &mut dyn Code,
    (node, way): (&'static Node, &'static Way),
    found: &Found,
    is_crowded: bool,
) -> Result<(), Full> {
    match is_crowded || way.has_parent && has_tokens_to_file(joins, node, way) {
        true => keep_with_more(joins, code, (node, way), *found, is_crowded),
        false => keep(joins, code, node, (found, joins.clocks.cycle)),
    }
}

#[inline(always)]
fn has_tokens_to_file(joins: &Joins, node: &Node, way: &Way) -> bool {
    let probe = way.probe_of_parent();
    joins.indexes[probe.index.id].is_in_use && joins.memories[probe.source.id].log.has_after(joins.nodes[node.id].ran)
}

#[inline(never)]
fn keep_with_more(
    joins: &mut Joins,
    code: &mut dyn Code,
    (node, way): (&'static Node, &'static Way),
    found: Found,
    is_crowded: bool,
) -> Result<(), Full> {
    let cycle = joins.clocks.cycle;
    let mut keep = |joins: &mut Joins| {
        let probe = way.has_parent.then(|| way.probe_of_parent()).filter(|_| has_tokens_to_file(joins, node, way));
        probe.map(|probe| index::find_homes(joins, code, probe, Ages::after(joins.nodes[node.id].ran))).transpose()?;
        keep(joins, code, node, (&found, cycle))?;
        probe.into_iter().for_each(|probe| index::file_tokens(joins, probe));
        Ok(())
    };
    if is_crowded { cursor::keep_with(joins, (node, way), (found.len(), cycle), keep) } else { keep(joins) }
}

/// Makes the rows of a turn count, as matches that came in a cycle.
#[inline(always)]
pub(super) fn keep(
    joins: &mut Joins,
    code: &mut dyn Code,
    node: &Node,
    (found, cycle): (&Found, u64),
) -> Result<(), Full> {
    match found.len() {
        0 => Ok(()),
        _ if node.check.is_some() => leave_undecided(joins, node, found),
        _ => rank::open_as_of(joins, code, node, (found, cycle)),
    }
}

#[inline(never)]
fn leave_undecided(joins: &mut Joins, node: &Node, found: &Found) -> Result<(), Full> {
    joins.checks.undecided.try_reserve(found.len()).map_err(|_| Full)?;
    found.commit(joins, node, |joins, id| joins.checks.undecided.push(Entry { tick: joins.tick, id: id.0 }))
}
