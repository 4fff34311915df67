//! The facts of the labelling, and the geometry that tells the kinds of junction apart.

use rete_runtime::Fact;

use super::drawing::Point;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Split,
    Join,
    LastPoint,
    FirstPoint,
    Label,
    Draw,
    Done,
}

#[derive(Fact)]
pub struct Phase {
    pub is: Step,
}

#[derive(Fact)]
pub struct Line {
    pub from: Point,
    pub to: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    Convex,
    Concave,
    Outline,
    Unknown,
}

/// A line as seen from one of its ends.
#[derive(Fact)]
pub struct Edge {
    pub from: Point,
    pub to: Point,
    pub joined: bool,
    pub label: Label,
    pub drawn: bool,
}

impl Edge {
    pub fn new(from: Point, to: Point) -> Self {
        Self { from, to, joined: false, label: Label::Unknown, drawn: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Corner,
    Tee,
    Fork,
    Arrow,
}

/// Lines that meet. The arms end at `a`, `b` and `c`; of a tee or an arrow, `b` is the shaft.
#[derive(Fact)]
pub struct Junction {
    pub at: Point,
    pub kind: Kind,
    pub a: Point,
    pub b: Point,
    pub c: Point,
}

impl Junction {
    fn new(at: Point, kind: Kind, shaft: Point, p: Point, q: Point) -> Self {
        let (a, b, c) = (p.min(q), shaft, p.max(q));
        Self { at, kind, a, b, c }
    }

    pub fn of_two(at: Point, p: Point, q: Point) -> Self {
        Self::new(at, Kind::Corner, Point::default(), p, q)
    }

    pub fn of_three(at: Point, p: Point, q: Point, r: Point) -> Self {
        match (turn(at, p, q), turn(at, q, r), turn(at, r, p)) {
            (0, _, _) => Self::new(at, Kind::Tee, r, p, q),
            (_, 0, _) => Self::new(at, Kind::Tee, p, q, r),
            (_, _, 0) => Self::new(at, Kind::Tee, q, r, p),
            (pq, qr, rp) if pq == qr && qr == rp => Self::new(at, Kind::Fork, q, p, r),
            (pq, qr, _) if pq == qr => Self::new(at, Kind::Arrow, q, p, r),
            (_, qr, rp) if qr == rp => Self::new(at, Kind::Arrow, r, p, q),
            _ => Self::new(at, Kind::Arrow, p, q, r),
        }
    }
}

/// Which way the arm to `q` turns from the arm to `p`: 1, -1, or 0 when they are in line.
fn turn(at: Point, p: Point, q: Point) -> i64 {
    let [(x, y), (px, py), (qx, qy)] = [at, p, q].map(Point::coordinates);
    ((px - x) * (qy - y) - (py - y) * (qx - x)).signum()
}
