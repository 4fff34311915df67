//! Conditions, as statements that bind their variables.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Scope, Variable, local};
use crate::{
    syntax::sketch::{Condition, Members, Pattern},
    tokens::is_word,
};

impl Scope {
    pub(super) fn conditions(&mut self, conditions: &[Condition]) -> TokenStream {
        conditions.iter().map(|condition| self.condition(condition)).collect()
    }

    fn condition(&mut self, condition: &Condition) -> TokenStream {
        match condition {
            Condition::Fact { name, path, pattern, guard } => {
                let mut copy = self.fact(name.as_ref(), path, pattern);
                copy.extend(guard.iter().map(|guard| self.expression(guard)));
                copy
            }
            Condition::Test(test) => self.expression(test),
            Condition::Let(pattern, ty, value) => {
                let (value, ty, typed) = (self.code(value), ty.clone().unwrap_or_else(|| quote!(_)), local(0));
                self.computed(quote!({ let #typed: #ty = (#value); #typed }), pattern)
            }
            Condition::For(pattern, elements) => {
                let elements = self.code(elements);
                self.computed(quote!(__editor::element((#elements))), pattern)
            }
            Condition::Closed(inner) => {
                let inner = self.clone().conditions(inner);
                quote!({ #inner })
            }
            // A later branch's names stand as uses of the first's, so that all are renamed together.
            Condition::Either(branches) => self.conditions(branches),
            Condition::Best(members) => self.members(members),
            Condition::Aggregate(pattern, ty, members) => {
                let (outer, copy) = (self.variables.len(), self.members(members));
                let is_key =
                    |variable: &Variable| members.keys.iter().any(|key| is_word(key, &variable.name.to_string()));
                let inner = self.variables.split_off(outer);
                self.variables.extend(inner.into_iter().filter(is_key));
                let ty = ty.clone().unwrap_or_else(|| quote!(__editor::usize));
                let result = self.computed(quote!(*__editor::never::<#ty>()), pattern);
                quote!(#copy #result)
            }
        }
    }

    fn fact(&mut self, name: Option<&Ident>, path: &TokenStream, pattern: &Pattern) -> TokenStream {
        let (fact, shape) = (local(0), if path.is_empty() { quote!(_) } else { quote!(#path { .. }) });
        let mut copy = quote!(let #fact = __editor::never(); let #shape = #fact else { loop {} };);
        if let Some(name) = name {
            copy.extend(if self.find(name).is_some() { quote!(let _ = #name;) } else { quote!(let #name = #fact;) });
            self.variables.push(Variable { name: name.clone(), fact: Some(path.clone()) });
        }
        copy.extend(self.pattern(pattern, &fact, 1));
        copy
    }

    /// Matches a pattern against a value that code computes.
    fn computed(&mut self, value: TokenStream, pattern: &Pattern) -> TokenStream {
        let place = local(0);
        let pattern = self.pattern(pattern, &place, 1);
        quote!(let #place = &#value; let #place = __editor::peel(#place).get(#place); #pattern)
    }

    fn members(&mut self, Members { value, conditions, by, .. }: &Members) -> TokenStream {
        [self.conditions(conditions), self.expression(value), self.expression(by)].into_iter().collect()
    }
}
