//! What every function does at the boundary: it checks pointers and stops panics.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::float_mode::with_default_floats;
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::values::SpeleoVec3;

/// Rises when a release adds to this header. A library serves its own version and all before.
pub const SPELEO_ABI_VERSION: u32 = 2;

/// Call it once with SPELEO_ABI_VERSION, to learn if the library is too old. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_check_version(
    version: u32,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || match version {
        1..=SPELEO_ABI_VERSION => Ok(()),
        _ => Err(SpeleoStatus::BadVersion.because(format_args!(
            "this libspeleo serves ABI versions up to {SPELEO_ABI_VERSION}, not {version}"
        ))),
    })
}

/// Runs the body of an exported function.
pub(crate) fn call(
    error: Option<&mut MaybeUninit<SpeleoError>>,
    body: impl FnOnce() -> Result<(), Failure>,
) -> SpeleoStatus {
    let result = with_default_floats(|| catch_unwind(AssertUnwindSafe(body)));
    let result = result.unwrap_or_else(|panic| {
        let text = speleo_jobs::panic_text(&*panic);
        Err(SpeleoStatus::Internal.because(format_args!("Speleo panicked: {text}")))
    });
    let Err(Failure { status, message }) = result else { return SpeleoStatus::Ok };
    if let Some(error) = error {
        error.write(SpeleoError::new(&message));
    }
    status
}

/// The same for a function with one output, which is checked before anything is done.
pub(crate) fn answer<T>(
    error: Option<&mut MaybeUninit<SpeleoError>>,
    out: Option<&mut MaybeUninit<T>>,
    body: impl FnOnce() -> Result<T, Failure>,
) -> SpeleoStatus {
    call(error, || {
        given(out, "out")?.write(body()?);
        Ok(())
    })
}

pub(crate) fn given<T>(pointer: Option<T>, name: &str) -> Result<T, Failure> {
    pointer.ok_or_else(|| SpeleoStatus::BadArgument.because(format_args!("`{name}` is NULL")))
}

pub(crate) fn check_given<T>(pointer: *const T, name: &str) -> Result<(), Failure> {
    given((!pointer.is_null()).then_some(()), name)
}

/// Writes an output that the host may leave NULL.
pub(crate) fn write_if_given<T>(out: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}

/// Hands an object to the host, which gives it back as a box.
pub(crate) fn owned<T>(object: T) -> *mut T {
    Box::into_raw(Box::new(object))
}

/// Picks the value that an enum's number stands for. `choices` are in order, from 0.
pub(crate) fn choice<T: Copy>(number: u32, choices: &[T], name: &str) -> Result<T, Failure> {
    let last = choices.len() - 1;
    choices.get(number as usize).copied().ok_or_else(|| {
        SpeleoStatus::BadArgument
            .because(format_args!("`{name}` must be from 0 to {last}, not {number}"))
    })
}

/// # Safety
/// `text` is null, or ends in a zero and lives for `'a`.
pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>, Failure> {
    // SAFETY: it is not null, and the rest is the caller's promise.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose()
        .map_err(|_| SpeleoStatus::BadArgument.because(format_args!("`{name}` is not UTF-8")))
}

/// The same for text that must not be NULL.
///
/// # Safety
/// As for [`text`].
pub(crate) unsafe fn given_text<'a>(start: *const c_char, name: &str) -> Result<&'a str, Failure> {
    // SAFETY: the caller's promise.
    given(unsafe { text(start, name) }?, name)
}

/// # Safety
/// `first` is null, or starts `count` elements that live for `'a`.
pub(crate) unsafe fn array<'a, T>(
    first: *const T,
    count: usize,
    name: &str,
) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    check_given(first, name)?;
    if count > isize::MAX as usize / size_of::<T>() {
        let reason = format!("`{name}` cannot have {count} elements");
        return Err(SpeleoStatus::BadArgument.because(reason));
    }
    // SAFETY: it is not null, its size is possible, and the rest is the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// The host's points as the engine takes them, with no copy.
///
/// # Safety
/// As for [`array()`].
pub(crate) unsafe fn point_array<'a>(
    first: *const SpeleoVec3,
    count: usize,
    name: &str,
) -> Result<&'a [[f64; 3]], Failure> {
    // SAFETY: the caller's promise, and each point is three doubles.
    unsafe { array(first.cast(), count, name) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(body: impl FnOnce() -> Result<(), Failure>) -> (SpeleoStatus, String) {
        let mut error = MaybeUninit::new(SpeleoError::new(""));
        let status = call(Some(&mut error), body);
        // SAFETY: it was made with a message, and every message ends in a zero.
        let message = unsafe { CStr::from_ptr(error.assume_init_ref().message.as_ptr()) };
        (status, message.to_str().unwrap().to_owned())
    }

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        let expected = (SpeleoStatus::Internal, "Speleo panicked: tile 7".to_owned());
        assert_eq!(outcome(|| panic!("tile 7")), expected);
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        let (_, message) = outcome(|| Err(SpeleoStatus::BadData.because("€".repeat(1000))));
        assert_eq!(message, "€".repeat(681) + "...");
    }
}
