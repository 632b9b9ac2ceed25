//! The incremental engine review of the main line.
//!
//! Moves are reviewed in small batches from the end backward, so that analysis of the current position can run between
//! batches without discarding results. If the solver can prove every position of the game, a second pass waits for the
//! proofs, so that the first pass can finish within seconds.

use std::collections::HashMap;

use crate::analysis::review::is_always_proved;
use crate::analysis::{ReviewedMove, Verdict};
use crate::engine::Assessment;
use crate::game::{Game, Side};
use crate::games::AnyMove;
use crate::session::{NodeId, Session, Study};
use crate::tui::effects::engine::{AnalysisDepth, EngineResponse, EngineTask};
use crate::tui::widgets::formatting::get_verdict_mark;
use crate::tui::widgets::graph::Bar;

/// The minimum size of a first-pass batch. Longer games use larger batches, about [`MAX_BATCH_COUNT`] in total.
const MIN_BATCH_PLIES: usize = 5;
const MAX_BATCH_COUNT: usize = 16;

/// The estimate at which a bar fills three quarters of the graph's height.
const GRAPH_SCORE_SCALE: f32 = 150.0;

/// The review contains no mistake.
#[derive(Debug, thiserror::Error)]
pub enum NoMistakeError {
    #[error("no mistake has been found yet. The review is {percent}% done")]
    InProgress { percent: usize },
    #[error("the review found no mistake")]
    Complete,
}

pub struct IncrementalReview {
    has_engine: bool,
    has_second_pass: bool,
    /// The nodes of the main line, excluding the root.
    main_line: Vec<NodeId>,
    /// Incremented whenever `main_line` changes.
    revision: u64,
    /// The result for each node, with the depth of the pass that produced it. `None` if the engine timed out.
    verdicts: HashMap<NodeId, (AnalysisDepth, Option<ReviewedMove>)>,
    /// The number of leading plies that the first pass has not yet reviewed.
    unreviewed_ply_count: usize,
    bars: Vec<Bar>,
}

impl IncrementalReview {
    pub fn new(session: &Session, has_engine: bool) -> IncrementalReview {
        let mut review = IncrementalReview {
            has_engine,
            has_second_pass: is_always_proved(session.game().kind()),
            main_line: Vec::new(),
            revision: 0,
            verdicts: HashMap::new(),
            unreviewed_ply_count: 0,
            bars: Vec::new(),
        };
        review.sync_main_line(session);
        review
    }

    /// Updates `main_line` from `session`, retaining the existing verdicts.
    pub fn sync_main_line(&mut self, session: &Session) {
        if self.main_line.last().copied().unwrap_or(NodeId::ROOT) != session.end_node() {
            self.main_line =
                session.tree().ancestors(session.end_node()).filter(|&node| node != NodeId::ROOT).collect();
            self.main_line.reverse();
            self.revision += 1;
            self.update_progress_and_bars();
        }
    }

    /// Discards all verdicts, because `session` has been replaced and its node ids may denote other moves.
    pub fn reset(&mut self, session: &Session) {
        *self = IncrementalReview { revision: self.revision + 1, ..IncrementalReview::new(session, self.has_engine) };
    }

    fn update_progress_and_bars(&mut self) {
        self.unreviewed_ply_count =
            self.main_line.iter().rposition(|node| !self.verdicts.contains_key(node)).map_or(0, |index| index + 1);
        self.bars =
            self.main_line.iter().map(|&node| self.get_reviewed_move(node).map_or(Bar::default(), build_bar)).collect();
    }

    /// Returns the next task of the pass at `depth` and the current revision, or `None` if that pass is complete.
    pub fn get_next_task(&self, depth: AnalysisDepth) -> Option<(EngineTask, u64)> {
        if !self.has_engine || depth == AnalysisDepth::Deep && !self.has_second_pass {
            return None;
        }
        let needs_review = |node: &NodeId| match self.verdicts.get(node) {
            Some((pass_depth, verdict)) => *pass_depth < depth && !verdict.is_some_and(|verdict| verdict.is_certain()),
            None => true,
        };
        let end = self.main_line.iter().rposition(needs_review)? + 1;
        let batch_size =
            if depth == AnalysisDepth::Deep { 1 } else { MIN_BATCH_PLIES.max(self.main_line.len() / MAX_BATCH_COUNT) };
        let start =
            end - self.main_line[..end].iter().rev().take(batch_size).take_while(|node| needs_review(node)).count();
        Some((EngineTask::Review(depth, start, end), self.revision))
    }

    pub fn handle_engine_response(&mut self, response: &EngineResponse) {
        match response {
            EngineResponse::Review(depth, start, moves) => {
                for (&node, verdict) in self.main_line.iter().skip(*start).zip(moves) {
                    self.verdicts.insert(node, (*depth, verdict.or(self.get_reviewed_move(node).copied())));
                }
                self.update_progress_and_bars();
            }
            EngineResponse::Failed(_) => self.has_engine = false,
            _ => {}
        }
    }

    pub fn get_reviewed_move(&self, node: NodeId) -> Option<&ReviewedMove> {
        self.verdicts.get(&node)?.1.as_ref()
    }

    /// Returns the best move if the move at `node` has a verdict worse than [`Verdict::Good`].
    pub fn get_better_move(&self, node: NodeId) -> Option<AnyMove> {
        let reviewed = self.get_reviewed_move(node)?;
        (reviewed.compute_verdict() > Verdict::Good).then_some(reviewed.best.mv)
    }

    /// Returns the progress of the first pass, or `None` if it is complete or there is no engine.
    pub fn compute_progress_percent(&self) -> Option<usize> {
        (self.has_engine && self.unreviewed_ply_count > 0)
            .then(|| 100 - (100 * self.unreviewed_ply_count).div_ceil(self.main_line.len()))
    }

    pub fn main_line(&self) -> &[NodeId] {
        &self.main_line
    }

    /// Returns the first side's evaluation after each ply, or an empty slice if there is no engine.
    pub fn bars(&self) -> &[Bar] {
        if self.has_engine { &self.bars } else { &[] }
    }

    /// Returns the first mistake after the current position of `study`, wrapping around.
    ///
    /// # Errors
    /// Returns [`NoMistakeError`] if no reviewed move is a mistake.
    pub fn find_next_mistake(&self, study: &Study) -> Result<NodeId, NoMistakeError> {
        let plies = (0..=study.position().ply_count()).rev();
        let is_on_main_line = |&(ply, node): &(usize, NodeId)| ply == 0 || self.main_line.get(ply - 1) == Some(&node);
        let ply =
            plies.zip(study.session().tree().ancestors(study.node())).find(is_on_main_line).map_or(0, |(ply, _)| ply);
        let (earlier, later) = self.main_line.split_at(ply);
        let mistake = later.iter().chain(earlier).copied().find(|&node| self.get_better_move(node).is_some());
        mistake.ok_or_else(|| match self.compute_progress_percent() {
            Some(percent) => NoMistakeError::InProgress { percent },
            None => NoMistakeError::Complete,
        })
    }
}

fn build_bar(reviewed: &ReviewedMove) -> Bar {
    let advantage = match reviewed.played.assessment {
        Assessment::Proved(value) => value.to_score().signum() as f32,
        Assessment::Estimate(score) => score as f32 / (score.abs() as f32 + GRAPH_SCORE_SCALE),
    };
    let advantage = if reviewed.side == Side::First { advantage } else { -advantage };
    let highlight_color = get_verdict_mark(reviewed.compute_verdict()).map(|(_, color)| color);
    Bar { height: Some((1.0 + advantage) / 2.0), highlight_color }
}
