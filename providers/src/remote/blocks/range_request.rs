//! One run of blocks on its way, and what happens when the server's bytes are not those signed.

use std::sync::Arc;

use classvault::limits::network::{BACKGROUND_BACK_OFF, MAX_STALE_REPLIES};
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Setting};
use tokio::time::{Instant, sleep};

use super::Downloads;
use super::plan::{RequestId, Step};
use crate::remote::failure::is_outage;
use crate::remote::transfer::Transfer;
use crate::transport::Validator;
use crate::vault::{Block, Checked, SignedHeader};

impl Downloads {
    pub(super) async fn run_request(self: Arc<Self>, id: RequestId, mut transfer: Transfer) {
        let began = Instant::now();
        let failure = self.read_run(id, &mut transfer).await.err();
        *self.latest.lock() = transfer.fork();
        self.update(|plan| {
            plan.has_ranges = transfer.has_ranges;
            if let Some((number, error)) = &failure {
                let is_outage = is_outage(error);
                plan.outage = is_outage.then(|| error.clone());
                // An outage fails the whole run. Damage fails one block, and the rest is asked anew.
                let failed = plan
                    .awaited(id)
                    .filter(|awaited| is_outage || awaited == number);
                for number in failed.collect::<Vec<_>>() {
                    plan.answer(number, &Err(error.clone()));
                }
                // A refusal or damage will not pass, so only a later success ends the back-off.
                if !plan.is_backing_off && (is_outage || error.kind() == ErrorKind::Replaced) {
                    self.spawn(self.clone().back_off());
                }
                plan.is_backing_off = true;
            }
            plan.end_request(id, began.elapsed());
        });
    }

    pub(super) async fn back_off(self: Arc<Self>) {
        sleep(BACKGROUND_BACK_OFF).await;
        self.update(|plan| plan.is_backing_off = false);
    }

    async fn read_run(
        self: &Arc<Self>,
        id: RequestId,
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
    /// release that has the same block elsewhere, or one origin may be ahead of the others.
    async fn search(&self, block: &Block, failed: &mut Transfer) -> Result<Checked> {
        let mut first_error = None;
        for server in failed.servers.each_alone() {
            let mut transfer = Transfer::new(&self.context, server);
            transfer.self_checking = true;
            match self.search_on(block, &transfer).await {
                Ok(checked) => return Ok(checked),
                // Only a server that has been heard can tell that the block is gone.
                Err(error) if error.kind() == ErrorKind::Unreachable => first_error = Some(error),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| self.replaced()))
    }

    /// Each request may reach another origin, and only a validator tells that two came from one.
    async fn search_on(&self, block: &Block, server: &Transfer) -> Result<Checked> {
        let (mut damage, mut is_always_listed) = (None, true);
        for _ in 0..MAX_STALE_REPLIES / 2 {
            let mut listing = server.fork();
            // This header is not verified, and need not be: it only says where to look.
            let served = self.served_header(&mut listing).await?;
            let served_blocks = served.as_ref().map_or(&[][..], |it| &it.header().blocks);
            self.plan.lock().relocate(self.blocks(), served_blocks);
            let is_same = |it: &&Block| (it.digest(), it.size()) == (block.digest(), block.size());
            let listed = served_blocks.iter().find(is_same);
            is_always_listed &= listed.is_some();
            // Twice, for a balancer that takes two origins in turn.
            for reload in [listed.is_none(), true] {
                let mut transfer = server.fork();
                transfer.reload = reload;
                transfer.aim(listed.unwrap_or(block).range());
                let mismatch = match self.read(&mut transfer, block).await? {
                    Ok(checked) if listed.is_some() => return Ok(checked),
                    Ok(checked) => {
                        self.plan.lock().relocate(self.blocks(), self.blocks());
                        return Ok(checked);
                    }
                    Err(mismatch) => mismatch,
                };
                let wrong_size = served.as_ref().zip(listing.size);
                let wrong_size = wrong_size.and_then(|(it, size)| it.check_size(size).err());
                let error = damage.insert(wrong_size.unwrap_or(mismatch));
                let is_named = |(it, _): &(Validator, _)| *it != Validator::default();
                if listed.is_some()
                    && transfer.version == listing.version
                    && listing.version.as_ref().is_some_and(is_named)
                {
                    return Err(error.clone());
                }
            }
        }
        Err(damage
            .filter(|_| is_always_listed)
            .unwrap_or_else(|| self.replaced()))
    }

    /// None if it is nothing that this reader knows.
    async fn served_header(&self, transfer: &mut Transfer) -> Result<Option<SignedHeader>> {
        transfer.aim(0..self.signed_header.bytes().len() as u64);
        let start = transfer.sniff().await?;
        match transfer.read_signed_header(start).await {
            Err(error) if error.kind() != ErrorKind::Unreachable => Ok(None),
            header => header.map(Some),
        }
    }

    fn replaced(&self) -> Error {
        Error::new(
            ErrorKind::Replaced,
            redacted(self.location()),
            "was replaced on the server, and a part of the running release is not in the cache",
            "start the application again; fetching first rules this out",
        )
        .with_setting(Setting::Fetch)
    }
}
