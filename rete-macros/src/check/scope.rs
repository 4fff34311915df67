//! The variables of one rule: where each is visible, how it is used, and what that reads.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span};

use super::{
    model::{FactVariable, Reads, Variable},
    term::{Binding, FieldName, Likeness, Op, StepId, Term},
    types::Types,
};
use crate::{
    diagnostics::Diagnostics,
    names::member_name,
    syntax::{Call, Code, Expression, Form, Mention, Use},
};

/// Resolves one rule or query.
pub struct Scope<'a> {
    pub types: &'a mut Types,
    pub diagnostics: &'a mut Diagnostics,
    pub reads: BTreeMap<StepId, Reads>,
    pub specificity: u32,
    pub has_need: bool,
    slots: Vec<Slot>,
    frames: Vec<Frame>,
    last_step: StepId,
}

struct Slot {
    variable: Variable,
    is_used: bool,
    /// The variables in branches or alternatives that this one stands for.
    stands_for: Vec<usize>,
}

/// One level of nesting.
#[derive(Default)]
pub struct Frame {
    /// The slots bound at this level.
    pub bound: Vec<usize>,
    /// The values from outer levels that it uses.
    pub inputs: Vec<(Term, Likeness)>,
    /// The names bound in the `not`s that it holds so far.
    pub negated: Vec<Ident>,
}

impl<'a> Scope<'a> {
    pub fn new(types: &'a mut Types, diagnostics: &'a mut Diagnostics) -> Self {
        let frames = vec![Frame::default()];
        Self {
            types,
            diagnostics,
            reads: BTreeMap::new(),
            specificity: 0,
            has_need: false,
            slots: Vec::new(),
            frames,
            last_step: 0,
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
        self.slots.push(Slot { variable: Variable { name: name.clone(), term, fact }, is_used: false, stands_for });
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
        let name = self.variable(slot).name.clone();
        if self.frame().negated.contains(&name) {
            self.diagnostics.error(&name, format!("`{name}` is bound here, after its use inside a `not`, where it matched any value\nhelp: move the `not` after this condition, or rename one of the two"));
            self.slots.iter_mut().filter(|slot| slot.variable.name == name).for_each(|slot| slot.is_used = true);
        }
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
        for (_, name) in code.calls().into_iter().filter(|(call, _)| !matches!(call, Call::Handle(_))) {
            let help = if name == "now" { "\nhelp: use `after` or `during`" } else { "" };
            self.diagnostics.error(name, format!("`{name}!` belongs in an action{help}"));
        }
        let (mut bindings, mut args): (Vec<Binding>, _) = Default::default();
        for Mention { name, span, usage } in
            code.mentions().into_iter().filter(|mention| !matches!(mention.usage, Use::Label))
        {
            self.refuse_self(&name, span);
            if let Some(variable) = self.read(&name, &usage, Likeness::Identical)
                && !bindings.iter().any(|known| known.name == name)
            {
                bindings.push(Binding { name: variable.name, is_fact: variable.fact.is_some() });
                Vec::push(&mut args, variable.term);
            }
        }
        Op::Code(code.clone(), bindings, ty).at(code.span, args)
    }

    fn refuse_self(&mut self, name: &str, span: Span) {
        if name == "self" {
            self.diagnostics.error_at(span, "only an action can use `self`, since the engine cannot see it change\nhelp: put the data in a fact, and match that");
        }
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
        let mut slots = Vec::new();
        for mention in code.mentions() {
            if let Some((_, slot)) = self.find(&mention.name) {
                if !matches!(mention.usage, Use::Label) {
                    self.mark_used(slot);
                }
                slots.push(slot);
            }
        }
        slots.sort_unstable();
        slots.dedup();
        slots.into_iter().map(|slot| self.variable(slot).clone()).collect()
    }

    /// Lets the variables bound so far go unused.
    pub fn excuse_unused(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.is_used = true);
    }

    pub fn report_unused(&mut self) {
        for Slot { variable: Variable { name, .. }, .. } in
            self.slots.iter().filter(|slot| !slot.is_used && slot.stands_for.is_empty())
        {
            if !name.to_string().starts_with('_') {
                self.diagnostics.error(name, format!("`{name}` is used nowhere else, so it matches any value\nhelp: to join on it, use the same name in another condition; to ignore it, leave it out or call it `_{name}`"));
            }
        }
    }
}
