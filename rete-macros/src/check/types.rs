//! The fact types that a rule set names. A macro sees only spellings, so a type is known by the last
//! segment of its path and its arguments.

use proc_macro2::Ident;
use syn::{Member, Path};

use super::{parameters, reads::NestedField, term::TypeId};
use crate::{
    diagnostics::Diagnostics,
    names::member_name,
    syntax::{
        self,
        path::{as_pattern, ends_in_capital, name_and_arguments, type_of},
    },
};

pub struct Types {
    pub all: Vec<FactType>,
    /// The names given by `facts a::Order as AOrder;`.
    pub aliases: Vec<(Ident, Path)>,
    /// The type parameters of the rule set's struct.
    parameters: Vec<Ident>,
}

pub struct FactType {
    pub name: String,
    arguments: String,
    pub kind: TypeKind,
    /// Whether only `insert!(Type::function(..))` names it, so that it may not be meant as a fact.
    pub is_presumed: bool,
    pub is_reference: bool,
    /// The places within its fields that patterns name.
    pub nested: Vec<NestedField>,
}

pub enum TypeKind {
    /// Each way in which its path is written. All must be the same type.
    Written(Vec<Path>),
    /// The goals of one `backward` declaration.
    Goal { answer: TypeId, inputs: Vec<Member> },
    /// The errors that `?` has met. They are kept as goals are.
    Failure,
}

impl Types {
    pub fn declared(rule_set: &syntax::RuleSet, diagnostics: &mut Diagnostics) -> Self {
        let parameters = rule_set.state.generics.type_params().map(|parameter| parameter.ident.clone()).collect();
        let mut types = Self { all: Vec::new(), aliases: Vec::new(), parameters };
        rule_set.facts.iter().for_each(|each| types.refuse_parameters(&each.path, diagnostics));
        let aliases = rule_set
            .facts
            .iter()
            .filter_map(|each| Some((each.alias.clone()?, parameters::replaced(&each.path, &types.parameters))));
        types.aliases = aliases.collect();
        for syntax::Declared { is_reference, path, alias } in &rule_set.facts {
            let ty = types.named(&alias.clone().map_or_else(|| path.clone(), Path::from));
            types.all[ty].is_reference |= is_reference;
        }
        for syntax::Backward { path, inputs } in &rule_set.backward {
            let answer = types.named(path);
            if types
                .directions(answer)
                .any(|(_, known)| known.len() == inputs.len() && known.iter().all(|input| inputs.contains(input)))
            {
                diagnostics.error(path, "this direction is declared twice");
                continue;
            }
            let name = format!("goal of {}", types.all[answer].name);
            types.add(name, String::new(), TypeKind::Goal { answer, inputs: inputs.clone() });
        }
        types
    }

    pub fn refuse_parameters(&self, path: &Path, diagnostics: &mut Diagnostics) {
        parameters::refuse(path, &self.parameters, diagnostics);
    }

    /// The type in a path, under its alias if `facts` gives one to that spelling.
    fn written(&self, path: &Path) -> Path {
        let ty = parameters::replaced(&type_of(path), &self.parameters);
        let is_alike =
            |other: &Path| as_pattern(other) == as_pattern(&ty) && name_and_arguments(other) == name_and_arguments(&ty);
        self.aliases
            .iter()
            .find(|(_, other)| is_alike(other))
            .map_or_else(|| ty.clone(), |(alias, _)| alias.clone().into())
    }

    /// The type that a path names, if it is known. Arguments may be left out where there is no doubt.
    pub fn find(&self, path: &Path) -> Option<TypeId> {
        let (name, arguments) = name_and_arguments(&self.written(path));
        let namesakes = || (0..self.all.len()).filter(|&ty| self.all[ty].name == name);
        let is_only =
            |&ty: &TypeId| (arguments.is_empty() || self.all[ty].arguments.is_empty()) && namesakes().count() == 1;
        namesakes().find(|&ty| self.all[ty].arguments == arguments).or_else(|| namesakes().find(is_only))
    }

    /// Notes the type in an `insert!`, unless only rustc can tell which of several namesakes that is.
    pub fn inserted(&mut self, path: &Path) {
        let name = name_and_arguments(&self.written(path)).0;
        let is_new = self.all.iter().all(|ty| ty.name != name);
        if is_new || self.find(path).is_some() {
            let ty = self.named(path);
            self.all[ty].is_presumed = !ends_in_capital(path) && (is_new || self.all[ty].is_presumed);
        }
    }

    /// The type that a path names, which is known from now on.
    pub fn named(&mut self, path: &Path) -> TypeId {
        let written = self.written(path);
        let (name, arguments) = name_and_arguments(&written);
        let id = self.find(path).unwrap_or_else(|| self.add(name, arguments.clone(), TypeKind::Written(Vec::new())));
        let FactType { arguments: known, kind: TypeKind::Written(spellings), .. } = &mut self.all[id] else {
            return id;
        };
        if known.is_empty() && !arguments.is_empty() {
            spellings.clear();
            known.clone_from(&arguments);
        }
        if *known == arguments && !spellings.iter().any(|other| as_pattern(other) == as_pattern(&written)) {
            spellings.push(written);
        }
        id
    }

    /// What snapshots call a type: `Order`, `Reading<f32>`, or `Reach{from}` for goals.
    pub fn saved_name(&self, ty: TypeId) -> String {
        let FactType { name, arguments, kind, .. } = &self.all[ty];
        match kind {
            TypeKind::Goal { answer, inputs } => {
                let inputs: Vec<String> = inputs.iter().map(member_name).collect();
                format!("{}{{{}}}", self.saved_name(*answer), inputs.join(","))
            }
            _ if arguments.is_empty() => name.clone(),
            _ => format!("{name}<{}>", arguments.split_whitespace().collect::<String>()),
        }
    }

    /// A number past the types is that of a collector's results.
    pub fn is_reference(&self, ty: TypeId) -> bool {
        self.all.get(ty).is_some_and(|ty| ty.is_reference)
    }

    /// Whether it is one of the hidden types.
    pub fn is_hidden(&self, ty: TypeId) -> bool {
        !matches!(self.all[ty].kind, TypeKind::Written(_))
    }

    pub fn find_failure(&self) -> Option<TypeId> {
        self.all.iter().position(|ty| matches!(ty.kind, TypeKind::Failure))
    }

    /// The type of errors, which is known from now on.
    pub fn failure(&mut self) -> TypeId {
        self.find_failure()
            .unwrap_or_else(|| self.add("error of a condition".to_owned(), String::new(), TypeKind::Failure))
    }

    fn add(&mut self, name: String, arguments: String, kind: TypeKind) -> TypeId {
        self.all.push(FactType { name, arguments, kind, is_presumed: false, is_reference: false, nested: Vec::new() });
        self.all.len() - 1
    }

    /// The goal types of a type, each with its inputs.
    pub fn directions(&self, of: TypeId) -> impl Iterator<Item = (TypeId, &[Member])> {
        self.all.iter().enumerate().filter_map(move |(goal, ty)| match &ty.kind {
            TypeKind::Goal { answer, inputs } if *answer == of => Some((goal, &inputs[..])),
            _ => None,
        })
    }
}
