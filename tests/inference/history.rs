//! `why` names the action that made a fact, and with history what that action matched.

use rete_runtime::{Engine, Fact, Handle, explain::Proof, rules};

use crate::assert_prints;

#[derive(Fact, Debug, Clone)]
struct Order {
    id: u32,
    paid: bool,
}
#[derive(Fact, Debug)]
struct Payment(u32);
#[derive(Fact, Debug)]
struct Courier(&'static str);
#[derive(Fact, Debug)]
struct Depot;
#[derive(Fact, Debug)]
#[fact(set)]
struct Staffed;
#[derive(Fact, Debug)]
#[fact(set)]
struct Open;
#[derive(Fact, Debug)]
#[fact(set)]
struct Parcel(u32);

rules! {
    #[derive(Clone)]
    struct Post;
    rule staffed { Courier(_) => infer Staffed }
    rule open { Staffed => infer Open }
    rule pay {
        order @ Order { id, paid: false }, payment @ Payment(id),
        => { modify!(order { paid: true }); retract!(payment); }
    }
    rule ship { Order { id, paid: true }, Open, exists Depot => insert!(Parcel(id)) }
}

fn post(keeps_history: bool) -> (Engine<Post>, Handle<Courier>) {
    let mut engine = Engine::new(Post);
    engine.keep_history(keeps_history);
    let courier = engine.insert(Courier("bike"));
    engine.insert(Depot);
    (engine, courier)
}

fn ship(engine: &mut Engine<Post>, id: u32) -> Handle<Order> {
    let order = engine.insert(Order { id, paid: false });
    engine.insert(Payment(id));
    engine.run().unwrap();
    order
}

fn why_parcel(engine: &mut Engine<Post>, id: u32) -> Proof {
    engine.why(engine.find::<Parcel>(&Parcel(id)).unwrap()).unwrap()
}

#[test]
fn without_history_the_rule_is_named() {
    let (mut engine, _) = post(false);
    let order = ship(&mut engine, 7);
    engine.keep_history(true);
    assert_prints(why_parcel(&mut engine, 7), "\nParcel(7): inserted by `ship`");
    assert_prints(
        engine.why(order).unwrap(),
        "
        Order { id: 7, paid: true }: modified by `pay`
        └─ Order#3: stated",
    );
}

#[test]
fn with_history_the_facts_are_as_the_action_saw_them() {
    let (mut engine, courier) = post(true);
    let order = ship(&mut engine, 7);
    engine.retract(order).unwrap();
    engine.retract(courier).unwrap();
    assert_prints(
        why_parcel(&mut engine, 7),
        r#"
        Parcel(7): inserted by `ship`
        ├─ Order { id: 7, paid: true }: modified by `pay`
        │  ├─ Order { id: 7, paid: false }: stated
        │  └─ Payment(7): stated
        ├─ Open: inferred by `open`
        │  └─ Staffed: inferred by `staffed`
        │     └─ Courier("bike"): stated
        └─ exists Depot: holds
           └─ Depot: stated"#,
    );
}

#[test]
fn each_firing_keeps_the_reasons_of_its_own_moment() {
    let (mut engine, courier) = post(true);
    ship(&mut engine, 1);
    engine.insert(Courier("van"));
    engine.run().unwrap();
    engine.retract(courier).unwrap();
    ship(&mut engine, 2);
    for (id, courier) in [(1, "bike"), (2, "van")] {
        let proof = why_parcel(&mut engine, id).to_string();
        assert!(proof.contains(courier), "{proof}");
    }
}

#[test]
fn firings_share_the_proof_of_an_unchanged_premise() {
    let (mut engine, _) = post(true);
    let proofs = [1, 2].map(|id| {
        ship(&mut engine, id);
        why_parcel(&mut engine, id)
    });
    let [first, second] = proofs.each_ref().map(|proof| proof.premises()[1].facts()[0].fact());
    assert!(std::ptr::eq(first, second));
}

#[test]
fn a_fact_that_the_program_changes_is_stated_again() {
    let (mut engine, _) = post(true);
    let order = ship(&mut engine, 7);
    engine.modify(order, |order| order.id = 8).unwrap();
    assert_eq!(engine.why(order).unwrap().to_string(), "Order { id: 8, paid: true }: stated");
}

#[test]
fn switching_history_off_forgets_it() {
    let (mut engine, _) = post(true);
    ship(&mut engine, 7);
    engine.keep_history(true);
    assert_eq!(why_parcel(&mut engine, 7).premises().len(), 3);
    engine.keep_history(false);
    assert!(why_parcel(&mut engine, 7).premises().is_empty());
}

#[derive(Fact, Debug, Clone)]
struct Countdown(u32);
#[derive(Fact, Debug)]
struct Abort;

rules! {
    struct Launch;
    #[repeat]
    rule tick { countdown @ Countdown(left) if left > 0 => modify!(countdown, |countdown| countdown.0 -= 1) }
    rule abort { countdown @ Countdown(_), Abort => retract!(countdown) }
}

#[test]
fn the_history_of_a_fact_goes_when_it_is_retracted() {
    type Way = fn(&mut Engine<Launch>, Handle<Countdown>);
    let ways: [Way; 3] = [
        |engine, countdown| engine.retract(countdown).unwrap(),
        |engine, countdown| _ = engine.take(countdown).unwrap(),
        |engine, _| _ = engine.insert(Abort),
    ];
    for retract in ways {
        let mut engine = Engine::new(Launch);
        engine.keep_history(true);
        let countdown = engine.insert(Countdown(1_000));
        let held = allocation_counter::measure(|| {
            assert_eq!(engine.run().unwrap().fired, 1_000);
            retract(&mut engine, countdown);
            engine.run().unwrap();
        });
        assert!(held.count_max > 1_000 && held.count_current < 100, "{held:?}");
    }
}
