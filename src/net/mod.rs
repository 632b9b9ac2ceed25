//! Online play: the protocol, the server and the native client. This module does no rendering.

pub mod address;
pub mod client;
pub mod discovery;
pub mod keys;
mod leaky_bucket;
pub mod limits;
pub mod protocol;
mod replay;
pub mod replica;
pub mod rooms;
pub mod screen;
pub mod server;
pub mod store;
mod system;
