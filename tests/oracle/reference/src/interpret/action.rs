//! Runs an action against memory as it was, and applies its changes together.

use std::collections::{BTreeMap, BTreeSet};

use super::Interpreter;
use super::agenda::Activation;
use super::evaluate::{Bindings, World};
use super::memory::Memory;
use crate::call::{Fault, Firing};
use crate::program::{Consequence, Expr, Program, Step};
use crate::schema::Fact;
use crate::value::{Id, Value, wrap};

impl Interpreter<'_> {
    /// What the activation's action writes to the log.
    pub(super) fn firing(&self, activation: &Activation) -> Firing<Id> {
        let Consequence::Act { values, facts, .. } = &self.program.rules[activation.rule].consequence else {
            unreachable!("only rules with actions are on the agenda");
        };
        let bindings = &activation.found.bindings;
        let fact = |&var| (bindings.get(var).id(), self.world().fact(var, bindings).clone());
        Firing {
            rule: activation.rule,
            now: self.now,
            values: bindings.all(values),
            facts: facts.iter().map(fact).collect(),
        }
    }

    /// Fires and settles, and says whether the action halted.
    pub(super) fn fire(&mut self, activation: &Activation) -> Result<bool, Fault> {
        self.log.push(self.firing(activation));
        let (rule, bindings) = (&self.program.rules[activation.rule], &activation.found.bindings);
        let world = self.world();
        let taken =
            rule.steps().iter().filter(|step| !matches!(step, Step::When(test, _) if !world.holds(test, bindings)));
        let steps: Vec<_> = taken.map(Step::unconditional).take_while(|step| !matches!(step, Step::Return)).collect();
        if self.failing && steps.iter().any(|step| matches!(step, Step::Fail)) {
            return Err(Fault::Action);
        }
        let mut draft = Draft::new(self.program, world, bindings);
        for step in &steps {
            draft.apply(step)?;
        }
        self.memory = draft.finish()?;
        for step in &steps {
            if let Step::Focus(group) = step {
                self.focus(*group);
            }
        }
        self.firings += 1;
        self.effects[activation.rule] += 1;
        self.histories[activation.rule].last_fired = self.firings;
        self.histories[activation.rule].refract(&activation.found, rule);
        self.deferred.extend(steps.iter().filter(|step| matches!(step, Step::Defer)).map(|_| Some(activation.clone())));
        self.settled = false;
        self.settle_or_fail()?;
        Ok(steps.iter().any(|step| matches!(step, Step::Halt)))
    }
}

/// The memory that an action will leave if none of its changes is refused.
struct Draft<'a> {
    program: &'a Program,
    before: World<'a>,
    bindings: &'a Bindings,
    memory: Memory,
    /// The stamp of each changed fact's first change, and its value so far.
    changed: BTreeMap<Id, (u64, Fact)>,
    /// The fields that were written, with the spelling of the constant if it was one.
    written: BTreeMap<(Id, usize), Option<String>>,
    retracted: BTreeSet<Id>,
}

impl<'a> Draft<'a> {
    fn new(program: &'a Program, before: World<'a>, bindings: &'a Bindings) -> Self {
        let memory = before.memory.clone();
        Self {
            program,
            before,
            bindings,
            memory,
            changed: BTreeMap::new(),
            written: BTreeMap::new(),
            retracted: BTreeSet::new(),
        }
    }

    fn apply(&mut self, step: &Step) -> Result<(), Fault> {
        let (before, bindings) = (self.before, self.bindings);
        if let Step::Insert(template) = step {
            let fact = before.build(template, bindings);
            match self.memory.namesake(&fact).filter(|_| !fact.kind().is_set()) {
                Some(id) => *self.edit(id) = fact,
                None => _ = self.retracted.remove(&self.memory.insert(fact)),
            }
            return Ok(());
        }
        let Some(target) = step.target() else { return Ok(()) };
        let id = bindings.get(target.var).id();
        if self.retracted.contains(&id) {
            return Ok(());
        }
        match step {
            Step::Write(_, fields) => {
                for (field, expr) in fields {
                    let value = before.value(expr, bindings);
                    // A list or an optional string is made by a call.
                    let is_made = matches!(&value, Value::List(_))
                        || matches!(&value, Value::Maybe(Some(inner)) if matches!(**inner, Value::Str(_)));
                    let constant = (matches!(expr, Expr::Const(_)) && !is_made).then(|| format!("{value:?}"));
                    let earlier = self.written.insert((id, *field), constant.clone());
                    if earlier.is_some_and(|earlier| earlier.is_none() || earlier != constant) {
                        return Err(Fault::WrittenTwice);
                    }
                    self.edit(id).fields[*field] = value;
                }
            }
            Step::Bump(_, field, amount) => {
                let value = &mut self.edit(id).fields[*field];
                *value = Value::Int(wrap(value.int() + before.value(amount, bindings).int()));
            }
            Step::Overwrite(_, template) => *self.edit(id) = before.build(template, bindings),
            _ => {
                self.retracted.insert(id);
                self.changed.remove(&id);
                return self.memory.retract(id, self.program.concludes(target.shape.kind));
            }
        }
        Ok(())
    }

    fn edit(&mut self, id: Id) -> &mut Fact {
        let first = || (self.memory.next_stamp(), self.memory.entries[&id].fact.clone());
        &mut self.changed.entry(id).or_insert_with(first).1
    }

    fn finish(mut self) -> Result<Memory, Fault> {
        for (id, (stamp, fact)) in self.changed {
            if fact.key() != self.memory.fact(id)?.key() {
                return Err(Fault::KeyChanged);
            }
            // A fact that this action inserted had its first change then.
            let stamp = if id > self.before.memory.stamp { id } else { stamp };
            self.memory.write(id, fact, stamp);
        }
        Ok(self.memory)
    }
}
