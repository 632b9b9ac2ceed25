//! The coach overlay, which displays the boards before and after a winning move.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Margin};
use ratatui_core::style::Stylize;
use ratatui_core::text::Line;

use crate::board::Move;
use crate::game::Game;
use crate::games::{AnyGame, AnyMove};
use crate::session::explain_outcome;
use crate::tui::compositor::{Context, EventResult, Reply, Screen};
use crate::tui::widgets::formatting::{describe_winning_move, format_move};
use crate::tui::widgets::geometry::center_rect;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text::wrap_text;
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::{before_after, page};

const MAX_WIDTH: u16 = 120;
const MAX_HEIGHT: u16 = 36;

pub struct CoachScreen {
    headline: String,
    text: String,
    boards: [AnyGame; 2],
    caption: String,
    /// Each button closes the overlay and sends its reply, if any. The first is equivalent to Enter and Esc.
    buttons: Vec<Button<Option<Reply>>>,
}

impl CoachScreen {
    /// Returns a warning if `mv` allows the opponent an immediate win. `on_play` is sent if the user confirms `mv`, and
    /// `on_disable` if the user confirms it and disables the coach.
    pub fn for_losing_move(
        game: &AnyGame,
        mv: AnyMove,
        on_play: Reply,
        on_disable: Reply,
        context: &Context,
    ) -> Option<CoachScreen> {
        let notation = context.env.settings.notation;
        let before = game.with_move(mv)?;
        let winning_move = before.find_winning_move()?;
        let is_losing = |&mv: &AnyMove| game.with_move(mv).is_some_and(|next| next.find_winning_move().is_some());
        let are_all_moves_losing = game.generate_legal_moves().is_some_and(|moves| moves.iter().all(is_losing));
        let verdict = if are_all_moves_losing { "loses, and so does every other move" } else { "loses at once" };
        Some(CoachScreen {
            headline: describe_winning_move(&before, winning_move, notation),
            text: format!("Your move {} {verdict}.", format_move(mv, notation)),
            caption: format_move(winning_move, notation),
            boards: [before.clone(), before.with_move(winning_move)?],
            buttons: vec![
                Button::new('c', "Choose again", None),
                Button::new('p', "Play it", Some(on_play)),
                Button::new('t', "Coach off", Some(on_disable)),
            ],
        })
    }

    /// Returns whether the last move of `game` is a winning flip or rot.
    pub fn can_explain_last_move(game: &AnyGame) -> bool {
        let is_won = matches!(game, AnyGame::Four(game) if game.find_winning_line().is_some());
        is_won && matches!(game.last_move(), Some(AnyMove::Four(Move::Flip | Move::Rot)))
    }

    /// Returns an explanation of the last move of `game`, which must be a flip or a rot.
    pub fn for_last_move(game: &AnyGame) -> Option<CoachScreen> {
        let mut before = game.clone();
        let mv = before.undo_move()?;
        let rule = match mv {
            AnyMove::Four(Move::Flip) => "A flip reverses each column.",
            _ => "A rot makes each row a column, and closes its gaps.",
        };
        Some(CoachScreen {
            headline: format!("{} won by {mv}.", before.side_name(before.turn())),
            text: explain_outcome(game).map_or_else(|| rule.to_owned(), |explanation| format!("{rule} {explanation}")),
            caption: mv.to_string(),
            boards: [before, game.clone()],
            buttons: vec![Button::without_key("Esc Close", None)],
        })
    }
}

impl Screen for CoachScreen {
    type Action = Option<Reply>;

    const IS_OVERLAY: bool = true;

    fn draw(&self, scene: &mut Scene<Option<Reply>>, context: &Context) {
        let window = context.env.area;
        scene.fill_area(window, Color::Plain);
        page::draw_title_bar(scene, window, "Coach", context.caption.as_deref(), &[]);
        let area = center_rect(page::get_body_area(window).inner(Margin::new(0, 1)), MAX_WIDTH, MAX_HEIGHT);
        let lines = wrap_text(&self.text, area.width.saturating_sub(2));
        let footer_height = Button::count_rows(&self.buttons, area.width);
        let heights = [Length(1), Length(lines.len() as u16 + 1), Fill(1), Length(footer_height)];
        let [headline, text, boards, footer] = Layout::vertical(heights).areas(area);
        scene.draw_centered_text(headline, Line::from(self.headline.clone()).bold());
        scene.draw_centered_lines(text, lines);
        before_after::draw_boards(scene, boards, &self.boards, &self.caption);
        scene.add_wrapped_buttons(footer, &self.buttons, Some(0));
    }

    fn handle_action(&mut self, reply: Option<Reply>, context: &mut Context) {
        context.close_with_reply(reply);
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        if !matches!(key.code, KeyCode::Enter | KeyCode::Esc | KeyCode::Char(' ' | 'q')) {
            return EventResult::Ignored;
        }
        context.close_screen();
        EventResult::Consumed
    }
}
