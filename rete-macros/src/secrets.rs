//! Finds the facts that a type may hold, going by its spelling, since their redacted fields would show in its `Debug`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    Type, TypePath,
    visit::{self, Visit},
};

/// Names that are taken not to be facts, which saves most types any code.
const STANDARD: [&str; 27] = [
    "bool", "char", "str", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
    "f32", "f64", "String", "Option", "Vec", "Box", "Rc", "Arc", "HashMap", "HashSet", "BTreeMap", "BTreeSet",
];

/// An expression, which uses `__visited`, for whether these types name a fact with secrets, unless they cannot.
pub fn holds_secrets<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<TokenStream> {
    let mut named = Named(Vec::new());
    types.into_iter().for_each(|ty| named.visit_type(ty));
    let Named(named) = named;
    (!named.is_empty()).then(|| quote!(#(__rete::secrets::<#named>().exist(__visited))||*))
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
                // These hold no value of their argument.
                if !is_among(&["Handle", "PhantomData"]) {
                    path.path.segments.last().into_iter().for_each(|last| self.visit_path_arguments(&last.arguments));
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
