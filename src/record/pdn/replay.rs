//! Replays the tokens of a game against the rules to build a session.

use super::ErrorAtOffset;
use super::game_type::{GameType, check_variant};
use super::notes::read_notes;
use super::routes::disambiguate_route;
use super::split::RawPdnGame;
use super::tags::{self, FEN_TAG, GAME_TYPE_TAG, VARIANT_TAG};
use super::tokens::{Token, TokenKind};
use crate::checkers::{Game, MoveError, Notation, PIECES_PER_SIDE, ParsedMove, Position, split_fen_counters};
use crate::game::Game as _;
use crate::games::AnyGame;
use crate::record::{RecordError, RecordErrorKind};
use crate::session::{MAX_ITEM_COUNT, Session, SessionBuilder, Tags};
use crate::text::format_excerpt;

/// A tag's offset, name and value.
type RawTag<'a> = (usize, &'a str, &'a str);

/// A tag's offset and value.
type TagValue<'a> = (usize, &'a str);

impl RawPdnGame<'_> {
    /// Returns the parsed session, or the first error.
    pub fn read(&self) -> Result<Session, RecordError> {
        self.build_session()
            .map_err(|(offset, error)| RecordError::from_offset(self.text, self.first_line, offset, error))
    }

    fn build_session(&self) -> Result<Session, ErrorAtOffset> {
        if self.tokens.len() > MAX_ITEM_COUNT {
            return Err((self.tokens[MAX_ITEM_COUNT - 1].start, RecordErrorKind::TooManyTokens));
        }
        let raw_tags: Vec<_> = self.iter_tags().collect();
        let fen = find_last_tag(&raw_tags, FEN_TAG);
        let game_type_tag = find_last_tag(&raw_tags, GAME_TYPE_TAG);
        let game_type = match game_type_tag {
            Some((offset, value)) => GameType::parse(value).map_err(|error| (offset, error))?,
            None => GameType::default(),
        };
        // The later tag takes precedence. The serializer writes `GameType` after a retained `Variant`.
        if let Some((offset, value)) = find_last_tag(&raw_tags, VARIANT_TAG)
            && game_type_tag.is_none_or(|(game_type_offset, _)| game_type_offset < offset)
        {
            check_variant(value).map_err(|error| (offset, error))?;
        }
        let notation = game_type.notation;
        let mut session = match self.find_first_label(fen).filter(|_| !game_type.has_label_orientation) {
            Some(offset) => self.replay_both_orientations(fen, notation, offset)?,
            None => self.replay(fen, notation)?,
        };
        session.tags = convert_tags(&raw_tags, notation);
        // Games are saved in the default notation, so these tags are retained only if they stay valid and informative.
        let is_malformed = session.tags.get(GAME_TYPE_TAG).is_some_and(|value| GameType::parse(value).is_err());
        if notation != Notation::default() || game_type.has_label_orientation || is_malformed {
            session.tags.remove(GAME_TYPE_TAG);
        }
        if session.tags.get(FEN_TAG).is_none_or(|fen| split_fen_counters(fen).1.is_empty()) {
            session.tags.remove(FEN_TAG);
        }
        let terminator = self.tokens.last().filter(|token| token.kind == TokenKind::Terminator);
        tags::apply_tags(&mut session, terminator.map(|token| token.text(self.text)));
        Ok(session)
    }

    fn iter_tags(&self) -> impl Iterator<Item = RawTag<'_>> {
        let tags = self.tokens.iter().filter(|token| token.kind == TokenKind::Tag);
        tags.filter_map(|token| token.as_tag(self.text).map(|(name, value)| (token.start, name, value)))
    }

    /// Returns the offset of the first algebraic label, such as `c3`, in the start position or the main line.
    fn find_first_label(&self, fen: Option<TagValue>) -> Option<usize> {
        let has_label = |text: &str| {
            text.as_bytes().windows(2).any(|pair| matches!(pair, [b'a'..=b'h' | b'A'..=b'H', b'1'..=b'8']))
        };
        // Each FEN field starts with a side's letter, which is not part of a label.
        let fen_has_label = |fen: &str| {
            let mut fields = split_fen_counters(fen).0.split(':').skip(1).take(2);
            fields.any(|field| has_label(field.trim_start().get(1..).unwrap_or_default()))
        };
        let tag_offset = fen.filter(|&(_, fen)| fen_has_label(fen)).map(|(offset, _)| offset);
        let find_in_moves = || {
            skip_variations(&self.tokens).map(|(_, token)| token).find(|token| match token.kind {
                TokenKind::Move => has_label(token.text(self.text)),
                TokenKind::Setup => fen_has_label(token.text(self.text)),
                _ => false,
            })
        };
        tag_offset.or_else(|| find_in_moves().map(|token| token.start))
    }

    /// Replays with both label orientations, since programs differ. Normally only one of them gives a legal game.
    fn replay_both_orientations(
        &self,
        fen: Option<TagValue>,
        notation: Notation,
        label_offset: usize,
    ) -> Result<Session, ErrorAtOffset> {
        match (self.replay(fen, notation), self.replay(fen, Notation { has_rotated_labels: true, ..notation })) {
            (Ok(_), Ok(_)) => Err((label_offset, RecordErrorKind::EitherOrientation)),
            (Ok(session), Err(_)) | (Err(_), Ok(session)) => Ok(session),
            (Err((offset, error @ RecordErrorKind::IllegalCheckersMove { .. })), Err(rotated))
                if offset == rotated.0 =>
            {
                Err((offset, RecordErrorKind::NeitherOrientation(Box::new(error))))
            }
            // The orientation that fails later is presumably the intended one.
            (Err(unrotated), Err(rotated)) => Err(if unrotated.0 < rotated.0 { rotated } else { unrotated }),
        }
    }

    /// Returns the start position from `fen` or a setup command before the first move, and that command's token index.
    fn parse_start_position(
        &self,
        fen: Option<TagValue>,
        notation: Notation,
    ) -> Result<(Position, Option<usize>), ErrorAtOffset> {
        let parse = |offset, fen| Position::parse(fen, notation).map_err(|error| (offset, RecordErrorKind::Fen(error)));
        let tag_position = fen.map(|(offset, fen)| parse(offset, fen)).transpose()?;
        let first_token =
            skip_variations(&self.tokens).find(|(_, token)| matches!(token.kind, TokenKind::Move | TokenKind::Setup));
        if let Some((index, command)) = first_token.filter(|(_, token)| token.kind == TokenKind::Setup) {
            let position = parse(command.start, command.text(self.text))?;
            if tag_position.is_none_or(|tag_position| tag_position == position) {
                return Ok((position, Some(index)));
            }
        }
        Ok((tag_position.unwrap_or(Position::START), None))
    }

    fn replay(&self, fen: Option<TagValue>, notation: Notation) -> Result<Session, ErrorAtOffset> {
        let (start, setup_index) = self.parse_start_position(fen, notation)?;
        let mut builder = SessionBuilder::new(AnyGame::Checkers(Game::new(start)), self.text);
        // Tokens before this index are hops of a capture that has already been played.
        let mut resume_index = 0;
        let mut gap_start = 0;
        let mut follows_move = false;
        for (index, token) in self.tokens.iter().enumerate() {
            read_notes(&self.text[gap_start..token.start], follows_move, &mut builder);
            gap_start = token.end;
            follows_move = token.kind == TokenKind::Move;
            let text = token.text(self.text);
            let is_last = index + 1 == self.tokens.len();
            let result = match token.kind {
                _ if index < resume_index || Some(index) == setup_index => Ok(()),
                TokenKind::Move => {
                    self.play_move(index, notation, &mut builder).map(|next_index| resume_index = next_index)
                }
                TokenKind::OpenVariation => builder.open_variation(token.start).map_err(RecordErrorKind::Nesting),
                TokenKind::CloseVariation => builder.close_variation(token.start).map_err(RecordErrorKind::Nesting),
                TokenKind::Terminator if !is_last && text != "*" => {
                    builder.comment_mut().add_paragraph(text);
                    Ok(())
                }
                TokenKind::Setup => builder.reject_move(|| RecordErrorKind::LateSetup(format_excerpt(text))),
                TokenKind::Unknown => builder.reject_move(|| RecordErrorKind::UnexpectedToken(format_excerpt(text))),
                TokenKind::MalformedTag => builder.reject_move(|| RecordErrorKind::MalformedTag(format_excerpt(text))),
                TokenKind::UnclosedComment => Err(RecordErrorKind::UnclosedComment),
                _ => Ok(()),
            };
            result.map_err(|error| (token.start, error))?;
        }
        read_notes(&self.text[gap_start..], follows_move, &mut builder);
        builder.finish().map_err(|(offset, error)| (offset, RecordErrorKind::Nesting(error)))
    }

    /// Plays the move that starts at token `index`, and returns the index of the token after it.
    fn play_move(
        &self,
        index: usize,
        notation: Notation,
        builder: &mut SessionBuilder,
    ) -> Result<usize, RecordErrorKind> {
        let Some(AnyGame::Checkers(game)) = builder.position() else { return Ok(index + 1) };
        let (parsed, next_index) = self.parse_move(index, notation);
        let resolved = match parsed.and_then(|parsed| game.position().resolve_move(&parsed)) {
            Err(MoveError::Ambiguous(routes)) => {
                disambiguate_route(game.position(), &routes, self.parse_moves_from(next_index, notation))
                    .ok_or(MoveError::Ambiguous(routes))
            }
            result => result,
        };
        let ply = game.ply_count() + 1;
        match resolved {
            Ok(mv) => builder.play_move(mv.into()),
            Err(error) => {
                let text = &self.text[self.tokens[index].start..self.tokens[next_index - 1].end];
                // Algebraic labels and non-default notations have separate error messages.
                let is_default_notation = notation == Notation::default() && text.starts_with(|c: char| c.is_numeric());
                let start = game.position().with_turn(!game.turn());
                let is_other_sides_move = || text.parse().is_ok_and(|parsed| start.resolve_move(&parsed).is_ok());
                builder.reject_move(|| {
                    if ply == 1 && is_default_notation && is_other_sides_move() {
                        RecordErrorKind::WrongSideStarts { text: format_excerpt(text), start }
                    } else {
                        RecordErrorKind::IllegalCheckersMove { text: format_excerpt(text), ply, error }
                    }
                })?;
            }
        }
        Ok(next_index)
    }

    /// Parses the move at token `index`, joining separate hops of a capture. Also returns the index of the next token.
    fn parse_move(&self, index: usize, notation: Notation) -> (Result<ParsedMove, MoveError>, usize) {
        let parse = |token: &Token| ParsedMove::parse(token.text(self.text), notation);
        let mut parsed = parse(&self.tokens[index]);
        let mut next_index = index + 1;
        if let Ok(capture) = &mut parsed
            && capture.is_jump_sequence()
        {
            let later_tokens = self
                .tokens
                .iter()
                .enumerate()
                .skip(next_index)
                .filter(|(_, token)| token.kind != TokenKind::MoveNumber);
            for (index, token) in later_tokens.take(PIECES_PER_SIDE as usize) {
                if token.kind != TokenKind::Move || !parse(token).is_ok_and(|hop| capture.try_append_jump(&hop)) {
                    break;
                }
                next_index = index + 1;
            }
        }
        (parsed, next_index)
    }

    /// Returns the moves of the current line from token `start_index` on, with `None` for one that cannot be parsed.
    fn parse_moves_from(&self, start_index: usize, notation: Notation) -> impl Iterator<Item = Option<ParsedMove>> {
        let mut resume_index = start_index;
        let moves = skip_variations(&self.tokens[start_index..]).filter(|(_, token)| token.kind == TokenKind::Move);
        moves.filter_map(move |(distance, _)| {
            if start_index + distance < resume_index {
                return None;
            }
            let (parsed, next_index) = self.parse_move(start_index + distance, notation);
            resume_index = next_index;
            Some(parsed.ok())
        })
    }
}

fn convert_tags(raw_tags: &[RawTag], notation: Notation) -> Tags {
    let mut tags = Tags::default();
    for &(_, name, value) in raw_tags {
        let name = if notation.has_swapped_colors { &tags::swap_color_prefix(name) } else { name };
        tags.push(name, &tags::unescape_value(value));
    }
    tags
}

/// Returns the last of `tags` with the name `tag_name` whose value is neither empty nor `?`.
fn find_last_tag<'a>(tags: &[RawTag<'a>], tag_name: &str) -> Option<TagValue<'a>> {
    let is_match = |&&(_, name, value): &&RawTag| name.eq_ignore_ascii_case(tag_name) && !matches!(value, "" | "?");
    tags.iter().rfind(is_match).map(|&(offset, _, value)| (offset, value))
}

/// Returns the indexed `tokens` up to the end of the current line of play, without nested variations.
fn skip_variations(tokens: &[Token]) -> impl Iterator<Item = (usize, Token)> {
    let mut depth = 0_usize;
    let with_depths = tokens.iter().copied().enumerate().map_while(move |(index, token)| {
        match token.kind {
            TokenKind::OpenVariation => depth += 1,
            TokenKind::CloseVariation => depth = depth.checked_sub(1)?,
            _ => {}
        }
        Some((depth, index, token))
    });
    with_depths.filter(|&(depth, ..)| depth == 0).map(|(_, index, token)| (index, token))
}
