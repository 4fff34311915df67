pub fn plan(_: &crate::check::Model<'_>) {}
