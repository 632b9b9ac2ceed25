//! `review`: a verdict on each move of a saved game.

use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use indicatif::ProgressBar;

use super::console::Console;
use super::options::EngineOptions;
use crate::analysis::review::{self, ReviewOptions};
use crate::engine::{Engine, Limit};
use crate::game::Game;
use crate::record;

#[derive(Debug, Args)]
pub struct ReviewArgs {
    /// A saved game
    file: PathBuf,
    /// Which game of a collection, counted from 1
    #[arg(long, value_name = "N")]
    game: Option<NonZero<usize>>,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn print_review(arguments: &ReviewArgs, console: &mut Console) -> anyhow::Result<()> {
    let (session, _) = record::load(&arguments.file, arguments.game)?;
    let game = session.game();
    let mut engine = Engine::new(arguments.engine.to_settings())?;
    let progress_bar = ProgressBar::new(game.ply_count() as u64);
    let update_progress = |ply_count| progress_bar.set_position(ply_count as u64);
    let options = ReviewOptions { first_ply: 0, wait_for_proofs: true };
    let game_review = review::review_game(&session, options, &mut engine, &Limit::default(), update_progress);
    drop(progress_bar);
    let Some(game_review) = game_review else { return Ok(()) };

    let number_width = game.ply_count().to_string().len();
    let move_width = game.iter_moves().map(|mv| mv.to_string().len()).max().unwrap_or(0);
    let name_width = game.side_name(game.turn()).len().max(game.side_name(!game.turn()).len());
    for ((number, mv), move_review) in (1..).zip(game.iter_moves()).zip(&game_review.moves) {
        let side = if (game.ply_count() - number) % 2 == 0 { !game.turn() } else { game.turn() };
        let side_name = game.side_name(side);
        write!(console, "{number:>number_width$}. {side_name:name_width$} {:move_width$}  ", mv.to_string())?;
        let Some(move_review) = move_review else {
            writeln!(console, "not judged in time")?;
            continue;
        };
        writeln!(console, "{:7}  {}", move_review.compute_verdict(), move_review.format_explanation())?;
    }
    if let Some(sentence) = game_review.format_losing_move(game) {
        writeln!(console, "{sentence}")?;
    }
    let ending = session.outcome().map_or("The game is not over.".into(), |outcome| game.format_outcome(outcome));
    Ok(writeln!(console, "{ending}")?)
}
