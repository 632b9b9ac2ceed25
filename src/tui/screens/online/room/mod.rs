//! The screen for an online game, for a player or a spectator.

mod chat;
mod draw;
mod text;

use std::time::Instant;

use chat::ChatPanel;
use crossterm::event::{KeyEvent, KeyModifiers};

use super::{computer, send_request};
use crate::game::Game;
use crate::games::AnyMove;
use crate::net::protocol::{Event, Request, RoomId, RoomPhase};
use crate::net::replica::RoomReplica;
use crate::session::{NodeId, Session};
use crate::tui::compositor::{Context, EventResult, ReplyQueue, ScreenMessage, ScrollEvent};
use crate::tui::connection::{RequestPurpose, ServerMessage};
use crate::tui::effects::storage::GameId;
use crate::tui::screens::exercise::mistakes;
use crate::tui::screens::game_view_screen::GameViewScreen;
use crate::tui::screens::help::{HelpScreen, KeyContext};
use crate::tui::screens::post_game::{self, FinishedGame};
use crate::tui::screens::prompt::build_confirm_dialog;
use crate::tui::screens::save;
use crate::tui::screens::title_bar::TitleAction;
use crate::tui::widgets::game_view::{BoardAction, GameView, LocalSides};
use crate::tui::widgets::scene::{Button, Scene};

pub struct RoomScreen {
    id: GameId,
    /// The room and the round number that `view` displays.
    round_id: (RoomId, u32),
    view: GameView,
    /// The record of this round as last edited in the study screen. `view` always displays the server's record.
    edited_record: Option<Box<Session>>,
    chat: ChatPanel,
    /// The previous status message. When it changes, the notice is cleared so that it does not hide the new message.
    last_status_message: Option<String>,
    replies: ReplyQueue<Action>,
}

#[derive(Clone)]
pub enum Action {
    Title(TitleAction),
    Save,
    Board(BoardAction),
    /// Opens the study of the finished game at this node.
    Study(NodeId),
    /// Stores an edit of the record with this id. A spectator may still be studying an earlier round.
    SetRecord(GameId, Box<Session>),
    OpenMistakes,
    Send(Request),
    /// Replaces the pending quick match with a game against the computer.
    PlayComputer,
    PromptResign,
    FocusChat,
}

impl RoomScreen {
    /// Creates the screen for the connection's current room, if any.
    pub fn new(context: &mut Context) -> Option<RoomScreen> {
        let id = context.allocate_game_id();
        let room = context.connection.room()?;
        let view = build_view(room, context);
        Some(RoomScreen {
            id,
            round_id: get_round_id(room),
            view,
            edited_record: None,
            chat: ChatPanel::new(),
            last_status_message: None,
            replies: ReplyQueue::default(),
        })
    }

    /// Returns the record to study or save. Until it is edited, it equals the one that is added to the library.
    fn build_record(&self, context: &Context) -> Session {
        let session = context.connection.room().map_or(self.view.session(), RoomReplica::session);
        match &self.edited_record {
            Some(record) => (**record).clone(),
            None => context.add_default_tags(session, context.get_system_time()),
        }
    }

    /// Rebuilds the view after the server has sent the full room state.
    fn reset_view(&mut self, context: &mut Context) {
        let Some(room) = context.connection.room() else { return };
        self.view = build_view(room, context);
        if self.round_id != get_round_id(room) {
            self.round_id = get_round_id(room);
            self.id = context.allocate_game_id();
            self.edited_record = None;
            // A player must see the new game, and must not have access to the study's engine analysis during it.
            if self.view.local_sides() != LocalSides::Neither {
                context.close_screens_above();
            }
        }
    }

    /// Synchronizes the view with the room, except for a local move that the server has not yet confirmed.
    fn sync_view(&mut self, context: &mut Context) {
        let Some(confirmed) = context.connection.room().map(RoomReplica::session) else { return };
        let displayed = self.view.session();
        let is_in_progress = confirmed.outcome().is_none();
        let ply_order = displayed.game().ply_count().cmp(&confirmed.game().ply_count());
        let is_ahead = is_sending_move(context) && is_in_progress && ply_order.is_gt();
        if !is_ahead && (ply_order.is_ne() || displayed.conclusion() != confirmed.conclusion()) {
            self.view.update_record(&context.env, |session| session.clone_from(confirmed));
            if !is_in_progress && self.view.local_sides() != LocalSides::Neither {
                // The game has ended, so an open resign dialog is obsolete.
                context.close_screens_above();
            }
        }
    }

    fn leave_room(context: &mut Context) {
        if context.connection.room().is_some_and(is_playing) {
            context.set_notice("Your game continues: Resume returns to it.");
        }
        context.connection.leave_room();
    }
}

fn is_playing(room: &RoomReplica) -> bool {
    room.state().phase == RoomPhase::Playing && room.state().you.is_some()
}

fn get_round_id(room: &RoomReplica) -> (RoomId, u32) {
    (room.state().room, room.state().round)
}

fn build_view(room: &RoomReplica, context: &Context) -> GameView {
    let own_side = room.state().you.filter(|_| room.state().phase != RoomPhase::Waiting);
    GameView::new(room.session().clone(), own_side.map_or(LocalSides::Neither, LocalSides::One), &context.env)
}

fn is_sending_move(context: &Context) -> bool {
    context.connection.is_pending(&RequestPurpose::Move)
}

impl GameViewScreen for RoomScreen {
    type Action = Action;
    type Record = Session;

    fn view(&self) -> &GameView {
        &self.view
    }

    fn view_mut(&mut self) -> &mut GameView {
        &mut self.view
    }

    fn as_board_action(action: &Action) -> Option<BoardAction> {
        if let Action::Board(action) = action { Some(*action) } else { None }
    }

    fn handle_move(&mut self, mv: AnyMove, context: &mut Context) {
        let Some(room) = context.connection.room().filter(|_| !is_sending_move(context)) else { return };
        if let Err(error) = room.session().game().parse_move(&mv.to_string()) {
            context.set_error_notice(error);
            return;
        }
        context.connection.send_request(room.build_move_request(mv), RequestPurpose::Move);
        // The native client displays the move optimistically. An SSH session does not: it has no latency to hide, and
        // no client that resends the move after a server crash.
        if !context.is_remote {
            _ = self.view.update_record(&context.env, |session| session.play(mv));
        }
    }

    fn draw(&self, scene: &mut Scene<Action>, context: &Context) {
        if let Some(room) = context.connection.room() {
            draw::draw_screen(self, room, scene, context);
        }
    }

    fn take_reply(&mut self) -> Option<Action> {
        self.replies.pop()
    }

    fn handle_action(&mut self, action: Action, context: &mut Context) {
        match action {
            Action::Save => save::open_save_dialog(self.id, &self.build_record(context), None, context),
            Action::Title(TitleAction::Help) => {
                context.open_screen(HelpScreen::new(Some(self.view.game().kind()), KeyContext::Online))
            }
            Action::Title(TitleAction::Leave) => RoomScreen::leave_room(context),
            Action::Title(TitleAction::Quit) => context.request_quit(),
            Action::Board(action) => self.handle_board_action(action, context),
            // The move that ends the game may not have reached the server yet.
            Action::Study(_) if is_sending_move(context) => {}
            Action::Study(node) => {
                let room = context.connection.room();
                let mut buttons = room.map_or_default(|room| draw::build_player_buttons(room, &context.env));
                buttons.push(Button::new('m', "Menu", Action::Title(TitleAction::Leave)));
                let id = self.id;
                let on_edit = self.replies.bind_constructor(move |session| Action::SetRecord(id, session));
                let game = FinishedGame { id, session: self.build_record(context), on_edit };
                post_game::open_study(&self.view, game, node, self.replies.bind_buttons(buttons), context);
            }
            Action::SetRecord(id, session) if id == self.id => self.edited_record = Some(session),
            Action::SetRecord(..) => {}
            Action::Send(request) => send_request(request, context),
            Action::PlayComputer => {
                let Some(state) = context.connection.room().map(RoomReplica::state) else { return };
                let bind_request = |request| self.replies.bind_action(Action::Send(request));
                computer::open_level_dialog(state.game, state.clock, bind_request, context);
            }
            Action::PromptResign => {
                let LocalSides::One(own_side) = self.view.local_sides() else { return };
                let prompt = format!("Player {}, resign this game?", self.view.game().side_name(own_side));
                let on_confirm = self.replies.bind_action(Action::Send(Request::Resign));
                context.open_screen(build_confirm_dialog("Resign", prompt, on_confirm, None));
            }
            Action::OpenMistakes => {
                mistakes::open_mistakes(self.view.session().clone(), self.view.local_sides(), context)
            }
            Action::FocusChat => {
                self.chat.has_focus = true;
                context.env.is_panel_expanded = true;
            }
        }
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        match key.code {
            _ if self.chat.has_focus => {
                self.chat.handle_key(key, context);
                context.env.is_panel_expanded = self.chat.has_focus;
            }
            _ if key.modifiers.contains(KeyModifiers::CONTROL) => {}
            code if let Some(node) = post_game::get_study_node_for_key(&self.view, code) => {
                self.handle_action(Action::Study(node), context)
            }
            code => return self.handle_board_key(code, context),
        }
        EventResult::Consumed
    }

    /// Removes the keyboard focus from the chat, preserving its input. A click on the chat then restores the focus.
    fn handle_click(&mut self) {
        self.chat.has_focus = false;
    }

    fn handle_scroll(&mut self, event: ScrollEvent, context: &mut Context) {
        if chat::split_panel(&context.env)[1].contains(event.position) {
            self.chat.scroll_by(event.delta_y.into(), context);
        } else {
            self.view.handle_scroll(event, &context.env);
        }
    }

    fn handle_paste(&mut self, text: &str, context: &mut Context) {
        if self.chat.has_focus {
            context.report_error(self.chat.input.handle_paste(text));
        } else {
            context.set_notice("Moves cannot be pasted here. To paste into the chat, press t first.");
        }
    }

    fn handle_message(&mut self, message: &ScreenMessage, context: &mut Context) {
        let status = context.connection.room().and_then(|room| text::format_status_message(room, context.env.now));
        let has_changed = status != self.last_status_message;
        let is_rematch_offered = context.connection.room().is_some_and(RoomReplica::is_rematch_offered);
        let is_player = self.view.local_sides() != LocalSides::Neither;
        match message {
            ScreenMessage::Server(ServerMessage::Response(RequestPurpose::Chat(text), Some(_))) => {
                self.chat.restore_input(text)
            }
            ScreenMessage::Server(ServerMessage::Event(event)) => match event {
                Event::Room(_) => self.reset_view(context),
                Event::Chat(_) => self.chat.unread_count += 1,
                Event::Ended { .. } | Event::Moved { .. } => context.notice = None,
                Event::DrawOffer { by: None } if is_player => context.set_notice("The draw was declined."),
                // A notice is also visible on the study screen.
                Event::Players { .. } if has_changed && is_rematch_offered => context.notice.clone_from(&status),
                Event::Players { .. } | Event::DrawOffer { .. } if has_changed => context.notice = None,
                _ => {}
            },
            _ => {}
        }
        self.last_status_message = status;
        self.sync_view(context);
    }

    fn handle_tick(&mut self, context: &mut Context) {
        self.chat.mark_read_if_visible(&context.env);
    }

    fn get_next_tick(&self, context: &Context) -> Option<Instant> {
        text::compute_next_clock_update(context.connection.room()?, context.env.now)
    }
}
