//! Terminal sizes, capabilities, signals and restoration of terminal modes.

use portable_pty::CommandBuilder;
use predicates::str::contains;
use super_connect_four::tui::TerminalGuard;
use vt100::{Color, MouseProtocolMode};

use super::input::start_shell;
use super::{create_command, get_data_directory, spawn_app, start_app, wait_for_checkers};
use crate::support::terminal::Terminal;
use crate::support::{TestDirectory, wait_until};

#[track_caller]
pub fn wait_until_restored(terminal: &mut Terminal) {
    terminal.wait_until("the original terminal modes", |screen| {
        let has_mouse = screen.mouse_protocol_mode() != MouseProtocolMode::None;
        !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || has_mouse)
    });
}

#[test]
fn quit_ctrl_c_and_sigterm_restore_the_terminal() {
    let exit_methods: [fn(&mut Terminal); 3] = [
        |terminal| terminal.send_keys("q"),
        |terminal| terminal.send_keys("\x03"),
        |terminal| terminal.send_signal("TERM"),
    ];
    for exit in exit_methods {
        let home = TestDirectory::new();
        let mut terminal = start_app(&home, "play 5");
        assert!(terminal.is_raw() && terminal.screen().mouse_protocol_mode() == MouseProtocolMode::AnyMotion);
        exit(&mut terminal);
        wait_until_restored(&mut terminal);
        assert!(terminal.wait_for_exit().success() && !terminal.is_raw());
    }
}

/// Returns whether a file in the data directory contains a game whose only move is 2.
fn is_autosaved(home: &TestDirectory) -> bool {
    let mut files = walkdir::WalkDir::new(get_data_directory(home)).into_iter().flatten();
    files.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|text| text.ends_with("moves:\n2\n")))
}

#[test]
fn signal_to_suspended_job_saves_and_exits() {
    for (arguments, exit_report) in [("play 5", "Done"), ("5 --save game.txt", "Exit 130")] {
        for kill_command in ["kill %1\n", "kill -HUP %1\n", "stty tostop; bg; kill %1\n"] {
            let home = TestDirectory::new();
            let mut terminal = start_shell(&home);
            terminal.send_keys_and_wait(&format!("\"$GAME\" {arguments}\n"), "Player X");
            terminal.send_keys_and_wait(if arguments == "play 5" { "2" } else { "2\n" }, "Player O");
            terminal.send_keys_and_wait("\x1a", "Stopped");
            terminal.send_keys_and_wait(kill_command, exit_report);
            wait_until_restored_by_job(&mut terminal);
            assert!(is_autosaved(&home) || home.read_file("game.txt").ends_with("moves:\n2\n"));
        }
    }
}

/// A shell may enable bracketed paste for itself, so that mode is not checked.
#[track_caller]
pub fn wait_until_restored_by_job(terminal: &mut Terminal) {
    terminal.wait_until("the main screen", |screen| {
        !screen.alternate_screen() && !screen.hide_cursor() && screen.mouse_protocol_mode() == MouseProtocolMode::None
    });
}

#[test]
fn background_job_resumes_on_fg() {
    for (arguments, keys) in [("play 5", "2"), ("5 --save game.txt", "2\n")] {
        let home = TestDirectory::new();
        let mut terminal = start_shell(&home);
        terminal.send_keys_and_wait(&format!("\"$GAME\" {arguments}\n"), "Player X");
        terminal.send_keys_and_wait("\x1a", "Stopped");
        terminal.send_keys_and_wait("clear; bg; jobs\n", "Running");
        let expected_text = if arguments == "play 5" { "Player X" } else { "back0" };
        terminal.send_keys_and_wait("clear; echo back$?; fg\n", expected_text);
        terminal.send_keys_and_wait(keys, "Player O");
    }
}

#[test]
fn signal_while_suspended_without_shell_saves_and_exits() {
    for signal in ["TERM", "HUP"] {
        let home = TestDirectory::new();
        let mut terminal = start_app(&home, "play 5");
        terminal.send_keys_and_wait("2\x1a", "Suspended.");
        terminal.send_signal(signal);
        assert!(terminal.wait_for_exit().success() && !terminal.is_raw() && is_autosaved(&home));
    }
}

#[test]
fn signal_while_output_is_blocked_saves_and_exits() {
    for signal in ["TERM", "HUP"] {
        let home = TestDirectory::new();
        let mut terminal = start_app(&home, "play 5");
        terminal.stop_output();
        terminal.send_keys("2");
        wait_until("the autosave", || is_autosaved(&home));
        terminal.send_signal(signal);
        assert!(terminal.wait_for_exit().success() && !terminal.is_raw());

        let mut terminal = Terminal::spawn(create_command(&home, "5 --save game.txt --record game.case"), 80, 24);
        terminal.send_keys_and_wait("2\n", "Player O, enter move");
        terminal.stop_output();
        terminal.send_signal(signal);
        assert!(!terminal.wait_for_exit().success());
        assert!(home.read_file("game.txt").ends_with("moves:\n2\n"));
        assert!(home.read_file("game.case").contains("--- stdin\n2\n"));
    }
}

#[test]
fn terminal_size_of_zero_is_treated_as_80_by_24() {
    let home = TestDirectory::new();
    let mut terminal = start_shell(&home);
    terminal.send_keys_and_wait("stty rows 0 cols 0; \"$GAME\" 100\n", "Columns 0-79, rows 0-20 of 100");
    terminal.send_keys_and_wait("quit\n", "ready>");

    let get_rows = |screen: &vt100::Screen| screen.rows(0, 80).take(24).collect::<Vec<_>>();
    let expected = get_rows(start_app(&home, "play 5").screen());
    let is_default_layout = |screen: &vt100::Screen| get_rows(screen) == expected;
    terminal.send_keys("\"$GAME\" play 5\n");
    terminal.wait_until("the default layout at start", is_default_layout);
    terminal.send_keys_and_wait("\x1a", "Stopped");
    terminal.send_keys("fg\n");
    terminal.wait_until("the default layout on resume", is_default_layout);
    terminal.resize(100, 30);
    terminal.wait_until("the larger layout", |screen| screen.contents_between(0, 93, 0, 99) == "q Quit");
    terminal.clear_size();
    terminal.wait_until("the default layout on resize", is_default_layout);
}

/// Re-executes itself in a pseudo-terminal, because no known input makes the binary panic.
#[test]
fn panic_on_any_thread_restores_terminal_before_printing_message() {
    const CHILD_VARIABLE: &str = "SUPER_CONNECT_FOUR_TEST_PANIC";
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        let guard = TerminalGuard::enter().unwrap();
        guard.write_frame("on the full screen").unwrap();
        _ = std::io::Read::read(&mut std::io::stdin(), &mut [0]);
        _ = std::thread::spawn(|| panic!("intentional panic")).join();
        unreachable!("the panic hook must exit the process");
    }
    let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["--nocapture", "panic_on_any_thread_restores"]);
    command.env(CHILD_VARIABLE, "1");
    command.env("RUST_BACKTRACE", "0");
    let mut terminal = spawn_app(command);
    terminal.send_keys_and_wait("x", "intentional panic");
    wait_until_restored(&mut terminal);
    assert!(!terminal.wait_for_exit().success() && !terminal.is_raw());
}

#[test]
fn window_below_minimum_size_displays_warning_until_resized() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play 5");
    terminal.send_keys_and_wait("22", "O 2");
    terminal.resize(10, 3);
    terminal.wait_for_text("Too small");
    terminal.resize(467, 145);
    let (column, row) = terminal.find_text("[O]");
    assert!(column > 150 && row > 60, "the board must scale with the window");
    terminal.resize(80, 24);
    wait_for_checkers(&mut terminal, "..O.. ..X..");
}

#[test]
fn sides_are_distinguishable_in_16_color_monochrome_and_ascii_modes() {
    type CellPredicate = fn(&vt100::Cell) -> bool;
    fn is_basic(color: Color) -> bool {
        matches!(color, Color::Default | Color::Idx(..16))
    }
    let cases: [(_, _, CellPredicate); 3] = [
        ("TERM", "xterm", |cell| is_basic(cell.fgcolor()) && is_basic(cell.bgcolor())),
        ("NO_COLOR", "1", |cell| cell.fgcolor() == Color::Default && cell.bgcolor() == Color::Default),
        ("LC_ALL", "C", |cell| cell.contents().is_ascii()),
    ];
    for (name, value, is_allowed) in cases {
        let home = TestDirectory::new();
        let mut command = create_command(&home, "play 5");
        command.env(name, value);
        let mut terminal = spawn_app(command);
        terminal.send_keys("001");
        wait_for_checkers(&mut terminal, "O.... XX...");
        let mut cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
        assert!(cells.all(|(row, column)| is_allowed(terminal.screen().cell(row, column).unwrap())), "{name}");
    }
}

#[test]
fn play_without_terminal_fails_and_suggests_line_mode() {
    crate::support::create_command("play 5")
        .assert()
        .code(1)
        .stdout("")
        .stderr(contains("requires a terminal"))
        .stderr(contains("line mode"));
    crate::support::create_command("play --side second").assert().code(2).stderr(contains("no game was given"));
}
