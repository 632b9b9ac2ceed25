//! The menu of resumable games.

use std::time::Duration;

use super::form_screen::FormScreen;
use super::game::GameScreen;
use super::prompt::build_confirm_dialog;
use crate::game::Game;
use crate::text::format_count;
use crate::tui::compositor::{Context, ReplyQueue};
use crate::tui::effects::storage::{SavedGame, StorageCommand};
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::form::{Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

struct SavedGameMenu {
    games: Vec<SavedGame>,
    /// The entry that reconnects to the last server, if there is one.
    online_entry: Option<Button<fn(&mut Context)>>,
    replies: ReplyQueue<Action>,
}

#[derive(Clone, Copy)]
enum Action {
    Resume(usize),
    Open(fn(&mut Context)),
    PromptDelete(usize),
    Delete(usize),
    Back,
}

/// Opens the menu of `games`, or resumes the game directly if it is the only entry.
pub fn resume_or_list_games(games: Vec<SavedGame>, context: &mut Context) {
    let online_entry = super::online::build_resume_entry(context);
    match (&games[..], &online_entry) {
        ([], None) => context.set_notice("There is no game to resume."),
        ([game], None) => context.open_screen(GameScreen::new(game.id, game.session.clone(), context)),
        _ => context.open_screen(SavedGameMenu { games, online_entry, replies: ReplyQueue::default() }.into_screen()),
    }
}

impl FormScreen for SavedGameMenu {
    type Action = Action;

    fn build_form(&self, state: &FormState, context: &Context) -> Form<Action> {
        let labels = self.games.iter().map(|game| describe_game(game, &context.env));
        let games = labels.enumerate().map(|(index, label)| Button::without_key(label, Action::Resume(index)));
        let online_entry = self.online_entry.clone().map(|entry| entry.map(Action::Open));
        let mut rows: Vec<_> = games.chain(online_entry).map(FormRow::MenuItem).collect();
        let mut buttons = vec![Button::new('b', "Back", Action::Back)];
        if state.focus_index() < self.games.len() {
            buttons.push(Button::new('d', "Delete", Action::PromptDelete(state.focus_index())));
        }
        rows.extend([FormRow::Gap, FormRow::Buttons(buttons)]);
        Form { width: 78, ..Form::new("Resume a game", rows, Action::Back) }
    }

    fn take_reply(&mut self) -> Option<Action> {
        self.replies.pop()
    }

    fn handle_action(&mut self, action: Action, state: &mut FormState, context: &mut Context) {
        match action {
            Action::Resume(index) => {
                let SavedGame { id, session, .. } = self.games.swap_remove(index);
                context.replace_screen(GameScreen::new(id, session, context));
            }
            Action::Open(command) => {
                context.close_screen();
                command(context);
            }
            Action::PromptDelete(index) => {
                let on_confirm = self.replies.bind_action(Action::Delete(index));
                context.open_screen(build_confirm_dialog("Delete", "Delete this saved game?".into(), on_confirm, None));
            }
            Action::Delete(index) => {
                context.push_storage_command(StorageCommand::Discard(self.games.remove(index).id));
                state.set_focus(0);
                if self.games.is_empty() {
                    context.close_screen();
                }
            }
            Action::Back => context.close_screen(),
        }
    }
}

fn describe_game(SavedGame { session, age, .. }: &SavedGame, env: &Environment) -> String {
    let opponent = session.opponent.map_or("two players".to_owned(), |opponent| format!("vs {}", opponent.level));
    let title = session.game().kind().format_title();
    let moves = format_count(session.game().compute_last_move_number(), "move");
    if env.is_narrow() {
        format!("{title}, {opponent}, {moves}, {}", format_age(*age))
    } else {
        format!("{title:26} {opponent:12} {moves:10} {}", format_age(*age))
    }
}

fn format_age(age: Duration) -> String {
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    match units.into_iter().find(|&(seconds, _)| age.as_secs() >= seconds) {
        Some((seconds, unit)) => format!("{} ago", format_count((age.as_secs() / seconds) as usize, unit)),
        None => "just now".to_owned(),
    }
}
