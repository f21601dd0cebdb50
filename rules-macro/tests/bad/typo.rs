rules_macro::rules! { struct Mine = ["typo.opt"]; }

fn main() {}
