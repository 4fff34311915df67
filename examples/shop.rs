//! Handles a shop's orders: discounts, credit holds, stock and back orders. Prints each rule that fires.
//!
//! `cargo run --example shop`

use rete_runtime::{Engine, Error, Fact, rules};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tier {
    Standard,
    Gold,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Status {
    New,
    Confirmed,
    Waiting,
    Shipped,
}

#[derive(Fact, Debug)]
struct Customer {
    #[fact(key)]
    id: u32,
    name: &'static str,
    tier: Tier,
}

#[derive(Fact, Debug)]
struct Order {
    id: u32,
    customer: u32,
    product: &'static str,
    quantity: u32,
    total: u64,
    status: Status,
}

#[derive(Fact, Debug)]
struct Stock {
    #[fact(key)]
    product: &'static str,
    units: u32,
}

#[derive(Fact, Debug)]
struct Delivery {
    product: &'static str,
    units: u32,
}

/// A customer's unpaid bill, which stops their new orders.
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

rules! {
    #[derive(Default)]
    struct Shop { log: Vec<String> }

    /// Gold customers get 10% off large orders, for as long as both stay true.
    rule gold_discount {
        Customer { id: customer, tier: Tier::Gold },
        Order { id, customer, total: > 100 },
        => infer Discount { order: id, percent: 10 }
    }

    rule bulk_discount {
        Order { id, quantity: >= 10 },
        => infer Discount { order: id, percent: 5 }
    }

    // Rules are tried from top to bottom, so goods are on the shelf before any order looks for them.
    rule restock {
        delivery @ Delivery { product, units: delivered },
        stock @ Stock { product, units },
        => {
            modify!(stock { units: units + delivered });
            retract!(delivery);
            self.log.push(format!("restock: {delivered} × {product}"));
        }
    }

    rule confirm {
        order @ Order { id, customer, total, status: Status::New },
        Customer { id: customer, name },
        not Hold { customer },
        let off: u64 = sum(percent) over Discount { order: id, percent },
        => {
            modify!(order { status: Status::Confirmed });
            self.log.push(format!("confirm: order {id}, {name} pays {} ({off}% off)", total * (100 - off) / 100));
        }
    }

    rule remind {
        Customer { id: customer, name },
        exists Hold { customer },
        exists Order { customer, status: Status::New },
        => self.log.push(format!("remind: {name} has a bill to pay first"))
    }

    rule ship {
        order @ Order { id, product, quantity, status: Status::Confirmed | Status::Waiting },
        stock @ Stock { product, units } if units >= quantity,
        => {
            modify!(order { status: Status::Shipped });
            modify!(stock { units: units - quantity });
            self.log.push(format!("ship: order {id}, {quantity} × {product}"));
        }
    }

    rule back_order {
        order @ Order { id, product, quantity, status: Status::Confirmed },
        not Stock { product, units: >= quantity },
        => {
            modify!(order { status: Status::Waiting });
            self.log.push(format!("back_order: order {id} waits for {quantity} × {product}"));
        }
    }

    query open_orders() -> Vec<u32> { Order { id, status: != Status::Shipped } => id }
}

/// Runs the rules, and notes what happened and what is left to do.
fn work(engine: &mut Engine<Shop>, event: &str, report: &mut Vec<String>) -> Result<(), Error> {
    engine.run()?;
    report.push(event.to_owned());
    report.extend(engine.state_mut().log.drain(..).map(|line| format!("  {line}")));
    report.push(format!("  open orders: {:?}", engine.query()?.open_orders()));
    Ok(())
}

fn one_day() -> Result<Vec<String>, Error> {
    let (mut engine, mut report) = (Engine::new(Shop::default()), Vec::new());
    engine.insert(Customer { id: 1, name: "Ada", tier: Tier::Gold });
    engine.insert(Customer { id: 2, name: "Ben", tier: Tier::Standard });
    engine.extend([Stock { product: "lamp", units: 12 }, Stock { product: "desk", units: 1 }]);
    let hold = engine.insert(Hold { customer: 2 });

    let order =
        |id, customer, product, quantity, total| Order { id, customer, product, quantity, total, status: Status::New };
    engine.extend([order(1, 1, "lamp", 10, 400), order(2, 2, "lamp", 5, 200), order(3, 2, "desk", 1, 300)]);
    work(&mut engine, "Three orders come in", &mut report)?;

    engine.retract(hold)?;
    work(&mut engine, "Ben pays his bill", &mut report)?;

    engine.insert(Delivery { product: "lamp", units: 20 });
    work(&mut engine, "Lamps are delivered", &mut report)?;
    Ok(report)
}

fn main() -> Result<(), Error> {
    println!("{}", one_day()?.join("\n"));
    Ok(())
}

#[test]
fn every_order_is_shipped_once_it_is_paid_for_and_in_stock() {
    let expected = [
        "Three orders come in",
        "  confirm: order 1, Ada pays 340 (15% off)",
        "  remind: Ben has a bill to pay first",
        "  ship: order 1, 10 × lamp",
        "  open orders: [2, 3]",
        "Ben pays his bill",
        "  confirm: order 2, Ben pays 200 (0% off)",
        "  confirm: order 3, Ben pays 300 (0% off)",
        "  ship: order 3, 1 × desk",
        "  back_order: order 2 waits for 5 × lamp",
        "  open orders: [2]",
        "Lamps are delivered",
        "  restock: 20 × lamp",
        "  ship: order 2, 5 × lamp",
        "  open orders: []",
    ];
    assert_eq!(one_day().unwrap(), expected);
}
