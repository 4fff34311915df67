//! Pricing a basket with a new engine for each request: 20 facts under 200 rules.

mod basket;
mod plain;
mod rules;

use std::process::ExitCode;

use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Side};

use basket::Basket;

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| measure(run.side, run.size.unwrap_or(10_000)))
}

fn measure(side: Side, requests: u32) -> Result<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let baskets = (0..requests).map(|_| Basket::generate(&mut random));
    let baskets: Vec<_> = baskets.collect();
    match side {
        Side::Rules => Ok(rules::run(&baskets)?.to_string()),
        Side::Plain => Ok(plain::run(&baskets)?.to_string()),
        Side::Input => Ok(Vec::from_iter(baskets.iter().map(Basket::to_csv)).join("\n")),
        Side::Ascent | Side::Variant => Err(NO_SUCH_SIDE.into()),
    }
}
