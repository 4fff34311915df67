//! The Rust side of the family that `rete_reference::schema` describes.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use rete_reference::schema::{self, Kind, Shape};
use rete_reference::value::{Scale, Value};
use rete_runtime::Fact;
use serde::{Deserialize, Serialize};

use crate::convert::{FromValue, Member, ToValue};
use crate::fuse::{Site, pass};
use crate::user::expiry;

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    pub a: i64,
    pub b: i64,
    pub c: i64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Pair(pub i64, pub i64);

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Flag;

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Note {
    pub a: i64,
    pub name: String,
    pub weight: f64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Bag {
    pub a: i64,
    pub items: Vec<i64>,
    pub extra: Option<i64>,
    pub alias: Option<String>,
    pub spot: Box<Spot>,
    pub colour: Colour,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Kit {
    pub a: i64,
    pub amount: Amount,
    pub roles: HashSet<i64>,
    pub couple: (i64, i64),
    pub place: Option<Spot>,
    pub series: Vec<f64>,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub enum Event {
    Open { a: i64, b: i64 },
    Close(i64),
    Tick,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(expires = expiry(b, c))]
pub struct Ticket {
    pub a: i64,
    pub b: i64,
    pub c: i64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(expires = expiry(b, c))]
pub struct Lease {
    #[fact(key)]
    pub id: i64,
    pub b: i64,
    pub c: i64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Account {
    #[fact(key)]
    pub id: i64,
    pub a: i64,
    pub b: i64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Cell {
    #[fact(key)]
    pub name: String,
    #[fact(key)]
    pub a: i64,
    pub weight: f64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Paint {
    #[fact(key)]
    pub colour: Colour,
    pub a: i64,
    pub trim: Colour,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Shade {
    pub a: i64,
    pub colour: Colour,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Edge(pub i64, pub i64);

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Tag {
    pub name: String,
    pub weight: f64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Mark {
    pub a: i64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Link {
    pub a: i64,
    pub b: i64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Cost {
    pub node: i64,
    #[fact(min)]
    pub total: i64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Alarm;

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Reach {
    pub from: i64,
    pub to: i64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Price {
    pub sku: i64,
    pub cost: i64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Aside;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub x: i64,
    pub y: i64,
}

/// Units and a scale. Only the units count in a comparison, as with a decimal.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Amount(pub i64, pub i64);

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.partial_cmp(&other.0)
    }
}

/// A type whose every trait can be made to panic.
#[derive(Debug, Copy, Eq, Serialize, Deserialize)]
pub enum Colour {
    Red,
    Green,
    Blue,
}

#[expect(clippy::non_canonical_clone_impl, reason = "it has to be able to panic")]
impl Clone for Colour {
    fn clone(&self) -> Self {
        pass(Site::Clone);
        *self
    }
}

impl PartialEq for Colour {
    fn eq(&self, other: &Self) -> bool {
        pass(Site::Eq);
        *self as u8 == *other as u8
    }
}

impl Hash for Colour {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        pass(Site::Hash);
        // Two colours collide, so that an engine which trusts a hash is found out.
        hasher.write_u8(*self as u8 / 2);
    }
}

impl Ord for Colour {
    fn cmp(&self, other: &Self) -> Ordering {
        pass(Site::Ord);
        (*self as u8).cmp(&(*other as u8))
    }
}

impl PartialOrd for Colour {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

macro_rules! structs {
    ($($name:ident { $($field:tt)* })*) => {$(
        impl Member for $name {
            const KIND: Kind = Kind::$name;

            fn to_fact(&self) -> schema::Fact {
                schema::Fact { shape: Self::KIND.shape(), fields: vec![$(self.$field.to_value()),*] }
            }

            fn from_fact(fact: &schema::Fact) -> Self {
                let mut _fields = fact.fields.iter();
                Self { $($field: FromValue::from_value(_fields.next().expect("the schema has it"))),* }
            }
        }
    )*};
}

structs! {
    Item { a b c }
    Pair { 0 1 }
    Flag {}
    Note { a name weight }
    Bag { a items extra alias spot colour }
    Kit { a amount roles couple place series }
    Ticket { a b c }
    Lease { id b c }
    Account { id a b }
    Cell { name a weight }
    Paint { colour a trim }
    Shade { a colour }
    Edge { 0 1 }
    Tag { name weight }
    Mark { a }
    Link { a b }
    Cost { node total }
    Alarm {}
    Reach { from to }
    Price { sku cost }
    Aside {}
}

impl Member for Event {
    const KIND: Kind = Kind::Event;

    fn to_fact(&self) -> schema::Fact {
        let (variant, fields) = match *self {
            Self::Open { a, b } => (0, vec![Value::Int(a), Value::Int(b)]),
            Self::Close(a) => (1, vec![Value::Int(a)]),
            Self::Tick => (2, Vec::new()),
        };
        schema::Fact { shape: Shape { kind: Self::KIND, variant }, fields }
    }

    fn from_fact(fact: &schema::Fact) -> Self {
        match &fact.fields[..] {
            [a, b] => Self::Open { a: a.int(), b: b.int() },
            [a] => Self::Close(a.int()),
            _ => Self::Tick,
        }
    }
}

impl ToValue for Spot {
    fn to_value(&self) -> Value {
        Value::Spot(self.x, self.y)
    }
}

impl FromValue for Spot {
    fn from_value(value: &Value) -> Self {
        let Value::Spot(x, y) = *value else { panic!("{value:?} is not a spot") };
        Self { x, y }
    }
}

impl ToValue for Amount {
    fn to_value(&self) -> Value {
        Value::Amount(self.0, Scale(self.1))
    }
}

impl FromValue for Amount {
    fn from_value(value: &Value) -> Self {
        let Value::Amount(units, Scale(scale)) = *value else { panic!("{value:?} is not an amount") };
        Self(units, scale)
    }
}

impl ToValue for Colour {
    fn to_value(&self) -> Value {
        Value::Colour(*self as usize)
    }
}

impl FromValue for Colour {
    fn from_value(value: &Value) -> Self {
        let Value::Colour(index) = *value else { panic!("{value:?} is not a colour") };
        [Self::Red, Self::Green, Self::Blue][index]
    }
}
