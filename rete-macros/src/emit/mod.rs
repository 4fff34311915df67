pub fn emit(_: &crate::check::Model<'_>, _: &()) -> proc_macro2::TokenStream {
    proc_macro2::TokenStream::new()
}
