//! The facts and rules that watch card payments. Each rule concerns one card at a time. Times are in seconds.

use rete_runtime::{Fact, rules};
use serde::{Deserialize, Serialize};

const BURST_PURCHASES: usize = 5;
const BURST_SECONDS: u64 = 60;
/// The cardholder is asked to confirm a purchase of this many cents or more.
const LARGE: u64 = 50_000;
const CONFIRM_WITHIN: u64 = 5 * 60;
const AIRLINER_KM_PER_HOUR: f64 = 900.0;
/// Places this close are taken to be one, since terminals report them roughly.
const NEARBY_KM: f64 = 50.0;
/// Long enough to fly anywhere, so no older event can matter.
const DAY: u64 = 24 * 60 * 60;

/// A payment by card.
#[derive(Fact, Debug, Clone, PartialEq, Serialize, Deserialize)]
#[fact(expires = at + DAY)]
pub struct Purchase {
    pub id: u64,
    #[fact(shard)]
    pub card: u64,
    pub at: u64,
    pub cents: u64,
    pub place: Place,
}

/// The cardholder's word that a purchase was theirs.
#[derive(Fact, Debug, Clone, PartialEq, Serialize, Deserialize)]
#[fact(expires = at + DAY)]
pub struct Confirmation {
    pub purchase: u64,
    #[fact(shard)]
    pub card: u64,
    pub at: u64,
}

/// Something for a person to look at. No rule reads or retracts these: the program takes them.
#[derive(Fact, Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Alert {
    pub at: u64,
    #[fact(shard)]
    pub card: u64,
    pub kind: Kind,
    /// The purchase in doubt, if it is one alone.
    pub purchase: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Velocity,
    ImpossibleTravel,
    Timeout,
}

/// A card that is in a burst of purchases.
#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Burst {
    #[fact(shard)]
    pub card: u64,
}

/// When and where a card was last used.
#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(expires = at + DAY)]
pub struct LastUse {
    #[fact(key, shard)]
    pub card: u64,
    pub at: u64,
    pub place: Place,
}

/// A point on the Earth, in degrees.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub lat: f64,
    pub lon: f64,
}

impl Place {
    /// The great-circle distance, by the haversine formula.
    fn km_to(self, other: Self) -> f64 {
        let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
        let shrinkage = self.lat.to_radians().cos() * other.lat.to_radians().cos();
        let angle = haversine(other.lat - self.lat) + shrinkage * haversine(other.lon - self.lon);
        2.0 * 6371.0 * angle.clamp(0.0, 1.0).sqrt().asin()
    }

    fn is_out_of_reach(self, other: Self, seconds: u64) -> bool {
        self.km_to(other) > NEARBY_KM + AIRLINER_KM_PER_HOUR * seconds as f64 / 3600.0
    }
}

rules! {
    #[derive(Clone, Default, Serialize, Deserialize)]
    pub struct Fraud;

    rule burst {
        let purchases = count() over { Purchase { card, at }, during at..at + BURST_SECONDS } by card,
        if purchases >= BURST_PURCHASES,
        => infer Burst { card }
    }

    /// A burst stays one fact however its count goes up and down, so it raises one alert.
    rule velocity {
        Burst { card },
        => insert!(Alert { at: now!(), card, kind: Kind::Velocity, purchase: None })
    }

    rule first_use {
        Purchase { card, at, place },
        not LastUse { card },
        => insert!(LastUse { card, at, place })
    }

    /// Only the last use counts: to compare each purchase with all earlier ones is quadratic on a busy card.
    /// The pattern reads only `card`, so the change to `last` matches no purchase again.
    rule impossible_travel {
        Purchase { id, card, at, place },
        last @ LastUse { card },
        => {
            if place.is_out_of_reach(last.place, at.abs_diff(last.at)) {
                insert!(Alert { at, card, kind: Kind::ImpossibleTravel, purchase: Some(id) });
            }
            modify!(last { at, place });
        }
    }

    rule timeout {
        Purchase { id, card, at, cents: >= LARGE },
        not Confirmation { card, purchase: id },
        after at + CONFIRM_WITHIN,
        => insert!(Alert { at: now!(), card, kind: Kind::Timeout, purchase: Some(id) })
    }
}
