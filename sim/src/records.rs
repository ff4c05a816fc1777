//! Edits and reconfigures on their way to a barrier, which publishes them whole and in order.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use speleo_engine::{ChunkCoord, ChunkUpdate, Edit, Plan, Scale};

use crate::Ticket;
use crate::command::Record;
use crate::work::{Order, Output, Task, Volumes};

/// A batch takes no further edit once its edits have met this many chunks.
const BATCH_CHUNKS: usize = 256;

#[derive(Default)]
pub(crate) struct Records {
    waiting: VecDeque<(Ticket, Record)>,
    /// The batch in progress: one reconfigure, or a run of edits.
    tickets: Vec<Ticket>,
    tasks: Vec<Arc<Task>>,
}

/// A batch whose jobs have all ended.
pub(crate) enum Batch {
    Plan(Ticket, Arc<Plan>),
    /// With the cubic metres that each edit changed.
    Edits(Vec<(Ticket, Volumes)>, Vec<ChunkUpdate>),
}

impl Records {
    pub fn push(&mut self, ticket: Ticket, record: Record) {
        self.waiting.push_back((ticket, record));
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.tickets.is_empty()
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Arc<Task>> {
        self.tasks.iter().filter(|task| !task.is_done())
    }

    /// Begins the next batch, unless one is in progress.
    pub fn prepare(&mut self, scale: Scale) {
        if !self.tickets.is_empty() {
            return;
        }
        let mut chunks = BTreeMap::<ChunkCoord, Vec<(usize, Edit)>>::new();
        let mut size = 0;
        while let Some((ticket, record)) = self.waiting.front().filter(|_| size < BATCH_CHUNKS) {
            match record {
                Record::Reconfigure(_) if !self.tickets.is_empty() => break,
                Record::Reconfigure(spec) => {
                    self.tasks.push(Task::new(Order::Plan(spec.clone())));
                    size = BATCH_CHUNKS;
                }
                Record::Edit(edit) => {
                    for chunk in edit.chunks(scale) {
                        chunks.entry(chunk).or_default().push((self.tickets.len(), *edit));
                        size += 1;
                    }
                }
            }
            self.tickets.push(*ticket);
            self.waiting.pop_front();
        }
        self.tasks
            .extend(chunks.into_iter().map(|(chunk, edits)| Task::new(Order::Chunk(chunk, edits))));
    }

    /// The batch, if it is finished. One of edits is kept back unless `may_edit`.
    pub fn take_finished(&mut self, may_edit: bool) -> Option<Batch> {
        let is_plan = self.tasks.first().is_some_and(|task| matches!(task.order, Order::Plan(_)));
        if self.tickets.is_empty() || self.tasks().next().is_some() || !(is_plan || may_edit) {
            return None;
        }
        let mut edits: Vec<(Ticket, Volumes)> =
            self.tickets.drain(..).map(|ticket| (ticket, Volumes::new())).collect();
        let mut updates = Vec::new();
        for output in self.tasks.drain(..).filter_map(|task| task.take()) {
            match output {
                Output::Plan(plan) => return Some(Batch::Plan(edits[0].0, plan)),
                Output::Chunk(update, volumes) => {
                    updates.extend(update);
                    for (place, volumes) in volumes {
                        volumes.into_iter().for_each(|(rock, volume)| {
                            *edits[place].1.entry(rock).or_default() += volume
                        });
                    }
                }
                Output::Tile(..) | Output::Cell(_) => unreachable!("a batch has no such task"),
            }
        }
        Some(Batch::Edits(edits, updates))
    }
}
