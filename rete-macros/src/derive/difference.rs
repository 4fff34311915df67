//! How two values of one field differ.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, Index, PathArguments, Type};

/// An expression for the difference between two references.
pub(super) fn difference(ty: &Type, a: &TokenStream, b: &TokenStream) -> TokenStream {
    match (ty, element(ty)) {
        // A tuple that pairs a float with a type of the user's may have no trait but `==`, which a NaN defeats.
        (Type::Tuple(tuple), _) if has_float(ty) => {
            let places = (0..).map(Index::from);
            let each =
                tuple.elems.iter().zip(places).map(|(ty, at)| difference(ty, &quote!(&(#a).#at), &quote!(&(#b).#at)));
            quote!(__rete::Difference::None #(.max(#each))*)
        }
        (_, Some(element)) if has_float(element) && has_tuple(element) => {
            let each = difference(element, &quote!(__a), &quote!(__b));
            quote!(__rete::pairwise((#a).iter(), (#b).iter(), |__a, __b| #each))
        }
        _ => quote!(__rete::change(__rete::type_of(#a)).compare()(#a, #b, __wants_form)),
    }
}

/// The type of the elements, if this is spelt as an array, a `Vec` or an `Option`.
fn element(ty: &Type) -> Option<&Type> {
    let last = match ty {
        Type::Array(array) => return Some(&array.elem),
        Type::Path(path) => path.path.segments.last().filter(|last| last.ident == "Vec" || last.ident == "Option")?,
        _ => return None,
    };
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let GenericArgument::Type(element) = arguments.args.first()? else { return None };
    Some(element)
}

fn has_tuple(ty: &Type) -> bool {
    matches!(ty, Type::Tuple(_)) || element(ty).is_some_and(has_tuple)
}

fn has_float(ty: &Type) -> bool {
    match ty {
        Type::Path(path) if path.path.is_ident("f32") || path.path.is_ident("f64") => true,
        Type::Tuple(tuple) => tuple.elems.iter().any(has_float),
        _ => element(ty).is_some_and(has_float),
    }
}
