//! The testing features: `test`, `--record`, `--strict`, `--save`, and `check` on several files.

use predicates::prelude::*;
use predicates::str::{contains, ends_with};

use crate::support::{TestDirectory, capture_stdout, create_command};

const INPUT_SECTIONS: &str = "One drop.\n--- run 2\n--- stdin\n0\n";
const OUTPUT_SECTIONS: &str = "--- stdout\n01\n..\n..\nPlayer X, enter move > 0\n01\n..\nX.\nPlayer O, enter move > \n";

fn create_passing_case() -> String {
    format!("{INPUT_SECTIONS}{OUTPUT_SECTIONS}")
}

fn assert_case_passes(directory: &TestDirectory, path: &str) {
    directory.create_command("test").arg(path).assert().success().stdout("1 passed, 0 failed\n");
}

#[test]
fn failing_case_prints_diff_with_file_line_numbers() {
    let directory = TestDirectory::with_file("bad.txt", create_passing_case().replace("X.\n", ".X\n"));
    directory.write_file("good.txt", create_passing_case());
    let diff = "--- ./bad.txt (expected)\n+++ ./bad.txt (actual)\n@@ -9,5 +9,5 @@\n \
                Player X, enter move > 0\n 01\n ..\n-.X\n+X.\n Player O, enter move >\n";
    let result = directory.create_command("test .").assert();
    result.code(1).stdout(format!("FAILED ./bad.txt\n{diff}\n1 passed, 1 failed\n"));
}

#[test]
fn diff_over_size_limit_is_truncated() {
    let directory = TestDirectory::with_file("big.txt", "--- run 1000\n--- stdin\nflip\n");
    let is_truncated = ends_with(".\nThe rest of the differences is left out.\n\n0 passed, 1 failed\n");
    let result = directory.create_command("test big.txt").assert().code(1).stdout(is_truncated);
    assert!(result.get_output().stdout.len() < 1_100_000);
}

#[test]
fn directory_is_searched_recursively_and_each_case_runs_once() {
    let directory = TestDirectory::with_file("README.md", create_passing_case());
    directory.create_command("test .").assert().code(1).stderr(contains("no case was found"));
    std::fs::create_dir_all(directory.join("a/b")).unwrap();
    for name in ["a/b/one.txt", "a/two.case", "a/two.case~", ".hidden.txt"] {
        directory.write_file(name, create_passing_case());
    }
    directory.write_file("a/report.xml", "<testsuites/>");
    directory.create_command("test . a/two.case").assert().success().stdout("2 passed, 0 failed\n");
    let result = directory.create_command("test a missing").assert();
    result.code(1).stdout(contains("FAILED missing: ").and(ends_with("2 passed, 1 failed\n")));
}

#[test]
fn case_with_other_encoding_or_whitespace_passes() {
    let case = create_passing_case();
    let utf16 = format!("\u{feff}{case}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", case.replace('\n', "\r\n")),
        case.replace('\n', "\r"),
        case.replace("> \n", ">\n").trim_end().to_owned(),
        case.replace('\n', "  \n") + "\n\n",
        case.replace("One drop.\n", ""),
        case.clone() + "--- stderr\n--- exit\n0\n",
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_case_passes(&TestDirectory::with_file("case.txt", bytes), "case.txt");
    }
}

#[test]
fn update_rewrites_only_output_sections() {
    let input = "\u{feff}Zoë's case.  \r\n\r\n--- run  2\r\n--- stdin\r\n0";
    let unchanged = create_passing_case().replace("> \n", ">\n");
    let directory = TestDirectory::with_file("new.txt", input);
    directory.write_file("old.txt", format!("{INPUT_SECTIONS}--- stdout\nwrong\n--- exit\n3\n"));
    directory.write_file("same.txt", &unchanged);
    directory.create_command("test --update .").assert().success().stdout(ends_with("1 passed, 0 failed, 2 updated\n"));
    assert_eq!(directory.read_file("new.txt"), format!("{input}\r\n{}", OUTPUT_SECTIONS.replace('\n', "\r\n")));
    assert_eq!((directory.read_file("old.txt"), directory.read_file("same.txt")), (create_passing_case(), unchanged));
}

#[test]
fn malformed_case_is_reported_and_not_updated() {
    for (text, message) in [
        ("No run.\n--- stdin\n0\n", "line 1: there is no '--- run' line"),
        ("x\n--- run 4\n--- stdn\n0\n", "line 3: '--- stdn' is no section"),
        ("x\n--- run 4\n0\n", "line 3: '0' is in no section"),
        ("x\n--- run 4\n--- run 5\n", "line 3: a second '--- run 5' section"),
        ("x\n--- run 4 --moves '1 2\n", "line 2: a ' is never closed"),
        ("x\n--- run 4\n--- stdout\n--- stdin\n0\n", "line 4: '--- stdin' must come before the expected output"),
        ("x\n--- run 4\n--- file ../up\n", "line 3: '../up' is no name of a file in the case's folder"),
        ("x\n--- run 4\n--- file a\\..\\..\\up\n", "line 3: 'a\\..\\..\\up' is no name"),
        ("x\n--- run 4\n--- file /up\n", "line 3: '/up' is no name"),
        ("x\n--- run 4\n--- file C:up\n", "line 3: 'C:up' is no name"),
        ("x\n--- run test ../..\n", "line 2: '../..' is outside the case's folder"),
    ] {
        let directory = TestDirectory::with_file("bad.txt", text);
        directory.write_file("good.txt", create_passing_case());
        let report = contains(format!("bad.txt: {message}")).and(ends_with("1 passed, 1 failed, 0 updated\n"));
        directory.create_command("test --update .").assert().code(1).stdout(report);
        assert_eq!(directory.read_file("bad.txt"), text);
    }
}

#[test]
fn case_writes_only_in_its_temporary_directory() {
    let directory = TestDirectory::new();
    let home = TestDirectory::new();
    let outside_path = directory.join("outside");
    let case = format!("x\n--- run 1\n--- stdin\nsave g\nsave ~/g\nsave {}\n", outside_path.display());
    directory.write_file("a.txt", &case);
    directory.write_file("b.txt", &case);
    directory.create_command("test --update .").env("HOME", home.join("")).assert().success();
    let updated = directory.read_file("a.txt");
    assert_eq!(updated.matches("Saved to").count(), 2, "{updated}");
    assert!(updated.contains("it is outside the case's folder"));
    assert_eq!(updated, directory.read_file("b.txt"));
    assert!(!outside_path.exists() && !home.join("g").exists() && !directory.join("g").exists());
}

#[test]
fn case_over_timeout_fails() {
    let directory = TestDirectory::with_file("slow.txt", "x\n--- run perft checkers 64\n");
    let result = directory.create_command("test --timeout 0.2 --update .").assert();
    result.code(1).stdout(contains("slow.txt: it timed out"));
    assert_eq!(directory.read_file("slow.txt"), "x\n--- run perft checkers 64\n");
}

#[test]
fn junit_report_escapes_special_characters() {
    let directory =
        TestDirectory::with_file("a&b.txt", create_passing_case().replace("X.\n", "<X \"\x1b\u{ffff}]]>\n"));
    directory.write_file("good.txt", create_passing_case());
    directory.create_command("test . --junit report.xml").assert().code(1);
    let xml = directory.read_file("report.xml");
    assert!(xml.contains("tests=\"2\" failures=\"1\"") && xml.contains("a&amp;b.txt\""), "{xml}");
    assert!(xml.contains("-&lt;X &quot;\\u{1b}\u{fffd}]]&gt;\n"), "{xml}");
}

#[test]
fn junit_report_creates_directory_and_overwrites_only_reports() {
    let directory = TestDirectory::with_file("case.txt", create_passing_case());
    directory.write_file("game.pdn", "11-15 *");
    for _ in 0..2 {
        directory.create_command("test case.txt --junit new/report.xml").assert().success();
    }
    assert_eq!(directory.read_file("new/report.xml").matches("<testcase").count(), 1);
    for name in ["case.txt", "game.pdn"] {
        directory
            .create_command("test case.txt --junit")
            .arg(name)
            .assert()
            .code(1)
            .stderr(contains("--junit would overwrite"));
    }
    assert_eq!(directory.read_file("case.txt"), create_passing_case());
    assert_eq!(directory.read_file("game.pdn"), "11-15 *");
}

#[test]
fn unwritable_recording_is_rejected_before_play() {
    let directory = TestDirectory::new();
    let result = directory.create_command("4 --record new/case.txt").assert();
    result.code(1).stdout("").stderr(contains("directory does not exist"));
    let result = directory.create_command("checkers --record case.txt --fen").arg("'[FEN \"W:W18:B1\"]'").assert();
    result.code(1).stdout("").stderr(contains("quotes in it, but not both"));
}

#[test]
fn recording_uses_numbered_path_if_file_is_created_during_play() {
    let directory = TestDirectory::new();
    let result = directory.create_command("2 --record case.txt").write_stdin("0\nsave case.txt\n").assert();
    result.code(1).stderr(contains("the case was written to case-2.txt"));
    assert!(directory.read_file("case.txt").ends_with("moves:\n0\n"));
    assert_case_passes(&directory, "case-2.txt");
}

#[test]
fn recording_contains_piped_output_and_passes() {
    let directory = TestDirectory::with_file("my board.txt", "--- a title\n....\n....\n....\nXO..\n");
    let input = "2\n--- stdout\n\x1b[2J\n\nview\t1\nundo\n";
    let mut command = directory.create_command("4 --record case.txt --turn=o --board");
    let stdout = capture_stdout(command.args(["my board.txt", "--moves", "3 3"]), input);
    let case = directory.read_file("case.txt");
    let headers = "\n--- run 4 --turn o --board my_board.txt --moves '3 3'\n--- file my_board.txt\n";
    assert!(case.contains(headers), "{case}");
    assert!(case.ends_with(&format!("\n--- stdout\n{stdout}")), "{case}");
    assert_case_passes(&directory, "case.txt");
    let result = directory.create_command("4 --record case.txt").assert();
    result.code(1).stdout("").stderr(contains("expected a new path for --record"));
    assert_eq!(directory.read_file("case.txt"), case);
}

#[test]
fn recording_stores_seed_and_original_resumed_game() {
    let saved = "format: 1\ngame: 5\ncomputer: O easy\nmoves: 0 1\n";
    let directory = TestDirectory::with_file("g", saved);
    let stdout = capture_stdout(&mut directory.create_command("--resume g --record case.txt --save g"), "2\n4\n");
    let case = directory.read_file("case.txt");
    assert!(case.contains("--- run --resume g --seed ") && case.contains(saved) && case.ends_with(&stdout), "{case}");
    assert_case_passes(&directory, "case.txt");
    let result = directory.create_command("5 --vs easy --think 9 --record other").assert();
    result.code(2).stdout("").stderr(contains("--think"));
}

#[test]
fn recording_preserves_url_and_quoted_fen_arguments() {
    for arguments in [["classic", "--pons", "gamesolver.org/?pos=44"], ["checkers", "--fen", "[FEN \"W:W18:B1\"]"]] {
        let directory = TestDirectory::new();
        let stdout = capture_stdout(directory.create_command("--record case.txt").args(arguments), "");
        assert!(directory.read_file("case.txt").ends_with(&stdout));
    }
}

#[test]
fn strict_mode_stops_at_first_invalid_move_and_writes_recording() {
    let directory = TestDirectory::new();
    let result =
        directory.create_command("4 --strict --record case.txt --save g").write_stdin("0\nmoves\n9\n1\n").assert();
    result.code(1).stdout(ends_with("> 9\n")).stderr("error: line 3: '9' is an invalid move: the columns are 0 to 3\n");
    assert!(directory.read_file("case.txt").ends_with("--- exit\n1\n"));
    assert!(directory.read_file("g").ends_with("moves:\n0\n"));
    assert_case_passes(&directory, "case.txt");
    capture_stdout(&mut create_command("checkers --strict --fen B:W6,7,14,15:B2"), "2x18\n1\n");
}

#[test]
fn save_option_writes_on_exit_and_rejects_invalid_path_before_play() {
    let directory = TestDirectory::new();
    capture_stdout(&mut directory.create_command("4 --save won"), "0\n1\n0\n1\n0\n1\n0\n");
    capture_stdout(&mut directory.create_command("4 --save left"), "0\nquit\n");
    capture_stdout(&mut directory.create_command("--resume left --save left"), "draw\ny\n");
    assert!(directory.read_file("won").ends_with("0 1\n0\n"));
    assert!(directory.read_file("left").ends_with("0\nending: draw by agreement\n"));
    for name in ["won", "no/such/folder", ".", "new/"] {
        directory.create_command("4 --save").arg(name).write_stdin("0\n").assert().code(1).stdout("");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_writes_saved_game_and_recording() {
    use crate::support::terminal::Terminal;

    let directory = TestDirectory::new();
    let mut command = Terminal::create_command("2 --save g --record case.txt");
    command.cwd(directory.join(""));
    let mut terminal = Terminal::spawn(command, 80, 24);
    terminal.wait_for_text("Player X, enter move >");
    terminal.send_keys("0\r");
    terminal.wait_for_text("Player O, enter move >");
    directory.write_file("g", "Somebody else's file.");
    terminal.send_keys("\x03");
    terminal.wait_for_text("the game is saved as g-2 instead");
    assert!(!terminal.wait_for_exit().success());
    assert!(directory.read_file("g-2").ends_with("moves:\n0\n"));
    assert_eq!(directory.read_file("g"), "Somebody else's file.");
    assert!(directory.read_file("case.txt").ends_with(&format!("--- run 2\n--- stdin\n0\n{OUTPUT_SECTIONS}")));
}

#[test]
fn check_continues_after_invalid_or_missing_file() {
    let directory = TestDirectory::with_file("a.pdn", "11-15 * 9-18 *");
    directory.write_file("b.txt", "format: 1\ngame: 4\nmoves: 0\n");
    let result =
        directory.create_command("check a.pdn missing b.txt").assert().code(1).stderr(contains("error: missing: "));
    result.stdout(contains("a.pdn: game 2, line 1").and(ends_with("3 games, 1 refused\n")));
    directory.create_command("check b.txt b.txt").assert().success().stdout("2 games, 0 refused\n");
}

#[test]
fn moves_and_pons_options_set_start_position() {
    let capture_last_board = |arguments: &[&str], input| {
        let stdout = capture_stdout(create_command("").args(arguments), input);
        stdout.lines().rev().take(7).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(capture_last_board(&["5", "--moves", "2 2, flip"], ""), capture_last_board(&["5"], "2\n2\nflip\n"));
    assert_eq!(
        capture_last_board(&["checkers", "--moves", "1.11-15 1... 22-18"], ""),
        capture_last_board(&["checkers"], "11-15\n22-18\n")
    );
    for digits in ["44532", "4 4 5 3 2", "https://connect4.gamesolver.org/en/?pos=44532&x=1"] {
        assert_eq!(
            capture_last_board(&["classic", "--pons", digits], ""),
            capture_last_board(&["classic"], "3\n3\n4\n2\n1\n")
        );
    }
    create_command("4 --moves 1,9").assert().code(2).stderr(contains("--moves: move 2, '9': the columns are 0 to 3"));
    let result = create_command("classic --pons 440").assert();
    result.code(2).stderr(contains("move 3, '0': a move is a digit from 1 to 7"));
    create_command("5 --pons 44").assert().code(2).stderr(contains("only for 'classic'"));
}

#[test]
fn resumed_problem_assigns_user_the_side_to_move() {
    let directory = TestDirectory::with_file("p.pdn", "[Result \"0-1\"][FEN \"W:W31,27,19:B17,12,5\"] 0-1");
    let stdout = capture_stdout(&mut directory.create_command("--resume p.pdn --vs easy"), "");
    assert!(stdout.ends_with("Player Red, enter move > \n"));
}

#[test]
fn solve_pons_reads_spaced_digits_as_one_game() {
    let stdout = capture_stdout(&mut create_command("solve classic --pons"), "4 4 5 3\n4 4 5 3 -2\n4453 -2\n4 1\n");
    assert_eq!(stdout, "4453 -2\n4453 -2\n4453 -2\n4 -1\n");
}

/// Runs the `sh` blocks of `docs/testing.md` in order, except those that need cargo.
#[cfg(unix)]
#[test]
fn testing_page_commands_print_documented_output() {
    let page = include_str!("../../docs/testing.md");
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let script: String = blocks.filter(|block| !block.contains("cargo ")).collect();
    let directory = TestDirectory::new();
    let binary_directory = std::path::Path::new(crate::support::BINARY_PATH).parent().unwrap();
    let path = format!("{}:{}", binary_directory.display(), std::env::var("PATH").unwrap());
    let mut shell = std::process::Command::new("sh");
    let result = shell.args(["-c", &script]).env("PATH", path).current_dir(directory.join("")).output().unwrap();
    let output = String::from_utf8([result.stdout, result.stderr].concat()).unwrap();
    assert!(result.status.success() && directory.join("report.xml").exists(), "{output}");
    let expected_blocks: Vec<_> =
        page.split("```text\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(expected_blocks.len() >= 3);
    let trimmed: String = output.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    for block in expected_blocks {
        assert!(trimmed.contains(block), "expected\n{block}\nin the output\n{output}");
    }
}
