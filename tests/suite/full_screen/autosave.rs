//! Every record that the user creates or edits is stored, or the failure is reported.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use proptest::prelude::*;
use proptest::sample::select;
use super_connect_four::game::Game;
use super_connect_four::record;
use super_connect_four::session::{NodeId, Session, Study};

use super::{
    create_command, get_data_directory, read_finished_games, spawn_app, start_app, wait_until_absent, write_data_file,
};
use crate::support::terminal::Terminal;
use crate::support::{TestDirectory, create_game, create_seeded_config, wait_until};

const CTRL_C: &str = "\x03";
const ESCAPE: &str = "\x1b";
const UNFINISHED_GAME: &str = "format: 1\ngame: 9\nmoves: 0 1 2 3 4 5\n";
const FINISHED_GAME: &str = "format: 1\ngame: 9\ncomputer: O easy\nmoves: 0 0 1 1 2 2 3\n";

/// Returns the text of every library entry, finished or not.
fn read_library(home: &TestDirectory) -> Vec<String> {
    let directories = ["autosave", "library"].map(|name| get_data_directory(home).join(name));
    let files = directories.iter().flat_map(fs::read_dir).flatten().flatten();
    let files = files.filter(|file| !file.file_name().to_string_lossy().starts_with('.'));
    files.flat_map(|file| fs::read_to_string(file.path())).collect()
}

#[track_caller]
fn read_single_entry(home: &TestDirectory) -> String {
    let [entry] = read_library(home).try_into().expect("the library has exactly one entry");
    entry
}

#[track_caller]
fn wait_for_single_entry(home: &TestDirectory, expected_text: &str) {
    wait_until(expected_text, || matches!(&read_library(home)[..], [entry] if entry.contains(expected_text)));
}

#[track_caller]
fn exit_with_keys(mut terminal: Terminal, keys: &str) {
    terminal.send_keys(keys);
    assert!(terminal.wait_for_exit().success());
}

fn open_empty_study(home: &TestDirectory) -> Terminal {
    let mut terminal = start_app(home, "play");
    terminal.send_keys_and_wait("s9t", "At the start");
    terminal
}

#[test]
fn resumed_study_undone_to_the_start_retains_its_notes() {
    // The comment is on the move, or on the game.
    for keys in ["2tMy note\r", "tMy note\r2"] {
        let home = TestDirectory::new();
        exit_with_keys(open_empty_study(&home), &format!("{keys}{CTRL_C}"));
        let mut terminal = start_app(&home, "play");
        terminal.send_keys_and_wait("r", "Player O to move");
        exit_with_keys(terminal, "uq");
        assert!(read_single_entry(&home).contains("My note"));
    }
}

#[test]
fn resumed_game_retains_undone_moves_as_a_variation() {
    let home = TestDirectory::new();
    write_data_file(&home, "autosave/game.txt", UNFINISHED_GAME);
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("r", "Player X to move");
    exit_with_keys(terminal, "uuuuuuq");
    assert!(read_single_entry(&home).contains("(0 1 2 3 4 5)"));
}

#[test]
fn record_without_content_leaves_no_entry() {
    let home = TestDirectory::new();
    exit_with_keys(start_app(&home, "play 9"), "2uq");
    exit_with_keys(open_empty_study(&home), "2uq");
    assert_eq!(read_library(&home), [""; 0]);
}

#[test]
fn notes_on_finished_game_update_its_entry_with_names_date_and_score() {
    let home = TestDirectory::new();
    let mut command = create_command(&home, "play 9 --vs easy");
    command.env("USER", "zoe");
    let mut terminal = spawn_app(command);
    terminal.send_keys_and_wait("zyvtToo soon.\rs\r", "Saved to game.txt");
    terminal.send_keys_and_wait("ml", "1 game ");
    terminal.wait_for_text("easy 0-0-1");
    let entry = read_single_entry(&home);
    assert!(["Too soon.", "\ndate: 20", "player X: zoe"].iter().all(|text| entry.contains(text)), "{entry}");
    assert_eq!(home.read_file("game.txt"), entry);
}

#[test]
fn notes_persist_after_second_study_and_undo_and_redo_of_final_move() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 9");
    terminal.send_keys_and_wait("0011223vtFirst\r", "X 3*");
    terminal.send_keys_and_wait(ESCAPE, "Press v to study it");
    terminal.send_keys_and_wait("u", "Player X to move");
    exit_with_keys(terminal, "yvhtSecond\rq");
    let entry = read_single_entry(&home);
    assert!(entry.contains("First") && entry.contains("Second"), "{entry}");
}

#[test]
fn undo_after_the_end_retains_the_finished_game() {
    let home = TestDirectory::new();
    exit_with_keys(start_app(&home, "play 9"), "0011223u8q");
    assert_eq!((read_finished_games(&home).len(), read_library(&home).len()), (1, 2));
}

#[test]
fn library_file_named_on_the_command_line_is_updated_in_place() {
    let home = TestDirectory::new();
    write_data_file(&home, "library/game.txt", FINISHED_GAME);
    let mut command = create_command(&home, "play");
    command.arg(get_data_directory(&home).join("library/game.txt"));
    exit_with_keys(spawn_app(command), &format!("tMy note\r{CTRL_C}"));
    assert!(read_single_entry(&home).contains("My note"));
}

#[test]
fn user_file_linked_from_the_library_is_not_modified() {
    let home = TestDirectory::with_file("mine.txt", FINISHED_GAME);
    fs::create_dir_all(get_data_directory(&home).join("library")).unwrap();
    symlink(home.join("mine.txt"), get_data_directory(&home).join("library/link.txt")).unwrap();
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("ls", "At the start");
    exit_with_keys(terminal, &format!("tMy note\r{CTRL_C}"));
    assert_eq!(home.read_file("mine.txt"), FINISHED_GAME);
    assert!(read_library(&home).iter().any(|entry| entry.contains("My note")));
}

#[test]
fn save_prompt_for_a_user_file_saves_discards_or_leaves_the_changes_in_the_library() {
    for (keys, is_file_changed, entry_count) in [("s\r", true, 0), ("d", false, 0), ("l", false, 1)] {
        let home = TestDirectory::with_file("mine.txt", FINISHED_GAME);
        let mut terminal = start_app(&home, "play mine.txt");
        terminal.send_keys_and_wait("tMy note\rq", "Unsaved changes");
        exit_with_keys(terminal, keys);
        assert_eq!(home.read_file("mine.txt") != FINISHED_GAME, is_file_changed);
        let entries = read_library(&home);
        assert_eq!(entries.len(), entry_count);
        // The copy must not count in the score against the computer.
        assert!(entries.iter().all(|entry| entry.contains("My note") && !entry.contains("computer:")));
    }
}

#[test]
fn file_with_a_guessed_encoding_is_never_overwritten() {
    let content = b"format: 1\ngame: 9\nplayer X: H\xe9l\xe8ne\nmoves: 0 1\n";
    let home = TestDirectory::with_file("mine.txt", content);
    let mut terminal = start_app(&home, "play mine.txt");
    terminal.send_keys_and_wait("tMy note\rs", "mine-2.txt");
    terminal.send_keys_and_wait("\x15mine.txt\r", "Could not save");
    exit_with_keys(terminal, CTRL_C);
    assert_eq!(fs::read(home.join("mine.txt")).unwrap(), content);
    assert!(read_single_entry(&home).contains("Hélène"));
}

#[test]
fn discarding_changes_restores_the_library_entry() {
    let home = TestDirectory::new();
    write_data_file(&home, "autosave/game.txt", UNFINISHED_GAME);
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("ls", "At the start");
    terminal.send_keys_and_wait("llzytMy note\r", "Move 1 of 1");
    wait_for_single_entry(&home, "My note");
    exit_with_keys(terminal, "oryq");
    assert_eq!(read_single_entry(&home), record::write(&Session::new(create_game("9", "0 1 2 3 4 5"))));
}

#[test]
fn unconfirmed_name_persists_after_interrupt() {
    let home = TestDirectory::new();
    exit_with_keys(open_empty_study(&home), &format!("onAnn{CTRL_C}"));
    assert!(read_single_entry(&home).contains("player X: Ann"));
}

#[test]
fn unconfirmed_comment_persists_after_alt_keys() {
    let home = TestDirectory::new();
    exit_with_keys(open_empty_study(&home), &format!("tMy note{ESCAPE}b{ESCAPE}q{CTRL_C}"));
    assert!(read_single_entry(&home).contains("My note"));
}

#[test]
fn unconfirmed_game_text_persists_after_interrupt() {
    let home = TestDirectory::new();
    exit_with_keys(open_empty_study(&home), &format!("ot1 2 fli{CTRL_C}"));
    assert!(read_single_entry(&home).contains("1 2 fli"));
}

#[test]
fn position_from_command_line_persists_after_quit() {
    let home = TestDirectory::new();
    exit_with_keys(start_app(&home, "play checkers --fen W:W18:B1"), "q");
    assert!(read_single_entry(&home).contains("W:W18:B1"));
}

#[test]
fn classic_position_with_extra_x_is_stored_with_o_to_move() {
    let diagram = format!("{}X......", ".......\n".repeat(5));
    for keys in ["oex\r".to_owned(), format!("{ESCAPE}[200~{diagram}{ESCAPE}[201~\r")] {
        let home = TestDirectory::with_file("game.txt", "format: 1\ngame: classic\nmoves:\n");
        let mut terminal = start_app(&home, "play game.txt");
        terminal.send_keys(&keys);
        wait_for_single_entry(&home, "turn: O");
    }
}

#[test]
fn canceled_dialog_leaves_no_entry() {
    for (keys, title, stored_text) in
        [("tDraft", "Comment on the game", "Draft"), ("onAnn", "such as 1946", "Ann"), ("oex", "Set up a", "board:")]
    {
        let home = TestDirectory::new();
        let mut terminal = open_empty_study(&home);
        terminal.send_keys_and_wait(keys, title);
        wait_for_single_entry(&home, stored_text);
        terminal.send_keys(ESCAPE);
        wait_until_absent(&mut terminal, title);
        exit_with_keys(terminal, "q");
        assert_eq!(read_library(&home), [""; 0]);
    }
}

#[test]
fn edited_position_persists_after_quit_with_or_without_confirmation() {
    for exit_keys in ["\rq", CTRL_C] {
        let home = TestDirectory::new();
        exit_with_keys(open_empty_study(&home), &format!("oexlo{exit_keys}"));
        assert!(read_single_entry(&home).contains("XO......."));
    }
}

#[test]
fn pasted_game_persists_after_quit() {
    let home = TestDirectory::new();
    let mut terminal = open_empty_study(&home);
    terminal.paste_text("[Event \"Pasted open\"] 1. 11-15 23-19 1-0");
    exit_with_keys(terminal, "\rq");
    assert!(read_single_entry(&home).contains("Pasted open"));
}

#[test]
fn paste_over_a_field_limit_is_rejected_with_a_message() {
    for (keys, limit) in [("tDraft", 20_000), ("onDraft", 255)] {
        let home = TestDirectory::new();
        let mut terminal = open_empty_study(&home);
        // In the smallest window the dialog covers the status lines.
        terminal.resize(40, 20);
        terminal.send_keys_and_wait(keys, "Draft");
        terminal.paste_text(&"w".repeat(limit));
        terminal.wait_for_text(&format!("{limit} characters"));
        exit_with_keys(terminal, "\rq");
        assert!(read_single_entry(&home).contains("Draft\n"));
    }
}

#[test]
fn variation_past_the_nesting_limit_is_rejected_and_autosave_continues() {
    let nested_variations = format!("{}{}", "(flip rot ".repeat(256), ")".repeat(256));
    let home = TestDirectory::new();
    write_data_file(&home, "autosave/deep.txt", &format!("format: 1\ngame: 9\nmoves: rot {nested_variations}\n"));
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("ls", "At the start");
    terminal.send_keys_and_wait(&"f".repeat(256), "Variation: move 128");
    terminal.send_keys_and_wait("rhf", "256");
    exit_with_keys(terminal, "tMy note\rq");
    let entry = read_single_entry(&home);
    assert!(entry.contains("My note") && record::read(&entry).all(|game| game.is_ok()));
}

/// Finishes a game while a regular file occupies the path of the library directory.
fn finish_game_with_failing_writes(home: &TestDirectory) -> Terminal {
    write_data_file(home, "library", "");
    let mut terminal = start_app(home, "play 9");
    terminal.send_keys_and_wait("0011223", "not saved");
    terminal
}

#[test]
fn failed_write_is_retried_without_further_input() {
    let home = TestDirectory::new();
    let mut terminal = finish_game_with_failing_writes(&home);
    fs::remove_file(get_data_directory(&home).join("library")).unwrap();
    wait_until_absent(&mut terminal, "not saved");
    assert_eq!([read_single_entry(&home)], read_finished_games(&home)[..]);
}

#[test]
fn failed_write_is_retried_at_exit() {
    let home = TestDirectory::new();
    let terminal = finish_game_with_failing_writes(&home);
    fs::remove_file(get_data_directory(&home).join("library")).unwrap();
    exit_with_keys(terminal, "q");
    assert_eq!([read_single_entry(&home)], read_finished_games(&home)[..]);
}

#[test]
fn write_that_fails_at_exit_is_reported_with_the_record_on_the_restored_terminal() {
    let home = TestDirectory::new();
    let mut terminal = finish_game_with_failing_writes(&home);
    terminal.send_keys_and_wait("vtMy note\rq", "error: a game could not be saved");
    terminal.wait_for_text("3 # My note");
    assert!(!terminal.screen().alternate_screen() && !terminal.wait_for_exit().success());
}

#[test]
fn failed_write_is_not_reported_after_game_is_saved_to_file() {
    let home = TestDirectory::new();
    let mut terminal = finish_game_with_failing_writes(&home);
    terminal.send_keys_and_wait("s\r", "Saved to game.txt");
    exit_with_keys(terminal, "q");
}

#[test]
fn settings_that_cannot_be_written_at_exit_are_reported() {
    let home = TestDirectory::with_file("file", "");
    let mut command = create_command(&home, "play");
    command.env("HOME", home.join("file"));
    let mut terminal = spawn_app(command);
    terminal.send_keys_and_wait("aq", "error: the settings and lesson progress could not be saved");
    assert!(!terminal.screen().alternate_screen() && !terminal.wait_for_exit().success());
}

#[test]
fn data_and_config_directories_are_created_with_mode_0700() {
    let home = TestDirectory::new();
    exit_with_keys(start_app(&home, "play 9"), "0011223n0maq");
    let data_directory = get_data_directory(&home);
    let config_directory =
        if cfg!(target_os = "macos") { get_data_directory(&home) } else { home.join(".config/super-connect-four") };
    for directory in [data_directory.join("autosave"), data_directory.join("library"), data_directory, config_directory]
    {
        assert_eq!(fs::metadata(&directory).unwrap().permissions().mode() & 0o777, 0o700, "{directory:?}");
    }
}

#[derive(Clone, Copy, Debug)]
enum StudyOrigin {
    EmptyBoard,
    PlayedGame,
    Paste,
    UserFile,
    LibraryEntry,
}

#[derive(Clone, Copy, Debug)]
enum StudyEdit {
    Drop(u8),
    Back,
    Promote,
    Delete,
    Comment,
}

#[derive(Clone, Copy, Debug)]
enum ExitMethod {
    Quit,
    Interrupt,
    Signal(&'static str),
}

const EXIT_METHODS: [ExitMethod; 5] = [
    ExitMethod::Quit,
    ExitMethod::Interrupt,
    ExitMethod::Signal("TERM"),
    ExitMethod::Signal("HUP"),
    ExitMethod::Signal("KILL"),
];

/// Opens the study board, and returns a model of its state.
fn open_study(home: &TestDirectory, origin: StudyOrigin) -> (Terminal, Study) {
    let (arguments, keys, moves) = match origin {
        StudyOrigin::EmptyBoard => ("play", "s9t".to_owned(), ""),
        StudyOrigin::PlayedGame => ("play 9", "0011223\x1b[H".to_owned(), "0 0 1 1 2 2 3"),
        StudyOrigin::Paste => ("play 9", format!("\x1b[200~{UNFINISHED_GAME}\x1b[201~\r"), "0 1 2 3 4 5"),
        StudyOrigin::UserFile => ("play mine.txt", String::new(), "0 1 2 3 4 5"),
        StudyOrigin::LibraryEntry => {
            write_data_file(home, "library/game.txt", "format: 1\ngame: 9\nmoves: 0 0 1 1 2 2 3\n");
            ("play", "ls".to_owned(), "0 0 1 1 2 2 3")
        }
    };
    let mut terminal = start_app(home, arguments);
    let mut model = Study::new(Session::new(create_game("9", moves)));
    terminal.send_keys_and_wait(&keys, "At the start");
    model.select_node(NodeId::ROOT);
    (terminal, model)
}

fn append_comment(model: &mut Study, text: &str) {
    let comment = format!("{}{text}", model.session().tree().notes(model.node()).after.as_str());
    model.try_set_comment(&comment).unwrap();
}

/// Applies `edit` to `model`, and returns the keys that apply it to the study board.
fn apply_edit(model: &mut Study, edit: StudyEdit) -> String {
    match edit {
        StudyEdit::Drop(column) if let Ok(mv) = model.position().parse_move(&column.to_string()) => {
            model.play(mv).unwrap();
            column.to_string()
        }
        StudyEdit::Back if model.back() => "h".to_owned(),
        StudyEdit::Promote if model.try_promote().unwrap() => "+".to_owned(),
        StudyEdit::Delete if model.try_delete().unwrap() => "zy".to_owned(),
        StudyEdit::Comment => {
            append_comment(model, "note.");
            "tnote.\r".to_owned()
        }
        _ => String::new(),
    }
}

fn generate_edit() -> impl Strategy<Value = StudyEdit> {
    use StudyEdit::{Back, Comment, Delete, Promote};
    prop_oneof![(0..5u8).prop_map(StudyEdit::Drop), select(vec![Back, Back, Promote, Delete, Comment, Comment])]
}

proptest! {
    #![proptest_config(create_seeded_config(5))]

    #[test]
    fn random_edits_then_any_exit_leave_one_complete_entry(
        edits in prop::collection::vec(generate_edit(), 0..20),
        exits in Just(EXIT_METHODS.to_vec()).prop_shuffle(),
    ) {
        use StudyOrigin::{EmptyBoard, LibraryEntry, Paste, PlayedGame, UserFile};
        for (origin, exit) in [EmptyBoard, PlayedGame, Paste, UserFile, LibraryEntry].into_iter().zip(exits) {
            let home = TestDirectory::with_file("mine.txt", UNFINISHED_GAME);
            let (mut terminal, mut model) = open_study(&home, origin);
            let keys: String = edits.iter().map(|&edit| apply_edit(&mut model, edit)).collect();
            append_comment(&mut model, "Unconfirmed");
            terminal.send_keys_and_wait(&format!("{keys}tUnconfirmed"), "Unconfirmed");
            match exit {
                ExitMethod::Quit => terminal.send_keys(if let UserFile = origin { "\rql" } else { "\rq" }),
                ExitMethod::Interrupt => terminal.send_keys(CTRL_C),
                ExitMethod::Signal("KILL") => {
                    wait_for_single_entry(&home, "Unconfirmed");
                    terminal.send_signal("KILL");
                }
                ExitMethod::Signal(name) => terminal.send_signal(name),
            }
            prop_assert_eq!(terminal.wait_for_exit().success(), !matches!(exit, ExitMethod::Signal("KILL")));
            let entry = read_single_entry(&home);
            // The model has no date.
            model.tags_mut().clone_from(&record::read(&entry).next().unwrap().unwrap().tags);
            prop_assert_eq!(entry, record::write(model.session()), "{:?}, {:?}", origin, exit);
            prop_assert_eq!(home.read_file("mine.txt"), UNFINISHED_GAME);
        }
    }
}
