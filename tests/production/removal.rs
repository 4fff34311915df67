//! Removing many facts that share one key costs no more than their number.

use rete_runtime::{Engine, Fact, rules};

use crate::support::size;

#[derive(Fact)]
struct Account {
    id: u32,
}

#[derive(Fact)]
struct Entry {
    account: u32,
    amount: u64,
}

/// There are as many of these as of entries, and every entry blocks them all.
#[derive(Fact)]
struct Audit {
    account: u32,
}

#[derive(Fact)]
#[fact(set)]
struct Active(u32);

rules! {
    struct Ledger;
    rule join { Account { id }, Entry { account: id } => () }
    rule reverse { Entry { account }, Account { id: account } => () }
    rule absent { Audit { account }, not Entry { account } => () }
    rule present { Audit { account }, exists Entry { account } => () }
    rule all { Account { id }, forall { Entry { account: id, amount } => if amount.is_multiple_of(2) } => () }
    rule sum { let _sum: u64 = sum(amount) over Entry { account, amount } by account => _ = account }
    rule least { Account { id }, let _least: u64 = min(amount) over Entry { account: id, amount } => () }
    rule best { highest(amount) over Entry { account, amount } by account => _ = account }
    rule timer { Entry { account }, after u64::from(account) + 1 => () }
    rule active { Entry { account } => infer Active(account) }
}

/// The work of retracting this many entries, with a run after each, in an order that `nth` gives.
fn work_of_removal(count: usize, nth: fn(usize, usize) -> usize) -> u64 {
    let mut engine = Engine::new(Ledger);
    engine.insert(Account { id: 1 });
    engine.extend((0..count).map(|_| Audit { account: 1 }));
    let entries: Vec<_> = (0..count as u64).map(|amount| engine.insert(Entry { account: 1, amount })).collect();
    engine.run().unwrap();
    let before = engine.stats().work;
    for step in 0..count {
        engine.retract(entries[nth(step, count)]).unwrap();
        engine.run().unwrap();
    }
    engine.assert_fired(Ledger::ABSENT, count as u64);
    engine.stats().work - before
}

/// At full size, quadratic work that the engine does not count would never end.
#[test]
fn the_work_for_each_fact_does_not_grow_with_their_number() {
    let orders: [fn(usize, usize) -> usize; 3] =
        [|step, _| step, |step, count| count - 1 - step, |step, count| step * 7919 % count];
    for nth in orders {
        let each = |count: usize| work_of_removal(count, nth) / count as u64;
        let (few, many) = (each(100), each(size(2_000, 500_000)));
        assert!(many <= few + few / 4, "{few} steps for each of few, and {many} for each of many");
    }
}
