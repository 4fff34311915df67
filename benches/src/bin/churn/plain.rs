//! The order book by hand: each kind of change re-examines just the rules that it can affect.

use foldhash::{HashMap, HashSet};
use rete_bench::{Result, Sample};

use super::facts::Status::{self, New, Paid, Returned, Shipped};
use super::facts::Tier::{Basic, Gold, Silver};
use super::facts::{Change, Customer, Order};
use super::script::Script;

struct Account {
    customer: Customer,
    held: bool,
    orders: Vec<Order>,
}

impl Account {
    fn has(&self, status: Status) -> bool {
        self.orders.iter().any(|order| order.status == status)
    }

    fn position(&self, id: u32) -> usize {
        let position = self.orders.iter().position(|order| order.id == id);
        position.expect("the owner has the order")
    }
}

/// What happened, and so which rules may have a new match.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Order,
    Tier,
    Hold,
}

#[derive(Default)]
struct Policy {
    recalled: HashSet<String>,
    embargoed: HashMap<String, HashSet<String>>,
    checksum: u64,
}

impl Policy {
    /// The numbers are those that the rules note.
    fn examine(&mut self, order: &mut Order, customer: &Customer, held: bool, cause: Cause) {
        let (tier, total) = (customer.tier, order.total);
        let recalled = || self.recalled.contains(&order.product);
        let embargoed = || {
            let products = self.embargoed.get(&customer.region);
            products.is_some_and(|products| products.contains(&order.product))
        };
        // Whether the cause wakes rules on the order alone, or with the tier, or with the hold.
        let alone = cause == Cause::Order;
        let (with_tier, with_hold) = (cause != Cause::Hold, cause != Cause::Tier);
        let ship = order.status == Paid && tier == Gold && !held;
        let rule = |number: u32, fires: bool| if fires { number } else { 0 };
        let numbers = match order.status {
            New => {
                rule(1, with_tier && total > 900 && tier == Basic)
                    + rule(2, tier == Gold && !held)
                    + rule(3, total > 500 && tier == Silver && !held)
                    + rule(4, with_hold && held)
                    + rule(5, alone && recalled())
                    + rule(6, with_tier && tier != Gold && embargoed())
            }
            Paid => {
                rule(7, total > 800 && tier == Basic && !held)
                    + rule(8, with_hold && held)
                    + rule(9, alone && recalled())
                    + rule(10, with_tier && total < 100 && tier == Silver)
                    + rule(11, with_tier && tier == Silver && !embargoed())
                    + rule(20, ship)
            }
            Shipped => {
                rule(12, with_tier && total > 700 && tier == Gold)
                    + rule(13, with_hold && !held && recalled())
                    + rule(14, tier == Basic && held)
            }
            Returned => {
                rule(15, total > 500 && tier == Basic && !held)
                    + rule(16, with_tier && tier == Gold && !recalled())
                    + rule(17, with_hold && total > 300 && held)
            }
        };
        self.checksum += u64::from(numbers * total);
        if ship {
            order.status = Shipped;
            self.examine(order, customer, held, Cause::Order);
        }
    }

    fn examine_one(&mut self, account: &mut Account, position: usize) {
        let order = &mut account.orders[position];
        self.examine(order, &account.customer, account.held, Cause::Order);
    }

    fn examine_all(&mut self, account: &mut Account, cause: Cause) {
        for order in &mut account.orders {
            self.examine(order, &account.customer, account.held, cause);
        }
        if cause != Cause::Hold {
            self.examine_lack(account, New);
        }
        self.examine_lack(account, Returned);
    }

    /// The rules that look for a customer with no order in `status`.
    fn examine_lack(&mut self, account: &Account, status: Status) {
        match (status, account.customer.tier) {
            (New, Gold) if !account.has(New) => self.checksum += 18,
            (Returned, Silver) if account.held && !account.has(Returned) => self.checksum += 19,
            _ => {}
        }
    }
}

#[derive(Default)]
struct Book {
    accounts: HashMap<u32, Account>,
    owners: HashMap<u32, u32>,
    policy: Policy,
    loaded: bool,
}

impl Book {
    fn apply(&mut self, change: Change) -> Option<()> {
        let policy = &mut self.policy;
        match change {
            Change::AddRecall(recall) => _ = policy.recalled.insert(recall.product),
            Change::AddEmbargo(embargo) => {
                let products = policy.embargoed.entry(embargo.region).or_default();
                products.insert(embargo.product);
            }
            Change::AddCustomer(customer) => {
                let account = Account { customer, held: false, orders: Vec::new() };
                self.accounts.insert(account.customer.id, account);
            }
            Change::AddOrder(order) => {
                let account = self.accounts.get_mut(&order.customer)?;
                self.owners.insert(order.id, order.customer);
                account.orders.push(order);
                if self.loaded {
                    policy.examine_one(account, account.orders.len() - 1);
                }
            }
            Change::RemoveOrder(id) => {
                let account = self.accounts.get_mut(&self.owners.remove(&id)?)?;
                let order = account.orders.swap_remove(account.position(id));
                policy.examine_lack(account, order.status);
            }
            Change::SetStatus(id, status) => {
                let account = self.accounts.get_mut(self.owners.get(&id)?)?;
                let position = account.position(id);
                let old = std::mem::replace(&mut account.orders[position].status, status);
                if old != status {
                    policy.examine_one(account, position);
                    policy.examine_lack(account, old);
                }
            }
            Change::SetTier(id, tier) => {
                let account = self.accounts.get_mut(&id)?;
                if std::mem::replace(&mut account.customer.tier, tier) != tier {
                    policy.examine_all(account, Cause::Tier);
                }
            }
            Change::AddHold(id) | Change::RemoveHold(id) => {
                let account = self.accounts.get_mut(&id)?;
                account.held = matches!(change, Change::AddHold(_));
                if self.loaded {
                    policy.examine_all(account, Cause::Hold);
                }
            }
        }
        Some(())
    }

    fn play(&mut self, script: &Script) -> Option<()> {
        for &step in &script.load {
            self.apply(script.change(step))?;
        }
        self.loaded = true;
        for account in self.accounts.values_mut() {
            self.policy.examine_all(account, Cause::Order);
        }
        let mut changes = script.changes.iter();
        changes.try_for_each(|&step| self.apply(script.change(step)))
    }
}

pub fn run(script: &Script) -> Result<Sample> {
    let mut book = Book::default();
    let (sample, played) = Sample::measure(|| Ok(book.play(script)))?;
    played.ok_or("the script names a fact that is not there")?;
    Ok(sample.result(book.policy.checksum))
}
