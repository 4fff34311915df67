//! Card events, and the alerts that one engine raises for them.

use rete_runtime::Engine;

use crate::{
    fraud_cluster::{
        event::Event,
        rules::{Alert, Confirmation, Fraud, Kind, Place, Purchase},
        take_alerts,
    },
    support::sorted,
};

pub fn events() -> Vec<Event> {
    let (mut random, mut at, mut card) = (fastrand::Rng::with_seed(9), 0, 0);
    let mut events = Vec::new();
    for id in 0..2_000 {
        // Runs of one card make bursts, and the gaps between them add up to more than a day.
        if random.u8(..3) == 0 {
            (at, card) = (at + random.u64(..400), random.u64(..60));
        }
        at += random.u64(..8);
        let place = Place { lat: if random.u8(..40) == 0 { -33.9 } else { 51.5 }, lon: 0.0 };
        events.push(Event::Purchase(Purchase { id, card, at, cents: random.u64(..60_000), place }));
        if random.u8(..4) == 0 {
            events.push(Event::Confirmation(Confirmation { purchase: id, card, at }));
        }
    }
    events
}

pub fn alerts_of_one_engine() -> Vec<Alert> {
    let mut engine = Engine::new(Fraud);
    for event in events() {
        engine.run_until(event.at()).unwrap();
        match event {
            Event::Purchase(purchase) => _ = engine.insert(purchase),
            Event::Confirmation(confirmation) => _ = engine.insert(confirmation),
        }
        engine.run().unwrap();
    }
    let alerts = sorted(take_alerts(&mut engine).unwrap().into_iter().map(|raised| raised.alert));
    for kind in [Kind::Velocity, Kind::ImpossibleTravel, Kind::Timeout] {
        assert!(alerts.iter().filter(|alert| alert.kind == kind).count() > 20, "too few of {kind:?}");
    }
    alerts
}
