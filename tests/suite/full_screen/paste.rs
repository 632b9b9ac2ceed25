//! Property tests of pasting valid and corrupt text.

use std::time::Instant;

use crossterm::event::{Event as Input, KeyCode};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use super_connect_four::game::Game;
use super_connect_four::games::AnyGame;
use super_connect_four::record;
use super_connect_four::session::Session;
use super_connect_four::tui::{App, Effect, Event, InitialScreen, Renderer};

use super::headless::{THEME, create_app, find_autosaved_ply_count, press_key};
use crate::support::{create_game, create_seeded_config};

const GAME_KINDS: [&str; 5] = ["4", "10", "11", "classic", "checkers"];

/// Generates an unfinished game with at least one move.
fn generate_game() -> impl Strategy<Value = AnyGame> {
    (select(GAME_KINDS.to_vec()), prop::collection::vec(any::<Index>(), 1..30)).prop_map(|(kind, choices)| {
        let mut game = create_game(kind, "");
        for choice in choices {
            let next = game.with_move(*choice.get(&game.generate_legal_moves().unwrap())).unwrap();
            if next.outcome().is_none() {
                game = next;
            }
        }
        game
    })
}

fn create_study_app(game: AnyGame, now: Instant) -> App {
    let mut app = App::new(THEME, (80, 24), now);
    app.open_start_screen(InitialScreen::Study(Box::new(Session::new(game))));
    app
}

fn create_paste_event(text: &str) -> Event {
    Event::Terminal(Input::Paste(text.replace('\n', "\r")))
}

/// Returns the text that the item `item_key` of the study's More menu copies at the last move.
fn copy_from_menu(app: &mut App, item_key: char, now: Instant) -> String {
    app.handle_event(Event::Terminal(Input::Key(KeyCode::End.into())), now);
    let get_copied_text = |effect| if let Effect::CopyToClipboard(text) = effect { Some(text) } else { None };
    let effects: Vec<_> = ['o', item_key, 'q'].into_iter().flat_map(|key| press_key(app, key, now)).collect();
    effects.into_iter().find_map(get_copied_text).unwrap()
}

/// Generates valid paste text with up to 3 ranges replaced.
fn generate_corrupt_text() -> impl Strategy<Value = String> {
    let samples = ["4453", "https://example.org/?pos=4453", "W:W18,K24:B1-3", "1. 11-15 {a} (1. 9-13) 23-19 1-0"];
    let valid_text = prop_oneof![
        select(samples.to_vec()).prop_map(str::to_owned),
        (generate_game(), select(vec!['p', 'm'])).prop_map(|(game, item_key)| {
            let now = Instant::now();
            copy_from_menu(&mut create_study_app(game, now), item_key, now)
        }),
        generate_game().prop_map(|game| record::write(&Session::new(game))),
    ];
    let replacement = r#"[0-9]{1,11}|[ \n.XOKx:,(){}\[\]"*#-]{0,2}|flip|rot|.{1,2}"#;
    (valid_text, prop::collection::vec((any::<Index>(), 0..4usize, replacement), 0..4)).prop_map(|(mut text, edits)| {
        for (start, length, replacement) in edits {
            let start = text.floor_char_boundary(start.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &replacement);
        }
        text
    })
}

proptest! {
    #![proptest_config(create_seeded_config(128))]

    #[test]
    fn copied_text_round_trips_through_paste(game in generate_game(), item_key in select(vec!['p', 'm', 'g'])) {
        let now = Instant::now();
        let text = copy_from_menu(&mut create_study_app(game.clone(), now), item_key, now);
        let mut target = create_study_app(game.to_initial_state(), now);
        target.handle_event(create_paste_event(&text), now);
        // In classic, option `a` uses 1-based columns if the digits are valid that way; `b` then uses 0-based ones.
        for choice in ['b', 'a'] {
            press_key(&mut target, choice, now);
        }
        prop_assert_eq!(copy_from_menu(&mut target, item_key, now), text);
    }

    #[test]
    fn corrupt_paste_never_modifies_game(game in generate_game(), text in generate_corrupt_text()) {
        let now = Instant::now();
        let mut app = create_app(Session::new(game), now);
        let mut effects = app.handle_event(create_paste_event(&text), now);
        let frame = Renderer::default().refresh(&app);
        prop_assert!(frame.contains("Pasted") || frame.contains("paste"));
        if frame.contains("Pasted") {
            effects.extend(press_key(&mut app, 'a', now));
            prop_assert!(Renderer::default().refresh(&app).contains("More"), "the study board must open");
        }
        prop_assert_eq!(find_autosaved_ply_count(&effects), None);
    }
}
