//! Rendering of the study screen.
//!
//! The side panel contains, from top to bottom, the players, the moves, the comment and the analysis. If its height is
//! insufficient, the comment has priority over the analysis, and the graph shrinks to one row.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Rect};

use super::{Action, ExitTarget, StudyScreen, menus};
use crate::game::{Game, Outcome, Side};
use crate::session::{NodeId, Session, Tags, explain_outcome};
use crate::tui::compositor::Context;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::formatting::{format_move, format_move_with_side};
use crate::tui::widgets::game_view::analysis_panel::{AnalysisAction, AnalysisPanel};
use crate::tui::widgets::game_view::move_list::MoveListOptions;
use crate::tui::widgets::game_view::players::{self, PlayersPanel};
use crate::tui::widgets::game_view::regions::{Arrangement, GameRegions};
use crate::tui::widgets::game_view::{BoardAction, Footer};
use crate::tui::widgets::geometry::get_row;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text::{measure_width, wrap_at_spaces};
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::{graph, page};

/// The minimum height of the move list, including its frame.
const MIN_MOVE_LIST_HEIGHT: u16 = 4;

/// The height that the move list retains before the analysis panel grows beyond its minimum.
const PREFERRED_MOVE_LIST_HEIGHT: u16 = 7;

/// The height of the full graph, including its frame.
const GRAPH_HEIGHT: u16 = 6;
const MIN_PANEL_HEIGHT_FOR_GRAPH: u16 = 32;

/// Bounds the cost of wrapping a comment on each frame. No panel can display more.
const MAX_DISPLAYED_COMMENT_BYTES: usize = 4000;

pub fn draw_screen(screen: &StudyScreen, scene: &mut Scene<Action>, context: &Context) {
    let view = &screen.view;
    let regions = GameRegions::from_env(&context.env);
    draw_title_bar(screen, scene, context);
    scene.draw_nested(Action::Board, |scene| view.draw_board(scene, &context.env));
    let session = view.session();
    let kind = session.game().kind();
    let labels = players::create_record_labels(session, context.env.theme);
    let players = PlayersPanel { kind, labels, side_to_move: view.get_active_side() };
    let mut panel = players.draw(scene, regions.panel, &format_heading(session));
    if !screen.review.bars().is_empty() {
        panel = draw_graph(screen, scene, panel, regions);
    }
    draw_panel(screen, scene, panel, context);

    for entry in menus::build_shortcut_entries(kind, context) {
        scene.add_shortcut(entry.key.unwrap_or_default(), entry.action);
    }
    if screen.review.get_better_move(screen.study().node()).is_some() {
        scene.add_shortcut('y', Action::PlayBetterMove);
        scene.add_target(get_row(regions.footer, 1), Action::PlayBetterMove);
    }
    let (buttons, focus_index) = build_footer_buttons(screen, context);
    let status = format_status(screen);
    let detail = format_detail(screen, context);
    Footer { status, detail, notice: context.notice.as_deref(), buttons, focus_index }.draw(scene, regions);
}

fn draw_title_bar(screen: &StudyScreen, scene: &mut Scene<Action>, context: &Context) {
    let session = screen.view.session();
    let title = session.tags.get(Tags::EVENT).map_or_else(|| session.game().kind().format_title(), str::to_owned);
    let build_exit_action = |reply| Action::RequestExit(ExitTarget::Close(reply));
    let mut buttons: Vec<_> =
        screen.parent_buttons.iter().map(|button| button.clone().map(|reply| build_exit_action(Some(reply)))).collect();
    buttons.extend([Button::new('s', "Save", Action::Save(None)), Button::new('?', "Help", Action::Help)]);
    if screen.parent_buttons.iter().all(|button| button.key != Some('m')) {
        buttons.push(Button::new('m', "Back", build_exit_action(None)));
    }
    buttons.push(Button::new('q', "Quit", Action::RequestExit(ExitTarget::Quit)));
    let caption = context.banner.or(context.get_autosave_warning(screen.id));
    page::draw_title_bar(scene, context.env.area, &title, caption, &buttons);
}

/// Returns the heading of the players panel: the outcome and the date, where known.
fn format_heading(session: &Session) -> String {
    let format_outcome = |outcome, verb: &str| match outcome {
        Outcome::Win(side) => format!("{} {verb}", session.game().side_name(side)),
        Outcome::Draw => "Drawn".to_owned(),
    };
    let outcome = session.outcome().map(|outcome| format_outcome(outcome, "won"));
    let outcome = outcome.or_else(|| session.problem_result.map(|outcome| format_outcome(outcome, "to win")));
    let date = session.tags.get(Tags::DATE).map(|date| date.trim_end_matches(['?', '.']).to_owned());
    match (outcome, date) {
        (Some(outcome), Some(date)) => format!("{outcome}, {date}"),
        (outcome, date) => outcome.or(date).unwrap_or("Players".to_owned()),
    }
}

/// Draws the evaluation graph, and returns the remaining area of `panel`.
fn draw_graph(screen: &StudyScreen, scene: &mut Scene<Action>, panel: Rect, regions: GameRegions) -> Rect {
    let review = &screen.review;
    let game = screen.view.game();
    let side_name = game.side_name(Side::First);
    let (remaining_area, area) = if regions.panel.height >= MIN_PANEL_HEIGHT_FOR_GRAPH {
        let [frame_area, remaining_area] = Layout::vertical([Length(GRAPH_HEIGHT), Fill(1)]).areas(panel);
        (remaining_area, scene.draw_frame(frame_area, &format!("Value for {side_name}"), Color::Faint))
    } else {
        // In the side-by-side arrangement, the footer row below the panel is unused.
        let [graph_row, remaining_area] = match regions.arrangement {
            Arrangement::SideBySide => [Rect { x: panel.x, width: panel.width, ..get_row(regions.footer, 0) }, panel],
            Arrangement::BoardOnly | Arrangement::PanelOnly => Layout::vertical([Length(1), Fill(1)]).areas(panel),
        };
        let [label, area] = Layout::horizontal([Length(measure_width(side_name) + 2), Fill(1)]).areas(graph_row);
        scene.draw_colored_text(label, format!(" {side_name}"), Color::Faint);
        (remaining_area, area)
    };
    let current_ply =
        game.ply_count().checked_sub(1).filter(|&ply| review.main_line().get(ply) == Some(&screen.study().node()));
    let create_action = |index: usize| Action::GoTo(review.main_line()[index]);
    scene.draw_nested(create_action, |scene| graph::draw_bar_chart(scene, area, review.bars(), current_ply));
    remaining_area
}

fn draw_panel(screen: &StudyScreen, scene: &mut Scene<Action>, area: Rect, context: &Context) {
    let view = &screen.view;
    let analysis = view.create_analysis_panel(&context.env);
    let comment = wrap_comment(view.session(), screen.study().node(), area.width.saturating_sub(4));
    let available_height = area.height.saturating_sub(MIN_MOVE_LIST_HEIGHT);
    let comment_height = if comment.is_empty() { 0 } else { (comment.len() as u16 + 2).min(available_height) };
    let remaining_height = available_height - comment_height;
    let max_height = remaining_height.saturating_sub(PREFERRED_MOVE_LIST_HEIGHT - MIN_MOVE_LIST_HEIGHT);
    let analysis_height = if remaining_height < AnalysisPanel::MIN_HEIGHT {
        0
    } else {
        analysis.compute_height().min(max_height.max(AnalysisPanel::MIN_HEIGHT))
    };
    let [moves_area, comment_area, analysis_area] =
        Layout::vertical([Fill(1), Length(comment_height), Length(analysis_height)]).areas(area);

    let progress = screen.review.compute_progress_percent();
    let title = progress.map_or("Moves".to_owned(), |percent| format!("Moves, {percent}% reviewed"));
    let get_verdict = |node| screen.review.get_reviewed_move(node).map(|reviewed| reviewed.compute_verdict());
    let options = MoveListOptions {
        session: view.session(),
        highlighted_node: Some(screen.study().node()),
        get_verdict: &get_verdict,
        notation: context.env.settings.notation,
    };
    scene.draw_nested(Action::GoTo, |scene| view.move_list().draw(scene, moves_area, &title, &options));
    if !comment.is_empty() {
        draw_comment(scene, comment_area, comment);
        scene.add_target(comment_area, Action::EditComment);
    }
    let map_action = |action| match action {
        AnalysisAction::Play(mv) => Action::Board(BoardAction::Play(mv)),
        AnalysisAction::FollowLine(count) => Action::PlayBestLine(count),
    };
    scene.draw_nested(map_action, |scene| analysis.draw(scene, analysis_area));
}

/// Wraps the comments before and after `node` to `width`. Line breaks within a paragraph are ignored, because they were
/// made for another width.
fn wrap_comment(session: &Session, node: NodeId, width: u16) -> Vec<String> {
    let notes = session.tree().notes(node);
    let texts = [notes.before.as_str(), notes.after.as_str()]
        .map(|text| &text[..text.floor_char_boundary(MAX_DISPLAYED_COMMENT_BYTES)]);
    let paragraphs = texts.into_iter().flat_map(|text| text.split("\n\n")).filter(|paragraph| !paragraph.is_empty());
    paragraphs.flat_map(|paragraph| wrap_at_spaces(&paragraph.replace('\n', " "), width)).collect()
}

fn draw_comment(canvas: &mut Canvas, area: Rect, rows: Vec<String>) {
    let is_truncated = rows.len() + 2 > area.height.into();
    let inner_area =
        canvas.draw_frame(area, if is_truncated { "Comment: t shows all" } else { "Comment" }, Color::Faint);
    canvas.draw_lines(inner_area, rows);
}

fn build_footer_buttons(screen: &StudyScreen, context: &Context) -> (Vec<Button<Action>>, Option<usize>) {
    let (mut buttons, focus_index) = screen.view.create_buttons(Action::Board, &context.env);
    // The notation toggle is in the More menu, because the footer has no space for it.
    buttons.retain(|button| !matches!(button.action, Action::Board(BoardAction::ToggleNotation)));
    buttons.extend([Button::without_key("←", Action::Back), Button::without_key("→", Action::Forward)]);
    if context.has_engine {
        buttons.extend([
            Button::new('w', "Best", Action::PlayBestLine(1)),
            Button::new('x', "Mistake", Action::NextMistake),
            Button::new('p', "Play", Action::SelectOpponent),
        ]);
    }
    buttons.extend([Button::new('t', "Comment", Action::EditComment), Button::new('o', "More", Action::OpenMoreMenu)]);
    (buttons, focus_index)
}

/// Returns the current move number, or the outcome at the end of a line.
fn format_status(screen: &StudyScreen) -> String {
    let study = screen.study();
    let session = study.session();
    let position = screen.view.game();
    let Some(ply) = position.ply_count().checked_sub(1) else {
        return format!("At the start, {} to move", position.side_name(position.turn()));
    };
    let (number, side) = position.compute_move_number(ply);
    let side_name = position.side_name(side);
    match position.outcome() {
        _ if study.node() == session.end_node() && session.outcome().is_some() => screen.view.format_status(),
        _ if study.is_on_main_line() => {
            let (last_number, _) = position.compute_move_number(session.game().ply_count() - 1);
            format!("Move {number} of {last_number}, by {side_name}")
        }
        Some(Outcome::Win(winner)) => format!("Variation: {} wins at move {number}", position.side_name(winner)),
        Some(Outcome::Draw) => format!("Variation: drawn at move {number}"),
        None => format!("Variation: move {number}, by {side_name}"),
    }
}

fn format_detail(screen: &StudyScreen, context: &Context) -> (Color, String) {
    let study = screen.study();
    let view = &screen.view;
    let node = study.node();
    let position = view.game();
    let has_better_move = screen.review.get_better_move(node).is_some();
    let outcome = if node == view.session().end_node() { view.explain_outcome() } else { explain_outcome(position) };
    let verdict = screen.review.get_reviewed_move(node).map(|reviewed| {
        let notation = context.env.settings.notation;
        let played_text = format_move_with_side(reviewed.played.mv, reviewed.side, notation);
        let text = reviewed.format_summary(position, &played_text, &format_move(reviewed.best.mv, notation));
        if has_better_move { format!("{text}. Press y to see it.") } else { text }
    });
    let message = if has_better_move { verdict } else { outcome.or(verdict) };
    if let Some(text) = view.format_priority_detail(&context.env).or(message) {
        return (Color::Plain, text);
    }
    let help_text = if !study.is_on_main_line() {
        "↑ ↓ change line, u takes back, + promotes, z deletes."
    } else if screen.list_alternatives().is_empty() {
        "← → step. Play any move to try it."
    } else {
        "← → step, and ↓ enters a variation."
    };
    (Color::Faint, help_text.to_owned())
}
