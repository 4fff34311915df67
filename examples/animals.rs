//! Two rules that start alike share that part of the network.
//!
//! `cargo run --example animals -- dot`, or `mermaid`, prints only the network, in that language.

use std::{env, error::Error};

use rete_runtime::{Engine, Fact, rules};

macro_rules! classes {
    ($($class:ident),*) => {$(
        #[derive(Fact, Debug)]
        struct $class {
            name: &'static str,
        }
    )*};
}
classes!(Animal, Mammal, Feline, Carnivore, Spots, Stripes);

rules! {
    #[derive(Default)]
    struct Zoo { found: Vec<String> }

    rule leopard {
        Animal { name }, Mammal { name }, Feline { name }, Carnivore { name }, Spots { name },
        => self.found.push(format!("{name} is a leopard"))
    }

    rule tiger {
        Animal { name }, Mammal { name }, Feline { name }, Carnivore { name }, Stripes { name },
        => self.found.push(format!("{name} is a tiger"))
    }
}

fn identify() -> Result<Vec<String>, rete_runtime::Error> {
    let mut engine = Engine::new(Zoo::default());
    engine.extend(["Kito", "Raja", "Zuri"].map(|name| Animal { name }));
    engine.extend(["Kito", "Raja", "Zuri"].map(|name| Mammal { name }));
    engine.extend(["Kito", "Raja"].map(|name| Feline { name }));
    engine.extend(["Kito", "Raja"].map(|name| Carnivore { name }));
    engine.insert(Spots { name: "Kito" });
    // Zuri is a zebra.
    engine.extend(["Raja", "Zuri"].map(|name| Stripes { name }));
    engine.run()?;
    Ok(engine.into_state().found)
}

fn main() -> Result<(), Box<dyn Error>> {
    match env::args().nth(1).as_deref() {
        None => println!("{}\n\n{}", identify()?.join("\n"), Zoo::network()),
        Some("dot") => print!("{}", Zoo::network().dot()),
        Some("mermaid") => print!("{}", Zoo::network().mermaid()),
        Some(other) => return Err(format!("unknown format `{other}`: expected `dot` or `mermaid`").into()),
    }
    Ok(())
}

#[test]
fn leopard_and_tiger_share_their_first_joins() -> Result<(), Box<dyn Error>> {
    assert_eq!(identify()?, ["Kito is a leopard", "Raja is a tiger"]);
    let network = Zoo::network();
    let joins = network.nodes.iter().filter(|node| node.kind == rete_runtime::picture::NodeKind::Join);
    let joins: Vec<_> = joins.map(|node| format!("{}: {}", node.text, node.rules.join(", "))).collect();
    assert_eq!(joins[0], "Mammal { name }, Feline { name }, Carnivore { name }: leopard, tiger");
    assert_eq!(joins[1..], ["Spots { name }: leopard", "Stripes { name }: tiger"]);
    assert!(network.to_string().contains("Carnivore { name }  [shared by leopard, tiger]"), "{network}");
    Ok(())
}
