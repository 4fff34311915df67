//! Seeded choices.

use crate::schema::{Fact, Kind, Shape, Type};
use crate::value::{COLOURS, Scale, Value, WORDS};

/// Sums of these lose digits unless they are exact. All are whole multiples of 2^-56.
const FLOATS: [f64; 8] = [0.0, -0.0, 0.1, 0.1, 0.2, 1.0, 1e16, f64::NAN];

pub struct Dice(fastrand::Rng);

impl Dice {
    /// Dice that owe nothing to those of any other list of numbers.
    pub fn new(numbers: &[u64]) -> Self {
        let mix = |seed: u64, number: &u64| fastrand::Rng::with_seed(seed ^ number).u64(..);
        Self(fastrand::Rng::with_seed(numbers.iter().fold(0, mix)))
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.u32(..end as u32) as usize
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn any<T: Clone>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| self.pick(&items))
    }

    /// Calls `make` until it gives something.
    pub fn retry<T>(&mut self, mut make: impl FnMut(&mut Self) -> Option<T>) -> T {
        std::iter::repeat_with(|| make(self)).flatten().next().expect("the attempts never end")
    }

    pub fn int(&mut self) -> i64 {
        self.pick(&[-1, 0, 0, 0, 1, 1, 1, 2, 2])
    }

    pub fn shape(&mut self, kind: Kind) -> Shape {
        self.any(kind.shapes()).expect("every type has a shape")
    }

    pub fn value(&mut self, ty: Type) -> Value {
        match ty {
            Type::Int => Value::Int(self.int()),
            Type::Count => Value::Int(self.pick(&[1, 1, 2, 3])),
            Type::Float | Type::Measure => Value::float(self.pick(&FLOATS)),
            Type::Str => Value::Str(self.pick(&WORDS)),
            Type::Colour => Value::Colour(self.below(COLOURS.len())),
            Type::MaybeInt => Value::Maybe(self.percent(70).then(|| self.value(Type::Int).into())),
            Type::MaybeStr => Value::Maybe(self.percent(70).then(|| self.value(Type::Str).into())),
            Type::List => Value::List((0..self.below(4)).map(|_| self.value(Type::Int)).collect()),
            Type::Spot => Value::Spot(self.int(), self.pick(&[0, 1])),
            Type::MaybeSpot => Value::Maybe(self.percent(80).then(|| self.value(Type::Spot).into())),
            Type::Couple => Value::Couple(self.int(), self.pick(&[0, 0, 1])),
            Type::Roles => Value::List((-1..=2).filter(|_| self.percent(65)).map(Value::Int).collect()),
            Type::Series => Value::List(vec![Value::float(self.pick(&[0.0, -0.0, f64::NAN, f64::NAN]))]),
            Type::Amount => Value::Amount(self.pick(&[0, 1, 1, 1]), Scale(self.pick(&[0, 1, 2]))),
            Type::Fact(_) => unreachable!("a fact is not a field"),
        }
    }

    pub fn fact(&mut self, kind: Kind) -> Fact {
        let shape = self.shape(kind);
        Fact { shape, fields: shape.fields().iter().map(|(_, ty)| self.value(*ty)).collect() }
    }
}
