//! Splits the tokens of a PDN file into games.

use std::iter::Peekable;

use super::tags::FEN_TAG;
use super::tokens::{QUOTES, Token, TokenKind, tokenize, tokenize_significant};
use crate::checkers::ParsedMove;
use crate::session::MAX_ITEM_COUNT;

/// Avoids reallocation of the token list for most games.
const INITIAL_TOKEN_CAPACITY: usize = 128;

/// The text and tokens of one game, not yet validated against the rules.
#[derive(Debug)]
pub struct RawPdnGame<'a> {
    /// The source text, including the surrounding prose and comments.
    pub text: &'a str,
    /// The 1-based line number in the file at which `text` starts.
    pub(super) first_line: usize,
    /// The significant tokens, with offsets relative to `text`.
    pub(super) tokens: Vec<Token>,
}

/// An iterator over significant tokens that can be cloned for lookahead.
trait TokenStream: Iterator<Item = Token> + Clone {}

impl<T: Iterator<Item = Token> + Clone> TokenStream for T {}

/// Splits `source`, which has `\n` line endings, into games. If there are any, their texts cover all of `source`.
pub fn split_games(source: &str) -> impl Iterator<Item = RawPdnGame<'_>> {
    let mut tokens = tokenize_significant(source).peekable();
    skip_prose(source, &mut tokens);
    let mut start = 0;
    let mut first_line = 1;
    std::iter::from_fn(move || {
        let mut game_tokens = take_game(source, &mut tokens);
        let last = *game_tokens.last()?;
        skip_prose(source, &mut tokens);
        let end = match tokens.peek() {
            None => source.len(),
            Some(next) => last.end + measure_trailing_text(&source[last.end..next.start]),
        };
        for token in &mut game_tokens {
            token.start -= start;
            token.end -= start;
        }
        let game = RawPdnGame { text: &source[start..end], first_line, tokens: game_tokens };
        start = end;
        first_line += game.text.bytes().filter(|&byte| byte == b'\n').count();
        Some(game)
    })
}

/// Returns how many bytes of the `gap` between two games belong to the first: up to a blank line, or else a newline.
fn measure_trailing_text(gap: &str) -> usize {
    let find_newlines = |min_count: usize| {
        tokenize(gap)
            .find(|token| token.kind == TokenKind::Filler && token.text(gap).matches('\n').count() >= min_count)
    };
    find_newlines(2).or_else(|| find_newlines(1)).map_or(0, |filler| filler.end)
}

fn take_game(source: &str, tokens: &mut Peekable<impl TokenStream>) -> Vec<Token> {
    let mut game = Vec::with_capacity(INITIAL_TOKEN_CAPACITY);
    take_tags(source, tokens, &mut game);
    let mut depth = 0_usize;
    // A game without a terminator ends at the first tag of the next game.
    while let Some(token) = tokens.next_if(|token| token.kind != TokenKind::Tag) {
        push_bounded(token, &mut game);
        match token.kind {
            TokenKind::OpenVariation => depth += 1,
            TokenKind::CloseVariation => depth = depth.saturating_sub(1),
            TokenKind::Terminator if depth == 0 => break,
            _ => {}
        }
    }
    game
}

/// Moves the header tokens of one game from `tokens` to `game`.
///
/// Problems may have neither moves nor a result, so a different FEN starts a new game, as does a repeat of the first
/// tag after a blank line. Any other duplicate tag belongs to the same game.
fn take_tags(source: &str, tokens: &mut Peekable<impl TokenStream>, game: &mut Vec<Token>) {
    let is_header = |token: &Token| matches!(token.kind, TokenKind::Tag | TokenKind::MalformedTag | TokenKind::Unknown);
    let mut first_name = None;
    let mut fen = None;
    let mut next_fen = None;
    while let Some(token) = tokens.peek().copied().filter(is_header) {
        let tag = token.as_tag(source);
        let name = tag.map(|(name, _)| name);
        let tag_fen = tag.and_then(extract_fen);
        if let Some(previous) = game.last()
            && name.is_some()
        {
            let is_repeat = first_name == name;
            let follows_blank_line = || source[previous.end..token.start].matches('\n').count() > 1;
            let upcoming_fen = match tag_fen {
                None if is_repeat && fen.is_some() => {
                    let mut later_tags = tokens.clone().take_while(is_header).filter_map(|token| token.as_tag(source));
                    *next_fen.get_or_insert_with(|| later_tags.find_map(extract_fen))
                }
                tag_fen => tag_fen,
            };
            if (is_repeat && follows_blank_line()) || (fen.is_some() && upcoming_fen.is_some() && upcoming_fen != fen) {
                return;
            }
        }
        first_name = first_name.or(name);
        if tag_fen.is_some() {
            fen = tag_fen;
            next_fen = None;
        }
        tokens.next();
        push_bounded(token, game);
    }
}

fn extract_fen<'a>((name, value): (&str, &'a str)) -> Option<&'a str> {
    (name.eq_ignore_ascii_case(FEN_TAG) && !value.is_empty()).then_some(value)
}

/// Appends `token` to `game`. Beyond [`MAX_ITEM_COUNT`], only the last token is retained, to locate the game's end.
fn push_bounded(token: Token, game: &mut Vec<Token>) {
    game.truncate(MAX_ITEM_COUNT);
    game.push(token);
}

/// Skips the tokens before the next game, such as prose, a duplicate result or a row of asterisks.
fn skip_prose(source: &str, tokens: &mut Peekable<impl TokenStream>) {
    let mut line_end = 0;
    while let Some(&first) = tokens.peek() {
        let text = first.text(source);
        let is_game = match first.kind {
            TokenKind::Tag | TokenKind::UnclosedComment | TokenKind::Setup => true,
            TokenKind::MalformedTag => text.contains(QUOTES) || text.starts_with("[FEN"),
            TokenKind::Move => text.parse::<ParsedMove>().is_ok(),
            _ => is_numbered_move(tokens.clone()),
        };
        if is_game {
            return;
        }
        tokens.next();
        if first.kind == TokenKind::Terminator {
            continue;
        }
        if line_end <= first.start {
            line_end = source[first.start..].find('\n').map_or(source.len(), |length| first.start + length);
        }
        // A game may start on the line of a heading, if only moves follow the heading.
        let is_in_line = |token: &Token| {
            token.start < line_end && !matches!(token.kind, TokenKind::Tag | TokenKind::Setup | TokenKind::Terminator)
        };
        let words =
            tokens.clone().take_while(is_in_line).enumerate().filter(|(_, token)| token.kind == TokenKind::Unknown);
        if let Some((last_word_index, _)) = words.last() {
            tokens.nth(last_word_index);
        }
        if !is_numbered_move(tokens.clone()) {
            while tokens.next_if(is_in_line).is_some() {}
        }
    }
}

fn is_numbered_move(tokens: impl TokenStream) -> bool {
    tokens.map(|token| token.kind).take(2).eq([TokenKind::MoveNumber, TokenKind::Move])
}
