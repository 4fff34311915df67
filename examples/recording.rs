//! Records a run to one HTML page, and prints what each rule cost.
//!
//! `cargo run --example recording -- run.html`. With no path, the page is `target/recording.html`.

use std::{env, error::Error, fs};

use rete_runtime::{Engine, Fact, rules};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tier {
    Gold,
    Plain,
}

#[derive(Fact, Debug)]
struct Customer {
    id: u32,
    tier: Tier,
}

#[derive(Fact, Debug)]
struct Order {
    id: u32,
    customer: u32,
    total: u64,
}

#[derive(Fact, Debug)]
struct Hold {
    customer: u32,
}

#[derive(Fact, Debug)]
#[fact(set)]
struct Discount {
    order: u32,
    percent: u64,
}

#[derive(Fact, Debug)]
struct Invoice {
    order: u32,
    due: u64,
}

rules! {
    struct Shop;

    rule gold_discount {
        Order { id, customer, total: > 100 },
        Customer { id: customer, tier: Tier::Gold },
        => infer Discount { order: id, percent: 10 }
    }

    rule bill {
        Order { id, customer, total },
        not Hold { customer },
        let off: u64 = sum(percent) over Discount { order: id, percent },
        => insert!(Invoice { order: id, due: total * (100 - off) / 100 })
    }

    rule release {
        hold @ Hold { customer },
        Customer { id: customer, tier: Tier::Gold },
        => retract!(hold)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut engine = Engine::new(Shop);
    engine.extend([(1, Tier::Gold), (2, Tier::Plain), (3, Tier::Gold)].map(|(id, tier)| Customer { id, tier }));
    engine.insert(Hold { customer: 3 });
    let orders = [(7, 1, 250), (8, 2, 400), (9, 3, 120), (10, 1, 60)];
    engine.extend(orders.map(|(id, customer, total)| Order { id, customer, total }));

    engine.start_recording();
    let outcome = engine.run();
    // The page is written first, since a run that failed is the one most worth seeing.
    let recording = engine.finish_recording().expect("it was started above");
    let path = env::args().nth(1).unwrap_or_else(|| "target/recording.html".to_owned());
    fs::write(&path, recording.html()).map_err(|cause| format!("cannot write {path}: {cause}"))?;
    outcome?;

    for Invoice { order, due } in engine.facts() {
        println!("order {order}: {due} due");
    }
    println!("\n{}\n\nOpen {path} in a browser.", recording.profile());
    Ok(())
}
