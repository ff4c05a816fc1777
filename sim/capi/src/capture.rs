use std::ffi::c_char;
use std::mem::MaybeUninit;

use sim::Capture;

use crate::boundary::{answer, call, given, given_text, owned};
use crate::status::{SpeleoError, SpeleoStatus};
use crate::world::SpeleoWorld;

/// The frames that a flight recorder held. It never changes, and any threads can use it at once.
pub struct SpeleoCapture(Capture);

/// Takes the recorder's frames, copying only pointers. It is refused if there are none.
/// Destroy `out`. Frame thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_capture_create(
    world: Option<&SpeleoWorld>,
    out: Option<&mut MaybeUninit<*mut SpeleoCapture>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let capture = given(world, "world")?.frames()?.world.capture();
        if capture.frames().len() == 0 {
            let reason = "no frame has been recorded; set the world's `recorded_frames`";
            return Err(SpeleoStatus::Refused.because(reason));
        }
        Ok(owned(SpeleoCapture(capture)))
    })
}

/// Writes Chrome trace JSON, for `speleo profile`, Perfetto or Tracy's importer. It takes too long
/// for a frame thread. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_capture_save(
    capture: Option<&SpeleoCapture>,
    path: *const c_char,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || {
        // SAFETY: the header asks for text that ends in a zero.
        let path = unsafe { given_text(path, "path") }?;
        let saved = given(capture, "capture")?.0.save(path);
        saved.map_err(|error| {
            SpeleoStatus::System.because(format_args!("cannot write {path}: {error}"))
        })
    })
}

/// Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_capture_destroy(
    capture: Option<Box<SpeleoCapture>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || given(capture, "capture").map(drop))
}
