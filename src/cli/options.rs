//! Options shared by several commands, and their conversion to sessions and engine settings.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, value_parser};

use super::usage::UsageError;
use crate::engine::{Level, Settings};
use crate::game::{Game, Side};
use crate::games::{AnyGame, GameKind, ParseGameKindError};
use crate::record::{self, Collection, SavedFiles};
use crate::session::{ComputerOpponent, Session};
use crate::text::{self, FileError, MIB};
use crate::{board, checkers};

const MAX_BOARD_FILE_BYTES: u64 = 16 * MIB;

/// The options that select the start position and the opponent.
#[derive(Debug, Args)]
pub struct PlayOptions {
    #[command(flatten)]
    position: PositionOptions,
    /// Carry on a saved game
    #[arg(long, value_name = "FILE", conflicts_with = "PositionOptions")]
    pub(super) resume: Option<PathBuf>,
    /// Which game of a collection, counted from 1
    #[arg(long = "game", value_name = "N")]
    pub(super) game_number: Option<NonZero<usize>>,
    /// Start after these moves, such as '2 2 flip' or '11-15 22-18'
    #[arg(long, value_name = "MOVES")]
    moves: Option<String>,
    /// For 'classic': start after these columns, counted from 1, such as 44532 or a gamesolver.org link
    #[arg(long, value_name = "DIGITS", conflicts_with = "moves")]
    pons: Option<String>,
    /// Play the computer
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = create_level_parser())]
    vs: Option<Level>,
    /// Your side against the computer: first is X or Black [default: first, or in a problem the side to move]
    #[arg(long, ignore_case = true)]
    side: Option<SideArg>,
    #[command(flatten)]
    pub(super) engine: EngineOptions,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum SideArg {
    First,
    Second,
}

#[derive(Debug, thiserror::Error)]
#[error("the saved game is '{saved}'; expected '{requested}'")]
struct GameMismatchError {
    saved: GameKind,
    requested: GameKind,
}

impl PlayOptions {
    /// Returns whether any option specifies the start position or the players.
    pub fn has_game_options(&self) -> bool {
        self.has_position_options() || self.vs.is_some() || self.side.is_some()
    }

    /// Returns whether `--vs` is present and no option specifies the start position.
    pub fn has_only_opponent(&self) -> bool {
        self.vs.is_some() && !self.has_position_options()
    }

    fn has_position_options(&self) -> bool {
        self.position.is_specified() || self.moves.is_some() || self.pons.is_some()
    }

    /// Returns a new session of `kind` or the resumed session, and the files that it may overwrite.
    pub(super) fn create_session(&self, kind: Option<GameKind>) -> anyhow::Result<(Session, SavedFiles)> {
        match (&self.resume, kind) {
            (Some(path), _) => self.resume_session(&Collection::open(path)?, kind),
            (None, _) if self.game_number.is_some() => Err(UsageError::GameNumberWithoutResume.into()),
            (None, Some(kind)) => {
                let session = Session::new(self.position.create_game(kind)?);
                Ok((self.configure_session(session, Side::Second)?, SavedFiles::default()))
            }
            (None, None) => Err(UsageError::MissingGame.into()),
        }
    }

    /// Loads the session to resume from `collection`. If `kind` is given, it must match the saved game.
    pub(super) fn resume_session(
        &self,
        collection: &Collection,
        kind: Option<GameKind>,
    ) -> anyhow::Result<(Session, SavedFiles)> {
        if self.position.is_specified() {
            return Err(UsageError::PositionWithResume.into());
        }
        let (session, files) = collection.load(self.game_number)?;
        let game = session.game();
        let saved = game.kind();
        if let Some(requested) = kind.filter(|&kind| kind != saved) {
            return Err(FileError::from_content(collection.path(), GameMismatchError { saved, requested }).into());
        }
        let is_problem = game.ply_count() == 0 || session.problem_result.is_some();
        let computer_side = if is_problem { !game.to_initial_state().turn() } else { Side::Second };
        Ok((self.configure_session(session, computer_side)?, files))
    }

    /// Applies the move and opponent options. The computer plays `default_side` unless `--side` or `session` sets one.
    fn configure_session(&self, mut session: Session, default_side: Side) -> Result<Session, UsageError> {
        if let Some(moves) = &self.moves {
            record::play_moves(&mut session, moves).map_err(UsageError::Moves)?;
        }
        if let Some(digits) = &self.pons {
            record::play_digits(&mut session, digits).map_err(UsageError::PonsMoves)?;
        }
        if let Some(level) = self.vs.or(session.opponent.map(|saved| saved.level)) {
            let side = match self.side {
                Some(SideArg::First) => Side::Second,
                Some(SideArg::Second) => Side::First,
                None => session.opponent.map_or(default_side, |saved| saved.side),
            };
            session.opponent = Some(ComputerOpponent { side, level });
        } else if self.side.is_some() {
            return Err(UsageError::SideWithoutOpponent);
        }
        Ok(session)
    }
}

/// The options that specify the start position.
#[derive(Debug, Args)]
pub struct PositionOptions {
    /// Start from the board in FILE, written as the game prints it
    #[arg(long, value_name = "FILE")]
    board: Option<PathBuf>,
    /// Who moves first [default: x; in 'classic', o if X has one checker more]
    #[arg(long, value_name = "x|o", value_parser = parse_turn)]
    turn: Option<Side>,
    /// Start checkers from a position, such as B:W18,K24:B1-3,12
    #[arg(long, conflicts_with_all = ["board", "turn"])]
    fen: Option<checkers::Position>,
}

impl PositionOptions {
    fn is_specified(&self) -> bool {
        self.board.is_some() || self.turn.is_some() || self.fen.is_some()
    }

    pub(super) fn create_game(&self, kind: GameKind) -> anyhow::Result<AnyGame> {
        match kind {
            GameKind::Four(_) if self.fen.is_some() => Err(UsageError::FenWithoutCheckers.into()),
            GameKind::Four(rules) => self.create_four_game(rules),
            GameKind::Checkers if self.board.is_some() || self.turn.is_some() => {
                Err(UsageError::BoardWithCheckers.into())
            }
            GameKind::Checkers => Ok(AnyGame::Checkers(checkers::Game::new(self.fen.unwrap_or_default()))),
        }
    }

    fn create_four_game(&self, rules: board::Rules) -> anyhow::Result<AnyGame> {
        let game = match &self.board {
            None => board::Game::new(rules),
            Some(path) => {
                let text = text::read_file(path, MAX_BOARD_FILE_BYTES)?;
                let numbered_lines = (1..).zip(text.lines());
                board::Game::from_diagram(rules, numbered_lines)
                    .map_err(|error| FileError::from_content(path, error))?
            }
        };
        let turn = self.turn.unwrap_or_else(|| game.board().infer_turn().unwrap_or(Side::First));
        Ok(AnyGame::Four(game.with_turn(turn)))
    }
}

/// The options that configure the engine.
#[derive(Debug, Args)]
pub struct EngineOptions {
    /// The computer's time for each answer, in milliseconds
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    think: Option<u32>,
    /// Fix the computer's choice among equal moves; without --think, a game repeats exactly
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many threads the computer uses [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// The most memory for solved positions, in megabytes [default: 256, or what there is]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..=1 << 20))]
    memory: Option<u32>,
    /// For sizes 6 and 7 and 'classic': search every position instead of using the opening book
    #[arg(long)]
    no_book: bool,
}

impl EngineOptions {
    pub(super) fn to_settings(&self) -> Settings {
        Settings {
            move_time: self.think.map(|millis| Duration::from_millis(millis.into())),
            seed: self.seed,
            thread_count: self.threads.and_then(|threads| NonZero::new(threads.into())),
            memory_bytes: self.memory.map(|megabytes| (megabytes as usize).saturating_mul(MIB as usize)),
            is_book_enabled: !self.no_book,
        }
    }
}

/// An invalid game name argument.
#[derive(Debug, thiserror::Error)]
pub(super) enum GameNameError {
    #[error("did you mean '{0}'?")]
    Misspelled(String),
    #[error(transparent)]
    Unknown(ParseGameKindError),
}

pub(super) fn parse_game(name: &str) -> Result<GameKind, GameNameError> {
    name.parse().map_err(|error| {
        let known_names = GameKind::NAMED.iter().map(GameKind::to_string);
        let suggestion = text::find_closest_match(&name.to_lowercase(), known_names, |known_name| known_name);
        suggestion.map_or(GameNameError::Unknown(error), GameNameError::Misspelled)
    })
}

#[derive(Debug, thiserror::Error)]
#[error("expected 'x' or 'o'")]
struct TurnError;

fn parse_turn(text: &str) -> Result<Side, TurnError> {
    board::parse_checker(text).ok_or(TurnError)
}

fn create_level_parser() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(Level::ALL.map(Level::name)).try_map(|name| name.parse::<Level>())
}
