//! A world, and the two barriers of its frames.

mod closing;
mod error;
mod frame;
mod opening;
mod pace;
mod shutdown;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use speleo_engine::{InputError, Mesh, Prop, Tolerance};

use crate::catch_ups::CatchUps;
use crate::command::Command;
use crate::events::mix;
use crate::handle::Ended;
use crate::profile::{Live, OpenFrame, Recorder};
use crate::records::Records;
use crate::saver::Saver;
use crate::searches::Searches;
use crate::stream::{Limits, Stream};
use crate::volume::Volume;
use crate::work::Scheduler;
use crate::{
    Capture, Config, DensityCube, Events, FrameReport, Handle, Outcome, Source, Ticket, View,
};
pub use error::{FrameError, WorldError};
use pace::Pace;

/// With less, one job could load the same chunks over and over.
const MIN_EDIT_BYTES: f64 = (1 << 20) as f64;

/// A cave world that streams around its viewers.
///
/// It changes only in [`begin_frame`](Self::begin_frame) and [`end_frame`](Self::end_frame), when
/// none of its jobs is running. Events borrow it, so they cannot be read across a frame:
///
/// ```compile_fail,E0499
/// # fn frames(world: &mut speleo::World) -> Result<(), speleo::FrameError> {
/// let events = world.step(speleo::Budget::Lockstep)?;
/// world.begin_frame(speleo::Budget::Lockstep)?;
/// println!("{}", events.meshes.len());
/// # Ok(()) }
/// ```
///
/// With a save, dropping it does what [`close`](Self::close) does, and writes a failure to standard
/// error. With none, it abandons its queued jobs and commands, and waits for its running jobs.
pub struct World {
    scheduler: Scheduler,
    handle: Handle,
    view: View,
    pace: Pace,
    pub(crate) stream: Stream,
    records: Records,
    searches: Searches,
    catch_ups: CatchUps,
    pub(crate) volume: Volume,
    saver: Option<Saver>,
    /// What an error calls the place where its edits are stored.
    stored_at: PathBuf,
    /// Kept between frames for its buffer.
    commands: Vec<(Ticket, Command)>,
    /// The outcomes that no frame has delivered yet.
    outcomes: Vec<Outcome>,
    ended: Ended,
    events: Events,
    report: FrameReport,
    epoch: Instant,
    recorder: Recorder,
    /// The frame that is running, and when it began.
    frame: Option<(OpenFrame, Instant)>,
    /// A panic that no frame has reported yet, and whether the last frame reported one.
    unreported_panic: Option<FrameError>,
    has_just_failed: bool,
}

impl World {
    /// A world with no viewers, from a spec or another [`Source`]. It fails if `config` is out of
    /// range, its threads cannot be started or its save cannot be written.
    pub fn new(source: impl Into<Source>, config: Config) -> Result<Self, WorldError> {
        let tolerance = Tolerance::new(config.simplify)?;
        let workers = config.workers()?;
        let limit = config.max_edit_bytes as f64;
        InputError::check("`max_edit_bytes`", limit, MIN_EDIT_BYTES, usize::MAX as f64)?;
        let source = source.into();
        source.snapshot().set_edit_limit(config.max_edit_bytes);
        let (stored_at, (mut state, folder)) = (source.name().to_owned(), source.into_parts()?);
        let saver = folder.map(|folder| Saver::start(folder, state.clone())).transpose()?;
        state.ledger = state.ledger.with_instruction_set(config.simd);
        let view = View::new(state);
        let (plan, scale) = (view.snapshot().shared_plan(), view.snapshot().scale());
        let limits = Limits {
            changes: config.max_mesh_changes.max(1),
            mesh_bytes: config.max_mesh_bytes,
            props: config.max_props,
            upload_bytes: config.max_upload_bytes,
            tolerance,
        };
        let lanes = workers.lanes();
        Ok(Self {
            pace: Pace::new(lanes),
            scheduler: Scheduler::new(workers, plan, config.job_hook, Live(config.profiler)),
            handle: Handle::new(view.clone(), saver.as_ref().map(|saver| Arc::clone(&saver.queue))),
            view,
            stream: Stream::new(scale, limits),
            records: Records::new(lanes),
            searches: Searches::default(),
            volume: Volume::default(),
            saver,
            stored_at,
            catch_ups: CatchUps::new(),
            ended: Ended::default(),
            commands: Vec::new(),
            outcomes: Vec::new(),
            events: Events::default(),
            report: FrameReport::default(),
            epoch: Instant::now(),
            recorder: Recorder::new(config.recorded_frames),
            frame: None,
            unreported_panic: None,
            has_just_failed: false,
        })
    }

    /// For commands and queries.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Whether further frames would change nothing.
    pub fn is_idle(&self) -> bool {
        self.is_at_rest()
            && self.outcomes.is_empty()
            && self.unreported_panic.is_none()
            && !self.handle.has_commands()
            && !self.view.snapshot().has_untaken_damage()
    }

    /// Whether it has no work of its own.
    fn is_at_rest(&self) -> bool {
        self.stream.is_idle()
            && self.records.is_empty()
            && self.searches.len() + self.catch_ups.len() == 0
            && self.volume.is_idle()
    }

    /// Whether the meshes and props handed out show every edit and reconfigure that queries see.
    pub fn is_current(&self) -> bool {
        self.stream.is_current()
    }

    /// The sequence number up to which the meshes handed out show every record. It is 0 while a
    /// reconfigure's world is built. Each batch that adds or retires predictions counts as a record.
    #[doc(hidden)]
    pub fn shown_sequence(&self) -> u64 {
        self.stream.shown_sequence().unwrap_or(self.view.log.change_count())
    }

    /// What the last frame changed. It is empty while a frame is running.
    pub fn events(&self) -> &Events {
        &self.events
    }

    /// Where the last frame's time went.
    pub fn report(&self) -> &FrameReport {
        &self.report
    }

    /// The last frames, as many as [`Config::recorded_frames`]. It copies only pointers.
    pub fn capture(&self) -> Capture {
        self.recorder.capture(self.threads())
    }

    /// The threads that run its jobs, the caller's included.
    pub fn threads(&self) -> usize {
        self.scheduler.lanes()
    }

    /// The meshes now handed out, in the order of their tiles.
    pub fn meshes(&self) -> Vec<Arc<Mesh>> {
        self.stream.meshes()
    }

    /// The props now handed out, by id.
    pub fn props(&self) -> Vec<Prop> {
        let mut props = self.stream.props();
        props.sort_by_key(|prop| prop.id);
        props
    }

    /// A hash of the meshes and props now handed out.
    pub fn resident_hash(&self) -> u64 {
        let meshes = self.meshes().iter().map(|mesh| mesh.hash()).fold(0, mix);
        self.props().iter().map(Prop::hash).fold(meshes, mix)
    }

    /// The memory of the meshes now handed out.
    pub fn mesh_bytes(&self) -> usize {
        self.stream.outbox.sent_mesh_bytes
    }

    /// The memory that the edits and their undo history take now. Stored edits count while they are loaded.
    pub fn edit_bytes(&self) -> usize {
        self.view.log.ledger.bytes()
    }

    /// The cubes of the density volume that have been filled, finest first. They change only in
    /// [`end_frame`](Self::end_frame), which reports where, and go when their viewer does.
    pub fn density_volume(&self) -> impl Iterator<Item = &DensityCube> {
        self.volume.cubes()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("view", &self.view).finish_non_exhaustive()
    }
}
