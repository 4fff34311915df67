//! One rule that joins two facts and changes both, which is also what stops it from firing again.

use rete_runtime::{Engine, Error, Fact, rules};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Sex {
    Female,
    Male,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Looks {
    Unattractive,
    Attractive,
    VeryAttractive,
}

#[derive(Fact, Debug)]
struct Client {
    name: &'static str,
    sex: Sex,
    looks: Looks,
    status: u8,
    free: bool,
}

rules! {
    #[derive(Default)]
    struct Agency { couples: Vec<(&'static str, &'static str)> }

    rule marry {
        bride @ Client { sex: Sex::Female, free: true, looks: Looks::VeryAttractive, status: < 2 },
        groom @ Client { sex: Sex::Male, free: true, looks: Looks::Unattractive, status: > 2 },
        => {
            modify!(bride { free: false });
            modify!(groom { free: false });
            self.couples.push((bride.name, groom.name));
        }
    }
}

fn match_clients() -> Result<Engine<Agency>, Error> {
    let clients = [
        ("Mary", Sex::Female, Looks::VeryAttractive, 1),
        ("Susan", Sex::Female, Looks::VeryAttractive, 2),
        ("Peter", Sex::Male, Looks::Attractive, 3),
        ("John", Sex::Male, Looks::Unattractive, 3),
        // He matches Mary too, until she marries.
        ("Henry", Sex::Male, Looks::Unattractive, 4),
    ];
    let mut engine = Engine::new(Agency::default());
    engine.extend(clients.map(|(name, sex, looks, status)| Client { name, sex, looks, status, free: true }));
    engine.run()?;
    Ok(engine)
}

fn still_free(engine: &Engine<Agency>) -> Vec<&str> {
    engine.facts::<Client>().filter(|client| client.free).map(|client| client.name).collect()
}

fn main() -> Result<(), Error> {
    let engine = match_clients()?;
    for (bride, groom) in &engine.state().couples {
        println!("{bride} marries {groom}.");
    }
    println!("Still free: {}.", still_free(&engine).join(", "));
    Ok(())
}

#[test]
fn mary_and_john_marry_once_and_are_no_longer_free() -> Result<(), Error> {
    let mut engine = match_clients()?;
    assert_eq!(engine.state().couples, [("Mary", "John")]);
    assert_eq!(still_free(&engine), ["Susan", "Peter", "Henry"]);
    assert_eq!(engine.run()?.fired, 0);
    Ok(())
}
