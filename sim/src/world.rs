use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use speleo_engine::spec::Spec;
use speleo_engine::{ChunkUpdate, Mesh, Plan, Prop, Snapshot};

use crate::command::Command;
use crate::events::mix;
use crate::records::{Batch, Records};
use crate::resident::Resident;
use crate::stream::{Reach, Stream};
use crate::work::{Scheduler, Volumes};
use crate::{
    Applied, Budget, Config, Events, FrameReport, Handle, Outcome, Refusal, Stage, Ticket, View,
    Viewer, Zone,
};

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
/// Dropping it abandons its queued jobs and waits for its running ones.
pub struct World {
    scheduler: Scheduler,
    handle: Handle,
    view: View,
    pub(crate) resident: Resident,
    stream: Stream,
    records: Records,
    max_mesh_bytes: usize,
    /// Kept between frames for its buffer.
    commands: Vec<(Ticket, Command)>,
    /// The outcomes that no frame has delivered yet.
    outcomes: Vec<Outcome>,
    events: Events,
    report: FrameReport,
    epoch: Instant,
    frame_start: Option<Instant>,
    /// How long the closing barrier is likely to take.
    closing_time: Duration,
}

/// Why a frame did not happen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// The frame published nothing. The next one tries the job again.
    #[error("a {} job panicked: {message}", .stage.name())]
    JobPanicked {
        /// The job's stage.
        stage: Stage,
        /// The panic's text.
        message: String,
    },
    /// Two calls of `begin_frame` had no `end_frame` between them.
    #[error("the previous frame has not ended")]
    AlreadyBegun,
    /// `end_frame` had no `begin_frame`.
    #[error("no frame has begun")]
    NotBegun,
}

impl World {
    /// A world with no viewers. It fails only if its threads cannot be started.
    pub fn new(spec: Spec, config: Config) -> io::Result<Self> {
        let plan = Arc::new(Plan::new(spec));
        let view = View::new(Snapshot::of_plan(Arc::clone(&plan), config.simd));
        Ok(Self {
            scheduler: Scheduler::new(config.workers()?, config.job_hook),
            handle: Handle::new(view.clone()),
            view,
            resident: Resident::default(),
            stream: Stream::new(plan, config.max_mesh_changes),
            records: Records::default(),
            max_mesh_bytes: config.max_mesh_bytes,
            commands: Vec::new(),
            outcomes: Vec::new(),
            events: Events::default(),
            report: FrameReport::default(),
            epoch: Instant::now(),
            frame_start: None,
            closing_time: Duration::ZERO,
        })
    }

    /// For commands and queries.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Runs a whole frame.
    pub fn step(&mut self, budget: Budget) -> Result<&Events, FrameError> {
        self.begin_frame(budget)?;
        self.end_frame()
    }

    /// Takes the queued commands and starts the frame's jobs on the workers.
    pub fn begin_frame(&mut self, budget: Budget) -> Result<(), FrameError> {
        if self.frame_start.is_some() {
            return Err(FrameError::AlreadyBegun);
        }
        let start = *self.frame_start.insert(Instant::now());
        self.report.begin();
        self.events.clear();
        self.apply_commands();
        let handed_over = self.schedule(budget, start);
        self.add_barrier_zone(start, handed_over);
        Ok(())
    }

    /// Works on the frame's jobs until they or the budget run out, and publishes the results.
    pub fn end_frame(&mut self) -> Result<&Events, FrameError> {
        let start = self.frame_start.take().ok_or(FrameError::NotBegun)?;
        let jobs = self.scheduler.finish(&mut self.report, self.epoch);
        let closing = Instant::now();
        if jobs.is_ok() {
            self.commit();
        }
        let end = Instant::now();
        self.add_barrier_zone(closing, end);
        self.closing_time = (self.closing_time * 7 + (end - closing)) / 8;
        self.report.duration = end - start;
        jobs.map(|()| &self.events)
    }

    /// Whether further frames would change nothing.
    pub fn is_idle(&self) -> bool {
        self.stream.is_idle()
            && self.records.is_empty()
            && self.outcomes.is_empty()
            && !self.handle.has_commands()
    }

    /// Whether the meshes and props handed out show every edit and reconfigure that queries see.
    pub fn is_current(&self) -> bool {
        self.stream.is_current()
    }

    /// Where the last frame's time went.
    pub fn report(&self) -> &FrameReport {
        &self.report
    }

    /// The threads that run its jobs, the caller's included.
    pub fn threads(&self) -> usize {
        self.scheduler.lanes()
    }

    /// The meshes now handed out, in the order of their tiles.
    pub fn meshes(&self) -> Vec<Arc<Mesh>> {
        self.resident.tiles().into_iter().filter_map(|(_, _, mesh)| mesh).collect()
    }

    /// The props now handed out, by id.
    pub fn props(&self) -> Vec<Prop> {
        let mut props: Vec<Prop> = self.resident.cells().into_values().flatten().collect();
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
        self.resident.mesh_bytes
    }

    /// The memory that the edits take.
    pub fn edit_bytes(&self) -> usize {
        self.resident.edit_bytes()
    }
}

/// The opening barrier.
impl World {
    fn apply_commands(&mut self) {
        let mut commands = std::mem::take(&mut self.commands);
        self.handle.take_commands(&mut commands);
        for (ticket, command) in commands.drain(..) {
            match command {
                Command::Record(record) => {
                    self.records.push(ticket, record);
                    continue;
                }
                Command::Viewer(id, viewer) => self.place_viewer(id, viewer, true),
                Command::DropHysteresis => {
                    for (id, viewer) in self.resident.viewers() {
                        self.place_viewer(id, Some(viewer), false);
                    }
                }
            }
            self.outcomes.push(Outcome { ticket, result: Ok(Applied::Viewers) });
        }
        self.commands = commands;
    }

    fn place_viewer(&mut self, id: u64, viewer: Option<Viewer>, hysteresis: bool) {
        let old = self.resident.reach(id);
        let new = viewer.map(|viewer| {
            Reach::new(&viewer, self.view.snapshot.plan(), old.as_deref().filter(|_| hysteresis))
        });
        let reach = match (old, new) {
            (Some(old), Some(new)) if old.wants_the_same(&new) => Some(old),
            (old, new) => {
                let new = new.map(Arc::new);
                self.stream.replace_viewer(old.as_ref(), new.as_ref());
                new
            }
        };
        self.resident.set_viewer(id, viewer.zip(reach));
    }

    fn schedule(&mut self, budget: Budget, start: Instant) -> Instant {
        let appetite = self.scheduler.appetite(budget);
        self.records.prepare(self.view.snapshot.scale());
        self.stream.plan(appetite);
        let (urgent_tasks, deadline) = match budget {
            Budget::Lockstep => (usize::MAX, None),
            Budget::Time(time) => {
                (appetite.max(256), start.checked_add(time.saturating_sub(self.closing_time)))
            }
        };
        let urgent = self.stream.tasks(true).chain(self.records.tasks()).take(urgent_tasks);
        let tasks = urgent.chain(self.stream.tasks(false).take(2 * appetite));
        self.scheduler.start(&self.view.snapshot, tasks, deadline)
    }

    fn add_barrier_zone(&mut self, start: Instant, end: Instant) {
        let (start, duration) = (start - self.epoch, end - start);
        self.report.zones.push(Zone {
            stage: Stage::Barrier,
            subject: None,
            lane: 0,
            start,
            duration,
        });
    }
}

/// The closing barrier.
impl World {
    fn commit(&mut self) {
        // Edits wait until the meshes show the records before them, or steady digging could
        // restart those meshes for ever.
        self.publish_steps();
        match self.records.take_finished(self.stream.is_current()) {
            Some(Batch::Plan(ticket, plan)) => self.publish_plan(ticket, plan),
            Some(Batch::Edits(edits, updates)) => self.publish_edits(edits, &updates),
            None => {}
        }
        if self.resident.mesh_bytes < self.max_mesh_bytes / 10 * 9 {
            self.stream.offer_memory();
        }
        self.resident.emit(&mut self.events);
        self.events.outcomes.append(&mut self.outcomes);
        self.handle.publish(&self.view);
    }

    fn publish_steps(&mut self) {
        while let Some(step) = self.stream.take_finished(self.resident.changed_meshes()) {
            self.resident.publish(step, &mut self.view);
        }
        self.resident.evict(self.max_mesh_bytes, &mut self.stream, &mut self.view);
    }

    fn publish_edits(&mut self, edits: Vec<(Ticket, Volumes)>, updates: &[ChunkUpdate]) {
        self.view.snapshot = self.view.snapshot.with_chunks(updates);
        self.stream.refresh(&self.resident.mark_edited(updates, &mut self.view));
        for (ticket, volume) in edits {
            self.view.sequence += 1;
            let rocks = self.view.snapshot.plan().rocks();
            let volume = volume
                .into_iter()
                .map(|(rock, volume)| (Arc::clone(&rocks[usize::from(rock)]), volume))
                .collect();
            self.outcomes.push(Outcome {
                ticket,
                result: Ok(Applied::Edit { sequence: self.view.sequence, volume }),
            });
        }
    }

    fn publish_plan(&mut self, ticket: Ticket, plan: Arc<Plan>) {
        let Some(snapshot) = self.view.snapshot.with_plan(Arc::clone(&plan)) else {
            return self.outcomes.push(Outcome { ticket, result: Err(Refusal::VoxelSizeChange) });
        };
        self.view.outdated = Some(self.view.tile_scale());
        self.view.snapshot = snapshot;
        self.view.sequence += 1;
        self.stream.restart(plan);
        for (id, viewer) in self.resident.viewers() {
            self.resident.set_viewer(id, None);
            self.place_viewer(id, Some(viewer), false);
        }
        self.outcomes.push(Outcome {
            ticket,
            result: Ok(Applied::Reconfigure { sequence: self.view.sequence }),
        });
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.handle.close();
    }
}
