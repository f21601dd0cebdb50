//! Proves rewrite rules. `peep verify` and `peep infer` run this program.
//!
//! ```sh
//! peep-verify examples/toy/rules
//! ```

fn main() -> std::process::ExitCode {
    verify::main()
}
