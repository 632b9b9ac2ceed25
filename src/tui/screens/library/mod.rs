//! The screen that lists the games of the library, a collection or a directory.

mod draw;
mod list;
mod open_dialog;
mod rows;
mod score;

use std::path::PathBuf;

use crossterm::event::{KeyCode, KeyEvent};
use list::{EntryList, ListDirection, StatusFilter};

use super::exercise::problem;
use super::game::GameScreen;
use super::prompt::build_confirm_dialog;
use super::study::StudyScreen;
use super::title_bar::TitleAction;
use crate::record::library::{EntryContent, ListSource};
use crate::text::format_sentence;
use crate::tui::compositor::{Context, EventResult, ReplyQueue, Screen, ScreenMessage, ScrollEvent};
use crate::tui::effects::storage::{ListId, OpenedItem, StorageCommand, StorageEvent};
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text_field::TextField;

/// The maximum length of the search text, in characters.
const MAX_SEARCH_LENGTH: usize = 80;

const ROWS_PER_SCROLL_STEP: isize = 3;

pub struct LibraryScreen {
    id: ListId,
    source: ListSource,
    list: EntryList,
    is_complete: bool,
    /// The index of the first visible row.
    scroll_offset: usize,
    search_field: TextField,
    is_searching: bool,
    /// The cached score against the computer, because computing it iterates over the list.
    score_text: Option<String>,
    /// The mode in which to open the entry that is being loaded.
    pending_mode: Option<OpenMode>,
    /// The one-based number of a game to open as soon as it is listed.
    requested_number: Option<usize>,
    replies: ReplyQueue<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenMode {
    Study,
    Resume,
    Solve,
}

#[derive(Clone)]
pub enum Action {
    Title(TitleAction),
    /// Selects the row, or opens it if it is already selected.
    ClickRow(usize),
    Open(OpenMode),
    OpenAdjacent(ListDirection, OpenMode),
    FocusSearch,
    NextFilter,
    PromptOpenFile,
    /// Opens the item that the Open dialog loaded.
    OpenLoaded(OpenedItem),
    PromptDelete,
    Delete(PathBuf),
}

pub fn open_library(context: &mut Context) {
    open_list(ListSource::Library, None, context);
}

/// Opens the list of `source`, and then the game with the one-based `requested_number`, if any.
pub fn open_list(source: ListSource, requested_number: Option<usize>, context: &mut Context) {
    let id = ListId::default();
    context.push_storage_command(StorageCommand::List(id.clone(), source.clone()));
    context.open_screen(LibraryScreen {
        id,
        source,
        list: EntryList::default(),
        is_complete: false,
        scroll_offset: 0,
        search_field: TextField::new(MAX_SEARCH_LENGTH),
        is_searching: false,
        score_text: None,
        pending_mode: None,
        requested_number,
        replies: ReplyQueue::default(),
    });
}

impl LibraryScreen {
    fn is_library(&self) -> bool {
        matches!(self.source, ListSource::Library)
    }

    /// Returns the mode for the Enter key: resume an unfinished library game, solve a problem, or study any other game.
    fn get_default_mode(&self) -> OpenMode {
        match self.list.get_selected_entry().and_then(|entry| entry.summary()) {
            Some(game) if game.outcome.is_none() && self.is_library() => OpenMode::Resume,
            Some(game) if game.problem_result.is_some() => OpenMode::Solve,
            _ => OpenMode::Study,
        }
    }

    fn apply_search(&mut self, filter: StatusFilter) {
        self.list.set_search(self.search_field.text(), filter);
        self.score_text = score::format_score(&self.list);
    }

    fn open_selected_entry(&mut self, mode: OpenMode, context: &mut Context) {
        let Some(entry) = self.list.get_selected_entry() else { return };
        if let EntryContent::Invalid(_) = entry.content {
            return context.set_notice(rows::describe_entry(entry));
        }
        context.push_storage_command(StorageCommand::Open(entry.location.clone()));
        self.pending_mode = Some(mode);
    }

    /// Opens the screen for `item`. `mode` is `None` if `item` is not an entry of this list.
    fn open_loaded_item(&self, item: &OpenedItem, mode: Option<OpenMode>, context: &mut Context) {
        let (id, session, is_in_library) = match item {
            OpenedItem::List(source) => return open_list(source.clone(), None, context),
            OpenedItem::Game { id, session, is_in_library } => (*id, (**session).clone(), *is_in_library),
        };
        if mode == Some(OpenMode::Resume) {
            return context.open_screen(GameScreen::new(id, session, context));
        }
        let bind_adjacent = |direction, mode| {
            self.list.find_adjacent_game(direction)?;
            Some(self.replies.bind_action(Action::OpenAdjacent(direction, mode)))
        };
        let is_problem = problem::is_problem(&session);
        if is_problem && mode == Some(OpenMode::Solve) {
            return problem::open_problem(&session, bind_adjacent(ListDirection::Next, OpenMode::Solve), context);
        }
        let mut study = StudyScreen::new(id, session, context);
        if !is_in_library {
            study = study.with_save_prompt();
        }
        if is_problem && mode.is_some() {
            let on_solve = self.replies.bind_action(Action::Open(OpenMode::Solve));
            study = study.with_parent_button(Button::new('!', "Solve", on_solve));
        }
        for (key, label, direction) in [('[', "Prev", ListDirection::Previous), (']', "Next", ListDirection::Next)] {
            if mode.is_some()
                && let Some(reply) = bind_adjacent(direction, OpenMode::Study)
            {
                study = study.with_parent_button(Button::new(key, label, reply));
            }
        }
        context.open_screen(study);
    }

    fn handle_batch(&mut self, is_last: bool, context: &mut Context) {
        self.is_complete = is_last;
        self.score_text = score::format_score(&self.list);
        // Opening is deferred until the following game is listed too, so that the Next button is available.
        if let Some(number) = self.requested_number.take_if(|number| is_last || self.list.total_count() > *number) {
            self.list.select_row(number - 1);
            self.open_selected_entry(self.get_default_mode(), context);
        }
    }

    fn handle_search_key(&mut self, key: KeyEvent, context: &mut Context) {
        match key.code {
            KeyCode::Enter | KeyCode::Tab => self.is_searching = false,
            _ => {
                let previous_text = self.search_field.text().to_owned();
                context.report_error(self.search_field.handle_key(key));
                if self.search_field.text() != previous_text {
                    self.apply_search(self.list.filter());
                }
            }
        }
    }
}

impl Screen for LibraryScreen {
    type Action = Action;

    fn draw(&self, scene: &mut Scene<Action>, context: &Context) {
        draw::draw_screen(self, scene, context);
    }

    fn take_reply(&mut self) -> Option<Action> {
        self.replies.pop()
    }

    fn handle_action(&mut self, action: Action, context: &mut Context) {
        self.is_searching = false;
        match action {
            Action::Title(TitleAction::Help) => super::form_screen::open_help(context),
            Action::Title(TitleAction::Quit) => context.request_quit(),
            Action::Title(TitleAction::Leave) => context.close_screen(),
            Action::ClickRow(row) if row == self.list.selected_row() => {
                self.open_selected_entry(self.get_default_mode(), context)
            }
            Action::ClickRow(row) => self.list.select_row(row),
            Action::Open(mode) => self.open_selected_entry(mode, context),
            Action::OpenAdjacent(direction, mode) => {
                self.list.select_row(self.list.find_adjacent_game(direction).unwrap_or(self.list.selected_row()));
                self.open_selected_entry(mode, context);
            }
            Action::FocusSearch => self.is_searching = true,
            Action::NextFilter => self.apply_search(self.list.filter().to_next()),
            Action::PromptOpenFile => {
                context.open_screen(open_dialog::build_dialog(self.replies.bind_constructor(Action::OpenLoaded)))
            }
            Action::OpenLoaded(item) => self.open_loaded_item(&item, None, context),
            Action::PromptDelete => {
                if let Some(path) = self.list.get_selected_entry().and_then(|entry| entry.path()) {
                    let prompt = "Delete this game for good?".to_owned();
                    let on_confirm = self.replies.bind_action(Action::Delete(path.to_owned()));
                    context.open_screen(build_confirm_dialog("Delete", prompt, on_confirm, None));
                }
            }
            Action::Delete(path) => context.push_storage_command(StorageCommand::Delete(path)),
        }
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        let page_size = draw::compute_page_size(self, context) as isize;
        match key.code {
            KeyCode::Up => self.list.move_selection(-1),
            KeyCode::Down => self.list.move_selection(1),
            KeyCode::PageUp => self.list.move_selection(-page_size),
            KeyCode::PageDown => self.list.move_selection(page_size),
            KeyCode::Esc if self.is_searching || !self.search_field.text().is_empty() => {
                self.is_searching = false;
                self.search_field.set_text("");
                self.apply_search(self.list.filter());
            }
            _ if self.is_searching => self.handle_search_key(key, context),
            KeyCode::Home => self.list.select_row(0),
            KeyCode::End => self.list.select_row(usize::MAX),
            KeyCode::Enter => self.open_selected_entry(self.get_default_mode(), context),
            KeyCode::Esc => context.close_screen(),
            _ => return EventResult::Ignored,
        }
        EventResult::Consumed
    }

    fn handle_scroll(&mut self, event: ScrollEvent, _: &mut Context) {
        self.list.move_selection(-isize::from(event.delta_y) * ROWS_PER_SCROLL_STEP);
    }

    fn handle_paste(&mut self, text: &str, context: &mut Context) {
        self.is_searching = true;
        context.report_error(self.search_field.handle_paste(text));
        self.apply_search(self.list.filter());
    }

    fn handle_message(&mut self, message: &ScreenMessage, context: &mut Context) {
        let ScreenMessage::Storage(event) = message else { return };
        match event {
            StorageEvent::ListBatch { id, batch, is_last } if *id == self.id => {
                self.list.extend(batch);
                self.handle_batch(*is_last, context);
            }
            StorageEvent::LibraryChanged(path, entry) if self.is_library() => {
                self.list.update_entry(path, entry.as_ref());
                self.score_text = score::format_score(&self.list);
            }
            StorageEvent::Opened(result) => match (self.pending_mode.take(), result) {
                (None, _) => {}
                (mode, Ok(item)) => self.open_loaded_item(item, mode, context),
                (_, Err(error)) => context.set_notice(format_sentence(format_args!("could not open {error}"))),
            },
            _ => {}
        }
    }

    /// Scrolls so that the selected row is visible.
    fn handle_tick(&mut self, context: &mut Context) {
        let page_size = draw::compute_page_size(self, context);
        let selected = self.list.selected_row();
        let max_offset = self.list.iter_matching().len().saturating_sub(page_size);
        self.scroll_offset =
            self.scroll_offset.min(max_offset).clamp((selected + 1).saturating_sub(page_size), selected);
    }

    fn is_waiting(&self) -> bool {
        let is_first_batch_pending = self.list.total_count() == 0 && !self.is_complete;
        self.pending_mode.is_some() || self.requested_number.is_some() || is_first_batch_pending
    }
}
