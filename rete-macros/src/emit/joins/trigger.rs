//! The loops of each join.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Writer;
use crate::{
    emit::term::number,
    plan::{
        LeafId,
        joins::{Loop, Trigger},
    },
};

/// The locals of one input: its entry, and the slot of each fact in that.
struct Locals {
    entry: Ident,
    slots: Vec<Ident>,
    is_token: bool,
}

impl Writer<'_> {
    pub(super) fn triggers(&self) -> TokenStream {
        let functions = self.joins.triggers.iter().enumerate().map(|(at, (trigger, _))| {
            let (name, locals) = (self.trigger_name(at), self.locals(trigger));
            let nests = trigger.nests.iter().map(|nest| self.nest(nest, &locals, &mut Vec::new()));
            let start = trigger.inputs.is_empty().then(|| {
                let tests = self.tests(&trigger.tests, &quote!(&[]));
                quote!(if __turn.is_first() #(&& #tests)* { __turn.matched([])?; })
            });
            quote! {
                fn #name(__memory: &__Memory, __turn: &mut __rete::joins::Turn<'_>) -> __rete::Result<(), __rete::joins::Full> {
                    #start
                    #(#nests)*
                    __rete::Ok(())
                }
            }
        });
        functions.collect()
    }

    /// Each slot is named after its type and its column.
    fn locals(&self, trigger: &Trigger) -> Vec<Locals> {
        let mut columns = 0_usize..;
        let of_input = |(is_token, types): &(bool, Vec<usize>)| {
            let name = |(&ty, column): (&usize, usize)| {
                let name = self.emitter.model.types.saved_name(ty).to_lowercase();
                format_ident!("__{}_at{column}", String::from_iter(name.chars().filter(char::is_ascii_alphanumeric)))
            };
            let slots: Vec<Ident> = types.iter().zip(&mut columns).map(name).collect();
            Locals {
                entry: if *is_token { format_ident!("__token") } else { slots[0].clone() },
                slots,
                is_token: *is_token,
            }
        };
        trigger.inputs.iter().map(of_input).collect()
    }

    fn tests(&self, tests: &[LeafId], row: &TokenStream) -> Vec<TokenStream> {
        tests.iter().map(|&test| self.passes(test, &quote!(__turn.joins()), row)).collect()
    }

    /// `bound` are the inputs whose loops lie around these.
    fn nest(&self, loops: &[Loop], locals: &[Locals], bound: &mut Vec<u32>) -> TokenStream {
        let [Loop { input, probe, tests }, inner @ ..] = loops else {
            let entries = locals.iter().map(|locals| &locals.entry);
            return quote!(__turn.matched([#(#entries),*])?;);
        };
        let (Locals { entry, slots, is_token }, position) = (&locals[*input as usize], number(*input));
        let start = match probe.map(number) {
            None => quote!(__turn.seeds(#position)),
            Some(probe) => {
                let row = row(locals, bound);
                quote!(__turn.search(#probe, #row)?)
            }
        };
        bound.push(*input);
        let opening = (*is_token && !slots.is_empty()).then(|| quote!(let [#(#slots),*] = __turn.slots(#entry);));
        let (tests, mut body) = (self.tests(tests, &row(locals, bound)), self.nest(inner, locals, bound));
        if !tests.is_empty() {
            body = quote!(if #(#tests)&&* { #body });
        }
        let entries = if probe.is_some() { format_ident!("__found") } else { format_ident!("__new") };
        quote! {
            let #entries = #start;
            while let __rete::Some(#entry) = __turn.next(#entries) { #opening #body }
        }
    }
}

/// The slots so far. A column whose loop is yet to come holds 0, which nothing reads.
fn row(locals: &[Locals], bound: &[u32]) -> TokenStream {
    let slots = locals.iter().zip(0..).flat_map(|(locals, input)| {
        locals.slots.iter().map(move |slot| if bound.contains(&input) { quote!(#slot) } else { quote!(0) })
    });
    quote!(&[#(#slots),*])
}
