//! Runs the engine on a dedicated thread, so that the UI thread never blocks on a search.

use std::ops::Range;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{io, thread};

use crate::analysis::{ReviewedMove, review};
use crate::engine::{Assessment, Engine, Limit, ScoredMove, Settings, StopFlag, Value, puzzle};
use crate::game::Game;
use crate::games::AnyGame;
use crate::session::Session;
use crate::thread_priority::{create_yielding_stop_flag, lower_priority};
use crate::tui::effects::Event;
use crate::tui::effects::engine::{AnalysisDepth, EngineError, EngineQuery, EngineResponse, EngineTask};

/// Bounds a deep analysis, so that an idle game does not occupy the CPU indefinitely.
const DEEP_ANALYSIS_TIMEOUT: Duration = Duration::from_secs(10);
const SHALLOW_ANALYSIS_TIMEOUT: Duration = Duration::from_millis(400);

/// The maximum ply count and search time of a principal variation with a proved win or loss, and of any other.
const DECISIVE_VARIATION_LIMIT: (usize, Duration) = (60, Duration::from_secs(3));
const DEFAULT_VARIATION_LIMIT: (usize, Duration) = (7, SHALLOW_ANALYSIS_TIMEOUT);

/// The engine thread's nice increment, which prioritizes rendering. A higher value would starve it under load.
const NICENESS: i32 = 5;

/// Executes engine queries. A new query cancels the previous one.
#[derive(Debug)]
pub struct EngineThread {
    query_sender: Sender<(EngineQuery, StopFlag)>,
    /// Cancels the latest query.
    stop_flag: StopFlag,
}

impl EngineThread {
    /// Spawns the thread, which passes each response to `send_event`. The engine is created on the first query.
    pub fn spawn(settings: Settings, send_event: impl Fn(Event) + Send + 'static) -> io::Result<EngineThread> {
        let (query_sender, query_receiver) = mpsc::channel::<(EngineQuery, StopFlag)>();
        thread::Builder::new().spawn(move || {
            lower_priority(NICENESS);
            let mut engine = None;
            for (query, stop_flag) in query_receiver.into_iter().filter(|(_, stop_flag)| !stop_flag.is_set()) {
                let send_response = |response| send_event(Event::Engine(query.id, response));
                match engine.take().map_or_else(|| Engine::new(settings), Ok) {
                    Ok(instance) => {
                        let limit = Limit { stop_flag, ..Limit::default() };
                        if let Some(response) = execute_query(&query, engine.insert(instance), &limit, &send_response) {
                            send_response(response);
                        }
                    }
                    Err(error) => send_response(EngineResponse::Failed(EngineError::Allocation(error.into()))),
                }
            }
        })?;
        Ok(EngineThread { query_sender, stop_flag: StopFlag::default() })
    }

    /// Cancels the running query, and starts `query`, if any.
    pub fn set_query(&mut self, query: Option<EngineQuery>) {
        std::mem::replace(&mut self.stop_flag, create_yielding_stop_flag()).set();
        if let Some(query) = query {
            // The thread exits early only by a panic, which terminates the process.
            _ = self.query_sender.send((query, self.stop_flag.clone()));
        }
    }
}

impl Drop for EngineThread {
    fn drop(&mut self) {
        self.stop_flag.set();
    }
}

/// Executes `query` within `outer_limit`, and returns its final response. Earlier responses go to `send_response`.
pub fn execute_query(
    query: &EngineQuery,
    engine: &mut Engine,
    outer_limit: &Limit,
    send_response: &impl Fn(EngineResponse),
) -> Option<EngineResponse> {
    let game = &*query.position.ignore_draw_rule();
    let settings = *engine.settings();
    let constrain = |limit: Limit| intersect_limits(limit, outer_limit);
    Some(match query.task {
        EngineTask::Move(level) => {
            EngineResponse::Move(engine.choose(game, level, &constrain(settings.create_move_limit()))?.mv)
        }
        EngineTask::EvaluateDrawOffer => {
            EngineResponse::DrawDecision(engine.should_accept_draw(game, &constrain(settings.create_hint_limit())))
        }
        EngineTask::Hint => EngineResponse::Hint(engine.choose_hint(game, &constrain(settings.create_hint_limit()))?),
        EngineTask::Analysis(depth) => {
            let timeout = match depth {
                AnalysisDepth::Shallow => SHALLOW_ANALYSIS_TIMEOUT,
                AnalysisDepth::Deep => DEEP_ANALYSIS_TIMEOUT.max(settings.move_time.unwrap_or_default()),
            };
            // The first report has a low search depth, and must not replace the result of the shallow analysis.
            let mut should_skip_report = depth == AnalysisDepth::Deep;
            let report = |scores: &[ScoredMove]| {
                if !std::mem::take(&mut should_skip_report) {
                    send_response(EngineResponse::MoveScores(scores.to_vec()));
                }
            };
            send_response(EngineResponse::MoveScores(engine.analyze_moves(
                game,
                &constrain(Limit::time(timeout)),
                report,
            )));
            EngineResponse::AnalysisFinished(depth)
        }
        EngineTask::PrincipalVariation(first_move) => {
            EngineResponse::PrincipalVariation(find_principal_variation(engine, game, first_move, outer_limit))
        }
        EngineTask::Puzzle(stipulation, seed) => puzzle::generate(engine, stipulation, seed, outer_limit)
            .map_or(EngineResponse::Failed(EngineError::Timeout), EngineResponse::Puzzle),
        EngineTask::Defend(remaining_move_count) => puzzle::defend(engine, game, remaining_move_count, outer_limit)
            .map_or(EngineResponse::Failed(EngineError::Timeout), EngineResponse::Defense),
        EngineTask::Review(depth, start, end) => {
            let mut moves = review_range(engine, &query.session, depth, start..end, outer_limit).unwrap_or_default();
            moves.resize(end - start, None);
            EngineResponse::Review(depth, start, moves)
        }
    })
}

/// Returns `limit` with the stop flag of `outer_limit` and the earlier of the two deadlines.
fn intersect_limits(limit: Limit, outer_limit: &Limit) -> Limit {
    let deadline = limit.deadline.into_iter().chain(outer_limit.deadline).min();
    Limit { stop_flag: outer_limit.stop_flag.clone(), deadline, ..limit }
}

/// Returns the variation that starts with `first_move`. If that is proved, it ends before the first unproved move.
fn find_principal_variation(
    engine: &mut Engine,
    game: &AnyGame,
    first_move: ScoredMove,
    outer_limit: &Limit,
) -> Vec<ScoredMove> {
    let mut next_game = game.clone();
    let mut variation = vec![first_move];
    if next_game.play(first_move.mv).is_ok() {
        let is_decisive = matches!(first_move.assessment, Assessment::Proved(Value::Win(_) | Value::Loss(_)));
        let (max_plies, timeout) = if is_decisive { DECISIVE_VARIATION_LIMIT } else { DEFAULT_VARIATION_LIMIT };
        let continuation =
            engine.best_line(&next_game, max_plies, &intersect_limits(Limit::time(timeout), outer_limit));
        variation.extend(
            continuation
                .into_iter()
                .take_while(|next| !first_move.assessment.is_proved() || next.assessment.is_proved()),
        );
    }
    variation
}

fn review_range(
    engine: &mut Engine,
    session: &Session,
    depth: AnalysisDepth,
    Range { start, end }: Range<usize>,
    outer_limit: &Limit,
) -> Option<Vec<Option<ReviewedMove>>> {
    let mut game = session.game().clone();
    let truncated_session = (end < game.ply_count()).then(|| {
        while game.ply_count() > end {
            game.undo_move();
        }
        Session::new(game)
    });
    let options = review::ReviewOptions { first_ply: start, wait_for_proofs: depth == AnalysisDepth::Deep };
    let mut review =
        review::review_game(truncated_session.as_ref().unwrap_or(session), options, engine, outer_limit, |_| {})?;
    Some(review.moves.split_off(start.min(review.moves.len())))
}
