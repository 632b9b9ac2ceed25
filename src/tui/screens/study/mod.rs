//! The study screen, which navigates and edits a game tree, and displays its engine analysis.

mod action;
mod copy;
mod details;
mod draw;
mod menus;
mod review;

use std::collections::HashSet;
use std::error::Error;

use action::{Action, ExitTarget};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use review::IncrementalReview;

use super::game_view_screen::GameViewScreen;
use super::help::{HelpScreen, KeyContext};
use super::paste::{self, PastedContent};
use super::position_editor::PositionEditorScreen;
use super::prompt::build_confirm_dialog;
use super::text_editor::TextEditorDialog;
use super::{clipboard, save};
use crate::engine::Level;
use crate::game::{Game, Side};
use crate::games::AnyMove;
use crate::record;
use crate::session::{ComputerOpponent, NodeId, Session, Study};
use crate::tui::compositor::{Context, EventResult, Reply, ReplyQueue, ScreenEngineRequest};
use crate::tui::effects::engine::{AnalysisDepth, EngineResponse, EngineTask};
use crate::tui::effects::storage::{ChangeKind, GameId, StorageCommand};
use crate::tui::widgets::cycle::cycle_index;
use crate::tui::widgets::game_view::{BoardAction, GameView, LocalSides};
use crate::tui::widgets::scene::{Button, Scene};

pub struct StudyScreen {
    id: GameId,
    view: GameView<Study>,
    review: IncrementalReview,
    /// The nodes that were added on this screen, which Undo deletes.
    added_nodes: HashSet<NodeId>,
    /// The record before its first change since it was opened or saved.
    baseline: Option<Session>,
    /// Whether exiting prompts to save changes to the user's file, which autosave never modifies.
    has_save_prompt: bool,
    /// Receives the record after each edit.
    listener: Option<Reply<Box<Session>>>,
    /// Title bar buttons that close this screen and send a reply to the parent screen.
    parent_buttons: Vec<Button<Reply>>,
    replies: ReplyQueue<Action>,
}

impl StudyScreen {
    /// Creates a study of `session` at its root node. `id` determines which files a save may overwrite.
    pub fn new(id: GameId, session: Session, context: &Context) -> StudyScreen {
        let bottom_side = session.opponent.map(|computer| !computer.side);
        let review = IncrementalReview::new(&session, context.has_engine);
        let mut study = Study::new(session);
        study.select_node(NodeId::ROOT);
        let mut view = GameView::new(study, LocalSides::Both, &context.env);
        view.analysis.is_visible = context.env.settings.choices.is_study_analysis_enabled && context.has_engine;
        let screen = StudyScreen {
            id,
            view,
            review,
            added_nodes: HashSet::new(),
            baseline: None,
            has_save_prompt: false,
            listener: None,
            parent_buttons: Vec::new(),
            replies: ReplyQueue::default(),
        };
        screen.with_orientation(bottom_side)
    }

    /// Selects `node` as the initial position.
    pub fn with_node(mut self, node: NodeId, context: &Context) -> StudyScreen {
        self.view.update_without_animation(&context.env, |study| study.select_node(node));
        self
    }

    /// Orients a checkers board so that `side`, if any, is at the bottom.
    pub fn with_orientation(mut self, side: Option<Side>) -> StudyScreen {
        if let Some(side) = side {
            self.view.set_bottom_side(side);
        }
        self
    }

    /// Adds `button` to the title bar. It closes the study and sends its reply to the parent screen.
    pub fn with_parent_button(mut self, button: Button<Reply>) -> StudyScreen {
        self.parent_buttons.push(button);
        self
    }

    /// Marks the record as loaded from a file outside the library.
    pub fn with_save_prompt(self) -> StudyScreen {
        StudyScreen { has_save_prompt: true, ..self }
    }

    /// Sends the record to `listener` after each edit.
    pub fn with_listener(self, listener: Reply<Box<Session>>) -> StudyScreen {
        StudyScreen { listener: Some(listener), ..self }
    }

    /// Opens a new study of `content`.
    pub fn open_pasted_content(content: PastedContent, context: &mut Context) {
        let (session, node) = match content {
            PastedContent::Moves(game) => {
                let session = Session::new(game);
                let end_node = session.end_node();
                (session, end_node)
            }
            PastedContent::Record(session) => (*session, NodeId::ROOT),
        };
        StudyScreen::open_new_record(context.allocate_game_id(), session, node, context);
    }

    /// Autosaves `session`, which is not stored anywhere yet, and opens its study at `node`.
    fn open_new_record(id: GameId, session: Session, node: NodeId, context: &mut Context) {
        context.push_storage_command(StorageCommand::Autosave(id, session.clone(), ChangeKind::Study));
        context.open_screen(StudyScreen::new(id, session, context).with_node(node, context));
    }

    fn study(&self) -> &Study {
        self.view.record()
    }

    fn go_to_node(&mut self, node: NodeId, context: &Context) {
        self.view.update_record(&context.env, |study| study.select_node(node));
    }

    /// Applies `update` to the record, autosaves it, and notifies the listener.
    fn edit_record<T>(&mut self, context: &mut Context, update: impl FnOnce(&mut Study) -> T) -> T {
        if self.baseline.is_none() {
            self.baseline = Some(self.view.session().clone());
            context.push_storage_command(StorageCommand::SetBaseline(self.id, self.view.session().clone()));
        }
        let result = self.view.update_record(&context.env, update);
        let session = self.view.session();
        self.review.sync_main_line(session);
        context.push_storage_command(StorageCommand::Autosave(self.id, session.clone(), ChangeKind::Study));
        if let Some(listener) = &self.listener {
            listener.send(Box::new(session.clone()));
        }
        result
    }

    /// Like [`StudyScreen::edit_record`], for a fallible `update`. Displays its error as the notice.
    fn try_edit_record<T, E: Error>(&mut self, context: &mut Context, update: impl FnOnce(&mut Study) -> Result<T, E>) {
        let result = self.edit_record(context, update);
        context.report_error(result);
    }

    /// Returns whether the record has changed since it was opened or saved.
    fn is_modified(&self) -> bool {
        self.baseline.as_ref().is_some_and(|baseline| record::write(baseline) != record::write(self.view.session()))
    }

    fn revert_changes(&mut self, context: &mut Context) {
        let Some(baseline) = self.baseline.clone() else { return };
        self.go_to_node(NodeId::ROOT, context);
        self.edit_record(context, |study| {
            *study = Study::new(baseline);
            study.select_node(NodeId::ROOT);
        });
        self.added_nodes.clear();
        self.review.reset(self.view.session());
    }

    /// Plays `moves` from the current node, reusing the nodes that already exist.
    fn play_moves(&mut self, moves: &[AnyMove], context: &mut Context) {
        let mut added_nodes = Vec::new();
        self.try_edit_record(context, |study| {
            moves.iter().try_for_each(|&mv| {
                let tree = study.session().tree();
                let is_new = tree.children(study.node()).all(|child| tree.get_move(child) != Some(mv));
                study.play(mv).map(|()| added_nodes.extend(is_new.then(|| study.node())))
            })
        });
        self.added_nodes.extend(added_nodes);
    }

    fn play_best_line(&mut self, count: usize, context: &mut Context) {
        let line = self.view.analysis.get_best_line().to_vec();
        if let Some((played, rest)) = line.split_at_checked(count) {
            self.play_moves(&played.iter().map(|scored_move| scored_move.mv).collect::<Vec<_>>(), context);
            self.view.analysis.continue_line(rest);
        } else if self.view.is_over() {
            context.set_notice("No moves are left.");
        } else {
            self.view.analysis.is_visible = true;
            context.set_notice("Looking for the best line. Press w again when it shows.");
        }
    }

    /// Selects the parent node. Also deletes the current node if it is an uncommented leaf that was added on this
    /// screen.
    fn undo_move(&mut self, context: &mut Context) {
        let node = self.study().node();
        let tree = self.view.session().tree();
        let is_uncommented_leaf = tree.children(node).next().is_none() && tree.notes(node).is_empty();
        if node == NodeId::ROOT {
            context.set_notice("There is no move to undo.");
        } else if is_uncommented_leaf && self.added_nodes.remove(&node) {
            self.try_edit_record(context, Study::try_delete);
        } else {
            self.view.update_record(&context.env, Study::back);
        }
    }

    /// Returns the nodes that Up and Down cycle through: the current node and its siblings, or else its children.
    /// Returns no nodes if neither list has more than one.
    fn list_alternatives(&self) -> Vec<NodeId> {
        let node = self.study().node();
        let tree = self.view.session().tree();
        let mut lists =
            tree.parent(node).into_iter().chain([node]).map(|parent| tree.children(parent).collect::<Vec<_>>());
        lists.find(|moves| moves.len() > 1).unwrap_or_default()
    }

    fn cycle_alternative(&mut self, offset: isize, context: &mut Context) {
        let moves = self.list_alternatives();
        let index = moves.iter().position(|&node| node == self.study().node()).unwrap_or(0);
        match moves.get(cycle_index(index, offset, moves.len())) {
            Some(&node) => self.go_to_node(node, context),
            None => context.set_notice("There is no variation here. Play another move to start one."),
        }
    }

    fn play_better_move(&mut self, context: &mut Context) {
        if let Some(better_move) = self.review.get_better_move(self.study().node()) {
            self.view.update_record(&context.env, Study::back);
            self.play_moves(&[better_move], context);
        }
    }

    /// Adds pasted moves as a variation if they have the same start position, and otherwise opens a new study.
    fn apply_pasted_content(&mut self, content: PastedContent, context: &mut Context) {
        match content {
            PastedContent::Moves(game)
                if game.to_initial_state().has_same_position(&self.view.game().to_initial_state()) =>
            {
                self.go_to_node(NodeId::ROOT, context);
                self.play_moves(&game.iter_moves().collect::<Vec<_>>(), context);
            }
            content => StudyScreen::open_pasted_content(content, context),
        }
    }

    fn start_game(&self, level: Option<Level>, context: &mut Context) {
        let position = self.view.game().ignore_draw_rule().into_owned();
        let computer = level.map(|level| ComputerOpponent { side: !position.turn(), level });
        let mut session = Session::new(position);
        session.opponent = computer;
        super::open_local_game(session, context);
    }

    fn get_navigation_action(&self, key: KeyCode) -> Option<Action> {
        Some(match key {
            KeyCode::Left | KeyCode::Char('h') => Action::Back,
            KeyCode::Right | KeyCode::Char('l') => Action::Forward,
            KeyCode::Up | KeyCode::Char('k') => Action::CycleAlternative(-1),
            KeyCode::Down | KeyCode::Char('j') => Action::CycleAlternative(1),
            KeyCode::Home => Action::GoTo(NodeId::ROOT),
            KeyCode::End if self.study().is_on_main_line() => Action::GoTo(self.view.session().end_node()),
            KeyCode::End => Action::GoTo(self.view.session().tree().find_line_end(self.study().node())),
            KeyCode::Delete => Action::PromptDelete,
            KeyCode::Esc => Action::RequestExit(ExitTarget::Close(None)),
            _ => return None,
        })
    }
}

impl GameViewScreen for StudyScreen {
    type Action = Action;
    type Record = Study;

    fn view(&self) -> &GameView<Study> {
        &self.view
    }

    fn view_mut(&mut self) -> &mut GameView<Study> {
        &mut self.view
    }

    fn as_board_action(action: &Action) -> Option<BoardAction> {
        if let Action::Board(action) = action { Some(*action) } else { None }
    }

    fn handle_move(&mut self, mv: AnyMove, context: &mut Context) {
        self.play_moves(&[mv], context);
    }

    fn draw(&self, scene: &mut Scene<Action>, context: &Context) {
        draw::draw_screen(self, scene, context);
    }

    fn take_reply(&mut self) -> Option<Action> {
        self.replies.pop()
    }

    fn handle_action(&mut self, action: Action, context: &mut Context) {
        let node = self.study().node();
        match action {
            Action::Board(action) => self.handle_board_action(action, context),
            Action::GoTo(node) => self.go_to_node(node, context),
            Action::Back => {
                self.view.update_record(&context.env, Study::back);
            }
            Action::Forward => {
                self.view.update_record(&context.env, Study::forward);
            }
            Action::CycleAlternative(offset) => self.cycle_alternative(offset, context),
            Action::NextMistake => match self.review.find_next_mistake(self.study()) {
                Ok(mistake) => self.go_to_node(mistake, context),
                Err(error) => context.set_error_notice(error),
            },
            Action::PlayBetterMove => self.play_better_move(context),
            Action::PlayBestLine(count) => self.play_best_line(count, context),
            Action::Undo => self.undo_move(context),
            Action::Promote if self.study().is_on_main_line() => context.set_notice("This is the main line already."),
            Action::Promote => self.try_edit_record(context, Study::try_promote),
            Action::PromptDelete if node == NodeId::ROOT => context.set_notice("There is no move here to delete."),
            Action::PromptDelete => {
                let scope = if self.study().is_on_main_line() { "game" } else { "variation" };
                let prompt = format!("Delete this move and the rest of the {scope}?");
                let on_confirm = self.replies.bind_action(Action::Delete);
                context.open_screen(build_confirm_dialog("Delete", prompt, on_confirm, None));
            }
            Action::Delete => self.try_edit_record(context, Study::try_delete),
            Action::PromptRevert if !self.is_modified() => context.set_notice("There are no changes to discard."),
            Action::PromptRevert => {
                let prompt = "Discard all changes since this game was opened or saved?".to_owned();
                let on_confirm = self.replies.bind_action(Action::Revert(None));
                context.open_screen(build_confirm_dialog("Discard", prompt, on_confirm, None));
            }
            Action::Revert(target) => {
                self.revert_changes(context);
                if let Some(target) = target {
                    self.handle_action(Action::Exit(target), context);
                }
            }
            Action::EditComment => {
                let title = if node == NodeId::ROOT { "Comment on the game" } else { "Comment on the move" };
                let notes = self.view.session().tree().notes(node);
                let reply = self.replies.bind_constructor(Action::SetComment);
                let editor = TextEditorDialog::new(title, notes.after.as_str(), reply);
                context.open_screen(editor.with_preface(notes.before.as_str()).with_live_updates());
            }
            Action::SetComment(text) => self.try_edit_record(context, |study| study.try_set_comment(&text)),
            Action::EditDetails => {
                let reply = self.replies.bind_constructor(Action::SetTags);
                context.open_screen(details::build_dialog(self.view.session(), reply));
            }
            Action::SetTags(tags) => self.edit_record(context, |study| *study.tags_mut() = tags),
            Action::Hint | Action::SelectOpponent if self.view.is_over() => context.set_notice("No moves are left."),
            Action::Hint => self.view.analysis.is_hint_requested = true,
            Action::ToggleAnalysis => {
                self.view.analysis.is_visible ^= true;
                context.env.settings.choices.is_study_analysis_enabled = self.view.analysis.is_visible;
            }
            Action::SelectOpponent => context.open_screen(menus::build_opponent_menu(self.view.game(), &self.replies)),
            Action::StartGame(level) => self.start_game(level, context),
            Action::EditPosition => {
                let id = context.allocate_game_id();
                let reply = self.replies.bind_constructor(move |game| Action::OpenPosition(id, game));
                match PositionEditorScreen::new(id, self.view.game(), reply) {
                    Ok(editor) => context.open_screen(editor),
                    Err(error) => context.set_error_notice(error),
                }
            }
            Action::OpenPosition(id, game) => {
                StudyScreen::open_new_record(id, Session::new(game), NodeId::ROOT, context)
            }
            Action::Copy(copy_format) => match copy_format.format_study(self.study()) {
                Ok(text) => clipboard::copy_and_display(text, context),
                Err(error) => context.set_error_notice(error),
            },
            Action::EnterText => {
                let reply = self.replies.bind_constructor(Action::Paste);
                let editor = TextEditorDialog::new("Moves, a position or a game", "", reply);
                let editor = editor.with_backup(self.view.game().kind(), context);
                context.open_screen(editor);
            }
            Action::Paste(text) => self.handle_paste(&text, context),
            Action::OpenPasted(content) => self.apply_pasted_content(content, context),
            Action::OpenMoreMenu => {
                context.open_screen(menus::build_more_menu(self.view.game().kind(), &self.replies, context))
            }
            Action::Help => context.open_screen(HelpScreen::with_keys_page(self.view.game().kind(), KeyContext::Study)),
            Action::Save(target) => {
                let on_saved = self.replies.bind_action(Action::Saved(target));
                save::open_save_dialog(self.id, self.view.session(), Some(on_saved), context);
            }
            Action::Saved(None) => self.baseline = None,
            Action::RequestExit(target) if self.has_save_prompt && self.is_modified() => {
                context.open_screen(menus::build_unsaved_changes_dialog(target, &self.replies))
            }
            Action::RequestExit(target) | Action::Saved(Some(target)) | Action::Exit(target) => match target {
                ExitTarget::Close(reply) => context.close_with_reply(reply),
                ExitTarget::Quit => context.request_quit(),
            },
        }
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            return EventResult::Ignored;
        }
        // While a move is being entered, the board handles the arrow keys and Esc.
        if let Some(action) = self.get_navigation_action(key.code).filter(|_| !self.view.is_entering_move()) {
            self.handle_action(action, context);
            return EventResult::Consumed;
        }
        self.handle_board_key(key.code, context)
    }

    fn handle_paste(&mut self, text: &str, context: &mut Context) {
        let bind_content = |content| self.replies.bind_action(Action::OpenPasted(content));
        paste::open_paste_dialog(text, self.view.game(), bind_content, context);
    }

    /// Prioritizes shallow tasks over deep ones, and at each depth the current position over the game review.
    fn get_engine_request(&self) -> Option<ScreenEngineRequest<'_>> {
        let analysis = &self.view.analysis;
        let position = self.view.game();
        let with_revision = |task: Option<EngineTask>| task.map(|task| (task, self.view.revision()));
        let (task, revision) = with_revision(analysis.get_foreground_task(position))
            .or_else(|| self.review.get_next_task(AnalysisDepth::Shallow))
            .or_else(|| with_revision(analysis.get_background_task(position)))
            .or_else(|| self.review.get_next_task(AnalysisDepth::Deep))?;
        Some(ScreenEngineRequest { task, revision, session: self.view.session(), position })
    }

    fn handle_engine_response(&mut self, response: EngineResponse, _: &mut Context) {
        self.review.handle_engine_response(&response);
        self.view.analysis.handle_response(response);
    }
}
