//! The user's progress in lessons and puzzles.

use jiff::civil::Date;

use crate::engine::puzzle::WIN_LENGTH_RANGE;

/// The number of consecutive error-free solutions that increases the puzzle length by one move.
const SKILL_PER_PUZZLE_LENGTH: u8 = 3;

/// The skill that a failure subtracts. With 2, the skill converges on a success rate of two thirds.
const SKILL_PENALTY_PER_FAILURE: u8 = 2;

pub const MAX_SKILL: u8 = *WIN_LENGTH_RANGE.end() * SKILL_PER_PUZZLE_LENGTH - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LessonTopic {
    Drop,
    Flip,
    Rot,
    MoverWins,
    Defense,
    Captures,
    Jumps,
    Kings,
}

impl LessonTopic {
    /// All topics, in course order.
    pub const ALL: [LessonTopic; 8] = {
        use LessonTopic::*;
        [Drop, Flip, Rot, MoverWins, Defense, Captures, Jumps, Kings]
    };

    /// Returns the topic's name in `settings.toml`.
    pub fn name(self) -> &'static str {
        ["drop", "flip", "rot", "mover-wins", "defence", "captures", "jumps", "kings"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TrainingProgress {
    completed_lessons: [bool; LessonTopic::ALL.len()],
    /// A rating in `0..=MAX_SKILL` that determines the puzzle length.
    pub skill: u8,
    pub solved_count: u32,
    /// The date of the last daily puzzle that was solved.
    pub last_daily_date: Option<Date>,
    /// The number of consecutive days with a solved daily puzzle, ending at `last_daily_date`.
    pub streak_days: u32,
}

impl TrainingProgress {
    pub fn has_completed(&self, topic: LessonTopic) -> bool {
        self.completed_lessons[topic as usize]
    }

    pub fn iter_completed_lessons(&self) -> impl Iterator<Item = LessonTopic> {
        LessonTopic::ALL.into_iter().filter(|&topic| self.has_completed(topic))
    }

    pub fn complete_lesson(&mut self, topic: LessonTopic) {
        self.completed_lessons[topic as usize] = true;
    }

    /// Returns the length of the next puzzle in moves.
    pub fn get_puzzle_length(&self) -> u8 {
        1 + self.skill / SKILL_PER_PUZZLE_LENGTH
    }

    pub fn record_failed_puzzle(&mut self) {
        self.skill = self.skill.saturating_sub(SKILL_PENALTY_PER_FAILURE);
    }

    pub fn record_solved_puzzle(&mut self) {
        self.solved_count = self.solved_count.saturating_add(1);
    }

    /// Counts a puzzle that was solved without an error, and increases the skill.
    pub fn record_error_free_puzzle(&mut self) {
        self.record_solved_puzzle();
        self.skill = self.skill.saturating_add(1).min(MAX_SKILL);
    }

    pub fn record_daily_puzzle(&mut self, date: Date) {
        if self.last_daily_date != Some(date) {
            self.streak_days = self.get_current_streak(date).saturating_add(1);
            self.last_daily_date = Some(date);
            self.solved_count = self.solved_count.saturating_add(1);
        }
    }

    /// Returns `stored` plus the progress from `base` to `self`. Another process may have advanced `stored`.
    pub fn merge(&self, base: &TrainingProgress, stored: &TrainingProgress) -> TrainingProgress {
        if stored == base {
            return *self;
        }
        let mut merged = *stored;
        self.iter_completed_lessons().for_each(|topic| merged.complete_lesson(topic));
        merged.skill = (stored.skill + self.skill).saturating_sub(base.skill).min(MAX_SKILL);
        let mut new_solved_count = self.solved_count.saturating_sub(base.solved_count);
        if self.last_daily_date != base.last_daily_date {
            // A daily puzzle that both processes solved counts once.
            new_solved_count = new_solved_count.saturating_sub((self.last_daily_date == stored.last_daily_date).into());
            let (earlier, later) =
                if self.last_daily_date < stored.last_daily_date { (self, stored) } else { (stored, self) };
            merged.last_daily_date = later.last_daily_date;
            merged.streak_days = later.join_streak(earlier);
        }
        merged.solved_count = stored.solved_count.saturating_add(new_solved_count);
        merged
    }

    /// Returns the streak of `self`, extended by the streak of `earlier` if they overlap or are adjacent.
    fn join_streak(&self, earlier: &TrainingProgress) -> u32 {
        let (Some(end), Some(start)) = (self.last_daily_date, earlier.last_daily_date) else { return self.streak_days };
        let day_count = (end - start).get_days().unsigned_abs();
        if day_count > self.streak_days {
            return self.streak_days;
        }
        self.streak_days.max(earlier.streak_days.saturating_add(day_count))
    }

    /// Returns the streak length, or 0 if the last daily puzzle was solved neither `today` nor the day before.
    pub fn get_current_streak(&self, today: Date) -> u32 {
        let is_active = self.last_daily_date.is_some_and(|last| last == today || last.tomorrow().ok() == Some(today));
        if is_active { self.streak_days } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn puzzle_length_tracks_results_within_range() {
        let mut progress = TrainingProgress::default();
        progress.record_failed_puzzle();
        let lengths = [(); 16].map(|()| {
            let length = progress.get_puzzle_length();
            progress.record_error_free_puzzle();
            length
        });
        assert_eq!(lengths, [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 5]);
        (0..2).for_each(|_| progress.record_failed_puzzle());
        assert_eq!(progress.get_puzzle_length(), 4);
    }

    #[test]
    fn merge_of_concurrent_progress_equals_sequential_progress() {
        let actions: [fn(&mut TrainingProgress); 6] = [
            |progress| progress.complete_lesson(LessonTopic::Flip),
            |progress| progress.complete_lesson(LessonTopic::Kings),
            |progress| progress.record_error_free_puzzle(),
            |progress| progress.record_failed_puzzle(),
            |progress| progress.record_daily_puzzle(date(2027, 1, 2)),
            |progress| progress.record_daily_puzzle(date(2027, 1, 3)),
        ];
        let base = TrainingProgress {
            skill: 7,
            solved_count: 20,
            last_daily_date: Some(date(2027, 1, 1)),
            streak_days: 5,
            ..TrainingProgress::default()
        };
        let apply = |mut progress: TrainingProgress, index: usize| {
            actions[index](&mut progress);
            progress
        };
        for second in 0..actions.len() {
            for first in 0..=second {
                let expected = apply(apply(base, first), second);
                let (ours, theirs) = (apply(base, first), apply(base, second));
                assert_eq!(ours.merge(&base, &theirs), expected, "actions {first} and {second}");
                assert_eq!(theirs.merge(&base, &ours), expected, "actions {second} and {first}");
            }
        }
    }

    #[test]
    fn streak_counts_each_day_once_and_resets_after_gap() {
        let mut progress = TrainingProgress::default();
        for solve_date in [date(2026, 12, 31), date(2027, 1, 1), date(2027, 1, 1)] {
            progress.record_daily_puzzle(solve_date);
        }
        assert_eq!([1, 2, 3].map(|day| progress.get_current_streak(date(2027, 1, day))), [2, 2, 0]);
        progress.record_daily_puzzle(date(2027, 1, 3));
        assert_eq!((progress.streak_days, progress.solved_count), (1, 3));
    }
}
