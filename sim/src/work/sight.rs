//! The work of one viewer's sight: a sweep for each face of a cube around it, and their sum.

use std::sync::Arc;

use speleo_engine::{FaceSight, Footprint, Lookout, Sight, SightChanges, SightSweep, Snapshot};

use super::{GraphBuilder, Scratch, Slice, Task, Work};
use crate::Stage;

#[derive(Clone)]
pub(crate) struct SightOrder {
    pub snapshot: Snapshot,
    pub lookout: Lookout,
    /// What is about to be dug.
    pub opened: Arc<[Footprint]>,
    /// The sight that it replaces, and whether it keeps what that saw.
    pub before: Option<Arc<Sight>>,
    pub remembers: bool,
}

pub(crate) struct NewSight {
    pub sight: Arc<Sight>,
    pub changes: SightChanges,
}

pub(crate) struct SightTasks {
    faces: [Arc<Task<FaceWork>>; SightSweep::FACES],
    sum: Arc<Task<SumWork>>,
}

struct FaceWork {
    order: SightOrder,
    face: usize,
    sweep: Option<Box<SightSweep>>,
}

struct SumWork {
    order: SightOrder,
    faces: [Arc<Task<FaceWork>>; SightSweep::FACES],
}

impl SightTasks {
    pub fn new(order: SightOrder) -> Self {
        let face = |face| Task::new(None, FaceWork { order: order.clone(), face, sweep: None });
        let faces = std::array::from_fn(face);
        Self { sum: Task::new(None, SumWork { order, faces: faces.clone() }), faces }
    }

    pub fn schedule(&self, graph: &mut GraphBuilder) {
        let faces: Vec<_> = self.faces.iter().filter_map(|face| graph.add(face, &[])).collect();
        graph.add(&self.sum, &faces);
    }

    /// `None` until they have ended, and then `Some(None)` if one was given up.
    pub fn result(&self) -> Option<Option<&NewSight>> {
        self.sum.result().map(|result| result.as_ref().ok()?.as_ref())
    }
}

impl Work for FaceWork {
    type Output = FaceSight;

    fn stages(&self) -> &'static [Stage] {
        &[Stage::Sight]
    }

    fn advance(&mut self, _: &Scratch) -> Slice<FaceSight> {
        let SightOrder { snapshot, lookout, opened, .. } = &self.order;
        let new = || SightSweep::new(snapshot, *lookout, Arc::clone(opened), self.face).into();
        let mut sweep = self.sweep.take().unwrap_or_else(new);
        if let Some(found) = sweep.advance() {
            return Slice::Finished(found);
        }
        self.sweep = Some(sweep);
        Slice::More
    }
}

impl Work for SumWork {
    type Output = Option<NewSight>;

    fn stages(&self) -> &'static [Stage] {
        &[Stage::Sight]
    }

    fn advance(&mut self, _: &Scratch) -> Slice<Self::Output> {
        let SightOrder { snapshot, lookout, before, remembers, .. } = &self.order;
        let faces: Option<Vec<_>> = self.faces.iter().map(|face| face.output()).collect();
        Slice::Finished(faces.map(|faces| {
            let kept = before.as_deref().filter(|_| *remembers);
            let sight = Sight::new(*lookout, &faces, kept, snapshot.scale().top_level());
            NewSight { changes: sight.changes_since(before.as_deref()), sight: sight.into() }
        }))
    }
}
