//! Tests of online play. They use only loopback, or network namespaces that they create.

mod bot;
mod client;
mod computer;
mod durability;
#[cfg(unix)]
mod full_screen;
mod games;
mod limits;
mod lobby;
mod migration;
#[cfg(target_os = "linux")]
mod namespaces;
mod native_client;
#[cfg(unix)]
mod openssh;
mod properties;
mod proxy;
mod remote_app;
mod requirements;
mod rooms;
mod serve_command;
mod server_process;
mod services;
mod store;

use std::net::SocketAddr;

use super_connect_four::net::limits::ServerLimits;
use super_connect_four::net::protocol::Request;
use super_connect_four::net::screen::ScreenFactory;
use super_connect_four::net::server::{Server, ServerSettings};

use crate::support::TestDirectory;

/// An in-process server with configurable limits.
struct TestServer {
    address: SocketAddr,
    _server: Server,
    directory: TestDirectory,
}

impl TestServer {
    fn new(limits: ServerLimits, screen_factory: Option<ScreenFactory>) -> TestServer {
        let directory = TestDirectory::new();
        let listen_address = "127.0.0.1:0".parse().unwrap();
        let settings = ServerSettings { listen_address, data_directory: directory.join("data"), limits };
        let server = Server::start(settings, screen_factory).unwrap();
        TestServer { address: server.listen_address(), _server: server, directory }
    }

    fn with_limits(limits: ServerLimits) -> TestServer {
        TestServer::new(limits, None)
    }

    fn start() -> TestServer {
        TestServer::with_limits(ServerLimits::default())
    }
}

const RESUME_REQUEST: Request = Request::Resume { room: None, side: None };

fn build_quick_request(game: &str) -> Request {
    Request::Quick { game: game.parse().unwrap(), clock: None }
}

fn build_create_request(game: &str) -> Request {
    Request::Create { game: game.parse().unwrap(), clock: None, computer: None }
}

fn build_join_request(code: &str) -> Request {
    Request::Join { code: code.to_owned() }
}

fn build_move_request(ply: usize, text: &str) -> Request {
    Request::Move { ply, text: text.to_owned() }
}

fn build_chat_request(text: &str) -> Request {
    Request::Chat { text: text.to_owned() }
}
