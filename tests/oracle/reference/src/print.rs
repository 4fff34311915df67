//! Prints a program as `rules!` source, in which the struct is `Rules`.

use std::collections::BTreeSet;

use crate::analysis::flatten;
use crate::program::*;
use crate::schema::{Shape, Type};
use crate::value::{COLOURS, Op, SEPARATORS, Value};

/// The whole `rules! { .. }` call.
pub fn source(program: &Program) -> String {
    let mut lines = Vec::new();
    if program.unoptimised {
        lines.push("#[unoptimised]".to_owned());
    }
    if !program.strategy.is_empty() {
        lines.push(format!("#[strategy({})]", commas(&program.strategy, |&each| criterion(each).into())));
    }
    lines.push("#[derive(Clone, Default)]".into());
    lines.push("pub struct Rules { pub log: Log }".into());
    lines.push(format!("facts {};", commas(&program.kinds, |kind| format!("{kind:?}"))));
    if !program.reference.is_empty() {
        lines.push(format!("reference {};", commas(&program.reference, |kind| format!("{kind:?}"))));
    }
    if let Some(Backward { kind, inputs }) = program.backward {
        lines.extend(inputs.is_empty().then(|| format!("backward {kind:?};")));
        lines
            .extend(inputs.iter().map(|&field| format!("backward {kind:?} {{ {} }};", kind.shape().fields()[field].0)));
    }
    let numbered: Vec<_> = program.rules.iter().enumerate().collect();
    for run in numbered.chunk_by(|(_, a), (_, b)| a.group == b.group) {
        let rules = run.iter().flat_map(|&(index, each)| rule(index, each));
        match run[0].1.group {
            Some(group) => lines.extend(block(format!("group g{group}"), rules)),
            None => lines.extend(rules),
        }
    }
    lines.extend(program.queries.iter().enumerate().flat_map(|(index, each)| query(index, each)));
    block("rules!".into(), lines).join("\n")
}

fn rule(index: usize, rule: &Rule) -> Vec<String> {
    let mut used: Vec<_> = rule.watching_expressions().into_iter().filter_map(Expr::var).collect();
    if let Consequence::Act { values, facts, .. } = &rule.consequence {
        used.extend(values.iter().chain(facts));
    }
    let printer = Printer::new(Some(index), &rule.conditions, used);
    let salience = |expr: &Expr| match expr {
        Expr::Const(value) => format!("#[salience({})]", literal(value)),
        Expr::Var(_) => format!("#[salience({} as i64)]", printer.expr(expr)),
        _ => format!("#[salience(weigh({}))]", printer.expr(expr)),
    };
    let mut lines: Vec<_> = rule.salience.iter().map(salience).collect();
    let flags = [(rule.once, "#[once]"), (rule.repeat, "#[repeat]"), (rule.auto_focus, "#[auto_focus]")];
    lines.extend(flags.into_iter().filter(|(set, _)| *set).map(|(_, flag)| flag.to_owned()));
    let body = printer.lines(&rule.conditions).into_iter().chain(printer.consequence(index, &rule.consequence));
    lines.extend(block(format!("rule r{index}"), body));
    lines
}

fn query(index: usize, query: &Query) -> Vec<String> {
    let printer = Printer::new(None, &query.conditions, query.row.clone());
    let parameters = commas(query.parameters.iter().enumerate(), |(var, ty)| {
        format!("{}: {}", printer.var(var), if *ty == Type::Str { "&str" } else { "i64" })
    });
    let mut body = printer.lines(&query.conditions);
    if query.returns != Returns::Whether {
        body.push(format!("=> row(&[{}])", printer.borrowed(&query.row)));
    }
    let returns = match query.returns {
        Returns::All => "Vec<Row>",
        Returns::First => "Option<Row>",
        Returns::Whether => "bool",
    };
    block(format!("query q{index}({parameters}) -> {returns}"), body)
}

/// Prints the parts of one rule or query.
struct Printer {
    rule: Option<usize>,
    used: BTreeSet<Var>,
}

impl Printer {
    fn new(rule: Option<usize>, conditions: &[Condition], also_used: Vec<Var>) -> Self {
        let all = flatten(conditions);
        let mut used: BTreeSet<_> = all.iter().flat_map(|each| each.uses()).chain(also_used).collect();
        // A variable that one branch uses is still unused in the others.
        for condition in all {
            if let Condition::Either { out, .. } = condition {
                used.retain(|var| !out.contains(var));
            }
        }
        Self { rule, used }
    }

    fn var(&self, var: Var) -> String {
        format!("{}v{var}", if self.used.contains(&var) { "" } else { "_" })
    }

    fn borrowed(&self, vars: &[Var]) -> String {
        commas(vars, |&var| format!("&{}", self.var(var)))
    }

    fn lines(&self, conditions: &[Condition]) -> Vec<String> {
        conditions.iter().map(|each| self.condition(each) + ",").collect()
    }

    fn list(&self, conditions: &[Condition]) -> String {
        commas(conditions, |each| self.condition(each))
    }

    fn operand(&self, conditions: &[Condition]) -> String {
        match conditions {
            [Condition::Pattern(pattern)] => self.pattern(pattern),
            _ => format!("{{ {} }}", self.list(conditions)),
        }
    }

    fn over(&self, over: &[Condition], by: &[Var]) -> String {
        let by = match by {
            [] => String::new(),
            [var] => format!(" by {}", self.var(*var)),
            _ => format!(" by ({})", commas(by, |&var| self.var(var))),
        };
        format!("over {}{by}", self.operand(over))
    }

    fn condition(&self, condition: &Condition) -> String {
        match condition {
            Condition::Pattern(pattern) => self.pattern(pattern),
            Condition::Need(pattern) => format!("need {}", self.pattern(pattern)),
            Condition::If(test) => format!("if {}", self.expr(test)),
            Condition::Let(test, value) => format!("let {} = {}", self.test(test), self.expr(value)),
            Condition::For(var, items) => {
                let borrow = if matches!(items, Expr::Field(..)) { "&" } else { "" };
                format!("for {} in {borrow}{}", self.var(*var), self.expr(items))
            }
            Condition::Not(inner) => format!("not {}", self.operand(inner)),
            Condition::Exists(inner) => format!("exists {}", self.operand(inner)),
            Condition::Forall(left, right) => format!("forall {{ {} => {} }}", self.list(left), self.list(right)),
            Condition::Either { branches, .. } => {
                let branches: Vec<_> = branches.iter().map(|each| format!("{{ {} }}", self.list(each))).collect();
                format!("either {}", branches.join(" or "))
            }
            Condition::Aggregate { var, ty, function, of, over, by } => {
                let of = commas(of, |of| self.expr(of));
                format!(
                    "let {}{} = {}({of}) {}",
                    self.var(*var),
                    annotation(*ty),
                    function_name(*function),
                    self.over(over, by)
                )
            }
            Condition::Best { highest, of, over, by, top } => {
                let which = if *highest { "highest" } else { "lowest" };
                let count = top.as_ref().map(|top| format!(", places({})", self.expr(&top.count))).unwrap_or_default();
                format!("{which}({}{count}) {}", self.expr(of), self.over(over, top.as_ref().map_or(by, |top| &top.by)))
            }
            Condition::After(time) => format!("after instant({})", self.expr(time)),
            Condition::During(from, until) => {
                format!("during instant({})..instant({})", self.expr(from), self.expr(until))
            }
        }
    }

    fn pattern(&self, pattern: &Pattern) -> String {
        let fields = pattern.fields.iter().map(|(field, test)| (*field, self.test(test)));
        let mut text = record(pattern.shape, fields.collect());
        if let Some(var) = pattern.fact {
            text = format!("{} @ {text}", self.var(var));
        }
        if let Some(guard) = &pattern.guard {
            text = format!("{text} if {}", self.expr(guard));
        }
        text
    }

    fn test(&self, test: &Test) -> String {
        match test {
            Test::Any => "_".into(),
            Test::Bind(var) | Test::Same(var) => self.var(*var),
            Test::Is(value) => literal(value),
            Test::OneOf(a, b) => format!("{} | {}", literal(a), literal(b)),
            Test::Within(low, high) => format!("{low}..={high}"),
            Test::BindFrom(var, low) => format!("{} @ {low}..", self.var(*var)),
            Test::Present(inner) => format!("Some({})", self.test(inner)),
            Test::First(inner) => format!("[{}, ..]", self.test(inner)),
            Test::SpotX(inner) => format!("Spot {{ x: {} }}", self.test(inner)),
            Test::Second(inner) => format!("(_, {})", self.test(inner)),
            Test::Compare(op, value) => format!("{} {}", operator(*op), self.expr(value)),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Const(value) => literal(value),
            Expr::Var(var) => self.var(*var),
            Expr::Field(var, shape, field) => format!("{}.{}", self.var(*var), shape.fields()[*field].0),
            Expr::Digest(var) => format!("digest({})", self.var(*var)),
            Expr::Handle(var) => format!("handle!({})", self.var(*var)),
            Expr::Signed(var) => format!("({} as i64)", self.var(*var)),
            Expr::Length(var) => format!("({}.len() as i64)", self.var(*var)),
            Expr::Add(a, b) => format!("{} + {}", self.expr(a), self.expr(b)),
            Expr::SixOver(var) => format!("6 / {}", self.var(*var)),
            Expr::Wrap(value) => format!("wrap({})", self.expr(value)),
            Expr::Fragile(value) => format!("fragile({:?}, {})", self.rule, self.expr(value)),
            Expr::Checked(value) => format!("checked({})?", self.expr(value)),
            Expr::Scale(var) => format!("{}.1", self.var(*var)),
            Expr::Distinct(list) => format!("roles({}.iter())", self.expr(list)),
            Expr::Halves(var) => format!("{}.iter().map(|role| role / 2)", self.var(*var)),
            Expr::Pieces(var) => format!("{}.split({SEPARATORS:?})", self.var(*var)),
            Expr::Compare(op, a, b) => format!("{} {} {}", self.expr(a), operator(*op), self.expr(b)),
            Expr::And(a, b) => format!("{} && {}", self.expr(a), self.expr(b)),
            Expr::Or(a, b) => format!("({} || {})", self.expr(a), self.expr(b)),
            Expr::Array(items) => format!("[{}]", commas(items, |item| self.expr(item))),
            Expr::UpTo(end) => format!("0..{}", self.expr(end)),
            Expr::Now => "(now!() as i64)".into(),
        }
    }

    /// The expression as the value of a field, which owns what it holds.
    fn owned(&self, shape: Shape, field: usize, value: &Expr) -> String {
        match (shape.fields()[field].1, self.expr(value)) {
            (Type::Str, text) => format!("{text}.to_owned()"),
            (Type::List | Type::Series, text) => format!("{text}.to_vec()"),
            (Type::Spot, text) => format!("Box::new(Spot::clone(&{text}))"),
            (Type::Roles, text) => format!("roles({text}.iter())"),
            (Type::MaybeStr, text) if text != "None" => format!("{text}.map(str::to_owned)"),
            (_, text) => text,
        }
    }

    fn template(&self, Template { shape, fields }: &Template) -> String {
        let fields = fields.iter().enumerate().map(|(field, value)| (field, self.owned(*shape, field, value)));
        record(*shape, fields.collect())
    }

    fn consequence(&self, index: usize, consequence: &Consequence) -> Vec<String> {
        let line = match consequence {
            Consequence::Act { values, facts, steps } => {
                let mut lines = vec![format!("self.log.fired({index}, now!(), &[{}]);", self.borrowed(values))];
                lines.extend(facts.iter().map(|&var| format!("self.log.holds(handle!({0}), {0});", self.var(var))));
                lines.extend(steps.iter().map(|step| self.step(step)));
                lines.extend((!steps.is_empty()).then(|| "self.log.finish();".into()));
                return block("=>".into(), lines);
            }
            Consequence::Infer(heads) => format!("=> infer {}", commas(heads, |head| self.template(head))),
            Consequence::Prefer(rules, by) => format!("=> prefer {} by {by}", selection(rules)),
            Consequence::Block(rules) => format!("=> block {}", selection(rules)),
        };
        vec![line]
    }

    fn step(&self, step: &Step) -> String {
        let name = |target: &Target| if target.by_handle { "it".into() } else { self.var(target.var) };
        let text = match step {
            Step::Insert(fact) => format!("insert!({});", self.template(fact)),
            Step::Retract(target) => format!("retract!({});", name(target)),
            Step::Write(target, fields) => {
                let fields = commas(fields, |(field, value)| {
                    format!("{}: {}", target.shape.fields()[*field].0, self.owned(target.shape, *field, value))
                });
                format!("modify!({} {{ {fields} }});", name(target))
            }
            Step::Bump(target, field, amount) => {
                let (field, amount) = (target.shape.fields()[*field].0, self.expr(amount));
                format!("modify!({}, |fact| fact.{field} = edited(wrap(fact.{field} + {amount})));", name(target))
            }
            Step::Overwrite(target, fact) => {
                format!("modify!({}, |fact| *fact = edited({}));", name(target), self.template(fact))
            }
            Step::Focus(group) => format!("focus!(g{group});"),
            Step::Halt => "self.log.halts(); halt!();".into(),
            Step::Fail => "self.log.attempt()?;".into(),
            Step::Defer => "self.log.awaits(defer!());".into(),
            Step::Return => "return;".into(),
            Step::When(test, step) => return format!("if {} {{ {} }}", self.expr(test), self.step(step)),
        };
        match step.target() {
            Some(target) if target.by_handle => format!("let it = handle!({}); {text}", self.var(target.var)),
            _ => text,
        }
    }
}

/// A pattern or constructor. The fields of a tuple must come in order.
fn record(shape: Shape, fields: Vec<(usize, String)>) -> String {
    let path = shape.path();
    if shape.fields().is_empty() {
        path.into()
    } else if shape.is_tuple() {
        let at = |place| fields.iter().find(|(field, _)| *field == place).map_or("_".into(), |(_, text)| text.clone());
        format!("{path}({})", commas(0..shape.fields().len(), at))
    } else if fields.is_empty() {
        format!("{path} {{ .. }}")
    } else {
        let named = commas(fields, |(field, text)| format!("{}: {text}", shape.fields()[field].0));
        format!("{path} {{ {named} }}")
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::Float(_) if value.is_nan() => "f64::NAN".into(),
        Value::Float(real) => format!("{:?}", real.0),
        Value::Str(text) => format!("{text:?}"),
        Value::Colour(index) => format!("Colour::{}", COLOURS[*index]),
        Value::Maybe(None) => "None".into(),
        Value::Maybe(Some(value)) => format!("Some({})", literal(value)),
        Value::List(items) => format!("[{}]", commas(items, literal)),
        Value::Spot(x, y) => format!("Spot {{ x: {x}, y: {y} }}"),
        Value::Couple(a, b) => format!("({a}, {b})"),
        Value::Amount(units, scale) => format!("Amount({units}, {})", scale.0),
        Value::Fact(_) => unreachable!("a handle is never a constant"),
    }
}

fn selection(selection: &Selection) -> String {
    match selection {
        Selection::Named(rules) => format!("rules({})", commas(rules, |index| format!("r{index}"))),
        Selection::ByType { negated, relation, kind } => {
            let relation = format!("{relation:?}").to_lowercase();
            format!("rules {}{relation} {kind:?}", if *negated { "not " } else { "" })
        }
    }
}

fn annotation(ty: Type) -> &'static str {
    match ty {
        Type::Int => ": i64",
        Type::Measure => ": f64",
        Type::Str => ": String",
        Type::Colour => ": Colour",
        Type::List => ": Vec<i64>",
        _ => "",
    }
}

fn function_name(function: Function) -> String {
    match function {
        Function::CountDistinct => "count_distinct".into(),
        Function::Squares | Function::Spread => format!("{function:?}"),
        _ => format!("{function:?}").to_lowercase(),
    }
}

fn criterion(criterion: Criterion) -> &'static str {
    match criterion {
        Criterion::Recency => "recency",
        Criterion::Specificity => "specificity",
        Criterion::Simplicity => "simplicity",
        Criterion::Depth => "depth",
        Criterion::Breadth => "breadth",
        Criterion::LeastUsed => "least_used",
        Criterion::Order => "order",
        Criterion::Random => "random(7)",
        Criterion::Lex => "lex",
        Criterion::Mea => "mea",
    }
}

fn operator(op: Op) -> &'static str {
    match op {
        Op::Eq => "==",
        Op::Ne => "!=",
        Op::Lt => "<",
        Op::Le => "<=",
        Op::Gt => ">",
        Op::Ge => ">=",
    }
}

fn block(head: String, body: impl IntoIterator<Item = String>) -> Vec<String> {
    let body = body.into_iter().map(|line| format!("    {line}"));
    [format!("{head} {{")].into_iter().chain(body).chain(["}".into()]).collect()
}

fn commas<T>(items: impl IntoIterator<Item = T>, print: impl FnMut(T) -> String) -> String {
    items.into_iter().map(print).collect::<Vec<_>>().join(", ")
}
