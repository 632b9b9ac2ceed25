//! The protocol service: JSON lines over an SSH subsystem.

use russh::ChannelMsg;

use super::channel::{DisconnectError, ServiceChannel};
use super::hub_client::HubClient;
use crate::net::protocol::{
    ErrorCode, Event, LineDecoder, MAX_REQUEST_BYTES, RequestEnvelope, RequestError, encode_message,
};

/// Queued events are batched into one write until it reaches this size.
const BATCH_BYTES: usize = 16 * 1024;

/// Serves requests until the client's input ends and every request has a response.
pub(super) async fn serve_protocol(
    channel: &mut ServiceChannel,
    mut hub: HubClient<'_>,
) -> Result<(), DisconnectError> {
    let mut output_buffer = Vec::new();
    let result = relay_messages(channel, &mut hub, &mut output_buffer).await;
    drop(hub);
    if let Err(DisconnectError::Rejected(error)) = &result {
        encode_message(&Event::Closing(error.clone()), &mut output_buffer);
        channel.write(output_buffer).await?;
    }
    result
}

async fn relay_messages(
    channel: &mut ServiceChannel,
    hub: &mut HubClient<'_>,
    output_buffer: &mut Vec<u8>,
) -> Result<(), DisconnectError> {
    let mut decoder = LineDecoder::new(MAX_REQUEST_BYTES);
    let mut is_eof = false;
    loop {
        if !hub.is_waiting() {
            match decoder.pop_line().map_err(|error| RequestError::new(ErrorCode::TooLong, error))? {
                Some(line) => hub.send_request(RequestEnvelope::parse(&line))?,
                None if is_eof => return Ok(()),
                None => {}
            }
        }
        tokio::select! {
            event = hub.receive_event() => {
                encode_message(&*event?, output_buffer);
                while hub.has_event() && output_buffer.len() < BATCH_BYTES {
                    encode_message(&*hub.receive_event().await?, output_buffer);
                }
                channel.write(std::mem::take(output_buffer)).await?;
            }
            // Backpressure: unread input exhausts the client's SSH window, which bounds the buffered data.
            message = channel.read(), if !hub.is_waiting() => match message? {
                ChannelMsg::Data { data } => decoder.push_bytes(&data),
                ChannelMsg::Eof => {
                    decoder.push_bytes(b"\n");
                    is_eof = true;
                }
                _ => {}
            }
        }
    }
}
