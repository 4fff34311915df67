//! The order book as 20 rules.

use rete_bench::Result;
use rete_runtime::{Engine, rules};

use super::facts::Status::{New, Paid, Returned, Shipped};
use super::facts::Tier::{Basic, Gold, Silver};
use super::facts::{Change, Customer, Embargo, Hold, Order, Recall};
use super::script::Script;

rules! {
    pub struct Book { pub checksum: u64 }

    rule large_first_order {
        Order { status: New, customer, total, total: > 900 },
        Customer { id: customer, tier: Basic },
        => self.note(1, total)
    }
    rule priority_lane {
        Order { status: New, customer, total },
        Customer { id: customer, tier: Gold },
        not Hold { customer },
        => self.note(2, total)
    }
    rule free_shipping {
        Order { status: New, customer, total, total: > 500 },
        Customer { id: customer, tier: Silver },
        not Hold { customer },
        => self.note(3, total)
    }
    rule ordered_on_hold {
        Order { status: New, customer, total },
        Hold { customer },
        => self.note(4, total)
    }
    rule ordered_recalled {
        Order { status: New, product, total },
        Recall { product },
        => self.note(5, total)
    }
    rule embargoed {
        Order { status: New, customer, product, total },
        Customer { id: customer, tier: != Gold, region },
        Embargo { region, product },
        => self.note(6, total)
    }
    rule offer_upgrade {
        Order { status: Paid, customer, total, total: > 800 },
        Customer { id: customer, tier: Basic },
        not Hold { customer },
        => self.note(7, total)
    }
    rule paid_on_hold {
        Order { status: Paid, customer, total },
        Hold { customer },
        => self.note(8, total)
    }
    rule refund_recalled {
        Order { status: Paid, product, total },
        Recall { product },
        => self.note(9, total)
    }
    rule small_parcel {
        Order { status: Paid, customer, total, total: < 100 },
        Customer { id: customer, tier: Silver },
        => self.note(10, total)
    }
    rule clear_for_export {
        Order { status: Paid, customer, product, total },
        Customer { id: customer, tier: Silver, region },
        not Embargo { region, product },
        => self.note(11, total)
    }
    rule insure {
        Order { status: Shipped, customer, total, total: > 700 },
        Customer { id: customer, tier: Gold },
        => self.note(12, total)
    }
    rule warn_of_recall {
        Order { status: Shipped, customer, product, total },
        Recall { product },
        not Hold { customer },
        => self.note(13, total)
    }
    rule intercept {
        Order { status: Shipped, customer, total },
        Customer { id: customer, tier: Basic },
        Hold { customer },
        => self.note(14, total)
    }
    rule inspect_return {
        Order { status: Returned, customer, total, total: > 500 },
        Customer { id: customer, tier: Basic },
        not Hold { customer },
        => self.note(15, total)
    }
    rule send_replacement {
        Order { status: Returned, customer, product, total },
        Customer { id: customer, tier: Gold },
        not Recall { product },
        => self.note(16, total)
    }
    rule withhold_refund {
        Order { status: Returned, customer, total, total: > 300 },
        Hold { customer },
        => self.note(17, total)
    }
    rule win_back {
        Customer { id: customer, tier: Gold },
        not Order { status: New, customer },
        => self.note(18, 1)
    }
    rule review_hold {
        Customer { id: customer, tier: Silver },
        Hold { customer },
        not Order { status: Returned, customer },
        => self.note(19, 1)
    }
    rule ship_at_once {
        order @ Order { status: Paid, customer, total },
        Customer { id: customer, tier: Gold },
        not Hold { customer },
        => {
            self.note(20, total);
            modify!(order { status: Shipped });
        }
    }
}

impl Book {
    fn note(&mut self, rule: u32, amount: u32) {
        self.checksum += u64::from(rule * amount);
    }
}

fn apply(engine: &mut Engine<Book>, change: Change) -> Result<()> {
    const UNKNOWN: &str = "the script names a fact that is not there";
    match change {
        Change::AddCustomer(customer) => _ = engine.insert(customer),
        Change::AddOrder(order) => _ = engine.insert(order),
        Change::AddRecall(recall) => _ = engine.insert(recall),
        Change::AddEmbargo(embargo) => _ = engine.insert(embargo),
        Change::AddHold(customer) => _ = engine.insert(Hold { customer }),
        Change::RemoveOrder(id) => engine.retract(engine.find::<Order>(&id).ok_or(UNKNOWN)?)?,
        Change::RemoveHold(id) => engine.retract(engine.find::<Hold>(&id).ok_or(UNKNOWN)?)?,
        Change::SetStatus(id, status) => {
            let order = engine.find::<Order>(&id).ok_or(UNKNOWN)?;
            engine.modify(order, |order| order.status = status)?;
        }
        Change::SetTier(id, tier) => {
            let customer = engine.find::<Customer>(&id).ok_or(UNKNOWN)?;
            engine.modify(customer, |customer| customer.tier = tier)?;
        }
    }
    Ok(())
}

pub fn load(engine: &mut Engine<Book>, script: &Script) -> Result<u64> {
    engine.set_limits(rete_bench::limits());
    for &step in &script.load {
        apply(engine, script.change(step))?;
    }
    Ok(engine.run()?.fired)
}

pub fn apply_and_run(engine: &mut Engine<Book>, change: Change) -> Result<u64> {
    apply(engine, change)?;
    Ok(engine.run()?.fired)
}
