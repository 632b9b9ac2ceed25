//! The engine's state and queries.

use std::num::NonZero;

use rand::SeedableRng;
use rand::rngs::StdRng;

use super::any_selector::{AnySelector, with_selector};
use super::memory::{AllocationError, EngineTables};
use super::settings::Settings;
use crate::board::Rules;
use crate::engine::algorithms::level::Level;
use crate::engine::algorithms::search::root::AlphaBetaSearch;
use crate::engine::algorithms::selection::{MoveSelector, SearchResources};
use crate::engine::checkers::position::CheckersPosition;
use crate::engine::checkers::solver::CheckersSolverState;
use crate::engine::classic::cache::Cache;
use crate::engine::classic::position::Classic;
use crate::engine::classic::solver::ClassicSolver;
use crate::engine::four::prover::Prover;
use crate::engine::primitives::limit::{Limit, LimitResult};
use crate::engine::primitives::position::Position;
use crate::engine::primitives::table::ExactTable;
use crate::engine::primitives::value::{Assessment, ScoredMove, Value, WinDrawLoss};
use crate::engine::{classic, four};
use crate::game::{Game, Outcome};
use crate::games::{AnyGame, AnyMove, GameKind};

/// The minimum estimated advantage of the offering player at which the engine accepts a draw.
const DRAW_ACCEPTANCE_MARGIN: i32 = 50;

/// The percentage of the remaining time for each move of a principal variation.
const LINE_MOVE_PERCENT: u32 = 50;

/// Selects moves and solves positions in every game. Proved results are cached between queries.
pub struct Engine {
    settings: Settings,
    resources: SearchResources,
    exact_table_bytes: usize,
    exact_table: ExactTable,
    /// The game to which the entries of `exact_table` belong.
    exact_table_kind: Option<GameKind>,
    classic_cache: Cache,
    checkers_state: CheckersSolverState,
}

impl Engine {
    /// Creates an engine. It reserves address space for its tables, whose pages are committed on first use.
    ///
    /// # Errors
    /// Returns [`AllocationError`] if `settings.memory_bytes` (or the minimum size, for `None`) cannot be reserved.
    pub fn new(settings: Settings) -> Result<Engine, AllocationError> {
        let EngineTables { search_table, exact_table, exact_table_bytes } =
            EngineTables::try_new(settings.memory_bytes)?;
        let thread_count = settings.thread_count.or_else(|| std::thread::available_parallelism().ok());
        let resources = SearchResources {
            table: search_table,
            rng: StdRng::seed_from_u64(settings.seed.unwrap_or_else(rand::random)),
            thread_count: thread_count.map_or(1, NonZero::get),
        };
        Ok(Engine {
            settings,
            resources,
            exact_table_bytes,
            exact_table,
            exact_table_kind: None,
            classic_cache: Cache::default(),
            checkers_state: CheckersSolverState::new(exact_table_bytes),
        })
    }

    /// Returns the settings that were passed to [`Engine::new`].
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Returns the move that `level` selects in `game` within `limit`, or `None` if there is no legal move.
    pub fn choose(&mut self, game: &AnyGame, level: Level, limit: &Limit) -> Option<ScoredMove> {
        with_selector!(self.create_selector(game)?, selector => selector.choose_move(level, limit))
    }

    /// Returns the best move in `game`, if any. It uses a fixed seed, so it does not affect a seeded game's moves.
    pub fn choose_hint(&mut self, game: &AnyGame, limit: &Limit) -> Option<ScoredMove> {
        with_selector!(self.create_selector(game)?, selector => selector.choose_hint(limit))
    }

    /// Returns the principal variation of `game`: up to `max_plies` moves, each assessed for the player who makes it.
    ///
    /// The variation stops at the end of the game, at a claimable draw, or when `limit` is reached. Each move uses half
    /// of the remaining time, so later moves are less reliable unless they are proved.
    pub fn best_line(&mut self, game: &AnyGame, max_plies: usize, limit: &Limit) -> Vec<ScoredMove> {
        let mut game = game.clone();
        let mut line = Vec::new();
        while line.len() < max_plies
            && let Some(scored_move) = self.choose_hint(&game, &limit.scale_to_percent(LINE_MOVE_PERCENT))
            && game.play(scored_move.mv).is_ok()
        {
            line.push(scored_move);
            if limit.is_reached() || game.can_claim_draw() {
                break;
            }
        }
        line
    }

    /// Returns whether the engine accepts a draw offer from the player to move in `game`. It accepts if it proves that
    /// it cannot win, or estimates that it has a disadvantage.
    pub fn should_accept_draw(&mut self, game: &AnyGame, limit: &Limit) -> bool {
        match self.choose_hint(game, limit).map(|scored_move| scored_move.assessment) {
            Some(Assessment::Proved(value)) => value >= Value::Draw,
            Some(Assessment::Estimate(score)) => score >= DRAW_ACCEPTANCE_MARGIN,
            None => true,
        }
    }

    /// Returns the exact value of `game` for the player to move, or `None` if it is not proved within `limit`.
    pub fn solve(&mut self, game: &AnyGame, limit: &Limit) -> Option<Value> {
        let Some(mut any_selector) = self.create_selector(game) else { return get_terminal_value(game) };
        with_selector!(any_selector, selector => selector.solver.solve(&selector.root, limit).ok())
    }

    /// Returns the outcome of `game` without its distance, or `None` if it is not proved within `limit`.
    pub fn solve_weakly(&mut self, game: &AnyGame, limit: &Limit) -> Option<WinDrawLoss> {
        let Some(mut any_selector) = self.create_selector(game) else {
            return get_terminal_value(game).map(WinDrawLoss::from);
        };
        with_selector!(any_selector, selector => match selector.root.find_immediate_value() {
            Some(value) => Some(value.into()),
            None => selector.solver.solve_weakly(&selector.root, limit).ok(),
        })
    }

    /// Solves a packed classic `position`, which avoids the cost of constructing an [`AnyGame`].
    #[doc(hidden)]
    pub fn solve_classic(&mut self, position: Classic, limit: &Limit) -> Option<Value> {
        self.create_classic_selector(position).solver.solve(&position, limit).ok()
    }

    /// Returns each move of `game` with its exact value, or with `None` if that is not proved within `limit`. On a very
    /// wide board, a listed column also represents the empty columns between it and the next listed one.
    pub fn solve_each_move(&mut self, game: &AnyGame, limit: &Limit) -> Vec<(AnyMove, Option<Value>)> {
        let Some(mut any_selector) = self.create_selector(game) else { return Vec::new() };
        with_selector!(any_selector, selector => selector.solve_each_move(limit))
    }

    /// Assesses the relevant moves of `game` within `limit`. `on_update` receives the full list after each refinement.
    pub fn analyze_moves(
        &mut self,
        game: &AnyGame,
        limit: &Limit,
        mut on_update: impl FnMut(&[ScoredMove]),
    ) -> Vec<ScoredMove> {
        let Some(mut any_selector) = self.create_selector(game) else { return Vec::new() };
        with_selector!(any_selector, selector => selector.assess_each_move(limit, &mut on_update))
    }

    /// Returns whether `game` is unfinished and its exact value is greater than `value`.
    pub(super) fn is_value_greater(&mut self, game: &AnyGame, value: Value, limit: &Limit) -> LimitResult<bool> {
        let Some(mut any_selector) = self.create_selector(game) else { return Ok(false) };
        with_selector!(any_selector, selector => selector.solver.is_value_greater(&selector.root, value, limit))
    }

    fn create_classic_selector(&mut self, root: Classic) -> MoveSelector<'_, Classic> {
        self.select_game_kind(GameKind::Four(Rules::Classic));
        let mut solver = ClassicSolver::new(&self.exact_table, &mut self.classic_cache);
        solver.thread_count = self.resources.thread_count;
        solver.book = self.settings.is_book_enabled.then(classic::book::ClassicBook::get_built_in);
        let search = Box::new(AlphaBetaSearch { root, history_keys: Vec::new() });
        MoveSelector::new(root, search, Box::new(solver), &mut self.resources)
    }

    /// Clears the exact table if its entries belong to a game other than `kind`.
    fn select_game_kind(&mut self, kind: GameKind) {
        if self.exact_table_kind.replace(kind).is_some_and(|previous_kind| previous_kind != kind) {
            self.exact_table.clear();
        }
    }

    /// Creates the selector with the position type and the solver for `game`. Returns `None` if the game is over.
    fn create_selector(&mut self, game: &AnyGame) -> Option<AnySelector<'_>> {
        if let AnyGame::Four(game) = game
            && let Some(root) = Classic::new(game.board(), game.turn())
        {
            return (!root.is_over()).then(|| AnySelector::Classic(self.create_classic_selector(root)));
        }
        self.select_game_kind(game.kind());
        let resources = &mut self.resources;
        match game {
            _ if game.outcome().is_some() => None,
            AnyGame::Checkers(game) => {
                let (search, solver) = self.checkers_state.create_search_and_solver(game);
                let mut selector = MoveSelector::new(search.root, Box::new(search), Box::new(solver), resources);
                selector.adjust_noise = CheckersPosition::adjust_noise;
                Some(AnySelector::Checkers(selector))
            }
            AnyGame::Four(game) => {
                let mut prover = Prover::new(&self.exact_table);
                prover.thread_count = resources.thread_count;
                prover.book =
                    four::book::FourBook::find_built_in(game.board().rules()).filter(|_| self.settings.is_book_enabled);
                Some(AnySelector::from_four(game, prover, self.exact_table_bytes, resources))
            }
        }
    }
}

/// Returns the value of `game` for the player who would move next, or `None` if the game is not over.
pub fn get_terminal_value(game: &AnyGame) -> Option<Value> {
    game.outcome().map(|outcome| if outcome == Outcome::Draw { Value::Draw } else { Value::Loss(0) })
}
