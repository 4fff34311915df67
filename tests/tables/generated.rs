//! Random tables against a naive scan, over every input that their cells can tell apart.
//!
//! Here each value is a number, its *key*, and a cell is a function of that.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate};
use fastrand::Rng;
use rete_tables::{Example, Policy, Table, Warning};
use serde::Deserialize;

use crate::support::{Loan, Plan};

type Key = Option<f64>;

struct Column {
    header: &'static str,
    /// The values that cells name.
    named: &'static [(&'static str, f64)],
    /// With those, a value in each stretch.
    others: &'static [Key],
    is_ordered: bool,
    set: fn(&mut Loan, Key),
    /// The key of a value in an example.
    key: fn(&str) -> f64,
}

impl Column {
    fn keys(&self) -> impl Iterator<Item = Key> {
        self.named.iter().map(|&(_, key)| Some(key)).chain(self.others.iter().copied())
    }
}

const STATES: [&str; 7] = ["", "NJ", "NM", "NY", "OH", "a, b", "z"];

fn state_key(text: &str) -> f64 {
    let key = |quoted: &str| STATES.iter().position(|state| format!("{state:?}") == quoted).unwrap() as f64;
    match (text.strip_prefix("any text just after "), text.strip_prefix("any text before ")) {
        (Some(state), _) => key(state) + 1.0,
        (_, Some(_)) => 0.0,
        _ if text == "any other text" => 6.0,
        _ => key(text),
    }
}

static COLUMNS: [Column; 8] = [
    Column {
        header: "age",
        named: &[("0", 0.0), ("1", 1.0), ("2", 2.0), ("4", 4.0), ("255", 255.0)],
        others: &[Some(3.0), Some(100.0)],
        is_ordered: true,
        set: |loan, key| loan.age = key.unwrap() as u8,
        key: |text| text.parse().unwrap(),
    },
    Column {
        header: "score",
        named: &[("-1", -1.0), ("0", 0.0), ("7", 7.0)],
        others: &[None, Some(-9.0), Some(3.0), Some(9.0)],
        is_ordered: true,
        set: |loan, key| loan.score = key.map(|key| key as i32),
        key: |text| text.parse().unwrap(),
    },
    Column {
        header: "amount",
        named: &[("1", 1.0), ("1.00", 1.0), ("2", 2.0), ("2.5", 2.5)],
        others: &[Some(0.0), Some(1.5), Some(2.25), Some(9.0)],
        is_ordered: true,
        set: |loan, key| loan.amount = key.unwrap().try_into().unwrap(),
        key: |text| text.parse().unwrap(),
    },
    Column {
        header: "ratio",
        named: &[("0", 0.0), ("-0.0", 0.0), ("0.35", 0.35)],
        others: &[Some(-1.0), Some(0.1), Some(f64::INFINITY)],
        is_ordered: true,
        set: |loan, key| loan.ratio = key.unwrap(),
        key: |text| text.parse().unwrap(),
    },
    Column {
        header: "state",
        named: &[("NJ", 1.0), ("\"NY\"", 3.0), ("\"a, b\"", 5.0)],
        others: &[Some(0.0), Some(2.0), Some(4.0), Some(6.0)],
        is_ordered: true,
        set: |loan, key| loan.state = STATES[key.unwrap() as usize].into(),
        key: state_key,
    },
    Column {
        header: "plan",
        named: &[("Basic", 0.0), ("plus", 1.0)],
        others: &[Some(2.0)],
        is_ordered: false,
        set: |loan, key| loan.plan = [Plan::Basic, Plan::Plus, Plan::GoldStar][key.unwrap() as usize],
        key: |text| ["Basic", "Plus", "GoldStar"].iter().position(|&name| name == text).unwrap() as f64,
    },
    Column {
        header: "is_owner",
        named: &[("false", 0.0), ("TRUE", 1.0)],
        others: &[],
        is_ordered: false,
        set: |loan, key| loan.is_owner = key == Some(1.0),
        key: |text| f64::from(u8::from(text == "true")),
    },
    Column {
        header: "applied",
        named: &[("1970-02-28", 59.0), ("1 Mar 1970", 60.0), ("3.3.1970", 62.0)],
        others: &[Some(5.0), Some(61.0), Some(99.0)],
        is_ordered: true,
        set: |loan, key| loan.applied = NaiveDate::from_yo_opt(1970, key.unwrap() as u32).unwrap(),
        key: |text| text.parse::<NaiveDate>().unwrap().ordinal().into(),
    },
];

struct Cell {
    text: String,
    fits: Box<dyn Fn(Key) -> bool>,
}

fn on_values(text: String, fits: impl Fn(f64) -> bool + 'static) -> Cell {
    Cell { text, fits: Box::new(move |key| key.is_some_and(&fits)) }
}

fn item(column: &Column, random: &mut Rng) -> Cell {
    let mut ends = [(); 2].map(|()| *random.choice(column.named).unwrap());
    let (text, key) = ends[0];
    ends.sort_by(|a, b| a.1.total_cmp(&b.1));
    match random.u8(..if column.is_ordered { 12 } else { 6 }) {
        0 if column.others.contains(&None) => Cell { text: "null".into(), fits: Box::new(|key| key.is_none()) },
        1 => on_values(format!("!= {text}"), move |value| value != key),
        ..6 => on_values(text.into(), move |value| value == key),
        6 => on_values(format!("< {text}"), move |value| value < key),
        7 => on_values(format!("<={text}"), move |value| value <= key),
        8 => on_values(format!("> {text}"), move |value| value > key),
        9 => on_values(format!(">= {text}"), move |value| value >= key),
        _ => {
            let ([(low, from), (high, to)], open, close) =
                (ends, random.choice(['[', '(', ']']).unwrap(), random.choice([']', ')', '[']).unwrap());
            let fits = move |value| {
                (from < value || open == '[' && from == value) && (value < to || close == ']' && value == to)
            };
            on_values(format!("{open}{low}..{high}{close}"), fits)
        }
    }
}

fn cell(column: &Column, random: &mut Rng) -> Cell {
    let items = Vec::from_iter((0..random.choice([1, 1, 1, 2, 3]).unwrap()).map(|_| item(column, random)));
    let list = Vec::from_iter(items.iter().map(|item| &*item.text)).join(", ");
    let is_list = items.len() > 1;
    let fits = move |key| items.iter().any(|item| (item.fits)(key));
    // A list that fits every value is refused as a slip.
    if is_list && column.keys().flatten().all(|key| fits(Some(key))) {
        return cell(column, random);
    }
    match random.u8(..8) {
        0 => Cell { text: random.choice(["", "-"]).unwrap().into(), fits: Box::new(|_| true) },
        1 => on_values(format!("not({list})"), move |value| !fits(Some(value))),
        _ => Cell { text: list, fits: Box::new(fits) },
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
enum Grade {
    High,
    Middle,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
struct Outcome {
    grade: Grade,
    tag: usize,
}

struct Case {
    columns: Vec<&'static Column>,
    rows: Vec<(Vec<Cell>, Outcome)>,
    policy: Policy,
}

impl Case {
    fn new(random: &mut Rng, policy: Policy) -> Self {
        let mut columns = Vec::from_iter(&COLUMNS);
        random.shuffle(&mut columns);
        columns.truncate(random.usize(1..=3));
        let mut case = Self { columns, rows: Vec::new(), policy };
        // Most random rows overlap, so half of the tables keep only those that their policy allows.
        let (inputs, is_tidy) = (case.inputs(), random.bool());
        for tag in 0..random.choice([1, 3, 6, 12, 40]).unwrap() {
            let grade = random.choice([Grade::High, Grade::Middle, Grade::Low]).unwrap();
            let cells = case.columns.iter().map(|column| cell(column, random)).collect();
            case.rows.push((cells, Outcome { grade, tag: if policy == Policy::Any { 0 } else { tag } }));
            if is_tidy && case.clashes(case.rows.len() - 1, &inputs) {
                case.rows.pop();
            }
        }
        case
    }

    fn csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.columns.iter().map(|column| column.header).chain(["grade", "tag"])).unwrap();
        for (cells, Outcome { grade, tag }) in &self.rows {
            writer
                .write_record(cells.iter().map(|cell| cell.text.clone()).chain([format!("{grade:?}"), tag.to_string()]))
                .unwrap();
        }
        writer.into_inner().unwrap()
    }

    fn inputs(&self) -> Vec<Vec<Key>> {
        self.columns.iter().fold(vec![Vec::new()], |inputs, column| {
            column.keys().flat_map(|key| inputs.iter().map(move |input| [input, &[key][..]].concat())).collect()
        })
    }

    /// The inputs that an example stands for.
    fn inputs_of(&self, example: &Example) -> Vec<Vec<Key>> {
        let mut inputs = self.inputs();
        for (header, value) in &example.0 {
            let at = self.columns.iter().position(|column| column.header == header).unwrap();
            inputs.iter_mut().for_each(|input| input[at] = (value != "null").then(|| (self.columns[at].key)(value)));
        }
        inputs
    }

    fn fits(&self, row: usize, input: &[Key]) -> bool {
        self.rows[row].0.iter().zip(input).all(|(cell, &key)| (cell.fits)(key))
    }

    fn scan(&self, input: &[Key]) -> Vec<usize> {
        let mut rows = Vec::from_iter((0..self.rows.len()).filter(|&row| self.fits(row, input)));
        if matches!(self.policy, Policy::Priority | Policy::OutputOrder) {
            rows.sort_by_key(|&row| self.rows[row].1.grade);
        }
        rows
    }

    /// Whether a row overlaps an earlier one in a way that the policy forbids.
    fn clashes(&self, row: usize, inputs: &[Vec<Key>]) -> bool {
        let clashes =
            |input: &Vec<Key>| (0..row).any(|other| self.rows[other].1 != self.rows[row].1 && self.fits(other, input));
        matches!(self.policy, Policy::Unique | Policy::Any)
            && inputs.iter().filter(|input| self.fits(row, input)).any(clashes)
    }

    /// Gives what happened, for the tally.
    fn check(&self) -> Vec<&'static str> {
        let (inputs, csv) = (self.inputs(), self.csv());
        let context = format!("{:?}\n{}", self.policy, String::from_utf8_lossy(&csv));
        let clashing = Vec::from_iter((0..self.rows.len()).filter(|&row| self.clashes(row, &inputs)));
        let table = match Table::<Loan, Outcome>::from_csv(&csv, self.policy) {
            Ok(table) => table,
            Err(error) => {
                let rows =
                    Vec::from_iter(error.problems().iter().map(|problem| problem.row.expect(&context) as usize - 2));
                assert_eq!(rows, clashing, "{error}\n{context}");
                for (problem, row) in error.problems().iter().zip(rows) {
                    self.check_overlap(row, &problem.message, &context);
                }
                return vec!["overlap"];
            }
        };
        assert!(clashing.is_empty(), "{context}");

        let (mut winners, mut has_gap) = (BTreeSet::new(), false);
        let is_single_hit = matches!(self.policy, Policy::Unique | Policy::Any | Policy::First | Policy::Priority);
        for input in &inputs {
            let (mut loan, rows) = (Loan::default(), self.scan(input));
            self.columns.iter().zip(input).for_each(|(column, &key)| (column.set)(&mut loan, key));
            let expected = Vec::from_iter(rows.iter().map(|&row| &self.rows[row].1));
            assert_eq!(Vec::from_iter(table.all(&loan)), expected, "{input:?}\n{context}");
            assert_eq!(table.get(&loan), expected.first().copied(), "{input:?}\n{context}");
            let explanation = table.explain(&loan);
            let shown = Vec::from_iter(explanation.rows.iter().map(|row| row.number as usize - 2));
            assert_eq!(shown, rows[..if is_single_hit { rows.len().min(1) } else { rows.len() }], "{context}");
            let failures =
                |row: usize| self.rows[row].0.iter().zip(input).filter(|&(cell, &key)| !(cell.fits)(key)).count();
            for miss in &explanation.nearest {
                assert_eq!(miss.failed.len(), failures(miss.row.number as usize - 2), "{context}");
                assert_eq!(Some(miss.failed.len()), (0..self.rows.len()).map(failures).min(), "{context}");
            }
            assert_eq!(explanation.nearest.is_empty(), !rows.is_empty());
            has_gap |= rows.is_empty();
            winners.extend(rows.iter().take(if matches!(self.policy, Policy::First | Policy::Priority) {
                1
            } else {
                usize::MAX
            }));
        }

        let seen =
            Vec::from_iter(table.warnings().iter().map(|warning| self.check_warning(warning, &mut winners, &context)));
        assert_eq!(seen.contains(&"gap"), has_gap, "{context}");
        assert_eq!(winners.len(), self.rows.len(), "{context}");
        [seen, vec![if has_gap { "loaded" } else { "complete" }]].concat()
    }

    fn check_overlap(&self, row: usize, message: &str, context: &str) {
        let (first, example) = message.split_once(": both fit ").expect(message);
        let other = first.split(' ').nth(3).unwrap().parse::<usize>().unwrap() - 2;
        let example = example.replace("a, b", "a,b");
        let values = example.split(", ").filter_map(|pair| pair.split_once(" = "));
        let example = Example(values.map(|(header, value)| (header.into(), value.replace("a,b", "a, b"))).collect());
        let is_shared = |input: &Vec<Key>| self.fits(row, input) && self.fits(other, input);
        assert!(
            self.rows[row].1 != self.rows[other].1 && self.inputs_of(&example).iter().all(is_shared),
            "{message}\n{context}"
        );
    }

    /// Adds to `accounted` a row that is said never to win, which must not be there yet.
    fn check_warning(&self, warning: &Warning, accounted: &mut BTreeSet<usize>, context: &str) -> &'static str {
        let (kind, is_true) = match warning {
            Warning::Gap(example) => ("gap", self.inputs_of(example).iter().all(|input| self.scan(input).is_empty())),
            Warning::MoreGaps => ("gap", true),
            Warning::NeverFits { row, .. } => ("never fits", accounted.insert(*row as usize - 2)),
            Warning::NeverWins { row, example, winner } => {
                let ([row, winner], inputs) =
                    ([row, winner].map(|number| *number as usize - 2), self.inputs_of(example));
                let both_fit = inputs.iter().all(|input| self.fits(row, input) && self.fits(winner, input));
                (
                    "never wins",
                    accounted.insert(row) && both_fit && inputs.iter().all(|input| self.scan(input)[0] == winner),
                )
            }
            _ => ("other", false),
        };
        assert!(is_true, "{warning}\n{context}");
        kind
    }
}

#[test]
fn tables_agree_with_a_scan_under_every_policy() {
    use Policy::*;
    let cases = std::env::var("TABLE_CASES").map_or(120, |count| count.parse().unwrap());
    for (seed, policy) in (1..).zip([Unique, Any, First, Priority, RuleOrder, OutputOrder, Collect]) {
        let mut random = Rng::with_seed(seed);
        let seen = BTreeSet::from_iter((0..cases).flat_map(|_| Case::new(&mut random, policy).check()));
        let mut expected = BTreeSet::from(["complete", "gap", "loaded", "never fits"]);
        expected.extend(matches!(policy, Unique | Any).then_some("overlap"));
        expected.extend(matches!(policy, First | Priority).then_some("never wins"));
        assert_eq!(seen, expected, "{policy:?}");
    }
}
