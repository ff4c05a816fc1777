//! Keeps the density volume around one viewer. Each cube moves and changes in one frame.

mod assembly;
mod cube;

use std::collections::BTreeMap;
use std::sync::Arc;

use speleo_engine::{CellBox, ChunkCoord, Footprint, Snapshot, VolumeFiller};

use crate::work::{Order, Output, Task};
pub(crate) use assembly::Assembly;
pub use cube::{DensityCube, DirtyBox};

/// The most bytes that a barrier writes into a cube itself.
const BARRIER_BYTES: usize = 64 << 10;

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
    stale: BTreeMap<ChunkCoord, Footprint>,
    refill: Option<Refill>,
}

struct Refill {
    window: CellBox,
    boxes: Vec<CellBox>,
    tasks: Vec<Arc<Task>>,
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
            let cell_size = snapshot.scale().voxel_size() * f64::from(1 << level);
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
            *level = Level { cube: level.cube.take(), ..Level::default() };
        }
    }

    pub fn mark_edited(&mut self, footprints: &[Footprint]) {
        for level in &mut self.levels {
            let Some(window) = level.refill.as_ref().map(|refill| refill.window).or(level.held)
            else {
                continue;
            };
            for &footprint in
                footprints.iter().filter(|&&footprint| cells_in(footprint, window).is_some())
            {
                let stale = level.stale.entry(footprint.chunk()).or_insert(footprint);
                *stale = stale.union(footprint);
            }
        }
    }

    /// Begins the refills that are due.
    pub fn plan(&mut self) {
        for level in
            self.levels.iter_mut().filter(|level| level.refill.is_none() && level.needs_refill())
        {
            let Some(window) = level.wanted else { continue };
            let kept = level.held.and_then(|held| held.intersection(window));
            let mut boxes = kept.map_or_else(|| vec![window], |kept| around(kept, window));
            let stale = std::mem::take(&mut level.stale).into_values();
            boxes.extend(stale.filter_map(|footprint| cells_in(footprint, kept?)));
            let parts = boxes.iter().flat_map(|cells| cells.cut(VolumeFiller::MAX_EDGE));
            let tasks = parts.map(|cells| Task::new(Order::Volume(cells))).collect();
            level.refill = Some(Refill { window, boxes, tasks });
        }
    }

    /// The finest level's first.
    pub fn tasks(&self) -> impl Iterator<Item = &Arc<Task>> {
        let refills = self.levels.iter().filter_map(|level| level.refill.as_ref());
        refills.flat_map(|refill| &refill.tasks).filter(|task| !task.is_done())
    }

    pub fn publish(&mut self, snapshot: &Snapshot, dirty: &mut Vec<DirtyBox>) {
        for level in &mut self.levels {
            let finished =
                level.refill.take_if(|refill| refill.tasks.iter().rev().all(|task| task.is_done()));
            finished.into_iter().for_each(|refill| level.publish(refill, snapshot, dirty));
        }
    }
}

impl Level {
    /// Publishes a refill whose tasks are done, or else gives it a last task that assembles them.
    fn publish(&mut self, mut refill: Refill, snapshot: &Snapshot, dirty: &mut Vec<DirtyBox>) {
        let (window, mut parts) = (refill.window, Vec::new());
        let outputs: Vec<_> = refill.tasks.drain(..).filter_map(|task| task.take()).collect();
        for output in outputs {
            match output {
                Output::Volume(cells, bytes) => parts.push((cells, bytes)),
                Output::Cube(cube) => (self.cube, self.held) = (Some(cube.into()), Some(window)),
                _ => {}
            }
        }
        let is_small = parts.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() <= BARRIER_BYTES;
        if let Some(cube) = self.cube.as_mut().filter(|_| is_small && self.held == Some(window)) {
            let cube = Arc::make_mut(cube);
            parts.iter().for_each(|(cells, bytes)| cube.write(*cells, bytes));
            return dirty.extend(refill.boxes.into_iter().flat_map(|cells| cube.boxes_of(cells)));
        }
        let empty = DensityCube {
            level: window.level,
            cell_size: snapshot.scale().voxel_size() * f64::from(1 << window.level),
            resolution: window.size()[0] as u32,
            first_cell: window.min,
            bytes: Vec::new(),
        };
        let old = self.cube.clone().filter(|_| self.held.is_some());
        refill.tasks.push(Task::new(Order::Cube(Box::new(Assembly { empty, old, parts }))));
        self.refill = Some(refill);
    }

    fn needs_refill(&self) -> bool {
        self.held != self.wanted || !self.stale.is_empty()
    }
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
