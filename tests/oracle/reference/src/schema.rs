//! The one family of fact types that all generated rule sets draw on.

use crate::value::{Value, expiry};

/// The type of a field or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// `i64`
    Int,
    /// `usize`
    Count,
    /// `f64`, with one of the values that facts hold.
    Float,
    /// `f64`, computed by an aggregate.
    Measure,
    /// `String`
    Str,
    /// `Colour`
    Colour,
    /// `Option<i64>`
    MaybeInt,
    /// `Option<String>`
    MaybeStr,
    /// `Vec<i64>`
    List,
    /// `Box<Spot>`
    Spot,
    /// `Option<Spot>`
    MaybeSpot,
    /// `(i64, i64)`
    Couple,
    /// `HashSet<i64>`
    Roles,
    /// `Vec<f64>`
    Series,
    /// `Amount`, whose equal values code can tell apart.
    Amount,
    /// A fact that was matched in this shape.
    Fact(Shape),
}

/// A fact type, under its Rust name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Plain, with three integers.
    Item,
    /// A plain tuple struct.
    Pair,
    /// A plain unit struct.
    Flag,
    /// Plain, with a string and a float.
    Note,
    /// Plain, with fields that take structured patterns.
    Bag,
    /// Plain, with fields for which `==` does not tell the whole story.
    Kit,
    /// A plain enum.
    Event,
    /// Plain, and expires.
    Ticket,
    /// Keyed by one field, and expires.
    Lease,
    /// Keyed by one field.
    Account,
    /// Keyed by two fields.
    Cell,
    /// Keyed by a type with its own `Hash` and `==`.
    Paint,
    /// A set of tuples.
    Edge,
    /// A set with a string and a float.
    Tag,
    /// A set with one integer.
    Mark,
    /// A set with two integers.
    Link,
    /// A set that holds a type with its own `Hash` and `==`.
    Shade,
    /// A set whose second field is `#[fact(min)]`.
    Cost,
    /// A unit set.
    Alarm,
    /// The set that backward rules conclude.
    Reach,
    /// The set that `need` rules fetch.
    Price,
    /// The set that an unrelated rule concludes, and nothing reads.
    Aside,
}

impl Kind {
    /// Whether it is `#[fact(set)]`.
    pub fn is_set(self) -> bool {
        self >= Self::Edge
    }

    /// Whether it has `#[fact(expires = ..)]`.
    pub fn expires(self) -> bool {
        matches!(self, Self::Ticket | Self::Lease)
    }

    /// How many of its leading fields are `#[fact(key)]`.
    pub fn keys(self) -> usize {
        match self {
            Self::Account | Self::Paint | Self::Lease => 1,
            Self::Cell => 2,
            _ => 0,
        }
    }

    /// The variants of an enum, or the one shape of a struct.
    pub fn shapes(self) -> impl ExactSizeIterator<Item = Shape> {
        (0..self.layouts().len()).map(move |variant| Shape { kind: self, variant })
    }

    /// The shape of a struct.
    pub fn shape(self) -> Shape {
        Shape { kind: self, variant: 0 }
    }

    fn layouts(self) -> &'static [(&'static str, &'static [Field])] {
        use Type::*;
        match self {
            Self::Item => &[("Item", &[("a", Int), ("b", Int), ("c", Int)])],
            Self::Pair => &[("Pair", &[("0", Int), ("1", Int)])],
            Self::Flag => &[("Flag", &[])],
            Self::Note => &[("Note", &[("a", Int), ("name", Str), ("weight", Float)])],
            Self::Bag => &[(
                "Bag",
                &[
                    ("a", Int),
                    ("items", List),
                    ("extra", MaybeInt),
                    ("alias", MaybeStr),
                    ("spot", Spot),
                    ("colour", Colour),
                ],
            )],
            Self::Kit => &[(
                "Kit",
                &[
                    ("a", Int),
                    ("amount", Amount),
                    ("roles", Roles),
                    ("couple", Couple),
                    ("place", MaybeSpot),
                    ("series", Series),
                ],
            )],
            Self::Event => {
                &[("Event::Open", &[("a", Int), ("b", Int)]), ("Event::Close", &[("0", Int)]), ("Event::Tick", &[])]
            }
            Self::Ticket => &[("Ticket", &[("a", Int), ("b", Int), ("c", Int)])],
            Self::Lease => &[("Lease", &[("id", Int), ("b", Int), ("c", Int)])],
            Self::Account => &[("Account", &[("id", Int), ("a", Int), ("b", Int)])],
            Self::Cell => &[("Cell", &[("name", Str), ("a", Int), ("weight", Float)])],
            Self::Paint => &[("Paint", &[("colour", Colour), ("a", Int), ("trim", Colour)])],
            Self::Shade => &[("Shade", &[("a", Int), ("colour", Colour)])],
            Self::Edge => &[("Edge", &[("0", Int), ("1", Int)])],
            Self::Tag => &[("Tag", &[("name", Str), ("weight", Float)])],
            Self::Mark => &[("Mark", &[("a", Int)])],
            Self::Link => &[("Link", &[("a", Int), ("b", Int)])],
            Self::Cost => &[("Cost", &[("node", Int), ("total", Int)])],
            Self::Alarm => &[("Alarm", &[])],
            Self::Reach => &[("Reach", &[("from", Int), ("to", Int)])],
            Self::Price => &[("Price", &[("sku", Int), ("cost", Int)])],
            Self::Aside => &[("Aside", &[])],
        }
    }
}

/// A field's name and type.
pub type Field = (&'static str, Type);

/// A struct, or one variant of an enum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    /// The type.
    pub kind: Kind,
    /// The variant, or 0 for a struct.
    pub variant: usize,
}

impl Shape {
    /// How a pattern names it.
    pub fn path(self) -> &'static str {
        self.kind.layouts()[self.variant].0
    }

    /// Its fields, in order.
    pub fn fields(self) -> &'static [Field] {
        self.kind.layouts()[self.variant].1
    }

    /// Whether its fields go by position.
    pub fn is_tuple(self) -> bool {
        self.fields().first().is_some_and(|(name, _)| *name == "0")
    }

    /// Whether it is a variant, whose fields `x.field` cannot reach.
    pub fn is_variant(self) -> bool {
        self.kind.layouts().len() > 1
    }
}

impl std::fmt::Debug for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.path())
    }
}

/// A fact of any type in the family.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    /// Its type and variant.
    pub shape: Shape,
    /// One value for each field of the shape.
    pub fields: Vec<Value>,
}

impl Fact {
    /// Its type.
    pub fn kind(&self) -> Kind {
        self.shape.kind
    }

    /// Whether it agrees with another in all fields but a `min`, and is less in that.
    pub fn beats(&self, other: &Self) -> bool {
        let are_rivals = [self, other].iter().all(|own| own.kind() == Kind::Cost) && self.fields[0] == other.fields[0];
        are_rivals && self.fields[1] < other.fields[1]
    }

    /// Whether it has expired by a time.
    pub fn is_over(&self, now: u64) -> bool {
        self.kind().expires() && expiry(self.fields[1].int(), self.fields[2].int()) <= now
    }

    /// The values of its key fields.
    pub fn key(&self) -> &[Value] {
        &self.fields[..self.kind().keys()]
    }
}

impl std::fmt::Debug for Fact {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?}{:?}", self.shape, self.fields)
    }
}
