//! Parses pasted text in each applicable format, and prompts the user to select one. No move is played before that.

use super::prompt::build_choice_dialog;
use crate::board::{self, Rules, parse_checker};
use crate::checkers;
use crate::game::{Game, Side};
use crate::games::{AnyGame, GameKind};
use crate::record;
use crate::session::Session;
use crate::text::{format_excerpt, format_sentence};
use crate::tui::compositor::{Context, Reply};
use crate::tui::widgets::game_view::MAX_SINGLE_DIGIT_WIDTH;
use crate::tui::widgets::scene::Button;

const MAX_PREVIEW_WORD_COUNT: usize = 20;

/// One interpretation of pasted text.
#[derive(Clone, Debug)]
pub enum PastedContent {
    /// A move list, as the game that results from it.
    Moves(AnyGame),
    /// A position or a whole game.
    Record(Box<Session>),
}

impl PastedContent {
    fn from_position(game: AnyGame) -> PastedContent {
        PastedContent::Record(Box::new(Session::new(game)))
    }
}

/// The error of parsing pasted text in one format.
#[derive(Debug, thiserror::Error)]
enum PasteError {
    #[error("the text is empty")]
    Empty,
    #[error("the text contains no game")]
    NoGame,
    #[error(transparent)]
    Fen(#[from] checkers::FenError),
    #[error(transparent)]
    Diagram(#[from] board::DiagramError),
    #[error(transparent)]
    Move(#[from] record::MoveListError),
    #[error(transparent)]
    Record(#[from] record::RecordError),
}

/// The result of parsing in one format: the description and the content.
type ParseResult = Result<(String, PastedContent), PasteError>;

/// Opens a dialog that lists each interpretation of `text` for `current_game`, or displays the first parse error if
/// there is none. `bind_content` creates the reply for an interpretation.
pub fn open_paste_dialog(
    text: &str,
    current_game: &AnyGame,
    bind_content: impl Fn(PastedContent) -> Reply,
    context: &mut Context,
) {
    // Terminals send line breaks as carriage returns.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let candidates = parse_candidates(text.trim(), current_game);
    let entries: Vec<_> = ('a'..)
        .zip(candidates.iter().flatten())
        .map(|(key, (description, content))| Button::new(key, description, bind_content(content.clone())))
        .collect();
    if entries.is_empty() {
        let error = candidates.into_iter().find_map(Result::err).unwrap_or(PasteError::Empty);
        context.set_notice(format_sentence(format!("the paste was rejected: {error}")));
    } else {
        let preview: Vec<_> = text.split_whitespace().take(MAX_PREVIEW_WORD_COUNT).collect();
        let prompt = format!("{}\n\nShow it on the study board as:", format_excerpt(&preview.join(" ")));
        context.open_screen(build_choice_dialog("Pasted", Some(prompt), entries));
    }
}

fn parse_candidates(text: &str, current_game: &AnyGame) -> Vec<ParseResult> {
    let first_line = text.lines().next().unwrap_or_default();
    let is_digits = text.chars().all(|character| character.is_ascii_digit() || character.is_whitespace());
    let is_diagram = |line: &str| line.contains('.') && line.chars().all(|character| ".XOxo ".contains(character));
    match (current_game.kind(), text.parse::<checkers::Position>()) {
        _ if text.is_empty() => Vec::new(),
        (_, Ok(position)) if text == first_line => {
            let game = AnyGame::Checkers(checkers::Game::new(position));
            vec![Ok(("A checkers position".to_owned(), PastedContent::from_position(game)))]
        }
        (_, Err(error)) if matches!(text.get(..2), Some("B:" | "W:" | "b:" | "w:")) => vec![Err(error.into())],
        _ if text.contains("pos=") && text == first_line => vec![parse_solver_digits(text)],
        _ if text.contains(['[', '{', ':', '(', '*']) => vec![parse_saved_game(text)],
        (GameKind::Four(rules), _) if text.lines().any(is_diagram) => parse_diagram(text, rules),
        (GameKind::Four(rules), _) if is_digits && rules.width() <= MAX_SINGLE_DIGIT_WIDTH => {
            let move_list: String = text.chars().flat_map(|digit| [digit, ' ']).collect();
            if rules == Rules::Classic {
                let zero_based = parse_moves(&move_list, current_game, ", with columns from 0 as on this board");
                std::iter::once(parse_solver_digits(text)).chain(zero_based).collect()
            } else {
                parse_moves(&move_list, current_game, "")
            }
        }
        (GameKind::Four(_), _) => parse_moves(text, current_game, ""),
        (GameKind::Checkers, _) => {
            let mut candidates = parse_moves(text, current_game, "");
            // A move list that ends in a result is valid only as PDN.
            if candidates.iter().all(Result::is_err) {
                candidates.push(parse_saved_game(text));
            }
            candidates
        }
    }
}

/// Parses `text` as moves from the position of `current_game` and from its start. `suffix` is appended to each
/// description.
fn parse_moves(text: &str, current_game: &AnyGame, suffix: &str) -> Vec<ParseResult> {
    let parse_from = |description: &str, game: AnyGame| {
        let mut session = Session::new(game);
        record::play_moves(&mut session, text)?;
        Ok((format!("{description}{suffix}"), PastedContent::Moves(session.game().clone())))
    };
    if current_game.ply_count() == 0 {
        vec![parse_from("Moves", current_game.clone())]
    } else {
        vec![
            parse_from("Moves from here", current_game.clone()),
            parse_from("Moves from the start", current_game.to_initial_state()),
        ]
    }
}

fn parse_solver_digits(text: &str) -> ParseResult {
    let mut session = Session::new(GameKind::Four(Rules::Classic).start());
    record::play_digits(&mut session, text)?;
    Ok(("A game with columns from 1, as solvers write it".to_owned(), PastedContent::Moves(session.game().clone())))
}

fn parse_saved_game(text: &str) -> ParseResult {
    let mut games = record::read(text);
    let session = games.next().ok_or(PasteError::NoGame)??;
    let subject = if games.next().is_some() { "The first game" } else { "A game" };
    Ok((format!("{subject} of {}", session.game().kind().format_title()), PastedContent::Record(Box::new(session))))
}

/// Parses `text` as a board with each side to move, or only with the side in a title such as `O to move`.
fn parse_diagram(text: &str, rules: Rules) -> Vec<ParseResult> {
    let game = match board::Game::from_diagram(rules, (1..).zip(text.lines())) {
        Ok(game) => game,
        Err(error) => return vec![Err(error.into())],
    };
    let stated_turn = text.lines().next().and_then(|title| parse_checker(title.trim().strip_suffix(" to move")?));
    let default_turn = game.board().infer_turn().unwrap_or(Side::First);
    let turns = [default_turn, !default_turn]
        .into_iter()
        .filter(|&turn| stated_turn.is_none_or(|stated_turn| stated_turn == turn));
    let build_candidate = |turn| {
        let description = format!("A position with {} to move", game.side_name(turn));
        Ok((description, PastedContent::from_position(AnyGame::Four(game.clone().with_turn(turn)))))
    };
    turns.map(build_candidate).collect()
}
