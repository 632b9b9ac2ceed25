//! Reusable components of screens. No widget depends on a screen.

pub mod before_after;
pub mod boards;
pub mod canvas;
pub mod cycle;
pub mod environment;
pub mod form;
pub mod formatting;
pub mod game_view;
pub mod geometry;
pub mod graph;
pub mod logo;
pub mod page;
pub mod paint;
pub mod scene;
pub mod scroll;
pub mod text;
pub mod text_area;
pub mod text_field;
pub mod theme;
pub mod tile;
