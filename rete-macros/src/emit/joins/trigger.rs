//! The loops of each join.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::{
    Writer,
    table::{agreement, place_of_list},
};
use crate::{
    check::TypeId,
    emit::{table::option, term::number},
    plan::{Index, LeafId, Lookup, Loop, Trigger},
};

/// The locals of one input: its entry, and the slot of each fact in that.
struct Locals {
    entry: Ident,
    slots: Vec<Ident>,
    is_token: bool,
}

/// The constants of the lookup that a function makes.
fn constant(function: &Ident) -> Ident {
    format_ident!("{}", function.to_string().to_uppercase())
}

impl Writer<'_> {
    pub(super) fn triggers(&self) -> TokenStream {
        let functions = self.joins.triggers.iter().enumerate().map(|(at, (trigger, _))| {
            let (name, locals) = (self.trigger_name(at), self.locals(trigger));
            let nests = trigger.nests[..trigger.inputs.len()].iter().zip(0_u32..).map(|(nest, input)| {
                let (input, nest) = (number(input), self.nest(trigger, nest, &locals, &[]));
                quote!(#input => { #nest })
            });
            let body = if trigger.inputs.is_empty() {
                let tests = self.tests(trigger, &trigger.tests, &quote!([]));
                quote!(if true #(&& #tests)* { __turn.matched(__joins, [], __rete::None)?; })
            } else {
                quote! {
                    while let __rete::Some(__seed) = __turn.seed(__joins, __seeds)? {
                        match __input { #(#nests)* _ => {} }
                    }
                }
            };
            quote! {
                fn #name(
                    __memory: &__Memory,
                    __joins: &mut __Joins,
                    __turn: &mut __rete::joins::Turn<'_>,
                    __input: __rete::u32,
                    __seeds: &mut __rete::joins::Seeds,
                ) -> __rete::Result<(), __rete::joins::Full> {
                    #body
                    __rete::Ok(())
                }
            }
        });
        functions.collect()
    }

    fn lookup_name(&self, lookup: &Lookup) -> Ident {
        let at = self.joins.lookups.iter().position(|other| other == lookup).unwrap_or_default();
        format_ident!("__find_{}_by{at}", self.type_name(lookup.ty))
    }

    fn type_name(&self, ty: TypeId) -> String {
        if ty >= self.emitter.model.types.all.len() {
            return "result".to_owned();
        }

        self.emitter.model.types.saved_name(ty).to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect()
    }

    /// One function for each way to find facts by a key, which all loops that need it share.
    pub(super) fn lookups(&self) -> TokenStream {
        let functions = self.joins.lookups.iter().map(|lookup @ Lookup { ty, takes_any, index, key, shortcut, pairs }| {
            let (name, key, &Index { class, list, is_shared, .. }) = (self.lookup_name(lookup), &self.leaves[*key as usize], &self.joins.indexes[*index as usize]);
            let list = place_of_list(class, list, is_shared);
            let is_narrow = self.joins.alphas.iter().all(|alpha| alpha.ty != *ty || alpha.bit < 64);
            let (ty, shortcut) = (number(*ty), option(shortcut.map(|(column, index)| quote!((#column, #index)))));
            let (pairs, constant) = (pairs.iter().copied().map(agreement), constant(&name));
            quote! {
                #[inline]
                fn #name(__memory: &__Memory, __joins: &__Joins, __row: &[__rete::u32]) -> __rete::Option<__plan::List> {
                    #(if !#pairs { return __rete::None; })*
                    __joins.look_up(#constant, __row, || #key(__memory, __joins, __row, &[]))
                }

                const #constant: __plan::Lookup =
                    __plan::Lookup {
                        ty: #ty, takes_any: #takes_any, is_narrow: #is_narrow,
                        index: #index, shortcut: #shortcut, class: #class, list: #list,
                    };
            }
        });
        functions.collect()
    }

    /// Each slot is named after its type and its column.
    fn locals(&self, trigger: &Trigger) -> Vec<Locals> {
        let mut columns = 0_usize..;
        let of_input = |(is_token, types): &(bool, Vec<Option<TypeId>>)| {
            let name = |(ty, column): (&Option<TypeId>, usize)| {
                format_ident!("__{}_at{column}", ty.map_or_else(|| "cell".to_owned(), |ty| self.type_name(ty)))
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

    fn tests(&self, trigger: &Trigger, tests: &[LeafId], row: &TokenStream) -> Vec<TokenStream> {
        let call = |&test: &LeafId| match trigger.is_specialised {
            true => self.passes(test, &quote!(&#row)),
            false => quote!(__turn.passes(__joins, #test, &#row)),
        };
        tests.iter().map(call).collect()
    }

    /// `bound` are the inputs whose loops lie around these.
    fn nest(&self, trigger: &Trigger, loops: &[Loop], locals: &[Locals], bound: &[u32]) -> TokenStream {
        let [Loop { input, probe, lookup, tests, detour }, inner @ ..] = loops else {
            let (row, token) =
                (row(locals, bound), option(locals.iter().find(|own| own.is_token).map(|own| &own.entry)));
            return quote!(__turn.matched(__joins, #row, #token)?;);
        };
        let (Locals { entry, slots, is_token }, within) = (&locals[*input as usize], [bound, &[*input]].concat());
        let opening = (*is_token && !slots.is_empty()).then(|| quote!(let [#(#slots),*] = __joins.slots(#entry);));
        let (tests, mut body) =
            (self.tests(trigger, tests, &row(locals, &within)), self.nest(trigger, inner, locals, &within));
        if !tests.is_empty() {
            body = quote!(if #(#tests)&&* { #body });
        }
        let Some(probe) = *probe else { return quote!(let #entry = __seed; #opening #body) };
        let (row, outer) = (row(locals, bound), bound.iter().map(|input| 1 << input).sum());
        let few = lookup.as_ref().map(|lookup| self.lookup_name(lookup)).map_or(quote!(__rete::None), |find| {
            let constant = constant(&find);
            quote!(__rete::Some(#constant).zip(#find(__memory, __joins, &#row)))
        });
        let [probe, input, seed, outer] = [probe, *input, bound[0], outer].map(Literal::u32_unsuffixed);
        let each = quote! {
            let __place = __plan::Place { probe: #probe, input: #input, seed: #seed, outer: #outer };
            let mut __found = __turn.search(__joins, __place, #row, __few)?;
            while let __rete::Some(#entry) = __turn.next(__joins, &mut __found) { #opening #body }
        };
        let Some(detour) = detour.map(|nest| &trigger.nests[nest]) else { return quote!(let __few = #few; #each) };
        let (other, detour) = (detour[0].probe.map(Literal::u32_unsuffixed), self.nest(trigger, detour, locals, bound));
        quote! {
            let __few = #few;
            if __turn.is_shorter(__joins, [#other, #probe], #row, __few)? { #detour } else { #each }
        }
    }
}

/// The slots so far. A column whose loop is yet to come holds 0, which nothing reads.
fn row(locals: &[Locals], bound: &[u32]) -> TokenStream {
    let slots = locals.iter().zip(0..).flat_map(|(locals, input)| {
        locals.slots.iter().map(move |slot| if bound.contains(&input) { quote!(#slot) } else { quote!(0) })
    });
    quote!([#(#slots),*])
}
