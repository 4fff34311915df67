//! The variables of the rule being made, and expressions over them.

use super::dice::Dice;
use crate::program::{Expr, Template, Var};
use crate::schema::{Kind, Shape, Type};
use crate::value::{Op, Value};

#[derive(Clone, Copy)]
pub struct Variable {
    pub var: Var,
    pub ty: Type,
    /// Whether it may hold a value that no fact can, as a sum may.
    pub wide: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub visible: Vec<Variable>,
    /// The next number that is free.
    pub next: Var,
}

/// What the conditions of a rule set may use.
#[derive(Clone, Default)]
pub struct Palette {
    /// The types that patterns may name. A repeated one is likelier.
    pub kinds: Vec<Kind>,
    /// The types that `infer` rules may conclude.
    pub concluded: Vec<Kind>,
    pub timers: bool,
    /// Whether groups and `#[once]` are to be common.
    pub groups: bool,
    /// Whether comparisons with earlier variables are to be common.
    pub ranges: bool,
    /// Whether there are only patterns, tests, and `not` and `exists` over one pattern.
    pub flat: bool,
    /// Whether there may be a `?`.
    pub fallible: bool,
    /// Whether a firing's log must tell its match from every other.
    pub telling: bool,
}

/// Makes the parts of one rule or query.
pub struct Builder<'a> {
    pub dice: &'a mut Dice,
    pub palette: Palette,
    pub scope: Scope,
    /// The variables that this branch of an `either` has yet to bind.
    pub owed: Vec<Variable>,
}

const OPS: [Op; 9] = [Op::Eq, Op::Eq, Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge, Op::Ge];

impl<'a> Builder<'a> {
    pub fn new(dice: &'a mut Dice, palette: &Palette) -> Self {
        Self { dice, palette: palette.clone(), scope: Scope::default(), owed: Vec::new() }
    }

    /// A new variable that is not yet in scope.
    pub fn fresh(&mut self, ty: Type) -> Variable {
        self.scope.next += 1;
        Variable { var: self.scope.next - 1, ty, wide: false }
    }

    /// Brings a variable into scope: one that is owed, if there is one.
    pub fn bind(&mut self, ty: Type) -> Var {
        let variable = match self.owed.iter().position(|owed| owed.ty == ty) {
            Some(place) => self.owed.remove(place),
            None => self.fresh(ty),
        };
        self.show(variable)
    }

    pub fn show(&mut self, variable: Variable) -> Var {
        self.scope.visible.push(variable);
        variable.var
    }

    /// A visible variable, more often a recent one.
    pub fn such(&mut self, fits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let fitting: Vec<_> = self.scope.visible.iter().copied().filter(fits).collect();
        let last = fitting.len().checked_sub(1)?;
        Some(fitting[self.dice.below(last + 1).max(self.dice.below(last + 1))])
    }

    pub fn var_of(&mut self, ty: Type) -> Option<Var> {
        self.such(|variable| variable.ty == ty).map(|variable| variable.var)
    }

    pub fn fact_var(&mut self, fits: impl Fn(Shape) -> bool) -> Option<(Var, Shape)> {
        match self.such(|variable| matches!(variable.ty, Type::Fact(shape) if fits(shape)))? {
            Variable { var, ty: Type::Fact(shape), .. } => Some((var, shape)),
            _ => None,
        }
    }

    /// `x.field`
    pub fn field_of(&mut self, ty: Type) -> Option<Expr> {
        let (var, shape) = self.fact_var(|shape| !shape.is_variant())?;
        let field = self.dice.any((0..shape.fields().len()).filter(|&field| shape.fields()[field].1 == ty))?;
        Some(Expr::Field(var, shape, field))
    }

    /// A constant that may be written in a condition, so not NaN.
    pub fn constant(&mut self, ty: Type) -> Value {
        self.dice.retry(|dice| Some(dice.value(ty)).filter(|value| !value.is_nan()))
    }

    /// An `i64` that depends on a variable.
    pub fn computed(&mut self) -> Option<Expr> {
        let special = match self.dice.below(10) {
            0..3 => self.field_of(Type::Int),
            3 => self.fact_var(|_| true).map(|(var, _)| Expr::Digest(var)),
            4 | 5 => self.var_of(Type::Count).map(Expr::Signed),
            6 => self
                .such(|each| matches!(each.ty, Type::Str | Type::List | Type::Roles))
                .map(|each| Expr::Length(each.var)),
            _ => None,
        };
        let term = special.or_else(|| self.var_of(Type::Int).map(Expr::Var))?;
        let term = if self.dice.percent(10) { Expr::Fragile(term.into()) } else { term };
        let term = if self.palette.fallible && self.dice.percent(25) { Expr::Checked(term.into()) } else { term };
        Some(if self.dice.percent(15) { Expr::Add(term.into(), self.int().into()) } else { term })
    }

    /// Any `i64`.
    pub fn int(&mut self) -> Expr {
        let computed = self.dice.percent(65).then(|| self.computed()).flatten();
        computed.unwrap_or_else(|| Expr::Const(self.dice.value(Type::Int)))
    }

    pub fn op(&mut self) -> Op {
        self.dice.pick(&OPS)
    }

    /// A test on the variables in scope.
    pub fn test(&mut self) -> Option<Expr> {
        let first = self.comparison()?;
        Some(match self.dice.below(10) {
            0 | 1 => Expr::And(first.into(), self.comparison()?.into()),
            2 => Expr::Or(first.into(), self.comparison()?.into()),
            _ => first,
        })
    }

    fn comparison(&mut self) -> Option<Expr> {
        if let Some(scale) = self.scale(60) {
            return Some(Expr::Compare(self.op(), scale.into(), Expr::Const(Value::Int(1)).into()));
        }
        let special = match self.dice.below(10) {
            0..3 => self.handles(),
            3..7 => self.other_type(),
            _ => None,
        };
        let (left, right) = special.or_else(|| Some((self.computed()?, self.int())))?;
        let same = matches!((&left, &right), (Expr::Var(a), Expr::Var(b)) if a == b);
        let right = if same && self.dice.percent(90) { self.constant_like(&left)? } else { right };
        Some(Expr::Compare(self.op(), left.into(), right.into()))
    }

    /// With this chance, the scale of an amount. Only tests, saliences and new facts take one.
    pub fn scale(&mut self, chance: usize) -> Option<Expr> {
        self.var_of(Type::Amount).filter(|_| self.dice.percent(chance)).map(Expr::Scale)
    }

    fn constant_like(&mut self, expr: &Expr) -> Option<Expr> {
        let ty = self.such(|each| Some(each.var) == expr.var() && each.ty != Type::Str)?.ty;
        Some(Expr::Const(self.constant(ty)))
    }

    /// The handles of two facts of one type, whose ages no inference decides.
    fn handles(&mut self) -> Option<(Expr, Expr)> {
        let (first, shape) = self.fact_var(|_| true)?;
        let second = self.such(|each| each.var != first && each.ty == Type::Fact(shape))?;
        let stated = !self.palette.concluded.contains(&shape.kind);
        stated.then_some((Expr::Handle(first), Expr::Handle(second.var)))
    }

    fn other_type(&mut self) -> Option<(Expr, Expr)> {
        let left = self.such(|each| matches!(each.ty, Type::Count | Type::Float | Type::Measure | Type::Str))?;
        let right = match left.ty {
            Type::Float if self.dice.percent(30) => self.field_of(Type::Float)?,
            Type::Count | Type::Measure => Expr::Const(self.constant(left.ty)),
            // A query's `&str` has no order against a `String`, and it is always among the first.
            Type::Str => Expr::Var(self.such(|each| each.ty == Type::Str && each.var.min(left.var) > 1)?.var),
            _ => Expr::Var(self.var_of(left.ty)?),
        };
        Some((Expr::Var(left.var), right))
    }

    /// A value that a field of this type may hold.
    pub fn field_value(&mut self, ty: Type) -> Expr {
        if ty == Type::Int
            && self.dice.percent(25)
            && let Some(computed) = self.computed()
        {
            return if matches!(computed, Expr::Field(..)) { computed } else { Expr::Wrap(computed.into()) };
        }
        match self.such(|each| each.ty == ty && !each.wide) {
            Some(variable) if self.dice.percent(70) => Expr::Var(variable.var),
            _ => Expr::Const(self.dice.value(ty)),
        }
    }

    pub fn template(&mut self, kind: Kind) -> Template {
        let shape = self.dice.shape(kind);
        let value =
            |&(_, ty): &(_, Type)| self.scale(60).filter(|_| ty == Type::Int).unwrap_or_else(|| self.field_value(ty));
        Template { shape, fields: shape.fields().iter().map(value).collect() }
    }
}
