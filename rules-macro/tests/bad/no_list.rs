rules_macro::rules! { struct Mine = "rules/mine.opt"; }

fn main() {}
