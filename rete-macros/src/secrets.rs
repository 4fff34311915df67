//! Finds the facts that a type may hold, going by its spelling, since their redacted fields would show in its `Debug`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    GenericArgument, PathArguments, Type, TypePath,
    visit::{self, Visit},
};

/// Names that are taken not to be facts, which saves most types any code.
const STANDARD: [&str; 27] = [
    "bool", "char", "str", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
    "f32", "f64", "String", "Option", "Vec", "Box", "Rc", "Arc", "HashMap", "HashSet", "BTreeMap", "BTreeSet",
];

/// These hold no value of their argument.
const HOLD_NOTHING: [&str; 2] = ["Handle", "PhantomData"];

/// An expression, which uses `__visited`, for whether these types name a fact with secrets, unless they cannot.
pub fn holds_secrets<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<TokenStream> {
    let mut named = Named(Vec::new());
    types.into_iter().for_each(|ty| named.visit_type(ty));
    let Named(named) = named;
    (!named.is_empty()).then(|| quote!(#(__rete::secrets::<#named>().exist(__visited))||*))
}

/// The arguments that are surely types. A name such as `CAP` or `N` may be a constant.
pub fn type_arguments(arguments: &PathArguments) -> impl Iterator<Item = &Type> {
    let list = if let PathArguments::AngleBracketed(list) = arguments { Some(&list.args) } else { None };
    let is_constant = |ty: &Type| {
        let name = ty.to_token_stream().to_string();
        let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_word && !(name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase))
    };
    let types =
        list.into_iter().flatten().filter_map(|own| if let GenericArgument::Type(ty) = own { Some(ty) } else { None });
    types.filter(move |ty| !is_constant(ty))
}

struct Named<'a>(Vec<&'a TypePath>);

impl<'a> Visit<'a> for Named<'a> {
    fn visit_type(&mut self, ty: &'a Type) {
        match ty {
            Type::Path(path) => {
                let is_among = |names: &[&str]| {
                    path.path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
                };
                self.0.extend(Some(path).filter(|_| !is_among(&STANDARD)));
                let Some(last) = path.path.segments.last() else { return };
                if is_among(&STANDARD) {
                    self.visit_path_arguments(&last.arguments);
                } else if !is_among(&HOLD_NOTHING) {
                    type_arguments(&last.arguments).for_each(|ty| self.visit_type(ty));
                }
            }
            Type::Array(_) | Type::Group(_) | Type::Paren(_) | Type::Reference(_) | Type::Slice(_) | Type::Tuple(_) => {
                visit::visit_type(self, ty);
            }
            _ => {}
        }
    }

    // A constant, such as the length of an array, is no type.
    fn visit_expr(&mut self, _: &'a syn::Expr) {}
}
