//! Times `rete-tables` against ZEN and against a scan of parsed rows, and prints each goal with whether it is met.

mod sheet;
mod zen;

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use fastrand::Rng;
use rete_tables::Table;
use serde::Deserialize;

use crate::sheet::{Applicant, Shape};

#[derive(Deserialize)]
struct Rate {
    row: u32,
    #[expect(dead_code, reason = "it makes loading realistic")]
    reason: String,
}

type Rates = Table<Applicant, Rate>;

const SHAPES: [Shape; 4] = [Shape::Equalities, Shape::Ranges, Shape::Mixed, Shape::Overlapping];
const INPUTS: usize = 2_000;
const TURNS: usize = 5;

/// The median seconds of one call of each side. The sides take turns.
fn race<const N: usize>(mut sides: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..TURNS {
        for (side, times) in sides.iter_mut().zip(&mut times) {
            let (start, mut calls) = (Instant::now(), 0.0);
            while start.elapsed() < Duration::from_millis(50) {
                side();
                calls += 1.0;
            }
            times.push(start.elapsed().as_secs_f64() / calls);
        }
    }
    times.map(|mut times| *times.select_nth_unstable_by(TURNS / 2, f64::total_cmp).1)
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

fn lookups(shape: Shape, count: u32) {
    let mut random = Rng::with_seed(count.into());
    let rows = shape.rows(count, &mut random);
    let inputs = Vec::from_iter((0..INPUTS).map(|_| rows[random.usize(..rows.len())].input(&mut random)));
    let table = Rates::from_csv(sheet::csv(&rows), shape.policy()).expect("the table loads");
    let (decision, variables) = (zen::decision(&rows), Vec::from_iter(inputs.iter().map(zen::input)));
    let runtime = tokio::runtime::Builder::new_current_thread().build().expect("there is a runtime");

    let ours = |input| table.get(input).expect("a row fits").row;
    let scan = |input| rows.iter().position(|row| row.fits(input)).expect("a row fits") as u32;
    // ZEN is too slow to be given all the inputs of a large table.
    let few = &variables[..INPUTS.min(400_000 / count as usize)];
    let theirs = || runtime.block_on(zen::rows(&decision, few));
    assert!(inputs.iter().map(ours).eq(inputs.iter().map(scan)));
    assert!(inputs[..few.len()].iter().map(ours).eq(theirs()));

    let mut look_up = || inputs.iter().for_each(|input| _ = black_box(ours(black_box(input))));
    let allocations = allocation_counter::measure(&mut look_up).count_total;
    let [ours, scan, theirs] = race([
        &mut look_up,
        &mut || inputs.iter().for_each(|input| _ = black_box(scan(black_box(input)))),
        &mut || _ = black_box(theirs()),
    ]);
    let [ours, scan, theirs] = [ours / INPUTS as f64, scan / INPUTS as f64, theirs / few.len() as f64];
    let is_met = theirs >= 50.0 * ours && allocations == 0 && (count < 1_000 || scan >= 10.0 * ours);
    let (nanoseconds, zen, scan) = (ours * 1e9, theirs / ours, scan / ours);
    println!(
        "| {shape:?} | {count} | {nanoseconds:.0} ns | {zen:.0}× | {scan:.1}× | {allocations} | {} |",
        verdict(is_met)
    );
}

fn loading(shape: Shape) {
    let files = [10_000, 100_000].map(|count| sheet::csv(&shape.rows(count, &mut Rng::with_seed(1))));
    let load = |at: usize| Rates::from_csv(&files[at], shape.policy()).expect("the table loads");
    let [small, large] = race([&mut || drop(load(0)), &mut || drop(load(1))]);
    let [few, many] = [0, 1].map(|at| allocation_counter::measure(|| drop(load(at))).bytes_max as f64);
    let (table, start) = (load(1), Instant::now());
    black_box(table.warnings());
    let search = start.elapsed().as_secs_f64();
    let (time, memory) = (large / small, many / few);
    let verdict = verdict(small < 0.2 && time <= 15.0 && memory <= 15.0);
    println!(
        "| {shape:?} | {:.0} ms, {:.1} MB | {time:.1}×, {memory:.1}× | {search:.2} s | {verdict} |",
        small * 1e3,
        few / 1e6
    );
}

fn main() {
    println!("Goals: 50× ZEN with no allocation, and from 1,000 rows 10× a scan.\n");
    println!(
        "| Table | Rows | A lookup | Against ZEN | Against a scan | Allocations | Goal |\n{}|",
        "| --- ".repeat(7)
    );
    SHAPES.into_iter().for_each(|shape| [10, 1_000, 10_000].into_iter().for_each(|count| lookups(shape, count)));
    println!("\nGoals: 10,000 rows load in 0.2 s, and 100,000 in at most 15× that time and memory.\n");
    println!(
        "| Table | Loading 10,000 | 100,000, against that | `warnings` of 100,000 | Goal |\n{}|",
        "| --- ".repeat(5)
    );
    SHAPES.into_iter().for_each(loading);
}
