//! Queries that look for something: places, rock, rooms and props.

use std::mem::MaybeUninit;

use sim::{Facing, SpotQuery};

use super::field::SpeleoHit;
use super::{SpeleoView, snapshot};
use crate::boundary::{answer, choice, given_text};
use crate::frame::prop::SpeleoProp;
use crate::memory::SpeleoMemory;
use crate::paths::SpeleoMover;
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::{SpeleoVec3, first};

/// A point, or none.
#[repr(C)]
pub struct SpeleoFound {
    pub at: SpeleoVec3,
    /// If false, `at` is zero.
    pub is_found: bool,
    pub reserved: [u8; 15],
}

/// A kind of surface. A floor is no steeper than the mover's `slope`, and a ceiling likewise.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpeleoFacing {
    Floor = 0,
    Wall = 1,
    Ceiling = 2,
}

/// Asks for places in a box at which a mover fits.
#[repr(C)]
pub struct SpeleoSpotQuery {
    pub min: SpeleoVec3,
    pub max: SpeleoVec3,
    /// The most spots, up to 4,096.
    pub count: u32,
    /// A SpeleoFacing.
    pub facing: u32,
    /// A walker on a floor must be able to stand there. Otherwise a ball of its radius must fit.
    pub mover: SpeleoMover,
    /// Another gives other spots.
    pub seed: u64,
}

/// A place on the surface.
#[repr(C)]
pub struct SpeleoSpot {
    /// A walker's feet. A ball's centre is its radius further along the normal.
    pub at: SpeleoVec3,
    /// A unit vector toward the air.
    pub normal: SpeleoVec3,
}

/// They are the caller's.
#[repr(C)]
pub struct SpeleoSpots {
    pub spots: *const SpeleoSpot,
    pub count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

/// The field at the points of a grid, with X varying fastest and then Y. It is the caller's.
#[repr(C)]
pub struct SpeleoGrid {
    /// The points along each axis.
    pub size: [usize; 3],
    /// In metres, and negative in rock.
    pub density: *const f64,
    /// Rock types' numbers, as for `speleo_view_rock`.
    pub rock: *const u8,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

/// A room, or a junction of tunnels.
#[repr(C)]
pub struct SpeleoRoom {
    /// The same in every run of one spec.
    pub id: u64,
    /// Where the world's walker can stand, near its middle.
    pub at: SpeleoVec3,
    /// In metres; 0 for a junction.
    pub radius: f64,
    /// Its stratum's.
    pub slot: usize,
    pub reserved: [u64; 2],
}

/// Two rooms between which the walker can go directly.
#[repr(C)]
pub struct SpeleoLink {
    pub ids: [u64; 2],
}

/// They are the caller's.
#[repr(C)]
pub struct SpeleoRooms {
    /// By id.
    pub rooms: *const SpeleoRoom,
    pub room_count: usize,
    pub links: *const SpeleoLink,
    pub link_count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

/// By id. They are the caller's.
#[repr(C)]
pub struct SpeleoProps {
    pub props: *const SpeleoProp,
    pub count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

impl From<Option<[f64; 3]>> for SpeleoFound {
    fn from(at: Option<[f64; 3]>) -> Self {
        Self { at: at.unwrap_or_default().into(), is_found: at.is_some(), reserved: [0; 15] }
    }
}

/// The nearest point of the collision triangles within so many metres, up to 64. The distance is negative
/// from inside rock. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_closest(
    view: Option<&SpeleoView>,
    at: SpeleoVec3,
    within: f64,
    out: Option<&mut MaybeUninit<SpeleoHit>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(SpeleoHit::new(snapshot(view)?.closest(at.into(), within)?)))
}

/// The nearest centre within so many metres, up to 32, at which an upright capsule is clear of rock. Its
/// whole `height` is from twice its radius to 16 m. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_push_out(
    view: Option<&SpeleoView>,
    at: SpeleoVec3,
    radius: f64,
    height: f64,
    within: f64,
    out: Option<&mut MaybeUninit<SpeleoFound>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(snapshot(view)?.push_out(at.into(), radius, height, within)?.into()))
}

/// The nearest point of a rock type within so many metres, up to 64. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_view_find(
    view: Option<&SpeleoView>,
    at: SpeleoVec3,
    material: *const std::ffi::c_char,
    within: f64,
    out: Option<&mut MaybeUninit<SpeleoFound>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        // SAFETY: the header asks for text that ends in a zero.
        let material = unsafe { given_text(material, "material") }?;
        Ok(snapshot(view)?.find(at.into(), material, within)?.into())
    })
}

/// Spread evenly. The box may touch 32,768 tiles of level 0. Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_spots(
    view: Option<&SpeleoView>,
    query: SpeleoSpotQuery,
    out: Option<&mut MaybeUninit<SpeleoSpots>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        use SpeleoFacing::{Ceiling, Floor, Wall};
        let facing = match choice(query.facing, &[Floor, Wall, Ceiling], "facing")? {
            Floor => Facing::Floor,
            Wall => Facing::Wall,
            Ceiling => Facing::Ceiling,
        };
        let mut own =
            SpotQuery::new(query.min.into(), query.max.into(), query.count as usize, facing);
        (own.mover, own.seed) = (query.mover.read()?, query.seed);
        let spots = snapshot(view)?.spots(&own)?.into_iter();
        let spots: Vec<_> = spots
            .map(|spot| SpeleoSpot { at: spot.at.into(), normal: spot.normal.into() })
            .collect();
        Ok(SpeleoSpots {
            spots: first(&spots),
            count: spots.len(),
            memory: SpeleoMemory::keeping(spots),
        })
    })
}

/// Samples at `min` and at each `spacing` metres from there, up to and including `max`: at most 2^24.
/// Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_grid(
    view: Option<&SpeleoView>,
    min: SpeleoVec3,
    max: SpeleoVec3,
    spacing: f64,
    out: Option<&mut MaybeUninit<SpeleoGrid>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let grid = snapshot(view)?.grid(min.into(), max.into(), spacing)?;
        Ok(SpeleoGrid {
            size: grid.size,
            density: first(&grid.density),
            rock: first(&grid.rock),
            memory: SpeleoMemory::keeping(grid),
        })
    })
}

/// The rooms in a box as they were generated, up to 1,024. Each link is walked, so keep it off a frame
/// thread. Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_rooms(
    view: Option<&SpeleoView>,
    min: SpeleoVec3,
    max: SpeleoVec3,
    out: Option<&mut MaybeUninit<SpeleoRooms>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let found = snapshot(view)?.rooms(min.into(), max.into())?;
        let room = |room: &sim::Room| SpeleoRoom {
            id: room.id,
            at: room.at.into(),
            radius: room.radius,
            slot: room.slot,
            reserved: [0; 2],
        };
        let rooms: Vec<_> = found.rooms.iter().map(room).collect();
        let links: Vec<_> = found.links.iter().map(|&ids| SpeleoLink { ids }).collect();
        Ok(SpeleoRooms {
            rooms: first(&rooms),
            room_count: rooms.len(),
            links: first(&links),
            link_count: links.len(),
            memory: SpeleoMemory::keeping((rooms, links)),
        })
    })
}

/// The props in a box, whether or not they are handed out. Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_props(
    view: Option<&SpeleoView>,
    min: SpeleoVec3,
    max: SpeleoVec3,
    out: Option<&mut MaybeUninit<SpeleoProps>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let owners = snapshot(view)?.props(min.into(), max.into())?;
        let props: Vec<_> = owners.iter().map(SpeleoProp::new).collect();
        Ok(SpeleoProps {
            props: first(&props),
            count: props.len(),
            memory: SpeleoMemory::keeping((props, owners)),
        })
    })
}
