//! Work that no frame may wait for, such as reading a disk, on a thread that starts when it is needed.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{Builder, JoinHandle};

type Steps = Box<dyn Iterator<Item = ()> + Send>;
type Order = (Steps, Weak<OnceLock<()>>);

/// Dropping it waits for the step in progress, and abandons the rest.
pub(crate) struct Errands {
    name: &'static str,
    thread: Option<(Sender<Order>, JoinHandle<()>)>,
}

/// Dropping it cancels its steps that have not begun.
pub(crate) struct Errand(Arc<OnceLock<()>>);

impl Errand {
    pub fn has_ended(&self) -> bool {
        self.0.get().is_some()
    }
}

impl Errands {
    /// `name` is its thread's.
    pub fn new(name: &'static str) -> Self {
        Self { name, thread: None }
    }

    /// Each item of `steps` is a step. Errands take steps in turn, so a short one ends soon. With no thread
    /// to be had, it ends at once and undone, so whoever needs its result must be able to do without.
    pub fn send(&mut self, steps: impl Iterator<Item = ()> + Send + 'static) -> Errand {
        self.thread = self.thread.take().or_else(|| {
            let (sender, orders) = channel();
            Some((sender, Builder::new().name(self.name.into()).spawn(|| serve(orders)).ok()?))
        });
        let errand = Errand(Arc::default());
        let order = (Box::new(steps) as Steps, Arc::downgrade(&errand.0));
        if self.thread.as_ref().is_none_or(|(sender, _)| sender.send(order).is_err()) {
            _ = errand.0.set(());
        }
        errand
    }
}

impl Drop for Errands {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

fn serve(orders: Receiver<Order>) {
    let mut open = VecDeque::new();
    loop {
        match orders.try_recv() {
            Ok(order) => open.push_back(order),
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => match open.pop_front() {
                Some(order) => open.extend(take_step(order)),
                None => open.extend(orders.recv()),
            },
        }
    }
}

/// Returns the order if it has more to do.
fn take_step((mut steps, errand): Order) -> Option<Order> {
    let ended = errand.upgrade()?;
    // The job that needs its result meets the same panic, and reports it.
    let has_more = matches!(catch_unwind(AssertUnwindSafe(|| steps.next())), Ok(Some(())));
    if !has_more {
        _ = ended.set(());
    }
    has_more.then_some((steps, errand))
}
