use rete_runtime::{Engine, Fact, rules};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tier {
    Gold,
    Basic,
}
#[derive(Debug, Clone, Copy, PartialEq)]
enum Status {
    New,
    Confirmed,
}
#[derive(Fact, Debug, Clone)]
struct Customer {
    #[fact(key)]
    id: u32,
    name: String,
    tier: Tier,
}
#[derive(Fact, Debug, Clone)]
struct Order {
    id: u32,
    customer: u32,
    total: u64,
    status: Status,
}
#[derive(Fact, Debug, Clone)]
struct Hold {
    customer: u32,
}
#[derive(Fact, Debug, Clone)]
#[fact(set)]
struct Discount {
    order: u32,
    percent: u8,
}

fn order(id: u32, customer: u32, total: u64) -> Order {
    Order { id, customer, total, status: Status::New }
}

#[test]
fn joins_negation_inference_and_a_query() {
    rules! {
        #[derive(Default, Clone)]
        struct Shop { mails: Vec<String> }

        rule gold_discount {
            Customer { id: customer, tier: Tier::Gold },
            Order { id, customer, total: > 100 },
            => infer Discount { order: id, percent: 10 }
        }
        rule confirm {
            order @ Order { id, customer, status: Status::New },
            Customer { id: customer, name },
            not Hold { customer },
            => {
                modify!(order { status: Status::Confirmed });
                self.mails.push(format!("{name}: order {id} confirmed"));
            }
        }
        query discount_on(order: u32) -> Option<u8> { Discount { order, percent } => percent }
        query named(name: &str) -> Vec<&Customer> { customer @ Customer { name } => customer }
        query is_held(customer: u32) -> bool { Hold { customer } }
    }
    let mut engine = Engine::new(Shop::default());
    engine.insert(Customer { id: 1, name: "Ada".into(), tier: Tier::Gold });
    engine.insert(Customer { id: 2, name: "Bo".into(), tier: Tier::Basic });
    engine.insert(Hold { customer: 2 });
    engine.insert(order(8, 2, 500));
    let placed = engine.insert(order(7, 1, 250));
    assert_eq!(engine.run().unwrap().fired, 1);
    assert_eq!(engine.state().mails, ["Ada: order 7 confirmed"]);
    assert_eq!(engine.query().unwrap().discount_on(7), Some(10));
    assert_eq!(engine.query().unwrap().named("Bo")[0].id, 2);
    assert!(engine.query().unwrap().is_held(2) && !engine.clone().query().unwrap().is_held(1));
    engine.modify(placed, |order| order.total = 80).unwrap();
    assert_eq!(engine.query().unwrap().discount_on(7), None);
}

#[derive(Fact, Clone)]
enum Event {
    Login { user: String, at: u64 },
    Basket(Vec<u32>),
    Closed,
}

#[test]
fn nested_conditions_aggregates_lookups_and_timers() {
    rules! {
        #[derive(Default)]
        struct Log { lines: Vec<String> }

        rule spent {
            Customer { id: customer },
            let spent: u64 = sum(total) over Order { customer, total },
            => self.lines.push(format!("{customer} spent {spent}"))
        }
        rule orders {
            let n = count() over Order { customer } by customer, if n >= 2,
            let sizes = count_distinct(total) over Order { customer, total },
            let least: u64 = min(total) over Order { customer, total },
            => self.lines.push(format!("{customer} has {n} of {sizes} sizes from {least}"))
        }
        rule best { highest(total) over Order { id, total } => self.lines.push(format!("best {id}")) }
        rule largest { Order { id, total }, not Order { total: > total } => self.lines.push(format!("largest {id}")) }
        rule notable {
            Order { id, total, customer },
            either { if total > 200, let why = "large" } or { Hold { customer }, let why = "held" },
            => self.lines.push(format!("{id} is {why}"))
        }
        rule small {
            Customer { id: customer }, forall { Order { customer, total } => if total < 100 },
            => self.lines.push(format!("{customer} buys small"))
        }
        rule items { Event::Basket(items @ [_, ..]), for item in items, Event::Closed => self.lines.push(format!("item {item}")) }
        rule root { Event::Login { user: "root" | "admin", at }, after at + 5 => self.lines.push(format!("root {}", now!())) }
        rule guest { login @ Event::Login { user: "guest" } => retract!(login) }
    }
    let mut engine = Engine::new(Log::default());
    engine.extend([1, 2].map(|id| Customer { id, name: String::new(), tier: Tier::Basic }));
    engine.extend([order(1, 1, 300), order(2, 1, 50), order(3, 2, 20)]);
    engine.insert(Hold { customer: 2 });
    engine.extend(["admin", "guest"].map(|user| Event::Login { user: user.into(), at: 3 }));
    engine.extend([Event::Basket(vec![4, 4]), Event::Closed]);
    engine.run_until(10).unwrap();
    let expected = "1 spent 350; 2 spent 20; 1 has 2 of 2 sizes from 50; best 1; largest 1; 1 is large; 3 is held; \
        2 buys small; item 4; item 4; root 8";
    assert_eq!(engine.state().lines.join("; "), expected);
    assert_eq!(engine.count::<Event>(), 3);
}

#[derive(Fact, Clone)]
struct Edge(u32, u32);
#[derive(Fact, Clone)]
#[fact(set)]
struct Path(u32, u32);
#[derive(Fact, Clone)]
#[fact(set)]
struct Reach {
    from: u32,
    to: u32,
}

#[test]
fn recursion_forward_and_backward() {
    rules! {
        struct Graph;
        backward Reach { from };
        rule edge { Edge(a, b) => infer Path(a, b), Reach { from: a, to: b } }
        rule path { Path(a, b), Edge(b, c) => infer Path(a, c) }
        rule reach { Edge(from, b), Reach { from: b, to } => infer Reach { from, to } }
        query reached(from: u32) -> Vec<u32> { Reach { from, to } => to }
    }
    let mut engine = Engine::new(Graph);
    let edges = [Edge(1, 2), Edge(2, 3), Edge(3, 1)].map(|edge| engine.insert(edge));
    assert_eq!(engine.prove().reached(1).unwrap().len(), 3);
    assert_eq!((engine.count::<Path>(), engine.count::<Reach>()), (9, 0));
    engine.retract(edges[2]).unwrap();
    assert_eq!(engine.prove().reached(2).unwrap(), [3]);
    assert_eq!(engine.count::<Path>(), 3);
}
