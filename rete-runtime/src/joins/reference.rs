//! Keeps reference data such that a clone of the engine has nothing to copy or to build for each fact.
//!
//! The table, indexes and buckets of a reference type are shared, and matching other facts only reads them. So its
//! indexes are in use from the start, no row waits in its buckets, and its logs are dropped as soon as they can be.

use alloc::{boxed::Box, vec::Vec};
use core::{cell::Cell, iter, mem};

use hashbrown::HashMap;
use once_cell::race::OnceBox;

use super::{
    Code, Full, Joins, SMALL, Work, index,
    limits::expect_to_allocate,
    program::{Alpha, Node, Source},
    store::{
        Bucket, Buckets, Direction, Entry, FactIndex, FixedView, Sharing, Sorting, Stretch, Table, Tick, Trees, View,
        ViewOf,
    },
};
use crate::compare::Order;

/// Makes the structures of which some are shared.
#[cold]
pub(super) fn lay_out(joins: &mut Joins) {
    let program = joins.program;
    let is_shared = |class: u32| program.classes[class].is_shared;
    joins.tables = Sharing::mixed(program.types.iter().map(|ty| (Table::new(ty.alphas.len()), ty.is_reference)));
    joins.indexes =
        Sharing::mixed(program.indexes.iter().map(|own| (FactIndex::default(), is_shared(own.index.class))));
    let sorted = 0..program.plan.sorted.len() as u32;
    joins.trees = Sharing::mixed(sorted.map(|id| (Trees::default(), is_shared(program.class_of_sorted(id)))));
    joins.buckets = Buckets::with_shared((0..program.classes.end()).map(is_shared));
    for alpha in alphas(joins) {
        for &ViewOf(id, _) in &alpha.views {
            index::expect_facts(joins, alpha.plan.ty, id);
            joins.indexes[id].is_in_use = true;
        }
    }
}

fn alphas(joins: &Joins) -> impl Iterator<Item = &'static Alpha> + use<> {
    let program = joins.program;
    program.reference_types.iter().flat_map(|&ty| program.types[ty].alphas.iter())
}

/// Gets ready to be cloned, once there is nothing to fire.
#[inline(never)]
pub(super) fn tidy(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    alphas(joins).for_each(|alpha| drop_log(joins, alpha));
    if joins.logs.room() > 4 * joins.logs.len() + joins.memories.len() + 8 * SMALL {
        compact_logs(joins);
    }
    for &ty in &joins.program.reference_types {
        // After a few changes the views are left to the first clone that needs them, since more changes may follow.
        if joins.tables.has_changed_more_than(ty, joins.tables[ty].count().max(SMALL)) {
            for Alpha { source, views, .. } in joins.program.types[ty].alphas.iter() {
                if !joins.is_paused(source.id) {
                    joins.busy = Some(source.id);
                    expect_to_allocate(View::cost(views.len() * joins.memories[source.id].count as usize))?;
                    fix_views(joins, code, source, ty);
                }
            }
        }
    }
    Ok(())
}

/// Drops the log of an alpha memory, unless a reader needs it. One that waits for a request does not.
fn drop_log(joins: &mut Joins, alpha: &Alpha) {
    let memory = joins.memories[alpha.source.id];
    if memory.is_walked || memory.log.len() < 2 {
        return;
    }
    let mut seen = Tick::NEVER;
    for node in Vec::from_iter(joins.schedule.behind(alpha.plan.readers)) {
        if has_nothing_to_join(joins, joins.program.node(node)) {
            joins.nodes[node].ran = joins.tick;
        }
        seen = seen.min(joins.nodes[node].ran);
    }
    if !memory.log.has_after(seen) {
        joins.memories[alpha.source.id].log.clear(&mut joins.logs);
    }
}

/// Whether the turn of a node would make no row, and file no token.
fn has_nothing_to_join(joins: &Joins, node: &'static Node) -> bool {
    let way = joins.way_of(node);
    let inputs = if way.has_parent { &way.inputs[..1] } else { &way.inputs };
    matches!(node.work, Work::Join(_) | Work::Product)
        && !joins.nodes[node.id].has_valves
        && inputs.iter().any(|input| joins.memories[input.source.id].count == 0)
}

/// Gives back the links that a bulk load has left free.
#[cold]
fn compact_logs(joins: &mut Joins) {
    let old = mem::take(&mut joins.logs);
    for memory in joins.memories.iter_mut() {
        let entries = Vec::from_iter(mem::take(&mut memory.log).after(&old, Tick::START));
        entries.into_iter().rev().for_each(|entry| memory.log.push(&mut joins.logs, entry));
    }
    joins.garbage.logged = joins.logs.len();
}

/// The shared view of a large bucket, if there is one or a clone could use it too.
#[inline(never)]
pub(super) fn view<'a>(
    joins: &'a Joins,
    code: &dyn Code,
    source: &Source,
    (of, bucket): (ViewOf, Bucket),
) -> Option<&'a FixedView> {
    let ty = source.ty?;
    if joins.tables.is_held_elsewhere(ty) {
        fix_views(joins, code, source, ty);
    }
    joins.tables.derived(ty)?.get()?[source.bit as usize].get()?.get(&(of, bucket))
}

/// Makes the shared views of an alpha memory, unless they are there.
fn fix_views(joins: &Joins, code: &dyn Code, source: &Source, ty: u32) {
    let (alphas, table) = (&joins.program.types[ty].alphas, &joins.tables[ty]);
    let Some(all) = joins.tables.derived(ty) else { return };
    let all = all.get_or_init(|| Box::new(iter::repeat_with(OnceBox::new).take(alphas.len()).collect()));
    all[source.bit as usize].get_or_init(|| {
        let mut views = HashMap::default();
        for &of @ ViewOf(id, sorting) in &alphas[source.bit].views {
            let (index, filing) = (&joins.indexes[id], &joins.program.indexes[id].index);
            // A walk does as well where a bucket has only members, and their order does not matter.
            let is_needed = sorting != Sorting::Arrival || joins.memories[source.id].count as usize != table.count();
            for bucket in joins.buckets.of_class(filing.class).filter(|_| is_needed) {
                let list = joins.buckets[(bucket, filing.list)];
                if list.len() > SMALL && !matches!(sorting, Sorting::Firing(_)) {
                    let members = index.slots(list).filter(|&slot| table.is_in(slot, source.bit));
                    let entries = members.map(|id| Entry { tick: table.last_change(id, source.reads), id });
                    views.insert((of, bucket), fixed_view(joins, code, sorting, entries.collect()));
                }
            }
        }
        Box::new(views)
    });
}

fn fixed_view(joins: &Joins, code: &dyn Code, sorting: Sorting, mut entries: Vec<Entry>) -> FixedView {
    let order = |leaf, a: Entry, b: Entry| Order::from_leaf(code.call(leaf, joins, &[a.id], &[b.id]));
    let beyond = |above| if above { Order::Greater } else { Order::Less };
    // The sorts of `alloc` may panic if values have only a partial order.
    let (mut view, has_rivals) = (View::new(entries.drain(..).rev().collect(), 0), Cell::new(false));
    view.sort(&|_| true, |a, b| match sorting {
        Sorting::Windows([(starts, above), _]) => order(starts, a, b) != beyond(!above),
        Sorting::Range(leaf) => {
            let order = order(leaf, a, b);
            has_rivals.update(|has_rivals| has_rivals || order == Order::Unknown);
            order != Order::Greater
        }
        Sorting::Arrival | Sorting::Firing(_) => a.tick <= b.tick,
    });
    view.find(&|_| true, Stretch { direction: Direction::Up, has_begun: |_| true, reaches: |_| true }, None, |entry| {
        entries.push(entry);
        false
    });
    match sorting {
        Sorting::Windows([_, (ends, above)]) => {
            FixedView::new(entries, false, Some(&|a, b| order(ends, a, b) == beyond(above)))
        }
        _ => FixedView::new(entries, has_rivals.get(), None),
    }
}
