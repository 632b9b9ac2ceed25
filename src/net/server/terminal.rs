//! The terminal service: a server-rendered [`RemoteScreen`] for plain `ssh` clients.

use std::collections::VecDeque;
use std::io::Write;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use russh::ChannelMsg;
use tokio::sync::Notify;

use super::channel::{DisconnectError, ServiceChannel};
use super::engine_pool::{EnginePool, JobHandle};
use super::hub_client::HubClient;
use crate::net::protocol::{Event, Request, RoomPhase, SanitizedString};
use crate::net::screen::{EngineCommand, RemoteScreen, ScreenInput, WindowSize};

const MIN_FRAME_INTERVAL: Duration = Duration::from_millis(25);

/// Maximum input passed to a screen before the task yields, so that an input flood cannot starve other tasks.
const MAX_CHUNK_BYTES: usize = 8;

/// Replaces [`MAX_CHUNK_BYTES`] for a chunk that starts with an escape sequence, which must not be split.
const MAX_ESCAPE_BYTES: usize = 32;

const ESC: u8 = 0x1b;

const DEFAULT_WINDOW_SIZE: WindowSize = WindowSize { columns: 80, rows: 24 };

/// Clamps `columns` and `rows` to `max_size`, after replacing a zero dimension with its default.
pub(super) fn clamp_window_size(columns: u32, rows: u32, max_size: WindowSize) -> WindowSize {
    let clamp = |value: u32, default: u16, max: u16| match value {
        0 => default.min(max),
        _ => u16::try_from(value).unwrap_or(max).min(max),
    };
    WindowSize {
        columns: clamp(columns, DEFAULT_WINDOW_SIZE.columns, max_size.columns),
        rows: clamp(rows, DEFAULT_WINDOW_SIZE.rows, max_size.rows),
    }
}

/// A terminal session's access to the engine pool, limited to one job at a time.
pub(super) struct EngineClient {
    pool: Option<Arc<EnginePool>>,
    address: IpAddr,
    job: Option<JobHandle>,
    result_ready: Arc<Notify>,
}

impl EngineClient {
    pub fn new(pool: Option<Arc<EnginePool>>, address: IpAddr) -> EngineClient {
        EngineClient { pool, address, job: None, result_ready: Arc::default() }
    }

    fn execute_command(&mut self, command: EngineCommand) {
        self.job = None;
        if let (EngineCommand::Start(job), Some(pool)) = (command, &self.pool) {
            let result_ready = Arc::clone(&self.result_ready);
            self.job = Some(
                pool.submit_job(self.address, move |engine, limit| job(engine, limit, &|| result_ready.notify_one())),
            );
        }
    }
}

struct TerminalSession {
    engine: EngineClient,
    screen: Box<dyn RemoteScreen>,
    pending_input: VecDeque<u8>,
    requests: VecDeque<Request>,
    is_dirty: bool,
    rejoin_code: Option<SanitizedString>,
    has_seat: bool,
}

/// Runs `screen` until the user quits or the connection ends, then restores the terminal if it is still reachable.
pub(super) async fn serve_terminal(
    channel: &mut ServiceChannel,
    mut hub: HubClient<'_>,
    screen: Box<dyn RemoteScreen>,
    engine: EngineClient,
    max_size: WindowSize,
) -> Result<(), DisconnectError> {
    let mut session = TerminalSession {
        engine,
        screen,
        pending_input: VecDeque::new(),
        requests: VecDeque::new(),
        is_dirty: false,
        rejoin_code: None,
        has_seat: false,
    };
    let result = session.run(channel, &mut hub, max_size).await;
    drop(hub);
    if matches!(result, Ok(()) | Err(DisconnectError::Rejected(_))) {
        let mut bytes = Vec::new();
        session.screen.restore_terminal(&mut bytes);
        if let Err(error) = &result {
            _ = write!(bytes, "Disconnected: {error}.\r\n");
        }
        if let Some(code) = session.rejoin_code.filter(|_| session.has_seat) {
            _ = write!(bytes, "To return to your game, choose Resume and give the rejoin code {code}\r\n");
        }
        channel.write(bytes).await?;
    }
    result
}

impl TerminalSession {
    async fn run(
        &mut self,
        channel: &mut ServiceChannel,
        hub: &mut HubClient<'_>,
        max_size: WindowSize,
    ) -> Result<(), DisconnectError> {
        let mut next_frame = Instant::now();
        let mut next_tick = None;
        loop {
            if !hub.is_waiting() {
                match self.requests.pop_front() {
                    Some(request) => hub.send_request(request.into())?,
                    None if self.screen.has_quit() => return Ok(()),
                    None => {}
                }
            }
            let now = Instant::now();
            if self.is_dirty && now >= next_frame {
                let mut bytes = Vec::new();
                self.screen.render_frame(&mut bytes, now);
                self.is_dirty = false;
                next_frame = now + MIN_FRAME_INTERVAL;
                next_tick = self.screen.compute_tick_delay(now).and_then(|delay| now.checked_add(delay));
                channel.write(bytes).await?;
            }
            let has_input = !self.pending_input.is_empty();
            tokio::select! {
                event = hub.receive_event() => self.handle_event(&*event?),
                () = tokio::task::yield_now(), if has_input && !hub.is_waiting() => self.handle_input_chunk(),
                message = channel.read(), if !has_input && !hub.is_waiting() => match message? {
                    ChannelMsg::Data { data } => {
                        self.pending_input.extend(data.iter());
                        self.handle_input_chunk();
                    }
                    ChannelMsg::WindowChange { col_width, row_height, .. } => {
                        self.handle_input(ScreenInput::Resized(clamp_window_size(col_width, row_height, max_size)));
                    }
                    ChannelMsg::Eof => return Ok(()),
                    _ => {}
                },
                () = self.engine.result_ready.notified() => self.handle_input(ScreenInput::Tick),
                () = wait_for_deadline(next_tick) => {
                    next_tick = None;
                    self.handle_input(ScreenInput::Tick);
                }
                () = wait_for_deadline(Some(next_frame)), if self.is_dirty => {}
            }
        }
    }

    fn handle_event(&mut self, event: &Event) {
        match event {
            Event::Welcome { rejoin_code, .. } => self.rejoin_code.clone_from(rejoin_code),
            Event::Room(room) if room.you.is_some() => {
                self.has_seat |= room.phase == RoomPhase::Playing || room.invitation.is_some();
            }
            _ => {}
        }
        self.handle_input(ScreenInput::Event(event));
    }

    fn handle_input(&mut self, input: ScreenInput<'_>) {
        self.requests.extend(self.screen.handle_input(input, Instant::now()));
        if let Some(command) = self.screen.take_engine_command() {
            self.engine.execute_command(command);
        }
        self.is_dirty = true;
    }

    /// Passes the next chunk of pending input to the screen. A chunk ends before an ESC byte, since an escape sequence
    /// that is split across chunks would be parsed as separate keys.
    fn handle_input_chunk(&mut self) {
        let input = &mut self.pending_input;
        let max_length = if input.front() == Some(&ESC) { MAX_ESCAPE_BYTES } else { MAX_CHUNK_BYTES };
        let length = 1 + input.iter().take(max_length).skip(1).take_while(|&&byte| byte != ESC).count();
        let chunk: Vec<u8> = input.drain(..length.min(input.len())).collect();
        self.handle_input(ScreenInput::Bytes(&chunk));
    }
}

/// Waits until `deadline`, or forever if it is `None`. A past deadline bypasses the timer's 1 ms granularity.
async fn wait_for_deadline(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) if deadline <= Instant::now() => {}
        Some(deadline) => tokio::time::sleep_until(deadline.into()).await,
        None => std::future::pending().await,
    }
}
