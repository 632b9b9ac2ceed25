//! Serializer for PDN 3.0.

use std::fmt::{self, Display};

use super::GAME_TYPE;
use super::tags::{self, COMPUTER_TAG, FEN_TAG, GAME_TYPE_TAG, PLY_COUNT_TAG, PROBLEM_RESULT_TAG};
use super::tokens::is_single_comment;
use crate::checkers::{Game, Position, split_fen_counters};
use crate::game::{Game as _, Side};
use crate::record::notes::format_annotated_move;
use crate::session::{Comment, MovetextToken, NodeId, Session, Tags};

const MAX_LINE_WIDTH: usize = 79;

/// The tags that are written first in every game, with `?` for an unknown value.
const ROSTER_TAGS: [&str; 3] = [Tags::EVENT, Tags::player(Side::First), Tags::player(Side::Second)];

/// Displays a checkers session as PDN. Every capture is written with its full route.
pub struct PdnText<'a> {
    pub session: &'a Session,
    pub game: &'a Game,
}

impl Display for PdnText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in self.build_tags().iter() {
            writeln!(f, "[{name} \"{}\"]", tags::escape_value(value))?;
        }
        let mut writer = WrappingWriter { formatter: f, column: MAX_LINE_WIDTH, pending_open_count: 0 };
        writer.write_comment(&self.session.tree().notes(NodeId::ROOT).after)?;
        for (move_number, token) in self.session.iter_numbered_movetext() {
            match token {
                MovetextToken::Move { mv, notes, .. } => {
                    writer.write_comment(&notes.before)?;
                    let mv = format_annotated_move(mv, notes);
                    writer.write_word(&match move_number {
                        Some((number, Side::First)) => format!("{number}. {mv}"),
                        Some((number, Side::Second)) => format!("{number}... {mv}"),
                        None => mv,
                    })?;
                    writer.write_comment(&notes.after)?;
                }
                MovetextToken::OpenVariation => writer.pending_open_count += 1,
                MovetextToken::CloseVariation => writer.close_variation()?,
            }
        }
        // PDN 3.0 terminates every game with `*` and stores the result in the `Result` tag.
        writer.write_word("*")?;
        writeln!(f)
    }
}

impl PdnText<'_> {
    /// Returns the roster tags, then the session's other tags unchanged, then the tags derived from the session state.
    fn build_tags(&self) -> Tags {
        let session = self.session;
        let stored = &session.tags;
        let start = self.game.get_position(0);
        let counters = stored.get(FEN_TAG).map_or("", |fen| split_fen_counters(fen).1);
        let has_started = self.game.ply_count() > 0 || session.outcome().is_some();
        let target = session.problem_result.filter(|_| has_started);
        // With a `Termination` tag, a problem's result would be parsed as the outcome of the game.
        let published = session.problem_result.filter(|_| stored.get(Tags::TERMINATION).is_none());
        let result = tags::format_result(session.outcome().or(published));
        // These values replace stored tags of the same name.
        let derived = [
            (PROBLEM_RESULT_TAG, target.map(|target| tags::format_result(Some(target)).to_owned())),
            (COMPUTER_TAG, session.opponent.map(tags::format_opponent)),
            (PLY_COUNT_TAG, stored.get(PLY_COUNT_TAG).map(|_| self.game.ply_count().to_string())),
            (FEN_TAG, (*start != Position::START || !counters.is_empty()).then(|| format!("{start}{counters}"))),
        ];
        // These values apply only if no stored tag has the same name.
        let defaults = [
            (Tags::RESULT, Some(result)),
            (Tags::TERMINATION, session.conclusion().and_then(tags::format_termination)),
        ];

        let mut tags = Tags::default();
        for name in ROSTER_TAGS {
            if !stored.contains(name) && stored.find_red_side().map(Tags::player) != Some(name) {
                tags.push(name, "?");
            }
            for value in stored.iter_values(name) {
                tags.push(name, value);
            }
        }
        for (name, value) in stored.iter() {
            let has_name = |other_name: &str| name.eq_ignore_ascii_case(other_name);
            let is_replaced = derived.iter().any(|(other_name, value)| has_name(other_name) && value.is_some());
            if !ROSTER_TAGS.into_iter().any(has_name) && !has_name(GAME_TYPE_TAG) && !is_replaced {
                tags.push(name, value);
            }
        }
        for (name, value) in defaults {
            if let (Some(value), None) = (value, stored.get(name)) {
                tags.set(name, value);
            }
        }
        let [problem_result, computer, ply_count, fen] = derived;
        let game_type = (GAME_TYPE_TAG, Some(stored.get(GAME_TYPE_TAG).map_or(GAME_TYPE.to_string(), str::to_owned)));
        for (name, value) in [problem_result, computer, ply_count, game_type, fen] {
            if let Some(value) = value {
                tags.push(name, &value);
            }
        }
        tags
    }
}

/// Wraps words at [`MAX_LINE_WIDTH`]. Line breaks within a comment are preserved.
struct WrappingWriter<'a, 'f> {
    formatter: &'a mut fmt::Formatter<'f>,
    /// The current column. At [`MAX_LINE_WIDTH`] or more, the next word starts a new line.
    column: usize,
    /// The number of `(` to write before the next word.
    pending_open_count: usize,
}

impl WrappingWriter<'_, '_> {
    fn write_word(&mut self, word: &str) -> fmt::Result {
        let open_count = std::mem::take(&mut self.pending_open_count);
        let measure_width = |line: &str| line.chars().count();
        let first_width = open_count + measure_width(word.lines().next().unwrap_or_default());
        let fits_on_line = self.column + 1 + first_width <= MAX_LINE_WIDTH;
        write!(self.formatter, "{}{:(<open_count$}{word}", if fits_on_line { ' ' } else { '\n' }, "")?;
        self.column = match word.rsplit_once('\n') {
            Some((_, last_line)) => measure_width(last_line),
            None if fits_on_line => self.column + 1 + first_width,
            None => first_width,
        };
        Ok(())
    }

    fn close_variation(&mut self) -> fmt::Result {
        if self.column >= MAX_LINE_WIDTH {
            return self.write_word(")");
        }
        self.column += 1;
        self.formatter.write_str(")")
    }

    /// Writes each paragraph of `comment` in braces, or as `%` lines if braces would not round-trip: `}` has no escape.
    fn write_comment(&mut self, comment: &Comment) -> fmt::Result {
        let mut follows_line_comment = false;
        for paragraph in comment.as_str().split_terminator("\n\n") {
            let braced_text = format!("{{{paragraph}}}");
            let needs_line_comment = !is_single_comment(&braced_text);
            if needs_line_comment {
                let separator = follows_line_comment.then_some("");
                for line in separator.into_iter().chain(paragraph.lines()) {
                    self.column = MAX_LINE_WIDTH;
                    self.write_word(format!("% {line}").trim_end())?;
                }
                self.column = MAX_LINE_WIDTH;
            } else {
                self.write_word(&braced_text)?;
            }
            follows_line_comment = needs_line_comment;
        }
        Ok(())
    }
}
