//! A blocking protocol client for synchronous tests.

use std::assert_matches;
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use russh::keys::PrivateKey;
use super_connect_four::game::Side;
use super_connect_four::net::client::{Connection, ConnectionError};
use super_connect_four::net::keys;
use super_connect_four::net::protocol::{
    ErrorCode, Event, Request, RequestError, RoomPhase, RoomState, SanitizedString,
};
use super_connect_four::net::replica::RoomReplica;
use tokio::net::TcpStream;
use tokio::runtime::Runtime;

use super::{RESUME_REQUEST, build_create_request, build_join_request, build_move_request};
use crate::support::TEST_TIMEOUT;

pub type ClientKey = Option<Arc<PrivateKey>>;

pub fn generate_client_key() -> ClientKey {
    Some(Arc::new(keys::generate_key()))
}

/// Runs `future` to completion, and panics after [`TEST_TIMEOUT`].
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    RUNTIME.block_on(async { tokio::time::timeout(TEST_TIMEOUT, future).await.expect("timeout waiting for server") })
}

pub fn log_in(server: SocketAddr, name: &str, key: ClientKey) -> Result<Connection, ConnectionError> {
    block_on(async { Connection::log_in(TcpStream::connect(server).await?, name, key, None).await })
}

pub struct TestClient {
    pub connection: Connection,
    pub name: SanitizedString,
    pub key: ClientKey,
    pub rejoin_code: Option<SanitizedString>,
    pub replica: Option<RoomReplica>,
    /// All events received so far.
    pub events: Vec<Event>,
}

impl TestClient {
    pub fn connect(server: SocketAddr, name: &str, key: ClientKey) -> TestClient {
        let connection = log_in(server, name, key.clone()).unwrap();
        block_on(connection.start_protocol()).unwrap();
        let mut client =
            TestClient { connection, name: name.into(), key, rejoin_code: None, replica: None, events: Vec::new() };
        assert_matches!(client.receive_event().unwrap(), Event::Welcome { protocol: 1, .. });
        client
    }

    pub fn connect_guest(server: SocketAddr, name: &str) -> TestClient {
        TestClient::connect(server, name, None)
    }

    /// Starts a private `game` between a client with a key and a guest, and returns them ordered by side.
    pub fn start_private_game(server: SocketAddr, game: &str) -> [TestClient; 2] {
        let mut clients =
            [TestClient::connect(server, "ann", generate_client_key()), TestClient::connect_guest(server, "bob")];
        clients[0].assert_accepted(build_create_request(game));
        clients[1].assert_accepted(build_join_request(clients[0].room().invitation.as_ref().unwrap()));
        TestClient::start_game(&mut clients);
        clients
    }

    /// Sends `ready` from both `clients`, waits for the game to start, and sorts them by side.
    pub fn start_game(clients: &mut [TestClient; 2]) {
        clients.iter_mut().for_each(|client| client.assert_accepted(Request::Ready));
        clients[0].wait_until(|room| room.phase == RoomPhase::Playing);
        clients.sort_by_key(|client| client.room().you != Some(Side::First));
    }

    /// Plays the space-separated `moves`, waiting until both `clients` have received each one.
    pub fn play_moves(clients: &mut [TestClient; 2], moves: &str) {
        for text in moves.split_whitespace() {
            let ply = clients[0].room().moves.len();
            clients[ply % 2].assert_accepted(build_move_request(ply, text));
            clients[1 - ply % 2].wait_until(|room| room.moves.len() > ply);
        }
    }

    /// Opens a new connection with the same identity, and resumes its seat.
    pub fn reconnect(&self, server: SocketAddr) -> TestClient {
        let mut client = TestClient::connect(server, &self.name, self.key.clone());
        let request =
            self.rejoin_code.as_ref().map_or(RESUME_REQUEST, |code| Request::Rejoin { code: code.to_string() });
        client.assert_accepted(request);
        client
    }

    pub fn room(&self) -> &RoomState {
        self.replica.as_ref().expect("the client is not in a room").state()
    }

    /// Returns the text of the most recent `record` event.
    pub fn find_last_record(&self) -> &str {
        for event in self.events.iter().rev() {
            if let Event::Record { text } = event {
                return text;
            }
        }
        panic!("no record event was received")
    }

    pub fn receive_event(&mut self) -> Result<Event, ConnectionError> {
        let event = block_on(self.connection.receive_event())?;
        RoomReplica::track_event(&mut self.replica, &event, Instant::now()).unwrap();
        if let Event::Welcome { name, rejoin_code, .. } = &event {
            self.name = name.clone();
            self.rejoin_code = rejoin_code.clone();
        }
        self.events.push(event.clone());
        Ok(event)
    }

    pub fn send_bytes(&mut self, bytes: impl Into<Vec<u8>>) {
        block_on(self.connection.channel_mut().data_bytes(bytes.into())).unwrap();
    }

    /// Waits for the next `ok`, `error` or `closing` event.
    pub fn receive_response(&mut self) -> Result<Result<(), RequestError>, ConnectionError> {
        loop {
            match self.receive_event()? {
                Event::Ok { .. } => return Ok(Ok(())),
                Event::Error { error, .. } | Event::Closing(error) => return Ok(Err(error)),
                _ => {}
            }
        }
    }

    pub fn send_request(&mut self, request: Request) -> Result<Result<(), RequestError>, ConnectionError> {
        block_on(self.connection.send_request(&request))?;
        self.receive_response()
    }

    #[track_caller]
    pub fn assert_accepted(&mut self, request: Request) {
        assert_eq!(self.send_request(request).unwrap(), Ok(()));
    }

    /// Asserts that `request` fails with `code`, and returns the error message.
    #[track_caller]
    pub fn assert_rejected(&mut self, request: Request, code: ErrorCode) -> SanitizedString {
        let error = self.send_request(request).unwrap().unwrap_err();
        assert_eq!(error.code, code, "{error}");
        error.message
    }

    #[track_caller]
    pub fn wait_until(&mut self, predicate: impl Fn(&RoomState) -> bool) {
        while !predicate(self.room()) {
            self.receive_event().unwrap();
        }
    }
}
