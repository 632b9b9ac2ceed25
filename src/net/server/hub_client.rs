//! A connection's interface to the hub, shared by both services. It allows one rate-limited request in flight.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use tokio::sync::mpsc;

use super::admission::ConnectionPermit;
use super::message::{ClientHandle, HubMessage};
use super::outbox::Outbox;
use crate::net::leaky_bucket::LeakyBucket;
use crate::net::protocol::{ErrorCode, Event, Request, RequestEnvelope, RequestError};
use crate::net::rooms::Identity;
use crate::net::system::get_uptime;

/// Number of consecutive rate-limited requests above which the client is disconnected.
const MAX_CONSECUTIVE_REJECTIONS: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum PendingEvent {
    Welcome,
    Response,
}

pub(super) struct HubClient<'a> {
    /// Send errors are ignored, since `events` closes when the hub stops.
    hub: &'a Sender<HubMessage>,
    permit: &'a ConnectionPermit,
    events: mpsc::Receiver<Arc<Event>>,
    pending_event: Option<PendingEvent>,
    request_bucket: LeakyBucket,
    chat_bucket: LeakyBucket,
    consecutive_rejection_count: u32,
}

impl<'a> HubClient<'a> {
    pub fn connect(hub: &'a Sender<HubMessage>, permit: &'a ConnectionPermit, identity: Identity) -> HubClient<'a> {
        let (outbox, events) = Outbox::new();
        let handle = ClientHandle { outbox, meter: Arc::clone(&permit.meter) };
        _ = hub.send(HubMessage::Connect(permit.id, identity, handle));
        HubClient {
            hub,
            permit,
            events,
            pending_event: Some(PendingEvent::Welcome),
            request_bucket: LeakyBucket::default(),
            chat_bucket: LeakyBucket::default(),
            consecutive_rejection_count: 0,
        }
    }

    /// Returns whether the `welcome` event or a response is pending. No request may be sent until it arrives.
    pub fn is_waiting(&self) -> bool {
        self.pending_event.is_some()
    }

    /// Forwards `envelope` to the hub. A rate-limited request is forwarded as an error, to preserve response order.
    ///
    /// # Errors
    /// Returns an error after [`MAX_CONSECUTIVE_REJECTIONS`]. The caller must close the connection.
    pub fn send_request(&mut self, mut envelope: RequestEnvelope) -> Result<(), RequestError> {
        if self.request_bucket.try_acquire(get_uptime(), self.permit.limits().request_rate) {
            self.consecutive_rejection_count = 0;
            envelope.request = envelope.request.and_then(|request| self.check_rate_limits(request));
        } else {
            let error = RequestError::new(ErrorCode::TooFast, "too many requests: slow down");
            self.consecutive_rejection_count += 1;
            if self.consecutive_rejection_count > MAX_CONSECUTIVE_REJECTIONS {
                return Err(error);
            }
            envelope.request = Err(error);
        }
        self.pending_event = Some(PendingEvent::Response);
        _ = self.hub.send(HubMessage::Request(self.permit.id, envelope));
        Ok(())
    }

    /// Waits for the next event. This method is cancel safe.
    ///
    /// # Errors
    /// Returns an error if the server is shutting down. The caller must close the connection.
    pub async fn receive_event(&mut self) -> Result<Arc<Event>, RequestError> {
        let event = self.events.recv().await;
        let event = event.ok_or_else(|| RequestError::new(ErrorCode::Offline, "the server is stopping"))?;
        match &*event {
            Event::Closing(error) => return Err(error.clone()),
            Event::Error { error, .. } if error.code == ErrorCode::BadCode => self.permit.record_invalid_code(),
            _ => {}
        }
        if self.pending_event == Some(PendingEvent::Welcome) || event.is_response() {
            self.pending_event = None;
        }
        Ok(event)
    }

    /// Returns whether [`HubClient::receive_event`] would complete immediately.
    pub fn has_event(&self) -> bool {
        !self.events.is_empty()
    }

    fn check_rate_limits(&mut self, request: Request) -> Result<Request, RequestError> {
        match request {
            Request::Chat { .. } if !self.chat_bucket.try_acquire(get_uptime(), self.permit.limits().chat_rate) => {
                return Err(RequestError::new(ErrorCode::TooFast, "too much chat: wait a moment"));
            }
            Request::Join { .. } | Request::Rejoin { .. } => self.permit.check_code_rate()?,
            _ => {}
        }
        Ok(request)
    }
}

impl Drop for HubClient<'_> {
    fn drop(&mut self) {
        _ = self.hub.send(HubMessage::Disconnect(self.permit.id));
    }
}
