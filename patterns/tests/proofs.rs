//! Proves each rule of the library.

fn main() -> std::process::ExitCode {
    verify::test_rules("rules")
}
