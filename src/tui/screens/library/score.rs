//! The user's score against the computer.

use super::list::EntryList;
use crate::engine::Level;
use crate::game::Outcome;
use crate::record::library::ListEntry;

/// Formats the user's wins, draws and losses per level over the matching entries of `list`, if there are any.
pub fn format_score(list: &EntryList) -> Option<String> {
    let mut counts = Level::ALL.map(|level| (level, [0_usize; 3]));
    for game in list.iter_matching().filter_map(ListEntry::summary) {
        let (Some(computer), Some(outcome)) = (game.opponent, game.outcome) else { continue };
        let Some((_, [won, drawn, lost])) = counts.iter_mut().find(|(level, _)| *level == computer.level) else {
            continue;
        };
        match outcome {
            Outcome::Win(winner) if winner == computer.side => *lost += 1,
            Outcome::Win(_) => *won += 1,
            Outcome::Draw => *drawn += 1,
        }
    }
    let played = counts.into_iter().filter(|(_, count)| *count != [0; 3]);
    let parts: Vec<_> = played.map(|(level, [won, drawn, lost])| format!("{level} {won}-{drawn}-{lost}")).collect();
    (!parts.is_empty()).then(|| format!("Won-drawn-lost: {}", parts.join(", ")))
}
