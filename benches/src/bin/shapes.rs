//! Random rules of many different shapes, to see how long they take to build. Run, it prints a checksum.
//!
//! There are 10 rules, unless it is built with more as `wide` is.

use rete_runtime::{Engine, Error, Fact, rules};

#[cfg(not(any(rules = "100", rules = "1000")))]
include!(concat!(env!("OUT_DIR"), "/shapes_10.rs"));
#[cfg(rules = "100")]
include!(concat!(env!("OUT_DIR"), "/shapes_100.rs"));
#[cfg(rules = "1000")]
include!(concat!(env!("OUT_DIR"), "/shapes_1000.rs"));

fn main() -> Result<(), Error> {
    let mut engine = Engine::new(Shapes { checksum: 0 });
    (0..20).for_each(|n| insert_one_of_each(&mut engine, [n, n * 3 % 20, n * 7 % 20, n / 2, n % 5]));
    engine.run()?;
    println!("{}", engine.state().checksum);
    Ok(())
}
