//! A fact of any of a rule set's types, on its way to an engine in this process or another.

use rete_runtime::{
    Engine, Knows, Persistent, RuleSet,
    plumbing::{
        Has, Savable,
        shard::{For, Key, Outlined, Table, find_like, pack, unpack},
    },
};
use serde::{Deserialize, Serialize};

/// A rule set whose facts can go from one worker to another: all have `Clone`, `Send`, `Serialize` and
/// `Deserialize`. Whether its rules can be sharded is for [`assert_shardable`](crate::assert_shardable) to say.
pub trait Shardable: Persistent<Memory: Outlined + Table<Decoder<Self>>> + 'static {}

impl<R: Persistent<Memory: Outlined + Table<Decoder<R>>> + 'static> Shardable for R {}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Edit {
    Insert,
    Retract,
    /// With a run of its own, after the other changes of its time.
    InsertAt,
}

/// A fact of any type that `R` knows.
pub trait AnyFact<R: RuleSet>: Send {
    fn name(&self) -> &'static str;
    fn key(&self) -> Option<Key>;
    fn copy(&self) -> Box<dyn AnyFact<R>>;
    /// Its type's number, and its bytes.
    fn encode(&self) -> Result<(u32, Vec<u8>), String>;
    fn apply(self: Box<Self>, edit: Edit, engine: &mut Engine<R>) -> Result<(), rete_runtime::Error>;
}

impl<R: Knows<T>, T: Savable + Clone + Send> AnyFact<R> for T {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn key(&self) -> Option<Key> {
        Key::of(self)
    }

    fn copy(&self) -> Box<dyn AnyFact<R>> {
        Box::new(self.clone())
    }

    fn encode(&self) -> Result<(u32, Vec<u8>), String> {
        Ok((<R::Memory as Has<T>>::TYPE, pack::<R::Memory, T>(self)?))
    }

    fn apply(self: Box<Self>, edit: Edit, engine: &mut Engine<R>) -> Result<(), rete_runtime::Error> {
        match edit {
            Edit::Insert => _ = engine.insert(*self),
            Edit::InsertAt => engine.insert_at(engine.now(), *self).expect("the present is not late"),
            Edit::Retract => find_like(engine, &*self).map_or(Ok(()), |handle| engine.retract(handle))?,
        }
        Ok(())
    }
}

/// Reads the facts of one type.
pub struct Decoder<R: RuleSet>(fn(&[u8]) -> Decoded<R>);

type Decoded<R> = Result<Box<dyn AnyFact<R>>, String>;

impl<R: Knows<T>, T: Savable + Clone + Send> For<T> for Decoder<R> {
    fn entry() -> Self {
        Self(|bytes| match unpack::<T>(bytes) {
            Ok(fact) => Ok(Box::new(fact)),
            Err(error) => Err(format!("a `{}` from another process cannot be read: {error}", T::NAME)),
        })
    }
}

/// Reads what [`AnyFact::encode`] gave.
pub fn decode<R: Shardable>(ty: u32, bytes: &[u8]) -> Decoded<R> {
    let decoder =
        <R::Memory as Table<Decoder<R>>>::entry(ty).ok_or("another process sent a fact of an unknown type")?;
    decoder.0(bytes)
}
