//! Pricing as 200 rules, which `build.rs` writes out.

use rete_bench::{Result, Sample};
use rete_runtime::{Engine, rules};

use super::basket::{Basket, Coupon, Customer, Excluded, Item};

include!(concat!(env!("OUT_DIR"), "/pricing.rs"));

pub fn run(baskets: &[Basket]) -> Result<Sample> {
    let (sample, (discounts, fired)) = Sample::measure(|| {
        let (mut discounts, mut fired) = (0, 0);
        for basket in baskets {
            let mut engine = Engine::new(Pricing { discount: 0 });
            engine.insert(basket.customer);
            engine.extend(basket.coupons);
            engine.extend(basket.excluded);
            engine.extend(basket.items);
            fired += engine.run()?.fired;
            discounts += u64::from(engine.state().discount);
        }
        Ok((discounts, fired))
    })?;
    let facts = 20 * baskets.len() as u64;
    Ok(sample.result(discounts).work(fired + facts))
}
