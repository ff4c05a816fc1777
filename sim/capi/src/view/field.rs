//! Samples, rays, sweeps and surveys.

use std::mem::MaybeUninit;

use sim::Hit;

use super::{SpeleoView, snapshot};
use crate::boundary::{answer, call, check_given, point_array};
use crate::memory::SpeleoMemory;
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::{SpeleoString, SpeleoVec3, SpeleoYield, first};

/// The field at one point.
#[repr(C)]
pub struct SpeleoSample {
    /// Negative in rock. Near the surface it is about the distance to it in metres; it stops at 4.
    pub density: f64,
    /// The rock type that is there, or would be if it were not air.
    pub material: SpeleoString,
    pub reserved: [u64; 2],
}

/// Where a ray or a capsule meets rock.
#[repr(C)]
#[derive(Default)]
pub struct SpeleoHit {
    /// On the rock, in world metres.
    pub at: SpeleoVec3,
    /// A unit vector toward the air.
    pub normal: SpeleoVec3,
    /// How far the ray or the capsule went, in metres.
    pub distance: f64,
    pub material: SpeleoString,
    /// If false, the way was clear and the rest is zero.
    pub is_hit: bool,
    pub reserved: [u8; 23],
}

/// All points within a radius of a segment. Equal ends make a sphere.
#[repr(C)]
pub struct SpeleoCapsule {
    /// The ends of its axis, at most 16 m apart.
    pub from: SpeleoVec3,
    pub to: SpeleoVec3,
    /// From 0.001 to 4 m.
    pub radius: f64,
}

/// What a box holds. It is the caller's.
#[repr(C)]
pub struct SpeleoSurvey {
    /// Each rock type that is in it.
    pub rocks: *const SpeleoYield,
    pub rock_count: usize,
    /// The rest of it, in cubic metres.
    pub air: f64,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
    pub reserved: [u64; 4],
}

impl SpeleoHit {
    /// A rock type's name is shared with the view's plan, so it outlives `hit`.
    pub(super) fn new(hit: Option<Hit>) -> Self {
        hit.map_or_else(Self::default, |hit| Self {
            at: hit.at.into(),
            normal: hit.normal.into(),
            distance: hit.distance,
            material: SpeleoString::of(&hit.material),
            is_hit: true,
            reserved: [0; 23],
        })
    }
}

/// Writes `count` samples to `out`, one for each point. Neighbours in the list share work.
/// Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_view_sample(
    view: Option<&SpeleoView>,
    points: *const SpeleoVec3,
    count: usize,
    out: *mut SpeleoSample,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || {
        if count > 0 {
            check_given(out, "out")?;
        }
        // SAFETY: the header asks for `count` points.
        let points = unsafe { point_array(points, count, "points") }?;
        for (index, sample) in snapshot(view)?.sample(points)?.iter().enumerate() {
            let (density, material) = (sample.density, SpeleoString::of(&sample.material));
            // SAFETY: the header asks for room for `count` samples, and there is one a point.
            unsafe { out.add(index).write(SpeleoSample { density, material, reserved: [0; 2] }) };
        }
        Ok(())
    })
}

/// The first rock from `from` to `to`, which are at most 20 km apart. It is within half a voxel of
/// the collision mesh. A ray that starts in rock hits at distance 0. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_raycast(
    view: Option<&SpeleoView>,
    from: SpeleoVec3,
    to: SpeleoVec3,
    out: Option<&mut MaybeUninit<SpeleoHit>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(SpeleoHit::new(snapshot(view)?.raycast(from.into(), to.into())?)))
}

/// Where a capsule first touches the collision triangles as it moves by `motion`, of at most 1 km.
/// One that starts more than 0.1 mm into rock hits at distance 0, even with no motion. One that only
/// touches can slide along or move away. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_sweep(
    view: Option<&SpeleoView>,
    capsule: SpeleoCapsule,
    motion: SpeleoVec3,
    out: Option<&mut MaybeUninit<SpeleoHit>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let axis = [capsule.from.into(), capsule.to.into()];
        Ok(SpeleoHit::new(snapshot(view)?.sweep_capsule(axis, capsule.radius, motion.into())?))
    })
}

/// The rock in a box, by type. An edit within the box changes that by just what it reports. The box
/// may touch 2^28 cells, which is a cube of about 160 m at the default voxel size. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_survey(
    view: Option<&SpeleoView>,
    min: SpeleoVec3,
    max: SpeleoVec3,
    out: Option<&mut MaybeUninit<SpeleoSurvey>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let survey = snapshot(view)?.survey(min.into(), max.into())?;
        let rocks = SpeleoYield::all(&survey.volume);
        Ok(SpeleoSurvey {
            rocks: first(&rocks),
            rock_count: rocks.len(),
            air: survey.air,
            memory: SpeleoMemory::keeping((rocks, survey)),
            reserved: [0; 4],
        })
    })
}
