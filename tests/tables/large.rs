//! Tables of many blocks and sections, what they allocate, and the limits.

use std::fmt::Write;

use fastrand::Rng;
use rete_tables::{Policy, Table, Warning};

use crate::support::{Loan, loan, refusal};

type Numbered = Table<Loan, u32>;

/// Rows of random ranges, with their CSV.
fn boxes(rows: u32, random: &mut Rng) -> (Vec<[(i32, i32); 3]>, String) {
    let mut range = |most: i32, widest: i32| {
        let low = random.i32(0..most);
        (low, most.min(low + random.i32(0..widest)))
    };
    let boxes = Vec::from_iter((0..rows).map(|_| [range(255, 60), range(1_000_000, 90_000), range(500_000, 80_000)]));
    let mut csv = String::from("age,score,id,row\n");
    for (row, [(a, b), (c, d), (e, f)]) in boxes.iter().enumerate() {
        writeln!(csv, "[{a}..{b}],[{c}..{d}],[{e}..{f}],{row}").unwrap();
    }
    (boxes, csv)
}

#[test]
fn lookups_across_sections_agree_with_a_scan_and_allocate_nothing() {
    let mut random = Rng::with_seed(1);
    let (boxes, csv) = boxes(34_000, &mut random);
    let table = Numbered::from_csv(csv, Policy::RuleOrder).unwrap();
    for turn in 0..100 {
        let point = boxes[boxes.len() - 1 - 300 * turn]
            .map(|(low, high)| if random.bool() { low } else { high + turn as i32 % 2 });
        let point = [point[0].min(255), point[1], point[2]];
        let loan = loan(|loan| (loan.age, loan.score, loan.id) = (point[0] as u8, Some(point[1]), point[2] as u32));
        let fits = |row: &u32| boxes[*row as usize].iter().zip(point).all(|(&(low, high), at)| low <= at && at <= high);
        let expected = Vec::from_iter((0..boxes.len() as u32).filter(fits));
        let counted = allocation_counter::measure(|| {
            assert!(table.all(&loan).eq(&expected));
            assert_eq!(table.get(&loan), expected.first());
            drop(table.clone());
        });
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn memory_is_linear_in_the_rows() {
    let peak = |rows| {
        let (_, csv) = boxes(rows, &mut Rng::with_seed(2));
        allocation_counter::measure(|| drop(Numbered::from_csv(&csv, Policy::First).unwrap())).bytes_max
    };
    assert!(peak(20_000) < 12 * peak(2_000));
}

#[test]
fn one_overlap_is_found_in_a_large_grid_and_among_long_lists() {
    let grid = (0..3_000).map(|row| format!("{},[{}..{}),-,{row}\n", row % 60, row / 60 * 10, row / 60 * 10 + 10));
    let lists = (0..3_000).map(|row| format!("-,-,\"{}, {}, {}\",{row}\n", row, 5_999 - row, 6_000 + row * 7 % 3_000));
    for (rows, extra, expected) in [
        (String::from_iter(grid), "59,499,-", "row 3002: it overlaps row 3001: both fit age = 59, score = 499"),
        (String::from_iter(lists), "-,-,5999", "row 3002: it overlaps row 2: both fit id = 5999"),
    ] {
        let load = |extra: &str| Numbered::from_csv(format!("age,score,id,row\n{rows}{extra}"), Policy::Unique);
        assert_eq!(load("").unwrap().len(), 3_000);
        assert_eq!(load(&format!("{extra},0")).unwrap_err().to_string(), expected);
    }
}

#[test]
fn the_search_for_gaps_says_when_its_budget_runs_out() {
    // Wide boxes that overlap at random cut the space into very many pieces.
    let mut random = Rng::with_seed(3);
    let mut csv = String::from("id,age,score,amount,ratio,row\n");
    for row in 0..600 {
        let cells = [(); 5].map(|()| random.u8(..120)).map(|low| format!("[{low}..{}]", low + 100));
        writeln!(csv, "{},{row}", cells.join(",")).unwrap();
    }
    csv.push_str(&"[100..101],[100..101],[100..101],[100..101],[100..101],0\n".repeat(2));
    let table = Numbered::from_csv(csv, Policy::First).unwrap();
    assert_eq!(table.warnings().last(), Some(&Warning::Unfinished));
}

#[test]
fn sizes_past_the_limits_are_refused() {
    assert_eq!(refusal(vec![b'1'; (128 << 20) + 1]), "the table is too large: it has over 134217728 bytes");
    assert_eq!(
        refusal(format!("percent\n{}", "1\n".repeat(1_000_001))),
        "the table is too large: it has over 1000000 rows"
    );
    assert_eq!(
        refusal(format!("age,percent{}\n1,1", ",#".repeat(1_000))),
        "the table is too large: it has over 1000 columns"
    );
}
