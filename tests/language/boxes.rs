//! Patterns see through `Box`, `Rc` and `Arc`.

use std::{rc::Rc, sync::Arc};

use rete_runtime::{Engine, Fact, rules};

#[derive(Clone, Copy, PartialEq)]
enum Fuel {
    Petrol,
    Electric { range: u32 },
}

#[derive(Clone, PartialEq)]
struct Car {
    year: u16,
    colour: &'static str,
    fuel: Arc<Fuel>,
}

#[derive(Fact, Clone)]
struct Driver {
    car: Option<Box<Car>>,
    licence: Rc<(char, Box<u8>)>,
    name: Arc<String>,
}

rules! {
    #[derive(Default)]
    struct Garage { log: Vec<String> }

    rule year { Driver { car: Some(Car { year }) } => self.log.push(format!("from {year}")) }
    rule petrol { Driver { car: Some(Car { fuel: Fuel::Petrol }) } => self.log.push("petrol".into()) }
    rule range { Driver { car: Some(Car { fuel: Fuel::Electric { range } }) } => self.log.push(format!("{range} km")) }
    rule clean { Driver { licence: (class, 0 | 1), name: "Ada" } => self.log.push(format!("clean {class}")) }
    rule points { Driver { licence: (_, > 5) } => self.log.push("warned".into()) }
    query colours() -> Vec<&str> { Driver { car }, let Some(Car { colour }) = car => colour }
}

fn car(year: u16, colour: &'static str, fuel: Fuel) -> Option<Box<Car>> {
    Some(Box::new(Car { year, colour, fuel: Arc::new(fuel) }))
}

#[test]
fn a_pattern_matches_and_watches_only_what_it_names_inside() {
    let mut engine = Engine::new(Garage::default());
    let (licence, name) = (Rc::new(('B', Box::new(1))), Arc::new("Ada".into()));
    let driver = engine.insert(Driver { car: car(2019, "red", Fuel::Petrol), licence, name });
    let mut after = |edit: fn(&mut Driver)| {
        engine.modify(driver, edit).unwrap();
        engine.run().unwrap();
        std::mem::take(&mut engine.state_mut().log)
    };
    assert_eq!(after(|_| ()), ["from 2019", "petrol", "clean B"]);
    assert_eq!(after(|driver| driver.car = car(2019, "blue", Fuel::Petrol)), [""; 0]);
    assert_eq!(after(|driver| driver.car = car(2019, "blue", Fuel::Electric { range: 300 })), ["300 km"]);
    assert_eq!(after(|driver| driver.licence = Rc::new(('B', Box::new(6)))), ["warned"]);
    assert_eq!(engine.query().unwrap().colours(), ["blue"]);
}
