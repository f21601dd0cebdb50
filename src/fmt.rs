//! `peep fmt`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rules_dsl::Source;

use crate::files::{self, Output};
use crate::{Outcome, rule_files};

#[derive(clap::Args)]
pub struct Options {
    /// Rule files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing: name the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

/// A file that is not in the standard layout.
struct Untidy {
    path: PathBuf,
    text: String,
    tidy: String,
}

pub fn run(options: &Options) -> Outcome {
    let (mut untidy, mut broken) = (Vec::new(), false);
    for path in rule_files::find(&options.paths)? {
        let (name, text) = rules_dsl::files::read(&path)?;
        let source = Source::new(name, &text);
        rule_files::warn_if_ruleless(&source);
        match rules_dsl::format(&source) {
            Ok(tidy) if tidy == text => {}
            Ok(tidy) => untidy.push(Untidy { path, text, tidy }),
            Err(fault) => {
                files::report(fault.render(&source));
                broken = true;
            }
        }
    }
    if options.check && !untidy.is_empty() {
        untidy.iter().for_each(Untidy::report);
        return Ok(ExitCode::from(1));
    }
    // No file changes unless all of them may.
    let outputs: Vec<Output> = untidy.iter().map(Untidy::output).collect::<Result<_, _>>()?;
    outputs.iter().zip(&untidy).try_for_each(|(output, file)| output.write_text(&file.tidy))?;
    Ok(ExitCode::from(2 * u8::from(broken)))
}

impl Untidy {
    fn report(&self) {
        let lines = self.tidy.split_inclusive('\n').zip(self.text.split_inclusive('\n'));
        let line = lines.take_while(|(a, b)| a == b).count() + 1;
        files::report(format_args!("{}:{line}: not formatted", self.path.display()));
    }

    fn output(&self) -> Result<Output, String> {
        // Here `-` was read as a file's name.
        let path = if self.path == Path::new("-") { Path::new("./-") } else { &self.path };
        let output = Output::new(Some(path))?;
        if !output.is_file() {
            return Err(format!("cannot format {} in place: it is no regular file", output.name));
        }
        if rules_dsl::files::read(path)?.1 != self.text {
            return Err(format!("{}: the input changed during the run", output.name));
        }
        Ok(output)
    }
}
