use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use speleo_engine::spec::Spec;
use speleo_engine::{
    Brush, Edit, Editor, InputError, Ledger, MAX_PREDICTIONS, PathQuery, Predictor, PropId, Record,
};
use speleo_formats::save::{Allowance, Assembler, decode_state};

use crate::command::Command;
use crate::records::Request;
use crate::saver::SaveQueue;
use crate::{
    MAX_QUEUED_CATCH_UPS, MAX_QUEUED_RECORDS, MAX_QUEUED_SEARCHES, MAX_VIEWERS, Refusal, Ticket,
    View, Viewer,
};

/// Commands and queries for one world, from any thread, during a frame too. Cheap to clone.
///
/// A command is refused at once if it is sure to fail. The others wait for the next barrier, and
/// may still be refused by their [`Outcome`](crate::Outcome), since earlier ones come first.
#[derive(Clone)]
pub struct Handle(Arc<Mailbox>);

struct Mailbox {
    queue: Mutex<Queue>,
    view: Mutex<View>,
    assembler: Mutex<Assembler>,
    save: Option<Arc<SaveQueue>>,
    /// The ticket of the last command that added a viewer, or moved one far.
    last_jump: AtomicU64,
}

#[derive(Default)]
struct Queue {
    commands: Vec<(Ticket, Command)>,
    tickets: u64,
    /// The viewers that there will be once the commands are applied.
    viewers: BTreeMap<u64, Viewer>,
    /// The requests that have no outcome yet, and the highest sequence number that they can reach.
    in_flight: usize,
    promised: u64,
    /// The latest state that those requests start over from. Later records follow it.
    new_start: Option<Ledger>,
    /// The searches, and the requests for records, that have no outcome yet.
    searches: usize,
    catch_ups: usize,
    is_closed: bool,
}

/// How many commands of each limited kind have got their outcomes.
#[derive(Default, PartialEq)]
pub(crate) struct Ended {
    pub requests: usize,
    pub searches: usize,
    pub catch_ups: usize,
}

/// No lock here is held across code that can leave its value half-written.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Handle {
    pub(crate) fn new(view: View, save: Option<Arc<SaveQueue>>) -> Self {
        let (queue, assembler, last_jump) = Default::default();
        Self(Arc::new(Mailbox { queue, view: Mutex::new(view), assembler, save, last_jump }))
    }

    /// The world as the last barrier left it.
    pub fn view(&self) -> View {
        let mut view = lock(&self.0.view).clone();
        // Or a body that has just jumped would be told that ground out of sight is ready.
        view.are_proofs_current &= self.0.last_jump.load(Ordering::Relaxed) <= view.last_ticket;
        view
    }

    /// Adds or moves the viewer with an id of the host's choice.
    pub fn set_viewer(&self, id: u64, viewer: Viewer) -> Result<Ticket, Refusal> {
        viewer.check()?;
        let mut queue = lock(&self.0.queue);
        if queue.viewers.len() == MAX_VIEWERS && !queue.viewers.contains_key(&id) {
            return Err(Refusal::TooManyViewers);
        }
        let ticket = queue.push(Command::Viewer(id, Some(viewer)))?;
        if queue.viewers.insert(id, viewer).is_none_or(|before| viewer.has_jumped_from(&before)) {
            self.0.last_jump.store(ticket.0, Ordering::Relaxed);
        }
        Ok(ticket)
    }

    /// Releases what only this viewer wanted.
    pub fn drop_viewer(&self, id: u64) -> Result<Ticket, Refusal> {
        let mut queue = lock(&self.0.queue);
        queue.viewers.remove(&id).ok_or(Refusal::NoSuchViewer(id))?;
        queue.push(Command::Viewer(id, None))
    }

    /// Forgets where the viewers have been. Once idle, the world then holds exactly what a new
    /// one with the same viewers would.
    pub fn drop_hysteresis(&self) -> Result<Ticket, Refusal> {
        lock(&self.0.queue).push(Command::DropHysteresis)
    }

    /// Chooses the viewer that the density volume follows. With `None`, or while there is no such
    /// viewer, it is the one with the lowest id that is not collision-only.
    pub fn set_volume_viewer(&self, id: Option<u64>) -> Result<Ticket, Refusal> {
        let mut queue = lock(&self.0.queue);
        id.filter(|id| !queue.viewers.contains_key(id))
            .map_or(Ok(()), |id| Err(Refusal::NoSuchViewer(id)))?;
        queue.push(Command::VolumeViewer(id))
    }

    /// Searches for paths in the frames' jobs, and answers with [`Applied::Paths`](crate::Applied::Paths).
    /// The search reads the world as it is when its turn comes, and begins again after a reconfigure.
    pub fn find_paths(&self, query: PathQuery) -> Result<Ticket, Refusal> {
        query.check(self.view().snapshot())?;
        let mut queue = lock(&self.0.queue);
        if queue.searches == MAX_QUEUED_SEARCHES {
            return Err(Refusal::TooManySearches);
        }
        queue.push(Command::Search(query)).inspect(|_| queue.searches += 1)
    }

    /// [`View::records`] for a peer that may be far behind, encoded on another thread. It answers with
    /// [`Applied::CatchUp`](crate::Applied::CatchUp), for the world as the next frame finds it.
    pub fn request_records(&self, since: u64) -> Result<Ticket, Refusal> {
        self.view().log.check_since(since)?;
        let mut queue = lock(&self.0.queue);
        if queue.catch_ups == MAX_QUEUED_CATCH_UPS {
            return Err(Refusal::TooManyCatchUps);
        }
        queue.push(Command::CatchUp(since)).inspect(|_| queue.catch_ups += 1)
    }

    /// Changes the rock, whether or not the place is loaded.
    pub fn edit(&self, edit: Edit) -> Result<Ticket, Refusal> {
        let edit = edit.rounded()?;
        edit.check_new(self.view().snapshot().scale())?;
        self.record(Record::Edit(edit), None)
    }

    /// Makes up to [`MAX_GROUP_EDITS`](crate::MAX_GROUP_EDITS) edits in order, as one record that one
    /// undo takes back. If any is refused, none is made.
    pub fn group(&self, edits: Vec<Edit>) -> Result<Ticket, Refusal> {
        let group = Record::Group(edits).rounded()?;
        Edit::check_new_group(group.edits(), self.view().snapshot().scale())?;
        self.record(group, None)
    }

    /// Shows an edit in meshes and queries, on top of the records, until it is retired. It is no
    /// record: saves, peers, budgets and the hash never see it, and no rock falls. Its number is its
    /// [ticket's](Ticket::number).
    pub fn predict(&self, edit: Edit) -> Result<Ticket, Refusal> {
        self.predict_group(vec![edit])
    }

    /// The same for a [group](Self::group).
    pub fn predict_group(&self, edits: Vec<Edit>) -> Result<Ticket, Refusal> {
        let group = Record::Group(edits).rounded()?;
        let (mut queue, view) = (lock(&self.0.queue), self.view());
        Edit::check_new_group(group.edits(), view.snapshot().scale())?;
        if queue.in_flight == 0 {
            predictor(&view).begin(&view.log.ledger, 0, group.edits())?;
        }
        let promised = queue.promised(&view);
        queue.request(Request::Predict(group), None, promised)
    }

    /// Takes back predictions by their numbers: all of them, or none if one is not there.
    pub fn retire(&self, predictions: &[u64]) -> Result<Ticket, Refusal> {
        let (mut queue, view) = (lock(&self.0.queue), self.view());
        queue.check_retired(&view, predictions)?;
        let promised = queue.promised(&view);
        queue.request(Request::Retire(predictions.to_vec()), None, promised)
    }

    /// Keeps later edits and falling rock out of a brush of any size, under a new id of the host's
    /// choice. An undo still takes back an earlier edit there.
    pub fn protect(&self, id: u64, brush: Brush) -> Result<Ticket, Refusal> {
        self.record(Record::Protect(id, brush).rounded()?, None)
    }

    /// Ends a [protection](Self::protect).
    pub fn unprotect(&self, id: u64) -> Result<Ticket, Refusal> {
        self.record(Record::Unprotect(id), None)
    }

    /// Takes back the latest edit or group exactly: its rock, its props and its charge on the budgets.
    pub fn undo(&self) -> Result<Ticket, Refusal> {
        self.record(Record::Undo, None)
    }

    /// Removes a prop for good. It must be among those handed out.
    pub fn harvest(&self, id: PropId) -> Result<Ticket, Refusal> {
        self.record(Record::Harvest(id), Some(id))
    }

    /// The same for any id that has not been harvested, as a server with no props of its own needs.
    pub fn harvest_unseen(&self, id: PropId) -> Result<Ticket, Refusal> {
        self.record(Record::Harvest(id), None)
    }

    /// Changes the spec and keeps the edits.
    pub fn reconfigure(&self, spec: Spec) -> Result<Ticket, Refusal> {
        self.record(Record::Reconfigure(spec), None)
    }

    /// Applies the next of a host's [records](View::records), in order: all of them or none.
    /// Repeats are ignored. A whole state among them is unpacked on another thread.
    ///
    /// A world with records of its own refuses every call, an empty one too, unless the call shows
    /// that the host has those records. [`start_over`](Self::start_over) drops them.
    pub fn apply(&self, records: &[impl AsRef<[u8]>]) -> Result<Ticket, Refusal> {
        self.apply_and_retire(records, &[])
    }

    /// [`apply`](Self::apply) and [`retire`](Self::retire) in one frame or, if either is refused,
    /// neither. So a hole stays open while its record takes over from its prediction.
    pub fn apply_and_retire(
        &self,
        records: &[impl AsRef<[u8]>],
        predictions: &[u64],
    ) -> Result<Ticket, Refusal> {
        let mut committed = lock(&self.0.assembler);
        let mut assembler = committed.clone();
        let new_start = lock(&self.0.queue).new_start.clone();
        let ledger = new_start.unwrap_or_else(|| self.view().log.ledger);
        let delivery = assembler.receive::<Refusal>(records, &ledger)?;

        let (mut queue, view) = (lock(&self.0.queue), self.view());
        let (mut promised, is_view_current) = (queue.promised(&view), queue.in_flight == 0);
        for message in &delivery.messages {
            if is_view_current && promised == view.sequence() {
                view.log.is_next(message)?;
            }
            message.check_gap(promised)?;
            promised = promised.max(message.sequence);
        }
        if is_view_current {
            view.log.admit(&delivery)?;
        }
        queue.check_retired(&view, predictions)?;
        let ticket =
            queue.request(Request::Peer(delivery, predictions.to_vec()), None, promised)?;
        *committed = assembler;
        Ok(ticket)
    }

    /// Replaces the world, and its save, with a host's [state](View::to_bytes). The world's own
    /// records are dropped for good, and it can then apply the host's. It decodes the state on the
    /// calling thread.
    pub fn start_over(&self, state: &[u8]) -> Result<Ticket, Refusal> {
        let state = decode_state(state, &mut Allowance::for_delivery());
        let state = state.map_err(Refusal::UnreadableState)?;
        let (mut assembler, mut queue) = (lock(&self.0.assembler), lock(&self.0.queue));
        let ledger = state.ledger.clone();
        let ticket = queue.request(Request::StartOver(state.into()), None, ledger.sequence())?;
        (*assembler, queue.new_start) = (Assembler::default(), Some(ledger));
        Ok(ticket)
    }

    /// Waits until every record that has been published is on the disk, and returns the sequence
    /// number of the last. Without it, that happens about a second after each.
    pub fn flush(&self) -> Result<u64, Refusal> {
        Ok(self.0.save.as_ref().ok_or(Refusal::NoSave)?.flush()?)
    }

    /// The sequence number up to which the world is on the disk, or why the last write failed. It
    /// does not wait.
    pub fn flushed(&self) -> Result<u64, Refusal> {
        Ok(self.0.save.as_ref().ok_or(Refusal::NoSave)?.status()?)
    }

    fn record(&self, record: Record, held: Option<PropId>) -> Result<Ticket, Refusal> {
        let (mut queue, view) = (lock(&self.0.queue), self.view());
        if queue.in_flight == 0 {
            Editor::new(view.log.ledger.clone()).begin(&record)?;
        }
        let promised = queue.promised(&view) + 1;
        queue.request(Request::Own(record), held, promised)
    }

    /// Swaps the queue with an empty vector, so that neither side allocates again.
    pub(crate) fn take_commands(&self, empty: &mut Vec<(Ticket, Command)>) {
        std::mem::swap(&mut lock(&self.0.queue).commands, empty);
    }

    pub(crate) fn has_commands(&self) -> bool {
        !lock(&self.0.queue).commands.is_empty()
    }

    pub(crate) fn publish(&self, view: &View, ended: Ended) {
        // The old view is freed after the lock is released.
        let _old = std::mem::replace(&mut *lock(&self.0.view), view.clone());
        if ended != Ended::default() {
            let mut queue = lock(&self.0.queue);
            queue.in_flight -= ended.requests;
            queue.searches -= ended.searches;
            queue.catch_ups -= ended.catch_ups;
            if queue.in_flight == 0 {
                queue.new_start = None;
            }
        }
    }

    pub(crate) fn close(&self) {
        lock(&self.0.queue).is_closed = true;
    }
}

fn predictor(view: &View) -> Predictor {
    Predictor::new(&view.log.ledger, &view.log.predictions)
}

impl Queue {
    fn check_retired(&self, view: &View, predictions: &[u64]) -> Result<(), Refusal> {
        let (what, count) = ("the number of predictions to retire", predictions.len());
        InputError::check(what, count as f64, 0.0, MAX_PREDICTIONS as f64)?;
        if self.in_flight == 0 && count > 0 {
            predictor(view).check_ids(predictions)?;
        }
        Ok(())
    }

    fn promised(&self, view: &View) -> u64 {
        if self.in_flight == 0 { view.sequence() } else { self.promised }
    }

    fn request(
        &mut self,
        request: Request,
        held: Option<PropId>,
        promised: u64,
    ) -> Result<Ticket, Refusal> {
        if self.in_flight >= MAX_QUEUED_RECORDS {
            return Err(Refusal::TooManyQueued);
        }
        let ticket = self.push(Command::Request(request, held))?;
        (self.in_flight, self.promised) = (self.in_flight + 1, promised);
        Ok(ticket)
    }

    fn push(&mut self, command: Command) -> Result<Ticket, Refusal> {
        if self.is_closed {
            return Err(Refusal::WorldDropped);
        }
        self.tickets += 1;
        self.commands.push((Ticket(self.tickets), command));
        Ok(Ticket(self.tickets))
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}
