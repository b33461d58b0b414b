//! A slow, distant network on loopback.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const PACKET_BYTES: usize = 16 << 10;
/// A receive window of 1 MiB.
const PACKETS_IN_FLIGHT: usize = 64;
/// How far ahead a connection may book the link, so that a late wake-up leaves no gap.
const QUEUE: Duration = Duration::from_millis(5);

/// What a [`Link`] is like. It has no slow start and loses no packets.
#[derive(Debug, Clone, Copy)]
pub struct LinkShape {
    /// The time there and back.
    pub round_trip: Duration,
    /// The delay before a new connection carries anything. TCP's is one round trip.
    pub set_up: Duration,
    /// The bandwidth towards the client, which all connections share.
    pub bits_per_second: u64,
}

impl LinkShape {
    /// A link with this round trip and this many Mbit/s.
    pub fn new(round_trip: Duration, megabits: u64) -> Self {
        Self {
            round_trip,
            set_up: round_trip,
            bits_per_second: megabits * 1_000_000,
        }
    }
}

/// A TCP proxy in front of one server. Dropping it closes its port.
pub struct Link {
    address: SocketAddr,
    wire: Arc<Wire>,
}

struct Wire {
    shape: LinkShape,
    free_at: Mutex<Instant>,
    bytes: AtomicU64,
    connections: AtomicU64,
    is_closed: AtomicBool,
}

impl Link {
    /// Listens on a free loopback port, and forwards to `server`.
    pub fn to(server: SocketAddr, shape: LinkShape) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let wire = Arc::new(Wire {
            shape,
            free_at: Mutex::new(Instant::now()),
            bytes: AtomicU64::new(0),
            connections: AtomicU64::new(0),
            is_closed: AtomicBool::new(false),
        });
        let link = Self {
            address: listener.local_addr().unwrap(),
            wire: wire.clone(),
        };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if wire.is_closed.load(Ordering::SeqCst) {
                    return;
                }
                let wire = wire.clone();
                thread::spawn(move || wire.connect(&client, server));
            }
        });
        link
    }

    /// Where clients connect.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The bytes sent towards clients so far, with those that a client hung up on.
    pub fn bytes(&self) -> u64 {
        self.wire.bytes.load(Ordering::SeqCst)
    }

    /// The connections made so far.
    pub fn connections(&self) -> u64 {
        self.wire.connections.load(Ordering::SeqCst)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.wire.is_closed.store(true, Ordering::SeqCst);
        // This wakes the thread that accepts.
        let _ = TcpStream::connect(self.address);
    }
}

impl Wire {
    fn connect(&self, client: &TcpStream, server: SocketAddr) {
        self.connections.fetch_add(1, Ordering::SeqCst);
        thread::sleep(self.shape.set_up);
        let Ok(server) = TcpStream::connect(server) else {
            return;
        };
        thread::scope(|scope| {
            scope.spawn(|| self.carry(client, &server, |_| Instant::now()));
            self.carry(&server, client, |count| self.book(count));
        });
    }

    /// Waits for a turn on the link, and gives the time at which these bytes will have left.
    fn book(&self, count: usize) -> Instant {
        self.bytes.fetch_add(count as u64, Ordering::SeqCst);
        let takes = Duration::from_secs_f64(count as f64 * 8.0 / self.shape.bits_per_second as f64);
        let start = {
            let mut free_at = self.free_at.lock().unwrap();
            let start = Instant::now().max(*free_at);
            *free_at = start + takes;
            start
        };
        sleep_until(start - QUEUE);
        start + takes
    }

    /// Copies one direction. Each packet, and the end, arrives half a round trip after it `leaves`.
    fn carry(&self, mut from: &TcpStream, mut to: &TcpStream, leaves: impl Fn(usize) -> Instant) {
        let one_way = self.shape.round_trip / 2;
        let (sender, in_flight) = mpsc::sync_channel::<(Instant, Vec<u8>)>(PACKETS_IN_FLIGHT);
        let _ = to.set_nodelay(true);
        thread::scope(|scope| {
            scope.spawn(move || {
                for (left, packet) in &in_flight {
                    sleep_until(left + one_way);
                    if packet.is_empty() {
                        let _ = to.shutdown(Shutdown::Write);
                    } else if to.write_all(&packet).is_err() {
                        // The sender goes on until the news reaches it.
                        return thread::sleep(one_way);
                    }
                }
            });
            let mut packet = [0; PACKET_BYTES];
            loop {
                let count = from.read(&mut packet).unwrap_or(0);
                if sender
                    .send((leaves(count), packet[..count].to_vec()))
                    .is_err()
                    || count == 0
                {
                    return drop(sender);
                }
            }
        });
    }
}

fn sleep_until(time: Instant) {
    thread::sleep(time.saturating_duration_since(Instant::now()));
}
