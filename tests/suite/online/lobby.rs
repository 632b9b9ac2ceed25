//! A harness for the lobby state machine, with a real store, a simulated clock and injectable write failures.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;
use super_connect_four::game::Side;
use super_connect_four::net::limits::ServerLimits;
use super_connect_four::net::protocol::{ErrorCode, Event, Request, RoomState, TimeControl};
use super_connect_four::net::replica::RoomReplica;
use super_connect_four::net::rooms::{ConnectionId, Identity, Lobby, LobbyInput, StoreWrite};
use super_connect_four::net::store::Store;

pub struct LobbyHarness {
    pub lobby: Lobby,
    store: Store,
    pub limits: ServerLimits,
    start_time: Instant,
    now: Duration,
    pub is_disk_full: bool,
    pub commit_count: usize,
    /// The text of the most recent `record` event.
    pub last_record: String,
    /// The record of the most recently finished game, as built from a client's replica.
    pub last_finished_record: String,
    /// The room replica of each connection.
    pub replicas: BTreeMap<u64, Option<RoomReplica>>,
}

impl LobbyHarness {
    pub fn new(limits: ServerLimits) -> LobbyHarness {
        LobbyHarness::open(Store::open_in_memory().unwrap(), limits)
    }

    fn open(store: Store, limits: ServerLimits) -> LobbyHarness {
        let last_room_id = store.load_last_room_id().unwrap();
        let mut lobby = Lobby::new(last_room_id, limits, StdRng::seed_from_u64(last_room_id.0));
        lobby.set_date("2027-01-04".into());
        store.load_rooms().unwrap().into_iter().for_each(|room| lobby.restore_room(room).unwrap());
        LobbyHarness {
            lobby,
            store,
            limits,
            start_time: Instant::now(),
            now: Duration::ZERO,
            is_disk_full: false,
            commit_count: 0,
            last_record: String::new(),
            last_finished_record: String::new(),
            replicas: BTreeMap::new(),
        }
    }

    pub fn restart(self) -> LobbyHarness {
        LobbyHarness::open(self.store, self.limits)
    }

    /// Processes `inputs` as one batch, and returns the responses.
    pub fn process_inputs(&mut self, inputs: &[LobbyInput]) -> Vec<Result<(), ErrorCode>> {
        self.lobby.load_last_games(inputs, |_, room| self.store.load_last_game(room).unwrap());
        let commit = |writes: &[StoreWrite]| {
            self.commit_count += 1;
            if self.is_disk_full {
                Err("full".to_owned())
            } else {
                self.store.commit(writes.iter()).map_err(|error| panic!("{error}"))
            }
        };
        let deliveries = self.lobby.process_inputs(self.now, inputs, commit, |_| {});
        let mut responses = Vec::new();
        for (connection, event) in deliveries {
            if let Some(replica) = self.replicas.get_mut(&connection.0) {
                RoomReplica::track_event(replica, &event, self.start_time + self.now).unwrap();
                if let (Event::Ended { .. }, Some(replica)) = (&*event, replica) {
                    self.last_finished_record = super_connect_four::record::write(replica.session());
                }
            }
            match &*event {
                Event::Ok { .. } => responses.push(Ok(())),
                Event::Error { error, .. } => responses.push(Err(error.code)),
                Event::Record { text } => self.last_record.clone_from(text),
                _ => {}
            }
        }
        responses
    }

    pub fn advance_time(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        self.process_inputs(&[]);
    }

    /// Connects with key `connection % 10` from host `connection / 1000`: 1 and 11 share a key, 1 and 2 an address.
    pub fn connect(&mut self, connection: u64) {
        let key = (connection % 10).to_string();
        let address = Ipv4Addr::new(192, 0, 2, (connection / 1000) as u8);
        let identity = Identity::with_key(&key, format!("player {key}").into(), address.into());
        self.replicas.insert(connection, None);
        self.process_inputs(&[LobbyInput::Connected(ConnectionId(connection), identity)]);
    }

    pub fn disconnect(&mut self, connection: u64) {
        self.replicas.remove(&connection);
        self.process_inputs(&[LobbyInput::Disconnected(ConnectionId(connection))]);
    }

    /// Sends `request` and returns its response, connecting first if necessary.
    pub fn send_request(&mut self, connection: u64, request: Request) -> Result<(), ErrorCode> {
        if !self.replicas.contains_key(&connection) {
            self.connect(connection);
        }
        let responses = self.process_inputs(&[LobbyInput::Request(ConnectionId(connection), request.into())]);
        assert_eq!(responses.len(), 1);
        responses[0]
    }

    #[track_caller]
    pub fn assert_accepted(&mut self, connection: u64, request: Request) {
        assert_eq!(self.send_request(connection, request), Ok(()));
    }

    #[track_caller]
    pub fn assert_all_accepted(&mut self, requests: impl IntoIterator<Item = (u64, Request)>) {
        for (connection, request) in requests {
            self.assert_accepted(connection, request);
        }
    }

    /// Starts a public size 5 game between `pair`, and returns the connections ordered by side.
    pub fn start_game(&mut self, mut pair: [u64; 2], clock: Option<TimeControl>) -> [u64; 2] {
        for connection in pair {
            self.assert_accepted(connection, Request::Quick { game: "5".parse().unwrap(), clock });
            self.assert_accepted(connection, Request::Ready);
        }
        pair.sort_by_key(|&connection| self.room(connection).you != Some(Side::First));
        pair
    }

    pub fn room(&self, connection: u64) -> &RoomState {
        self.replica(connection).state()
    }

    /// Returns both clocks according to the replica of `connection`.
    pub fn get_clock_seconds(&self, connection: u64) -> [u64; 2] {
        let now = self.start_time + self.now;
        Side::BOTH.map(|side| self.replica(connection).compute_remaining_time(side, now).unwrap().as_secs())
    }

    /// Returns the time until `connection` can claim the win, according to its replica.
    pub fn get_claim_seconds(&self, connection: u64) -> Option<u64> {
        let opponent = !self.room(connection).you?;
        self.replica(connection).compute_claim_delay(opponent, self.start_time + self.now).map(|delay| delay.as_secs())
    }

    pub fn replica(&self, connection: u64) -> &RoomReplica {
        self.replicas[&connection].as_ref().expect("the connection is not in a room")
    }
}
