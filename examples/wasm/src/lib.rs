//! A thermostat as WebAssembly, with no `std`. JavaScript gives it readings and the time.
//!
//! ```text
//! cd examples/wasm
//! cargo build --release --target wasm32-unknown-unknown
//! node run.mjs target/wasm32-unknown-unknown/release/thermostat.wasm
//! ```

#![no_std]

use rete_runtime::{Engine, Fact, rules};
use spin::{Lazy, mutex::SpinMutex};

#[derive(Fact)]
struct Reading {
    room: u32,
    celsius: f64,
    minute: u64,
}

#[derive(Fact)]
#[fact(set)]
struct Cold {
    room: u32,
}

rules! {
    struct Thermostat;

    rule cold {
        let average: f64 = mean(celsius) over Reading { room, celsius } by room,
        if average < 19.0,
        => infer Cold { room }
    }

    rule forget { reading @ Reading { minute }, after minute + 10 => retract!(reading) }

    query is_cold(room: u32) -> bool { Cold { room } }
}

static ENGINE: Lazy<SpinMutex<Engine<Thermostat>>> = Lazy::new(|| SpinMutex::new(Engine::new(Thermostat)));

/// Takes in a room's temperature.
#[unsafe(no_mangle)]
pub extern "C" fn report(room: u32, celsius: f64, minute: u32) {
    ENGINE.lock().insert(Reading { room, celsius, minute: minute.into() });
}

/// Gives 1 if a room needs heat at this time, 0 if not, and -1 if the time is in the past.
#[unsafe(no_mangle)]
pub extern "C" fn needs_heat(room: u32, minute: u32) -> i32 {
    let mut engine = ENGINE.lock();
    let answer = engine.run_until(minute.into()).and_then(|_| Ok(engine.query()?.is_cold(room)));
    answer.map_or(-1, i32::from)
}

#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

// This would clash with the handler of `std`, if anything linked that.
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}
