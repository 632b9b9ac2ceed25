//! The engine's results for the displayed position: the single source of the hint, the move values and the best line.

use std::cmp::Reverse;

use crate::analysis::format_value;
use crate::engine::{Assessment, ScoredMove, Value};
use crate::game::Game;
use crate::games::{AnyGame, AnyMove};
use crate::tui::effects::engine::{AnalysisDepth, EngineResponse, EngineTask};
use crate::tui::settings::SquareNotation;
use crate::tui::widgets::formatting::format_move;

#[derive(Clone, Debug, Default)]
pub struct AnalysisState {
    pub is_visible: bool,
    pub is_hint_requested: bool,
    hint: Option<ScoredMove>,
    /// Sorted from best to worst.
    scored_moves: Vec<ScoredMove>,
    completed_depth: Option<AnalysisDepth>,
    /// The most recent principal variation.
    best_line: Vec<ScoredMove>,
    /// The scored move for which `best_line` was last computed.
    best_line_root: Option<ScoredMove>,
}

impl AnalysisState {
    /// Resets all state except `is_visible`.
    pub fn clear(&mut self) {
        *self = AnalysisState { is_visible: self.is_visible, ..AnalysisState::default() };
    }

    /// Sets the hint to `mv` without an engine query. No value is displayed for it.
    pub fn set_hint(&mut self, mv: AnyMove) {
        self.hint = Some(ScoredMove { mv, assessment: Assessment::Estimate(0) });
    }

    /// Sets the best line to `rest`, the remainder of the previous best line after its first moves were played.
    pub fn continue_line(&mut self, rest: &[ScoredMove]) {
        self.best_line = rest.to_vec();
        // A proved move of a best line is optimal, regardless of the other moves' estimates.
        self.hint = rest.first().copied().filter(|best| best.assessment.is_proved());
    }

    /// Returns the engine task whose result is required for the display, if any.
    pub fn get_foreground_task(&self, game: &AnyGame) -> Option<EngineTask> {
        if game.ignore_draw_rule().outcome().is_some() {
            None
        } else if !self.is_visible {
            (self.is_hint_requested && self.get_hint().is_none()).then_some(EngineTask::Hint)
        } else if self.completed_depth.is_none() {
            Some(EngineTask::Analysis(AnalysisDepth::Shallow))
        } else {
            // Requesting a line restarts the deep analysis, so do not request one for each change of an estimate.
            let best = *self.scored_moves.first()?;
            let is_stable = self.best_line_root.is_none() || self.is_complete() || best.assessment.is_proved();
            (is_stable && self.best_line_root != Some(best)).then_some(EngineTask::PrincipalVariation(best))
        }
    }

    /// Returns the engine task that refines the displayed results, if any.
    pub fn get_background_task(&self, game: &AnyGame) -> Option<EngineTask> {
        let is_hint_estimated = self.get_hint().is_some_and(|hint| !hint.assessment.is_proved());
        let is_required = (self.is_visible || is_hint_estimated) && game.ignore_draw_rule().outcome().is_none();
        (is_required && !self.is_complete()).then_some(EngineTask::Analysis(AnalysisDepth::Deep))
    }

    pub fn is_complete(&self) -> bool {
        self.completed_depth == Some(AnalysisDepth::Deep) || self.is_solved()
    }

    fn is_solved(&self) -> bool {
        !self.scored_moves.is_empty() && self.scored_moves.iter().all(|scored| scored.assessment.is_proved())
    }

    pub fn handle_response(&mut self, response: EngineResponse) {
        match response {
            EngineResponse::Hint(hint) => self.hint = Some(hint),
            EngineResponse::MoveScores(scored_moves) => self.merge_scored_moves(scored_moves),
            EngineResponse::AnalysisFinished(depth) => self.completed_depth = Some(depth),
            EngineResponse::PrincipalVariation(line) => {
                self.best_line_root = line.first().copied();
                self.best_line = line;
            }
            EngineResponse::Failed(_) => *self = AnalysisState::default(),
            _ => {}
        }
    }

    /// Merges `scored_moves`. An estimate never replaces a proved value, and the previous best move wins ties.
    fn merge_scored_moves(&mut self, mut scored_moves: Vec<ScoredMove>) {
        let proved_best = self.hint.filter(|hint| hint.assessment.is_proved());
        let proved =
            self.scored_moves.iter().filter(|scored| scored.assessment.is_proved()).copied().chain(proved_best);
        for proved_move in proved {
            match scored_moves.iter_mut().find(|scored| scored.mv == proved_move.mv) {
                Some(scored) => *scored = proved_move,
                None => scored_moves.push(proved_move),
            }
        }
        let previous_best = self.best_line.first().or(self.hint.as_ref()).map(|scored| scored.mv);
        scored_moves.sort_by_key(|scored| {
            Reverse((Some(*scored) == proved_best, scored.assessment.to_score(), Some(scored.mv) == previous_best))
        });
        self.scored_moves = scored_moves;
    }

    /// Returns the hint, if one was requested. While the analysis is visible, this is its best move.
    pub fn get_hint(&self) -> Option<ScoredMove> {
        let best = self.scored_moves.first().copied();
        let is_conclusive =
            self.is_solved() || best.is_some_and(|best| matches!(best.assessment, Assessment::Proved(Value::Win(_))));
        match self.hint {
            _ if !self.is_hint_requested => None,
            Some(hint) if !self.is_visible && !is_conclusive => {
                let proved =
                    self.scored_moves.iter().find(|scored| scored.mv == hint.mv && scored.assessment.is_proved());
                Some(proved.copied().unwrap_or(hint))
            }
            _ => best,
        }
    }

    pub fn format_hint(&self, notation: SquareNotation) -> Option<String> {
        self.is_hint_requested.then(|| match self.get_hint() {
            Some(ScoredMove { mv, assessment }) if assessment.is_proved() => {
                format!("Hint: {} ({})", format_move(mv, notation), format_value(assessment))
            }
            Some(hint) => format!("Hint: {}", format_move(hint.mv, notation)),
            None => "Looking for the best move…".to_owned(),
        })
    }

    pub fn scored_moves(&self) -> &[ScoredMove] {
        &self.scored_moves
    }

    /// Returns the principal variation, which always starts with the best scored move.
    pub fn get_best_line(&self) -> &[ScoredMove] {
        match self.scored_moves.first() {
            Some(best) if self.best_line.first().is_none_or(|first| first.mv != best.mv) => std::slice::from_ref(best),
            _ => &self.best_line,
        }
    }
}
