//! The facts of one request.

use std::array;

use rete_runtime::Fact;

pub const CATEGORIES: u32 = 50;
pub const CODES: [&str; 10] =
    ["SAVE0", "SAVE1", "SAVE2", "SAVE3", "SAVE4", "SAVE5", "SAVE6", "SAVE7", "SAVE8", "SAVE9"];

#[derive(Fact, Clone, Copy)]
pub struct Customer {
    pub tier: u32,
}

#[derive(Fact, Clone, Copy)]
pub struct Item {
    pub category: u32,
    pub quantity: u32,
    pub price: u32,
}

#[derive(Fact, Clone, Copy)]
pub struct Coupon {
    pub code: &'static str,
}

/// A category that coupons do not cover.
#[derive(Fact, Clone, Copy)]
pub struct Excluded {
    pub category: u32,
}

pub struct Basket {
    pub customer: Customer,
    pub coupons: [Coupon; 2],
    pub excluded: [Excluded; 2],
    pub items: [Item; 15],
}

impl Basket {
    pub fn generate(random: &mut fastrand::Rng) -> Self {
        Self {
            customer: Customer { tier: random.u32(..3) },
            coupons: array::from_fn(|_| Coupon { code: CODES[random.u32(..10) as usize] }),
            excluded: array::from_fn(|_| Excluded { category: random.u32(..CATEGORIES) }),
            items: array::from_fn(|_| Item {
                category: random.u32(..CATEGORIES),
                quantity: random.u32(1..=5),
                price: random.u32(1..=1_000),
            }),
        }
    }

    /// One row: the tier, two codes, two categories, then three numbers for each item.
    pub fn to_csv(&self) -> String {
        let mut cells = vec![self.customer.tier.to_string()];
        cells.extend(self.coupons.map(|coupon| coupon.code.to_owned()));
        cells.extend(self.excluded.map(|excluded| excluded.category.to_string()));
        for item in self.items {
            cells.extend([item.category, item.quantity, item.price].map(|n| n.to_string()));
        }
        cells.join(",")
    }
}
