//! Makes the rules around a backward type.
//!
//! Only the last condition of a rule or query negates or counts it, and only backward rules infer
//! from it. So no goal can depend on the absence of an answer.

use super::scope::Builder;
use crate::program::{Backward, Condition, Consequence, Expr, Function, Pattern, Rule, Step, Template, Test, Var};
use crate::schema::{Kind, Type};
use crate::value::Op;

impl Builder<'_> {
    /// One or two conditions on the backward type. The answer to the first may be the input of the second.
    pub fn questions(&mut self, backward: Backward) -> Vec<Condition> {
        let first = self.dice.percent(30).then(|| self.question(backward, false));
        first.into_iter().chain([self.question(backward, true)]).collect()
    }

    /// A pattern on the backward type that gives its input, alone or inside another condition.
    fn question(&mut self, Backward { kind, inputs }: Backward, may_nest: bool) -> Condition {
        let given = self.dice.any(inputs).copied().unwrap_or(0);
        let input = match (self.input(), self.dice.below(8)) {
            (None, _) | (_, 0) => Test::Is(self.constant(Type::Int)),
            (Some(var), 1) => {
                Test::Compare(Op::Eq, Expr::Wrap(Expr::Add(Expr::Var(var).into(), self.int().into()).into()))
            }
            (Some(var), _) => Test::Same(var),
        };
        let ask = |this: &mut Self| {
            let answer = match this.input() {
                Some(var) if this.dice.percent(30) => Test::Same(var),
                _ => Test::Bind(this.bind(Type::Int)),
            };
            Condition::Pattern(this.plain_pattern(kind.shape(), vec![(given, input), (1 - given, answer)]))
        };
        match self.dice.below(8) {
            _ if !may_nest => ask(self),
            0 | 1 => Condition::Not(vec![self.hidden(ask)]),
            2 => Condition::Exists(vec![self.hidden(ask)]),
            3 => {
                let over = vec![self.hidden(ask)];
                let var = self.bind(Type::Count);
                Condition::Aggregate { var, ty: Type::Count, function: Function::Count, of: None, over, by: Vec::new() }
            }
            _ => ask(self),
        }
    }

    /// A rule that infers `kind` from a path through these types, each with two integers first.
    pub fn path_rule(&mut self, kind: Kind, path: &[Kind]) -> Rule {
        let from = self.bind(Type::Int);
        let (mut conditions, mut end) = (Vec::new(), from);
        for hop in path {
            let start = if conditions.is_empty() { Test::Bind(from) } else { Test::Same(end) };
            end = self.bind(Type::Int);
            conditions
                .push(Condition::Pattern(self.plain_pattern(hop.shape(), vec![(0, start), (1, Test::Bind(end))])));
        }
        if self.dice.percent(50) {
            conditions.extend(self.conditions(1, 0));
        }
        let head = Template { shape: kind.shape(), fields: vec![Expr::Var(from), Expr::Var(end)] };
        Rule::new(conditions, Consequence::Infer(vec![head]))
    }

    /// A rule that fetches a price, though perhaps not every one.
    pub fn need_rule(&mut self, defers: bool) -> Rule {
        let (sku, shape): (Var, _) = (self.bind(Type::Int), Kind::Price.shape());
        let need = Condition::Need(Pattern { fact: None, shape, fields: vec![(0, Test::Bind(sku))], guard: None });
        let fetch = Step::Insert(Template { shape, fields: vec![Expr::Var(sku), self.field_value(Type::Int)] });
        let fetch = match self.dice.percent(30).then(|| self.test()).flatten() {
            Some(test) => Step::When(test, fetch.into()),
            None => fetch,
        };
        let deferral = defers.then(|| self.test().map_or(Step::Defer, |test| Step::When(test, Step::Defer.into())));
        Rule::new(vec![need], self.act([fetch].into_iter().chain(deferral).collect()))
    }
}
