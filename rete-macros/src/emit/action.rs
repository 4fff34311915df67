//! Actions, as methods of the user's struct.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, code::Surroundings, term::Block};
use crate::{
    check::{Action, Binding, Effect, Term, Variable},
    names::{generated_at, text},
    syntax::{Code, Named},
};

impl Block<'_> {
    /// Brings into scope the variables of an action or of a query's result.
    pub fn bind_variables(&mut self, variables: &[Variable], values: &[Term]) {
        let binding = |variable: &Variable| Binding { name: variable.name.clone(), is_fact: variable.fact.is_some() };
        self.bind(variables.iter().map(binding).zip(values));
    }
}

fn method(index: usize, rule: &Named) -> Ident {
    format_ident!("__{}_action{index}", text(&rule.name), span = generated_at(rule.name.span()))
}

/// Hygiene lets code see only a `self` that comes from where its own does.
fn receiver(code: &Code) -> Ident {
    let mention = code.mentions().into_iter().find(|mention| mention.name == "self");
    Ident::new("self", mention.map_or_else(Span::call_site, |mention| mention.span))
}

impl<'a> Emitter<'a> {
    fn acting(self) -> impl Iterator<Item = (usize, &'a Named, &'a Action<'a>, &'a Code)> {
        self.model.rules.iter().enumerate().filter_map(|(index, rule)| match &rule.effect {
            Effect::Act(action) => Some((index, &rule.written.named, action, action.code?)),
            _ => None,
        })
    }

    pub(super) fn actions(self) -> TokenStream {
        let methods = self.acting().map(|(index, rule, action, code)| {
            let mut block = Block::new(self, false);
            block.bind_variables(&action.variables, &self.plan.rules[index].values);
            let groups = &self.model.written.groups;
            let written = Surroundings { variables: &action.variables, groups, is_action: true }.code(code);
            let (lints, name, receiver, body) =
                (&rule.lints, method(index, rule), receiver(code), block.finish(written));
            quote! {
                #(#lints)*
                #[inline(never)]
                fn #name(
                    &mut #receiver,
                    __transaction: &mut __rete::Transaction<'_, '_, __Memory>,
                    __row: __rete::u32,
                ) -> __rete::Result<(), __rete::ActionError> {
                    let __rete::Transaction { memory: __memory, matcher: __joins, .. } = *__transaction;
                    // In a block of its own, the action `()` would be linted as a statement with no effect.
                    { let __left = __joins.row(__row); #body };
                    #[allow(unreachable_code)]
                    __rete::Ok(())
                }
            }
        });
        let (state, (parameters, _, bounds)) = (self.state(), self.model.written.state.generics.split_for_impl());
        quote!(impl #parameters #state #bounds { #(#methods)* })
    }

    /// `RuleSet::act`.
    pub(super) fn dispatch(self) -> TokenStream {
        let arms = self.acting().map(|(index, rule, ..)| {
            let (number, name) = (index as u32, method(index, rule));
            quote!(#number => self.#name(__transaction, __row),)
        });
        quote! {
            fn act(
                &mut self,
                __rule: __rete::u32,
                __transaction: &mut __rete::Transaction<'_, '_, __Memory>,
                __row: __rete::u32,
            ) -> __rete::Result<(), __rete::ActionError> {
                match __rule { #(#arms)* _ => __rete::unplanned() }
            }
        }
    }
}
