//! The slips that people make with variables. Each would otherwise turn a join into a match of anything,
//! or leave rustc to say that it cannot find a name that is in plain sight.

use std::collections::BTreeSet;

use proc_macro2::Ident;

use super::{
    model::Variable,
    scope::{Fence, Frame, Scope, Slot},
    term::Op,
};
use crate::{diagnostics::nearest, names::member_name, syntax::Code};

impl Fence {
    fn explain(self, name: &Ident) -> String {
        let inside =
            |word, help| format!("`{name}` is bound inside `{word}`, and has no value outside it\nhelp: {help}");
        let earlier = "bind it in an earlier condition";
        match self {
            Self::Not => inside("not", earlier),
            Self::Exists => inside("exists", "bind it in an earlier condition, or drop `exists` to match each fact"),
            Self::Forall => inside("forall", earlier),
            Self::Over => inside("over", &format!("bind it in an earlier condition, or group with `by {name}`")),
            Self::Branch => format!(
                "`{name}` is bound in only some branches of `either`\nhelp: bind it in every branch, if need be with `let {name} = ..`"
            ),
            Self::Alternative => {
                format!("`{name}` is bound in only some alternatives of its pattern\nhelp: bind it on each side of `|`")
            }
        }
    }
}

fn is_excused(name: &Ident) -> bool {
    name.to_string().starts_with('_')
}

impl Scope<'_> {
    /// Notes that the variables of a frame just left stay inside it.
    pub fn fence(&mut self, frame: &Frame, fence: Fence) {
        frame.bound.iter().for_each(|&slot| self.fence_slot(slot, fence));
    }

    pub fn fence_slot(&mut self, slot: usize, fence: Fence) {
        self.slots[slot].fence = Some(fence);
        self.frame().fenced.push(slot);
    }

    /// Refuses a variable that looks like a join with an earlier one, and is none.
    pub(super) fn refuse_rebinding(&mut self, slot: usize) {
        let name = self.variable(slot).name.clone();
        let fenced = self.frame().fenced.clone();
        let namesakes = fenced.iter().map(|&slot| &self.slots[slot]).filter(|slot| slot.variable.name == name);
        let message = namesakes.filter(|_| !is_excused(&name)).find_map(|earlier| match earlier.fence? {
            Fence::Not => Some(format!(
                "`{name}` is bound here, after its use inside a `not`, where it matched any value\nhelp: move the `not` after this condition, or rename one of the two"
            )),
            fence @ (Fence::Branch | Fence::Alternative) => Some(fence.explain(&name)),
            Fence::Exists | Fence::Forall | Fence::Over => None,
        });
        if let Some(message) = message {
            self.report(&name, &name, message);
        }
    }

    /// Refuses `let n = count() over Order if n > 1`, whose `if` belongs to the pattern. The strangers from
    /// `first` on are those of the aggregate.
    pub(super) fn refuse_own_result(&mut self, name: &Ident, first: usize) {
        let uses: Vec<_> = self.strangers.extract_if(first.., |(stranger, _)| *stranger == *name).collect();
        if let Some((at, _)) = uses.first() {
            let help = "help: to test the result, end the aggregate with a comma before `if`";
            self.report(at, name, format!("`{name}` has no value inside its own aggregate\n{help}"));
        }
    }

    /// Refuses `order.total = 0`, for which rustc would suggest a `&mut`.
    pub(super) fn refuse_assignment(&mut self, code: &Code, slot: usize) {
        let Variable { name, fact: Some(_), .. } = &self.slots[slot].variable else { return };
        if let Some(member) = code.assigned_field(name) {
            let help = format!("help: write `modify!({name} {{ {}: value }})`", member_name(&member));
            self.diagnostics.error(member, format!("a matched fact changes only through `modify!`\n{help}"));
        }
    }

    /// Reports a slip, after which nothing more is said of the variable.
    pub(super) fn report(&mut self, at: &Ident, variable: &Ident, message: String) {
        self.diagnostics.error(at, message);
        self.slots.iter_mut().filter(|slot| slot.variable.name == *variable).for_each(|slot| slot.is_used = true);
    }

    fn unused(&self) -> impl Iterator<Item = (usize, &Slot)> {
        let is_unused = |slot: &Slot| !slot.is_used && slot.stands_for.is_empty() && !is_excused(&slot.variable.name);
        self.slots.iter().enumerate().filter(move |(_, slot)| is_unused(slot))
    }

    /// Reports the slips that show only once the whole rule has been read.
    pub fn report_slips(&mut self) {
        let mut seen = BTreeSet::new();
        for (name, bound_by_then) in std::mem::take(&mut self.strangers) {
            if seen.insert(name.clone()) {
                self.report_stranger(&name, bound_by_then);
            }
        }
        let first_unused = |scope: &Self| scope.unused().next().map(|(slot, _)| slot);
        while let Some(slot) = first_unused(self) {
            self.report_unused(slot);
        }
    }

    /// A name that is none of the rule's is left to rustc, since it may be a function's.
    fn report_stranger(&mut self, name: &Ident, bound_by_then: usize) {
        let (earlier, later) = self.slots.split_at(bound_by_then);
        let is_namesake = |slot: &&Slot| slot.variable.name == *name;
        if let Some(fence) = earlier.iter().filter(is_namesake).rev().find_map(|slot| slot.fence) {
            self.report(name, name, fence.explain(name));
        } else if later.iter().any(|slot| is_namesake(&slot)) {
            let help = "help: conditions are read left to right; move this after the one that binds it";
            self.report(name, name, format!("`{name}` is used before it is bound\n{help}"));
        } else if let Some(meant) =
            nearest(&name.to_string(), self.unused().map(|(_, slot)| slot.variable.name.clone()))
        {
            self.report(name, &meant, format!("this rule has no variable `{name}`\nhelp: did you mean `{meant}`?"));
        }
    }

    fn report_unused(&mut self, slot: usize) {
        let Slot { variable, fence, .. } = &self.slots[slot];
        let name = variable.name.clone();
        let outside = self.slots[slot + 1..].iter().find(|later| later.variable.name == name && later.fence.is_none());
        if let Some((fence, outside)) = fence.zip(outside) {
            return self.report(&outside.variable.name.clone(), &name, fence.explain(&name));
        }
        let message = if variable.fact.is_some() {
            format!("`{name}` is used nowhere else\nhelp: remove `{name} @`")
        } else if variable.term.args.first().is_some_and(|inner| matches!(inner.op, Op::Parameter(..))) {
            format!("the query does not use `{name}`\nhelp: remove it, or call it `_{name}`")
        } else {
            return self.report_unjoined(slot, &name);
        };
        self.diagnostics.error(name, message);
        self.slots[slot].is_used = true;
    }

    fn report_unjoined(&mut self, slot: usize, name: &Ident) {
        self.slots[slot].is_used = true;
        // In short names, one letter's difference is no sign of a slip.
        let text = name.to_string();
        let others =
            self.slots.iter().map(|other| &other.variable.name).filter(|&other| other != name && text.len() > 3);
        let near = nearest(&text, others).cloned();
        // Of two that are each used once, the later is taken to be the misspelling.
        let twin = self.unused().find(|(_, other)| Some(&other.variable.name) == near.as_ref()).map(|(twin, _)| twin);
        let (name, meant) = match twin {
            Some(twin) => {
                self.slots[twin].is_used = true;
                (self.variable(twin).name.clone(), Some(name.clone()))
            }
            None => (name.clone(), near),
        };
        let help = match meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!(
                "to join on it, use the same name in another condition; to ignore it, leave it out or call it `_{name}`"
            ),
        };
        self.diagnostics.error(&name, format!("`{name}` is used nowhere else, so it matches any value\nhelp: {help}"));
    }
}
