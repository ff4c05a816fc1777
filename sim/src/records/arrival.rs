//! Holds requests back until what they need has been loaded or unpacked, away from the frames.

use std::sync::Arc;

use speleo_engine::{Ledger, Record};

use super::Request;
use crate::errands::Errand;
use crate::pager::Pager;

#[derive(Default)]
pub(super) struct Arrival {
    /// How many of the first waiting requests need nothing more.
    ready: usize,
    /// How many after those the errands are for.
    sent_for: usize,
    errands: Vec<Errand>,
}

impl Arrival {
    /// How many of the first `waiting` a batch may take.
    pub fn count_ready<'a>(
        &mut self,
        waiting: impl ExactSizeIterator<Item = &'a Arc<Request>>,
        ledger: &Ledger,
        pager: &mut Pager,
    ) -> usize {
        if !pager.is_on {
            *self = Self { ready: waiting.len(), ..Self::default() };
            return self.ready;
        }
        if self.take_ended() {
            let next: Vec<_> = waiting.skip(self.ready).collect();
            self.sent_for = next.len();
            self.send_for(&next, ledger, pager);
            self.take_ended();
        }
        self.ready
    }

    /// That many of the first have ended.
    pub fn remove(&mut self, count: usize) {
        self.ready -= count;
    }

    fn take_ended(&mut self) -> bool {
        self.errands.retain(|errand| !errand.has_ended());
        if self.errands.is_empty() {
            self.ready += std::mem::take(&mut self.sent_for);
        }
        self.errands.is_empty()
    }

    fn send_for(&mut self, requests: &[&Arc<Request>], ledger: &Ledger, pager: &mut Pager) {
        if pager.serves(ledger.snapshot()) {
            let records = requests.iter().flat_map(|request| request.records().flatten());
            let (undos, others): (Vec<_>, Vec<_>) =
                records.partition(|own| matches!(own, Record::Undo));
            // Those that are ready may be undos too.
            let undone =
                ledger.reads_of_undos(if undos.is_empty() { 0 } else { self.ready + undos.len() });
            let reads = others.into_iter().flat_map(|record| ledger.reads(record)).chain(undone);
            self.errands.extend(pager.load(ledger.snapshot(), reads));
        }
        for &request in requests {
            if matches!(&**request, Request::Peer(delivery, _) if delivery.states().next().is_some())
            {
                let request = Arc::clone(request);
                let unpack = move || _ = request.unpack();
                self.errands.push(pager.errands.send(std::iter::once_with(unpack)));
            }
        }
    }
}
