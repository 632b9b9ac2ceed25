//! The panel that displays each move's value, the best line and a legend.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Rect};
use ratatui_core::text::{Line, Span};

use super::analysis::AnalysisState;
use crate::analysis::{format_brief_value, format_value};
use crate::engine::ScoredMove;
use crate::game::Game;
use crate::games::{AnyGame, AnyMove};
use crate::tui::settings::SquareNotation;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::formatting::{format_move, get_value_color};
use crate::tui::widgets::geometry::get_row;
use crate::tui::widgets::scene::Scene;
use crate::tui::widgets::text::{elide_middle, measure_width};
use crate::tui::widgets::theme::Color;

/// Each entry is a symbol, its color and its meaning.
const LEGEND: [(&str, Color, &str); 4] = [
    ("W3", Color::Success, "wins in 3"),
    ("L3", Color::Danger, "loses"),
    ("=", Color::Plain, "draw"),
    ("+0.5", Color::Faint, "estimate"),
];

const LEGEND_GAP: &str = "  ";

const BEST_LINE_LABEL: &str = "Best ";

/// Maximum number of value rows included in the preferred height.
const MAX_VALUE_ROW_COUNT: usize = 12;

/// The action of a click on the panel.
#[derive(Clone, Copy, Debug)]
pub enum AnalysisAction {
    Play(AnyMove),
    /// Plays this number of moves of the best line.
    FollowLine(usize),
}

pub struct AnalysisPanel<'a> {
    pub analysis: &'a AnalysisState,
    pub game: &'a AnyGame,
    pub notation: SquareNotation,
}

impl AnalysisPanel<'_> {
    /// The height of the frame, one value and the best line.
    pub const MIN_HEIGHT: u16 = 4;

    /// Returns the preferred height including the frame, or 0 if the analysis is hidden.
    pub fn compute_height(&self) -> u16 {
        if self.analysis.is_visible {
            Self::MIN_HEIGHT + 1 + self.analysis.scored_moves().len().clamp(1, MAX_VALUE_ROW_COUNT) as u16
        } else {
            0
        }
    }

    pub fn draw(&self, scene: &mut Scene<AnalysisAction>, area: Rect) {
        if area.height < Self::MIN_HEIGHT {
            return;
        }
        let game = self.game;
        let values = self.analysis.scored_moves();
        let has_moves = game.ignore_draw_rule().outcome().is_none();
        let ellipsis = if has_moves && !self.analysis.is_complete() { "…" } else { "" };
        let inner_area =
            scene.draw_frame(area, &format!("Analysis for {}{ellipsis}", game.side_name(game.turn())), Color::Accent);
        if values.is_empty() {
            scene.draw_colored_text(
                inner_area,
                if has_moves { "Working…" } else { "No moves are left." },
                Color::Faint,
            );
            return;
        }
        // The best line uses 2 rows if a row is unused, or if the values require 2 columns regardless.
        let spare_height = i64::from(inner_area.height) - values.len() as i64 - 2;
        let line_height = if spare_height > 0 || spare_height < 0 && inner_area.height > 5 { 2 } else { 1 };
        let legend_height = u16::from(inner_area.height > 2);
        let [list, line, legend] =
            Layout::vertical([Fill(1), Length(line_height), Length(legend_height)]).areas(inner_area);
        self.draw_values(scene, list);
        self.draw_best_line(scene, line);
        draw_legend(scene, Rect { height: legend.height + 1, ..legend });
    }

    fn draw_values(&self, scene: &mut Scene<AnalysisAction>, area: Rect) {
        let values = self.analysis.scored_moves();
        // If the values overflow one column, use 2 columns with brief values, provided that every move name fits.
        let can_fit_half = |scored: &ScoredMove| {
            measure_width(&format_move(scored.mv, self.notation)) + 5 <= area.width.saturating_sub(2) / 2
        };
        let has_two_columns =
            values.len() > area.height.into() && values.iter().take(2 * MAX_VALUE_ROW_COUNT).all(can_fit_half);
        let mut rects: Vec<_> = if has_two_columns {
            let [left, right] = Layout::horizontal([Fill(1), Fill(1)]).spacing(2).areas(area);
            left.rows().take(values.len().div_ceil(2)).chain(right.rows()).collect()
        } else {
            area.rows().collect()
        };
        if (2..values.len()).contains(&rects.len())
            && let Some(last) = rects.pop()
        {
            scene.draw_colored_text(last, format!("+{} more", values.len() - rects.len()), Color::Faint);
        }
        let names: Vec<_> =
            values.iter().take(rects.len()).map(|scored| format_move(scored.mv, self.notation)).collect();
        let max_name_width = names.iter().map(String::len).max().unwrap_or(0);
        for ((rect, name), &ScoredMove { mv, assessment }) in rects.into_iter().zip(names).zip(values) {
            let value = if has_two_columns { format_brief_value(assessment) } else { format_value(assessment) };
            let value = scene.create_span(value, get_value_color(assessment));
            let width = max_name_width.min(usize::from(rect.width).saturating_sub(value.width() + 1));
            scene.draw_text(rect, Line::from_iter([format!("{:width$} ", elide_middle(name, width)).into(), value]));
            scene.add_target(rect, AnalysisAction::Play(mv));
        }
    }

    fn draw_best_line(&self, scene: &mut Scene<AnalysisAction>, area: Rect) {
        scene.draw_colored_text(area, BEST_LINE_LABEL, Color::Faint);
        let (mut x, mut y) = (measure_width(BEST_LINE_LABEL), 0);
        for (move_count, &ScoredMove { mv, .. }) in (1..).zip(self.analysis.get_best_line()) {
            let text = format_move(mv, self.notation);
            let width = measure_width(&text);
            if move_count > 1 && x + width > area.width {
                if y + 1 == area.height {
                    let rect = Rect { x: area.x + x - 1, width: 1, ..get_row(area, y) }.intersection(area);
                    scene.draw_colored_text(rect, "…", Color::Faint);
                    break;
                }
                (x, y) = (0, y + 1);
            }
            let rect = Rect { x: area.x + x, width, ..get_row(area, y) }.intersection(area);
            scene.draw_colored_text(rect, text, Color::Accent);
            scene.add_target(rect, AnalysisAction::FollowLine(move_count));
            x += width + 1;
        }
    }
}

/// Draws the legend entries that fit in `area`, whose last row is the frame's bottom border.
fn draw_legend(canvas: &mut Canvas, area: Rect) {
    let mut entries = LEGEND.into_iter().peekable();
    for rect in area.rows() {
        if entries.peek().is_none() {
            break;
        }
        let mut line = Line::default();
        while let Some(&(symbol, color, meaning)) = entries.peek() {
            let gap = if line.spans.is_empty() { " " } else { LEGEND_GAP };
            let entry = [
                gap.into(),
                canvas.create_span(symbol, color),
                canvas.create_span(format!(" {meaning}"), Color::Faint),
            ];
            if line.width() + entry.iter().map(Span::width).sum::<usize>() > usize::from(rect.width) + 1 {
                break;
            }
            line.extend(entry);
            entries.next();
        }
        // Leading and trailing spaces separate the text from the border.
        line.push_span(" ");
        canvas.draw_text(Rect { x: rect.x - 1, width: rect.width + 2, ..rect }, line);
    }
}
