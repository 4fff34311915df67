//! Generates tables, and inputs that fit their rows. A generated table is also the scan of parsed rows.

use std::fmt::Write;

use fastrand::Rng;
use rete_tables::{Columns, Policy};
use rust_decimal::Decimal;

#[derive(Columns)]
pub struct Applicant {
    pub region: String,
    pub product: u32,
    pub age: u32,
    pub score: u32,
    pub amount: Decimal,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A row for each region and product.
    Equalities,
    /// A grid of bands of age, score and amount.
    Ranges,
    /// Lists of regions, products, and bands of age and amount that differ from one product to the next.
    Mixed,
    /// Random ranges that overlap, so that no two cells are alike. The first row wins.
    Overlapping,
}

/// Each range leaves out its upper end. What a row does not test is empty.
#[derive(Default)]
pub struct Row {
    regions: Vec<String>,
    product: Option<u32>,
    age: Option<[u32; 2]>,
    score: Option<[u32; 2]>,
    amount: Option<[Decimal; 2]>,
}

pub const HEADERS: [&str; 5] = ["region", "product", "age", "score", "amount"];

fn region(number: u32) -> String {
    format!("R{number:03}")
}

fn band(number: u32, width: u32) -> [u32; 2] {
    [number * width, (number + 1) * width]
}

fn money(cents: u32) -> Decimal {
    Decimal::new(cents.into(), 2)
}

impl Shape {
    pub fn policy(self) -> Policy {
        if let Self::Overlapping = self { Policy::First } else { Policy::Unique }
    }

    /// The rows, in a random order.
    pub fn rows(self, count: u32, random: &mut Rng) -> Vec<Row> {
        let [square, cube] = [f64::sqrt, f64::cbrt].map(|root| root(count.into()).ceil() as u32);
        let row = |at: u32| match self {
            Self::Equalities => {
                Row { regions: vec![region(at % square)], product: Some(at / square), ..Row::default() }
            }
            Self::Ranges => Row {
                age: Some(band(at % cube, 3)),
                score: Some(band(at / cube % cube, 20)),
                amount: Some(band(at / cube / cube, 250_050).map(money)),
                ..Row::default()
            },
            Self::Mixed => {
                let (zone, step, product) = (at % cube, at / cube % cube, at / cube / cube);
                Row {
                    regions: (0..=zone % 3).map(|member| region(3 * zone + member)).collect(),
                    product: Some(product),
                    age: (product % 2 == 0).then(|| band(step, 2 + product % 5)),
                    amount: (product % 2 == 1).then(|| band(step, 100_000 + 1_025 * product).map(money)),
                    ..Row::default()
                }
            }
            Self::Overlapping => {
                let mut range = |most: u32| {
                    let low = random.u32(..most);
                    [low, low + 1 + random.u32(..2 * most / cube)]
                };
                let [age, score, amount] = [100, 1_000_000, 100_000_000].map(&mut range);
                Row { age: Some(age), score: Some(score), amount: Some(amount.map(money)), ..Row::default() }
            }
        };
        let mut rows = Vec::from_iter((0..count).map(row));
        random.shuffle(&mut rows);
        rows
    }
}

impl Row {
    #[inline]
    pub fn fits(&self, input: &Applicant) -> bool {
        fn within<T: PartialOrd>(range: &Option<[T; 2]>, value: &T) -> bool {
            range.as_ref().is_none_or(|[low, high]| low <= value && value < high)
        }
        self.product.is_none_or(|product| product == input.product)
            && within(&self.age, &input.age)
            && within(&self.score, &input.score)
            && (self.regions.is_empty() || self.regions.contains(&input.region))
            && within(&self.amount, &input.amount)
    }

    /// A random input that fits.
    pub fn input(&self, random: &mut Rng) -> Applicant {
        let region = random.choice(&self.regions).cloned().unwrap_or_default();
        let mut within = |range: Option<[u32; 2]>| range.map_or(0, |[low, high]| random.u32(low..high));
        let amount = money(within(self.amount.map(|ends| ends.map(|end| end.mantissa() as u32))));
        Applicant {
            region,
            product: self.product.unwrap_or(0),
            age: within(self.age),
            score: within(self.score),
            amount,
        }
    }

    /// Its cells, in the grammar that both engines share.
    pub fn cells(&self) -> [String; 5] {
        fn range<T: std::fmt::Display>(range: &Option<[T; 2]>) -> String {
            range.as_ref().map_or(String::new(), |[low, high]| format!("[{low}..{high})"))
        }
        let regions = Vec::from_iter(self.regions.iter().map(|region| format!("{region:?}"))).join(", ");
        let product = self.product.map_or(String::new(), |product| product.to_string());
        [regions, product, range(&self.age), range(&self.score), range(&self.amount)]
    }
}

/// The columns that any row tests.
pub fn columns(rows: &[Row]) -> Vec<usize> {
    (0..HEADERS.len()).filter(|&at| rows.iter().any(|row| !row.cells()[at].is_empty())).collect()
}

/// Each row's output is its place, with a reason.
pub fn csv(rows: &[Row]) -> String {
    let columns = columns(rows);
    let mut csv = String::from_iter(columns.iter().map(|&at| format!("{},", HEADERS[at]))) + "row,reason\n";
    for (place, cells) in rows.iter().map(Row::cells).enumerate() {
        columns.iter().for_each(|&at| _ = write!(csv, "\"{}\",", cells[at].replace('"', "\"\"")));
        _ = writeln!(csv, "{place},reason {}", place % 50);
    }
    csv
}
