//! A line drawing of solids: reading one, and making one up.

use std::collections::HashMap;
use std::fmt;

use crate::table;

/// A point, packed into one number that orders by x and then by y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point(u32);

impl Point {
    /// Coordinates are below this.
    const LIMIT: u32 = 10_000;

    fn new(x: u32, y: u32) -> Self {
        Self(x * Self::LIMIT + y)
    }

    pub fn coordinates(self) -> (i64, i64) {
        ((self.0 / Self::LIMIT).into(), (self.0 % Self::LIMIT).into())
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (x, y) = self.coordinates();
        write!(f, "({x}, {y})")
    }
}

/// Strokes of a pen, each through several points.
type Scene = &'static [&'static [(u32, u32)]];

#[rustfmt::skip]
const BOX_BEFORE_BOX: Scene = &[
    &[(0, 0), (8, 0), (12, 4), (12, 6), (12, 12), (10, 12), (4, 12), (0, 8), (0, 0)],
    &[(0, 8), (8, 8), (8, 0)], &[(8, 8), (12, 12)],
    &[(12, 6), (20, 6), (24, 10), (24, 20), (14, 20), (10, 16), (10, 12)],
    &[(10, 16), (20, 16), (20, 6)], &[(20, 16), (24, 20)],
];

#[rustfmt::skip]
const WEDGE_BEFORE_BOX: Scene = &[
    &[(0, 0), (12, 0), (18, 2), (14, 6), (10, 10), (7, 9), (4, 8), (0, 0)],
    &[(4, 8), (12, 0)],
    &[(14, 6), (22, 6), (26, 10), (26, 20), (11, 20), (7, 16), (7, 9)],
    &[(7, 16), (22, 16), (22, 6)], &[(22, 16), (26, 20)],
];

pub struct Drawing {
    pub lines: Vec<(Point, Point)>,
}

impl Drawing {
    /// Reads CSV with the columns `x1,y1,x2,y2`. Two or three lines must meet at every point.
    pub fn parse(text: &str) -> Result<Self, String> {
        let rows = table::parse(text, ["x1", "y1", "x2", "y2"])?;
        let mut lines = Vec::new();
        let mut arms = HashMap::<Point, Vec<Point>>::new();
        for row in &rows {
            let cells = row.cells.each_ref();
            let [x1, y1, x2, y2] = cells.map(|cell| coordinate(cell).map_err(|e| row.error(e)));
            let (p, q) = (Point::new(x1?, y1?), Point::new(x2?, y2?));
            if p == q {
                return Err(row.error(format!("both ends are at {p}")));
            }
            for (from, to) in [(p, q), (q, p)] {
                let arms = arms.entry(from).or_default();
                if arms.contains(&to) {
                    return Err(row.error(format!("{from} is already joined to {to}")));
                }
                if arms.len() == 3 {
                    return Err(row.error(format!("more than three lines meet at {from}")));
                }
                arms.push(to);
            }
            lines.push((p, q));
        }
        for (row, &(p, q)) in rows.iter().zip(&lines) {
            if let Some(end) = [p, q].iter().find(|end| arms[end].len() == 1) {
                return Err(row.error(format!("no other line meets this one at {end}")));
            }
        }
        Ok(Self { lines })
    }

    /// Tiles solids that partly hide each other, until there are at least `count` lines.
    pub fn generate(count: usize) -> Self {
        const TILE: u32 = 30;
        const COLUMNS: u32 = Point::LIMIT / TILE;
        let mut lines = Vec::new();
        for (tile, scene) in (0..).zip([BOX_BEFORE_BOX, WEDGE_BEFORE_BOX].iter().cycle()) {
            if lines.len() >= count {
                break;
            }
            let (left, bottom) = (tile / COLUMNS * TILE, tile % COLUMNS * TILE);
            let place = |(x, y)| Point::new(left + x, bottom + y);
            let segments = scene.iter().flat_map(|stroke| stroke.windows(2));
            lines.extend(segments.map(|ends| (place(ends[0]), place(ends[1]))));
        }
        Self { lines }
    }
}

/// Reads through a float, since exports often write 3 as `3.0`.
fn coordinate(cell: &str) -> Result<u32, String> {
    let last = Point::LIMIT - 1;
    match cell.parse::<f64>() {
        Ok(n) if n.fract() == 0.0 && (0.0..=last.into()).contains(&n) => Ok(n as u32),
        _ => Err(format!("{cell:?} is not a whole number from 0 to {last}")),
    }
}
