//! `best` and `solve`, which read a game on each line and print a result for it, and `perft`.

use std::io::{self, Write};

use clap::{Args, value_parser};

use super::console::{Console, InputLine};
use super::options::{EngineOptions, PositionOptions, parse_game};
use super::pons::{self, PonsLine};
use super::spinner::Spinner;
use crate::board::{DigitError, Move};
use crate::engine::{self, Engine, Level, Limit, Value};
use crate::game::Game;
use crate::games::{AnyGame, AnyMove, GameKind};
use crate::record::{self, MoveListError};
use crate::text::MIB;

/// The maximum length of one input line.
const MAX_LINE_BYTES: u64 = 16 * MIB;

/// The arguments shared by `best` and `solve`.
#[derive(Debug, Args)]
pub struct QueryArgs {
    /// A board size, 'classic' or 'checkers'
    #[arg(value_parser = parse_game)]
    game: GameKind,
    #[command(flatten)]
    position: PositionOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

#[derive(Debug, Args)]
pub struct SolveArgs {
    #[command(flatten)]
    query: QueryArgs,
    /// Print the value of every legal move
    #[arg(long)]
    each: bool,
    /// Print only 'win', 'draw' or 'loss', which can be far quicker to prove than how soon
    #[arg(long, conflicts_with_all = ["each", "pons"])]
    weak: bool,
    /// For 'classic': read columns 1 to 7 run together, and print 'MOVES SCORE'
    #[arg(long)]
    pons: bool,
}

#[derive(Debug, Args)]
pub struct PerftArgs {
    /// A board size, 'classic' or 'checkers'
    #[arg(value_parser = parse_game)]
    game: GameKind,
    /// How many moves
    #[arg(value_parser = value_parser!(u8).range(..=64))]
    depth: u8,
    #[command(flatten)]
    position: PositionOptions,
}

impl PerftArgs {
    pub(super) fn run(&self, console: &mut Console) -> anyhow::Result<()> {
        Ok(writeln!(console, "{}", engine::perft(&self.position.create_game(self.game)?, self.depth))?)
    }
}

/// An error for one input line.
#[derive(Debug, thiserror::Error)]
enum LineError {
    #[error("the line is longer than {} MiB", MAX_LINE_BYTES / MIB)]
    TooLong,
    #[error("lines must end in LF or CRLF, not in CR alone")]
    CarriageReturn,
    #[error("the game is over")]
    GameOver,
    #[error(transparent)]
    Move(#[from] MoveListError),
    #[error(transparent)]
    Digit(#[from] DigitError),
}

/// Returns whether every line was valid.
pub fn run_best(query: &QueryArgs, console: &mut Console) -> anyhow::Result<bool> {
    let settings = query.engine.to_settings();
    let start = query.position.create_game(query.game)?;
    let mut engine = Engine::new(settings)?;
    let parse = |line: &str| require_unfinished(record::apply_moves(start.clone(), line)?);
    Ok(process_lines(console, parse, |game| {
        let scored_move = engine.choose(&game, Level::Best, &settings.create_move_limit());
        Ok(scored_move.ok_or(LineError::GameOver)?.mv.to_string())
    })?)
}

/// Returns whether every line was valid.
pub fn run_solve(arguments: &SolveArgs, console: &mut Console) -> anyhow::Result<bool> {
    let SolveArgs { query, each, weak, pons } = arguments;
    let settings = query.engine.to_settings();
    let start = query.position.create_game(query.game)?;
    let mut engine = Engine::new(settings)?;
    let spinner = Spinner::start()?;
    let start_search = || {
        let mut limit = settings.move_time.map_or_else(Limit::default, Limit::time);
        let spinner_guard = spinner.as_ref().map(|spinner| spinner.track_search(&mut limit));
        (limit, spinner_guard)
    };
    if *pons {
        let start = pons::convert_start(&start)?;
        let parse = |line: &str| match PonsLine::parse(start, line)? {
            line if *each && line.position.is_over() => Err(LineError::GameOver),
            line => Ok(line),
        };
        return Ok(process_lines(console, parse, |line| {
            let (limit, _spinner_guard) = start_search();
            Ok(if *each { line.solve_each(&mut engine, &limit) } else { line.solve(&mut engine, &limit) })
        })?);
    }
    let parse = |line: &str| {
        let game = record::apply_moves(start.clone(), line)?;
        if *each { require_unfinished(game) } else { Ok(game) }
    };
    Ok(process_lines(console, parse, |game| {
        let (limit, _spinner_guard) = start_search();
        Ok(if *weak {
            format_value(engine.solve_weakly(&game, &limit))
        } else if *each {
            format_move_values(&game, &engine.solve_each_move(&game, &limit))
        } else {
            format_value(engine.solve(&game, &limit))
        })
    })?)
}

/// Prints a result or an error for each line, and returns whether all were valid.
///
/// Once the output is closed, the remaining lines are only parsed, for the exit code.
fn process_lines<Query>(
    console: &mut Console,
    parse: impl Fn(&str) -> Result<Query, LineError>,
    mut evaluate: impl FnMut(Query) -> Result<String, LineError>,
) -> io::Result<bool> {
    console.ignore_closed_output();
    let mut are_all_valid = true;
    while (are_all_valid || !console.is_output_closed())
        && let Some(line) = console.read_line(MAX_LINE_BYTES as usize)?
    {
        let query = match line {
            // Treating a CR as whitespace would concatenate several games.
            InputLine::Text(text) if text.contains('\r') => Err(LineError::CarriageReturn),
            InputLine::Text(text) => parse(&text),
            InputLine::TooLong(_) => Err(LineError::TooLong),
        };
        if console.is_output_closed() {
            are_all_valid &= query.is_ok();
            continue;
        }
        let result = query.and_then(&mut evaluate);
        are_all_valid &= result.is_ok();
        writeln!(console, "{}", result.unwrap_or_else(|error| format!("error: {error}")))?;
        console.flush()?;
    }
    Ok(are_all_valid)
}

fn require_unfinished(game: AnyGame) -> Result<AnyGame, LineError> {
    if game.outcome().is_some() { Err(LineError::GameOver) } else { Ok(game) }
}

fn format_value(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "unknown".to_owned(), |value| value.to_string())
}

/// Formats `values` as in `0: draw, 1: win 5, 2-999: draw, flip: loss 4, rot: draw`.
fn format_move_values(game: &AnyGame, values: &[(AnyMove, Option<Value>)]) -> String {
    let entries = values.iter().enumerate().map(|(index, &(mv, value))| {
        let next = values.get(index + 1).map(|&(next, _)| next);
        match find_last_equivalent_column(game, mv, next) {
            Some(last) => format!("{mv}-{last}: {}", format_value(value)),
            None => format!("{mv}: {}", format_value(value)),
        }
    });
    entries.collect::<Vec<_>>().join(", ")
}

/// Returns the last of the empty columns that are omitted between the drops `mv` and `next`, and share `mv`'s value.
fn find_last_equivalent_column(game: &AnyGame, mv: AnyMove, next: Option<AnyMove>) -> Option<u32> {
    let (AnyGame::Four(game), AnyMove::Four(Move::Drop(column)), Some(AnyMove::Four(Move::Drop(next)))) =
        (game, mv, next)
    else {
        return None;
    };
    (next > column + 1 && game.board().column_height(column + 1) == 0).then_some(next - 1)
}
