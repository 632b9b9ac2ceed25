//! Engine review of every move of a game.

use std::time::{Duration, Instant};

use super::verdict::{ReviewedMove, Verdict};
use crate::board::Rules;
use crate::engine::{self, Assessment, Engine, Limit, ScoredMove, Value};
use crate::game::{Game, Outcome};
use crate::games::{AnyGame, GameKind};
use crate::session::Session;

/// Default search time per move. It leaves a margin below the documented 250 ms.
const DEFAULT_TIME_PER_MOVE: Duration = Duration::from_millis(225);

/// Default total search time. It reduces the time per move in a long game.
const DEFAULT_TIME_PER_GAME: Duration = Duration::from_secs(40);

/// Maximum board size at which every position is solved within seconds.
const MAX_ALWAYS_PROVED_SIZE: u32 = 6;

/// The result of reviewing a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    /// The reviewed moves, indexed by ply. Leading entries are `None` if they were skipped or the review timed out.
    pub moves: Vec<Option<ReviewedMove>>,
    /// The index of the loser's last blunder or, if there is none, of the loser's last mistake.
    pub losing_move_index: Option<usize>,
}

/// The options of [`review_game`].
#[derive(Clone, Copy, Debug)]
pub struct ReviewOptions {
    /// The index of the first move to review.
    pub first_ply: usize,
    /// Whether to wait for a proof of each position in a game for which [`is_always_proved`] is true.
    pub wait_for_proofs: bool,
}

/// Returns whether a review of `kind` waits for a proof of each position when no move time or deadline is set.
pub fn is_always_proved(kind: GameKind) -> bool {
    matches!(kind, GameKind::Four(Rules::Super(size)) if size.get() <= MAX_ALWAYS_PROVED_SIZE)
}

/// Reviews the moves of `session`, calling `on_progress` with the reviewed move count. Returns `None` if stopped.
///
/// If `limit` has a deadline, the remaining time is divided equally among the positions.
pub fn review_game(
    session: &Session,
    ReviewOptions { first_ply, wait_for_proofs }: ReviewOptions,
    engine: &mut Engine,
    limit: &Limit,
    mut on_progress: impl FnMut(usize),
) -> Option<Review> {
    let mut game = session.game().clone();
    let position_count = game.ply_count() as u32 + 1;
    let default_move_time = DEFAULT_TIME_PER_MOVE.min(DEFAULT_TIME_PER_GAME / position_count);
    let mut move_time = engine.settings().move_time.unwrap_or(default_move_time);
    if let Some(deadline) = limit.deadline {
        let search_count = game.ply_count().saturating_sub(first_ply) as u32 + 1;
        move_time = move_time.min(deadline.saturating_duration_since(Instant::now()) / search_count);
    }
    // With thousands of checkers, the shallowest search exceeds `move_time`, so the total time is limited too.
    let total_limit = Limit::time((move_time * position_count).max(DEFAULT_TIME_PER_GAME) / 2 * 3);
    let has_time_limit = engine.settings().move_time.is_some() || limit.deadline.is_some();
    let should_prove = wait_for_proofs && is_always_proved(game.kind()) && !has_time_limit;
    let mut find_best_move = |game: &AnyGame| {
        let game = game.ignore_draw_rule();
        let mut search = |budget| engine.choose_hint(&game, &Limit { stop_flag: limit.stop_flag.clone(), ..budget });
        let best = search(Limit::time(move_time))?;
        if should_prove && !best.assessment.is_proved() { search(total_limit.clone()) } else { Some(best) }
    };

    let mut next_assessment = match engine::get_terminal_value(&game).filter(|_| session.conclusion().is_none()) {
        Some(value) => Assessment::Proved(value),
        None => find_best_move(&game)?.assessment,
    };
    let loser = match (session.outcome(), next_assessment) {
        (Some(Outcome::Win(winner)), _) => Some(!winner),
        (None, Assessment::Proved(Value::Win(_))) => Some(!game.turn()),
        (None, Assessment::Proved(Value::Loss(_))) => Some(game.turn()),
        _ => None,
    };
    // Reviewing in reverse lets earlier positions reuse the transposition table entries of later ones.
    let mut moves = Vec::with_capacity(game.ply_count());
    while !total_limit.is_reached()
        && game.ply_count() > first_ply
        && let Some(mv) = game.undo_move()
    {
        let mut played = ScoredMove { mv, assessment: next_assessment.to_parent_assessment() };
        let best = find_best_move(&game).filter(|_| !limit.stop_flag.is_set())?;
        let played_score = played.assessment.to_score();
        next_assessment = best.assessment;
        if best.mv == mv && best.assessment.is_proved() {
            played = best;
        } else if !best.assessment.is_proved() && (best.mv == mv || played_score > best.assessment.to_score()) {
            // The played move was searched one ply deeper, so its score is the better estimate.
            next_assessment = Assessment::from_search_score(played_score);
        }
        moves.push(Some(ReviewedMove { side: game.turn(), played, best }));
        on_progress(moves.len());
    }
    moves.resize(session.game().ply_count(), None);
    moves.reverse();

    let is_loser_move = |reviewed: &ReviewedMove| Some(reviewed.side) == loser;
    let verdicts =
        moves.iter().map(|reviewed| reviewed.filter(is_loser_move).as_ref().map(ReviewedMove::compute_verdict));
    let find_last = |expected| verdicts.clone().rposition(|verdict| verdict == Some(expected));
    let losing_move_index = find_last(Verdict::Blunder).or_else(|| find_last(Verdict::Mistake));
    Some(Review { moves, losing_move_index })
}
