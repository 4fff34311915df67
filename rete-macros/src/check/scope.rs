//! The variables of one rule: where each is visible, how it is used, and what that reads.

use std::collections::BTreeMap;

use proc_macro2::Ident;

use super::{
    failure::Attempts,
    model::{FactVariable, Variable},
    reads::Reads,
    term::{Binding, FieldName, Likeness, Op, StepId, Term},
    types::Types,
};
use crate::{
    diagnostics::{Diagnostics, nearest},
    names::{is_lower_case, member_name},
    syntax::{Call, Code, Expression, Form, Mention, Use},
};

/// Resolves one rule or query.
pub struct Scope<'a> {
    pub types: &'a mut Types,
    pub diagnostics: &'a mut Diagnostics,
    pub reads: BTreeMap<StepId, Reads>,
    pub exposed: BTreeMap<StepId, Reads>,
    pub specificity: u32,
    pub has_need: bool,
    pub is_query: bool,
    pub(super) attempts: Attempts,
    pub(super) slots: Vec<Slot>,
    frames: Vec<Frame>,
    last_step: StepId,
    /// The names that code uses where no variable of that name is visible, each with the number of slots by then.
    pub(super) strangers: Vec<(Ident, usize)>,
}

pub(super) struct Slot {
    pub variable: Variable,
    pub is_used: bool,
    /// The variables in branches or alternatives that this one stands for.
    pub stands_for: Vec<usize>,
    /// What keeps it from the conditions that follow.
    pub fence: Option<Fence>,
}

/// What a variable is bound in, and does not come out of.
#[derive(Clone, Copy, PartialEq)]
pub enum Fence {
    Not,
    Exists,
    Forall,
    Over,
    /// Some branches of an `either`.
    Branch,
    /// Some alternatives of a pattern.
    Alternative,
}

/// One level of nesting.
#[derive(Default)]
pub struct Frame {
    /// The slots bound at this level.
    pub bound: Vec<usize>,
    /// The values from outer levels that it uses.
    pub inputs: Vec<(Term, Likeness)>,
    /// The slots behind the fences that it holds so far.
    pub fenced: Vec<usize>,
}

impl<'a> Scope<'a> {
    pub fn new(types: &'a mut Types, diagnostics: &'a mut Diagnostics) -> Self {
        let frames = vec![Frame::default()];
        Self {
            types,
            diagnostics,
            reads: BTreeMap::new(),
            exposed: BTreeMap::new(),
            specificity: 0,
            has_need: false,
            is_query: false,
            attempts: Attempts::default(),
            slots: Vec::new(),
            frames,
            last_step: 0,
            strangers: Vec::new(),
        }
    }

    pub fn new_step(&mut self) -> StepId {
        self.last_step += 1;
        self.last_step
    }

    pub fn is_nested(&self) -> bool {
        self.frames.len() > 1
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the outermost frame stays")
    }

    /// Runs `work` one level further in.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Frame) {
        self.frames.push(Frame::default());
        let result = work(self);
        (result, self.frames.pop().expect("the frame was just pushed"))
    }

    pub fn variable(&self, slot: usize) -> &Variable {
        &self.slots[slot].variable
    }

    /// The level and slot of a visible variable.
    pub fn find(&self, name: &str) -> Option<(usize, usize)> {
        let mut visible = self
            .frames
            .iter()
            .enumerate()
            .flat_map(|(level, frame)| frame.bound.iter().map(move |&slot| (level, slot)));
        visible.rfind(|&(_, slot)| self.slots[slot].variable.name == name)
    }

    pub fn visible_names(&self) -> impl Iterator<Item = &Ident> {
        self.frames.iter().flat_map(|frame| &frame.bound).map(|&slot| &self.variable(slot).name)
    }

    /// Binds a name that is not visible.
    pub fn bind(&mut self, name: &Ident, term: Term, fact: Option<FactVariable>, stands_for: Vec<usize>) {
        self.slots.push(Slot {
            variable: Variable { name: name.clone(), term, fact },
            is_used: false,
            stands_for,
            fence: None,
        });
        self.reveal(self.slots.len() - 1);
    }

    /// Binds a name, which must be new.
    pub fn bind_new(&mut self, name: &Ident, term: Term, fact: Option<FactVariable>) {
        if self.find(&name.to_string()).is_some() {
            self.diagnostics.error(name, format!("`{name}` is already bound, and a rule's variables cannot be shadowed\nhelp: choose another name, or compare the two with `if`"));
            self.mark_used(self.find(&name.to_string()).map_or(0, |(_, slot)| slot));
            return;
        }
        self.bind(name, term, fact, Vec::new());
    }

    /// Makes a variable visible at this level.
    pub fn reveal(&mut self, slot: usize) {
        self.refuse_rebinding(slot);
        self.frame().bound.push(slot);
    }

    fn mark_used(&mut self, slot: usize) {
        if !std::mem::replace(&mut self.slots[slot].is_used, true) {
            self.slots[slot].stands_for.clone().into_iter().for_each(|other| self.mark_used(other));
        }
    }

    /// Uses a variable in a condition, a salience or a head.
    pub fn read(&mut self, name: &str, usage: &Use, likeness: Likeness) -> Option<Variable> {
        let (level, slot) = self.find(name)?;
        self.mark_used(slot);
        let variable = self.variable(slot).clone();
        let mut input = variable.term.clone();
        for pattern in variable.fact.iter().flat_map(|fact| &fact.patterns) {
            let reads = self.reads.entry(*pattern).or_default();
            match usage {
                Use::Field(member) => {
                    reads.fields.insert(member_name(member));
                    input = Op::Field(FieldName(member.clone())).of([variable.term.clone()]);
                }
                Use::Whole | Use::Label => reads.everything = true,
                Use::Identity => {}
            }
        }
        // Only a value that cannot borrow can be kept as a key by its own `Clone`.
        let likeness = if input.is_loose() { Likeness::Identical } else { likeness };
        for frame in &mut self.frames[level + 1..] {
            match frame.inputs.iter_mut().find(|(term, _)| *term == input) {
                Some((_, known)) if likeness == Likeness::Identical => *known = likeness,
                Some(_) => {}
                None => frame.inputs.push((input.clone(), likeness)),
            }
        }
        Some(variable)
    }

    /// The term of users' code in a condition, a salience or a head.
    pub fn code(&mut self, code: &Code, ty: Option<Code>) -> Term {
        self.refuse_effects(code);
        if let Some(mark) = code.question_mark().filter(|_| self.is_query) {
            let help = "help: pass such facts over with `let Ok(value) = ..`, or have a rule `infer` the value";
            self.diagnostics
                .error_at(mark, format!("a query has no error to return, so its conditions cannot use `?`\n{help}"));
        }
        let (mut bindings, mut args): (Vec<Binding>, Vec<Term>) = Default::default();
        let mentions = code.mentions();
        let mut variables = self.decoys(code, &mentions);
        for Mention { name, usage, .. } in mentions.iter().filter(|mention| !matches!(mention.usage, Use::Label)) {
            variables.extend(self.read(name, usage, Likeness::Identical));
        }
        for variable in variables {
            if !bindings.iter().any(|known| known.name == variable.name) {
                bindings.push(Binding { name: variable.name, is_fact: variable.fact.is_some() });
                args.push(variable.term);
            }
        }
        let term = Op::Code(code.clone(), bindings, ty).at(code.span, args);
        term.args.iter().filter(|_| !term.is_handle()).for_each(|variable| self.expose(variable));
        term
    }

    /// The same for a value that is no part of a test, and so is [secured](Self::secured).
    pub fn computed(&mut self, code: &Code) -> Term {
        let value = self.code(code, None);
        self.secured(value)
    }

    /// Refuses what only an action may do.
    pub fn refuse_effects(&mut self, code: &Code) {
        for (call, name) in code.calls().into_iter().filter(|(call, _)| !matches!(call, Call::Handle(_))) {
            let help = if matches!(call, Call::Now) { "\nhelp: use `after` or `during`" } else { "" };
            self.diagnostics.error(name, format!("`{name}!` belongs in an action{help}"));
        }
        for mention in code.mentions().iter().filter(|mention| mention.name == "self") {
            let help = "help: put the data in a fact, and match that";
            let message = format!("only an action can use `self`, since the engine cannot see it change\n{help}");
            self.diagnostics.error_at(mention.span, message);
        }
    }

    /// Notes the names in code that are no variables here. Gives a stand-in for each variable that is spelt nearly
    /// like one: the name may be a function's, but if it is not, rustc can then suggest the variable.
    fn decoys(&mut self, code: &Code, mentions: &[Mention]) -> Vec<Variable> {
        let is_unknown = |name: &str| is_lower_case(name) && name != "self" && self.find(name).is_none();
        if !mentions.iter().any(|mention| !matches!(mention.usage, Use::Label) && is_unknown(&mention.name)) {
            return Vec::new();
        }
        let strangers: Vec<Ident> =
            code.free_names().into_iter().filter(|name| is_unknown(&name.to_string())).collect();
        let near = strangers.iter().filter_map(|name| nearest(&name.to_string(), self.visible_names()));
        let decoys = near
            .filter(|&name| !mentions.iter().any(|mention| *name == mention.name))
            .map(|name| Variable { name: name.clone(), term: Op::Decoy.of([]), fact: None })
            .collect();
        self.strangers.extend(strangers.into_iter().map(|name| (name, self.slots.len())));
        decoys
    }

    /// The value of an expression. A variable or a fact's field needs no code.
    pub fn value(&mut self, expression: &Expression, likeness: Likeness) -> Term {
        let direct = match &expression.form {
            Form::Name(name) => self.read(&name.to_string(), &Use::Whole, likeness).map(|variable| variable.term),
            Form::Field(name, member)
                if self.find(&name.to_string()).is_some_and(|(_, slot)| self.variable(slot).fact.is_some()) =>
            {
                let fact = self.read(&name.to_string(), &Use::Field(member.clone()), likeness);
                fact.map(|fact| Op::Field(FieldName(member.clone())).of([fact.term]))
            }
            _ => None,
        };
        direct.unwrap_or_else(|| self.code(&expression.code, None).peeled())
    }

    pub fn has_variables(&self, expression: &Expression) -> bool {
        expression.code.mentions().iter().any(|mention| self.find(&mention.name).is_some())
    }

    /// The variables that an action or a query's result uses. That reads no field.
    pub fn captured(&mut self, code: &Code) -> Vec<Variable> {
        let (mut slots, mentions) = (Vec::new(), code.mentions());
        let decoys = self.decoys(code, &mentions);
        for mention in mentions {
            if let Some((_, slot)) = self.find(&mention.name) {
                if !matches!(mention.usage, Use::Label) {
                    self.mark_used(slot);
                }
                slots.push(slot);
            }
        }
        slots.sort_unstable();
        slots.dedup();
        slots.iter().for_each(|&slot| self.refuse_assignment(code, slot));
        slots.into_iter().map(|slot| self.variable(slot).clone()).chain(decoys).collect()
    }
}
