//! The hub: the single thread that owns the lobby and the store.
//!
//! Messages that arrive during a commit are processed as the next batch, which yields group commit.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::computer::ComputerScheduler;
use super::cpu_time::measure_cpu_time;
use super::message::{ClientHandle, HubMessage};
use super::storage::QuotaStore;
use crate::net::protocol::{ErrorCode, Event, RequestEnvelope, RequestError};
use crate::net::rooms::{ConnectionId, Lobby, LobbyInput, ServerTime, StoreWrite};
use crate::net::store::StoreError;

/// Interval at which the hub checks timeouts and retries deferred requests.
const TICK_INTERVAL: Duration = Duration::from_millis(50);

/// Maximum advance of the server time per iteration. A longer gap means that the process was suspended.
const MAX_TIME_STEP: Duration = Duration::from_secs(1);

/// Maximum time that a request is retried while another process holds the store's write lock.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Hub {
    lobby: Lobby,
    storage: QuotaStore,
    computer: Option<ComputerScheduler>,
    clients: HashMap<ConnectionId, ClientHandle>,
    lagging_clients: BTreeSet<ConnectionId>,
    /// Requests that failed because the store was locked, each with the time of its first attempt.
    deferred_requests: BTreeMap<ConnectionId, (RequestEnvelope, ServerTime)>,
}

impl Hub {
    pub fn new(lobby: Lobby, storage: QuotaStore, computer: Option<ComputerScheduler>) -> Hub {
        Hub {
            lobby,
            storage,
            computer,
            clients: HashMap::new(),
            lagging_clients: BTreeSet::new(),
            deferred_requests: BTreeMap::new(),
        }
    }

    pub fn run(mut self, messages: &Receiver<HubMessage>) {
        let mut now = ServerTime::ZERO;
        let mut next_tick = ServerTime::ZERO;
        let mut last_iteration = Instant::now();
        let mut stop_reason = None;
        let mut observer = None;
        while stop_reason.is_none() {
            let mut inputs = Vec::new();
            let previous_client_count = self.clients.len();
            for message in messages.recv_timeout(TICK_INTERVAL).into_iter().chain(messages.try_iter()) {
                match message {
                    HubMessage::Connect(connection, identity, client) => {
                        self.clients.insert(connection, client);
                        inputs.push(LobbyInput::Connected(connection, identity));
                    }
                    HubMessage::Request(connection, envelope) => inputs.push(LobbyInput::Request(connection, envelope)),
                    HubMessage::Disconnect(connection) => {
                        self.clients.remove(&connection);
                        self.deferred_requests.remove(&connection);
                        inputs.push(LobbyInput::Disconnected(connection));
                    }
                    HubMessage::ComputerDecision(turn, decision) => {
                        inputs.push(LobbyInput::ComputerDecision(turn, decision))
                    }
                    HubMessage::SetObserver(on_change) => observer = Some(on_change),
                    HubMessage::Stop(reason) => stop_reason = Some(reason),
                }
            }
            if let Some(on_change) = observer.as_mut().filter(|_| self.clients.len() != previous_client_count) {
                on_change(self.clients.len());
            }
            let previous = std::mem::replace(&mut last_iteration, Instant::now());
            now += (last_iteration - previous).min(MAX_TIME_STEP);
            if now >= next_tick {
                next_tick = now + TICK_INTERVAL;
                for (&connection, (envelope, _)) in &self.deferred_requests {
                    inputs.push(LobbyInput::Request(connection, envelope.clone()));
                }
                self.resync_lagging_clients();
                self.lobby.set_date(TimeZone::UTC.to_datetime(Timestamp::now()).date().to_string().into());
            }
            self.process_inputs(now, &inputs);
            self.update_computer_jobs(&inputs);
        }
        let closing = Arc::new(Event::Closing(RequestError::new(ErrorCode::Offline, stop_reason.unwrap_or_default())));
        self.clients.values_mut().for_each(|client| client.outbox.push(Arc::clone(&closing)));
    }

    fn process_inputs(&mut self, now: ServerTime, inputs: &[LobbyInput]) {
        let charge_client = |connection: ConnectionId, start: Instant| {
            if let Some(client) = self.clients.get(&connection) {
                client.meter.add_cpu_time(measure_cpu_time(start));
            }
        };
        self.lobby.load_last_games(inputs, |connection, room| {
            let start = Instant::now();
            let game = self.storage.load_last_game(room);
            charge_client(connection, start);
            game
        });
        let mut is_store_locked = false;
        let commit = |writes: &[StoreWrite]| {
            let result = self.storage.commit(now, writes);
            is_store_locked |= matches!(result, Err(StoreError::Locked));
            result
        };
        let mut start = Instant::now();
        let charge_input = |input: &LobbyInput| {
            let start = std::mem::replace(&mut start, Instant::now());
            if let LobbyInput::Request(connection, _) = *input {
                charge_client(connection, start);
            }
        };
        for (connection, event) in self.lobby.process_inputs(now, inputs, commit, charge_input) {
            if event.is_response() {
                let first_attempt = self.deferred_requests.remove(&connection).map_or(now, |(_, since)| since);
                if is_store_locked
                    && matches!(&*event, Event::Error { error, .. } if error.code == ErrorCode::Storage)
                    && now < first_attempt + LOCK_TIMEOUT
                    && self.clients.contains_key(&connection)
                    && let Some(envelope) = find_request(connection, inputs)
                {
                    self.deferred_requests.insert(connection, (envelope.clone(), first_attempt));
                    continue;
                }
            }
            let Some(client) = self.clients.get_mut(&connection) else { continue };
            client.outbox.push(event);
            if client.outbox.is_lagging() {
                self.lagging_clients.insert(connection);
            }
        }
    }

    fn update_computer_jobs(&mut self, inputs: &[LobbyInput]) {
        let mut rooms = self.lobby.take_changed_computer_rooms();
        let Some(computer) = &mut self.computer else { return };
        for input in inputs {
            if let LobbyInput::ComputerDecision(turn, _) = *input {
                computer.finish_job(turn);
                rooms.push(turn.room);
            }
        }
        rooms.into_iter().for_each(|room| computer.update_job(room, &self.lobby));
    }

    fn resync_lagging_clients(&mut self) {
        self.lagging_clients.retain(|&connection| {
            let Some(client) = self.clients.get_mut(&connection) else { return false };
            client.outbox.try_resync(|| self.lobby.build_snapshot(connection));
            client.outbox.is_lagging()
        });
    }
}

fn find_request(connection: ConnectionId, inputs: &[LobbyInput]) -> Option<&RequestEnvelope> {
    inputs.iter().find_map(|input| match input {
        LobbyInput::Request(sender, envelope) if *sender == connection => Some(envelope),
        _ => None,
    })
}
