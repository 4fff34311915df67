//! Makes an engine for each tenant. They all share one copy of the zip codes and the rates.

use std::{collections::HashMap, fs, path::Path};

use rete_runtime::{Engine, RuleSet};
use serde::Deserialize;

use crate::{
    Result, rates,
    rules::{Underwriting, Zip},
};

pub type Tenants = HashMap<String, Engine<Underwriting>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The names of the rules that the tenant does without.
    #[serde(default)]
    off: Vec<String>,
}

/// A made-up directory, in which the first digit gives the state and one code in a hundred floods.
fn zip_codes() -> impl Iterator<Item = Zip> {
    const STATES: [&str; 10] = ["NJ", "NY", "VA", "FL", "OH", "MN", "IL", "TX", "CO", "CA"];
    (0..100_000).map(|code| Zip { code, state: STATES[code as usize / 10_000], floods: code % 100 == 99 })
}

pub fn load(tenants: &Path, rates: &Path) -> Result<Tenants> {
    let read = || -> Result<HashMap<String, Settings>> { Ok(toml::from_str(&fs::read_to_string(tenants)?)?) };
    let settings = read().map_err(|error| format!("{} was not loaded: {error}", tenants.display()))?;

    let mut shared = Engine::new(Underwriting::default());
    shared.insert(rates::load(rates, &rates::read(rates))?);
    shared.extend(zip_codes());
    shared.run()?;

    let tenant = |(name, Settings { off }): (String, Settings)| {
        let mut engine = shared.clone();
        for rule in off {
            engine.disable(Underwriting::rule(&rule).ok_or(format!("tenant {name:?}: there is no rule {rule:?}"))?);
        }
        Ok((name, engine))
    };
    settings.into_iter().map(tenant).collect()
}
