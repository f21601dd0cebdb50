//! Proves rewrite rules. `peep verify` and `peep infer` run this program.

fn main() -> std::process::ExitCode {
    verify::main()
}
