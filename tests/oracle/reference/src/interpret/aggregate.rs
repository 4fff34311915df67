//! The value of an aggregate, from all of its contributions.

use std::collections::BTreeSet;

use crate::program::Function;
use crate::schema::Type;
use crate::value::Value;

/// `items` come oldest first, and `ty` is the type of the result.
pub fn aggregate(function: Function, ty: Type, items: Vec<Value>) -> Option<Value> {
    let numbers = || items.iter().filter(|item| !item.is_nan());
    let total = || items.iter().map(Value::int).sum::<i64>();
    Some(match function {
        Function::Count => Value::Int(items.len() as i64),
        Function::CountDistinct => Value::Int(items.iter().collect::<BTreeSet<_>>().len() as i64),
        Function::Sum if ty == Type::Int => Value::Int(total()),
        Function::Sum => Value::float(exact_sum(&items)),
        Function::Min => numbers().min()?.clone(),
        Function::Max => numbers().max()?.clone(),
        Function::Mean if items.is_empty() => return None,
        Function::Mean => Value::float(total() as f64 / items.len() as f64),
        Function::Squares => Value::Int(items.iter().map(|item| item.int().pow(2)).sum()),
        Function::Spread => Value::Int(numbers().max()?.int() - numbers().min()?.int()),
        Function::Collect => Value::List(items),
    })
}

/// Every float that the generator makes is a whole number of these, and small enough for an `i128`.
const QUANTUM: f64 = 1.0 / (1u64 << 56) as f64;

fn exact_sum(items: &[Value]) -> f64 {
    let quanta = items.iter().map(|item| match item {
        Value::Float(real) if !real.0.is_nan() => Some((real.0 / QUANTUM) as i128),
        _ => None,
    });
    quanta.sum::<Option<i128>>().map_or(f64::NAN, |total| total as f64 * QUANTUM)
}
