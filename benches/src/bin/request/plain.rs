//! Pricing by hand, from a table of terms for each category.

use rete_bench::{Result, Sample};

use super::basket::{Basket, CATEGORIES, CODES};

struct Terms {
    bulk: u32,
    percent: u32,
    tier: u32,
    floor: u32,
    partner: u32,
    code: &'static str,
}

impl Terms {
    fn of(category: u32) -> Self {
        Self {
            bulk: 2 + category % 4,
            percent: 2 + category % 5,
            tier: category % 3,
            floor: 10 * category,
            partner: (category + 7) % CATEGORIES,
            code: CODES[category as usize % CODES.len()],
        }
    }
}

fn discount(basket: &Basket, table: &[Terms]) -> u32 {
    let mut discount = 0;
    for item in &basket.items {
        let terms = &table[item.category as usize];
        if item.quantity >= terms.bulk {
            discount += item.quantity * item.price * terms.percent;
        }
        if basket.customer.tier == terms.tier && item.price > terms.floor {
            discount += item.price * 5;
        }
        for other in &basket.items {
            if other.category == terms.partner && other.price < item.price {
                discount += item.price * 3;
            }
        }
        for coupon in &basket.coupons {
            let mut excluded = basket.excluded.iter();
            if coupon.code == terms.code && !excluded.any(|e| e.category == item.category) {
                discount += item.price * 10;
            }
        }
    }
    discount
}

pub fn run(baskets: &[Basket]) -> Result<Sample> {
    let table: Vec<_> = (0..CATEGORIES).map(Terms::of).collect();
    let discounts = baskets.iter().map(|b| u64::from(discount(b, &table)));
    let (sample, discounts) = Sample::measure(|| Ok(discounts.sum::<u64>()))?;
    Ok(sample.result(discounts))
}
