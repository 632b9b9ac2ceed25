//! Every screen at the minimum window size.

use crate::support::TestDirectory;
use crate::support::terminal::Terminal;

/// Runs `steps`, each a pair of keys to send and `|`-separated texts that must then be fully visible.
/// At least one text must be absent before the keys, or the step would match the previous frame.
fn run_steps(arguments: &str, steps: &[(&str, &str)]) {
    let home =
        TestDirectory::with_file("two.pdn", "[Event \"Club\"]\n1. 11-15 22-18 *\n\n[FEN \"B:W17,19:B3,7,11\"]\n1-0\n");
    let mut terminal = Terminal::spawn(super::create_command(&home, arguments), 40, 20);
    terminal.wait_until("the full screen", |screen| screen.alternate_screen() && !screen.contents().trim().is_empty());
    for (keys, texts) in steps {
        let has_texts = |screen: &vt100::Screen| texts.split('|').all(|text| screen.contents().contains(text));
        let previous_frame = terminal.screen();
        assert!(
            keys.is_empty() || !has_texts(previous_frame),
            "{texts:?} precede {keys:?}:\n{}",
            previous_frame.contents()
        );
        terminal.send_keys(keys);
        terminal.wait_until(texts, has_texts);
    }
}

#[test]
fn menus_lessons_and_puzzles_fit_minimum_window() {
    run_steps(
        "play",
        &[
            ("", "Start|Resume|Library|Lessons: start here|Puzzles|How to Play|Quit|Settings|Animation"),
            ("s", "[Super Connect Four]|Size|[Computer]|[beginner]|[First (X)]|Start|Study board|Back"),
            ("l", "[Classic]"),
            ("bt", "[standard]|[numbers]|[auto]|Back"),
            ("be", "Drop|Checkers: kings|Back"),
            ("3", "Task 1 of 2|your row.|Flip|Rot|Hint|Next|Panel"),
            ("0", "Not that one|r to close|Try again"),
            ("r", "Right!"),
            ("mbp", "Solve: a win in 1|Puzzle of the day|Back"),
            ("s", "Win in 1|Find it.|Hint"),
            ("mbl", "0 games|Open"),
            ("o", "File|Cancel"),
        ],
    );
}

#[test]
fn help_pages_fit_minimum_window() {
    let last_words = ["tie.", "leave.", "leave.", "opponent.", "tie.", "loses.", "moved.", "numbers"];
    let names = ["Rules", "Flip", "Rot", "Mover wins", "Classic", "Checkers", "Kings", "Keys"];
    let texts = names.into_iter().zip(last_words).map(|(name, end)| format!("Play: {name}|{end}|Next|Close"));
    let texts: Vec<_> = texts.collect();
    let mut steps: Vec<_> = texts.iter().map(|texts| ("l", texts.as_str())).collect();
    steps[0].0 = "h";
    steps.push(("l", "rematch"));
    run_steps("play", &steps);
}

#[test]
fn game_dialogs_and_study_fit_minimum_window() {
    run_steps(
        "play 7",
        &[
            ("", "0  1  2  3  4  5  6|Player X to move|Flip|Rot|Undo|Redo|Hint|Analysis|Draw|Resign|Panel|Menu"),
            ("0011=", "Players|Moves|X 1|Board"),
            ("=v", "Press = to see the whole analysis."),
            ("=", "Analysis for X|W3 wins in 3|+0.5 estimate"),
            ("v=z", "resign this game?|Yes|No"),
            ("ns", "game.txt|Cancel"),
            ("\r22t6", "O then wins|Choose again|Play it|Coach off"),
            ("\r3", "Player X won!|study it|Step|Study|Mistakes|Undo|Rematch"),
            ("v", "Best|Mistake|Play|Comment|More|Panel"),
            ("=", "Moves|Analysis"),
            ("=t", "Comment on the move|Ctrl-N starts a new line|Done|Cancel"),
            ("\ro", "Undo the move in view|Copy the whole game|Cancel"),
            ("m", "Copied|0 0 1 1 2 2 3|Close"),
            ("\ron", "Event|Date"),
            ("\x1b", "Player X won!|More"),
            ("oe", "Set up a position|Side to move|Clear|New game|Done|Cancel"),
            ("=", "Place|Empty"),
        ],
    );
}

#[test]
fn checkers_large_board_and_game_list_fit_minimum_window() {
    run_steps("play checkers", &[("", "G  H|Turn|Undo|Resign|Panel"), ("11-15\r", "Red to move")]);
    run_steps("play 1000", &[("", "1000x1000|Columns 0-"), ("500\r", "Player O to move")]);
    run_steps("play two.pdn", &[("", "2 games|Study|Open…|Back"), ("\x1b[B\r", "Black to move. Win|Hint|Next")]);
}

#[test]
fn resume_list_fits_minimum_window() {
    run_steps(
        "play 5",
        &[
            ("0ms\r", "your turn"),
            ("0mr", "Resume a game|5x5, two|players, 1 move, just now|6x6, vs|beginner, 1 move, just now|Back|Delete"),
            ("d", "Delete this saved game?|Yes|No"),
        ],
    );
}

#[cfg(feature = "online")]
#[test]
fn host_form_lobby_and_room_fit_minimum_window() {
    run_steps(
        "play",
        &[
            ("o", "Join by address|Find servers on the local|Host a game|Back"),
            ("a", "Address|HOST or HOST:PORT|Your name|Join|Back"),
            ("\t\t\t\rh", "[This computer only]|Your name|Port|quit.|Back"),
            ("\t\x15ann\t\x150\r", "Quick match|Private room|Join by code|Resume|Watch|Stop hosting"),
            ("c", "private room.|Code|Join|Back"),
            ("\t\t\rr", "no game to resume|guest:|Code|Rejoin|Back"),
            ("\t\t\rw", "No public game is being played.|Back"),
            ("bv", "level?|beginner|best|Cancel"),
            ("k\rs", "Waiting for an opponent|ann (you)|Play the computer instead|Chat|Panel"),
            ("thello\r", "ann: hello"),
        ],
    );
}

#[cfg(feature = "online")]
#[test]
fn form_taller_than_window_displays_scroll_indicator() {
    run_steps("play", &[("oh\t\x15ann\t\x150\r", "Quick match"), ("0\r", "Invalid size; expected an|▼ more")]);
}
