//! The PDN lexer. It accepts any input.

use winnow::ascii::Caseless;
use winnow::combinator::{alt, delimited, dispatch, eof, not, opt, peek, preceded, repeat, repeat_till, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::stream::Stream;
use winnow::token::{any, none_of, one_of, take_till, take_while};

use crate::game::{Outcome, Side};
use crate::record::notes::is_strength_mark;
use crate::session::Tags;

type ParseResult<T> = Result<T, EmptyError>;

/// The accepted tag value delimiters, including the curly quotes that word processors insert.
pub(super) const QUOTES: [char; 3] = ['"', '“', '”'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Tag,
    /// A FEN position, with or without enclosing slashes.
    Setup,
    MoveNumber,
    Move,
    /// A result or `*`.
    Terminator,
    OpenVariation,
    CloseVariation,
    /// Whitespace and punctuation.
    Filler,
    /// A comment in braces.
    Comment,
    /// A comment from `%` or `;` to the end of the line.
    LineComment,
    /// An annotation mark such as `!`, `(?)` or `$7`.
    Mark,
    UnclosedComment,
    MalformedTag,
    Unknown,
}

/// A token's kind and byte range in the source text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn text(self, source: &str) -> &str {
        &source[self.start..self.end]
    }

    /// Returns the name and the still escaped value, if this token is a tag.
    pub fn as_tag(self, source: &str) -> Option<(&str, &str)> {
        let (name, rest) = (self.kind == TokenKind::Tag).then(|| self.text(source)[1..].split_once(QUOTES))??;
        Some((name.trim(), rest.rsplit_once(QUOTES)?.0.trim()))
    }
}

/// Returns the tokens of `source`. A suffix attached to a move is not a token, and remains in the gap after the move.
pub(super) fn tokenize(source: &str) -> impl Iterator<Item = Token> + Clone {
    let mut rest = source;
    std::iter::from_fn(move || take_token(source, &mut rest))
}

/// Returns the tokens of `source` except filler, comments and marks, which are parsed later from the gaps.
pub(super) fn tokenize_significant(source: &str) -> impl Iterator<Item = Token> + Clone {
    let mut rest = source;
    let without_filler = std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_filler);
        take_token(source, &mut rest)
    });
    without_filler.filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::LineComment | TokenKind::Mark))
}

/// Consumes the first token of `rest`, which must be a suffix of `source`.
fn take_token(source: &str, rest: &mut &str) -> Option<Token> {
    let start = source.len() - rest.len();
    let kind = lex_token(rest).ok()?;
    let end = source.len() - rest.len();
    // Fast path: most moves are followed by whitespace and have no suffix.
    if kind == TokenKind::Move && !rest.starts_with(char::is_whitespace) {
        skip_move_suffix(rest).ok()?;
    }
    Some(Token { kind, start, end })
}

/// Parses a game result. Returns `None` for `*`, `0-0` and invalid text.
pub(super) fn parse_result(text: &str) -> Option<Outcome> {
    lex_result.parse(text.trim()).ok()?
}

/// Returns whether `text` is exactly one comment in braces.
pub(super) fn is_single_comment(text: &str) -> bool {
    lex_comment.parse(text).is_ok_and(|kind| kind == TokenKind::Comment)
}

/// Consumes one token. Fails only at the end of `input`.
fn lex_token(input: &mut &str) -> ParseResult<TokenKind> {
    let strength = || take_while(1.., is_strength_mark);
    let recognized = dispatch! {peek(any);
        '[' => alt((lex_tag.value(TokenKind::Tag), take_till(1.., '\n').value(TokenKind::MalformedTag))),
        '{' => lex_comment,
        '(' => alt((('(', strength(), ')').value(TokenKind::Mark), any.value(TokenKind::OpenVariation))),
        ')' => any.value(TokenKind::CloseVariation),
        '*' => any.value(TokenKind::Terminator),
        '%' | ';' => take_till(1.., '\n').value(TokenKind::LineComment),
        '$' => (any, lex_digits).value(TokenKind::Mark),
        '!' | '?' => strength().value(TokenKind::Mark),
        '+' | '#' => take_while(1.., ['+', '#']).value(TokenKind::Mark),
        c if is_filler(c) => take_while(1.., is_filler).value(TokenKind::Filler),
        _ => alt((
            lex_move_number.value(TokenKind::MoveNumber),
            lex_result.value(TokenKind::Terminator),
            lex_route.value(TokenKind::Move),
            lex_setup,
        )),
    };
    let unknown = (any, take_till(0.., |c: char| c.is_whitespace() || "[{()".contains(c)));
    alt((recognized, unknown.value(TokenKind::Unknown))).parse_next(input)
}

/// Returns whether `c` is insignificant. Concatenated files can contain byte-order marks and end-of-file characters.
pub(super) fn is_filler(c: char) -> bool {
    c.is_whitespace() || matches!(c, '.' | '…' | ',' | '\u{feff}' | '\u{1a}')
}

/// Consumes a tag. The value ends at the quote before `]`, since inner quotes are rarely escaped.
fn lex_tag(input: &mut &str) -> ParseResult<()> {
    let name = delimited(('[', skip_whitespace), take_while(1.., Tags::is_name_character), skip_whitespace);
    let close = || (one_of(QUOTES), skip_inline_space, ']');
    let escaped = ('\\', one_of((QUOTES, '\\')), not((skip_inline_space, ']', skip_inline_space, '\n'))).void();
    let unescaped = take_till(1.., (QUOTES, '\\', '\n')).void();
    let value = repeat_till::<_, _, (), _, _, _, _>(0.., alt((unescaped, escaped, none_of('\n').void())), close());
    (name, one_of(QUOTES), value).void().parse_next(input)
}

/// Consumes a setup command. The closing slash is optional, since skipping the command would change the start position.
fn lex_setup(input: &mut &str) -> ParseResult<TokenKind> {
    let fen_start = || (one_of(['B', 'W']), ':', one_of(['B', 'W', ':'])).void();
    let command =
        ('/', skip_inline_space, alt((Caseless("FEN").void(), fen_start())), take_till(0.., ['/', '\n']), opt('/'));
    let bare = (fen_start(), take_till(0.., char::is_whitespace));
    alt((command.void(), bare.void())).value(TokenKind::Setup).parse_next(input)
}

/// Consumes a comment in braces. Without `}`, it ends at the next tag line, so that later games are still parsed.
fn lex_comment(input: &mut &str) -> ParseResult<TokenKind> {
    loop {
        let start = *input;
        let text = preceded('{', take_till(0.., ['{', '}'])).take().parse_next(input)?;
        if opt('}').parse_next(input)?.is_some() {
            return Ok(TokenKind::Comment);
        }
        let mut line_starts = text.match_indices('\n').map(|(end, _)| end + 1);
        if let Some(next_game_offset) = line_starts.find(|&offset| lex_tag.parse_peek(&text[offset..]).is_ok()) {
            *input = &start[next_game_offset..];
            return Ok(TokenKind::UnclosedComment);
        }
        if input.is_empty() {
            return Ok(TokenKind::UnclosedComment);
        }
    }
}

/// Skips whitespace other than newlines, including no-break spaces.
fn skip_inline_space(input: &mut &str) -> ParseResult<()> {
    *input = input.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    Ok(())
}

fn skip_whitespace(input: &mut &str) -> ParseResult<()> {
    *input = input.trim_start();
    Ok(())
}

fn lex_move_number(input: &mut &str) -> ParseResult<()> {
    (lex_digits, skip_inline_space, one_of(['.', '…'])).void().parse_next(input)
}

/// Consumes ASCII digits bytewise. This is the hot path, and `digit1` would decode each character.
fn lex_digits<'a>(input: &mut &'a str) -> ParseResult<&'a str> {
    match input.bytes().take_while(u8::is_ascii_digit).count() {
        0 => Err(EmptyError),
        length => Ok(input.next_slice(length)),
    }
}

/// Consumes a result, with Black's score first. Some federations score a win as 2, and `0-0` is a double forfeit.
fn lex_result(input: &mut &str) -> ParseResult<Option<Outcome>> {
    // Fast path: most moves start with two digits, and no result does.
    peek((one_of(['0', '1', '2', '½']), none_of('0'..='9'))).parse_next(input)?;
    let score = || alt(("1/2", "½", lex_digits));
    let scores = (score(), delimited(skip_inline_space, one_of(['-', '–']), skip_inline_space), score());
    let outcome = |(black, _, red)| match (black, red) {
        ("1" | "2", "0") => Some(Some(Outcome::Win(Side::First))),
        ("0", "1" | "2") => Some(Some(Outcome::Win(Side::Second))),
        ("1/2" | "½", "1/2" | "½") | ("1", "1") => Some(Some(Outcome::Draw)),
        ("0", "0") => Some(None),
        _ => None,
    };
    scores.verify_map(outcome).parse_next(input)
}

/// Consumes squares joined by separators. The squares are validated later, against the rules.
fn lex_route<'a>(input: &mut &'a str) -> ParseResult<&'a str> {
    let label = || (one_of(('a'..='h', 'A'..='H')), lex_digits).void();
    let square = || alt((lex_digits.void(), label()));
    // A colon with a space after it ends a heading, as in `Game 2: 1. 11-15`.
    let separator = (skip_inline_space, not(": "), one_of(crate::checkers::MOVE_SEPARATORS), skip_whitespace);
    let hop = alt((preceded(separator, square()), label()));
    (square(), repeat::<_, _, (), _, _>(1.., hop)).take().parse_next(input)
}

/// Skips a `*` that marks a forced move, or words attached to the move without whitespace.
fn skip_move_suffix(input: &mut &str) -> ParseResult<()> {
    let words =
        (take_while(2.., char::is_alphabetic), take_till(0.., |c: char| c.is_numeric() || "\n[{()*".contains(c)));
    opt(alt((terminated('*', not(lex_game_start)).void(), words.void()))).void().parse_next(input)
}

/// Matches the text that makes a preceding `*` a terminator: a tag, a setup command, move number 1 or the end of input.
fn lex_game_start(input: &mut &str) -> ParseResult<()> {
    let note = alt((take_while(1.., is_filler).void(), lex_comment.void(), ('%', take_till(0.., '\n')).void()));
    let first_number = ('1', skip_inline_space, '.', skip_inline_space, not(one_of(['.', '…'])));
    let start = alt((eof.void(), '['.void(), lex_setup.void(), first_number.void()));
    (repeat::<_, _, (), _, _>(0.., note), start).void().parse_next(input)
}
