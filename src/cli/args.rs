//! The program's arguments.

use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use super::deferred::Deferred;
use super::golden::{self, TestArgs};
use super::line::LineOptions;
use super::puzzles::PuzzlesArgs;
use super::review::ReviewArgs;
use super::scripts::{PerftArgs, QueryArgs, SolveArgs};
use crate::games::GameKind;
use crate::text::{find_closest_match, visible};

const USAGE: &str = "super-connect-four SIZE [OPTIONS]      for example: super-connect-four 5
       super-connect-four COMMAND [ARGUMENTS]";

/// The hint that is printed below the usage.
const FULL_SCREEN_HINT: &str = if cfg!(feature = "full-screen") {
    "\n\nFor menus, lessons and puzzles in full screen, run: super-connect-four play"
} else {
    ""
};

const EXAMPLES: &str = "\
Examples:
  super-connect-four 5                            two players on a 5 x 5 board
  super-connect-four 6 --vs medium                play the computer
  super-connect-four 5 < moves.txt                play a transcript, one move a line
  super-connect-four 5 --board b.txt --turn o     start from a position
  super-connect-four checkers --vs easy           play checkers
  super-connect-four 5 --record case.txt          write a game as a golden case, for 'test'
  echo 2 2 flip 0 | super-connect-four solve 5    who wins from here?

A move is a column number, 'flip' or 'rot'. Type 'help' in a game for the rules.";

fn build_help_template() -> String {
    format!("{{usage-heading}} {{usage}}{FULL_SCREEN_HINT}\n\n{{about}}\n\n{{all-args}}{{after-help}}")
}

#[derive(Debug, Parser)]
#[command(bin_name = env!("CARGO_PKG_NAME"), version, about, override_usage = USAGE, after_help = EXAMPLES, help_template = build_help_template())]
#[command(allow_negative_numbers = true, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(mut_arg("game", |game| game.required_unless_present("resume")))]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    options: LineOptions,
}

/// The subcommands. Line mode is the default and has no subcommand.
#[derive(Debug, Subcommand)]
pub enum CliCommand {
    /// Play or study in full screen, with mouse and keyboard; alone, it opens the menu
    #[cfg(feature = "full-screen")]
    Play(Deferred<super::play::PlayArgs>),
    /// Play online, full screen
    #[cfg(feature = "online")]
    Join(Deferred<super::play::JoinArgs>),
    /// For each line of moves on standard input, print the computer's move
    Best(Deferred<QueryArgs>),
    /// For each line of moves on standard input, print 'win N', 'loss N' or 'draw'
    Solve(Deferred<SolveArgs>),
    /// Print positions with a forced win, each as 'MOVES = KEY'
    Puzzles(Deferred<PuzzlesArgs>),
    /// Judge each move of a saved game
    Review(Deferred<ReviewArgs>),
    /// Test that saved games are legal
    Check {
        /// Saved games or collections
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Run golden cases against this program
    Test(Deferred<TestArgs>),
    #[cfg(feature = "online")]
    #[command(flatten)]
    Host(super::host::HostCommand),
    /// Count the sequences of DEPTH moves
    Perft(Deferred<PerftArgs>),
    /// Print a script that completes this program's arguments in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The parsed command line.
#[derive(Debug)]
pub enum Invocation {
    /// Play in line mode.
    Line(LineOptions),
    /// Run another command.
    Command(CliCommand),
}

impl Invocation {
    /// Reads the program's arguments, and confines its writes if it runs as a golden case.
    ///
    /// # Errors
    /// Returns clap's error for invalid arguments, `--help` and `--version`.
    pub fn from_env() -> Result<Invocation, clap::Error> {
        golden::confine_writes_from_env();
        let Arguments { command, options } = Arguments::try_parse().map_err(refine_parse_error)?;
        Ok(command.map_or(Invocation::Line(options), Invocation::Command))
    }
}

/// Corrects `error` where clap parses a misspelled command as a size or an extra argument as a command, and adds the
/// usage that clap omits for an invalid value.
fn refine_parse_error(mut error: clap::Error) -> clap::Error {
    let first_argument = std::env::args_os().nth(1).unwrap_or_default();
    let first_argument = first_argument.to_string_lossy();
    if let Some(suggestion) = suggest_command_or_game(&first_argument)
        && suggestion != first_argument
        && first_argument.parse::<GameKind>().is_err()
    {
        let input = visible(&first_argument);
        return create_usage_error(format!("unknown game or command '{input}'; did you mean '{suggestion}'?"));
    }
    if let (ErrorKind::ArgumentConflict, Some(argument)) = (error.kind(), error.get(ContextKind::InvalidSubcommand)) {
        return create_usage_error(format!("unexpected argument '{}'", visible(&argument.to_string())));
    }
    if std::env::args_os().len() == 1 {
        let usage = format!("{}{FULL_SCREEN_HINT}", Arguments::command().render_usage().ansi());
        error.insert(ContextKind::Usage, ContextValue::StyledStr(usage.into()));
    } else if error.get(ContextKind::Usage).is_none() {
        error.insert(ContextKind::Usage, ContextValue::StyledStr(find_invoked_command().render_usage()));
    }
    error
}

/// Returns an error that prints `message` and the usage of the invoked command.
pub(super) fn create_usage_error(message: impl std::fmt::Display) -> clap::Error {
    find_invoked_command().error(ErrorKind::ArgumentConflict, message)
}

/// Returns the subcommand that the first argument names, or else the top-level command.
fn find_invoked_command() -> clap::Command {
    let mut program = Arguments::command();
    program.build();
    let subcommand =
        std::env::args_os().nth(1).and_then(|first_argument| program.find_subcommand(first_argument).cloned());
    subcommand.unwrap_or(program)
}

/// Returns the subcommand or game name that is closest to the misspelled `input`.
fn suggest_command_or_game(input: &str) -> Option<String> {
    let program = Arguments::command();
    let commands = program.get_subcommands().map(|command| command.get_name().to_owned());
    let candidates = commands.chain(GameKind::NAMED.iter().map(GameKind::to_string));
    find_closest_match(&input.to_lowercase(), candidates, |candidate| candidate)
}
