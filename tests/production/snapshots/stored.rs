//! Snapshots that each version of the format wrote. Every later release has to read these files as they are.

use rete_runtime::{Engine, Fact, rules};
use serde::{Deserialize, Serialize};

use super::Format;

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
struct Parcel {
    #[fact(key)]
    id: u32,
    depot: String,
    kilos: f64,
    labels: Vec<char>,
    due: u64,
}

#[derive(Fact, Serialize, Deserialize)]
#[fact(set)]
struct Heavy(u32);

#[derive(Fact, Serialize, Deserialize)]
#[fact(set)]
struct Tariff {
    depot: String,
}

rules! {
    #[derive(Default)]
    #[strategy(recency, breadth)]
    struct Post(Vec<String>);

    backward Tariff { depot };

    rule heavy { Parcel { id, kilos: > 20.0 } => infer Heavy(id) }
    rule lift { Heavy(id) => self.0.push(format!("lift {id}")) }
    rule label { Parcel { id, labels }, for label in labels => self.0.push(format!("label {id}{label}")) }
    rule late { Parcel { id, due }, after due => self.0.push(format!("late {id} at {}", now!())) }
    rule fetch { need Tariff { depot } => self.0.push(format!("fetch {depot}")) }
    rule price { Parcel { id, depot }, Tariff { depot } => self.0.push(format!("price {id}")) }
    rule weigh { Parcel { id, kilos } => self.0.push(format!("weigh {id}: {kilos}")) }

    #[once]
    rule open {
        let parcels = count() over Parcel { depot } by depot,
        either { if parcels > 1 } or { Heavy(9) },
        => self.0.push(format!("open {depot}"))
    }

    group sorting {
        rule sort { Parcel { id } => self.0.push(format!("sort {id}")) }
    }
}

fn parcel(id: u32, kilos: f64, due: u64) -> Parcel {
    Parcel { id, depot: "north".into(), kilos, labels: vec!['a', 'b'], due }
}

/// The engine that the files hold.
fn original() -> Engine<Post> {
    let mut engine = Engine::new(Post::default());
    engine.disable(Post::WEIGH);
    engine.changes::<Heavy>().unwrap();
    let [first, second, _] =
        [parcel(1, 1.5, 5), parcel(2, 2.0, 5), parcel(3, 30.0, 20)].map(|each| engine.insert(each));
    engine.retract(second).unwrap();
    engine.run_until(10).unwrap();
    engine.modify(first, |parcel| parcel.kilos = f64::NAN).unwrap();
    engine.focus(Post::SORTING);
    engine.step().unwrap();
    engine.state_mut().0.clear();
    engine
}

fn assert_goes_on(mut engine: Engine<Post>) {
    assert_eq!((engine.now(), engine.times_fired(Post::LABEL)), (10, 4));
    assert_eq!(engine.changes::<Heavy>().unwrap().added, [engine.find(&Heavy(3)).unwrap()]);
    engine.insert(Parcel { labels: Vec::new(), ..parcel(4, 1.0, 99) });
    engine.run_until(30).unwrap();
    engine.enable(Post::WEIGH);
    engine.run().unwrap();
    assert_eq!(engine.state().0, ["sort 4", "sort 1", "late 3 at 20", "weigh 4: 1", "weigh 1: NaN", "weigh 3: 30"]);
}

#[test]
fn the_stored_snapshots_go_on_as_the_engine_that_they_hold() {
    assert_goes_on(original());
    assert_goes_on(Format::Json.restore(Post::default(), include_bytes!("version-1.json")).unwrap());
    assert_goes_on(Format::Postcard.restore(Post::default(), include_bytes!("version-1.postcard")).unwrap());
    assert_goes_on(Format::Json.restore(Post::default(), include_bytes!("version-2.json")).unwrap());
    assert_goes_on(Format::Postcard.restore(Post::default(), include_bytes!("version-2.postcard")).unwrap());
}

#[test]
fn the_stored_snapshots_open_under_edited_rules() {
    rules! {
        struct Edited(Vec<String>);
        facts Tariff;
        rule heavy { Parcel { id, kilos: > 20.0 } => infer Heavy(id) }
        rule lift { Parcel { id }, Heavy(id) => self.0.push(format!("lift {id}")) }
        rule label { Parcel { id, labels }, if id > 0, for label in labels => self.0.push(format!("label {id}{label}")) }
        rule late { Parcel { id, due }, after due / 2 => self.0.push(format!("late {id}")) }
    }
    for json in [&include_bytes!("version-1.json")[..], include_bytes!("version-2.json")] {
        let mut engine = Format::Json.restore(Edited(Vec::new()), json).unwrap();
        engine.run().unwrap();
        assert_eq!(engine.state().0, ["late 3"]);
    }
}
