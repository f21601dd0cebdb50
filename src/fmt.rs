//! `peep fmt`.

use std::path::PathBuf;
use std::process::ExitCode;

use rules_dsl::Source;

use crate::{Outcome, files, rule_files};

#[derive(clap::Args)]
pub struct Options {
    /// Rule files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing: name the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Outcome {
    let (mut untidy, mut broken) = (false, false);
    for path in rule_files::find(&options.paths)? {
        let (name, text) = rules_dsl::files::read(&path)?;
        let source = Source::new(name, &text);
        match rules_dsl::format(&source) {
            Ok(tidy) if tidy == text => {}
            Ok(tidy) if options.check => {
                let same = tidy
                    .split_inclusive('\n')
                    .zip(text.split_inclusive('\n'))
                    .take_while(|(a, b)| a == b);
                files::report(format_args!("{}:{}: not formatted", source.name, same.count() + 1));
                untidy = true;
            }
            Ok(tidy) => files::write(Some(&path), |out| out.write_all(tidy.as_bytes()))?,
            Err(fault) => {
                files::report(fault.render(&source));
                broken = true;
            }
        }
    }
    Ok(ExitCode::from(if untidy { 1 } else { 2 * u8::from(broken) }))
}
