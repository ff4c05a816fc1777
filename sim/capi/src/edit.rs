use std::ffi::c_char;
use std::mem::MaybeUninit;

use sim::{Action, Brush, Edit, Handle, MAX_GROUP_EDITS, Plane, Roughness, Stamp};

use crate::boundary::{call, choice, given, given_text, text};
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
    /// Its rock gets the type `material`.
    Paint = 2,
    /// Its surface is evened out.
    Smooth = 3,
    /// Air on the side of `plane_normal`, and rock on the other.
    Flatten = 4,
    /// What was generated.
    Restore = 5,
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
    /// One of the world's shapes. It uses `stamp`, `at`, `rotation` and `scale`.
    Stamp = 4,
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
    /// A box's or a stamp's turn, as a quaternion of any length. Default: none.
    pub rotation: [f32; 4],
    /// The share of the way to the brush's shape that the field moves, above 0 and up to 1. A held
    /// tool sends one weak edit a frame. Default: 1.
    pub strength: f64,
    /// It leaves rock whose hardness is above this, unless it is a fill or a restore. Default:
    /// SPELEO_ANY_HARDNESS.
    pub power: f64,
    /// It also removes and reports the pieces that it cuts loose, if they are at most this many
    /// metres wide, up to 16. Default: 0, for none.
    pub loosen: f64,
    /// The rock type that a paint gives, or that a fill or a flatten makes. Default: NULL, for the one
    /// native to the place; a paint needs a name.
    pub material: *const c_char,
    /// Noise moves the brush's wall in and out by up to this many metres, at most 16. Default: 0.
    pub roughness_amplitude: f64,
    /// About the metres from one of its lumps to the next. Default: 2.
    pub roughness_wavelength: f64,
    /// A point on a flatten's plane.
    pub plane_at: SpeleoVec3,
    /// Toward the air, of any length. Default: 0, 0, 1.
    pub plane_normal: SpeleoVec3,
    /// A number of yours, which travels in the record and comes back in each peer's SpeleoEffect.
    /// Default: 0, for none.
    pub tag: u64,
    /// The name of a stamp's shape, among those of the last frame's spec. Default: NULL.
    pub stamp: *const c_char,
    /// A stamp's scale, from 0.01 to 100. Default: 1.
    pub scale: f64,
}

// SAFETY: it starts with its size, and has only numbers and pointers that may be null.
unsafe impl Def for SpeleoEditDef {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, roughness_amplitude);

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
            roughness_amplitude: 0.0,
            roughness_wavelength: 2.0,
            plane_at: SpeleoVec3::default(),
            plane_normal: [0.0, 0.0, 1.0].into(),
            tag: 0,
            stamp: std::ptr::null(),
            scale: 1.0,
        }
    }
}

impl SpeleoEditDef {
    /// # Safety
    /// `stamp` is null, or ends in a zero.
    unsafe fn brush(&self, handle: &Handle) -> Result<Brush, Failure> {
        let (at, to, radius) = (self.at.into(), self.to.into(), self.radius);
        let shapes = [
            SpeleoShape::Sphere,
            SpeleoShape::Box,
            SpeleoShape::Capsule,
            SpeleoShape::Cylinder,
            SpeleoShape::Stamp,
        ];
        Ok(match choice(self.shape, &shapes, "shape")? {
            SpeleoShape::Sphere => Brush::Sphere { center: at, radius },
            SpeleoShape::Box => Brush::Box {
                center: at,
                half_extents: self.half_extents.into(),
                rotation: self.rotation,
            },
            SpeleoShape::Capsule => Brush::Capsule { from: at, to, radius },
            SpeleoShape::Cylinder => Brush::Cylinder { from: at, to, radius },
            SpeleoShape::Stamp => {
                // SAFETY: the caller's promise.
                let name = unsafe { given_text(self.stamp, "stamp") }?;
                let stamp = Stamp::new(handle.view().snapshot().plan().spec(), name, at)
                    .map_err(|error| SpeleoStatus::BadArgument.because(error))?;
                Brush::Stamp(Stamp { rotation: self.rotation, scale: self.scale, ..stamp })
            }
        })
    }
}

/// # Safety
/// `def` is null, or its `size` is true and its text ends in a zero.
unsafe fn read_edit(def: *const SpeleoEditDef, handle: &Handle) -> Result<Edit, Failure> {
    // SAFETY: the caller's promise.
    let def = unsafe { def::read(def) }?;
    // SAFETY: the same.
    let mut edit = Edit::carve(unsafe { def.brush(handle) }?);
    let actions = [
        SpeleoAction::Carve,
        SpeleoAction::Fill,
        SpeleoAction::Paint,
        SpeleoAction::Smooth,
        SpeleoAction::Flatten,
        SpeleoAction::Restore,
    ];
    edit.action = match choice(def.action, &actions, "action")? {
        SpeleoAction::Carve => Action::Carve,
        SpeleoAction::Fill => Action::Fill,
        SpeleoAction::Paint => Action::Paint,
        SpeleoAction::Smooth => Action::Smooth,
        SpeleoAction::Flatten => Action::Flatten,
        SpeleoAction::Restore => Action::Restore,
    };
    edit.strength = def.strength;
    edit.power = (def.power != SPELEO_ANY_HARDNESS).then_some(def.power);
    edit.loosen = (def.loosen != 0.0).then_some(def.loosen);
    // SAFETY: the same.
    edit.material = unsafe { text(def.material, "material") }?.map(Into::into);
    let (amplitude, wavelength) = (def.roughness_amplitude, def.roughness_wavelength);
    edit.roughness = (amplitude != 0.0).then_some(Roughness { amplitude, wavelength });
    let plane = Plane { at: def.plane_at.into(), normal: def.plane_normal.into() };
    edit.plane = (edit.action == Action::Flatten).then_some(plane);
    edit.tag = (def.tag != 0).then_some(def.tag);
    Ok(edit)
}

/// # Safety
/// `defs` is null, or has `count` defs that [`read_edit`] can take, all of one size.
pub(crate) unsafe fn read_edits(
    defs: *const SpeleoEditDef,
    count: usize,
    handle: &Handle,
) -> Result<Vec<Edit>, Failure> {
    if !(1..=MAX_GROUP_EDITS).contains(&count) {
        let reason = format!("`count` must be from 1 to {MAX_GROUP_EDITS}, not {count}");
        return Err(SpeleoStatus::BadArgument.because(reason));
    }
    // SAFETY: every version of a def starts with its size.
    let size = *given(unsafe { defs.cast::<usize>().as_ref() }, "defs")?;
    // SAFETY: the caller's promise. The first is read first, which checks that size.
    (0..count).map(|index| unsafe { read_edit(defs.byte_add(index * size), handle) }).collect()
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

/// Changes the rock, whether or not the place is loaded. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_edit(
    world: Option<&SpeleoWorld>,
    def: *const SpeleoEditDef,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    // SAFETY: the header asks for a def whose `size` is true, and for text that ends in a zero.
    command(world, ticket, error, |handle| Ok(handle.edit(unsafe { read_edit(def, handle) }?)?))
}

/// Makes an array of 1 to 1,024 edits in order, as one record that one undo takes back. If any is
/// refused, none is made. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_edit_group(
    world: Option<&SpeleoWorld>,
    defs: *const SpeleoEditDef,
    count: usize,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| {
        // SAFETY: the header asks for `count` defs, each as for `speleo_edit`.
        Ok(handle.group(unsafe { read_edits(defs, count, handle) }?)?)
    })
}

/// Keeps later edits and falling rock out of a brush of any size, under a new id of your choice. It
/// reads only the def's shape. A world can have 4,096 such zones. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_protect(
    world: Option<&SpeleoWorld>,
    id: u64,
    brush: *const SpeleoEditDef,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| {
        // SAFETY: the header asks for a def whose `size` is true, and for text that ends in a zero.
        Ok(handle.protect(id, unsafe { def::read(brush)?.brush(handle) }?)?)
    })
}

/// Ends a protection. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_unprotect(
    world: Option<&SpeleoWorld>,
    id: u64,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.unprotect(id)?))
}

/// Takes back the latest edit or group exactly: its rock, its props and its charge. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_undo(
    world: Option<&SpeleoWorld>,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.undo()?))
}
