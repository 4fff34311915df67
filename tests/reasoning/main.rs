//! Uncertainty, search, pictures, profiles and recordings, and the textbook examples, which hold their own tests.

mod choosing;
mod degrees;
mod evidence;
mod paths;
mod profile;
mod textbook;
