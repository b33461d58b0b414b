//! A static HTTP/1.1 server whose replies a test can bend, cut and stall.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use classvault::{Bytes, Url};

#[derive(Debug, Clone)]
pub struct Request {
    /// How many came before it since the log was last taken.
    pub number: usize,
    pub target: String,
    headers: HashMap<String, String>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// The first byte that it asks for, and the last if it says.
    pub fn range(&self) -> Option<(usize, Option<usize>)> {
        let (first, last) = self
            .header("range")?
            .strip_prefix("bytes=")?
            .split_once('-')?;
        Some((first.parse().unwrap(), last.parse().ok()))
    }
}

#[derive(Clone, Copy)]
pub enum Fault {
    /// Closes the connection without a word.
    Drop,
    /// Never answers.
    Hang,
    /// Answers after this long.
    Delay(Duration),
    CutAfter(usize),
    StallAfter(usize),
    /// Sends a byte every 10 ms.
    Trickle,
    /// Announces no length, and closes the connection after this many bytes.
    Unframed(usize),
    /// Joins the connection to this address, as a proxy does for `CONNECT`.
    #[cfg(feature = "test-servers")]
    Tunnel(SocketAddr),
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Bytes,
    pub fault: Option<Fault>,
    /// The whole file.
    pub file: Bytes,
}

impl Reply {
    /// Makes it a bare status.
    pub fn fail(&mut self, status: u16) {
        (self.status, self.headers, self.body) = (status, Vec::new(), Bytes::new());
    }

    /// An outage that no client retries at once, which keeps a test quick.
    pub fn busy(&mut self) {
        self.fail(503);
        self.headers.push(("retry-after", "3600".into()));
    }

    pub fn redirect(&mut self, target: &str) {
        self.fail(302);
        self.headers.push(("location", target.into()));
    }

    pub fn remove(&mut self, header: &str) {
        self.headers.retain(|(name, _)| *name != header);
    }

    /// Makes it the reply of a server that knows no ranges.
    pub fn ignore_range(&mut self) {
        if self.status == 206 {
            self.remove("content-range");
            (self.status, self.body) = (200, self.file.clone());
        }
    }
}

type Script = Box<dyn FnMut(&Request, &mut Reply) + Send>;

#[derive(Default)]
struct Site {
    /// Each path's bytes and entity tag.
    files: HashMap<String, (Bytes, String)>,
    script: Option<Script>,
    log: Vec<Request>,
    connections: usize,
}

pub struct Server {
    pub address: SocketAddr,
    site: Arc<Mutex<Site>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            site: Arc::default(),
        };
        let site = Arc::downgrade(&server.site);
        // The port stays taken until the process ends, so that no straggler meets another test.
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let site = site.clone();
                thread::spawn(move || {
                    with(&site, |site| site.connections += 1);
                    let _ = converse(&connection, &site);
                    with(&site, |site| site.connections -= 1);
                });
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> Url {
        Url::parse(&format!("http://{}/{path}", self.address)).unwrap()
    }

    pub fn put(&self, path: &str, bytes: impl Into<Bytes>) -> Url {
        let file = (bytes.into(), format!("\"{}\"", fastrand::u64(..)));
        self.site
            .lock()
            .unwrap()
            .files
            .insert(format!("/{path}"), file);
        self.url(path)
    }

    /// Lets `script` change each reply from now on, and starts a new log.
    pub fn script(&self, script: impl FnMut(&Request, &mut Reply) + Send + 'static) {
        let mut site = self.site.lock().unwrap();
        site.script = Some(Box::new(script));
        site.log.clear();
    }

    pub fn always(&self, fault: Fault) {
        self.script(move |_, reply| reply.fault = Some(fault));
    }

    pub fn behave(&self) {
        self.script(|_, _| ());
    }

    /// The requests since the last call.
    pub fn take_log(&self) -> Vec<Request> {
        std::mem::take(&mut self.site.lock().unwrap().log)
    }

    pub fn open_connections(&self) -> usize {
        self.site.lock().unwrap().connections
    }
}

fn with<T>(site: &Weak<Mutex<Site>>, act: impl FnOnce(&mut Site) -> T) -> Option<T> {
    Some(act(&mut site.upgrade()?.lock().unwrap()))
}

fn converse(mut connection: &TcpStream, site: &Weak<Mutex<Site>>) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut input = BufReader::new(connection);
    while let Some(request) = read_request(&mut input)
        && let Some(reply) = with(site, |site| site.answer(request))
    {
        let mut head = format!("HTTP/1.1 {} Scripted\r\n", reply.status);
        for (name, value) in &reply.headers {
            head += &format!("{name}: {value}\r\n");
        }
        if !matches!(reply.fault, Some(Fault::Unframed(_))) {
            head += &format!("content-length: {}\r\n", reply.body.len());
        }
        head += "\r\n";
        let mut send = |count: usize| {
            connection.write_all(head.as_bytes())?;
            connection.write_all(&reply.body[..count.min(reply.body.len())])
        };
        let mut wait_for_the_client_to_leave = || io::copy(&mut input, &mut io::sink()).map(drop);
        match reply.fault {
            None => send(usize::MAX)?,
            Some(Fault::Delay(time)) => {
                thread::sleep(time);
                send(usize::MAX)?;
            }
            Some(Fault::Drop) => return Ok(()),
            Some(Fault::Hang) => return wait_for_the_client_to_leave(),
            Some(Fault::CutAfter(count) | Fault::Unframed(count)) => return send(count),
            Some(Fault::StallAfter(count)) => {
                return send(count).and_then(|()| wait_for_the_client_to_leave());
            }
            Some(Fault::Trickle) => {
                send(0)?;
                for byte in reply.body {
                    connection.write_all(&[byte])?;
                    thread::sleep(Duration::from_millis(10));
                }
            }
            #[cfg(feature = "test-servers")]
            Some(Fault::Tunnel(address)) => {
                send(0)?;
                let (mut server, mut client) =
                    (TcpStream::connect(address)?, connection.try_clone()?);
                let mut replies = server.try_clone()?;
                thread::spawn(move || io::copy(&mut replies, &mut client));
                return io::copy(&mut input, &mut server).map(drop);
            }
        }
    }
    Ok(())
}

fn read_request(input: &mut impl BufRead) -> Option<Request> {
    let mut lines = input
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let target = lines.next()?.split(' ').nth(1)?.to_owned();
    let headers = lines.filter_map(|line| {
        let (name, value) = line.split_once(": ")?;
        Some((name.to_ascii_lowercase(), value.to_owned()))
    });
    Some(Request {
        number: 0,
        target,
        headers: headers.collect(),
    })
}

impl Site {
    fn answer(&mut self, mut request: Request) -> Reply {
        request.number = self.log.len();
        let mut reply = self.serve(&request);
        if let Some(script) = &mut self.script {
            script(&request, &mut reply);
        }
        self.log.push(request);
        reply
    }

    fn serve(&self, request: &Request) -> Reply {
        // A proxy is asked for a whole URL.
        let url = Url::parse("http://host/")
            .unwrap()
            .join(&request.target)
            .unwrap();
        let found = self.files.get(url.path());
        let (file, tag) = found.cloned().unwrap_or_default();
        let mut reply = Reply::of(request, file, &tag);
        if found.is_none() {
            reply.fail(404);
        }
        reply
    }
}

impl Reply {
    /// What a server with this file answers.
    pub fn of(request: &Request, file: Bytes, tag: &str) -> Self {
        let mut reply = Self {
            status: 200,
            headers: vec![("etag", tag.into())],
            body: file.clone(),
            fault: None,
            file,
        };
        let size = reply.file.len();
        match request.range() {
            _ if request
                .header("if-none-match")
                .is_some_and(|it| it.contains(tag)) =>
            {
                reply.fail(304)
            }
            Some((first, _)) if first >= size => reply.fail(416),
            Some((first, last)) => {
                let last = last.unwrap_or(size).min(size - 1);
                reply
                    .headers
                    .push(("content-range", format!("bytes {first}-{last}/{size}")));
                (reply.status, reply.body) = (206, reply.file.slice(first..=last));
            }
            None => {}
        }
        reply
    }
}
