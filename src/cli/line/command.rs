//! The commands of the line mode prompt.

const COMMAND_NAMES: [&str; 10] = ["help", "moves", "hint", "save", "view", "undo", "redo", "draw", "resign", "quit"];

const MOVE_NAMES: [&str; 2] = ["flip", "rot"];

/// Pairs of a common synonym and the command or move to suggest for it.
const SYNONYMS: [(&str, &str); 12] = [
    ("rotate", "rot"),
    ("turn", "rot"),
    ("r", "rot"),
    ("f", "flip"),
    ("exit", "quit"),
    ("q", "quit"),
    ("stop", "quit"),
    ("?", "help"),
    ("h", "help"),
    ("back", "undo"),
    ("u", "undo"),
    ("tie", "draw"),
];

/// A parsed input line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PromptCommand<'a> {
    Help,
    Moves,
    Hint,
    /// Contains the file path.
    Save(&'a str),
    /// Contains the argument text.
    View(&'a str),
    Undo,
    Redo,
    Draw,
    Resign,
    Quit,
    /// Any other input, to be parsed as a move.
    Move(&'a str),
}

impl<'a> PromptCommand<'a> {
    /// Parses the trimmed `line`. The command name is case-insensitive; the case of arguments is preserved.
    pub fn parse(line: &'a str) -> PromptCommand<'a> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let name = COMMAND_NAMES.into_iter().find(|command| word.eq_ignore_ascii_case(command));
        match (name.unwrap_or_default(), rest.trim_start()) {
            ("help", "") => PromptCommand::Help,
            ("moves", "") => PromptCommand::Moves,
            ("view", arguments) => PromptCommand::View(arguments),
            ("hint", "") => PromptCommand::Hint,
            ("save", path) => PromptCommand::Save(path.strip_circumfix('"', '"').unwrap_or(path)),
            ("undo", "") => PromptCommand::Undo,
            ("redo", "") => PromptCommand::Redo,
            ("draw", "") => PromptCommand::Draw,
            ("resign", "") => PromptCommand::Resign,
            ("quit", "") => PromptCommand::Quit,
            _ => PromptCommand::Move(line),
        }
    }
}

/// Returns the command or move that is closest to `input`. A move is returned only if `is_legal` accepts it.
pub(super) fn suggest_word(input: &str, is_legal: impl Fn(&str) -> bool) -> Option<&'static str> {
    let first_word = input.split_whitespace().next()?.trim_matches(['\'', '"']).to_lowercase();
    let words = COMMAND_NAMES.into_iter().chain(MOVE_NAMES).map(|word| (word, word));
    let candidates = words.chain(SYNONYMS).filter(|(name, _)| name.len() > 1 || *name == first_word);
    let (_, suggestion) = crate::text::find_closest_match(&first_word, candidates, |(name, _)| name)?;
    (COMMAND_NAMES.contains(&suggestion) || is_legal(suggestion)).then_some(suggestion)
}
