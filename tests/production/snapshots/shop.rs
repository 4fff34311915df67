//! A rule set with every kind of history, and a script of calls for it.

use rete_runtime::{Engine, Fact, rules};
use serde::{Deserialize, Serialize};

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Customer {
    #[fact(key)]
    pub id: u32,
    pub limit: u32,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Order {
    pub id: u32,
    pub customer: u32,
    pub total: u32,
    pub tags: Vec<u32>,
    pub at: u64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Phase(pub u32);

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Large {
    pub customer: u32,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Rating {
    pub customer: u32,
    pub stars: u32,
}

rules! {
    #[derive(Default, Clone)]
    #[strategy(recency)]
    pub struct Shop { pub log: Vec<String> }

    backward Rating { customer };

    rule large { Order { customer, total: >= 5 } => infer Large { customer } }
    rule greet { Large { customer }, Customer { id: customer } => self.log.push(format!("greet {customer}")) }
    rule idle { Customer { id }, not Order { customer: id } => self.log.push(format!("idle {id}")) }
    rule phase { Phase(phase), Customer { id, limit: > 1 } => self.log.push(format!("phase {phase} for {id}")) }
    rule tag { Order { id, tags }, for tag in tags => self.log.push(format!("tag {tag} of {id}")) }
    rule best { highest(total) over Order { id, total } => self.log.push(format!("best {id}")) }
    rule late { order @ Order { id, at }, after at + 9 => { self.log.push(format!("late {id}")); retract!(order) } }
    rule ask { need Rating { customer: customer @ ..2 } => self.log.push(format!("ask {customer}")) }
    rule rate { Customer { id: customer, limit: > 3 } => infer Rating { customer, stars: 5 } }
    rule rated { Large { customer }, Rating { customer, stars } => self.log.push(format!("{customer} has {stars}")) }

    rule spent {
        let spent: u32 = sum(total) over Order { customer, total } by customer,
        => self.log.push(format!("{customer} spent {spent}"))
    }

    #[once]
    rule notable {
        Order { id, customer, total },
        either { if total > 6 } or { Customer { id: customer, limit: < total } },
        => self.log.push(format!("notable {id}"))
    }

    #[once]
    rule regular {
        let orders = count() over Order { customer } by customer, if orders >= 2,
        => self.log.push(format!("regular {customer}"))
    }

    #[once]
    rule popular {
        let orders = count() over Order { total } by total, if orders >= 2,
        => self.log.push(format!("popular {total}"))
    }

    group audit {
        rule check { Order { id, total: ..3 } => self.log.push(format!("check {id}")) }
    }
}

/// Makes the `step`th call of a script that is fixed by `seed`.
pub fn act(engine: &mut Engine<Shop>, seed: u64, step: u64) {
    let mut state = (seed * 1000 + step + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mut below = |bound: u32| {
        state = (state ^ state >> 31).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        (state >> 33) as u32 % bound
    };
    let orders: Vec<_> = engine.entries::<Order>().map(|(handle, _)| handle).collect();
    let order = orders.get(below(orders.len().max(1) as u32) as usize).copied();
    match (below(16), order) {
        (0 | 1, _) => _ = engine.insert(Customer { id: below(3), limit: below(6) }),
        (2, Some(order)) => engine.retract(order).unwrap(),
        (3 | 4, Some(order)) => engine.modify(order, |order| order.total = below(9)).unwrap(),
        (5, _) if engine.count::<Phase>() < 2 => _ = engine.insert(Phase(step as u32)),
        (6, _) => _ = engine.run_until(engine.now() + u64::from(below(4))).unwrap(),
        (7, _) => engine.focus(Shop::AUDIT),
        (8, _) if below(2) == 0 => engine.disable([Shop::LARGE, Shop::SPENT][below(2) as usize]),
        (8, _) => engine.enable([Shop::LARGE, Shop::SPENT][below(2) as usize]),
        (9, _) => _ = engine.insert(Large { customer: below(3) }),
        (10..=12, _) => {
            let (customer, total, tags) = (below(3), below(9), vec![7; below(3) as usize]);
            engine.insert(Order { id: step as u32, customer, total, tags, at: engine.now() });
        }
        _ => {}
    }
    engine.run_for(below(5).into()).unwrap();
}

/// All that can be seen of an engine, once it has run to its end.
pub fn outcome(mut engine: Engine<Shop>) -> (Vec<String>, String) {
    let facts = format!(
        "{:?} {:?} {:?} {:?} {:?}",
        engine.entries::<Customer>().collect::<Vec<_>>(),
        engine.entries::<Order>().collect::<Vec<_>>(),
        engine.entries::<Large>().collect::<Vec<_>>(),
        engine.stated::<Large>().collect::<Vec<_>>(),
        engine.entries::<Rating>().collect::<Vec<_>>(),
    );
    engine.run_until(engine.now() + 10).unwrap();
    (engine.into_state().log, facts)
}
