//! Round trips of annotated games in both formats, and the limits on editing them.

use std::assert_matches;

use proptest::prelude::*;
use proptest::sample::Index;
use super_connect_four::engine::Level;
use super_connect_four::game::{Game, Outcome, Side};
use super_connect_four::games::{AnyGame, AnyMove};
use super_connect_four::record::{self, RecordErrorKind, WriteError};
use super_connect_four::session::{
    ComputerOpponent, Conclusion, EditError, LimitError, MovetextToken, NodeId, Session, Study, Tags,
};

use crate::support::{TestDirectory, capture_stdout, create_game, create_seeded_config};

const PROBLEM_PDN: &str = "[Event \"Problem 1\"]\n[Result \"0-1\"]\n[FEN \"W:WK19,K23:B12,K28\"]\n\n0-1\n";

const ANNOTATED_FOUR_GAME: &str = "\
# Super Connect Four saved game
# Club night.
#
# Second board.
format: 1
game: 5
event: Ladder #3
date: 2027.01.04
player X: Zoë
player O: Müller
tag Round: 2
turn: X
moves:
2! # The middle.
2
  (# Also sound:
  flip 1
    (rot?! $2)
  0)
1 3
ending: O ran out of time
";

fn read_single_game(text: &str) -> Session {
    let mut games: Vec<_> = record::read(text).collect();
    assert_eq!(games.len(), 1, "{text}");
    games.remove(0).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Parses and serializes `text`, asserts that a second round trip changes nothing, and returns the result.
fn round_trip_text(text: &str) -> String {
    let saved = record::write(&read_single_game(text));
    assert_eq!(record::write(&read_single_game(&saved)), saved);
    saved
}

/// Returns the movetext of the PDN `text` after a round trip, on one line.
fn round_trip_moves(text: &str) -> String {
    round_trip_text(text).split_once("\n\n").unwrap().1.trim_end().replace('\n', " ")
}

fn play_moves(study: &mut Study, moves: &str) {
    for mv in moves.split_whitespace() {
        study.play(study.position().parse_move(mv).unwrap()).unwrap();
    }
}

fn format_moves(session: &Session) -> String {
    round_trip_moves(&record::write(session))
}

#[test]
fn problem_result_is_preserved_before_during_and_after_play() {
    assert!(round_trip_text(PROBLEM_PDN).contains("[Result \"0-1\"]"));
    let mut session = read_single_game(PROBLEM_PDN);
    session.play_text("23-27").unwrap();
    let started_text = record::write(&session);
    assert!(started_text.contains("[Result \"0-1\"]") && !started_text.contains("Termination"), "{started_text}");
    let mut session = read_single_game(&started_text);
    assert_eq!(session.to_move(), Some(Side::First));
    session.conclude(Conclusion::Resigned(Side::Second)).unwrap();
    let session = read_single_game(&record::write(&session));
    assert_eq!(session.outcome(), Some(Outcome::Win(Side::First)));
    assert_eq!(session.problem_result, Some(Outcome::Win(Side::Second)));
}

#[test]
fn round_trip_preserves_comments_variations_and_marks() {
    let notes = "{Before the game.} 1. 11-15! {The usual start.} 23-19 (1... 22-18 {Also sound.} 2. 15x22) 2. 8-11 $1";
    assert_eq!(round_trip_moves(&format!("{notes} 1/2-1/2")), notes.replace("} 23-19", "} 1... 23-19") + " *");
    for moves in [
        "1. 11-15 ({Or} 1. 9-13 22-18 (1... 21-17) 2. 5-9) (1. 9-14) {Then} 1... 23-19 *",
        "1. 11-15 {a} {b} 1... 23-19?! $2 $18 *",
        "(1. 11-15 {A start.}) *",
    ] {
        assert_eq!(round_trip_moves(&format!("[Event \"a\"] {moves}")), moves);
    }
    assert_eq!(round_trip_moves("[Event \"a\"] (9-13) 11-15(?) *"), "1. 11-15(?) (1. 9-13) *");
}

#[test]
fn illegal_variation_is_preserved_as_comment() {
    assert_eq!(round_trip_moves("1. 11-15 (1. 9-18 22-17) 22-18 *"), "1. 11-15 {(1. 9-18 22-17)} 1... 22-18 *");
    assert_eq!(round_trip_moves("11-15 (9-13 22-18 (21-17 loses))"), "1. 11-15 (1. 9-13 22-18 {(21-17 loses)}) *");
    assert_eq!(round_trip_moves("11-15 (9-13 (9-14) 1-1x {why} 2-3)"), "1. 11-15 % (9-13 (9-14) 1-1x {why} 2-3) *");
    assert!(round_trip_text("format: 1\ngame: 4\nmoves: 0 (9 1) 1").ends_with("moves:\n0 # (9 1)\n1\n"));
}

#[test]
fn prose_around_game_is_preserved_as_comments() {
    let text =
        "Club games\n\n[Event \"a\"]\n11-15Good. 1-0 {fin}\n\nThe second:\n[Event \"b\"]\n9-13 ; quiet\n*\nThe end";
    let games: Vec<_> = record::read(text).map(|game| format_moves(&game.unwrap())).collect();
    assert_eq!(games, ["{Club games} 1. 11-15 {Good.} {fin} *", "{The second:} 1. 9-13 {quiet} {The end} *"]);
}

#[test]
fn round_trip_preserves_result_tags_and_adds_no_termination() {
    for result in ["1-0", "0-2", "1/2-1/2"] {
        let text = format!("1. 11-15 {result}");
        assert!(round_trip_text(&text).contains(&format!("[Result \"{result}\"]\n[GameType")));
        assert_eq!(read_single_game(&text).explanation(), None);
    }
    for tags in ["[Result \"0-0\"]", "[Result \"*\"]\n[Termination \"adjourned\"]", "[Date \"\"]\n[Setup \"1\"]"] {
        assert!(round_trip_text(&format!("{tags} 1. 11-15 *")).contains(tags), "{tags}");
    }
    assert!(round_trip_text("[Result \"1-0\"] 1. 11-15 0-1").ends_with("{0-1} 1. 11-15 *\n"));
    assert_eq!(read_single_game("format: 1\ngame: 4\nmoves: 0\nending: draw").explanation(), None);
}

#[test]
fn changed_ending_replaces_loaded_result_tags() {
    let mut session = read_single_game("[Result \"*\"][Termination \"adjourned\"][PlyCount \"1\"] 11-15 *");
    session.play_text("23-19").unwrap();
    session.conclude(Conclusion::Agreed).unwrap();
    let text = record::write(&session);
    assert!(text.contains("[Result \"1/2-1/2\"]\n[Termination \"agreement\"]\n[PlyCount \"2\"]\n"), "{text}");
    let mut session = read_single_game(&text);
    assert!(session.undo());
    assert!(record::write(&session).contains("[Result \"*\"]\n[PlyCount \"1\"]\n"));
}

#[test]
fn both_formats_preserve_conclusion_opponent_and_names() {
    let outcomes = [Outcome::Win(Side::First), Outcome::Win(Side::Second), Outcome::Draw];
    let with_reasons = outcomes.into_iter().flat_map(Conclusion::list_for_outcome);
    for conclusion in with_reasons.chain(outcomes.map(Conclusion::Recorded)) {
        for game in [create_game("5", "0"), create_game("checkers", "11-15")] {
            let mut saved = Session::new(game);
            saved.opponent = Some(ComputerOpponent { side: Side::Second, level: Level::Hard });
            saved.tags.set(Tags::player(Side::First), r#"Zoë "Z" #1 \"#);
            saved.conclude(conclusion).unwrap();
            let reloaded = read_single_game(&record::write(&saved));
            assert_eq!((reloaded.opponent, reloaded.conclusion()), (saved.opponent, Some(conclusion)));
            assert_eq!(reloaded.format_player_name(Side::First), r#"Zoë "Z" #1 \"#);
        }
    }
}

#[test]
fn annotated_connect_four_game_round_trips() {
    assert_eq!(round_trip_text(ANNOTATED_FOUR_GAME), ANNOTATED_FOUR_GAME);
    let session = read_single_game(ANNOTATED_FOUR_GAME);
    assert_eq!(session.explanation().unwrap(), "Müller ran out of time.");
    assert_eq!(session.tags.get(Tags::EVENT), Some("Ladder #3"));
    assert_eq!(session.game().ply_count(), 4);
    assert_eq!(session.iter_movetext().filter(|token| *token == MovetextToken::OpenVariation).count(), 2);
}

#[test]
fn result_tag_is_preserved_with_ending_field() {
    let text = round_trip_text("format: 1\ngame: 4\ntag Result: 0-1\nmoves: 0\nending: X lost");
    assert!(text.contains("tag Result: 0-1\n"));
}

#[test]
fn game_type_with_tab_is_written_in_readable_form() {
    assert!(round_trip_text("[GameType \"21\t,B\"] 11-15 *").contains("[GameType \"21\"]"));
}

#[test]
fn read_over_item_limit_rejects_only_that_game() {
    let marks = format!("format: 1\ngame: 4\nmoves: 0 {}", "! ".repeat(1_000_001));
    assert_eq!(record::read(&marks).next().unwrap().unwrap_err().kind, RecordErrorKind::TooManyAnnotations);
    let brackets = format!("11-15 {} * 9-13 *", ")".repeat(1_000_000));
    let games: Vec<_> = record::read(&brackets).collect();
    assert_matches!(&games[..], [Err(error), Ok(_)] if error.kind == RecordErrorKind::TooManyTokens);
}

#[test]
fn undo_of_new_moves_retains_only_the_line_up_to_the_last_comment() {
    let mut study = Study::new(Session::new(create_game("checkers", "11-15 23-19 8-11")));
    study.try_set_comment("Usual.").unwrap();
    play_moves(&mut study, "22-17");
    let mut session = study.session().clone();
    while session.game().ply_count() > 1 {
        assert!(session.undo());
    }
    assert_eq!(format_moves(&session), "1. 11-15 (1. 11-15 23-19 2. 8-11 {Usual.}) *");
    session.play_text("22-18").unwrap();
    assert_eq!(format_moves(&session), "1. 11-15 22-18 (1... 23-19 2. 8-11 {Usual.}) *");
}

#[test]
fn undo_of_loaded_moves_retains_them_as_a_variation() {
    let mut session = read_single_game("1. 11-15 23-19 2. 8-11 *");
    session.play_text("22-17").unwrap();
    assert!(session.undo() && session.undo() && session.undo());
    assert_eq!(format_moves(&session), "1. 11-15 (1. 11-15 23-19 2. 8-11) *");
    session.play_text("22-18").unwrap();
    assert_eq!(format_moves(&session), "1. 11-15 22-18 (1... 23-19 2. 8-11) *");
    while session.undo() {}
    assert_eq!(format_moves(&session), "(1. 11-15 23-19 2. 8-11) *");
}

#[test]
fn undo_of_a_loaded_result_retains_it_as_a_comment() {
    let mut session = read_single_game("1. 11-15 23-19 1-0");
    assert!(session.undo());
    assert_eq!(format_moves(&session), "1. 11-15 (1. 11-15 23-19 {Player Black won!}) *");
    let mut session = read_single_game("format: 1\ngame: 5\nmoves: 0\nending: O resigned");
    assert!(session.undo());
    assert!(record::write(&session).ends_with("moves:\n  (0 # Player O resigned.\n  )\n"));
}

#[test]
fn tags_with_an_invalid_name_are_not_added() {
    let mut tags = Tags::default();
    for name in ["!", "", "Time Control", "a\"]"] {
        assert_eq!(tags.add(name, "x").unwrap_err().name, name);
        tags.set(name, "x");
    }
    assert_eq!(tags, Tags::default());
    assert_eq!(tags.add("Time_Control2", "x"), Ok(()));
}

#[test]
fn undone_moves_replayed_after_reopening_are_not_duplicated() {
    for (kind, moves) in [("5", "0 1 2 flip"), ("checkers", "11-15 23-19 8-11 22-17")] {
        let original = record::write(&Session::new(create_game(kind, moves)));
        let mut text = original.clone();
        for expected_ply_count in (0..4).rev() {
            let mut session = read_single_game(&text);
            assert!(session.undo());
            text = record::write(&session);
            assert_eq!(read_single_game(&text).game().ply_count(), expected_ply_count);
        }
        let mut session = read_single_game(&text);
        record::play_moves(&mut session, moves).unwrap();
        assert_eq!(record::write(&session), original);
    }
}

/// Returns a study that displays the last move of a variation that is nested `depth` deep.
fn create_nested_study(kind: &str, depth: usize) -> Study {
    let start = if kind == "checkers" {
        read_single_game("[FEN \"B:WK32:BK1\"] *")
    } else {
        Session::new(create_game(kind, ""))
    };
    let mut study = Study::new(start);
    for _ in 0..depth {
        let [first, second] = select_quiet_moves(&study);
        study.play(first).unwrap();
        study.back();
        study.play(second).unwrap();
    }
    study
}

/// Returns two moves that cannot end the game: flip and rot on an empty board, or king moves in a double corner.
fn select_quiet_moves(study: &Study) -> [AnyMove; 2] {
    let candidates = "flip rot 1-6 1-5 5-9 5-1 6-2 6-1 32-27 32-28 28-24 28-32 27-31 27-32";
    let moves: Vec<_> = candidates.split(' ').flat_map(|mv| study.position().parse_move(mv)).collect();
    [moves[0], moves[1]]
}

#[test]
fn study_at_the_depth_limit_rejects_a_deeper_variation() {
    for kind in ["5", "checkers"] {
        let mut study = create_nested_study(kind, 256);
        let [first, second] = select_quiet_moves(&study);
        study.play(first).unwrap();
        study.back();
        let node = study.node();
        let text = record::write_checked(study.session()).unwrap();

        assert_eq!(study.play(second), Err(EditError::Limit(LimitError::VariationDepth)));

        assert_eq!((study.node(), record::write(study.session())), (node, round_trip_text(&text)));
    }
}

/// Returns a game with the main line `0 1`, whose second move has a plain variation and one that is nested 256 deep.
fn read_deeply_nested_game() -> Session {
    read_single_game(&format!("format: 1\ngame: 5\nmoves: 0 1 (2) {}{}", "(flip rot ".repeat(256), ")".repeat(256)))
}

#[test]
fn study_at_the_depth_limit_rejects_a_promotion_or_deletion_that_deepens_it() {
    let mut study = Study::new(read_deeply_nested_game());
    assert_eq!(study.try_delete(), Err(LimitError::VariationDepth));
    study.select_node(NodeId::ROOT);
    play_moves(&mut study, "3");
    assert_eq!(study.try_promote(), Err(LimitError::VariationDepth));
    assert_eq!(study.try_delete(), Ok(true));
    assert_eq!(record::write(study.session()), record::write(&read_deeply_nested_game()));
}

#[test]
fn save_after_an_undo_that_exceeds_the_depth_limit_leaves_the_file_unchanged() {
    let text = record::write(&read_deeply_nested_game());
    let directory = TestDirectory::with_file("g", &text);
    let stdout = capture_stdout(&mut directory.create_command("--resume g"), "undo\nsave g\n");
    assert!(stdout.contains("Could not save to g: variations would be nested deeper than the limit of 256"));
    assert_eq!(directory.read_file("g"), text);
}

#[test]
fn study_at_the_annotation_limit_rejects_a_comment_and_accepts_a_move() {
    let mut study = Study::new(read_single_game(&format!("format: 1\ngame: 4\nmoves: 0 {}", "! ".repeat(1_000_000))));
    assert_eq!(study.try_set_comment("One more."), Err(LimitError::AnnotationCount));
    play_moves(&mut study, "1");
    assert!(record::write_checked(study.session()).is_ok());
    study.tags_mut().set(Tags::EVENT, "One more");
    assert_eq!(record::write_checked(study.session()), Err(WriteError::Limit(LimitError::AnnotationCount)));
}

#[test]
fn pdn_that_exceeds_the_token_limit_with_move_numbers_is_not_written_or_extended() {
    let mut study = Study::new(read_single_game(&format!("11-15 {}", "(9-13) ".repeat(250_000))));
    assert_matches!(record::write_checked(study.session()), Err(WriteError::Unreadable(_)));
    let mv = study.position().parse_move("23-19").unwrap();
    assert_eq!(study.play(mv), Err(EditError::Limit(LimitError::TokenCount)));
    assert_eq!(study.try_delete(), Ok(true));
}

#[test]
fn write_checked_rejects_tags_that_make_pdn_unreadable() {
    for (name, value) in [("GameType", "20"), ("FEN", "none")] {
        let mut session = read_single_game("1. 11-15 *");
        session.tags.set(name, value);
        assert_matches!(record::write_checked(&session), Err(WriteError::Unreadable(_)));
    }
}

#[test]
fn study_adds_promotes_and_deletes_variations() {
    let mut study = Study::new(read_single_game("[Termination \"resignation\"] 1. 11-15 23-19 1-0"));
    play_moves(&mut study, "8-11");
    study.select_node(NodeId::ROOT);
    play_moves(&mut study, "11-15 22-18 15x22");
    assert!(!study.is_on_main_line());
    assert_eq!(format_moves(study.session()), "1. 11-15 23-19 (1... 22-18 2. 15x22) (1... 23-19 2. 8-11) *");
    assert_eq!(study.session().outcome(), Some(Outcome::Win(Side::First)));

    assert!(study.try_promote().unwrap() && study.is_on_main_line() && !study.try_promote().unwrap());
    assert_eq!(format_moves(study.session()), "1. 11-15 22-18 (1... 23-19 {Player Red resigned.} 2. 8-11) 2. 15x22 *");
    assert_eq!(study.session().outcome(), None);

    assert!(study.try_delete().unwrap());
    play_moves(&mut study, "15x22 25x18");
    assert_eq!(study.session().game().ply_count(), 4);
}

#[derive(Clone, Debug)]
enum StudyEdit {
    Play(Index),
    Select(Index),
    Comment(String),
    Promote,
    Delete,
}

fn generate_edit() -> impl Strategy<Value = StudyEdit> {
    prop_oneof![
        8 => any::<Index>().prop_map(StudyEdit::Play),
        3 => any::<Index>().prop_map(StudyEdit::Select),
        2 => "([{}()#%;*\"\n\t \\[\\]]|moves:|date:|1-0|\\PC){0,8}".prop_map(StudyEdit::Comment),
        1 => Just(StudyEdit::Promote),
        1 => Just(StudyEdit::Delete),
    ]
}

fn list_legal_moves(game: &AnyGame) -> Vec<AnyMove> {
    match game {
        AnyGame::Checkers(game) => game.position().generate_legal_moves().iter().map(|&mv| mv.into()).collect(),
        AnyGame::Four(_) => ["0", "1", "2", "3", "flip", "rot"].iter().flat_map(|mv| game.parse_move(mv)).collect(),
    }
}

/// Returns a description of each movetext token of `session`, followed by the notes of the root.
fn describe_movetext(session: &Session) -> Vec<String> {
    let tokens = session.iter_movetext().map(|token| match token {
        MovetextToken::Move { ply, mv, notes, .. } => format!("{ply} {mv} {notes:?}"),
        bracket => format!("{bracket:?}"),
    });
    tokens.chain([format!("{:?}", session.tree().notes(NodeId::ROOT))]).collect()
}

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn any_player_name_round_trips(kind in "4|checkers", name in r#"["“”\\\]\[ a#:]{1,8}[a\\"]"#) {
        let mut session = Session::new(create_game(&kind, ""));
        session.tags.set(Tags::player(Side::First), &name);
        prop_assert_eq!(read_single_game(&record::write(&session)).format_player_name(Side::First), name.trim());
    }

    #[test]
    fn round_trip_with_any_result_tags_preserves_outcome(
        tags in r#"(\[(Result|ProblemResult) "(1-0|0-1|\*)"\]|\[Termination "(resignation|adjourned)"\]){1,3}"#,
        moves in "(11-15)? (1-0|\\*)",
        is_undone: bool,
        is_continued: bool,
    ) {
        let mut session = read_single_game(&format!("{tags} {moves}"));
        if is_undone {
            session.undo();
        }
        if is_continued && session.outcome().is_none() {
            session.play(list_legal_moves(session.game())[0]).unwrap();
        }
        let saved = record::write(&session);
        let get_result = |session: &Session| (session.outcome(), session.problem_result);
        prop_assert_eq!(get_result(&read_single_game(&saved)), get_result(&session), "{}", saved);
    }

    #[test]
    fn any_study_round_trips(kind in "4|checkers", edits in prop::collection::vec(generate_edit(), 0..60)) {
        let mut study = Study::new(Session::new(create_game(&kind, "")));
        let mut visited = vec![NodeId::ROOT];
        for edit in edits {
            match edit {
                StudyEdit::Play(index) => {
                    let moves = list_legal_moves(study.position());
                    if !moves.is_empty() {
                        study.play(*index.get(&moves)).unwrap();
                        visited.push(study.node());
                    }
                }
                StudyEdit::Select(index) => study.select_node(*index.get(&visited)),
                StudyEdit::Comment(text) => study.try_set_comment(&text).unwrap(),
                StudyEdit::Promote => _ = study.try_promote().unwrap(),
                StudyEdit::Delete => _ = study.try_delete().unwrap(),
            }
            let tree = study.session().tree();
            let mut path: Vec<_> = tree.ancestors(study.node()).filter_map(|node| tree.get_move(node)).collect();
            path.reverse();
            prop_assert!(study.position().iter_moves().eq(path));
        }
        let reloaded = read_single_game(&record::write(study.session()));
        prop_assert_eq!(describe_movetext(&reloaded), describe_movetext(study.session()));
        prop_assert!(reloaded.game().iter_moves().eq(study.session().game().iter_moves()));
    }
}
