//! What a world is made from, and how it runs.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::null;
use std::sync::Arc;

use sim::{Config, Recovery, Source};
use speleo_formats::save::SaveFolder;

use crate::boundary::{array, call, choice, text};
use crate::callbacks::{
    HostProfiler, SpeleoLogCallback, SpeleoZoneBeginCallback, SpeleoZoneEndCallback, User,
};
use crate::def::{self, Def};
use crate::pool::SpeleoPool;
use crate::spec::SpeleoSpec;
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::values::SpeleoBytes;

/// What to do with a save folder.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpeleoSaveMode {
    /// Goes on in it, whatever `spec` and `state` are. If it is absent or empty, it is made from them.
    Open = 0,
    /// Makes it, and refuses one that is not empty.
    Create = 1,
    /// Starts from it, and never writes to it.
    Read = 2,
    /// Goes on from what is sound in a damaged one, and keeps a copy of its journal.
    Salvage = 3,
}

/// Vector instructions. They change speed, never results. One that the CPU lacks is an error.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpeleoSimd {
    Auto = 0,
    /// What every CPU of the target has.
    Baseline = 1,
    Avx2 = 2,
    Avx512 = 3,
    Neon = 4,
}

/// What a world starts from, and how it runs. Pointers default to NULL.
#[repr(C)]
pub struct SpeleoWorldDef {
    /// Set by `speleo_world_def_defaults`.
    pub size: usize,
    /// A new world's spec. Give this or `state`, unless `save_folder` has a save.
    pub spec: *const SpeleoSpec,
    /// What `speleo_view_state` gave, for a game with its own save system.
    pub state: SpeleoBytes,
    /// The folder that the world is kept in, by a thread of its own. Without it, nothing is saved.
    pub save_folder: *const c_char,
    /// A SpeleoSaveMode. Default: OPEN.
    pub save_mode: u32,
    /// A SpeleoSimd. Default: AUTO.
    pub simd: u32,
    /// Its workers. Without it, the world starts one thread less than there are cores.
    pub pool: *const SpeleoPool,
    /// The most mesh events in a frame; tiles that must change together can exceed it, and so can an
    /// edit's beside them. Default: 256.
    pub max_mesh_changes: usize,
    /// The most bytes of resident meshes; the furthest give way. Default: 1 GiB.
    pub max_mesh_bytes: usize,
    /// How many frames the flight recorder keeps, up to 262,144 zones in all. Default: 0.
    pub recorded_frames: usize,
    pub on_log: SpeleoLogCallback,
    pub on_zone_begin: SpeleoZoneBeginCallback,
    pub on_zone_end: SpeleoZoneEndCallback,
    /// For the three callbacks. Keep it valid until the world is destroyed.
    pub user: *mut c_void,
    /// The most resident props; the furthest give way. Default: 1,000,000.
    pub max_props: usize,
    /// The most bytes of vertices and indices in a frame's new meshes, or 0 for no limit. One group of
    /// tiles that must change together can exceed it, and then comes alone. Default: 0.
    pub max_upload_bytes: usize,
    /// How far meshes may stray from the plain surface to save triangles, in cells of each one's own
    /// level: from 0 to 0.5. 99% of the surface stays within it, and all within three times that.
    /// Default: 0, which is off.
    pub simplify: f64,
    /// The most bytes of stored edits that stay loaded, from 1 MiB. Those read longest ago give way, and
    /// load again when they are needed. Default: 64 MiB.
    pub max_edit_bytes: usize,
}

// SAFETY: it starts with its size, and has only numbers and pointers that may be null.
unsafe impl Def for SpeleoWorldDef {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, max_props);

    fn defaults() -> Self {
        let Config {
            max_mesh_changes,
            max_mesh_bytes,
            max_props,
            max_edit_bytes,
            recorded_frames,
            ..
        } = Config::default();
        Self {
            size: size_of::<Self>(),
            spec: null(),
            state: SpeleoBytes::of(&[]),
            save_folder: null(),
            save_mode: SpeleoSaveMode::Open as u32,
            simd: SpeleoSimd::Auto as u32,
            pool: null(),
            max_mesh_changes,
            max_mesh_bytes,
            max_props,
            max_upload_bytes: 0,
            simplify: 0.0,
            max_edit_bytes,
            recorded_frames,
            on_log: None,
            on_zone_begin: None,
            on_zone_end: None,
            user: std::ptr::null_mut(),
        }
    }
}

/// Fills a def. `size` is its `sizeof`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_world_def_defaults(
    def: *mut SpeleoWorldDef,
    size: usize,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    // SAFETY: the header asks for the def's true size.
    call(error, || unsafe { def::write_defaults(def, size) })
}

impl SpeleoWorldDef {
    /// # Safety
    /// Its pointers are null or live.
    pub(crate) unsafe fn config(&self) -> Result<Config, Failure> {
        use SpeleoSimd::{Auto, Avx2, Avx512, Baseline, Neon};
        let simd = match choice(self.simd, &[Auto, Baseline, Avx2, Avx512, Neon], "simd")? {
            Auto => "auto",
            Baseline => "baseline",
            Avx2 => "avx2",
            Avx512 => "avx512",
            Neon => "neon",
        };
        let mut config = Config::default();
        config.simd = simd.parse().map_err(|error| SpeleoStatus::BadArgument.because(error))?;
        // SAFETY: the caller's promise.
        config.pool = unsafe { self.pool.as_ref() }.map(|pool| pool.workers.clone());
        config.max_mesh_changes = self.max_mesh_changes;
        config.max_mesh_bytes = self.max_mesh_bytes;
        config.max_props = self.max_props;
        config.max_upload_bytes = Some(self.max_upload_bytes).filter(|&bytes| bytes > 0);
        config.simplify = self.simplify;
        config.max_edit_bytes = self.max_edit_bytes;
        config.recorded_frames = self.recorded_frames;
        let (begin, end, user) = (self.on_zone_begin, self.on_zone_end, User(self.user));
        if begin.is_some() || end.is_some() {
            config.profiler = Some(Arc::new(HostProfiler { begin, end, user }));
        }
        Ok(config)
    }

    /// # Safety
    /// Its pointers are null or live.
    pub(crate) unsafe fn source(&self) -> Result<Source, Failure> {
        use SpeleoSaveMode::{Create, Open, Read, Salvage};
        let mode = choice(self.save_mode, &[Open, Create, Read, Salvage], "save_mode")?;
        // SAFETY: the caller's promise.
        let (spec, state, folder) = unsafe {
            let state = array(self.state.data, self.state.size, "state.data")?;
            (self.spec.as_ref(), state, text(self.save_folder, "save_folder")?)
        };
        let fresh = || match (spec, state) {
            (Some(spec), []) => Ok(Source::from(spec.0.clone())),
            (None, [_, ..]) => Ok(Source::from_bytes(state)?),
            _ => Err(SpeleoStatus::BadArgument
                .because("a new world needs either `spec` or `state`, and not both")),
        };
        Ok(match (folder, mode) {
            (None, _) => fresh()?,
            (Some(""), _) => {
                return Err(SpeleoStatus::BadArgument
                    .because("`save_folder` is empty; for no save, leave it NULL"));
            }
            (Some(folder), Read) => Source::read(folder)?,
            (Some(folder), Salvage) => Source::open(folder, Recovery::Salvage)?,
            (Some(folder), Open) if !SaveFolder::is_vacant(folder.as_ref()) => {
                Source::open(folder, Recovery::Strict)?
            }
            (Some(folder), Open | Create) => fresh()?.saved_to(folder)?,
        })
    }
}
