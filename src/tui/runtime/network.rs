//! Executes network commands: runs the client, the hosted server and server discovery.

use std::net::SocketAddr;
use std::time::Duration;
use std::{io, thread};

use super::event_sender::EventSender;
use super::job_queue::JobQueue;
use crate::net::client::{Address, Client, ClientStatus, ClientUpdate, Profile};
use crate::net::discovery;
use crate::net::limits::ServerLimits;
use crate::net::server::{self, Server};
use crate::record::library::get_user_name;
use crate::tui::connection::ConnectionState;
use crate::tui::effects::Event;
use crate::tui::effects::network::{ConnectionAttemptId, NetworkCommand, NetworkEvent};
use crate::tui::ssh;

const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(2);

/// Loads the player name and the last server from the client profile into `connection`.
pub fn load_profile(connection: &mut ConnectionState) {
    connection.last_server = Profile::locate_default().ok().and_then(|profile| profile.read_last_server());
    let last_name = connection.last_server.as_ref().and_then(|address| address.name.clone());
    connection.player_name = last_name.unwrap_or_else(get_user_name);
}

/// Spawns the thread that executes commands, because starting and stopping a server blocks.
pub fn spawn_worker(sender: EventSender) -> io::Result<JobQueue<NetworkCommand>> {
    JobQueue::spawn(move |commands| {
        let mut worker = NetworkWorker { client: None, server: None, sender };
        for command in commands {
            worker.execute_command(command);
        }
    })
}

struct NetworkWorker {
    // Dropped first, so that its last requests reach the hosted server.
    client: Option<Client>,
    server: Option<Server>,
    sender: EventSender,
}

impl NetworkWorker {
    fn execute_command(&mut self, command: NetworkCommand) {
        match command {
            NetworkCommand::Connect(attempt_id, address) => {
                let result = self.connect(attempt_id, address);
                self.report_failure(attempt_id, result);
            }
            NetworkCommand::Host { attempt_id, bind_scope, port, name } => {
                let listen_address = SocketAddr::new(bind_scope.to_socket_address().ip(), port);
                let result = self.start_hosting(attempt_id, listen_address, name);
                self.report_failure(attempt_id, result);
            }
            NetworkCommand::Send(request) => {
                if let Some(client) = &self.client {
                    client.send_request(request);
                }
            }
            NetworkCommand::Disconnect => {
                self.client = None;
                self.server = None;
            }
            NetworkCommand::DiscoverServers => self.discover_servers(),
        }
    }

    fn report_failure(&self, attempt_id: ConnectionAttemptId, result: anyhow::Result<()>) {
        if let Err(error) = result {
            let failure = ClientUpdate::Status(ClientStatus::Failed { message: error.to_string() });
            self.sender.send_event(Event::Network(NetworkEvent::Update(attempt_id, failure)));
        }
    }

    fn connect(&mut self, attempt_id: ConnectionAttemptId, address: Address) -> anyhow::Result<()> {
        let sender = self.sender.clone();
        let notify = move |update| sender.send_event(Event::Network(NetworkEvent::Update(attempt_id, update)));
        self.client = Some(Client::connect(&Profile::locate_default()?, address, notify));
        Ok(())
    }

    fn start_hosting(
        &mut self,
        attempt_id: ConnectionAttemptId,
        listen_address: SocketAddr,
        name: Option<String>,
    ) -> anyhow::Result<()> {
        let settings = server::ServerSettings {
            listen_address,
            data_directory: Profile::locate_default()?.server_data_directory(),
            limits: ServerLimits::default(),
        };
        let server = self.server.insert(Server::start(settings, Some(ssh::create_app_factory()))?);
        let sender = self.sender.clone();
        server.attach_host(move |count| {
            sender.send_event(Event::Network(NetworkEvent::ConnectionCount(attempt_id, count)))
        });
        let address = Address { name, ..server.to_local_address() };
        let event = NetworkEvent::HostingStarted(attempt_id, address.clone(), server.format_connect_commands());
        self.sender.send_event(Event::Network(event));
        self.connect(attempt_id, address)
    }

    fn discover_servers(&self) {
        let sender = self.sender.clone();
        let search = move || {
            let result = discovery::discover_servers(DISCOVERY_TIMEOUT).map_err(Into::into);
            sender.send_event(Event::Network(NetworkEvent::ServersDiscovered(result)));
        };
        if let Err(error) = thread::Builder::new().spawn(search) {
            self.sender.send_event(Event::Network(NetworkEvent::ServersDiscovered(Err(error.into()))));
        }
    }
}
