//! What `#[once]` remembers, and for how long.

use rete_runtime::{Engine, Fact, rules};

#[derive(Fact, Debug, Clone)]
struct Account {
    limit: u32,
}
#[derive(Fact, Debug, Clone)]
struct Payment {
    shop: u32,
    amount: u32,
}
#[derive(Fact, Debug, Clone)]
struct Open;

#[test]
fn a_group_outlasts_a_change_of_the_outer_value_that_it_uses() {
    rules! {
        struct Bank;
        #[once]
        rule raise {
            account @ Account { limit },
            let _large = count() over Payment { shop, amount: > limit } by shop,
            => modify!(account { limit: limit + 1 })
        }
    }
    let mut engine = Engine::new(Bank);
    let account = engine.insert(Account { limit: 0 });
    let first = engine.insert(Payment { shop: 1, amount: 100 });
    engine.insert(Payment { shop: 2, amount: 100 });
    engine.run().unwrap();
    assert_eq!(engine.get(account).unwrap().limit, 2);

    engine.retract(first).unwrap();
    assert_eq!(engine.run().unwrap().fired, 0);
    engine.insert(Payment { shop: 1, amount: 100 });
    assert_eq!(engine.run().unwrap().fired, 1, "the group was gone for a cycle, so this is another");
}

#[test]
fn a_match_that_has_fired_does_not_take_the_focus_again() {
    rules! {
        struct Bank { log: Vec<&'static str> }
        group limits {
            #[once]
            #[auto_focus]
            rule raise {
                Open,
                account @ Account { limit },
                => { modify!(account { limit: limit + 1 }); self.log.push("raise"); }
            }
        }
        group audits {
            #[auto_focus]
            rule audit { Account { limit: 1 } => self.log.push("audit") }
        }
    }
    let mut engine = Engine::new(Bank { log: Vec::new() });
    engine.insert(Open);
    engine.extend([Account { limit: 0 }, Account { limit: 5 }]);
    engine.run().unwrap();
    assert_eq!(engine.state().log, ["raise", "audit", "raise"]);
}
