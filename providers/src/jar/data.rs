//! Reads one entry's data, whole or in pieces, and checks it against the central directory.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use classvault::limits::jar::MAX_DEFLATE_RATIO;
use classvault::text::redacted;
use classvault::{Bytes, ContentStream, Error, ErrorKind, Result};
use flate2::{Decompress, FlushDecompress, Status};
use futures_util::{StreamExt, stream};
use libdeflater::{Crc, Decompressor};
use rawzip::CompressionMethod;

use super::central_directory::LOCAL_HEADER_BYTES;
use super::index::Record;
use crate::directory::PIECE_BYTES;
use crate::transport::{ReadAt, check_range};

/// Room for the usual extra fields, so that one read gets both header and data.
const USUAL_EXTRA_BYTES: u64 = 64;

thread_local! {
    static INFLATER: RefCell<Decompressor> = RefCell::new(Decompressor::new());
}

/// An entry of an archive.
pub(super) struct Data<'a> {
    pub file: &'a Arc<dyn ReadAt>,
    pub path: &'a str,
    pub record: &'a Record,
}

impl Data<'_> {
    /// Reads the entry, whose size the caller has limited.
    pub async fn whole(&self) -> Result<Bytes> {
        let record = self.record;
        let deflated = self.is_deflated()?;
        let guess = record.name_length() + USUAL_EXTRA_BYTES + record.compressed_size;
        let (fetched, range) = self.read_header(guess).await?;
        let within = |offset: u64| (offset - record.header_offset) as usize;
        let mut bytes = if within(range.end) <= fetched.len() {
            fetched.slice(within(range.start)..within(range.end))
        } else {
            self.file.read_at(range).await?
        };
        if deflated {
            let mut plain = vec![0; record.size as usize];
            let inflate =
                |inflater: &mut Decompressor| inflater.deflate_decompress(&bytes, &mut plain).ok();
            if INFLATER.with_borrow_mut(inflate) != Some(plain.len()) {
                return Err(self.damaged("cannot be decompressed"));
            }
            bytes = plain.into();
        }
        self.check_sums(bytes.len() as u64, libdeflater::crc32(&bytes))?;
        Ok(bytes)
    }

    /// Reads the entry in bounded memory.
    pub async fn pieces(&self) -> Result<ContentStream> {
        let pieces = Pieces {
            inflater: self.is_deflated()?.then(|| Decompress::new(false)),
            unread: self.range().await?,
            file: self.file.clone(),
            path: self.path.to_owned(),
            record: self.record.clone(),
            input: Bytes::new(),
            crc: Crc::new(),
            size: 0,
            ended: false,
        };
        let stream = stream::try_unfold(pieces, |mut pieces| async {
            Ok(pieces.next().await?.map(|piece| (piece, pieces)))
        });
        Ok(stream.boxed())
    }

    /// Where the data lies in the file, as it is stored.
    async fn range(&self) -> Result<Range<u64>> {
        Ok(self.read_header(0).await?.1)
    }

    /// Whether the data is compressed. Anything but DEFLATE is refused, as by the JDK.
    fn is_deflated(&self) -> Result<bool> {
        let Record {
            compressed_size,
            size,
            ..
        } = *self.record;
        match self.record.method {
            _ if self.record.encrypted => Err(self.damaged("is protected by a ZIP password")),
            CompressionMethod::STORE if size == compressed_size => Ok(false),
            CompressionMethod::DEFLATE if size / MAX_DEFLATE_RATIO <= compressed_size => Ok(true),
            CompressionMethod::STORE | CompressionMethod::DEFLATE => Err(self.damaged(
                format_args!("claims to hold {size} bytes in {compressed_size}"),
            )),
            other => Err(self.damaged(format_args!(
                "uses compression method {other}, which Java cannot read"
            ))),
        }
    }

    /// Reads the local header and up to `more` bytes after it, and works out the data's range.
    async fn read_header(&self, more: u64) -> Result<(Bytes, Range<u64>)> {
        let start = self.record.header_offset;
        let end = start.saturating_add(LOCAL_HEADER_BYTES);
        let ahead = more.min(self.file.size().saturating_sub(end));
        let fetched = self.file.read_at(start..end + ahead).await?;
        if !fetched.starts_with(b"PK\x03\x04") {
            return Err(self.damaged("is not where the list of entries says"));
        }
        let length_at = |at: usize| u64::from(u16::from_le_bytes([fetched[at], fetched[at + 1]]));
        let data = end + length_at(26) + length_at(28);
        let range = data..data + self.record.compressed_size;
        check_range(&**self.file, &range)?;
        Ok((fetched, range))
    }

    fn check_sums(&self, size: u64, crc: u32) -> Result<()> {
        if (size, crc) == (self.record.size, self.record.crc) {
            return Ok(());
        }
        Err(self.damaged("does not match its recorded size and CRC-32"))
    }

    fn damaged(&self, cause: impl Display) -> Error {
        let remedy = "download or build the JAR again";
        Error::new(ErrorKind::Damaged, self.path, cause, remedy)
            .within(redacted(self.file.location()))
    }
}

struct Pieces {
    file: Arc<dyn ReadAt>,
    path: String,
    record: Record,
    unread: Range<u64>,
    input: Bytes,
    inflater: Option<Decompress>,
    crc: Crc,
    size: u64,
    ended: bool,
}

impl Pieces {
    async fn next(&mut self) -> Result<Option<Bytes>> {
        if self.ended {
            return Ok(None);
        }
        if self.input.is_empty() {
            let end = self.unread.end.min(self.unread.start + PIECE_BYTES);
            self.input = self.file.read_at(self.unread.start..end).await?;
            self.unread.start = end;
        }
        let piece = self.decode();
        let data = Data {
            file: &self.file,
            path: &self.path,
            record: &self.record,
        };
        let piece = piece.ok_or_else(|| data.damaged("cannot be decompressed"))?;
        self.crc.update(&piece);
        self.size += piece.len() as u64;
        if self.ended || self.size > self.record.size {
            data.check_sums(self.size, self.crc.sum())?;
        }
        Ok(Some(piece))
    }

    /// Turns input into a piece, which may be empty. `None` means bad or missing data.
    fn decode(&mut self) -> Option<Bytes> {
        let Some(inflater) = &mut self.inflater else {
            self.ended = self.unread.is_empty();
            return Some(std::mem::take(&mut self.input));
        };
        let mut piece = Vec::with_capacity(PIECE_BYTES as usize);
        let before = inflater.total_in();
        let status = inflater.decompress_vec(&self.input, &mut piece, FlushDecompress::None);
        let used = (inflater.total_in() - before) as usize;
        self.input = self.input.slice(used..);
        self.ended = status.ok()? == Status::StreamEnd;
        (self.ended || used > 0 || !piece.is_empty()).then(|| piece.into())
    }
}
