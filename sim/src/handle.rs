use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use speleo_engine::Edit;
use speleo_engine::spec::Spec;

use crate::command::{Command, Record};
use crate::{MAX_VIEWERS, Refusal, Ticket, View, Viewer};

/// Commands and queries for one world, from any thread, during a frame too. Cheap to clone.
///
/// A command that is wrong in itself is refused at once. The others wait for the next barrier.
#[derive(Clone)]
pub struct Handle(Arc<Mailbox>);

struct Mailbox {
    queue: Mutex<Queue>,
    view: Mutex<View>,
}

#[derive(Default)]
struct Queue {
    commands: Vec<(Ticket, Command)>,
    tickets: u64,
    /// The viewers that there will be once the commands are applied.
    viewers: BTreeSet<u64>,
    is_closed: bool,
}

/// No lock here is held across code that can leave its value half-written.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Handle {
    pub(crate) fn new(view: View) -> Self {
        Self(Arc::new(Mailbox { queue: Mutex::default(), view: Mutex::new(view) }))
    }

    /// The world as the last barrier left it.
    pub fn view(&self) -> View {
        lock(&self.0.view).clone()
    }

    /// Adds or moves the viewer with an id of the host's choice.
    pub fn set_viewer(&self, id: u64, viewer: Viewer) -> Result<Ticket, Refusal> {
        viewer.check()?;
        let mut queue = lock(&self.0.queue);
        if queue.viewers.len() == MAX_VIEWERS && !queue.viewers.contains(&id) {
            return Err(Refusal::TooManyViewers);
        }
        queue.viewers.insert(id);
        queue.push(Command::Viewer(id, Some(viewer)))
    }

    /// Releases what only this viewer wanted.
    pub fn drop_viewer(&self, id: u64) -> Result<Ticket, Refusal> {
        let mut queue = lock(&self.0.queue);
        queue.viewers.take(&id).ok_or(Refusal::NoSuchViewer(id))?;
        queue.push(Command::Viewer(id, None))
    }

    /// Forgets where the viewers have been. Once idle, the world then holds exactly what a new
    /// one with the same viewers would.
    pub fn drop_hysteresis(&self) -> Result<Ticket, Refusal> {
        lock(&self.0.queue).push(Command::DropHysteresis)
    }

    /// Carves or fills, whether or not the place is loaded.
    pub fn edit(&self, edit: Edit) -> Result<Ticket, Refusal> {
        edit.check()?;
        lock(&self.0.queue).push(Command::Record(Record::Edit(edit)))
    }

    /// Changes the spec and keeps the edits.
    pub fn reconfigure(&self, spec: Spec) -> Result<Ticket, Refusal> {
        lock(&self.0.queue).push(Command::Record(Record::Reconfigure(spec)))
    }

    /// Swaps the queue with an empty vector, so that neither side allocates again.
    pub(crate) fn take_commands(&self, empty: &mut Vec<(Ticket, Command)>) {
        std::mem::swap(&mut lock(&self.0.queue).commands, empty);
    }

    pub(crate) fn has_commands(&self) -> bool {
        !lock(&self.0.queue).commands.is_empty()
    }

    pub(crate) fn publish(&self, view: &View) {
        // The old view is freed after the lock is released.
        let _old = std::mem::replace(&mut *lock(&self.0.view), view.clone());
    }

    pub(crate) fn close(&self) {
        lock(&self.0.queue).is_closed = true;
    }
}

impl Queue {
    fn push(&mut self, command: Command) -> Result<Ticket, Refusal> {
        if self.is_closed {
            return Err(Refusal::WorldDropped);
        }
        self.tickets += 1;
        self.commands.push((Ticket(self.tickets), command));
        Ok(Ticket(self.tickets))
    }
}
