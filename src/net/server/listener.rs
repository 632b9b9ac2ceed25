//! The accept loop, and the rejection of connections that exceed a limit.

use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tracing::{Instrument, info_span, warn};

use super::admission::AdmissionControl;
use super::connection::{self, LINGER_TIMEOUT, ServerContext};
use super::login::BANNER;
use crate::net::rooms::ConnectionId;

/// Maximum number of concurrent rejection messages. Further rejected connections are closed without one.
pub(super) const MAX_CONCURRENT_REJECTIONS: usize = 64;

/// Exceeds the number of bytes that a client sends before it reads the rejection.
const MAX_DRAIN_BYTES: u64 = 64 * 1024;

const IDLE_ADDRESS_CLEANUP_INTERVAL: Duration = Duration::from_mins(1);
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// Accepts connections until the task is aborted.
pub(super) async fn accept_connections(listener: TcpListener, context: Arc<ServerContext>) {
    let admission = AdmissionControl::new(context.limits);
    let rejection_slots = Arc::new(Semaphore::new(MAX_CONCURRENT_REJECTIONS));
    let mut cleanup_timer = tokio::time::interval(IDLE_ADDRESS_CLEANUP_INTERVAL);
    for id in (1..).map(ConnectionId) {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = cleanup_timer.tick() => { admission.remove_idle_addresses(); continue }
        };
        let (socket, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                if let Some(suppressed_count) = admission.try_log_rejection() {
                    warn!(%error, unlogged = suppressed_count, "cannot accept a connection");
                }
                tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
                continue;
            }
        };
        match admission.admit_connection(id, peer.ip()) {
            Ok((permit, eviction)) => {
                let task = connection::serve_connection(socket, Arc::clone(&context), permit, eviction);
                tokio::spawn(task.instrument(info_span!("connection", %peer)));
            }
            Err(error) => {
                let reason = error.to_string();
                if let Some(suppressed_count) = admission.try_log_rejection() {
                    warn!(%peer, reason, unlogged = suppressed_count, "rejected a connection");
                }
                let Ok(slot) = Arc::clone(&rejection_slots).try_acquire_owned() else { continue };
                tokio::spawn(async move {
                    _ = timeout(LINGER_TIMEOUT, reject_connection(socket, &reason)).await;
                    drop(slot);
                });
            }
        }
    }
}

/// Sends a disconnect message with `reason`, skipping the costly key exchange (RFC 4253, sections 6 and 11.1).
async fn reject_connection(mut socket: TcpStream, reason: &str) -> std::io::Result<u64> {
    const SSH_MSG_DISCONNECT: u8 = 1;
    let encode_u32 = |value: usize| (value as u32).to_be_bytes();
    let code = encode_u32(russh::Disconnect::TooManyConnections as usize);
    let payload =
        [&[SSH_MSG_DISCONNECT][..], &code, &encode_u32(reason.len()), reason.as_bytes(), &encode_u32(0)].concat();
    // At least 4 bytes of padding align the packet, including its 5-byte header, to 8 bytes.
    let padding = vec![0; (5 + payload.len() + 4).next_multiple_of(8) - 5 - payload.len()];
    let header = [&encode_u32(1 + payload.len() + padding.len())[..], &[padding.len() as u8]].concat();
    socket.write_all(&[BANNER.as_bytes(), b"\r\n", &header, &payload, &padding].concat()).await?;
    socket.shutdown().await?;
    // Closing with unread input would send a TCP reset, which can discard the message before the client reads it.
    tokio::io::copy(&mut socket.take(MAX_DRAIN_BYTES), &mut tokio::io::sink()).await
}
