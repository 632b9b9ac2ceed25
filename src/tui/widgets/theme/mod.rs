//! Terminal capabilities and the styles derived from them.

mod color;

pub use color::Color;
use ratatui_core::style::{Color as TerminalColor, Style};
use ratatui_core::text::Span;

use crate::tui::settings::Palette;

/// The number of colors that a terminal supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorDepth {
    /// Color is unsupported or disabled.
    Monochrome,
    /// The 16 colors that the terminal's theme defines.
    Ansi16,
    Ansi256,
    TrueColor,
}

/// The characters that a terminal can display.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charset {
    Ascii,
    Unicode,
}

/// The color depth, character set and palette used for rendering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    pub color_depth: ColorDepth,
    /// Whether output is restricted to ASCII.
    pub is_ascii: bool,
    pub(in crate::tui) palette: Palette,
}

/// Substrings of `TERM` that indicate support for 256 colors.
const ANSI_256_TERMINALS: [&str; 8] =
    ["256color", "direct", "kitty", "alacritty", "foot", "wezterm", "ghostty", "contour"];

impl Theme {
    /// Creates a theme with the standard palette, which the user's settings may override.
    pub const fn new(color_depth: ColorDepth, charset: Charset) -> Theme {
        Theme { color_depth, is_ascii: matches!(charset, Charset::Ascii), palette: Palette::Standard }
    }

    /// Detects a terminal's capabilities from the environment variables that `get_variable` returns.
    pub fn from_variables(get_variable: impl Fn(&str) -> Option<String>) -> Theme {
        let get_non_empty =
            |name: &str| get_variable(name).filter(|value| !value.is_empty()).map(|value| value.to_lowercase());
        let term = get_non_empty("TERM").unwrap_or_default();
        let color_depth = if get_non_empty("NO_COLOR").is_some() || term.starts_with("vt") && !term.starts_with("vte") {
            ColorDepth::Monochrome
        } else if matches!(get_non_empty("COLORTERM").as_deref(), Some("truecolor" | "24bit"))
            || get_non_empty("WT_SESSION").is_some()
        {
            ColorDepth::TrueColor
        } else if ANSI_256_TERMINALS.iter().any(|name| term.contains(name)) {
            ColorDepth::Ansi256
        } else {
            ColorDepth::Ansi16
        };
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(get_non_empty);
        // The fonts of these consoles lack the fractional block characters.
        let is_console = ["linux", "vt100", "vt102", "vt220", "ansi"].contains(&term.as_str());
        let is_ascii = is_console || locale.is_some_and(|locale| !locale.contains("utf"));
        Theme::new(color_depth, if is_ascii { Charset::Ascii } else { Charset::Unicode })
    }

    pub fn has_color(self) -> bool {
        self.color_depth != ColorDepth::Monochrome
    }

    pub fn resolve_color(self, color: Color) -> TerminalColor {
        let codes = match self.palette {
            Palette::Standard => color.get_standard_codes(),
            Palette::HighContrast => color.get_high_contrast_codes(),
        };
        let Some((rgb, ansi_256, ansi_16)) = codes else { return TerminalColor::Reset };
        match self.color_depth {
            ColorDepth::Monochrome => TerminalColor::Reset,
            ColorDepth::Ansi16 => TerminalColor::Indexed(ansi_16),
            ColorDepth::Ansi256 => TerminalColor::Indexed(ansi_256),
            ColorDepth::TrueColor => TerminalColor::from_u32(rgb),
        }
    }

    /// Returns a style with the foreground `color` that preserves the background.
    pub fn get_text_style(self, color: Color) -> Style {
        match (color, self.color_depth) {
            // Some terminal themes use "bright black" as their background.
            (Color::Faint, ColorDepth::Monochrome | ColorDepth::Ansi16) if self.palette == Palette::Standard => {
                Style::new().dim()
            }
            _ => Style::new().fg(self.resolve_color(color)),
        }
    }

    pub fn create_span(self, text: impl Into<String>, color: Color) -> Span<'static> {
        Span::styled(text.into(), self.get_text_style(color))
    }

    pub fn create_spans(self, lines: Vec<String>, color: Color) -> impl Iterator<Item = Span<'static>> {
        lines.into_iter().map(move |line| self.create_span(line, color))
    }

    pub fn get_style(self, color: Color, background: Color) -> Style {
        Style::new().fg(self.resolve_color(color)).bg(self.resolve_color(background))
    }

    /// Like [`Theme::get_style`], but returns reverse video if color is disabled.
    pub fn get_highlight_style(self, color: Color, background: Color) -> Style {
        if self.has_color() { self.get_style(color, background) } else { Style::new().reversed() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detect_capabilities(variables: &str) -> (ColorDepth, bool) {
        let find_value = |name: &str| variables.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        let theme = Theme::from_variables(|name| find_value(name).map(str::to_owned));
        (theme.color_depth, theme.is_ascii)
    }

    #[test]
    fn from_variables_selects_color_depth_and_character_set() {
        assert_eq!(detect_capabilities("TERM=xterm-256color LANG=en_GB.UTF-8"), (ColorDepth::Ansi256, false));
        assert_eq!(detect_capabilities("TERM=xterm COLORTERM=truecolor NO_COLOR="), (ColorDepth::TrueColor, false));
        assert_eq!(
            detect_capabilities("TERM=xterm-256color COLORTERM=truecolor NO_COLOR=1"),
            (ColorDepth::Monochrome, false)
        );
        assert_eq!(detect_capabilities("TERM=xterm LC_ALL=C LANG=C.UTF-8"), (ColorDepth::Ansi16, true));
        assert_eq!(detect_capabilities("TERM=linux LANG=C.utf8"), (ColorDepth::Ansi16, true));
        assert_eq!(detect_capabilities("TERM=vt100"), (ColorDepth::Monochrome, true));
    }
}
