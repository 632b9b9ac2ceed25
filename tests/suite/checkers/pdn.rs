//! Parsing of real-world PDN, and serialization of checkers games.

use proptest::prelude::*;
use super_connect_four::game::{Game as _, Outcome, Side};
use super_connect_four::games::AnyGame;
use super_connect_four::record;
use super_connect_four::session::Session;

use super::{create_checkers_game, generate_game};
use crate::support::create_seeded_config;

const MAX_NESTING_DEPTH: usize = 256;

fn read_first_game(text: &str) -> Session {
    record::read(text).next().unwrap().unwrap()
}

/// Returns the moves of each game in `text`, with full routes, or its error message.
fn describe_games(text: &str) -> Vec<String> {
    let describe = |result: Result<Session, record::RecordError>| match result {
        Ok(session) => session.game().iter_moves().map(|mv| mv.to_string()).collect::<Vec<_>>().join(" "),
        Err(error) => error.to_string(),
    };
    record::read(text).map(describe).collect()
}

#[test]
fn read_of_nonstandard_notation_returns_same_moves() {
    for text in [
        "1. 11-15 22-18 2. 15x22 *",
        "11-15, 22-18, 15x22",
        "1.11x15 22x18 2.\n15-22 1-0",
        "1 . 11 - 15 1... 22- 18 2. 15×22 ½-½",
        "1. f6-e5 c3d4 2. E5:C3",
        "1. 11-15! $1 22-18?! (!) 2. 15x22* 1/2-1/2",
        "1. 11-15 {\"Old Faithful\"; 9-13 (or 1-0)\n[Event \"x\"] is worse} 22-18 2. 15x22",
        "1. 11-15 (1. 9-13 {)} 22-18 (1... 21-17 loses, 1-0) *) 22-18 2. 15x22",
        "% exported\n1. 11-15 ; the usual 9-13\n22-18 2. 15x22",
        "1. 11-15Blackthoughtlong. 22-18Red did too.\n2. 15x22",
        "[Event \"The \"Dyke\" [sic]\"] [Black \"Zoë \\\"Z\\\"\"]\n[Site \"C:\\\"]\n[FEN \"\"][Date “”]\n11-15 22-18 15x22",
        "Club games of 1946-1994 (part 1)\n\n[gametype \"21,B,8,8,N1,0\"]\n1. 11-15 22-18 2. 15x22 0-1\n{fin}\nThe end",
    ] {
        assert_eq!(describe_games(text), ["11-15 22-18 15x22"], "{text}");
    }
}

#[test]
fn read_splits_games_at_result_or_new_tags() {
    let text =
        "11-15 * 9-13 1-0\n[Event \"a\"]\n10-14\n\u{feff}[Event \"b\"]\n\n[Event \"c\"]\n[FEN \"W:W22:B1.\"]\n1. 22-18";
    assert_eq!(describe_games(text), ["11-15", "9-13", "10-14", "", "22-18"]);
}

#[test]
fn outcome_comes_from_result_tag_or_terminator() {
    let text = "[Result \"1-0\"] 11-15 * [Result \"*\"] 11-15 0-2 11-15 1/2-1/2 11-15 *";
    let results: Vec<_> = record::read(text).map(|result| result.unwrap().outcome()).collect();
    assert_eq!(results, [Some(Outcome::Win(Side::First)), Some(Outcome::Win(Side::Second)), Some(Outcome::Draw), None]);
}

#[test]
fn abbreviated_capture_is_disambiguated_by_later_moves() {
    let describe_with = |moves| describe_games(&format!("[FEN \"B:W6,7,14,15,32:B2\"] 1. 2x18 {moves}")).concat();
    assert_eq!(describe_with("32-28 2. 18-22 7-3"), "2x9x18 32-28 18-22 7-3");
    assert_eq!(describe_with("32-28 2. 18-22 6-1"), "2x11x18 32-28 18-22 6-1");
    assert_eq!(
        describe_with("32-28"),
        "line 1: cannot play 2x18 at ply 1: more than one route fits: 2x9x18 or 2x11x18"
    );
    assert_eq!(describe_with("32-28\n2. 1-5"), "line 2: cannot play 1-5 at ply 3: Black has no piece on 1");
    // Both directions of a circular capture remove the same pieces.
    assert!(describe_games("[FEN \"B:W14,15,22,23,32:BK10\"] 10x10").concat().ends_with("x10"));
}

#[test]
fn invalid_game_reports_line_and_next_game_is_read() {
    let too_deep = "(".repeat(MAX_NESTING_DEPTH + 1);
    for (text, message) in [
        ("1. 11-15 22-18\n2. 9-13", "line 3: cannot play 9-13 at ply 3: a capture is due: 15x22"),
        ("1. 11-15 2l-17", "line 2: '2l-17' is not a move"),
        ("1. 11 15", "line 2: '11' is not a move"),
        ("1. 11-15 )", "line 2: ')' is not a move"),
        ("1. 11-15 {oops\n22-18 *", "line 2: a comment is never closed"),
        ("1. 11-15\n(9-13 *", "line 3: a variation is never closed"),
        (&too_deep, "line 2: variations are nested deeper than the limit of 256"),
        ("[FEN \"B:W1:B1\"]\n", "line 2: bad FEN: square 1 is named twice"),
        ("[FEN \"B:W21:B1]\n*", "line 2: a tag reads like [Event \"Open\"], not [FEN \"B:W21:B1]"),
        (
            "[FEN \"W:W31-50:B1-20\"]\n[GameType \"20\"] 1. 32-28",
            "line 3: GameType 20 (international draughts) is not supported, only English draughts (GameType 21)",
        ),
    ] {
        let text = format!("[Event \"bad\"]\n{text}\n[Event \"good\"]\n1. 9-14 {{fine}} *");
        assert_eq!(describe_games(&text), [message, "9-14"]);
    }
    let text = format!("9-14 {}{}", "(".repeat(MAX_NESTING_DEPTH), ")".repeat(MAX_NESTING_DEPTH));
    assert_eq!(describe_games(&text), ["9-14"]);
}

#[test]
fn problem_with_result_tag_is_unfinished() {
    assert_eq!(read_first_game("[Result \"0-1\"][FEN \"W:W31,27:B5.\"] 0-1").to_move(), Some(Side::Second));
}

#[test]
fn read_accepts_moves_and_result_after_draw_by_rule() {
    let repetitions = format!("[FEN \"B:WK32:BK1\"] {}", "1-5 32-28 5-1 28-32 ".repeat(25));
    assert_eq!(read_first_game(&repetitions).outcome(), Some(Outcome::Draw));
    assert_eq!(read_first_game(&format!("{repetitions} 1-0")).outcome(), Some(Outcome::Win(Side::First)));
}

#[test]
fn write_of_custom_position_includes_fen_and_full_routes() {
    let output =
        record::write(&Session::new(AnyGame::Checkers(create_checkers_game("W:W31:B18,19,26,27,1", "31x24x15 1-5"))));
    let expected_suffix =
        "[Result \"*\"]\n[GameType \"21\"]\n[FEN \"W:W31:B1,18,19,26,27\"]\n\n1... 31x24x15 2. 1-5 *\n";
    assert!(output.ends_with(expected_suffix), "{output}");
}

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn any_game_round_trips(game in generate_game()) {
        let saved = Session::new(AnyGame::Checkers(game));
        let text = record::write(&saved);
        prop_assert!(text.lines().all(|line| line.len() < 80 || line.starts_with("[FEN")));
        let reloaded = read_first_game(&text);
        prop_assert_eq!((reloaded.outcome(), record::write(&reloaded)), (saved.outcome(), text));
        prop_assert!(reloaded.game().iter_moves().eq(saved.game().iter_moves()));
    }

    #[test]
    fn corrupted_game_reports_line_within_file(
        game in generate_game(),
        corruptions in prop::collection::vec((any::<prop::sample::Index>(), "[-\\[\\]{}()\"\\\\*%$x0-9é\n]{0,3}"), 1..6),
    ) {
        let mut characters: Vec<char> = record::write(&Session::new(AnyGame::Checkers(game))).chars().collect();
        for (random_index, text) in corruptions {
            let index = random_index.index(characters.len());
            characters.splice(index..=index, text.chars());
        }
        let text: String = characters.into_iter().collect();
        for error in record::read(&text).filter_map(Result::err) {
            prop_assert!((1..=text.lines().count()).contains(&error.line));
        }
    }
}

#[test]
fn write_removes_control_characters_from_tags() {
    let session = record::read("[Event \"a\x1b[2Jb\"]\n1. 11-15 *").next().unwrap().unwrap();
    let saved = record::write(&session);
    assert!(saved.contains("[2Jb") && !saved.contains('\x1b'));
}

#[test]
fn read_skips_prose_between_games() {
    let count_plies = |separator: &str| -> Vec<_> {
        let text = format!("[Event \"a\"]\n1. 11-15 *\n{separator}\n[Event \"b\"]\n1. 9-13 22-18 *");
        record::read(&text).map(|game| game.ok().map(|session| session.game().ply_count())).collect()
    };
    for prose in
        ["(Notes by a reader)", "1950-1951 season", "1994. A good year", "[see the book]", "Try 1. 11-15 first."]
    {
        assert_eq!(count_plies(prose), [Some(1), Some(2)], "{prose}");
    }
    assert_eq!(count_plies("Game 2: 1. 11-15 22-18 2. 15x22 *"), [Some(1), Some(3), Some(2)]);
    assert_eq!(count_plies("Game 2: 1. 11-15 22-18 2. 12-16 *"), [Some(1), None, Some(2)]);
}

#[test]
fn duplicate_tag_does_not_split_game() {
    let text = "[Event \"a\"]\n[Black \"A\"]\n[White \"B\"]\n[Event \"b\"]\n\n1. 11-15 *";
    assert_eq!(describe_games(text), ["11-15"]);
    assert_eq!(read_first_game(text).tags.iter_values("Event").collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(describe_games("[FEN \"B:W18:B9\"][FEN \"B:W18:B9\"] 9-13 *"), ["9-13"]);
}

#[test]
fn adjacent_problems_retain_their_event_tags() {
    let text = "[Event \"a\"]\n[FEN \"B:W18:B9\"]\n[Event \"b\"]\n[FEN \"B:W19:B9\"]";
    let titles: Vec<_> = record::read(text).map(|game| game.unwrap().tags.get("Event").unwrap().to_owned()).collect();
    assert_eq!(titles, ["a", "b"]);
}

#[test]
fn asterisk_after_move_terminates_game_only_before_next_game() {
    assert_eq!(describe_games("1. 11-15 22-18* 1. 9-13 *"), ["11-15 22-18", "9-13"]);
    assert_eq!(describe_games("1. 11-15*{a}\n[Event \"b\"] 1. 9-13*"), ["11-15", "9-13"]);
    for text in ["1. 11-15* 22-18 *", "1. 11-15* 1... 22-18 *", "1. 11-15* 1. ... 22-18"] {
        assert!(record::write(&read_first_game(text)).ends_with("1. 11-15 $7 22-18 *\n"), "{text}");
    }
}

#[test]
fn label_orientation_comes_from_game_type_or_move_legality() {
    assert_eq!(describe_games("[Variant \"American/English\"] 1. c3-d4 b6-c5 *"), ["11-15 24-19"]);
    assert_eq!(describe_games("[GameType \"21,B,8,8,A0,0\"] 1. g3-h4 f6-e5 *"), ["9-13 22-18"]);
    assert_eq!(describe_games("[GameType \"21,B,8,8,A3,0\"] 1. f6-e5 *"), ["11-15"]);
    let games = describe_games("[GameType \"21,B,8,8,A0,0\"] 1. f6-e5 *");
    assert_eq!(games, ["line 1: cannot play f6-e5 at ply 1: Black has no piece on 22"]);
    let games = describe_games("1. c3-d4 f6-e5\n2. a3-b4");
    assert_eq!(games, ["line 2: cannot play a3-b4 at ply 3: a capture is due: 15x22"]);
    let games = describe_games("1. d4-e5");
    assert!(games[0].starts_with("line 1: the labels fit the board from neither side: cannot play d4-e5"));
    let kings = "[FEN \"B:WKb8:BKa1\"] 1. a1-b2 *";
    assert!(describe_games(kings)[0].starts_with("line 1: the labels fit the board from either side: add [GameType"));
    assert_eq!(describe_games(&format!("[GameType \"21,B,8,8,A0,0\"] {kings}")), ["4-8"]);
}

#[test]
fn game_type_with_white_first_and_reversed_numbers_is_normalized() {
    let game = read_first_game("[GameType \"21,W,8,8,N2,0\"][White \"Ann\"][FEN \"W:W21-24:B1\"] 1. 22-18 1-0");
    assert_eq!(game.format_player_name(Side::First), "Ann");
    assert_eq!(game.outcome(), Some(Outcome::Win(Side::First)));
    assert!(record::write(&game).ends_with("[GameType \"21\"]\n[FEN \"B:W32:B9,10,11,12\"]\n\n1. 11-15 *\n"));
}

#[test]
fn read_joins_separate_hops_into_one_capture() {
    assert_eq!(describe_games("[FEN \"B:W6,15,32:B1\"] 1. 1x10 10x19 2. 32-27 *"), ["1x10x19 32-27"]);
    assert_eq!(describe_games("[FEN \"B:W6,15,24,29:B1\"] 1. 1x10 {a} 10x19 2. 19x28 29-25 *"), ["1x10x19x28 29-25"]);
    let games = describe_games("[FEN \"B:W14,15,22,23,32:BK10\"] 10x17 17x26 26x19 19x10 32-28");
    assert_eq!(games, ["10x17x26x19x10 32-28"]);
    let games = describe_games("[FEN \"B:W6,15,32:B1\"] 1. 1x10 32-27 *");
    assert_eq!(games, ["line 1: cannot play 1x10 at ply 1: the capture must be finished: 1x10x19"]);
}

#[test]
fn setup_command_is_accepted_only_before_first_move() {
    for start in ["/FEN \"B:W18:B9\"/", "/B:W18:B9/", "/FEN \"B:W18:B9\"\n", "B:W18:B9\n", "Try this: /B:W18:B9/"] {
        let output = record::write(&read_first_game(&format!("{start} 1. 9-13 *")));
        assert!(output.contains("[FEN \"B:W18:B9\"]") && output.ends_with("1. 9-13 *\n"), "{output}");
    }
    assert_eq!(
        describe_games("1. 11-15\n/FEN \"B:W18:B9\"/ 9-13 *"),
        ["line 2: the set-up command /FEN \"B:W18:B9\"/ changes the position in mid-game, which is not supported"]
    );
    assert!(describe_games("[FEN B:W18:B9]\n1. 9-13 *")[0].contains("a tag reads like"));
}

#[test]
fn fen_with_counters_or_tag_syntax_is_accepted() {
    let output = record::write(&read_first_game("[FEN \"W:W18:B1:H0:F1\"]\n1... 18-14 *"));
    assert!(output.ends_with("[FEN \"W:W18:B1:H0:F1\"]\n\n1... 18-14 *\n"), "{output}");
    for fen in ["[FEN \"W:W18:B1\"]", "\"W:W18:B1.\"", "w:w18:b1:h3:f20", "/FEN \"W:W18:B1\"/"] {
        assert_eq!(create_checkers_game(fen, "").position().to_string(), "W:W18:B1");
    }
}

#[test]
fn read_of_unsupported_variant_or_board_size_reports_it() {
    let suffix = "is not supported, only English draughts (GameType 21)";
    let text = include_str!("../../data/variant-tag.pdn");
    assert_eq!(describe_games(text), [format!("line 1: Variant \"Russian\" {suffix}")]);
    for name in ["American pool checkers", "Giveaway", "Русские"] {
        let text = format!("[GameType \"21\"][variant \"{name}\"] 11-15 *");
        assert_eq!(describe_games(&text), [format!("line 1: Variant \"{name}\" {suffix}")]);
    }
    for (value, size) in [("21,B,10,10,N1,0", "10x10"), ("21,B,8,10", "8x10")] {
        let text = format!("[GameType \"{value}\"] 11-15 *");
        assert_eq!(describe_games(&text), [format!("line 1: GameType {value} (a board of {size}) {suffix}")]);
    }
}

#[test]
fn read_accepts_english_variant_or_variant_before_game_type() {
    for name in ["English draughts", "American Checkers", "English (8 x 8)", "3-mover", "From Position", "?", ""] {
        assert_eq!(describe_games(&format!("[Variant \"{name}\"] 11-15 *")), ["11-15"]);
    }
    assert_eq!(describe_games("[Variant \"Russian\"]\n[Result \"*\"]\n[GameType \"21\"]\n\n1. 11-15 *"), ["11-15"]);
}

#[test]
fn red_tag_applies_to_side_without_player_tag() {
    for (text, expected) in [
        (include_str!("../../data/red-tag.pdn"), [Some("Ann"), Some("Bo")]),
        ("[Black \"?\"][White \"Bo\"][Red \"Ann\"] *", [Some("Ann"), Some("Bo")]),
        ("[Black \"Ann\"][red \"Bo\"] *", [Some("Ann"), Some("Bo")]),
        ("[Red \"Ann\"][White \"?\"] *", [Some("Ann"), None]),
        ("[Black \"?\"][Red \"Bo\"] *", [None, Some("Bo")]),
    ] {
        for session in [read_first_game(text), read_first_game(&record::write(&read_first_game(text)))] {
            assert_eq!(Side::BOTH.map(|side| session.tags.find_player_name(side)), expected, "{text}");
        }
    }
}

#[test]
fn find_player_tag_returns_tag_that_holds_the_name() {
    let session = read_first_game(include_str!("../../data/red-tag.pdn"));
    assert_eq!(Side::BOTH.map(|side| session.tags.find_player_tag(side)), ["Red", "White"]);
}

#[test]
fn read_with_wrong_starting_side_suggests_fen_tag() {
    let text = include_str!("../../data/white-moves-first.pdn");
    let tag = "[FEN \"W:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12\"]";
    let reason = "it is a move for White (Red), but Black moves first; if the game starts with this move, set";
    assert_eq!(describe_games(text), [format!("line 1: cannot play 23-19 at ply 1: {reason} {tag}")]);
    assert_eq!(describe_games(&format!("{tag} {text}")), ["23-19 9-13 22-18"]);
    assert!(describe_games("[FEN \"W:W18:B9\"] 9-13")[0].ends_with("set [FEN \"B:W18:B9\"]"));
}

#[test]
fn write_retains_parenthesized_marks_open_braces_and_backslashes() {
    let output = record::write(&read_first_game(include_str!("../../data/marks-and-escapes.pdn")));
    assert!(output.contains(r#"[Site "C:\games"]"#), "{output}");
    assert!(output.ends_with("\n1. 11-15(?) {a { b} 1... 23-19(!) *\n"), "{output}");
}

#[test]
fn backslashes_in_a_tag_are_doubled_only_where_they_would_read_as_escapes() {
    for (input, expected_value, expected_output) in [
        (r"\\server\games", r"\\server\games", r"\\server\games"),
        (r#"a\b \"c\""#, r#"a\b "c""#, r#"a\b \"c\""#),
        (r"C:\games\", r"C:\games\", r"C:\games\ "),
        // The escaping of versions 0.1 and 0.2.
        (r"C:\\games", r"C:\games", r"C:\games"),
        (r"a\\\\b", r"a\\b", r"a\\\\b"),
        (r#"a\\\"b"#, r#"a\"b"#, r#"a\\\"b"#),
    ] {
        let original = read_first_game(&format!("[Site \"{input}\"]\n*"));
        let output = record::write(&original);
        assert!(output.contains(&format!("[Site \"{expected_output}\"]\n")), "{output}");
        assert_eq!([original.tags.get("Site"), read_first_game(&output).tags.get("Site")], [Some(expected_value); 2]);
    }
}
