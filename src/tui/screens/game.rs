//! The screen for a local game, between two users or against the engine.

use std::time::{Instant, SystemTime};

use crossterm::event::{KeyEvent, KeyModifiers};
use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::Layout;

use super::coach::CoachScreen;
use super::exercise::mistakes;
use super::game_view_screen::GameViewScreen;
use super::help::{HelpScreen, KeyContext};
use super::paste::{self, PastedContent};
use super::post_game::{self, FinishedGame};
use super::prompt::build_confirm_dialog;
use super::save;
use super::study::StudyScreen;
use super::title_bar::{self, TitleAction};
use crate::game::{Game, Side};
use crate::games::AnyMove;
use crate::session::{Conclusion, DrawRequestResult, NodeId, Session};
use crate::tui::compositor::{Context, EventResult, ReplyQueue, ScreenEngineRequest};
use crate::tui::effects::engine::{EngineResponse, EngineTask};
use crate::tui::effects::storage::{ChangeKind, GameId, StorageCommand};
use crate::tui::settings::CoachMode;
use crate::tui::widgets::game_view::analysis_panel::AnalysisAction;
use crate::tui::widgets::game_view::players::{self, PlayersPanel};
use crate::tui::widgets::game_view::regions::GameRegions;
use crate::tui::widgets::game_view::{BoardAction, COMPUTER_MOVE_DELAY, Footer, GameView, LocalSides, PANEL_KEY};
use crate::tui::widgets::page;
use crate::tui::widgets::scene::{Button, Scene};

/// The minimum height that the analysis panel leaves for the move list.
const MIN_MOVE_LIST_HEIGHT: u16 = 4;

pub struct GameScreen {
    id: GameId,
    view: GameView,
    last_change_time: Instant,
    /// The engine's move, which is played [`COMPUTER_MOVE_DELAY`] after `last_change_time`.
    pending_computer_move: Option<AnyMove>,
    /// The time at which the game first ended on this screen. Cleared when the record is replaced by a labeled copy.
    end_time: Option<SystemTime>,
    replies: ReplyQueue<Action>,
}

#[derive(Clone)]
pub enum Action {
    Title(TitleAction),
    Save,
    Board(BoardAction),
    /// Opens the study of the finished game at this node.
    Study(NodeId),
    /// Replaces the record with the copy that the study screen edited.
    SetRecord(Box<Session>),
    OpenPasted(PastedContent),
    /// Plays a move despite the coach's warning.
    ConfirmMove(AnyMove),
    DisableCoachAndPlay(AnyMove),
    ToggleCoach,
    ExplainLastMove,
    OpenMistakes,
    Undo,
    Redo,
    Hint,
    ToggleAnalysis,
    OfferDraw,
    AcceptDraw,
    DeclineDraw,
    PromptResign,
    Resign,
    Rematch,
}

impl GameScreen {
    pub fn new(id: GameId, session: Session, context: &Context) -> GameScreen {
        let local_sides = session.opponent.map_or(LocalSides::Both, |computer| LocalSides::One(!computer.side));
        let view = GameView::new(session, local_sides, &context.env);
        GameScreen {
            id,
            view,
            last_change_time: context.env.now,
            pending_computer_move: None,
            end_time: None,
            replies: ReplyQueue::default(),
        }
    }

    /// Returns the side that resigns or offers a draw: the only local side, or else the side to move.
    fn get_acting_side(&self) -> Side {
        match self.view.local_sides() {
            LocalSides::One(side) => side,
            _ => self.view.game().turn(),
        }
    }

    fn get_side_name(&self, side: Side) -> &'static str {
        self.view.game().side_name(side)
    }

    /// Returns the record to store. A game that ended on this screen includes its date and the players' names.
    fn build_record(&self, context: &Context) -> Session {
        match self.end_time.filter(|_| self.view.is_over()) {
            Some(end_time) => context.add_default_tags(self.view.session(), end_time),
            None => self.view.session().clone(),
        }
    }

    /// Applies `update` to the session, and autosaves it if it changed.
    fn update_session<T>(&mut self, context: &mut Context, update: impl FnOnce(&mut Session) -> T) -> T {
        let revision = self.view.revision();
        let result = self.view.update_record(&context.env, update);
        if self.view.revision() != revision {
            self.last_change_time = context.env.now;
            self.pending_computer_move = None;
            if self.view.is_over() {
                self.end_time.get_or_insert(context.get_system_time());
            }
            let record = self.build_record(context);
            context.push_storage_command(StorageCommand::Autosave(self.id, record, ChangeKind::Play));
        }
        result
    }

    fn play_move(&mut self, mv: AnyMove, context: &mut Context) {
        let result = self.update_session(context, |session| session.play(mv));
        context.report_error(result);
    }

    fn is_coach_enabled(&self, context: &Context) -> bool {
        context.env.settings.coach_mode.is_enabled_against(self.view.session().opponent.map(|computer| computer.level))
    }

    /// Toggles the coach for this game. Prefers `Auto` if it has the same effect, so other levels retain their
    /// defaults.
    fn toggle_coach(&self, context: &mut Context) {
        let should_enable = !self.is_coach_enabled(context);
        context.env.settings.coach_mode = CoachMode::Auto;
        if self.is_coach_enabled(context) != should_enable {
            context.env.settings.coach_mode = if should_enable { CoachMode::On } else { CoachMode::Off };
        }
        let notice = if should_enable { "The coach is on." } else { "The coach is off. Press t to bring it back." };
        context.set_notice(notice);
    }

    fn offer_draw(&mut self, context: &mut Context) {
        let side = self.get_acting_side();
        let request = self.update_session(context, |session| session.request_draw(side));
        if request == Ok(DrawRequestResult::Offered) && self.view.session().opponent.is_none() {
            let prompt = format!("Player {}, accept a draw?", self.get_side_name(!side));
            let on_confirm = self.replies.bind_action(Action::AcceptDraw);
            let on_decline = self.replies.bind_action(Action::DeclineDraw);
            context.open_screen(build_confirm_dialog("Draw", prompt, on_confirm, Some(on_decline)));
        }
    }

    fn build_footer_buttons(&self, context: &Context) -> (Vec<Button<Action>>, Option<usize>) {
        let undo = Button::new('u', "Undo", Action::Undo);
        if self.view.is_over() {
            let mut buttons = post_game::build_study_buttons(self.view.session(), Action::Study);
            if CoachScreen::can_explain_last_move(self.view.game()) {
                buttons.push(Button::new('w', "Why?", Action::ExplainLastMove));
            }
            buttons.push(Button::new('x', "Mistakes", Action::OpenMistakes));
            buttons.extend([undo, Button::new('n', "Rematch", Action::Rematch)]);
            return (buttons, None);
        }
        let (mut buttons, focus_index) = self.view.create_buttons(Action::Board, &context.env);
        buttons.extend([
            undo,
            Button::new('y', "Redo", Action::Redo),
            Button::new('i', "Hint", Action::Hint),
            Button::new('v', "Analysis", Action::ToggleAnalysis),
            Button::new('o', "Draw", Action::OfferDraw),
            Button::new('z', "Resign", Action::PromptResign),
        ]);
        (buttons, focus_index)
    }

    fn format_draw_offer_status(&self) -> Option<String> {
        let session = self.view.session();
        if session.draw_offer().is_some() && session.opponent.is_some() {
            Some("The computer is considering your offer…".to_owned())
        } else if session.draw_offer().is_none() && !self.view.is_over() && session.game().can_claim_draw() {
            Some("This position has stood three times: o claims a draw.".to_owned())
        } else {
            None
        }
    }
}

impl GameViewScreen for GameScreen {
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
        let on_play = self.replies.bind_action(Action::ConfirmMove(mv));
        let on_disable = self.replies.bind_action(Action::DisableCoachAndPlay(mv));
        if self.is_coach_enabled(context)
            && let Some(warning) = CoachScreen::for_losing_move(self.view.game(), mv, on_play, on_disable, context)
        {
            context.open_screen(warning);
        } else {
            self.play_move(mv, context);
        }
    }

    fn draw(&self, scene: &mut Scene<Action>, context: &Context) {
        let view = &self.view;
        let regions = GameRegions::from_env(&context.env);
        let session = view.session();
        let kind = view.game().kind();
        let caption = context.caption.as_deref().or(context.get_autosave_warning(self.id));
        let mut buttons = title_bar::build_buttons("Menu", Action::Title);
        buttons.insert(0, Button::new('s', "Save", Action::Save));
        page::draw_title_bar(scene, context.env.area, &kind.format_title(), caption, &buttons);
        scene.draw_nested(Action::Board, |scene| view.draw_board(scene, &context.env));
        scene.add_shortcut('t', Action::ToggleCoach);
        let title = if self.is_coach_enabled(context) { "Players, coach on" } else { "Players" };
        let players =
            PlayersPanel { kind, labels: players::create_local_labels(session), side_to_move: session.to_move() };
        let panel = players.draw(scene, regions.panel, title);
        let analysis = view.create_analysis_panel(&context.env);
        let max_height = panel.height.saturating_sub(MIN_MOVE_LIST_HEIGHT);
        let height = if view.is_over() { 0 } else { analysis.compute_height().min(max_height) };
        let [analysis_area, moves_area] = Layout::vertical([Length(height), Fill(1)]).areas(panel);
        // During a game, a click on the best line only displays its first move as a hint.
        let map_action = |action| match action {
            AnalysisAction::Play(mv) => Action::Board(BoardAction::Play(mv)),
            AnalysisAction::FollowLine(_) => Action::Hint,
        };
        scene.draw_nested(map_action, |scene| analysis.draw(scene, analysis_area));
        scene.draw_nested(Action::Study, |scene| view.draw_moves(scene, moves_area, &context.env));
        let (buttons, focus_index) = self.build_footer_buttons(context);
        let status = view.format_status();
        let detail = view.format_detail(self.format_draw_offer_status(), &context.env);
        Footer { status, detail, notice: context.notice.as_deref(), buttons, focus_index }.draw(scene, regions);
    }

    fn take_reply(&mut self) -> Option<Action> {
        self.replies.pop()
    }

    fn handle_action(&mut self, action: Action, context: &mut Context) {
        let side = self.get_acting_side();
        match action {
            Action::Save => save::open_save_dialog(self.id, &self.build_record(context), None, context),
            Action::Title(TitleAction::Help) => {
                context.open_screen(HelpScreen::new(Some(self.view.game().kind()), KeyContext::Local))
            }
            Action::Title(TitleAction::Leave) => context.close_screen(),
            Action::Title(TitleAction::Quit) => context.request_quit(),
            Action::Board(action) => self.handle_board_action(action, context),
            Action::Study(node) => {
                let rematch = Button::new('n', "Rematch", self.replies.bind_action(Action::Rematch));
                let menu = Button::new('m', "Menu", self.replies.bind_action(Action::Title(TitleAction::Leave)));
                let on_edit = self.replies.bind_constructor(Action::SetRecord);
                let game = FinishedGame { id: self.id, session: self.build_record(context), on_edit };
                post_game::open_study(&self.view, game, node, vec![rematch, menu], context);
            }
            Action::SetRecord(record) => {
                self.end_time = None;
                self.view.update_without_animation(&context.env, |session| *session = *record);
            }
            Action::OpenPasted(content) => StudyScreen::open_pasted_content(content, context),
            Action::ConfirmMove(mv) => self.play_move(mv, context),
            Action::DisableCoachAndPlay(mv) => {
                self.toggle_coach(context);
                self.play_move(mv, context);
            }
            Action::ToggleCoach => self.toggle_coach(context),
            Action::ExplainLastMove => {
                if let Some(coach) = CoachScreen::for_last_move(self.view.game()) {
                    context.open_screen(coach);
                }
            }
            Action::OpenMistakes => {
                mistakes::open_mistakes(self.view.session().clone(), self.view.local_sides(), context)
            }
            Action::Undo if !self.update_session(context, Session::undo) => {
                context.set_notice("There is no move to undo.")
            }
            Action::Redo if !self.update_session(context, Session::redo) => {
                context.set_notice("There is no move to redo.")
            }
            Action::Undo | Action::Redo => {}
            Action::Hint | Action::OfferDraw if self.view.get_active_side().is_none() => {
                context.set_notice("Wait for the computer's move.");
            }
            Action::Hint => self.view.analysis.is_hint_requested = true,
            Action::ToggleAnalysis => {
                self.view.analysis.is_visible ^= true;
                if self.view.analysis.is_visible && GameRegions::from_env(&context.env).panel.is_empty() {
                    context.set_notice(format!("Press {PANEL_KEY} to see the whole analysis."));
                }
            }
            Action::OfferDraw => self.offer_draw(context),
            Action::AcceptDraw => self.update_session(context, Session::accept_draw_offer),
            Action::DeclineDraw => {
                self.update_session(context, Session::decline_draw_offer);
                context.set_notice(format!("Player {} declines the draw.", self.get_side_name(!side)));
            }
            Action::PromptResign => {
                let prompt = format!("Player {}, resign this game?", self.get_side_name(side));
                let on_confirm = self.replies.bind_action(Action::Resign);
                context.open_screen(build_confirm_dialog("Resign", prompt, on_confirm, None));
            }
            Action::Resign => {
                let result = self.update_session(context, |session| session.conclude(Conclusion::Resigned(side)));
                context.report_error(result);
            }
            Action::Rematch => {
                let mut session = Session::new(self.view.game().to_initial_state());
                session.opponent = self.view.session().opponent;
                let rematch = GameScreen::new(context.allocate_game_id(), session, context);
                context.replace_screen(rematch);
            }
        }
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            return EventResult::Ignored;
        }
        if let Some(node) = post_game::get_study_node_for_key(&self.view, key.code) {
            self.handle_action(Action::Study(node), context);
            return EventResult::Consumed;
        }
        self.handle_board_key(key.code, context)
    }

    fn handle_paste(&mut self, text: &str, context: &mut Context) {
        let bind_content = |content| self.replies.bind_action(Action::OpenPasted(content));
        paste::open_paste_dialog(text, self.view.game(), bind_content, context);
    }

    fn handle_tick(&mut self, context: &mut Context) {
        if context.env.now >= self.last_change_time + COMPUTER_MOVE_DELAY
            && let Some(mv) = self.pending_computer_move.take()
        {
            self.play_move(mv, context);
        }
    }

    fn get_next_tick(&self, _: &Context) -> Option<Instant> {
        self.pending_computer_move.map(|_| self.last_change_time + COMPUTER_MOVE_DELAY)
    }

    fn get_engine_request(&self) -> Option<ScreenEngineRequest<'_>> {
        let session = self.view.session();
        let position = self.view.game();
        let analysis = &self.view.analysis;
        let task = match session.get_computer_level(session.to_move()?) {
            Some(level) => EngineTask::Move(level),
            None if session.opponent.is_some() && session.draw_offer().is_some() => EngineTask::EvaluateDrawOffer,
            None => analysis.get_foreground_task(position).or_else(|| analysis.get_background_task(position))?,
        };
        Some(ScreenEngineRequest { task, revision: self.view.revision(), session, position })
    }

    fn handle_engine_response(&mut self, response: EngineResponse, context: &mut Context) {
        match response {
            EngineResponse::Move(mv) => self.pending_computer_move = Some(mv),
            EngineResponse::DrawDecision(is_accepted) => {
                self.handle_action(if is_accepted { Action::AcceptDraw } else { Action::DeclineDraw }, context)
            }
            response => self.view.analysis.handle_response(response),
        }
    }
}
