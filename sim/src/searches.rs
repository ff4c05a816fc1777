//! Searches for paths that run as jobs, inside the frames' budget.

use std::collections::VecDeque;
use std::ops::RangeBounds;
use std::sync::Arc;

use speleo_engine::{Path, PathQuery, PathSearch, QueryError, Snapshot};

use crate::work::{GraphBuilder, Scratch, Slice, Task, Work};
use crate::{Applied, Outcome, Refusal, Stage, Ticket};

/// The most searches that are under way at once. The others take no memory until their turn.
const MAX_RUNNING: usize = 8;

#[derive(Default)]
pub(crate) struct Searches {
    running: Vec<Running>,
    waiting: VecDeque<(Ticket, Arc<PathQuery>)>,
}

struct Running {
    ticket: Ticket,
    query: Arc<PathQuery>,
    task: Arc<Task<SearchWork>>,
}

struct SearchWork {
    snapshot: Snapshot,
    query: Arc<PathQuery>,
    search: Option<Box<PathSearch>>,
}

impl Searches {
    pub fn push(&mut self, ticket: Ticket, query: PathQuery) {
        self.waiting.push_back((ticket, query.into()));
    }

    pub fn len(&self) -> usize {
        self.running.len() + self.waiting.len()
    }

    /// Those that begin read the world as it is now. The others take turns to go first, so that a long one
    /// holds up none.
    pub fn start(&mut self, snapshot: &Snapshot) {
        if !self.running.is_empty() {
            self.running.rotate_left(1);
        }
        let count = self.waiting.len().min(MAX_RUNNING - self.running.len());
        for (ticket, query) in self.waiting.drain(..count) {
            let work =
                SearchWork { snapshot: snapshot.clone(), query: Arc::clone(&query), search: None };
            self.running.push(Running { ticket, query, task: Task::new(None, work) });
        }
    }

    /// Has those under way begin again, once another world has replaced theirs. Their answers would be of
    /// no use, and each would keep all that its world has cached.
    pub fn restart(&mut self) {
        self.running.sort_by_key(|search| search.ticket);
        for Running { ticket, query, .. } in self.running.drain(..).rev() {
            self.waiting.push_front((ticket, query));
        }
    }

    /// Adds those with some places in this frame's order.
    pub fn schedule(&self, graph: &mut GraphBuilder, places: impl RangeBounds<usize>) {
        let chosen = self.running.iter().enumerate().filter(|(place, _)| places.contains(place));
        for (_, Running { query, task, .. }) in chosen {
            if graph.has_loaded_box(task, |snapshot| query.reads(snapshot)) {
                graph.add(task, &[]);
            }
        }
    }

    /// Gives those that have ended their outcomes, and counts them.
    pub fn collect(&mut self, outcomes: &mut Vec<Outcome>) -> usize {
        let first = outcomes.len();
        self.running.retain(|Running { ticket, task, .. }| {
            let result = match task.result() {
                None => return true,
                Some(Ok(answer)) => answer.clone().map(Applied::Paths).map_err(Refusal::Query),
                Some(Err(panic)) => Err(Refusal::JobPanicked(panic.clone())),
            };
            outcomes.push(Outcome { ticket: *ticket, result });
            false
        });
        outcomes[first..].sort_by_key(|outcome| outcome.ticket);
        outcomes.len() - first
    }
}

impl Work for SearchWork {
    type Output = Result<Arc<[Path]>, QueryError>;

    fn stages(&self) -> &'static [Stage] {
        &[Stage::Path]
    }

    fn advance(&mut self, _: &Scratch) -> Slice<Self::Output> {
        let new = || PathSearch::new(&self.snapshot, (*self.query).clone()).map(Box::new);
        let mut search = match self.search.take().map_or_else(new, Ok) {
            Ok(search) => search,
            Err(error) => return Slice::Finished(Err(error)),
        };
        if let Some(answer) = search.advance() {
            return Slice::Finished(answer.map(Arc::from));
        }
        self.search = Some(search);
        Slice::More
    }
}
