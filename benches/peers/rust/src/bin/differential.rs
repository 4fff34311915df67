//! The twin of `closure --edges` in differential dataflow, on one worker.

use std::{cell::Cell, error::Error, rc::Rc, time::Instant};

use differential_dataflow::{input::Input, operators::Iterate};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let rows: Vec<(String, u32, u32)> = rete_peers::rows()?;
    let sample = timely::execute_directly(move |worker| {
        let of_kind = |kind| rows.iter().filter(move |row| row.0 == kind).map(|&(_, from, to)| (from, to));
        let size = Rc::new(Cell::new(0_isize));
        let counted = Rc::clone(&size);
        let (mut edges, probe) = worker.dataflow::<u32, _, _>(|scope| {
            let (input, edges) = scope.new_collection::<(u32, u32), isize>();
            let (onward, direct) = (edges.clone().arrange_by_key(), edges.map(|(from, to)| (to, from)));
            // Each pair is kept by its end, where the next edge begins.
            let reach = direct.clone().iterate(|scope, reach| {
                let further = reach.join_core(onward.enter(scope), |_, &from, &to| Some((to, from)));
                further.concat(direct.enter(scope)).distinct()
            });
            (input, reach.inspect(move |&(_, _, change)| counted.set(counted.get() + change)).probe().0)
        });
        let mut change = |all: &[(u32, u32)], by: isize| {
            let start = Instant::now();
            all.iter().for_each(|&edge| edges.update(edge, by));
            edges.advance_to(edges.time() + 1);
            edges.flush();
            worker.step_while(|| probe.less_than(edges.time()));
            (start.elapsed().as_secs_f64(), size.get())
        };
        change(&Vec::from_iter(of_kind("edge")), 1);
        let local = Vec::from_iter(of_kind("local").map(|edge| [1, -1].map(|by| change(&[edge], by))));
        let inner = Vec::from_iter(of_kind("inner").flat_map(|edge| [-1, 1].map(|by| change(&[edge], by))));
        let mut means = Vec::from_iter(local.iter().map(|[added, removed]| (added.0 + removed.0) / 2.0));
        means.sort_by(f64::total_cmp);
        let worst = inner.iter().map(|&(seconds, _)| seconds).fold(0.0, f64::max);
        let sizes = Vec::from_iter(local.iter().flatten().chain(&inner).map(|&(_, size)| size));
        json!({ "local": means[means.len() / 2], "worst": worst, "result": sizes })
    });
    println!("{sample}");
    Ok(())
}
