rules_macro::rules! { struct Mine = ["rules/absent.opt"]; }

fn main() {}
