//! The order in which a watch tries its verified releases. Each goes alone, suppliers first, and is
//! joined only by those that it turns out to need. So one that fails takes no other with it.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use classvault::{ErrorKind, Url};

use crate::host::change::Change;
use crate::host::error::Refusal;
use crate::host::{PluginError, update_rules};

#[derive(Default)]
pub(super) struct Queue {
    /// Newest first.
    entries: Vec<Queued>,
}

struct Queued {
    change: Change,
    is_first_load: bool,
    is_starting: bool,
    /// Whether it has been tried since the other plugins last changed.
    is_tried: bool,
    /// Why it does not fit them, until that is reported.
    unfit: Option<PluginError>,
}

/// What came of trying some releases together.
pub(super) enum Verdict {
    Serving(Vec<Change>),
    /// This one has left the queue.
    Refused(Change, PluginError),
    /// Try these together.
    Retry(Vec<Change>),
    Waiting,
}

impl Queued {
    fn is_in(&self, group: &[Change]) -> bool {
        let mut plugins = group.iter().map(|it| &it.plugin);
        plugins.any(|it| Arc::ptr_eq(it, &self.change.plugin))
    }

    fn is_ready(&self) -> bool {
        !self.is_starting && !self.is_tried
    }
}

impl Queue {
    pub fn add(&mut self, change: Change, is_first_load: bool) {
        self.withdraw(|location| location == change.plugin.location());
        self.entries.push(Queued {
            change,
            is_first_load,
            is_starting: false,
            is_tried: false,
            unfit: None,
        });
        self.entries
            .sort_by_key(|it| Reverse(update_rules::age(&it.change.plugin)));
        self.reconsider();
    }

    /// Forgets the releases from some locations, unless they are starting.
    pub fn withdraw(&mut self, is_gone: impl Fn(&Url) -> bool) {
        self.entries
            .retain(|it| it.is_starting || !is_gone(it.change.plugin.location()));
    }

    pub fn is_starting(&self) -> bool {
        self.entries.iter().any(|it| it.is_starting)
    }

    /// The next release to try, which counts as starting until [`finish`](Self::finish).
    pub fn start_next(&mut self) -> Option<Vec<Change>> {
        let is_eligible = |it: &&Queued| it.is_ready() && !self.is_held(it);
        let eligible = Vec::from_iter(self.entries.iter().filter(is_eligible));
        let is_free = |it: &&&Queued| {
            !eligible
                .iter()
                .any(|other| supplies(&other.change, &it.change))
        };
        let next = eligible.iter().find(is_free).or(eligible.first())?;
        let group = vec![next.change.clone()];
        self.mark(&group, |it| (it.is_starting, it.is_tried) = (true, true));
        Some(group)
    }

    /// Whether it must await a newer release of itself, or the first start of a supplier.
    fn is_held(&self, entry: &Queued) -> bool {
        let earlier = self
            .entries
            .iter()
            .take_while(|it| !std::ptr::eq(*it, entry));
        let is_earlier = |other: &Queued| earlier.clone().any(|it| std::ptr::eq(it, other));
        let is_better = |it: &Queued| match self.rank(&it.change).cmp(&self.rank(&entry.change)) {
            Ordering::Equal => it.is_ready() && is_earlier(it),
            order => order.is_gt() && (it.is_ready() || it.is_starting),
        };
        let mut own = self
            .entries
            .iter()
            .filter(|it| it.change.subject() == entry.change.subject());
        let mut first_starts = self
            .entries
            .iter()
            .filter(|it| it.is_starting && it.is_first_load);
        own.any(is_better) || first_starts.any(|it| supplies(&it.change, &entry.change))
    }

    fn rank(&self, change: &Change) -> impl Ord + use<> {
        let all = self.entries.iter().map(|it| &*it.change.plugin);
        update_rules::rank(&change.plugin, all)
    }

    pub fn finish(&mut self, mut group: Vec<Change>, outcome: Result<(), Refusal>) -> Verdict {
        let Err(refusal) = outcome else {
            let is_outdated = |entry: &Queued| {
                let own = group
                    .iter()
                    .find(|it| it.subject() == entry.change.subject());
                own.is_some_and(|own| {
                    let [queued, serving] = [&entry.change.plugin, &own.plugin];
                    // Where nothing tells two releases apart, a file's later content still counts.
                    match self.rank(&entry.change).cmp(&self.rank(own)) {
                        Ordering::Equal => queued.location() != serving.location(),
                        order => order.is_lt(),
                    }
                })
            };
            let outdated = self.entries.iter().filter(|it| is_outdated(it));
            let outdated = Vec::from_iter(outdated.map(|it| it.change.clone()));
            self.entries
                .retain(|it| !it.is_in(&group) && !it.is_in(&outdated));
            self.reconsider();
            return Verdict::Serving(group);
        };
        let is_unfit = matches!(refusal.error.error().kind(), ErrorKind::Linkage(_));
        if let Some(partner) = self.partner(&group, &refusal.failed, is_unfit) {
            group.push(partner);
            self.mark(&group, |it| it.is_starting = true);
            return Verdict::Retry(group);
        }
        self.mark(&group, |it| it.is_starting = false);
        if is_unfit {
            self.mark(&group[..1], |it| it.unfit = Some(refusal.error.clone()));
            return Verdict::Waiting;
        }
        self.mark(&group, |it| it.is_tried = false);
        let position = |name: &str| group.iter().position(|it| it.subject() == name);
        let blamed = position(&refusal.failed).or(position(&refusal.subject));
        let blamed = group.remove(blamed.unwrap_or_default());
        self.entries
            .retain(|it| !it.is_in(std::slice::from_ref(&blamed)));
        Verdict::Refused(blamed, refusal.error)
    }

    /// A release that may mend the plugin that failed: its update, or if it is unfit, a supplier's.
    fn partner(&self, group: &[Change], failed: &str, is_unfit: bool) -> Option<Change> {
        let member = |name: &str| group.iter().find(|it| it.subject() == name);
        let waiting = self.entries.iter().filter(|it| !it.is_starting);
        let mut others = waiting
            .map(|it| &it.change)
            .filter(|it| member(it.subject()).is_none());
        let found = others.find(|other| match member(failed) {
            Some(failed) => is_unfit && supplies(other, failed),
            None => other.subject() == failed,
        });
        found.cloned()
    }

    /// Takes a refusal to report, of a release that no supplier that is starting may yet mend.
    pub fn next_unfit(&mut self) -> Option<(Change, PluginError)> {
        let starting = self.entries.iter().filter(|it| it.is_starting);
        let starting = Vec::from_iter(starting.map(|it| it.change.clone()));
        let is_settled = |entry: &&mut Queued| {
            !entry.is_starting && !starting.iter().any(|it| supplies(it, &entry.change))
        };
        let mut settled = self.entries.iter_mut().filter(is_settled);
        settled.find_map(|it| it.unfit.take().map(|error| (it.change.clone(), error)))
    }

    fn reconsider(&mut self) {
        for entry in &mut self.entries {
            (entry.is_tried, entry.unfit) = (false, None);
        }
    }

    fn mark(&mut self, group: &[Change], change: impl FnMut(&mut Queued)) {
        self.entries
            .iter_mut()
            .filter(|it| it.is_in(group))
            .for_each(change);
    }
}

fn supplies(supplier: &Change, importer: &Change) -> bool {
    supplier.subject() != importer.subject()
        && importer
            .plugin
            .packages
            .imports_from(&supplier.plugin.packages)
}

#[cfg(test)]
mod tests;
