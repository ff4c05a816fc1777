//! The jobs of the density volume: filling boxes, and making a cube of them.

use std::sync::Arc;

use speleo_engine::{CellBox, Damage, Snapshot, VolumeFiller};

use super::DensityCube;
use crate::work::{Scratch, Slice, Task, Work};
use crate::{Stage, Subject};

/// The bytes that one slice writes into a cube. It copies eight times as many in one run.
const SLICE: usize = 128 << 10;

pub(super) struct FillWork {
    snapshot: Snapshot,
    cells: CellBox,
    cause: Cause,
    filler: Option<Box<VolumeFiller>>,
}

/// Why a box is filled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Move,
    Edit,
}

/// A box of cells, and the task that fills it.
pub(super) type Part = (CellBox, Arc<Task<FillWork>>);

/// Makes a cube that has moved. That is too much to copy in a barrier.
pub(super) struct AssemblyWork {
    /// The new cube. If it has no bytes at first, it starts from a copy of `old`.
    pub cube: DensityCube,
    /// The cube before, if any of its bytes are kept.
    pub old: Option<Arc<DensityCube>>,
    /// Those still to be written, the next one last.
    pub parts: Vec<Part>,
}

impl FillWork {
    pub fn part(snapshot: &Snapshot, cells: CellBox, cause: Cause) -> Part {
        let work = Self { snapshot: snapshot.clone(), cells, cause, filler: None };
        (cells, Task::new(Some(Subject::Volume(cells)), work))
    }
}

impl Work for FillWork {
    type Output = Vec<u8>;

    fn stages(&self) -> &'static [Stage] {
        &[Stage::Volume]
    }

    fn prepare(&mut self) -> bool {
        self.filler.is_none() && VolumeFiller::prepare(&self.snapshot, self.cells)
    }

    fn check_read(&self) -> Result<(), Damage> {
        Subject::Volume(self.cells).check_read(&self.snapshot)
    }

    fn advance(&mut self, _: &Scratch) -> Slice<Vec<u8>> {
        if self.cause == Cause::Edit
            && let Some(bytes) = self.snapshot.dug_volume(self.cells)
        {
            return Slice::Finished(bytes);
        }
        let new = || VolumeFiller::new(&self.snapshot, self.cells).into();
        let mut filler = self.filler.take().unwrap_or_else(new);
        if filler.advance() {
            return Slice::Finished(filler.finish());
        }
        self.filler = Some(filler);
        Slice::More
    }
}

impl Work for AssemblyWork {
    type Output = Arc<DensityCube>;

    fn stages(&self) -> &'static [Stage] {
        &[Stage::Volume]
    }

    fn advance(&mut self, _: &Scratch) -> Slice<Self::Output> {
        let Self { cube, old, parts } = self;
        let (start, length) = (cube.bytes.len(), (cube.resolution as usize).pow(3));
        if start < length {
            cube.bytes.reserve_exact(length - start);
            let end = length.min(start + 8 * SLICE);
            match old {
                Some(old) => cube.bytes.extend_from_slice(&old.bytes[start..end]),
                None => cube.bytes.resize(end, 0),
            }
            return Slice::More;
        }
        let mut written = 0;
        while let Some((cells, task)) = parts.pop_if(|_| written < SLICE) {
            written += task.output().inspect(|bytes| cube.write(cells, bytes)).map_or(0, Vec::len);
        }
        if !parts.is_empty() {
            return Slice::More;
        }
        Slice::Finished(Arc::new(DensityCube { bytes: std::mem::take(&mut cube.bytes), ..*cube }))
    }
}
