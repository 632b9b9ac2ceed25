//! Type erasure of a screen's action type, so that one stack can hold any screen.

use std::time::Instant;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui_core::layout::{Position, Rect};

use super::context::Context;
use super::screen::{EventResult, Screen, ScreenEngineRequest, ScreenMessage};
use crate::tui::effects::engine::EngineResponse;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::scene::Scene;
use crate::tui::widgets::scroll::ScrollEvent;

/// An event that the stack dispatches to a screen.
pub enum LayerEvent<'a> {
    Key(KeyEvent),
    Hover(Position),
    Click(Position),
    Scroll(ScrollEvent),
    Paste(&'a str),
    Message(&'a ScreenMessage),
    EngineResponse(EngineResponse),
    Tick,
}

pub trait Layer: Send {
    fn handle_event(&mut self, event: LayerEvent, context: &mut Context);
    fn handle_reply(&mut self, context: &mut Context) -> bool;
    fn draw(&self, canvas: &mut Canvas, context: &Context);
    /// Clears the hovered target. Called when another screen covers this one.
    fn clear_hover(&mut self);
    fn is_overlay(&self) -> bool;
    fn is_waiting(&self) -> bool;
    fn get_next_tick(&self, context: &Context) -> Option<Instant>;
    fn get_engine_request(&self) -> Option<ScreenEngineRequest<'_>>;
}

pub fn create_layer(screen: impl Screen) -> Box<dyn Layer> {
    Box::new(ScreenLayer { screen, hovered_area: None })
}

struct ScreenLayer<S> {
    screen: S,
    /// The area of the target under the mouse.
    hovered_area: Option<Rect>,
}

impl<S: Screen> ScreenLayer<S> {
    /// Draws the screen on a scratch `canvas`, to look up its targets and shortcuts.
    fn build_scene<'a>(&self, canvas: &'a mut Canvas, context: &Context) -> Scene<'a, S::Action> {
        let mut scene = Scene::new(canvas);
        self.screen.draw(&mut scene, context);
        scene
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) {
        if key.code == KeyCode::F(1) {
            // F1 opens the help even in a text field, where `?` is inserted as text.
            self.handle_shortcut('?', context);
        } else if self.screen.handle_key(key, context) == EventResult::Ignored
            && !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT)
            && let Some(shortcut) = key.code.as_char()
        {
            self.handle_shortcut(shortcut, context);
        }
    }

    fn handle_shortcut(&mut self, key: char, context: &mut Context) {
        let mut canvas = Canvas::new(context.env.theme);
        let scene = self.build_scene(&mut canvas, context);
        match scene.environment_button {
            Some(button) if button.key == key => (button.update)(&mut context.env),
            _ if let Some(action) = scene.find_shortcut_action(key) => self.screen.handle_action(action, context),
            _ => {}
        }
    }

    fn handle_hover(&mut self, position: Position, context: &Context) {
        let target = self.build_scene(&mut Canvas::new(context.env.theme), context).find_target(position);
        self.set_hovered(target.as_ref());
    }

    fn handle_click(&mut self, position: Position, context: &mut Context) {
        let mut canvas = Canvas::new(context.env.theme);
        let target = self.build_scene(&mut canvas, context).find_target(position);
        if let Some(button) = canvas.environment_button
            && button.area.contains(position)
        {
            return (button.update)(&mut context.env);
        }
        self.set_hovered(target.as_ref());
        self.screen.handle_click();
        if let Some((_, action)) = target {
            self.screen.handle_action(action, context);
        }
    }

    /// Notifies the screen only if `target` has changed, so that a button displays no preview right after a click.
    fn set_hovered(&mut self, target: Option<&(Rect, S::Action)>) {
        let area = target.map(|&(area, _)| area);
        if area != self.hovered_area {
            self.hovered_area = area;
            self.screen.handle_hover(target.map(|(_, action)| action));
        }
    }
}

impl<S: Screen> Layer for ScreenLayer<S> {
    fn handle_event(&mut self, event: LayerEvent, context: &mut Context) {
        match event {
            LayerEvent::Key(key) => self.handle_key(key, context),
            LayerEvent::Hover(position) => self.handle_hover(position, context),
            LayerEvent::Click(position) => self.handle_click(position, context),
            LayerEvent::Scroll(scroll) => self.screen.handle_scroll(scroll, context),
            LayerEvent::Paste(text) => self.screen.handle_paste(text, context),
            LayerEvent::Message(message) => self.screen.handle_message(message, context),
            LayerEvent::EngineResponse(response) => self.screen.handle_engine_response(response, context),
            LayerEvent::Tick => self.screen.handle_tick(context),
        }
    }

    fn handle_reply(&mut self, context: &mut Context) -> bool {
        self.screen.handle_reply(context)
    }

    fn draw(&self, canvas: &mut Canvas, context: &Context) {
        canvas.hovered_area = self.hovered_area;
        canvas.caret = None;
        self.screen.draw(&mut Scene::new(canvas), context);
    }

    fn clear_hover(&mut self) {
        self.hovered_area = None;
    }

    fn is_overlay(&self) -> bool {
        S::IS_OVERLAY
    }

    fn is_waiting(&self) -> bool {
        self.screen.is_waiting()
    }

    fn get_next_tick(&self, context: &Context) -> Option<Instant> {
        self.screen.get_next_tick(context)
    }

    fn get_engine_request(&self) -> Option<ScreenEngineRequest<'_>> {
        self.screen.get_engine_request()
    }
}
