include!("../shop.rs");

rules! {
    fragment early;

    group checkout { rule confirm { Order { id: 1 } => {} } }
}

rules! {
    fragment late;

    group checkout { rule ship { Order { id: 2 } => {} } }
}

rules! {
    struct Shop;

    rule if_after_over { let spent: u64 = sum(total) over Order { total } if spent > 100 => show(spent) }
    rule if_after_by { let n = count() over Order { customer } by customer if n > 1 => show(customer) }
    rule guard_on_a_namesake { let total: u64 = sum(total) over Order { total } if total > 100 => show(total) }
    rule between { Order { total: > 1 && <= 5 } => {} }
    rule outside { Order { total: < 1 || > 5 } => {} }
    rule add_in_modify { order @ Order => modify!(order { total += 1 }) }
    rule assign_in_modify { order @ Order => modify!(order { id: 1, total = 1 }) }
    rule named_highest { order @ highest(total) over Order { total } => retract!(order) }
    rule named_not { hold @ not Hold => {} }
    rule let_highest { let best = highest(total) over Order { total } => show(best) }
    rule several_keys { let n = count() over Order { id, customer, total } by id, customer, total => show(n) }
    rule ended_by_a_test { Pair(now, _), order @ Order { total, id: < now } => modify!(order { total: total + 1, id: now }) }

    #[cfg(false)]
    rule promote { Order => {} }
    rule names_a_removed_rule { Hold => block rules(promote) }

    include early;
    include late;
}

fn main() {}
