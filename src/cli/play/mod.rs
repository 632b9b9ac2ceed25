//! The commands that start full-screen mode.

#[cfg(feature = "online")]
mod join;

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ColorChoice};
#[cfg(feature = "online")]
pub use join::JoinArgs;

use super::options::{GameNameError, PlayOptions, parse_game};
use super::usage::UsageError;
use crate::engine::Settings;
use crate::games::GameKind;
use crate::record::library::ListSource;
use crate::record::{Collection, SavedFiles};
use crate::tui::{self, Charset, ColorDepth, InitialScreen, Theme};

#[derive(Debug, Args)]
pub struct PlayArgs {
    /// A board size, 'classic' or 'checkers' to play; or a saved game, a collection or a folder to study
    #[arg(value_name = "GAME|FILE", value_parser = PathBufValueParser::new().try_map(parse_target))]
    target: Option<PlayTarget>,
    #[command(flatten)]
    options: PlayOptions,
    #[command(flatten)]
    appearance: AppearanceOptions,
}

#[derive(Clone, Debug)]
enum PlayTarget {
    Game(GameKind),
    File(PathBuf),
}

#[derive(Debug, thiserror::Error)]
#[error("unknown game or file; {0}")]
struct TargetError(GameNameError);

#[derive(Debug, thiserror::Error)]
#[error("'{command}' requires a terminal; without one, use line mode: super-connect-four 5")]
struct NoTerminalError {
    command: &'static str,
}

/// Parses `path` as a game name or a file. Game names take precedence, so a file named `5` must be given as `./5`.
fn parse_target(path: PathBuf) -> Result<PlayTarget, TargetError> {
    let text = path.to_string_lossy();
    let is_path_like = text.contains(['.', '/', '\\']) && text.parse::<f64>().is_err();
    match parse_game(&text) {
        Ok(kind) => Ok(PlayTarget::Game(kind)),
        Err(_) if is_path_like || path.exists() => Ok(PlayTarget::File(path)),
        Err(error) => Err(TargetError(error)),
    }
}

/// The display options of full-screen mode.
#[derive(Debug, Args)]
struct AppearanceOptions {
    /// Draw with ASCII characters only
    #[arg(long)]
    ascii: bool,
    /// Show moves without animation
    #[arg(long)]
    no_animation: bool,
    /// When to use colour; 'auto' means unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

impl PlayArgs {
    pub(super) fn run(&self) -> anyhow::Result<()> {
        let (kind, study_path) = match &self.target {
            Some(PlayTarget::Game(kind)) => (Some(*kind), None),
            Some(PlayTarget::File(_)) if self.options.resume.is_some() => {
                return Err(UsageError::StudyWithResume.into());
            }
            Some(PlayTarget::File(path)) => (None, Some(path)),
            None => (None, None),
        };
        let path = study_path.or(self.options.resume.as_ref());
        let (start, files) = match path {
            Some(path) => self.open_path(path, kind)?,
            None if kind.is_none() && !self.options.has_game_options() && self.options.game_number.is_none() => {
                (InitialScreen::Menu, SavedFiles::default())
            }
            None => {
                let kind = kind.or_else(|| self.options.has_only_opponent().then(tui::load_last_game_kind));
                let (session, files) = self.options.create_session(kind)?;
                (InitialScreen::Game(Box::new(session)), files)
            }
        };
        let options = self.appearance.build_tui_options("play", start)?;
        let engine = self.options.engine.to_settings();
        Ok(tui::run_full_screen(tui::RunOptions { path: path.cloned(), files, engine, ..options })?)
    }

    /// Returns the initial screen for `path`, which is a game list if `path` and the options do not select one game.
    fn open_path(&self, path: &Path, kind: Option<GameKind>) -> anyhow::Result<(InitialScreen, SavedFiles)> {
        let open_list = |source, number| Ok((InitialScreen::List(source, number), SavedFiles::default()));
        let number = self.options.game_number;
        let has_game_options = self.options.has_game_options();
        if path.is_dir() && number.is_none() && !has_game_options {
            return open_list(ListSource::Directory(std::path::absolute(path)?), None);
        }
        let collection = Arc::new(Collection::open(path)?);
        if collection.has_multiple_games() && number.is_none() && !has_game_options {
            return open_list(ListSource::Collection(collection), None);
        }
        let (session, files) = self.options.resume_session(&collection, kind)?;
        if self.options.resume.is_some() || has_game_options {
            Ok((InitialScreen::Game(Box::new(session)), files))
        } else if collection.has_multiple_games() {
            open_list(ListSource::Collection(collection), number)
        } else {
            Ok((InitialScreen::Study(Box::new(session)), files))
        }
    }
}

impl AppearanceOptions {
    /// Returns the run options for the current terminal, or an error that names `command` if there is no terminal.
    fn build_tui_options(&self, command: &'static str, start: InitialScreen) -> anyhow::Result<tui::RunOptions> {
        let is_dumb = env::var_os("TERM").is_some_and(|term| term == "dumb");
        if is_dumb || !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err(NoTerminalError { command }.into());
        }
        let is_overridden = |name: &str| name == "NO_COLOR" && self.color == ColorChoice::Always;
        let detected = Theme::from_variables(|name| env::var(name).ok().filter(|_| !is_overridden(name)));
        let color_depth = if self.color == ColorChoice::Never { ColorDepth::Monochrome } else { detected.color_depth };
        Ok(tui::RunOptions {
            start,
            path: None,
            files: SavedFiles::default(),
            theme: Theme::new(
                color_depth,
                if detected.is_ascii || self.ascii { Charset::Ascii } else { Charset::Unicode },
            ),
            is_animation_enabled: !self.no_animation,
            engine: Settings::default(),
        })
    }
}
