//! The arguments of line mode.

use std::path::PathBuf;

use clap::{Args, ColorChoice};

use crate::cli::options::{PlayOptions, parse_game};
use crate::games::GameKind;

/// The options of line mode: the game to play and the output files.
#[derive(Debug, Args)]
pub struct LineOptions {
    /// The number of rows and columns, from 1 to 2147483647; or 'classic' or 'checkers'
    #[arg(value_name = "SIZE", value_parser = parse_game)]
    pub(super) game: Option<GameKind>,
    #[command(flatten)]
    pub(super) play: PlayOptions,
    /// Save the game when it ends or is left
    #[arg(long, value_name = "FILE")]
    pub(super) save: Option<PathBuf>,
    /// Write the session as a golden case, for 'test'
    #[arg(long, value_name = "FILE")]
    pub(super) record: Option<PathBuf>,
    /// Stop at the first invalid move, with its line number and exit code 1
    #[arg(long)]
    pub(super) strict: bool,
    /// When to use colour; 'auto' means on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub(super) color: ColorChoice,
}
