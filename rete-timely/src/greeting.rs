//! What the workers tell each other before they start, and what they conclude from it.

use std::{any::TypeId, borrow::Cow, sync::Arc};

use rete_runtime::plumbing::{
    Shard, fingerprint,
    shard::{Clause, Deed, Hashing, Mention, Outline, RuleOutline},
};
use serde::{Deserialize, Serialize};

use crate::error::Fault;

/// One worker's word to all.
#[derive(Clone, Serialize, Deserialize)]
pub struct Greeting {
    /// Stands for its rules' names, its types, their shard fields and how those are hashed.
    rule_set: u64,
    /// The time of the last checkpoint that it knows to be complete, or 0.
    checkpoint: u64,
}

impl Greeting {
    pub fn new(outline: &Outline, checkpoint: u64) -> Result<Self, Fault> {
        outline.rules.iter().try_for_each(|rule| check_key_types(outline, rule))?;
        let types: Vec<_> = outline
            .types
            .iter()
            .map(|ty| (ty.name, ty.shard.map(|shard| (shard.fields, Hashing::of(shard)))))
            .collect();
        let rules: Vec<_> = outline.rules.iter().map(|rule| rule.name).collect();
        Ok(Self { rule_set: fingerprint(&format!("{types:?} {rules:?}")), checkpoint })
    }

    /// The time from which all workers go on. One knows a checkpoint to be complete only if all have it.
    pub fn agree(all: &[Self]) -> Result<u64, Fault> {
        if all.windows(2).any(|pair| pair[0].rule_set != pair[1].rule_set) {
            let why = "the processes run different rule sets, or hash keys differently; start them all from one build";
            return Err(String::from(why).into());
        }
        Ok(all.iter().map(|greeting| greeting.checkpoint).max().unwrap_or(0))
    }
}

/// Values of two types can be equal and yet hash apart. Constant evaluation cannot compare types, so this waits until now.
fn check_key_types(outline: &Outline, rule: &RuleOutline) -> Result<(), Fault> {
    let mut mentions = Vec::new();
    patterns(rule.clauses, &mut mentions);
    if let Deed::Infers(heads) = rule.deed {
        mentions.extend(heads);
    }
    let types = mentions.into_iter().map(|mention| &outline.types[mention.ty]);
    let mut sharded = types.filter_map(|ty| Some((ty.name, ty.shard?)));
    let Some((first, key)) = sharded.next() else { return Ok(()) };
    let Some((other, other_key)) = sharded.find(|&(_, other)| hashes_as(other) != hashes_as(key)) else {
        return Ok(());
    };
    if hashes_as(key).0 == hashes_as(other_key).0 {
        let why = format!("this build hashes the keys of `{first}` and `{other}` differently, since one is generic");
        return Err(Fault::in_rule(rule.name, why + "; write out the type of its shard field"));
    }
    let (key, other_key) = ((key.type_name)(), (other_key.type_name)());
    let why = format!("`{first}` is sharded by `{key}` and `{other}` by `{other_key}`; give both fields one type");
    Err(Fault::in_rule(rule.name, why))
}

fn patterns(clauses: &'static [Clause], found: &mut Vec<&'static Mention>) {
    for clause in clauses {
        match clause {
            Clause::Fact(pattern) => found.push(pattern),
            Clause::Nested { branches, .. } => branches.iter().for_each(|branch| patterns(branch, found)),
        }
    }
}

/// The type of a key, with all strings taken as one, and how it is hashed.
fn hashes_as(shard: Shard) -> (TypeId, Hashing) {
    let strings = [
        TypeId::of::<String>(),
        TypeId::of::<&str>(),
        TypeId::of::<Box<str>>(),
        TypeId::of::<Arc<str>>(),
        TypeId::of::<Cow<'_, str>>(),
    ];
    (if strings.contains(&shard.type_id) { TypeId::of::<str>() } else { shard.type_id }, Hashing::of(shard))
}
