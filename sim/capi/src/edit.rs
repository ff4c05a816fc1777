use std::ffi::c_char;
use std::mem::MaybeUninit;

use sim::{Brush, Edit};

use crate::boundary::{call, choice, text};
use crate::commands::{SpeleoTicket, command};
use crate::def::{self, Def};
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::values::SpeleoVec3;
use crate::world::SpeleoWorld;

/// As an edit's `power`: it carves rock of any hardness.
pub const SPELEO_ANY_HARDNESS: f64 = -1.0;

/// What an edit makes of its brush's inside.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpeleoAction {
    /// Air.
    Carve = 0,
    /// Rock.
    Fill = 1,
}

/// The shape of an edit's brush.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpeleoShape {
    /// It uses `at` and `radius`.
    Sphere = 0,
    /// It uses `at`, `half_extents` and `rotation`.
    Box = 1,
    /// It uses `at`, `to` and `radius`.
    Capsule = 2,
    /// It has flat ends, and uses `at`, `to` and `radius`.
    Cylinder = 3,
}

/// One change to the terrain, of at most 50,000 cubic metres. A wide, thin one is refused too if it
/// has more than 2^25 lattice points in or within 7 voxels of it.
#[repr(C)]
pub struct SpeleoEditDef {
    /// Set by `speleo_edit_def_defaults`.
    pub size: usize,
    /// A SpeleoAction. Default: CARVE.
    pub action: u32,
    /// A SpeleoShape. Default: SPHERE.
    pub shape: u32,
    /// The brush's middle, or one end of a capsule's or a cylinder's axis.
    pub at: SpeleoVec3,
    /// The other end.
    pub to: SpeleoVec3,
    /// In metres. Default: 1.
    pub radius: f64,
    /// Half a box's size along its own axes, in metres. Default: 1, 1, 1.
    pub half_extents: SpeleoVec3,
    /// A box's turn, as a quaternion of any length. Default: none.
    pub rotation: [f32; 4],
    /// The share of the way to the brush's shape that the field moves, above 0 and up to 1. A held
    /// tool sends one weak edit a frame. Default: 1.
    pub strength: f64,
    /// A carve leaves rock whose hardness is above this. Default: SPELEO_ANY_HARDNESS.
    pub power: f64,
    /// A carve also removes and reports the pieces that it cuts loose, if they are at most this many
    /// metres wide, up to 16. Default: 0, for none.
    pub loosen: f64,
    /// The rock type that a fill makes. Default: NULL, for the one native to the place.
    pub material: *const c_char,
}

// SAFETY: it starts with its size, and has only numbers and a pointer that may be null.
unsafe impl Def for SpeleoEditDef {
    fn defaults() -> Self {
        Self {
            size: size_of::<Self>(),
            action: SpeleoAction::Carve as u32,
            shape: SpeleoShape::Sphere as u32,
            at: SpeleoVec3::default(),
            to: SpeleoVec3::default(),
            radius: 1.0,
            half_extents: [1.0; 3].into(),
            rotation: [0.0, 0.0, 0.0, 1.0],
            strength: 1.0,
            power: SPELEO_ANY_HARDNESS,
            loosen: 0.0,
            material: std::ptr::null(),
        }
    }
}

impl SpeleoEditDef {
    fn brush(&self) -> Result<Brush, Failure> {
        let (at, to, radius) = (self.at.into(), self.to.into(), self.radius);
        let shapes =
            [SpeleoShape::Sphere, SpeleoShape::Box, SpeleoShape::Capsule, SpeleoShape::Cylinder];
        Ok(match choice(self.shape, &shapes, "shape")? {
            SpeleoShape::Sphere => Brush::Sphere { center: at, radius },
            SpeleoShape::Box => Brush::Box {
                center: at,
                half_extents: self.half_extents.into(),
                rotation: self.rotation,
            },
            SpeleoShape::Capsule => Brush::Capsule { from: at, to, radius },
            SpeleoShape::Cylinder => Brush::Cylinder { from: at, to, radius },
        })
    }
}

/// Fills a def. `size` is its `sizeof`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_edit_def_defaults(
    def: *mut SpeleoEditDef,
    size: usize,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    // SAFETY: the header asks for the def's true size.
    call(error, || unsafe { def::write_defaults(def, size) })
}

/// Carves or fills, whether or not the place is loaded. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_edit(
    world: Option<&SpeleoWorld>,
    def: *const SpeleoEditDef,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| {
        // SAFETY: the header asks for a def whose `size` is true.
        let def = unsafe { def::read(def) }?;
        let brush = def.brush()?;
        let mut edit =
            match choice(def.action, &[SpeleoAction::Carve, SpeleoAction::Fill], "action")? {
                SpeleoAction::Carve => Edit::carve(brush),
                SpeleoAction::Fill => Edit::fill(brush),
            };
        edit.strength = def.strength;
        edit.power = (def.power != SPELEO_ANY_HARDNESS).then_some(def.power);
        edit.loosen = (def.loosen != 0.0).then_some(def.loosen);
        // SAFETY: the header asks for text that ends in a zero.
        edit.material = unsafe { text(def.material, "material") }?.map(Into::into);
        Ok(handle.edit(edit)?)
    })
}

/// Takes back the latest edit exactly: its rock, its props and its charge. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_undo(
    world: Option<&SpeleoWorld>,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.undo()?))
}
