//! The work of one cell of props.

use std::sync::Arc;

use speleo_engine::{CellBuilder, CellCoord, Prop, Snapshot};

use super::{Scratch, Slice, Task, Work};
use crate::{Stage, Subject};

pub(crate) struct CellWork {
    snapshot: Snapshot,
    cell: CellCoord,
    builder: Option<Box<CellBuilder>>,
}

impl CellWork {
    pub fn task(snapshot: &Snapshot, cell: CellCoord) -> Arc<Task<Self>> {
        Task::new(
            Some(Subject::Cell(cell)),
            Self { snapshot: snapshot.clone(), cell, builder: None },
        )
    }

    fn take_builder(&mut self) -> Box<CellBuilder> {
        self.builder.take().unwrap_or_else(|| CellBuilder::new(&self.snapshot, self.cell).into())
    }
}

impl Work for CellWork {
    /// By id.
    type Output = Arc<[Prop]>;

    fn stages(&self) -> &'static [Stage] {
        &[Stage::Deco]
    }

    fn prepare(&mut self) -> bool {
        let builder = self.take_builder();
        self.builder.insert(builder).prepare()
    }

    fn advance(&mut self, _: &Scratch) -> Slice<Self::Output> {
        let mut builder = self.take_builder();
        if builder.advance() {
            return Slice::Finished(builder.finish().into());
        }
        self.builder = Some(builder);
        Slice::More
    }
}
