//! The input of `churn`, as numbers. Each side makes its facts from them while it is timed.

use fastrand::Rng;

use super::facts::{Change, Customer, Embargo, Order, Recall, Status, Tier};

const PRODUCTS: u32 = 1_000;
const REGIONS: u32 = 20;
const TIERS: [Tier; 3] = [Tier::Basic, Tier::Silver, Tier::Gold];
const STATUSES: [Status; 4] = [Status::New, Status::Paid, Status::Shipped, Status::Returned];

/// A kind of change and its numbers. The comments give the numbers' meaning.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// id, region, tier
    AddCustomer([u32; 3]),
    /// id, customer, product, total, status
    AddOrder([u32; 5]),
    /// product
    AddRecall([u32; 1]),
    /// region, product
    AddEmbargo([u32; 2]),
    /// order
    RemoveOrder([u32; 1]),
    /// order, status
    SetStatus([u32; 2]),
    /// customer, tier
    SetTier([u32; 2]),
    /// customer
    AddHold([u32; 1]),
    /// customer
    RemoveHold([u32; 1]),
}

pub struct Script {
    /// Applied together, before the first run.
    pub load: Vec<Step>,
    /// Each followed by a run.
    pub changes: Vec<Step>,
    products: Vec<String>,
    regions: Vec<String>,
}

impl Script {
    /// For a million changes there are 100,000 customers and 500,000 orders.
    pub fn generate(count: u32) -> Self {
        let mut random = Rng::with_seed(1);
        let (customers, orders) = (count.div_ceil(10).max(2), count / 2);
        let new_order = |random: &mut Rng, id, status| {
            let (customer, product) = (random.u32(..customers), random.u32(..PRODUCTS));
            Step::AddOrder([id, customer, product, random.u32(1..=1_000), status])
        };

        let mut load = Vec::new();
        load.extend((0..PRODUCTS).step_by(50).map(|p| Step::AddRecall([p])));
        for region in 0..REGIONS {
            let products = (region..PRODUCTS).step_by(97);
            load.extend(products.map(|product| Step::AddEmbargo([region, product])));
        }
        for id in 0..customers {
            let (region, tier) = (random.u32(..REGIONS), random.u32(..3));
            load.push(Step::AddCustomer([id, region, tier]));
        }
        let (mut held, mut free): (Vec<_>, Vec<_>) = (0..customers).partition(|id| id % 20 == 0);
        load.extend(held.iter().map(|&customer| Step::AddHold([customer])));
        for id in 0..orders {
            let status = random.u32(..4);
            load.push(new_order(&mut random, id, status));
        }

        // Additions and removals come in pairs, so that the book keeps its size.
        let mut live: Vec<_> = (0..orders).collect();
        let mut changes = Vec::new();
        let mut next_id = orders;
        while changes.len() < count as usize {
            let order = random.choice(&mut live).expect("there are orders");
            match random.u32(..100) {
                0..36 => {
                    changes.push(Step::RemoveOrder([*order]));
                    changes.push(new_order(&mut random, next_id, 0));
                    *order = next_id;
                    next_id += 1;
                }
                36..86 => changes.push(Step::SetStatus([*order, random.u32(1..4)])),
                86..93 => changes.push(Step::SetTier([random.u32(..customers), random.u32(..3)])),
                _ => {
                    let lifted = random.choice(&mut held).expect("some are held");
                    let placed = random.choice(&mut free).expect("some are free");
                    changes.extend([Step::RemoveHold([*lifted]), Step::AddHold([*placed])]);
                    std::mem::swap(lifted, placed);
                }
            }
        }
        changes.truncate(count as usize);

        Self {
            load,
            changes,
            products: (0..PRODUCTS).map(|n| format!("product-{n}")).collect(),
            regions: (0..REGIONS).map(|n| format!("region-{n}")).collect(),
        }
    }

    pub fn change(&self, step: Step) -> Change {
        let product = |number: u32| self.products[number as usize].clone();
        let region = |number: u32| self.regions[number as usize].clone();
        match step {
            Step::AddCustomer([id, place, tier]) => Change::AddCustomer(Customer {
                id,
                name: format!("customer-{id}"),
                region: region(place),
                tier: TIERS[tier as usize],
            }),
            Step::AddOrder([id, customer, item, total, status]) => Change::AddOrder(Order {
                id,
                customer,
                product: product(item),
                total,
                status: STATUSES[status as usize],
            }),
            Step::AddRecall([item]) => Change::AddRecall(Recall { product: product(item) }),
            Step::AddEmbargo([place, item]) => {
                Change::AddEmbargo(Embargo { region: region(place), product: product(item) })
            }
            Step::RemoveOrder([id]) => Change::RemoveOrder(id),
            Step::SetStatus([id, status]) => Change::SetStatus(id, STATUSES[status as usize]),
            Step::SetTier([id, tier]) => Change::SetTier(id, TIERS[tier as usize]),
            Step::AddHold([customer]) => Change::AddHold(customer),
            Step::RemoveHold([customer]) => Change::RemoveHold(customer),
        }
    }

    /// A row for each step, such as `SetTier,7,2`, with the row `Loaded` before the changes.
    pub fn to_csv(&self) -> String {
        let row = |step| {
            let text = format!("{step:?}");
            text.replace("([", ",").replace([' ', ']', ')'], "")
        };
        let mut rows: Vec<_> = self.load.iter().map(row).collect();
        rows.push("Loaded".into());
        rows.extend(self.changes.iter().map(row));
        rows.join("\n")
    }
}
