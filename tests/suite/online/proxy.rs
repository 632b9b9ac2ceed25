//! A TCP proxy that simulates network failures.

use std::net::SocketAddr;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use super::client::block_on;

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Forward(SocketAddr),
    Closed,
    Paused,
}

/// A loopback listener that forwards connections according to its current route.
pub struct Proxy {
    pub address: SocketAddr,
    route: watch::Sender<Route>,
}

impl Proxy {
    pub fn start(server: SocketAddr) -> Proxy {
        let listener = block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let (route, route_receiver) = watch::channel(Route::Forward(server));
        block_on(async {
            tokio::spawn(async move {
                while let Ok((downstream, _)) = listener.accept().await {
                    tokio::spawn(forward_connection(downstream, route_receiver.clone()));
                }
            });
        });
        Proxy { address, route }
    }

    /// Closes all current connections. New ones are forwarded to `server`, or closed if it is `None`.
    pub fn redirect(&self, server: Option<SocketAddr>) {
        self.route.send_replace(server.map_or(Route::Closed, Route::Forward));
    }

    /// Stops forwarding data without closing any connection.
    pub fn pause(&self) {
        self.route.send_replace(Route::Paused);
    }
}

async fn forward_connection(mut downstream: TcpStream, mut route_receiver: watch::Receiver<Route>) {
    let Route::Forward(server) = *route_receiver.borrow_and_update() else { return };
    let Ok(mut upstream) = TcpStream::connect(server).await else { return };
    tokio::select! {
        biased;
        _ = route_receiver.changed() => {}
        _ = tokio::io::copy_bidirectional(&mut downstream, &mut upstream) => return,
    }
    _ = route_receiver.wait_for(|route| *route != Route::Paused).await;
}
