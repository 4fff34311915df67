//! Makes patterns.

use super::scope::{Builder, Variable};
use crate::program::{Expr, Pattern, Test, Var};
use crate::schema::{Field, Shape, Type};
use crate::value::{Op, Value};

impl Builder<'_> {
    pub fn shape(&mut self) -> Shape {
        // Repeating a type that is already named gives self-joins.
        let named = self.dice.percent(20).then(|| self.fact_var(|_| true)).flatten();
        let named = named.map(|(_, shape)| shape.kind).filter(|kind| self.palette.kinds.contains(kind));
        let kind = named.unwrap_or_else(|| self.dice.pick(&self.palette.kinds));
        self.dice.shape(kind)
    }

    /// A pattern that joins with what came before, or now and then stands apart from it.
    pub fn pattern(&mut self, shape: Shape) -> Pattern {
        let apart = self.dice.percent(if self.palette.flat { 10 } else { 20 });
        let hidden = if apart { std::mem::take(&mut self.scope.visible) } else { Vec::new() };
        let joinable: Vec<_> =
            (0..shape.fields().len()).filter(|&field| self.var_of(shape.fields()[field].1).is_some()).collect();
        let mut joins = self.dice.any(joinable).map(|field| (field, self.join(shape.fields()[field].1)));
        let mut fields = Vec::new();
        for (field, (_, ty)) in shape.fields().iter().enumerate() {
            if let Some(join) = joins.take_if(|(joined, _)| *joined == field) {
                fields.push(join);
            } else if self.dice.percent(if shape.fields().len() > 3 && !matches!(ty, Type::Amount | Type::Roles) {
                45
            } else {
                70
            }) {
                fields.push((field, self.field_test(shape, *ty)));
            }
            if *ty == Type::Int && !shape.is_tuple() && self.dice.percent(4) {
                fields.push((field, self.loose_test(shape)));
            }
        }
        let fact = (self.palette.telling || self.dice.percent(55)).then(|| {
            let variable = self.fresh(Type::Fact(shape));
            self.show(variable)
        });
        let guard = self.dice.percent(15).then(|| self.test()).flatten();
        self.scope.visible.splice(..0, hidden);
        Pattern { fact, shape, fields, guard }
    }

    /// A pattern that bounds one field by earlier variables, on one side or both, or else a second field too.
    /// Also gives the first field's variable.
    pub fn ranged(&mut self) -> Option<(Pattern, Variable)> {
        let shape = Some(self.shape()).filter(|shape| !shape.is_tuple())?;
        let ordered = |(_, (_, ty)): &(usize, &Field)| matches!(ty, Type::Int | Type::Float | Type::Colour);
        let (field, &(_, ty)) = self.dice.any(shape.fields().iter().enumerate().filter(ordered))?;
        let mut sides = [[Op::Lt, Op::Le], [Op::Gt, Op::Ge]];
        sides.rotate_left(self.dice.below(2));
        let mut fields = Vec::new();
        for side in &sides[..self.dice.pick(&[1, 1, 2])] {
            fields.push((field, Test::Compare(self.dice.pick(side), Expr::Var(self.var_of(ty)?))));
        }
        let second =
            self.dice.any(shape.fields().iter().enumerate().filter(ordered)).filter(|&(other, _)| other != field);
        if let Some((other, &(_, ty))) = second.filter(|_| fields.len() == 1 && self.dice.percent(60)) {
            let op = self.dice.pick(sides.as_flattened());
            fields.extend(self.var_of(ty).map(|var| (other, Test::Compare(op, Expr::Var(var)))));
        }
        let other = self.dice.any((0..shape.fields().len()).filter(|&other| other != field));
        if let Some(other) = other.filter(|_| self.dice.percent(50)) {
            fields.insert(0, (other, self.join(shape.fields()[other].1)));
        }
        let variable = self.fresh(ty);
        fields.push((field, Test::Bind(self.show(variable))));
        Some((self.plain_pattern(shape, fields), variable))
    }

    /// A pattern with just these fields.
    pub fn plain_pattern(&mut self, shape: Shape, fields: Vec<(usize, Test)>) -> Pattern {
        let fact = (self.palette.telling || self.dice.percent(30)).then(|| {
            let variable = self.fresh(Type::Fact(shape));
            self.show(variable)
        });
        Pattern { fact, shape, fields, guard: None }
    }

    fn join(&mut self, ty: Type) -> Test {
        let Some(var) = self.var_of(ty).filter(|_| ty != Type::Series) else { return Test::Any };
        match (ty, self.dice.below(10)) {
            (Type::Int, 0..3) => Test::Compare(self.op(), self.computed().unwrap_or(Expr::Var(var))),
            (Type::Float | Type::Colour, 0..4) => Test::Compare(self.op(), Expr::Var(var)),
            (Type::Str, 0..3) if var > 1 => Test::Compare(self.op(), Expr::Var(var)),
            _ => Test::Same(var),
        }
    }

    fn field_test(&mut self, shape: Shape, ty: Type) -> Test {
        match (ty, self.dice.below(20)) {
            (_, 0) => Test::Any,
            (_, 1 | 2) => self.join(ty),
            (Type::Int | Type::Str | Type::Colour, 3..6) => Test::Is(self.constant(ty)),
            (Type::Int, 6 | 7) => self.loose_test(shape),
            (Type::Int, 8) if self.has_open_constants(shape) => Test::BindFrom(self.bind(ty), 0),
            (Type::Colour, 6..9) if self.has_open_constants(shape) => Test::OneOf(Value::Colour(0), Value::Colour(2)),
            (Type::Float, 3..6) => Test::Compare(self.op(), Expr::Const(self.constant(ty))),
            (Type::MaybeInt | Type::MaybeStr, 3..5) => Test::Is(Value::Maybe(None)),
            (Type::MaybeInt, 5..17) => Test::Present(self.inner_test(Type::Int).into()),
            (Type::MaybeStr, _) => Test::Present(self.inner_test(Type::Str).into()),
            (Type::List, 3..10) => Test::First(self.inner_test(Type::Int).into()),
            (Type::Spot, 3..15) => Test::SpotX(self.inner_test(Type::Int).into()),
            (Type::MaybeSpot, 3..5) => Test::Present(Test::Any.into()),
            (Type::MaybeSpot, 5..17) => Test::Present(Test::SpotX(self.inner_test(Type::Int).into()).into()),
            (Type::Couple, 3..15) => Test::Second(self.inner_test(Type::Int).into()),
            _ => Test::Bind(self.bind(ty)),
        }
    }

    fn inner_test(&mut self, ty: Type) -> Test {
        match (self.var_of(ty), self.dice.below(4)) {
            (Some(var), 0) => Test::Same(var),
            (_, 1) => Test::Is(self.constant(ty)),
            _ => Test::Bind(self.bind(ty)),
        }
    }

    /// The language does not say whether a range or a comparison rules out an `infer` head.
    pub fn has_open_constants(&self, shape: Shape) -> bool {
        !self.palette.concluded.contains(&shape.kind)
    }

    /// A test on an integer that several values pass.
    fn loose_test(&mut self, shape: Shape) -> Test {
        match self.dice.below(3) {
            _ if !self.has_open_constants(shape) => Test::Any,
            0 => Test::OneOf(Value::Int(self.dice.pick(&[-1, 0])), Value::Int(self.dice.pick(&[1, 2]))),
            1 => Test::Within(self.dice.pick(&[-1, 0]), self.dice.pick(&[1, 2])),
            _ => Test::Compare(self.op(), Expr::Const(self.constant(Type::Int))),
        }
    }

    /// An integer variable that can be a goal's input.
    pub fn input(&mut self) -> Option<Var> {
        self.such(|each| each.ty == Type::Int && !each.wide).map(|each| each.var)
    }
}
