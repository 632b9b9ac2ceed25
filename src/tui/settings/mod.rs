//! The persistent user settings: preferences, menu selections and training progress.

mod text;

pub use text::SettingsError;

use super::choices::Choices;
use super::progress::TrainingProgress;
use crate::engine::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UserSettings {
    pub notation: SquareNotation,
    pub palette: Palette,
    pub is_animation_enabled: bool,
    /// Whether online games use the bell and the window title.
    pub has_alerts_enabled: bool,
    pub coach_mode: CoachMode,
    pub choices: Choices,
    pub progress: TrainingProgress,
}

impl Default for UserSettings {
    fn default() -> UserSettings {
        UserSettings {
            notation: SquareNotation::default(),
            palette: Palette::Standard,
            is_animation_enabled: true,
            has_alerts_enabled: true,
            coach_mode: CoachMode::Auto,
            choices: Choices::default(),
            progress: TrainingProgress::default(),
        }
    }
}

/// The notation for checkers squares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SquareNotation {
    /// The standard numbering from 1 to 32.
    #[default]
    Numbers,
    /// Algebraic notation: the column letter and the row number.
    Labels,
}

impl SquareNotation {
    pub const ALL: [SquareNotation; 2] = [SquareNotation::Numbers, SquareNotation::Labels];

    pub fn name(self) -> &'static str {
        match self {
            SquareNotation::Numbers => "numbers",
            SquareNotation::Labels => "labels",
        }
    }

    pub fn to_alternate(self) -> SquareNotation {
        match self {
            SquareNotation::Numbers => SquareNotation::Labels,
            SquareNotation::Labels => SquareNotation::Numbers,
        }
    }
}

/// The color palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    Standard,
    /// Orange, blue, black and white, which also differ in luminance.
    HighContrast,
}

impl Palette {
    pub const ALL: [Palette; 2] = [Palette::Standard, Palette::HighContrast];

    pub fn name(self) -> &'static str {
        match self {
            Palette::Standard => "standard",
            Palette::HighContrast => "high-contrast",
        }
    }
}

/// Controls the warning before a move that loses immediately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoachMode {
    /// Enabled against the two lowest levels.
    Auto,
    On,
    Off,
}

impl CoachMode {
    pub const ALL: [CoachMode; 3] = [CoachMode::Auto, CoachMode::On, CoachMode::Off];

    pub fn name(self) -> &'static str {
        match self {
            CoachMode::Auto => "auto",
            CoachMode::On => "on",
            CoachMode::Off => "off",
        }
    }

    /// Returns whether the coach is enabled against the computer at `level`, or against a human for `None`.
    pub fn is_enabled_against(self, level: Option<Level>) -> bool {
        match self {
            CoachMode::Auto => level.is_some_and(|level| level <= Level::Easy),
            CoachMode::On => true,
            CoachMode::Off => false,
        }
    }
}
