//! One run of blocks on its way, and what happens when the server's bytes are not those signed.

use std::ops::Range;
use std::sync::Arc;

use classvault::limits::network::{BACKGROUND_REST, MAX_RESTARTS};
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result};
use tokio::time::{Instant, sleep};

use super::Downloads;
use super::plan::{LaneId, Step};
use crate::remote::transfer::{Transfer, restarting};
use crate::vault::{Block, Checked};

impl Downloads {
    pub(super) async fn run_lane(self: Arc<Self>, id: LaneId, mut transfer: Transfer) {
        let began = Instant::now();
        let failure = self.read_run(id, &mut transfer).await.err();
        *self.latest.lock() = transfer.fork();
        self.update(|plan| {
            plan.has_ranges = transfer.has_ranges;
            if let Some((number, error)) = &failure {
                let is_outage = error.kind() == ErrorKind::Unreachable;
                // An outage fails the whole run. Damage fails one block, and the rest is asked anew.
                let failed = plan
                    .awaited(id)
                    .filter(|awaited| is_outage || awaited == number);
                for number in failed.collect::<Vec<_>>() {
                    plan.answer(number, &Err(error.clone()));
                }
                // A refusal or damage will not pass, so only a later success ends that rest.
                if !plan.is_resting && (is_outage || error.kind() == ErrorKind::Replaced) {
                    self.spawn(self.clone().rest());
                }
                plan.is_resting = true;
            }
            plan.end_lane(id, began.elapsed());
        });
    }

    pub(super) async fn rest(self: Arc<Self>) {
        sleep(BACKGROUND_REST).await;
        self.update(|plan| plan.is_resting = false);
    }

    async fn read_run(
        self: &Arc<Self>,
        id: LaneId,
        transfer: &mut Transfer,
    ) -> Result<(), (usize, Error)> {
        loop {
            let step = self
                .wait_for(|plan| Some(plan.step(id)).filter(|step| !matches!(step, Step::Yield)));
            let Step::Read((number, range), until) = step.await else {
                return Ok(());
            };
            let (block, failed) = (&self.blocks()[number], |error| (number, error));
            if !range.is_empty() {
                transfer.aim(range.start..until);
                if !transfer.is_connected() {
                    transfer.connect().await.map_err(failed)?;
                    self.plan.lock().flowing(id);
                }
                if let Ok(checked) = self.read(transfer, block).await.map_err(failed)? {
                    self.arrived(id, number, checked);
                    continue;
                }
            }
            self.arrived(
                id,
                number,
                self.search(block, transfer).await.map_err(failed)?,
            );
            // The rest of the run is planned again, where the blocks are now.
            return Ok(());
        }
    }

    /// The outer error is the network's, and the inner one the digest's.
    async fn read(&self, transfer: &mut Transfer, block: &Block) -> Result<Result<Checked>> {
        let mut bytes = Vec::with_capacity(block.size() as usize);
        transfer.fill(&mut bytes, block.size() as usize).await?;
        Ok(block.check(bytes.into(), self.location()))
    }

    /// Looks for a block that was not where it should be. The vault may have been replaced by a
    /// release that has the same block elsewhere, or one server may be behind the others.
    async fn search(&self, block: &Block, lane: &Transfer) -> Result<Checked> {
        let mut first_error = None;
        for server in lane.servers.each_alone() {
            let transfer = Transfer::on(&self.context, server);
            match self.search_on(block, &transfer).await {
                Ok(checked) => return Ok(checked),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| self.replaced()))
    }

    async fn search_on(&self, block: &Block, server: &Transfer) -> Result<Checked> {
        let mut tried: Option<(Range<u64>, Error)> = None;
        for _ in 0..=MAX_RESTARTS {
            let (served, size) = restarting(|| async {
                let mut transfer = server.fork();
                transfer.aim(0..self.signed_header.bytes().len() as u64);
                let start = transfer.sniff().await?;
                Ok((transfer.read_signed_header(start).await?, transfer.size))
            })
            .await?;
            // This signed header is not verified, and need not be: it only says where to look.
            let range = {
                let mut plan = self.plan.lock();
                plan.relocate(self.blocks(), &served.header().blocks);
                plan.range(block.number()).clone()
            };
            if range.is_empty() {
                break;
            }
            if let Some((_, mismatch)) = tried.take().filter(|(before, _)| *before == range) {
                size.map_or(Ok(()), |size| served.check_size(size))?;
                return Err(mismatch);
            }
            let mut transfer = server.fork();
            transfer.self_checking = true;
            transfer.aim(range.clone());
            match self.read(&mut transfer, block).await? {
                Ok(checked) => return Ok(checked),
                Err(mismatch) => tried = Some((range, mismatch)),
            }
        }
        Err(self.replaced())
    }

    fn replaced(&self) -> Error {
        Error::new(
            ErrorKind::Replaced,
            redacted(self.location()),
            "was replaced on the server, and a part of the running release is not in the cache",
            "start the application again; --fetch first rules this out",
        )
    }
}
