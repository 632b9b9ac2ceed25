//! A connection's SSH session channel, with write timeouts.

use std::time::Duration;

use russh::server::Msg;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf};
use tokio::time::error::Elapsed;
use tokio::time::timeout;

use crate::net::protocol::RequestError;

/// The data type code of standard error in an extended data message (RFC 4254, section 5.2).
const EXTENDED_DATA_STDERR: u32 = 1;

/// The reason why a connection ended before the client finished.
#[derive(Debug, thiserror::Error)]
pub(super) enum DisconnectError {
    /// The server is closing the connection, and the channel is still usable for reporting the error.
    #[error(transparent)]
    Rejected(#[from] RequestError),
    #[error("a write to the client timed out")]
    WriteTimeout,
    #[error("the client exceeded the idle timeout")]
    IdleTimeout,
    #[error("the client closed the connection")]
    Closed,
}

pub(super) struct ServiceChannel {
    reader: ChannelReadHalf,
    writer: ChannelWriteHalf<Msg>,
    write_timeout: Duration,
}

impl ServiceChannel {
    pub fn new(channel: russh::Channel<Msg>, write_timeout: Duration) -> ServiceChannel {
        let (reader, writer) = channel.split();
        ServiceChannel { reader, writer, write_timeout }
    }

    /// Waits for the next channel message. This method is cancel safe.
    pub async fn read(&mut self) -> Result<ChannelMsg, DisconnectError> {
        self.reader.wait().await.filter(|message| !matches!(message, ChannelMsg::Close)).ok_or(DisconnectError::Closed)
    }

    /// Sends `bytes`, waiting up to `write_timeout` while the client's window or the socket is full.
    pub async fn write(&self, bytes: Vec<u8>) -> Result<(), DisconnectError> {
        if bytes.is_empty() {
            return Ok(());
        }
        map_write_result(timeout(self.write_timeout, self.writer.data_bytes(bytes)).await)
    }

    pub async fn write_stderr(&self, text: String) -> Result<(), DisconnectError> {
        map_write_result(timeout(self.write_timeout, self.writer.extended_data_bytes(EXTENDED_DATA_STDERR, text)).await)
    }

    /// Closes the channel with `exit_status`, which becomes the exit code of `ssh`.
    pub async fn close(&self, exit_status: u32) -> Result<(), russh::Error> {
        self.writer.exit_status(exit_status).await?;
        self.writer.eof().await?;
        self.writer.close().await
    }
}

fn map_write_result(result: Result<Result<(), russh::Error>, Elapsed>) -> Result<(), DisconnectError> {
    result.map_err(|_| DisconnectError::WriteTimeout)?.map_err(|_| DisconnectError::Closed)
}
