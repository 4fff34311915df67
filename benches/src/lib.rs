//! What the workloads' programs share. Each runs one side once, and `benches/run` compares the sides.

mod sample;

use std::{fmt::Debug, path::PathBuf, process::ExitCode};

use clap::{Args, Parser, ValueEnum};
use rete_runtime::Limits;

pub use sample::{Sample, quantile};

/// The outcome of a workload, or of a step of one.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The error of a workload that is asked for a side which it lacks.
pub const NO_SUCH_SIDE: &str = "this workload has no such side";

const ABOUT: &str = "Runs one side of this workload once, and prints its time, memory and result as JSON";

/// The arguments that every workload takes.
#[derive(Args)]
pub struct Run {
    /// Guests, lines, changes, requests, readings, inferred facts, events, entities, orders, plans, puzzles, machines or moves
    #[arg(value_parser = clap::value_parser!(u32).range(10..))]
    pub size: Option<u32>,
    /// What does the work
    #[arg(long, default_value = "rules")]
    pub side: Side,
}

/// What does a workload's work.
#[derive(Clone, Copy, ValueEnum)]
pub enum Side {
    /// This engine
    Rules,
    /// This engine, with the job written another way
    Variant,
    /// Hand-written Rust
    Plain,
    /// The ascent crate
    Ascent,
    /// Nothing: print the input, for the peers that are programs of their own
    Input,
}

/// The arguments of a workload that has none of its own.
#[derive(Parser)]
#[command(about = ABOUT)]
pub struct Arguments {
    /// The size and side.
    #[command(flatten)]
    pub run: Run,
}

/// The arguments of a workload that can read its input.
#[derive(Parser)]
#[command(about = ABOUT)]
pub struct FileArguments {
    /// The size and side.
    #[command(flatten)]
    pub run: Run,
    /// A CSV file, in place of a generated input
    #[arg(long, conflicts_with = "size")]
    pub file: Option<PathBuf>,
}

/// Parses the command line, and prints what the workload makes of it.
pub fn main<A: Parser>(workload: impl FnOnce(A) -> Result<String>) -> ExitCode {
    match workload(A::parse()) {
        Ok(output) => {
            println!("{output}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// A line for each fact, as the CLIPS twins of whole programs read them.
pub fn lines(facts: &[impl Debug]) -> String {
    facts.iter().map(|fact| format!("{fact:?}\n")).collect()
}

/// No limit on memory, since the largest sizes pass the default one.
pub fn limits() -> Limits {
    Limits { memory: usize::MAX, ..Limits::default() }
}
