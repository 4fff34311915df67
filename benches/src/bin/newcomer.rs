//! One job, written well and in four ways that a newcomer might.
//!
//! Orders come one at a time, and those over their customer's limit are flagged. Then all go.

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use foldhash::HashMap;
use rete_bench::{NO_SUCH_SIDE, Result, Run, Sample, Side};
use rete_runtime::{Engine, Fact, rules};

/// Runs one style once, and prints its time, memory and result as JSON.
#[derive(Parser)]
struct Arguments {
    style: Style,
    #[command(flatten)]
    run: Run,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Style {
    /// Each pattern joins those before it, by numbers.
    Tidy,
    /// The first two patterns share no variable.
    Unlucky,
    /// The keys are strings.
    Strings,
    /// Nine orders in ten are from one customer.
    HotKey,
    /// The rule also reads a setting, which changes before every tenth order.
    Config,
}

#[derive(Fact)]
struct Customer<K> {
    id: K,
    limit: u64,
}

#[derive(Fact)]
struct Product<K> {
    id: K,
    risk: u64,
}

#[derive(Fact)]
struct Order<K> {
    customer: K,
    product: K,
    total: u64,
}

#[derive(Fact)]
struct Settings {
    #[fact(key)]
    name: &'static str,
    floor: u64,
}

rules! {
    struct Tidy { checksum: u64 }

    rule flag {
        order @ Order::<u32> { customer, product, total },
        Customer::<u32> { id: customer, limit: < total },
        Product::<u32> { id: product, risk },
        => { self.checksum += total * risk; retract!(order); }
    }
}

rules! {
    struct Unlucky { checksum: u64 }

    rule flag {
        Customer::<u32> { id: customer, limit },
        Product::<u32> { id: product, risk },
        order @ Order::<u32> { customer, product, total, total: > limit },
        => { self.checksum += total * risk; retract!(order); }
    }
}

rules! {
    struct Strings { checksum: u64 }

    rule flag {
        order @ Order::<String> { customer, product, total },
        Customer::<String> { id: customer, limit: < total },
        Product::<String> { id: product, risk },
        => { self.checksum += total * risk; retract!(order); }
    }
}

rules! {
    struct Config { checksum: u64 }

    rule flag {
        Settings { floor },
        order @ Order::<u32> { customer, product, total, total: > floor },
        Customer::<u32> { id: customer, limit: < total },
        Product::<u32> { id: product, risk },
        => { self.checksum += total * risk; retract!(order); }
    }
}

struct Input<K> {
    customers: Vec<Customer<K>>,
    products: Vec<Product<K>>,
    orders: Vec<Order<K>>,
}

impl<K> Input<K> {
    /// Every limit and floor lies between the usual totals and the large ones, so that changing
    /// the floor changes no outcome.
    fn generate(style: Style, orders: u32, key: impl Fn(u32) -> K) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let (customers, products) = (orders.div_ceil(50), orders.div_ceil(200));
        let customer = |id| Customer { id: key(id), limit: 1_000 + u64::from(id % 1_000) };
        let product = |id| Product { id: key(id), risk: 1 + u64::from(id % 7) };
        let order = |number: u32| {
            let hot = style == Style::HotKey && !number.is_multiple_of(10);
            let customer = random.u32(..customers);
            let large = random.u32(..10) == 0;
            Order {
                customer: key(if hot { 0 } else { customer }),
                product: key(random.u32(..products)),
                total: random.u64(..1_000) + if large { 2_000 } else { 0 },
            }
        };
        Self {
            customers: (0..customers).map(customer).collect(),
            products: (0..products).map(product).collect(),
            orders: (0..orders).map(order).collect(),
        }
    }
}

/// A macro, because each rule set gives an engine of another type.
macro_rules! play {
    ($rules:ident, $input:expr, $before_order:expr) => {{
        let input = $input;
        let mut engine = Engine::new($rules { checksum: 0 });
        let (sample, work) = Sample::measure(|| {
            engine.extend(input.customers);
            engine.extend(input.products);
            let mut work = 2 * input.orders.len() as u64;
            let mut handles = Vec::with_capacity(input.orders.len());
            for (number, order) in (0u64..).zip(input.orders) {
                $before_order(&mut engine, number);
                handles.push(engine.insert(order));
                work += engine.run()?.fired;
            }
            for handle in handles {
                if engine.get(handle).is_some() {
                    engine.retract(handle)?;
                    engine.run()?;
                }
            }
            Ok(work)
        })?;
        sample.result(engine.state().checksum).work(work)
    }};
}

fn change_floor(engine: &mut Engine<Config>, number: u64) {
    if number.is_multiple_of(10) {
        let (name, floor) = ("review", 1_000 + number % 1_000);
        engine.insert(Settings { name, floor });
    }
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { style, run }| measure(run.side, style, run.size.unwrap_or(100_000)))
}

fn measure(side: Side, style: Style, orders: u32) -> Result<String> {
    let numbered = || Input::generate(style, orders, |id| id);
    let named = || Input::generate(style, orders, |id| format!("reference-{id:08}"));
    let sample = match (side, style) {
        (Side::Rules, Style::Tidy | Style::HotKey) => play!(Tidy, numbered(), |_, _| ()),
        (Side::Rules, Style::Unlucky) => play!(Unlucky, numbered(), |_, _| ()),
        (Side::Rules, Style::Strings) => play!(Strings, named(), |_, _| ()),
        (Side::Rules, Style::Config) => play!(Config, numbered(), change_floor),
        (Side::Plain, _) => by_hand(&numbered())?,
        _ => return Err(NO_SUCH_SIDE.into()),
    };
    Ok(sample.to_string())
}

/// Only checks the result: the styles are timed against the tidy one.
fn by_hand(input: &Input<u32>) -> Result<Sample> {
    let (sample, checksum) = Sample::measure(|| {
        let limits: HashMap<_, _> = input.customers.iter().map(|c| (c.id, c.limit)).collect();
        let risks: HashMap<_, _> = input.products.iter().map(|p| (p.id, p.risk)).collect();
        let orders = input.orders.iter();
        let flagged = orders.filter(|order| limits[&order.customer] < order.total);
        let scores = flagged.map(|order| order.total * risks[&order.product]);
        Ok(scores.sum::<u64>())
    })?;
    Ok(sample.result(checksum))
}
