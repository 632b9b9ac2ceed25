//! The move list, with one move of each side per row. A variation is indented below the move that it replaces.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Rect};
use ratatui_core::style::Stylize;

use crate::analysis::Verdict;
use crate::game::{Game, Side};
use crate::session::{MovetextToken, NodeId, Session};
use crate::tui::settings::SquareNotation;
use crate::tui::widgets::formatting::{format_move, format_move_with_side, get_verdict_mark};
use crate::tui::widgets::scene::Scene;
use crate::tui::widgets::text::elide_middle;
use crate::tui::widgets::theme::Color;

const MAX_INDENT_WIDTH: usize = 4;

/// Appended to a move that has a comment.
const COMMENT_MARK: &str = "*";

struct MoveRow {
    /// Variation nesting depth; 0 for the main line.
    depth: usize,
    is_variation_start: bool,
    move_number: usize,
    /// Indexed by side.
    moves: [Option<NodeId>; 2],
}

#[derive(Default)]
pub struct MoveList {
    rows: Vec<MoveRow>,
    current_row_index: usize,
    /// Rows scrolled backward from the current row; negative if scrolled forward.
    scroll_offset: isize,
}

pub struct MoveListOptions<'a> {
    pub session: &'a Session,
    pub highlighted_node: Option<NodeId>,
    pub get_verdict: &'a dyn Fn(NodeId) -> Option<Verdict>,
    pub notation: SquareNotation,
}

impl MoveList {
    /// Creates the move list of `session`, scrolled to `current_node`.
    pub fn new(session: &Session, current_node: NodeId) -> MoveList {
        let mut list = MoveList::default();
        let mut depth = 0;
        let mut is_variation_start = false;
        let mut is_row_open = false;
        for token in session.iter_movetext() {
            match token {
                MovetextToken::OpenVariation => {
                    depth += 1;
                    is_variation_start = true;
                    is_row_open = false;
                }
                MovetextToken::CloseVariation => {
                    depth -= 1;
                    is_row_open = false;
                }
                MovetextToken::Move { node, ply, .. } => {
                    let (move_number, side) = session.game().compute_move_number(ply);
                    if !is_row_open {
                        list.rows.push(MoveRow { depth, is_variation_start, move_number, moves: [None; 2] });
                    }
                    let index = list.rows.len() - 1;
                    list.rows[index].moves[side.index()] = Some(node);
                    if node == current_node {
                        list.current_row_index = index;
                    }
                    is_variation_start = false;
                    is_row_open = side == Side::First;
                }
            }
        }
        list
    }

    pub fn scroll_back(&mut self, row_count: isize) {
        let current = self.current_row_index as isize;
        self.scroll_offset = (self.scroll_offset + row_count).clamp(current - self.rows.len() as isize, current);
    }

    /// Draws the list in a frame with `title`. Each move's click action is its node.
    pub fn draw(&self, scene: &mut Scene<NodeId>, area: Rect, title: &str, options: &MoveListOptions) {
        let inner_area = scene.draw_frame(area, title, Color::Faint);
        let height = usize::from(inner_area.height);
        let centered_top = self.current_row_index.saturating_sub(height.saturating_sub(1) / 2);
        let max_top = self.rows.len().saturating_sub(height);
        let top = centered_top.min(max_top).saturating_add_signed(-self.scroll_offset).min(max_top);
        let digit_count = self.rows.last().map_or(0, |row| row.move_number).to_string().len().max(2);
        for (row_area, row) in inner_area.rows().zip(&self.rows[top..]) {
            let indent = row.depth.min(MAX_INDENT_WIDTH);
            let branch = match (row.depth, row.is_variation_start) {
                (0, _) => "",
                (_, true) => "╭",
                (_, false) => "│",
            };
            let prefix = format!("{branch:>indent$}{:digit_count$}.", row.move_number);
            let widths = [Length((indent + digit_count + 2) as u16), Fill(1), Fill(1)];
            let [number_area, move_areas @ ..] = Layout::horizontal(widths).areas::<3>(row_area);
            scene.draw_colored_text(number_area, prefix, Color::Faint);
            for (side, move_area) in Side::BOTH.into_iter().zip(move_areas) {
                match row.moves[side.index()] {
                    Some(node) => draw_move(scene, move_area, node, side, row.depth, options),
                    None if side == Side::First => scene.draw_colored_text(move_area, "…", Color::Faint),
                    None => {}
                }
            }
        }
    }
}

fn draw_move(scene: &mut Scene<NodeId>, area: Rect, node: NodeId, side: Side, depth: usize, options: &MoveListOptions) {
    let tree = options.session.tree();
    let Some(mv) = tree.get_move(node) else { return };
    let notes = tree.notes(node);
    let verdict = (options.get_verdict)(node).and_then(get_verdict_mark);
    // A mark in the record takes precedence over the engine's verdict.
    let mut mark = notes.iter_marks().next().or(verdict.map(|(mark, _)| mark)).unwrap_or_default().to_owned();
    if !notes.before.is_empty() || !notes.after.is_empty() {
        mark += COMMENT_MARK;
    }
    let color = verdict.map_or(if depth > 0 { Color::Accent } else { Color::Plain }, |(_, color)| color);
    let max_width = usize::from(area.width).saturating_sub(mark.len() + usize::from(side == Side::First));
    let full_text = format_move_with_side(mv, side, options.notation);
    let text = if full_text.len() <= max_width { full_text } else { format_move(mv, options.notation) };
    let text = scene.create_span(elide_middle(text, max_width) + &mark, color);
    scene.draw_text(area, if options.highlighted_node == Some(node) { text.bold().reversed() } else { text });
    scene.add_target(area, node);
}
