//! The part of saving and restoring that knows each fact's type.

use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::{fmt::Display, hash::Hasher};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    format::Entry,
    tape::{NO_MEMORY, Tape},
};
use crate::{
    Fact,
    compare::TextBySerde,
    fact::{Removed, Store},
    goal::Goal,
    hash::Digest,
    held::{Held, Turn},
    memory::{Has, Memory, secrets},
    rival::{Rival, Unmet},
};

/// A fact that a snapshot can hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go in a snapshot",
    label = "`{Self}` needs `Serialize` and `DeserializeOwned`",
    note = "put `#[derive(Serialize, Deserialize)]` on every fact type of the rule set",
    note = "its fields must own their data: a `String`, not a `&'static str`"
)]
pub trait Savable: Fact + Serialize + DeserializeOwned {}

#[diagnostic::do_not_recommend]
impl<T: Fact + Serialize + DeserializeOwned + Owning> Savable for T {}

/// `DeserializeOwned` again, with a [`Rival`]. Else a borrowed field gets only an error about lifetimes.
pub trait Owning {}

impl<T: DeserializeOwned> Owning for T {}
impl<T> Owning for T where Rival<T>: Unmet {}

impl<T: Serialize + ?Sized> TextBySerde<T> {
    /// The hash of what a snapshot would hold of it.
    pub fn get(&self, value: &T) -> Option<u64> {
        Some(Tape::of(&value).ok()?.digest())
    }
}

/// A [`Memory`] whose facts are all [`Savable`].
pub trait Saved: Memory {
    /// How each type is saved, by number.
    const SAVED: &'static [SavedType<Self>];
}

/// A type's entries by slot, without their facts.
pub(super) type Slots = Vec<Option<Entry<()>>>;

/// Gives the entry of a slot, without its fact.
pub(super) type EntryOf<'a> = &'a dyn Fn(u32) -> Option<Entry<()>>;

/// The turn and the index of each held value of a type.
type Places = [(Turn, usize)];

/// How one type is saved.
pub struct SavedType<M> {
    pub(super) name: &'static str,
    pub(super) codec: Codec<M>,
}

pub(super) enum Codec<M> {
    Facts {
        /// Writes so many slots.
        save: fn(&M, u32, EntryOf<'_>) -> Result<Tape, String>,
        /// Fills the type's store, with or without the facts that were only inferred.
        load: fn(&mut M, &Tape, bool) -> Result<Slots, String>,
        /// Writes the values of removed facts, if they are kept.
        save_removed: fn(&M) -> Option<Result<Tape, String>>,
        load_removed: fn(&mut M, &Tape) -> Result<(), String>,
        /// Writes the held values with these indexes.
        save_held: fn(&M, &Places) -> Result<Tape, String>,
        load_held: fn(&mut M, &mut Held<M>, &Tape) -> Result<(), String>,
    },
    Goals {
        /// Hashes the inputs of the goal in a slot.
        digest: fn(&M, u32) -> u64,
    },
}

impl<M: Memory> SavedType<M> {
    /// A type of facts, with the name that snapshots know it by.
    #[must_use]
    pub const fn facts<T: Savable>(name: &'static str) -> Self
    where
        M: Has<T>,
    {
        let (save_removed, load_removed) = (save_removed::<M, T>, load_removed::<M, T>);
        let (save, load, save_held, load_held) = (save::<M, T>, load::<M, T>, save_held::<M, T>, load_held::<M, T>);
        Self { name, codec: Codec::Facts { save, load, save_removed, load_removed, save_held, load_held } }
    }

    /// The goals of a `backward` declaration.
    #[must_use]
    pub const fn goals<const N: u32>(name: &'static str) -> Self
    where
        M: Has<Goal<N>>,
    {
        let digest = |memory: &M, slot: u32| {
            let mut digest = Digest::default();
            memory.store().at(slot).hash_identity(&mut digest);
            digest.finish()
        };
        Self { name, codec: Codec::Goals { digest } }
    }
}

/// Serializes as a list of what its function gives each time, and so holds none of that.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// Writes the facts, and reads each back, so that what could not be restored fails now.
fn save<M: Has<T>, T: Savable>(memory: &M, slots: u32, entry_of: EntryOf<'_>) -> Result<Tape, String> {
    let entries = || (0..slots).map(|slot| Some(entry_of(slot)?.swap(memory.store().at(slot)).0));
    let tape = Tape::of(&Streamed(entries)).map_err(cause::<M, T>)?;
    let copies = tape.elements::<Option<Entry<T>>>().map_err(|fault| format!("{fault}"))?;
    for (entry, copy) in entries().zip(copies) {
        let Some(Entry { born, fact, .. }) = entry else { continue };
        let copy = copy.map_err(|fault| format!("fact #{born} cannot be read back: {}", cause::<M, T>(fault)))?;
        if let Some(field) = copy.and_then(|copy| lost_field::<M, T>(fact, &copy.fact)) {
            return Err(format!("fact #{born} is read back with another value in `{field}`"));
        }
    }
    Ok(tape)
}

/// Why a fact could not be written or read. Serde's messages quote values, so none is given for a type with secrets.
pub(super) fn cause<M: Has<T>, T: Fact>(fault: impl Display) -> String {
    match format!("{fault}") {
        why if why == NO_MEMORY || secrets::<M, T>() == 0 => why,
        _ => "the cause is not shown, since it may quote a redacted value".into(),
    }
}

/// The first field in which a fact that was read back differs from the one written.
pub(super) fn lost_field<M: Has<T>, T: Fact>(fact: &T, copy: &T) -> Option<&'static str> {
    // A field that cannot be compared differs even from itself.
    let unsure = M::differences(fact, fact, 0);
    let lost = M::differences(fact, copy, 0).values & !(unsure.values | unsure.forms);
    (lost != 0).then(|| T::FIELDS.get(lost.trailing_zeros() as usize).copied().unwrap_or("its variant"))
}

fn load<M: Has<T>, T: Savable>(memory: &mut M, tape: &Tape, with_inferred: bool) -> Result<Slots, String> {
    let (mut slots, mut facts) = (Slots::new(), Vec::new());
    for entry in tape.elements::<Option<Entry<T>>>().map_err(|fault| format!("{fault}"))? {
        let entry = entry.map_err(|fault| format!("entry {}: {}", slots.len(), cause::<M, T>(fault)))?;
        let (entry, fact) = entry.filter(|entry| with_inferred || !entry.inferred).map(|entry| entry.swap(())).unzip();
        slots.push(entry);
        facts.push(fact);
    }
    *memory.store_mut() = Store::with_slots(facts)
        .map_err(|(first, second)| format!("entries {first} and {second} have the same key, or are equal set facts"))?;
    Ok(slots)
}

fn save_removed<M: Has<T>, T: Savable>(memory: &M) -> Option<Result<Tape, String>> {
    let removed = memory.store().removed.as_ref()?;
    Some(save_labelled::<M, T, _, _>(|| removed.0.iter().map(|(&slot, value)| (slot, value.as_ref()))))
}

/// Writes values that are not in the store, each with a label, and reads them back.
fn save_labelled<'a, M: Has<T>, T: Savable, L: Serialize + DeserializeOwned, I: Iterator<Item = (L, Option<&'a T>)>>(
    values: impl Fn() -> I,
) -> Result<Tape, String> {
    let tape = Tape::of(&Streamed(&values)).map_err(cause::<M, T>)?;
    for ((_, value), copy) in values().zip(tape.elements::<(L, Option<T>)>().map_err(cause::<M, T>)?) {
        let (_, copy) = copy.map_err(|fault| format!("it cannot be read back: {}", cause::<M, T>(fault)))?;
        if let Some(field) = value.zip(copy).and_then(|(value, copy)| lost_field::<M, T>(value, &copy)) {
            return Err(format!("it is read back with another value in `{field}`"));
        }
    }
    Ok(tape)
}

fn load_removed<M: Has<T>, T: Savable>(memory: &mut M, tape: &Tape) -> Result<(), String> {
    let values: Vec<(u32, Option<T>)> = tape.read().map_err(cause::<M, T>)?;
    memory.store_mut().removed = Some(Box::new(Removed(values.into_iter().collect())));
    Ok(())
}

fn save_held<M: Has<T>, T: Savable>(memory: &M, places: &Places) -> Result<Tape, String> {
    save_labelled::<M, T, _, _>(|| places.iter().map(|&(turn, index)| (turn, Some(memory.store().held(index)))))
}

fn load_held<M: Has<T>, T: Savable>(memory: &mut M, held: &mut Held<M>, tape: &Tape) -> Result<(), String> {
    for entry in tape.elements::<(Turn, Option<T>)>().map_err(cause::<M, T>)? {
        let (turn, fact) = entry.map_err(cause::<M, T>)?;
        let fact = fact.filter(|_| !held.places.contains_key(&turn)).ok_or("it is empty, or in the turn of another")?;
        held.add_in_turn(memory, turn, fact);
    }
    Ok(())
}
