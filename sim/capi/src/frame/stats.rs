use std::mem::MaybeUninit;

use sim::Stage;

use super::events::refill;
use super::zone::{SpeleoZone, milliseconds};
use crate::boundary::{answer, given};
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::first;
use crate::world::SpeleoWorld;

/// Where the last frame's time went, and how the world stands.
#[repr(C)]
pub struct SpeleoStats {
    /// Counts frames from 1.
    pub frame: u64,
    /// The frame thread's time in Speleo's frame.
    pub frame_ms: f64,
    /// Your own time between `speleo_begin_frame` and `speleo_end_frame`, which is not part of that.
    pub host_ms: f64,
    /// The frame's two barriers, which are.
    pub barrier_ms: f64,
    /// Its jobs, summed over all threads.
    pub job_ms: f64,
    /// The tiles whose jobs ended, empty ones included.
    pub tiles_built: u64,
    pub triangles_built: u64,
    /// The changes to tiles and cells, and the records, that are waiting.
    pub backlog: u64,
    /// The memory of the resident meshes.
    pub mesh_bytes: u64,
    /// The memory of the edits and their undo history.
    pub edit_bytes: u64,
    /// They are the world's, and live until the next `speleo_stats`.
    pub zones: *const SpeleoZone,
    pub zone_count: usize,
    /// The threads that can run jobs, the frame thread included.
    pub lanes: u32,
    /// Whether further frames would change nothing.
    pub is_idle: bool,
    /// Whether the resident meshes and props show every record that views see.
    pub is_current: bool,
    /// The records in the `backlog`. At 65,536, more are REFUSED.
    pub queued_records: u64,
    pub reserved: [u8; 120],
}

/// Frame thread, between frames.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_stats(
    world: Option<&SpeleoWorld>,
    out: Option<&mut MaybeUninit<SpeleoStats>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let frames = &mut *given(world, "world")?.frames()?;
        if frames.is_running {
            return Err(SpeleoStatus::OutOfOrder.because("a frame has no statistics until it ends"));
        }
        let (world, report) = (&frames.world, frames.world.report());
        refill(
            &mut frames.zones,
            report.zones.iter().map(|zone| SpeleoZone::new(zone, report.start)),
        );
        let host = report.host_time.end - report.host_time.start;
        let jobs = report.zones.iter().filter(|zone| zone.stage != Stage::Barrier);
        Ok(SpeleoStats {
            frame: report.number,
            frame_ms: milliseconds(report.duration - host),
            host_ms: milliseconds(host),
            barrier_ms: milliseconds(report.time_in(Stage::Barrier)),
            job_ms: milliseconds(jobs.map(|zone| zone.duration).sum()),
            tiles_built: report.tiles_built,
            triangles_built: report.triangles_built,
            backlog: report.backlog as u64,
            mesh_bytes: world.mesh_bytes() as u64,
            edit_bytes: world.edit_bytes() as u64,
            zones: first(&frames.zones),
            zone_count: frames.zones.len(),
            lanes: world.threads() as u32,
            is_idle: world.is_idle(),
            is_current: world.is_current(),
            queued_records: report.queued_records as u64,
            reserved: [0; 120],
        })
    })
}
