//! The event handling that is shared by all screens that contain a [`GameView`].

use std::time::Instant;

use crossterm::event::{KeyCode, KeyEvent};

use crate::games::AnyMove;
use crate::tui::compositor::{Context, EventResult, Screen, ScreenEngineRequest, ScreenMessage, ScrollEvent};
use crate::tui::effects::engine::EngineResponse;
use crate::tui::widgets::game_view::{BoardAction, BoardResponse, GameView, PositionSource};
use crate::tui::widgets::scene::Scene;

/// A [`Screen`] that forwards hover, scroll, resize and tick events to its [`GameView`]. The undocumented methods
/// mirror those of [`Screen`].
pub trait GameViewScreen: Send + 'static {
    type Action: Clone + 'static;
    type Record: PositionSource;

    fn view(&self) -> &GameView<Self::Record>;

    fn view_mut(&mut self) -> &mut GameView<Self::Record>;

    /// Returns the board's action that `action` wraps, if any.
    fn as_board_action(action: &Self::Action) -> Option<BoardAction>;

    /// Handles a move that the user has entered on the board.
    fn handle_move(&mut self, mv: AnyMove, context: &mut Context);

    /// Passes `action` to the view, and executes its response.
    fn handle_board_action(&mut self, action: BoardAction, context: &mut Context) {
        let response = self.view_mut().handle_action(action, &context.env);
        execute_response(self, response, context);
    }

    /// Passes `key` to the view, and executes its response.
    fn handle_board_key(&mut self, key: KeyCode, context: &mut Context) -> EventResult {
        let response = self.view_mut().handle_key(key, &context.env);
        execute_response(self, response, context)
    }

    fn draw(&self, scene: &mut Scene<Self::Action>, context: &Context);

    fn handle_action(&mut self, action: Self::Action, context: &mut Context);

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult;

    fn handle_click(&mut self) {}

    fn handle_scroll(&mut self, event: ScrollEvent, context: &mut Context) {
        self.view_mut().handle_scroll(event, &context.env);
    }

    fn handle_paste(&mut self, _: &str, _: &mut Context) {}

    fn take_reply(&mut self) -> Option<Self::Action> {
        None
    }

    fn handle_message(&mut self, _: &ScreenMessage, _: &mut Context) {}

    fn handle_tick(&mut self, _: &mut Context) {}

    fn get_next_tick(&self, _: &Context) -> Option<Instant> {
        None
    }

    fn get_engine_request(&self) -> Option<ScreenEngineRequest<'_>> {
        None
    }

    fn handle_engine_response(&mut self, _: EngineResponse, _: &mut Context) {}
}

fn execute_response(
    screen: &mut (impl GameViewScreen + ?Sized),
    response: BoardResponse,
    context: &mut Context,
) -> EventResult {
    match response {
        BoardResponse::Ignored => return EventResult::Ignored,
        BoardResponse::Consumed => {}
        BoardResponse::Play(mv) => screen.handle_move(mv, context),
        BoardResponse::Rejected(message) => context.set_notice(message),
        BoardResponse::ToggleNotation => context.env.settings.notation = context.env.settings.notation.to_alternate(),
    }
    EventResult::Consumed
}

impl<S: GameViewScreen> Screen for S {
    type Action = S::Action;

    fn handle_hover(&mut self, action: Option<&S::Action>) {
        self.view_mut().handle_hover(action.and_then(S::as_board_action));
    }

    fn handle_message(&mut self, message: &ScreenMessage, context: &mut Context) {
        if let ScreenMessage::Resized = message {
            self.view_mut().handle_resize(&context.env);
        }
        GameViewScreen::handle_message(self, message, context);
    }

    fn handle_tick(&mut self, context: &mut Context) {
        self.view_mut().handle_tick(&context.env);
        GameViewScreen::handle_tick(self, context);
    }

    fn get_next_tick(&self, context: &Context) -> Option<Instant> {
        self.view().get_next_tick(&context.env).into_iter().chain(GameViewScreen::get_next_tick(self, context)).min()
    }

    fn draw(&self, scene: &mut Scene<S::Action>, context: &Context) {
        GameViewScreen::draw(self, scene, context);
    }

    fn handle_action(&mut self, action: S::Action, context: &mut Context) {
        GameViewScreen::handle_action(self, action, context);
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        GameViewScreen::handle_key(self, key, context)
    }

    fn handle_click(&mut self) {
        GameViewScreen::handle_click(self);
    }

    fn handle_scroll(&mut self, event: ScrollEvent, context: &mut Context) {
        GameViewScreen::handle_scroll(self, event, context);
    }

    fn handle_paste(&mut self, text: &str, context: &mut Context) {
        GameViewScreen::handle_paste(self, text, context);
    }

    fn take_reply(&mut self) -> Option<S::Action> {
        GameViewScreen::take_reply(self)
    }

    fn get_engine_request(&self) -> Option<ScreenEngineRequest<'_>> {
        GameViewScreen::get_engine_request(self)
    }

    fn handle_engine_response(&mut self, response: EngineResponse, context: &mut Context) {
        GameViewScreen::handle_engine_response(self, response, context);
    }
}
