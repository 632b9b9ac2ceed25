//! The screen stack.

use std::time::Instant;

use super::context::{Context, Transition};
use super::layer::{Layer, LayerEvent};
use super::screen::ScreenMessage;
use crate::tui::widgets::canvas::Canvas;

/// Uniquely identifies an open screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayerId(u64);

#[derive(Default)]
pub struct ScreenStack {
    /// Ordered from bottom to top.
    layers: Vec<(LayerId, Box<dyn Layer>)>,
    opened_count: u64,
}

impl ScreenStack {
    pub fn depth(&self) -> usize {
        self.layers.len()
    }

    pub fn is_waiting(&self) -> bool {
        self.layers.last().is_some_and(|(_, layer)| layer.is_waiting())
    }

    /// Returns the topmost layer that is not an overlay.
    pub fn find_base_layer(&self) -> Option<(LayerId, &dyn Layer)> {
        self.get_visible_layers().first().map(|(id, layer)| (*id, &**layer))
    }

    fn get_visible_layers(&self) -> &[(LayerId, Box<dyn Layer>)] {
        &self.layers[self.layers.iter().rposition(|(_, layer)| !layer.is_overlay()).unwrap_or(0)..]
    }

    pub fn draw(&self, canvas: &mut Canvas, context: &Context) {
        for (_, layer) in self.get_visible_layers() {
            layer.draw(canvas, context);
        }
    }

    pub fn get_next_tick(&self, context: &Context) -> Option<Instant> {
        self.layers.iter().filter_map(|(_, layer)| layer.get_next_tick(context)).min()
    }

    /// Dispatches `event` to the layer `id`, if it is open, then applies its transitions and delivers its replies.
    pub fn dispatch_event(&mut self, id: LayerId, event: LayerEvent, context: &mut Context) {
        if let Some(index) = self.layers.iter().position(|(layer_id, _)| *layer_id == id) {
            self.layers[index].1.handle_event(event, context);
            self.apply_transitions(index, context);
        }
        while let Some(index) = self.layers.iter_mut().rposition(|(_, layer)| layer.handle_reply(context)) {
            self.apply_transitions(index, context);
        }
    }

    pub fn dispatch_to_top(&mut self, event: LayerEvent, context: &mut Context) {
        if let Some(&(id, _)) = self.layers.last() {
            self.dispatch_event(id, event, context);
        }
    }

    /// Dispatches `message` to each currently open screen, from top to bottom.
    pub fn broadcast_message(&mut self, message: &ScreenMessage, context: &mut Context) {
        for id in self.collect_ids() {
            self.dispatch_event(id, LayerEvent::Message(message), context);
        }
    }

    pub fn broadcast_tick(&mut self, context: &mut Context) {
        for id in self.collect_ids() {
            self.dispatch_event(id, LayerEvent::Tick, context);
        }
    }

    fn collect_ids(&self) -> Vec<LayerId> {
        self.layers.iter().rev().map(|&(id, _)| id).collect()
    }

    /// Applies the transitions that the screen at `index` queued in `context`.
    pub fn apply_transitions(&mut self, index: usize, context: &mut Context) {
        let base_id = self.find_base_layer().map(|(id, _)| id);
        for transition in context.take_transitions() {
            match transition {
                Transition::Open(layer) => {
                    self.layers.iter_mut().for_each(|(_, covered)| covered.clear_hover());
                    self.opened_count += 1;
                    self.layers.push((LayerId(self.opened_count), layer));
                }
                Transition::Close => self.layers.truncate(index),
                Transition::CloseAbove => self.layers.truncate(index + 1),
                Transition::Quit => self.layers.clear(),
            }
        }
        // Collapse the side panel whenever the base layer changes, so that a screen initially displays its board.
        context.env.is_panel_expanded &= base_id == self.find_base_layer().map(|(id, _)| id);
    }
}
