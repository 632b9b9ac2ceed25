//! Layout and rendering of forms.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Alignment, Layout, Margin, Rect};
use ratatui_core::style::Stylize;
use ratatui_core::text::Line;

use super::{ActionIndex, Field, FormAction, FormRow, FormState, IndexedForm, LABEL_WIDTH};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::geometry::{center_rect, get_row};
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text::{measure_width, wrap_text};
use crate::tui::widgets::text_field::TextField;
use crate::tui::widgets::theme::Color;

const SIZE_FIELD_WIDTH: u16 = 13;

/// Width and height that a titled form's border and padding add to its content.
const FRAME_SIZE: u16 = 4;
const MAX_TEXT_HEIGHT: usize = 12;
const MAX_LABEL_HEIGHT: usize = 3;

impl IndexedForm {
    /// Returns the form's height in rows, including its frame.
    pub fn compute_height(&self) -> u16 {
        self.compute_content_height() + if self.title.is_empty() { 0 } else { FRAME_SIZE }
    }

    fn compute_content_height(&self) -> u16 {
        self.rows.iter().map(|row| self.compute_row_height(row)).sum()
    }

    fn compute_row_height(&self, row: &FormRow<ActionIndex>) -> u16 {
        match row {
            FormRow::Text(text, _) => self.wrap_row_text(text).len() as u16,
            FormRow::Buttons(buttons) => Button::count_rows(buttons, self.compute_inner_width()),
            FormRow::MenuItem(button) => self.wrap_label(button).len() as u16,
            FormRow::Gap | FormRow::Choice(..) | FormRow::Field(_) => 1,
        }
    }

    fn compute_inner_width(&self) -> u16 {
        self.width.saturating_sub(if self.title.is_empty() { 0 } else { FRAME_SIZE })
    }

    /// Wraps the label of `button` to the form's inner width.
    fn wrap_label(&self, button: &Button<ActionIndex>) -> Vec<String> {
        let max_width = (self.compute_inner_width() + measure_width(&button.label)).saturating_sub(button.width());
        if button.width() <= self.compute_inner_width() {
            return vec![button.label.clone()];
        }
        let mut lines = wrap_text(&button.label, max_width);
        lines.truncate(MAX_LABEL_HEIGHT);
        if button.key.is_some() {
            // Align continuation lines with the label rather than with the key.
            lines.iter_mut().skip(1).for_each(|line| line.insert_str(0, "  "));
        }
        lines
    }

    fn wrap_row_text(&self, text: &str) -> Vec<String> {
        // Remove the indentation before resorting to wrapping.
        let text = if measure_width(text) > self.compute_inner_width() { text.trim_start() } else { text };
        let mut lines = wrap_text(text, self.compute_inner_width());
        lines.truncate(MAX_TEXT_HEIGHT);
        lines
    }

    /// Draws the form centered in `area`. A form taller than `area` scrolls so that the focused row is visible.
    pub fn draw(&self, scene: &mut Scene<FormAction>, area: Rect, state: &FormState) {
        let outer_area = center_rect(area, self.width, self.compute_height());
        let mut inner_area = outer_area;
        if !self.title.is_empty() {
            scene.fill_area(inner_area, Color::Plain);
            let padding = Margin::new(0, u16::from(self.compute_height() <= area.height));
            inner_area = scene.draw_frame(inner_area, &self.title, Color::Accent).inner(padding);
        }
        // Each row, with the indices of its first line and its first tab stop.
        let mut rows = Vec::new();
        let mut line = 0;
        let mut first_stop = 0;
        for row in &self.rows {
            rows.push((row, line, first_stop));
            line += self.compute_row_height(row);
            first_stop += row.count_tab_stops();
        }
        let focus_index = self.get_focus_index(state);
        let focused_line =
            rows.iter().rfind(|&&(_, _, first_stop)| first_stop <= focus_index).map_or(0, |&(_, line, _)| line);
        let scroll = focused_line.saturating_sub(inner_area.height / 2).min(line.saturating_sub(inner_area.height));
        if !self.title.is_empty() && scroll + inner_area.height < line {
            let bottom_border = get_row(outer_area.inner(Margin::new(2, 0)), outer_area.height.saturating_sub(1));
            scene.draw_text(bottom_border, Line::from(" ▼ more ").right_aligned());
        }
        for (row, line, first_stop) in rows {
            let Some(line) = line.checked_sub(scroll).filter(|&line| line < inner_area.height) else { continue };
            let area =
                Rect { height: self.compute_row_height(row), ..get_row(inner_area, line) }.intersection(inner_area);
            let focus = focus_index.checked_sub(first_stop).filter(|&index| index < row.count_tab_stops());
            match row {
                FormRow::Text(text, color) => {
                    for (rect, text) in area.rows().zip(self.wrap_row_text(text)) {
                        scene.draw_colored_text(rect, text, *color);
                    }
                }
                FormRow::MenuItem(button) => {
                    let mut key = button.key;
                    for (rect, label) in area.rows().zip(self.wrap_label(button)) {
                        let line_button =
                            Button { key: key.take(), label, action: FormAction::Activate(button.action) };
                        scene.add_focusable_button(rect, &line_button, focus.is_some());
                    }
                }
                _ => draw_control(scene, area, row, first_stop, focus, state),
            }
        }
    }
}

/// Draws a row of buttons, a choice or a field. `focus` is the index of the focused tab stop within `row`, if any.
fn draw_control(
    scene: &mut Scene<FormAction>,
    area: Rect,
    row: &FormRow<ActionIndex>,
    first_stop: usize,
    focus: Option<usize>,
    state: &FormState,
) {
    match row {
        FormRow::Gap | FormRow::Text(..) | FormRow::MenuItem(_) => {}
        FormRow::Buttons(buttons) => {
            let buttons: Vec<_> = buttons.iter().map(|button| button.clone().map(FormAction::Activate)).collect();
            scene.add_wrapped_buttons(area, &buttons, focus);
        }
        FormRow::Choice(label, options, selected_index) => {
            scene.add_target(area, FormAction::Focus(first_stop));
            let value_area = draw_label(scene, area, label, focus.is_some());
            if options.iter().map(|option| measure_width(&option.label) + 3).sum::<u16>() > value_area.width + 1 {
                return draw_stepper(scene, value_area, options, *selected_index, focus.is_some());
            }
            let mut x = value_area.x;
            for (index, option) in options.iter().enumerate() {
                let rect = Rect { x, width: measure_width(&option.label) + 2, ..value_area }.intersection(value_area);
                let line = if index == *selected_index {
                    format_selected_option(scene, &option.label, focus.is_some())
                } else {
                    Line::from(format!(" {} ", option.label))
                };
                scene.draw_text(rect, line);
                scene.add_target(rect, FormAction::Activate(option.action));
                x = rect.right() + 1;
            }
        }
        FormRow::Field(field) => {
            scene.add_target(area, FormAction::Focus(first_stop));
            let mut rect = draw_label(scene, area, field.label, focus.is_some());
            if *field == Field::SIZE {
                let [input_area, buttons_area] =
                    Layout::horizontal([Length(SIZE_FIELD_WIDTH), Fill(1)]).spacing(1).areas(rect);
                let steps =
                    [("-", -1), ("+", 1)].map(|(sign, delta)| Button::without_key(sign, FormAction::StepSize(delta)));
                scene.add_buttons(buttons_area, &steps, Alignment::Left, None);
                rect = input_area;
            }
            draw_field(scene, rect, state.fields.get(field).unwrap_or(&TextField::new(0)), focus.is_some());
        }
    }
}

/// Draws only the selected option, between arrows that select the adjacent ones. Used if `options` overflow `area`.
fn draw_stepper(
    scene: &mut Scene<FormAction>,
    area: Rect,
    options: &[Button<ActionIndex>],
    selected_index: usize,
    is_focused: bool,
) {
    let Some(option) = options.get(selected_index) else { return };
    let widths = [Length(2), Length(measure_width(&option.label) + 2), Length(2)];
    let [left, middle, right] = Layout::horizontal(widths).areas(area);
    let get_step_action = |delta: usize| FormAction::Activate(options[(selected_index + delta) % options.len()].action);
    let line = format_selected_option(scene, &option.label, is_focused);
    scene.draw_text(middle, line);
    scene.draw_colored_text(left, "◄", Color::Accent);
    scene.draw_colored_text(right, " ►", Color::Accent);
    scene.add_target(left, get_step_action(options.len() - 1));
    scene.add_target(middle.union(right), get_step_action(1));
}

/// Draws `label` at the left of `area`, and returns the remaining area.
fn draw_label(canvas: &mut Canvas, area: Rect, label: &str, is_focused: bool) -> Rect {
    let [rect, value_area] = Layout::horizontal([Length(LABEL_WIDTH), Fill(1)]).areas(area);
    let line = if is_focused { Line::from(format!("► {label}")).bold() } else { format!("  {label}").into() };
    canvas.draw_text(rect, line);
    value_area
}

fn format_selected_option(canvas: &Canvas, label: &str, is_focused: bool) -> Line<'static> {
    let focused_style = canvas.theme.get_highlight_style(Color::Dark, Color::Gold);
    let style = if is_focused { focused_style } else { canvas.theme.get_style(Color::White, Color::Board) };
    Line::styled(format!("[{label}]"), style)
}

fn draw_field(canvas: &mut Canvas, area: Rect, field: &TextField, is_focused: bool) {
    canvas.fill_area(area, Color::Button);
    if !canvas.theme.has_color() {
        canvas.draw_text(area, format!("[{:1$}]", "", usize::from(area.width.saturating_sub(2))));
    }
    let style = canvas.theme.get_style(Color::White, Color::Button);
    field.draw(canvas, area.inner(Margin::new(1, 0)), style, is_focused);
}
