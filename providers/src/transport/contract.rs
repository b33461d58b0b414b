//! The rules that every [`Transport`] must keep, as a test.

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Url};
use futures_util::TryStreamExt;
use futures_util::future::try_join_all;

use super::{Part, Reply, Request, Transport};

/// Tests ranges, versions, absence and overlapping requests. Call it on a Tokio runtime.
///
/// `publish` must put the bytes at `url`, in place of what is there. Nothing may be at `absent`.
pub async fn check(
    transport: &dyn Transport,
    url: &Url,
    absent: &Url,
    mut publish: impl AsyncFnMut(&[u8]),
) -> Result<()> {
    let contract = Contract { transport, url };
    let [old, new] = [251, 241].map(|period| Vec::from_iter((0..period).cycle().take(300_000)));
    publish(&old).await;
    let (middle, size) = (70_001, old.len() as u64);
    let ranges = [
        (0, None),
        (0, Some(1)),
        (middle, Some(2 * middle)),
        (middle, None),
        (size - 1, Some(2 * size)),
        (size, None),
        (2 * size, None),
    ];
    try_join_all(ranges.map(|(start, end)| contract.gives(&old, start, end))).await?;

    let reply = transport.get(&Request::new(absent.clone())).await?;
    contract.ensure(
        matches!(reply, Reply::Absent(_)),
        "report a missing file as absent",
    )?;

    let mut again = Request::new(url.clone());
    again.cached = vec![contract.part(&again).await?.lasting_validator];
    publish(&new).await;
    contract.part(&again).await?;
    contract.gives(&new, middle, None).await?;
    publish(&[]).await;
    contract.gives(&[], 0, None).await
}

struct Contract<'a> {
    transport: &'a dyn Transport,
    url: &'a Url,
}

impl Contract<'_> {
    fn breach(&self, rule: &str) -> Error {
        let remedy = format_args!("make it {rule}");
        let cause = "its transport breaks the contract";
        Error::new(ErrorKind::Usage, redacted(self.url), cause, remedy)
    }

    fn ensure(&self, holds: bool, rule: &str) -> Result<()> {
        holds.then_some(()).ok_or_else(|| self.breach(rule))
    }

    async fn part(&self, request: &Request) -> Result<Part> {
        match self.transport.get(request).await? {
            Reply::Content(part) => Ok(part),
            _ => Err(self.breach("send a file that is there and is not the cached version")),
        }
    }

    async fn gives(&self, file: &[u8], start: u64, end: Option<u64>) -> Result<()> {
        let mut request = Request::new(self.url.clone());
        (request.start, request.end) = (start, end);
        let (part, size) = (self.part(&request).await?, file.len() as u64);
        let range = part.range.unwrap_or(0..size);
        let bytes = part.bytes.try_collect::<Vec<_>>().await?.concat();
        if start >= size && range.is_empty() {
            return self.ensure(bytes.is_empty(), "send nothing past the end");
        }
        self.ensure(
            part.size.is_none_or(|it| it == size),
            "give the whole file's size",
        )?;
        self.ensure(
            start >= size || range.contains(&start),
            "send the first byte asked for",
        )?;
        let expected = file.get(range.start as usize..range.end as usize);
        self.ensure(
            expected == Some(&bytes),
            "send exactly the range that it announces",
        )
    }
}
