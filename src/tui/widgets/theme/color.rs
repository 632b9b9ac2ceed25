//! Semantic colors and their values in each palette.

/// A semantic color. Those used on the terminal's default background are legible in both dark and light themes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    Plain,
    Faint,
    Accent,
    Success,
    Danger,
    Warning,
    White,
    Dark,
    Button,
    Gold,
    Board,
    BoardHighlight,
    Preview,
    Hole,
    Red,
    TextOnRed,
    RedRim,
    RedShadow,
    Yellow,
    YellowRim,
    YellowShadow,
    Black,
    BlackRim,
    Border,
    LightSquare,
    DarkSquare,
    Trail,
    Target,
    Selected,
}

impl Color {
    /// Returns the RGB value, the 256-color index and the 16-color index, or `None` for the terminal's default.
    pub(super) const fn get_standard_codes(self) -> Option<(u32, u8, u8)> {
        Some(match self {
            Color::Plain => return None,
            Color::Faint => (0x7f8694, 244, 8),
            Color::Accent => (0x3d85ee, 33, 12),
            Color::Success => (0x2a9d55, 28, 2),
            Color::Danger => (0xe5484d, 167, 9),
            Color::Warning => (0xc47a12, 172, 3),
            Color::White | Color::TextOnRed => (0xffffff, 231, 15),
            Color::Dark => (0x1a1408, 16, 0),
            Color::Button => (0x3a4254, 238, 4),
            Color::Gold => (0xffd75f, 221, 11),
            Color::Board => (0x1f55c4, 26, 4),
            Color::BoardHighlight => (0x3b74e6, 33, 4),
            Color::Preview => (0x6a4bb8, 61, 5),
            Color::Hole => (0x0d1b3d, 17, 0),
            Color::Red => (0xee4040, 160, 9),
            Color::RedRim => (0xc22a2e, 124, 1),
            Color::RedShadow => (0x74293f, 52, 8),
            Color::Yellow => (0xffd23f, 220, 11),
            Color::YellowRim => (0xe0a81c, 178, 3),
            Color::YellowShadow => (0x77693c, 100, 8),
            Color::Black => (0x2b2d35, 235, 0),
            Color::BlackRim => (0x111216, 16, 0),
            Color::Border => (0x5a3a22, 94, 8),
            Color::LightSquare => (0xeee4c8, 223, 7),
            Color::DarkSquare => (0x5b8a64, 65, 2),
            Color::Trail => (0x93a857, 107, 2),
            Color::Target => (0x6cb8d6, 74, 6),
            Color::Selected => (0xe8b93e, 178, 3),
        })
    }

    /// Like [`Color::get_standard_codes`], but maps red to orange, yellow to white and green to blue, so that no
    /// distinction depends on red versus green.
    pub(super) const fn get_high_contrast_codes(self) -> Option<(u32, u8, u8)> {
        Some(match self {
            Color::Plain | Color::Faint => return None,
            Color::Accent | Color::Success => (0x0087ff, 33, 12),
            Color::Danger | Color::Warning => (0xd75f00, 166, 3),
            Color::White | Color::Yellow | Color::YellowRim | Color::LightSquare => (0xffffff, 231, 15),
            Color::Dark | Color::TextOnRed | Color::Hole | Color::Black | Color::BlackRim | Color::Border => (0, 16, 0),
            Color::Button | Color::Board => (0x0000af, 19, 4),
            Color::Gold | Color::Selected => (0xffff00, 226, 11),
            Color::BoardHighlight => (0x005fd7, 26, 4),
            Color::Preview => (0x870087, 90, 5),
            Color::Red | Color::RedRim => (0xff8700, 208, 3),
            Color::RedShadow => (0x875f00, 94, 8),
            Color::YellowShadow => (0x808080, 244, 8),
            Color::DarkSquare => (0x005fd7, 26, 4),
            Color::Trail => (0x87afff, 111, 12),
            Color::Target => (0x00d7ff, 45, 6),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn high_contrast_palette_text_pairs_have_contrast_ratio_of_at_least_7() {
        // Relative luminance as defined by WCAG, plus the 0.05 offset of its contrast ratio.
        let get_luminance = |color: Color| {
            let [_, red, green, blue] = color.get_high_contrast_codes().unwrap().0.to_be_bytes();
            let linearize = |channel: u8| ((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4);
            0.2126 * linearize(red) + 0.7152 * linearize(green) + 0.0722 * linearize(blue) + 0.05
        };
        use Color::*;
        for (light, dark) in
            [(Red, TextOnRed), (Yellow, Dark), (White, Black), (White, Board), (Gold, Button), (Red, Hole)]
        {
            assert!(get_luminance(light) / get_luminance(dark) >= 7.0, "{light:?} against {dark:?}");
        }
    }
}
