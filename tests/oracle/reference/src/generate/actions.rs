//! Makes actions.

use super::scope::Builder;
use crate::program::{Condition, Consequence, Expr, Rule, Step, Target, Var};
use crate::schema::{Kind, Shape, Type};

impl Builder<'_> {
    /// The visible variables that are not facts, and those that are.
    pub fn logged(&self) -> (Vec<Var>, Vec<Var>) {
        let those = |facts: bool| {
            let chosen = self.scope.visible.iter().filter(|each| matches!(each.ty, Type::Fact(_)) == facts);
            chosen.map(|each| each.var).collect()
        };
        (those(false), those(true))
    }

    pub fn act(&self, steps: Vec<Step>) -> Consequence {
        let (values, facts) = self.logged();
        Consequence::Act { values, facts, steps }
    }

    /// A rule with an action, in a rule set that has so many groups.
    pub fn action_rule(&mut self, conditions: Vec<Condition>, groups: usize) -> Rule {
        let count = self.dice.pick(&[0, 0, 1, 1, 2, 3, 4]);
        let fallible = std::mem::take(&mut self.palette.fallible);
        let steps: Vec<_> = (0..count).filter_map(|_| self.step(groups)).collect();
        self.palette.fallible = fallible;
        let feeds = steps.iter().any(|step| match step.unconditional() {
            Step::Write(_, fields) => fields.iter().any(|(_, value)| !matches!(value, Expr::Const(_))),
            Step::Insert(fact) => fact.shape.kind.keys() > 0,
            step => matches!(step, Step::Bump(..) | Step::Overwrite(..)),
        });
        let mut rule = Rule::new(conditions, self.act(steps));
        rule.once = self.dice.percent(if feeds || self.palette.groups { 60 } else { 18 });
        rule.repeat = feeds && !rule.once;
        rule.salience = self.dice.percent(30).then(|| match self.palette.flat {
            true => match self.var_of(Type::Int).filter(|_| self.dice.percent(50)) {
                Some(var) => Expr::Var(var),
                None => Expr::Const(self.constant(Type::Int)),
            },
            false => self.scale(50).unwrap_or_else(|| self.int()),
        });
        rule
    }

    fn step(&mut self, groups: usize) -> Option<Step> {
        let step = match self.dice.below(24) {
            0..5 => {
                let kind = self.dice.pick(&self.palette.kinds);
                let mut fact = self.template(kind);
                if self.palette.timers && kind == Kind::Item {
                    fact.fields[0] = Expr::Wrap(Expr::Now.into());
                }
                Step::Insert(fact)
            }
            5..9 => Step::Retract(self.target(|shape| shape.kind != Kind::Reach)?),
            9..14 => self.write()?,
            14..18 => self.closure()?,
            18 => Step::Halt,
            19 => Step::Fail,
            20 => return Some(Step::When(self.test()?, Step::Return.into())),
            _ => Step::Focus(self.dice.any(0..groups)?),
        };
        Some(match self.dice.percent(20).then(|| self.test()).flatten() {
            Some(test) => Step::When(test, step.into()),
            None => step,
        })
    }

    fn target(&mut self, fits: impl Fn(Shape) -> bool) -> Option<Target> {
        let (var, shape) = self.fact_var(fits)?;
        Some(Target { var, shape, by_handle: self.dice.percent(15) })
    }

    fn write(&mut self) -> Option<Step> {
        let target = self.target(|shape| !shape.kind.is_set() && !shape.is_variant())?;
        let writable = target.shape.kind.keys()..target.shape.fields().len();
        let mut fields = vec![self.dice.any(writable.clone())?];
        if self.dice.percent(30) {
            fields.extend(self.dice.any(writable));
            fields.dedup();
        }
        let values = fields.into_iter().map(|field| (field, self.field_value(target.shape.fields()[field].1)));
        Some(Step::Write(target, values.collect()))
    }

    fn closure(&mut self) -> Option<Step> {
        let target = self.target(|shape| !shape.kind.is_set())?;
        let (kind, fields) = (target.shape.kind, target.shape.fields());
        if target.shape.is_variant() || self.dice.percent(15) {
            return Some(Step::Overwrite(target, self.template(kind)));
        }
        let field = self.dice.any((kind.keys()..fields.len()).filter(|&field| fields[field].1 == Type::Int))?;
        Some(Step::Bump(target, field, self.field_value(Type::Int)))
    }
}
