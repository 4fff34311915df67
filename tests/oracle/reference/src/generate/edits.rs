//! Edits the conditions of a rule, for a snapshot to be restored under. Each edit is also undone, on the way back.

use super::scope::Builder;
use crate::analysis::flatten;
use crate::program::{Condition, Expr, Pattern, Rule, Test};
use crate::schema::Type;

impl Builder<'_> {
    /// Other conditions for a rule that has just been made, with their labels.
    pub fn edit(&mut self, rule: &Rule) -> Option<(Vec<Condition>, Vec<usize>)> {
        let (mut conditions, mut labels) = (rule.conditions.clone(), Vec::from_iter(0..rule.conditions.len()));
        // What a `#[once]` rule remembers of a group depends on all that stands before it.
        let may_move = !(rule.once && conditions.iter().any(Condition::holds_group));
        match self.dice.below(8) {
            0 => conditions.push(Condition::If(self.test()?)),
            1 | 2 => conditions.push(self.hidden(|this| this.added(&rule.conditions))?),
            3 | 4 => {
                let first = self.dice.any(1..conditions.len()).filter(|_| may_move)? - 1;
                swap(&mut conditions[first..=first + 1])?;
                // Nothing tells that two patterns which read alike were exchanged.
                (format!("{conditions:?}") != format!("{:?}", rule.conditions)).then_some(())?;
                labels.swap(first, first + 1);
            }
            5 | 6 => self.narrow_members(&mut conditions)?,
            _ => conditions.iter_mut().find_map(lengthen)?,
        }
        labels.extend(labels.len()..conditions.len());
        Some((conditions, labels))
    }

    /// A condition on a type that the rule does not name, so that there is no doubt which of its patterns is new.
    fn added(&mut self, conditions: &[Condition]) -> Option<Condition> {
        let is_new = |kind: &_| !crate::analysis::matches_kind(conditions, *kind);
        let kind = self.dice.any(self.palette.kinds.iter().copied().filter(is_new))?;
        let shape = self.dice.shape(kind);
        let number = shape.fields().iter().position(|&(_, ty)| ty == Type::Int);
        let fields = Vec::from_iter(number.zip(self.var_of(Type::Int).map(Test::Same)));
        let pattern = Condition::Pattern(Pattern { fact: None, shape, fields, guard: None });
        Some(match self.dice.below(4) {
            0 => Condition::Not(vec![pattern]),
            1 => Condition::Exists(vec![pattern]),
            _ => pattern,
        })
    }

    /// Adds a test to the members of an aggregate, unless that could change what comes out of an `either`.
    fn narrow_members(&mut self, conditions: &mut [Condition]) -> Option<()> {
        if flatten(conditions).iter().any(|each| matches!(each, Condition::Either { .. })) {
            return None;
        }
        let over = conditions.iter_mut().find_map(|each| match each {
            Condition::Aggregate { over, .. } => Some(over),
            _ => None,
        })?;
        let Pattern { shape, fields, .. } = over[0].pattern()?;
        let var = fields.iter().find_map(|(field, test)| match test {
            Test::Bind(var) if shape.fields()[*field].1 == Type::Int => Some(*var),
            _ => None,
        })?;
        let bound = Expr::Const(self.constant(Type::Int));
        over.push(Condition::If(Expr::Compare(self.op(), Expr::Var(var).into(), bound.into())));
        Some(())
    }
}

/// Puts an element at the start of a list that is spelt out.
fn lengthen(condition: &mut Condition) -> Option<()> {
    let Condition::For(_, Expr::Array(items)) = condition else { return None };
    items.insert(0, Expr::Const(crate::value::Value::Int(1)));
    Some(())
}

/// Exchanges two patterns, if the second only joins the first, or a pattern and a condition that does not use it.
fn swap(pair: &mut [Condition]) -> Option<()> {
    let [first @ Condition::Pattern(_), second] = pair else { return None };
    let uses = |condition: &Condition| {
        Vec::from_iter(flatten(std::slice::from_ref(condition)).iter().flat_map(|each| each.uses()))
    };
    for var in first.binds().into_iter().filter(|var| uses(second).contains(var)).collect::<Vec<_>>() {
        let is_used_once = uses(second).iter().chain(&uses(first)).filter(|&&used| used == var).count() == 1;
        let (Condition::Pattern(earlier), Condition::Pattern(later), true) = (&mut *first, &mut *second, is_used_once)
        else {
            return None;
        };
        // An amount that is equal to another may have another scale.
        let is_int = |&&mut (field, _): &&mut (usize, Test)| earlier.shape.fields()[field].1 == Type::Int;
        let binding = earlier
            .fields
            .iter_mut()
            .filter(is_int)
            .find(|(_, test)| matches!(test, Test::Bind(own) if *own == var))?;
        let join = later.fields.iter_mut().find(|(_, test)| matches!(test, Test::Same(own) if *own == var))?;
        std::mem::swap(&mut binding.1, &mut join.1);
    }
    pair.swap(0, 1);
    Some(())
}
