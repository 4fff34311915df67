//! Turns fuzzy conclusions into one number.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::RangeInclusive;

use super::{
    Degree, Membership,
    number::{Real, valid},
};
use crate::Aggregate;

/// The samples, as fractions of an interval, whose mean is exact for any cubic (Gauss–Legendre).
/// They lie inside it, so an upright edge at either end does no harm.
const SAMPLES: [f64; 2] = [0.211_324_865_405_187_1, 0.788_675_134_594_812_9];

/// What one fuzzy rule concludes: a set, cut off at the rule's strength. [`Membership::cut`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cut {
    region: Region,
    height: Degree,
}

/// The part of a set that lies within the range of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Region {
    set: Membership,
    start: Real,
    end: Real,
}

impl Membership {
    /// The set, cut off at the strength of the rule that concludes it and at the ends of the output's range.
    ///
    /// # Panics
    /// If the range is not finite, or runs backwards.
    #[must_use]
    #[track_caller]
    pub fn cut(self, strength: Degree, range: RangeInclusive<f64>) -> Cut {
        let requirement = "the range of a fuzzy output must be finite, and run from low to high";
        let (start, end) = range.into_inner();
        let end = valid(Real::within(end, start, f64::MAX, requirement));
        let start = valid(Real::within(start, f64::MIN, f64::MAX, requirement));
        Cut { region: Region { set: self, start, end }, height: strength }
    }
}

impl Cut {
    fn at(&self, x: f64) -> f64 {
        let Region { set, start, end } = self.region;
        if (start.get()..=end.get()).contains(&x) { (set.degree(x) & self.height).get() } else { 0.0 }
    }

    fn bends(&self) -> impl Iterator<Item = f64> {
        let range = self.region.start.get()..=self.region.end.get();
        let mut bends = Vec::from([*range.start(), *range.end()]);
        self.region.set.bends(self.height, &mut bends);
        bends.into_iter().filter(move |bend| range.contains(bend))
    }
}

/// The centre of the area under the highest of the cuts at each point. With no area there is no value.
///
/// `let volume: f64 = Centroid(set.cut(strength, 0.0..=120.0)) over Advice { set, strength }`
///
/// Triangles and trapezoids are integrated exactly, with no grid to choose.
#[derive(Clone, Default)]
pub struct Centroid {
    /// How often each region is cut at each height.
    cuts: BTreeMap<Region, BTreeMap<Degree, u32>>,
}

impl Aggregate for Centroid {
    type Item = Cut;
    type Output = f64;

    fn add(&mut self, cut: &Cut) {
        *self.cuts.entry(cut.region).or_default().entry(cut.height).or_default() += 1;
    }

    fn remove(&mut self, cut: &Cut) -> bool {
        let Some(heights) = self.cuts.get_mut(&cut.region) else { return false };
        if let Some(count) = heights.remove(&cut.height).filter(|&count| count > 1) {
            heights.insert(cut.height, count - 1);
        }
        if heights.is_empty() {
            self.cuts.remove(&cut.region);
        }
        true
    }

    fn value(&self) -> Option<f64> {
        let highest = |(&region, heights): (&Region, &BTreeMap<Degree, u32>)| {
            heights.last_key_value().map(|(&height, _)| Cut { region, height })
        };
        let cuts: Vec<Cut> = self.cuts.iter().filter_map(highest).collect();
        let mut bends = sorted(cuts.iter().flat_map(Cut::bends).collect());
        let crossings: Vec<f64> = bends.windows(2).flat_map(|ends| crossings(&cuts, ends[0], ends[1])).collect();
        bends.extend(crossings);
        let (mut area, mut centre) = (0.0, 0.0);
        for ends in sorted(bends).windows(2) {
            for x in SAMPLES.map(|fraction| between(ends[0], ends[1], fraction)) {
                let slice = cuts.iter().map(|cut| cut.at(x)).fold(0.0, f64::max) * (ends[1] / 2.0 - ends[0] / 2.0);
                if slice > 0.0 {
                    area += slice;
                    centre = between(centre, x, slice / area);
                }
            }
        }
        (area > 0.0).then_some(centre)
    }
}

fn sorted(mut points: Vec<f64>) -> Vec<f64> {
    points.sort_unstable_by(f64::total_cmp);
    points.dedup();
    points
}

fn between(start: f64, end: f64, fraction: f64) -> f64 {
    start * (1.0 - fraction) + end * fraction
}

/// Where cuts that are straight from `start` to `end` cross one another.
fn crossings(cuts: &[Cut], start: f64, end: f64) -> Vec<f64> {
    let heights = cuts.iter().map(|cut| SAMPLES.map(|fraction| cut.at(between(start, end, fraction))));
    let lines: Vec<[f64; 2]> = heights.filter(|&line| line != [0.0; 2]).collect();
    let pairs = lines.iter().enumerate().flat_map(|(index, a)| lines[..index].iter().map(move |b| (a, b)));
    let fractions = pairs.map(|(a, b)| {
        let gaps = [a[0] - b[0], a[1] - b[1]];
        between(SAMPLES[0], SAMPLES[1], gaps[0] / (gaps[0] - gaps[1]))
    });
    fractions.filter(|fraction| (0.0..1.0).contains(fraction)).map(|fraction| between(start, end, fraction)).collect()
}
