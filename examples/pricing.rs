//! Prices carts in decimal money: the best of several discounts for each line, and coupons that exclude each other.
//! Each till is a thread with an engine of its own, and all of them share one catalogue.
//!
//! `cargo run --example pricing`

#[path = "pricing/rules.rs"]
mod rules;

use std::{fmt::Write, sync::Arc, thread};

use rete_runtime::Engine;
use rules::{Cart, Catalogue, Item, Pricing, Shelf};

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn cart(id: u32, items: &[(&str, u32)], coupons: &[&str]) -> Cart {
    Cart {
        id,
        member: false,
        items: items.iter().map(|&(sku, quantity)| Item { sku: sku.into(), quantity }).collect(),
        coupons: coupons.iter().map(|&code| code.into()).collect(),
    }
}

fn till(catalogue: &Arc<Catalogue>) -> Engine<Pricing> {
    let mut engine = Engine::new(Pricing);
    engine.insert(Shelf(Arc::clone(catalogue)));
    engine
}

fn receipt(till: &mut Engine<Pricing>, cart: Cart) -> Result<String, Failure> {
    let id = cart.id;
    till.insert(cart);
    let view = till.query()?;
    let Some(quote) = view.quote(id) else {
        return Ok(format!("Cart {id} cannot be priced: we do not sell {}\n", view.unknown_products(id).join(", ")));
    };
    let mut text = format!("Cart {id}\n");
    for entry in [&quote.goods, &quote.discounts, &quote.coupons].into_iter().flatten() {
        writeln!(text, "  {:<32}{:>8.2}", entry.label, entry.amount)?;
    }
    for code in &quote.unused_coupons {
        writeln!(text, "  {code} does not apply")?;
    }
    writeln!(text, "  {:<32}{:>8.2}", "total", quote.total)?;
    Ok(text)
}

fn main() -> Result<(), Failure> {
    let catalogue = Arc::new(Catalogue::sample());
    let carts = [
        cart(1, &[("mug", 2), ("beans", 1), ("mug", 1)], &["WELCOME10", "WELCOME5"]),
        Cart {
            member: true,
            ..cart(2, &[("grinder", 1), ("beans", 6), ("decaf", 1)], &["WELCOME5", "WELCOME10", "SPRING"])
        },
        cart(3, &[("beans", 1), ("teapot", 1)], &[]),
    ];
    thread::scope(|scope| {
        let tills = carts.map(|cart| scope.spawn(|| receipt(&mut till(&catalogue), cart)));
        for till in tills {
            println!("{}", till.join().expect("a till does not panic")?);
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines of a receipt after its heading, with no padding.
    fn priced(till: &mut Engine<Pricing>, cart: Cart) -> Vec<String> {
        let receipt = receipt(till, cart).unwrap();
        receipt.lines().skip(1).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    }

    fn sample_till() -> Engine<Pricing> {
        till(&Arc::new(Catalogue::sample()))
    }

    #[test]
    fn a_product_added_twice_counts_towards_one_discount() {
        assert_eq!(
            priced(&mut sample_till(), cart(1, &[("mug", 2), ("beans", 1), ("mug", 2), ("decaf", 0)], &[])),
            ["4 × mug 31.96", "1 × beans 12.90", "mug: 3 for 2 -7.99", "total 36.87"]
        );
    }

    #[test]
    fn each_line_gets_only_its_best_discount() {
        let cart = Cart { member: true, ..cart(1, &[("grinder", 1), ("beans", 6), ("decaf", 1)], &[]) };
        assert_eq!(
            priced(&mut sample_till(), cart)[3..],
            [
                "grinder: member's 5% -4.45",
                "beans: bulk 12% -9.29",
                "decaf: first bag half price -5.73",
                "total 158.38"
            ]
        );
    }

    #[test]
    fn the_best_coupon_of_each_campaign_follows_the_cart() {
        let (mut till, coupons) = (sample_till(), ["WELCOME5", "WELCOME10", "SPRING"]);
        assert_eq!(
            priced(&mut till, cart(1, &[("beans", 2)], &coupons))[1..],
            ["WELCOME5 -5.00", "WELCOME10 does not apply", "SPRING does not apply", "total 20.80"]
        );
        assert_eq!(
            priced(&mut till, cart(1, &[("grinder", 2)], &coupons))[1..],
            ["WELCOME10 -17.80", "SPRING -15.00", "WELCOME5 does not apply", "total 145.20"]
        );
    }

    #[test]
    fn a_coupon_given_twice_counts_once() {
        assert_eq!(
            priced(&mut sample_till(), cart(1, &[("beans", 2)], &["WELCOME5", "WELCOME5", "FREE"]))[1..],
            ["WELCOME5 -5.00", "FREE does not apply", "total 20.80"]
        );
    }

    #[test]
    fn an_empty_cart_costs_nothing() {
        assert_eq!(priced(&mut sample_till(), cart(1, &[], &[])), ["total 0.00"]);
    }

    #[test]
    fn a_cart_with_an_unknown_product_has_no_price() {
        assert_eq!(
            receipt(&mut sample_till(), cart(3, &[("beans", 1), ("teapot", 1)], &[])).unwrap(),
            "Cart 3 cannot be priced: we do not sell teapot\n"
        );
    }

    #[test]
    fn tills_share_the_catalogue() {
        let catalogue = Arc::new(Catalogue::sample());
        let first = till(&catalogue);
        let tills = [first.clone(), first];
        assert_eq!(Arc::strong_count(&catalogue), 1 + tills.len());
    }
}
