//! The frame thread's calls.

mod events;
mod outcome;
pub(crate) mod prop;
mod resident;
mod stats;
pub(crate) mod zone;

use std::mem::MaybeUninit;
use std::time::Duration;

use sim::{Budget, InputError, World};

use crate::boundary::{answer, call, given};
use crate::callbacks::SpeleoLogLevel;
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::world::SpeleoWorld;
use events::{EventArrays, SpeleoEvents};

/// As a frame's budget: a fixed amount of work, so that the events are the same whatever the clock
/// and the threads.
pub const SPELEO_LOCKSTEP: f64 = -1.0;

/// An hour.
const MAX_BUDGET_MS: f64 = 3_600_000.0;

/// A world, with the arrays that the host was last given.
pub(crate) struct Frames {
    pub world: World,
    is_running: bool,
    events: EventArrays,
    resident: resident::ResidentArrays,
    cubes: Vec<resident::SpeleoDensityCube>,
    zones: Vec<zone::SpeleoZone>,
}

impl Frames {
    pub fn new(world: World) -> Self {
        let (events, resident, cubes, zones) = Default::default();
        Self { world, is_running: false, events, resident, cubes, zones }
    }

    /// Hands the results of a frame that has just ended to the host.
    fn deliver(
        &mut self,
        owner: &SpeleoWorld,
        ended: Result<(), Failure>,
    ) -> Result<SpeleoEvents, Failure> {
        if let Err(failure) = &ended
            && failure.status == SpeleoStatus::Internal
        {
            self.is_running = false;
            owner.log.write(SpeleoLogLevel::Error, &failure.message);
        }
        ended?;
        self.is_running = false;
        Ok(self.events.fill(self.world.events(), owner))
    }
}

fn budget(milliseconds: f64) -> Result<Budget, InputError> {
    if milliseconds == SPELEO_LOCKSTEP {
        return Ok(Budget::Lockstep);
    }
    InputError::check("`budget_ms`", milliseconds, 0.0, MAX_BUDGET_MS)?;
    Ok(Budget::Time(Duration::from_secs_f64(milliseconds / 1e3)))
}

/// Runs a whole frame: `speleo_begin_frame` and `speleo_end_frame`. Frame thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_step(
    world: Option<&SpeleoWorld>,
    budget_ms: f64,
    out: Option<&mut MaybeUninit<SpeleoEvents>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let (owner, budget) = (given(world, "world")?, budget(budget_ms)?);
        let mut frames = owner.frames()?;
        owner.meshes().free_removed();
        let ended = frames.world.step(budget).map(drop);
        frames.deliver(owner, ended.map_err(Into::into))
    })
}

/// Takes the queued commands, starts the frame's jobs on the workers, and returns. The last frame's
/// events end here.
///
/// `budget_ms` is SPELEO_LOCKSTEP, or counts from now: the frame starts at least one job, and no
/// other that is likely to end later. The rest carries over. Frame thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_begin_frame(
    world: Option<&SpeleoWorld>,
    budget_ms: f64,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || {
        let (owner, budget) = (given(world, "world")?, budget(budget_ms)?);
        let mut frames = owner.frames()?;
        frames.world.begin_frame(budget)?;
        frames.is_running = true;
        owner.meshes().free_removed();
        Ok(())
    })
}

/// Works on the frame's jobs until they or the budget run out, and publishes the results. After
/// INTERNAL the frame is over too, with nothing published, and the next one goes on. Frame thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_end_frame(
    world: Option<&SpeleoWorld>,
    out: Option<&mut MaybeUninit<SpeleoEvents>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let owner = given(world, "world")?;
        let mut frames = owner.frames()?;
        let ended = frames.world.end_frame().map(drop);
        frames.deliver(owner, ended.map_err(Into::into))
    })
}
