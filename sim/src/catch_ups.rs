//! Encodes what late peers need, away from the frames.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use speleo_jobs::panic_text;

use crate::errands::{Errand, Errands};
use crate::records::RecordLog;
use crate::{Applied, Budget, Outcome, Refusal, Ticket};

pub(crate) struct CatchUps {
    errands: Errands,
    /// Oldest first.
    open: Vec<(Ticket, Arc<CatchUp>, Option<Errand>)>,
}

struct CatchUp {
    log: RecordLog,
    since: u64,
    answer: OnceLock<Result<Applied, Refusal>>,
}

impl CatchUp {
    /// Only the first call does the work.
    fn answer(&self) -> &Result<Applied, Refusal> {
        let encode = AssertUnwindSafe(|| {
            let (sequence, records) = (self.log.ledger.sequence(), self.log.since(self.since)?);
            Ok(Applied::CatchUp { sequence, records: records.into() })
        });
        self.answer.get_or_init(|| {
            catch_unwind(encode)
                .unwrap_or_else(|panic| Err(Refusal::JobPanicked(panic_text(&*panic))))
        })
    }
}

impl CatchUps {
    pub fn new() -> Self {
        Self { errands: Errands::new("speleo-catch-up"), open: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.open.len()
    }

    /// A lockstep frame does the work itself, so that its events do not depend on the clock.
    pub fn push(&mut self, ticket: Ticket, log: &RecordLog, since: u64, budget: Budget) {
        let catch_up = Arc::new(CatchUp { log: log.clone(), since, answer: OnceLock::new() });
        let errand = (budget != Budget::Lockstep).then(|| {
            let shared = Arc::clone(&catch_up);
            self.errands.send(std::iter::once_with(move || _ = shared.answer()))
        });
        self.open.push((ticket, catch_up, errand));
    }

    /// Gives those that have ended their outcomes, and counts them.
    pub fn collect(&mut self, outcomes: &mut Vec<Outcome>) -> usize {
        let first = outcomes.len();
        self.open.retain(|(ticket, catch_up, errand)| {
            let has_ended = errand.as_ref().is_none_or(Errand::has_ended);
            outcomes.extend(
                has_ended.then(|| Outcome { ticket: *ticket, result: catch_up.answer().clone() }),
            );
            !has_ended
        });
        outcomes.len() - first
    }
}
