//! The command line: arguments, line mode, and the other commands.

mod args;
mod check;
mod console;
mod deferred;
mod golden;
#[cfg(feature = "online")]
mod host;
mod interrupt;
mod line;
mod options;
#[cfg(feature = "full-screen")]
pub mod play;
mod pons;
mod puzzles;
mod review;
mod scripts;
mod spinner;
mod usage;

use std::io::{self, Write};
use std::process::ExitCode;

pub use args::{CliCommand, Invocation};
use clap::{ColorChoice, CommandFactory};
use console::ClosedOutputError;
pub use console::Console;
use deferred::Deferred;
pub use line::{LineGame, LineOptions};
pub use options::PlayOptions;
pub use usage::UsageError;

use crate::shutdown::InterruptibleWriter;

/// The exit code that a shell reports for a process terminated by SIGPIPE.
const BROKEN_PIPE_EXIT_CODE: u8 = 141;

impl CliCommand {
    /// Runs the command on standard input and output, and returns the exit code.
    ///
    /// # Errors
    /// Returns the error that aborted the command, for [`report_error`].
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let console = &mut Console::from_stdio(ColorChoice::Never);
        let mut is_success = true;
        match self {
            #[cfg(feature = "full-screen")]
            CliCommand::Play(Deferred(play)) => play.run()?,
            #[cfg(feature = "online")]
            CliCommand::Join(Deferred(join)) => join.run()?,
            CliCommand::Best(Deferred(arguments)) => is_success = scripts::run_best(&arguments, console)?,
            CliCommand::Solve(Deferred(solve)) => is_success = scripts::run_solve(&solve, console)?,
            CliCommand::Puzzles(Deferred(puzzles)) => puzzles.run(console)?,
            CliCommand::Review(Deferred(arguments)) => review::print_review(&arguments, console)?,
            CliCommand::Check { files } => is_success = check::check_files(&files, console)?,
            CliCommand::Test(Deferred(test)) => is_success = test.run(console)?,
            #[cfg(feature = "online")]
            CliCommand::Host(command) => command.run(console)?,
            CliCommand::Perft(Deferred(perft)) => perft.run(console)?,
            CliCommand::Completions { shell } => {
                // The generator panics on a write error, such as a closed pipe, so it writes to a buffer.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut args::Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
                console.write_all(&script)?;
            }
        }
        let flush_result = console.flush();
        if !is_success {
            return Ok(ExitCode::FAILURE);
        }
        flush_result?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Prints `error` and returns the exit code. A usage error exits the process with code 2.
///
/// A closed standard output, as after `| head`, is a success unless part of the input was not validated.
pub fn report_error(error: &anyhow::Error) -> ExitCode {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    if let Some(error) = error.downcast_ref::<UsageError>() {
        args::create_usage_error(error).exit();
    }
    match error.downcast_ref::<io::Error>().and_then(|error| error.get_ref()?.downcast_ref()) {
        Some(ClosedOutputError::NothingToValidate) => return ExitCode::SUCCESS,
        Some(ClosedOutputError::InputNotValidated) => return BROKEN_PIPE_EXIT_CODE.into(),
        None => {}
    }
    // If standard error is closed too, only the exit code reports the failure.
    _ = InterruptibleWriter::new(io::stderr()).write_all(format!("error: {error}\n").as_bytes());
    ExitCode::FAILURE
}
