//! Fuzzes the readers and writers of saved games, in every format and encoding.

use std::fmt::Debug;

use super_connect_four::game::{Game, Side};
use super_connect_four::record::{self, library::GameSummary};
use super_connect_four::session::{Comment, MovetextToken, NodeId, Session, Study, Tags};

use crate::assertions::{assert_plain_line, assert_plain_lines};
use crate::text::decode;

/// An input size at which a quadratic parser exceeds the fuzzer's timeout.
const REPEATED_BYTES: usize = 200_000;

/// The tags that the PDN writer recomputes.
const DERIVED_TAGS: [&str; 5] = ["ProblemResult", "FEN", "GameType", "PlyCount", "Computer"];

pub fn fuzz_records(bytes: &[u8]) {
    let text = decode(bytes).text;
    for game in record::read(&text) {
        match game {
            Ok(mut session) => {
                assert_plain_line(&GameSummary::from_session(&session, None).players.concat());
                assert_round_trips(&session);
                if session.undo() && record::write_checked(&session).is_ok() {
                    assert_round_trips(&session);
                }
            }
            Err(error) => {
                assert_plain_line(&error.to_string());
                assert!((1..=text.split('\n').count()).contains(&error.line), "{error}");
            }
        }
    }
}

/// Repeats the text between the first two `|`, to detect superlinear parsing.
pub fn fuzz_repeated(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let [start, middle, end] = text.splitn(3, '|').collect::<Vec<_>>()[..] else { return };
    // On a huge board, a flip or rot is necessarily a pass over all the checkers.
    if ["flip", "rot"].iter().any(|name| middle.to_lowercase().contains(name)) {
        return;
    }
    let text = [start, &middle.repeat(REPEATED_BYTES / middle.len().max(1)), end].concat();
    for session in record::read(&text).flatten() {
        record::write(&session);
    }
}

/// The first line is a player's name, and the rest a comment on each move and on the game.
pub fn fuzz_notes(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (name, comment) = text.split_once('\n').unwrap_or((&text, ""));
    for saved in ["format: 1\ngame: 4\nmoves: 0 (1) 2", "11-15 (9-13) 22-18"] {
        let mut study = Study::new(record::read(saved).next().unwrap().unwrap());
        study.tags_mut().set(Tags::player(Side::First), name);
        let tokens = study.session().iter_movetext();
        let nodes =
            tokens.filter_map(|token| if let MovetextToken::Move { node, .. } = token { Some(node) } else { None });
        for node in nodes.chain([NodeId::ROOT]).collect::<Vec<_>>() {
            study.select_node(node);
            study.try_set_comment(comment).unwrap();
        }
        assert_round_trips(study.session());
    }
}

/// Asserts that `session` round-trips through its text, and that a second write is identical.
pub fn assert_round_trips(session: &Session) {
    let saved = record::write(session);
    assert_plain_lines(&saved);
    let games: Vec<_> = record::read(&decode(saved.as_bytes()).text).collect();
    let [Ok(reparsed)] = &games[..] else { panic!("expected exactly one readable game:\n{saved}") };
    assert!(reparsed.game().to_initial_state().has_same_position(&session.game().to_initial_state()), "{saved}");
    assert!(reparsed.game().iter_moves().eq(session.game().iter_moves()), "{saved}");
    assert_eq!(flatten_movetext(reparsed), flatten_movetext(session), "{saved}");
    assert_eq!(get_result_fields(reparsed), get_result_fields(session), "{saved}");
    for (name, value) in session.tags.iter().filter(|(_, value)| value.contains(|c| !"?.*".contains(c))) {
        let is_derived = DERIVED_TAGS.iter().any(|derived| name.eq_ignore_ascii_case(derived));
        assert!(
            is_derived || reparsed.tags.iter_values(name).any(|stored| stored == value),
            "{name} is lost:\n{saved}"
        );
    }
    assert_eq!(record::write(reparsed), saved);
}

/// Lists the moves with their marks, the variation brackets and the comment lines, in document order.
///
/// The text does not distinguish a comment after one move from a comment before the next.
fn flatten_movetext(session: &Session) -> Vec<String> {
    let format_comment_lines = |comment: &Comment| -> Vec<_> {
        comment.as_str().lines().filter(|line| !line.is_empty()).map(|line| format!("# {line}")).collect()
    };
    let mut items = format_comment_lines(&session.tree().notes(NodeId::ROOT).after);
    for token in session.iter_movetext() {
        match token {
            MovetextToken::Move { ply, mv, notes, .. } => {
                items.extend(format_comment_lines(&notes.before));
                items.push(format!("{ply} {mv} {}", notes.iter_marks().collect::<String>()));
                items.extend(format_comment_lines(&notes.after));
            }
            bracket => items.push(format!("{bracket:?}")),
        }
    }
    items
}

fn get_result_fields(session: &Session) -> impl PartialEq + Debug + use<> {
    (session.outcome(), session.conclusion(), session.problem_result, session.opponent)
}
