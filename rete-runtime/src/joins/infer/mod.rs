//! Keeps inferred facts at the least fixpoint of their rules.
//!
//! A fact rests on one derivation, its *support*, and watches what that was made from. Its other derivations are only
//! listed. When the support goes, the fact takes one that is older than all that follows from the fact, since that
//! cannot be circular. With none, it is *withdrawn* from the alpha memories of `infer` rules, which may doom others.
//! After that cascade any derivation that still stands is sound, so its fact is revived and the joins derive the rest
//! again. All other rules hear only of the net change.

mod best;
mod contests;
mod derive;
mod standing;
mod support;

pub(super) use self::{
    best::has_elections,
    derive::{announce, conclude, publish, recover},
    standing::Inferences,
    support::{
        check_support, drop_dead_derivations, is_unannounced, repair, repair_all, state, support, switch, unstate,
        watch_all,
    },
};
