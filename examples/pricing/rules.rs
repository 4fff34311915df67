//! The facts and rules that price a cart. They only infer, so a quote follows every change to its cart.

use std::{collections::BTreeMap, sync::Arc};

use rete_runtime::{Fact, rules};
use rust_decimal::{Decimal, RoundingStrategy};

/// What the shop sells, and the coupons that it honours.
#[derive(Debug, PartialEq)]
pub struct Catalogue {
    products: BTreeMap<&'static str, Product>,
    coupons: BTreeMap<&'static str, Coupon>,
}

#[derive(Debug, PartialEq)]
struct Product {
    price: Decimal,
    category: Category,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Category {
    Coffee,
    Crockery,
    Equipment,
}

#[derive(Debug, PartialEq)]
struct Coupon {
    /// Coupons of one campaign exclude each other.
    campaign: &'static str,
    minimum: Decimal,
    reward: Reward,
}

#[derive(Debug, PartialEq)]
enum Reward {
    Percent(u32),
    Amount(Decimal),
}

impl Catalogue {
    /// A small coffee shop.
    pub fn sample() -> Self {
        let product = |cents, category| Product { price: Decimal::new(cents, 2), category };
        let coupon = |campaign, cents, reward| Coupon { campaign, minimum: Decimal::new(cents, 2), reward };
        Self {
            products: BTreeMap::from([
                ("beans", product(1290, Category::Coffee)),
                ("decaf", product(1145, Category::Coffee)),
                ("mug", product(799, Category::Crockery)),
                ("grinder", product(8900, Category::Equipment)),
            ]),
            coupons: BTreeMap::from([
                ("WELCOME5", coupon("welcome", 2000, Reward::Amount(Decimal::new(500, 2)))),
                ("WELCOME10", coupon("welcome", 0, Reward::Percent(10))),
                ("SPRING", coupon("spring", 10_000, Reward::Amount(Decimal::new(1500, 2)))),
            ]),
        }
    }
}

/// Puts a catalogue in the reach of conditions. Any number of engines can share one.
#[derive(Fact, Debug, Clone)]
pub struct Shelf(pub Arc<Catalogue>);

/// Inserting a cart again, under the same `id`, replaces it.
#[derive(Fact, Debug, Clone)]
pub struct Cart {
    #[fact(key)]
    pub id: u32,
    pub member: bool,
    pub items: Vec<Item>,
    pub coupons: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub sku: String,
    pub quantity: u32,
}

/// All that a cart holds of one product.
#[derive(Fact, Debug, Clone)]
#[fact(set)]
struct Line {
    cart: u32,
    sku: String,
    category: Category,
    quantity: u32,
    price: Decimal,
}

impl Line {
    fn amount(&self) -> Decimal {
        self.price * Decimal::from(self.quantity)
    }
}

/// A discount that a line could have.
#[derive(Fact, Debug, Clone)]
#[fact(set)]
struct Offer {
    cart: u32,
    sku: String,
    name: &'static str,
    saving: Decimal,
}

impl Offer {
    fn on(line: &Line, name: &'static str, saving: Decimal) -> Self {
        Self { cart: line.cart, sku: line.sku.clone(), name, saving }
    }
}

/// The one discount that a line gets.
#[derive(Fact, Debug, Clone)]
#[fact(set)]
struct Discount {
    cart: u32,
    label: String,
    saving: Decimal,
}

/// What a cart costs after its discounts and before its coupons.
#[derive(Fact, Debug, Clone)]
#[fact(set)]
struct Subtotal {
    cart: u32,
    amount: Decimal,
}

/// A coupon whose terms a cart meets.
#[derive(Fact, Debug, Clone)]
#[fact(set)]
struct Claim {
    cart: u32,
    code: String,
    campaign: &'static str,
    saving: Decimal,
}

/// A claim that no other of its campaign beats.
#[derive(Fact, Debug, Clone)]
#[fact(set)]
struct Redeemed {
    cart: u32,
    code: String,
    saving: Decimal,
}

/// A priced cart. The amounts of its entries add up to `total`.
#[derive(Debug, PartialEq)]
pub struct Quote {
    pub goods: Vec<Entry>,
    pub discounts: Vec<Entry>,
    pub coupons: Vec<Entry>,
    /// The codes that are unknown, below their minimum, or beaten by another of their campaign.
    pub unused_coupons: Vec<String>,
    pub total: Decimal,
}

/// One line of a receipt.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub label: String,
    pub amount: Decimal,
}

fn entry(label: &str, amount: Decimal) -> Entry {
    Entry { label: label.to_owned(), amount }
}

/// A percentage of an amount, to the nearest cent.
fn percent(rate: u32, amount: Decimal) -> Decimal {
    (amount * Decimal::new(rate.into(), 2)).round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero)
}

impl Reward {
    fn saving_on(&self, amount: Decimal) -> Decimal {
        match *self {
            Self::Percent(rate) => percent(rate, amount),
            Self::Amount(saving) => saving.min(amount),
        }
    }
}

rules! {
    #[derive(Clone, Default)]
    pub struct Pricing;

    /// A product that was added twice is one line, so that it counts towards one discount.
    rule line {
        Cart { id: cart, items },
        let quantity: u32 = sum(added) over { for Item { sku, quantity: added @ 1.. } in items } by sku,
        Shelf(catalogue),
        let Some(Product { price, category }) = catalogue.products.get(sku.as_str()),
        => infer Line { cart, sku: sku.clone(), category, quantity, price }
    }

    rule member_price {
        Cart { id: cart, member: true },
        line @ Line { cart },
        => infer Offer::on(line, "member's 5%", percent(5, line.amount()))
    }

    rule three_for_two {
        line @ Line { category: Category::Crockery, quantity, price } if quantity >= 3,
        => infer Offer::on(line, "3 for 2", price * Decimal::from(quantity / 3))
    }

    rule bulk_coffee {
        line @ Line { category: Category::Coffee, quantity: >= 5 },
        => infer Offer::on(line, "bulk 12%", percent(12, line.amount()))
    }

    rule coffee_with_equipment {
        line @ Line { cart, category: Category::Coffee, price },
        exists Line { cart, category: Category::Equipment },
        => infer Offer::on(line, "first bag half price", percent(50, price))
    }

    /// Discounts do not add up: each line gets its best.
    rule best_offer {
        highest(saving) over Offer { cart, sku, name, saving } by (cart, sku),
        => infer Discount { cart, label: format!("{sku}: {name}"), saving }
    }

    rule subtotal {
        Cart { id: cart },
        let goods: Decimal = sum(line.amount()) over line @ Line { cart },
        let savings: Decimal = sum(saving) over Discount { cart, saving },
        => infer Subtotal { cart, amount: goods - savings }
    }

    rule claim {
        Cart { id: cart, coupons },
        for code in coupons,
        Shelf(catalogue),
        let Some(Coupon { campaign, minimum, reward }) = catalogue.coupons.get(code.as_str()),
        Subtotal { cart, amount } if amount >= minimum,
        => infer Claim { cart, code: code.clone(), campaign, saving: reward.saving_on(amount) }
    }

    /// Of the coupons that exclude each other, the customer gets the one that saves most.
    rule redeem {
        highest(saving) over Claim { cart, code, campaign, saving } by (cart, campaign),
        => infer Redeemed { cart, code: code.clone(), saving }
    }

    /// The price of a cart, unless there is no such cart or it has [unknown products](Self::unknown_products).
    query quote(cart: u32) -> Option<Quote> {
        Cart { id: cart, items, coupons: codes },
        forall { for Item { sku, quantity: 1.. } in items => Line { cart, sku } },
        Subtotal { cart, amount },
        let goods: Vec<Entry> = collect(entry(&format!("{} × {}", line.quantity, line.sku), line.amount()))
            over line @ Line { cart },
        let discounts: Vec<Entry> = collect(entry(label, -saving)) over Discount { cart, label, saving },
        let coupons: Vec<Entry> = collect(entry(code, -saving)) over Redeemed { cart, code, saving },
        let unused: Vec<String> = collect(code) over { for code in codes, not Redeemed { cart, code } },
        => Quote {
            goods: goods.clone(),
            discounts: discounts.clone(),
            coupons: coupons.clone(),
            unused_coupons: unused.clone(),
            total: amount + coupons.iter().map(|coupon| coupon.amount).sum::<Decimal>(),
        }
    }

    /// What a cart holds that is not in the catalogue.
    query unknown_products(cart: u32) -> Vec<&str> {
        Cart { id: cart, items },
        for Item { sku, quantity: 1.. } in items,
        not Line { cart, sku },
        => sku.as_str()
    }
}
