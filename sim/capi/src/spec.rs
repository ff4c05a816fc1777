use std::ffi::c_char;
use std::mem::MaybeUninit;

use sim::MeshAccess;
use sim::spec::Spec;

use crate::boundary::{self, answer, array, call, given, given_text, owned};
use crate::memory::{SpeleoBuffer, SpeleoMemory};
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::values::{SpeleoString, first};

/// A valid description of a world. It never changes, and any threads can use it at once.
pub struct SpeleoSpec(pub(crate) Spec);

/// Texts about a spec, which are the caller's.
#[repr(C)]
pub struct SpeleoWarnings {
    pub warnings: *const SpeleoString,
    pub count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

impl SpeleoWarnings {
    pub(crate) fn new(texts: Vec<String>) -> Self {
        let warnings: Vec<_> = texts.iter().map(|text| SpeleoString::of(text)).collect();
        Self {
            warnings: first(&warnings),
            count: warnings.len(),
            memory: SpeleoMemory::keeping((warnings, texts)),
        }
    }
}

/// Loads a preset by its name, such as "default", or else a world file or a season manifest by its
/// path. The message lists a file's faults with their lines. Destroy `out`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_spec_load(
    preset_or_path: *const c_char,
    out: Option<&mut MaybeUninit<*mut SpeleoSpec>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        // SAFETY: the header asks for text that ends in a zero.
        let name = unsafe { given_text(preset_or_path, "preset_or_path") }?;
        Ok(owned(SpeleoSpec(sim::load_world(name)?)))
    })
}

/// The same from `size` bytes of text, which need no zero at their end. `name` stands for the file
/// in messages, and meshes and a `layout.season` are looked for beside it. A mesh must be in that
/// folder or under it. Destroy `out`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_spec_parse(
    name: *const c_char,
    text: *const c_char,
    size: usize,
    out: Option<&mut MaybeUninit<*mut SpeleoSpec>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    // SAFETY: the header asks for a name that ends in a zero, and for `size` bytes of text.
    answer(error, out, || unsafe { parse(name, text, size, MeshAccess::Folder) })
}

/// The same for a file of your own, whose meshes may be anywhere. Destroy `out`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_spec_parse_trusted(
    name: *const c_char,
    text: *const c_char,
    size: usize,
    out: Option<&mut MaybeUninit<*mut SpeleoSpec>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    // SAFETY: the header asks for the same.
    answer(error, out, || unsafe { parse(name, text, size, MeshAccess::Anywhere) })
}

/// # Safety
/// `name` ends in a zero, and `text` has `size` bytes.
unsafe fn parse(
    name: *const c_char,
    text: *const c_char,
    size: usize,
    access: MeshAccess,
) -> Result<*mut SpeleoSpec, Failure> {
    // SAFETY: the caller promises both.
    let (name, text) =
        unsafe { (boundary::text(name, "name")?, array(text.cast(), size, "text")?) };
    let name = given(name, "name")?;
    let text = str::from_utf8(text).map_err(|fault| {
        SpeleoStatus::BadData.because(format_args!("{name}: is not UTF-8: {fault}"))
    })?;
    Ok(owned(SpeleoSpec(sim::parse_world_with(name, text, access)?)))
}

/// The same world from another seed. Destroy `out`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_spec_with_seed(
    spec: Option<&SpeleoSpec>,
    seed: u64,
    out: Option<&mut MaybeUninit<*mut SpeleoSpec>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(owned(SpeleoSpec(given(spec, "spec")?.0.with_seed(seed)))))
}

/// A world file that gives every key, tags and decorations included. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_spec_text(
    spec: Option<&SpeleoSpec>,
    out: Option<&mut MaybeUninit<SpeleoBuffer>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        Ok(SpeleoBuffer::new(speleo_formats::resolved_text(&given(spec, "spec")?.0).into_bytes()))
    })
}

/// A text for each setting that can have no effect as written, which names it and says why.
/// Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_spec_warnings(
    spec: Option<&SpeleoSpec>,
    out: Option<&mut MaybeUninit<SpeleoWarnings>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(SpeleoWarnings::new(given(spec, "spec")?.0.warnings())))
}

/// A hash of every key, the same on every platform. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_spec_hash(
    spec: Option<&SpeleoSpec>,
    out: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(given(spec, "spec")?.0.hash()))
}

/// Worlds that were given it are not affected. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_spec_destroy(
    spec: Option<Box<SpeleoSpec>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || given(spec, "spec").map(drop))
}
