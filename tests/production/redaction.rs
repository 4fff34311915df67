//! What `#[fact(redact)]` marks shows in no text, and stays in snapshots.

use std::sync::{Arc, Mutex};

use rete_runtime::{Engine, Fact, Handle, rules};
use serde::{Deserialize, Serialize};

const SECRET: &str = "078051120";

#[derive(Fact, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Person {
    id: u32,
    #[fact(redact)]
    number: u32,
    age: u8,
}

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
#[fact(redact)]
struct Card(u32);

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
enum Login {
    Password(#[fact(redact)] u32),
    Guest(u32),
}

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
struct Family {
    members: Vec<(String, Person)>,
    rest: Option<Box<Family>>,
}

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
struct Loan {
    #[fact(redact)]
    account: u32,
    owner: Person,
    cents: u32,
    card: Option<Handle<Card>>,
}

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
struct Envelope<T>(T);

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
#[fact(set)]
struct Known;

rules! {
    struct Registry;
    rule known {
        Person { id: 1 }, Card(_), Login::Password(_), Login::Guest(_), Family, Loan, Envelope<Person>,
        let numbers: Vec<u32> = collect(number) over Person { number },
        let again: u32 = max(numbers[0] + cents - 5) over Loan { cents },
        let _owners: u32 = sum(loan.owner.number) over loan @ Loan,
        let _ages: u32 = sum(u32::from(person.age)) over person @ Person,
        if again > 0,
        => infer Known
    }
    rule unknown { not Person => () }
    rule birthday { person @ Person { age: 40 } => modify!(person { age: 41 }) }
}

fn engine() -> Engine<Registry> {
    let (mut engine, number) = (Engine::new(Registry), SECRET.parse().unwrap());
    let person = Person { id: 1, number, age: 40 };
    engine.insert(person.clone());
    engine.insert(Card(number));
    engine.extend([Login::Password(number), Login::Guest(7)]);
    engine.insert(Family { members: vec![("Ada".into(), person.clone())], rest: None });
    engine.insert(Loan { account: number, owner: person.clone(), cents: 5, card: None });
    engine.insert(Envelope(person));
    engine
}

#[test]
fn no_proof_report_or_firing_shows_it() {
    let (mut engine, firings) = (engine(), Arc::new(Mutex::new(String::new())));
    let heard = Arc::clone(&firings);
    engine.observe(move |firing| *heard.lock().unwrap() += &format!("{firing} {firing:?}"));
    engine.keep_history(true);
    engine.run().unwrap();
    let proof = engine.why(engine.find::<Known>(&Known).unwrap()).unwrap();
    let report = engine.why_not(Registry::UNKNOWN).unwrap();
    let text = format!("{proof:#} {report} {} {}", serde_json::to_string(&proof).unwrap(), firings.lock().unwrap());
    assert!(!text.contains(&SECRET[1..]), "{text}");
    for shown in [
        "Person { id: 1, number: <redacted>, age: 41 }",
        "Card#2: stated",
        "Password(<redacted>)",
        "Guest(7)",
        "Family#5: stated",
        "Loan { account: <redacted>, owner: <redacted>, cents: 5, card: None }",
        "Envelope#7: stated",
        "over Person { number }: gives <redacted>",
        "over person @ Person: gives 41",
    ] {
        assert!(text.contains(shown), "{shown} is not in {text}");
    }
}

#[test]
fn a_snapshot_keeps_it_and_its_errors_do_not_quote_it() {
    mod edited {
        #[derive(rete_runtime::Fact, serde::Serialize, serde::Deserialize)]
        pub struct Person {
            #[fact(redact)]
            number: u8,
        }
    }
    rules! { struct Edited; facts edited::Person; }
    let snapshot = engine().snapshot().unwrap();
    let restored = Engine::from_snapshot(Registry, &snapshot, rete_runtime::UnknownTypes::Refuse).unwrap();
    assert_eq!(restored.facts::<Person>().next(), engine().facts::<Person>().next());
    let error = Engine::from_snapshot(Edited, &snapshot, rete_runtime::UnknownTypes::Drop).unwrap_err().to_string();
    assert!(error.contains("`Person`: entry 0") && !error.contains(&SECRET[1..]), "{error}");
}

#[test]
fn types_that_hold_each_other_and_constant_arguments() {
    const CAP: usize = 2;
    #[derive(Fact, Debug)]
    struct Pin(#[fact(redact)] u32);
    #[derive(Fact, Debug)]
    struct Team(Vec<Club>, Option<Pin>);
    #[derive(Fact, Debug)]
    struct Club(Vec<Team>);
    #[derive(Fact, Debug)]
    struct Buffer<const N: usize>([u8; N]);
    #[derive(Fact, Debug)]
    struct League<const N: usize>(#[fact(redact)] u8, Team, Club, Buffer<N>, Buffer<CAP>);
    rules! {
        struct Sport;
        facts League<CAP>;
    }
    let (mut engine, team) = (Engine::new(Sport), || Team(Vec::new(), Some(Pin(4321))));
    let league = engine.insert(League::<CAP>(0, team(), Club(vec![team()]), Buffer([1; 2]), Buffer([2; 2])));
    let expected = "League(<redacted>, <redacted>, <redacted>, Buffer([1, 1]), Buffer([2, 2])): stated";
    assert_eq!(engine.why(league).unwrap().to_string().trim_end(), expected);
}
