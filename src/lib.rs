//! Compiles and runs the code in the README and the manual.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/inference.md")]
mod inference {}

#[cfg(doctest)]
#[doc = include_str!("../docs/language.md")]
mod language {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tables.md")]
mod tables {}

#[cfg(doctest)]
#[doc = include_str!("../docs/uncertainty.md")]
mod uncertainty {}

#[cfg(doctest)]
#[doc = include_str!("../docs/search.md")]
mod search {}

#[cfg(doctest)]
#[doc = include_str!("../docs/pictures.md")]
mod pictures {}

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
mod embedding {}

#[cfg(doctest)]
#[doc = include_str!("../docs/services.md")]
mod services {}

#[cfg(doctest)]
#[doc = include_str!("../docs/events.md")]
mod events {}

#[cfg(doctest)]
#[doc = include_str!("../docs/diagnostics.md")]
mod diagnostics {}

#[cfg(doctest)]
#[doc = include_str!("../docs/large-rule-bases.md")]
mod large_rule_bases {}

#[cfg(doctest)]
#[doc = include_str!("../docs/migrating.md")]
mod migrating {}
