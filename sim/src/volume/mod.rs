//! Keeps the density volume around one viewer. Each cube moves and changes in one frame.

mod cube;
mod work;

use std::ops::Range;
use std::sync::Arc;

use speleo_engine::{CellBox, Footprint, Footprints, Snapshot, VolumeFiller};
use speleo_jobs::JobId;

use crate::work::{GraphBuilder, Task};
pub use cube::{DensityCube, DirtyBox};
use work::{AssemblyWork, Cause, FillWork, Part};

/// The most bytes that a barrier writes into a cube itself.
const BARRIER_BYTES: usize = 64 << 10;
/// What keeping a part costs, beyond its cells.
const PART_BYTES: usize = 256;

#[derive(Default)]
pub(crate) struct Volume {
    /// The host's choice of viewer.
    pub viewer: Option<u64>,
    levels: Vec<Level>,
}

#[derive(Default)]
struct Level {
    cube: Option<Arc<DensityCube>>,
    /// The cells that the cube holds for the current spec, and those that it should.
    held: Option<CellBox>,
    wanted: Option<CellBox>,
    /// What edits have changed since the last refill began.
    stale: Footprints,
    refill: Option<Refill>,
    spare: Spare,
}

/// The cube before, of which the next is made.
#[derive(Default)]
struct Spare {
    /// Empty if it is so far behind that a copy of the cube is quicker.
    bytes: Vec<u8>,
    /// What the cube has been given since, oldest first, and the memory of that.
    missed: Vec<Part>,
    missed_bytes: usize,
}

struct Refill {
    window: CellBox,
    boxes: Vec<CellBox>,
    parts: Vec<Part>,
    /// Without one, the barrier writes the parts into the cube.
    assembly: Option<Arc<Task<AssemblyWork>>>,
}

impl Volume {
    pub fn cubes(&self) -> impl Iterator<Item = &DensityCube> {
        self.levels.iter().filter_map(|level| level.cube.as_deref())
    }

    pub fn is_idle(&self) -> bool {
        self.levels.iter().all(|level| level.refill.is_none() && !level.needs_refill())
    }

    /// Centres the cubes on a point, or frees them. With `hysteresis` they trail it by up to an
    /// eighth of their width.
    pub fn follow(&mut self, at: Option<[f64; 3]>, snapshot: &Snapshot, hysteresis: bool) {
        let keys = &snapshot.plan().spec().def().density_volume;
        let Some(at) = at.filter(|_| keys.enabled) else { return self.levels.clear() };
        self.levels.resize_with(keys.levels as usize, Level::default);
        let (edge, stride) = (keys.resolution as i32, keys.resolution as i32 / 32 * 4);
        for (level, state) in (0..).zip(&mut self.levels) {
            let cell_size = cell_size(snapshot, level);
            let min = [0, 1, 2].map(|axis| {
                let exact = at[axis] / cell_size - f64::from(edge / 2);
                let old = state.wanted.map(|wanted| wanted.min[axis]).filter(|_| hysteresis);
                let kept = old.filter(|&old| (f64::from(old) - exact).abs() <= f64::from(stride));
                kept.unwrap_or((exact / f64::from(stride)).round() as i32 * stride)
            });
            state.wanted = Some(CellBox { level, min, max: min.map(|cell| cell + edge - 1) });
        }
    }

    /// Drops all work. The cubes stay until the new spec's replace them.
    pub fn restart(&mut self) {
        for level in &mut self.levels {
            // The heap would grow to find room for another block as large.
            let mut bytes = std::mem::take(&mut level.spare.bytes);
            bytes.clear();
            let spare = Spare { bytes, ..Spare::default() };
            *level = Level { cube: level.cube.take(), spare, ..Level::default() };
        }
    }

    pub fn mark_edited(&mut self, footprints: &[Footprint]) {
        for level in &mut self.levels {
            let Some(window) = level.refill.as_ref().map(|refill| refill.window).or(level.held)
            else {
                continue;
            };
            let inside =
                footprints.iter().filter(|&&footprint| cells_in(footprint, window).is_some());
            inside.for_each(|&footprint| level.stale.add(footprint));
        }
    }

    /// Begins the refills that are due.
    pub fn start_refills(&mut self, snapshot: &Snapshot) {
        for level in
            self.levels.iter_mut().filter(|level| level.refill.is_none() && level.needs_refill())
        {
            level.refill = level.wanted.map(|window| level.refill_for(window, snapshot));
        }
    }

    /// Adds a range of its unfinished tasks, which count from the finest level's. A cube's assembly
    /// comes with the last of its parts, and waits for them all.
    pub fn schedule(&self, graph: &mut GraphBuilder, range: Range<usize>, added: &mut Vec<JobId>) {
        let mut first = 0;
        for refill in self.levels.iter().filter_map(|level| level.refill.as_ref()) {
            let unfinished = refill.parts.iter().filter(|(_, task)| task.result().is_none());
            let end = first + unfinished.clone().take(range.end.saturating_sub(first)).count();
            let chosen = (first..end).zip(unfinished).filter(|(index, _)| range.contains(index));
            added.extend(chosen.filter_map(|(_, (_, task))| graph.add(task, &[])));
            if let Some(assembly) = refill.assembly.as_ref().filter(|_| range.contains(&end)) {
                graph.add(assembly, &added[first..end]);
            }
            first = end;
        }
    }

    /// Whether it can be [scheduled](Self::schedule): no part waits for stored edits.
    pub fn has_loaded(&self, graph: &mut GraphBuilder) -> bool {
        let parts = self.levels.iter().flat_map(|level| &level.refill).flat_map(|own| &own.parts);
        parts.fold(true, |all, (_, task)| graph.has_loaded(task) && all)
    }

    pub fn publish(&mut self, dirty: &mut Vec<DirtyBox>) {
        for level in &mut self.levels {
            let Some(refill) = level.refill.take_if(|refill| refill.has_ended()) else { continue };
            level.publish(refill, dirty);
        }
    }
}

impl Refill {
    fn has_ended(&self) -> bool {
        self.parts.iter().rev().all(|(_, task)| task.result().is_some())
            && self.assembly.iter().all(|task| task.result().is_some())
    }
}

impl Spare {
    fn miss(&mut self, parts: Vec<Part>, cube: &DensityCube) {
        let bytes = |(cells, _): &Part| PART_BYTES + bytes_of(*cells);
        self.missed_bytes += parts.iter().map(bytes).sum::<usize>();
        self.missed.extend(parts);
        if self.missed_bytes > cube.bytes.len() / 2 {
            self.bytes.clear();
            (self.missed, self.missed_bytes) = Default::default();
        }
    }
}

impl Level {
    fn refill_for(&mut self, window: CellBox, snapshot: &Snapshot) -> Refill {
        let kept = self.held.and_then(|held| held.intersection(window));
        let mut boxes = kept.map_or_else(|| vec![window], |kept| around(kept, window));
        let moved = boxes.len();
        let stale = std::mem::take(&mut self.stale);
        boxes.extend(stale.iter().filter_map(|footprint| cells_in(footprint, kept?)));
        let mut parts = Vec::new();
        for (index, cells) in boxes.iter().enumerate() {
            let cause = if index < moved { Cause::Move } else { Cause::Edit };
            let pieces = cells.cut(VolumeFiller::MAX_EDGE);
            parts.extend(pieces.map(|cells| FillWork::part(snapshot, cells, cause)));
        }

        let bytes: usize = boxes.iter().map(|cells| bytes_of(*cells)).sum();
        let assembly = (bytes > BARRIER_BYTES || self.held != Some(window)).then(|| {
            let spare = std::mem::take(&mut self.spare);
            let cube = DensityCube {
                level: window.level,
                cell_size: cell_size(snapshot, window.level),
                resolution: window.size()[0] as u32,
                first_cell: window.min,
                bytes: spare.bytes,
            };
            let old = self.cube.clone().filter(|_| kept.is_some());
            let parts = spare.missed.into_iter().chain(parts.iter().cloned()).rev().collect();
            Task::new(None, AssemblyWork { cube, old, parts })
        });
        Refill { window, boxes, parts, assembly }
    }

    /// A cube whose jobs kept panicking goes until its viewer moves.
    fn publish(&mut self, refill: Refill, dirty: &mut Vec<DirtyBox>) {
        let has_failed = refill.parts.iter().any(|(_, task)| task.output().is_none())
            || refill.assembly.iter().any(|task| task.output().is_none());
        if has_failed {
            return *self = Self::default();
        }
        let is_in_place = refill.assembly.is_none();
        let old = refill.assembly.and_then(|task| self.cube.replace(Arc::clone(task.output()?)));
        old.and_then(Arc::into_inner).into_iter().for_each(|old| self.spare.bytes = old.bytes);
        let Some(cube) = &mut self.cube else { return };
        for (cells, task) in refill.parts.iter().filter(|_| is_in_place) {
            task.output().inspect(|bytes| Arc::make_mut(cube).write(*cells, bytes));
        }
        dirty.extend(refill.boxes.into_iter().flat_map(|cells| cube.boxes_of(cells)));
        self.spare.miss(refill.parts, cube);
        self.held = Some(refill.window);
    }

    fn needs_refill(&self) -> bool {
        self.held != self.wanted || !self.stale.is_empty()
    }
}

/// In metres.
fn cell_size(snapshot: &Snapshot, level: u8) -> f64 {
    snapshot.scale().voxel_size() * f64::from(1 << level)
}

fn bytes_of(cells: CellBox) -> usize {
    cells.size().iter().product()
}

fn cells_in(footprint: Footprint, window: CellBox) -> Option<CellBox> {
    CellBox::of(footprint, window.level)?.intersection(window)
}

/// The slabs that fill `outer` around `inner`.
fn around(inner: CellBox, mut outer: CellBox) -> Vec<CellBox> {
    let mut slabs = Vec::new();
    for axis in 0..3 {
        let (mut below, mut above) = (outer, outer);
        (below.max[axis], above.min[axis]) = (inner.min[axis] - 1, inner.max[axis] + 1);
        slabs.extend([below, above].into_iter().filter_map(|slab| slab.intersection(outer)));
        (outer.min[axis], outer.max[axis]) = (inner.min[axis], inner.max[axis]);
    }
    slabs
}
