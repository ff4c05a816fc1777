//! Definition structs, which can grow: a host's may be shorter than ours.

use crate::boundary::{check_given, given};
use crate::status::{Failure, SpeleoStatus};

/// # Safety
/// The type is `repr(C)`, starts with `size: usize`, and is valid with any bits in its fields.
pub(crate) unsafe trait Def: Sized {
    /// Its size in ABI version 1. One that grows sets this to the offset of its first new field.
    const FIRST_SIZE: usize = size_of::<Self>();

    fn defaults() -> Self;
}

fn check_size<T: Def>(size: usize) -> Result<(), Failure> {
    if (T::FIRST_SIZE..=size_of::<T>()).contains(&size) {
        return Ok(());
    }
    Err(SpeleoStatus::BadVersion.because(format_args!(
        "the def's size is {size}, and this library's is {}: fill it with its `_defaults` function \
         and `sizeof`, from a header that is no newer than the library",
        size_of::<T>()
    )))
}

/// # Safety
/// `def` is null, or has room for `size` bytes.
pub(crate) unsafe fn write_defaults<T: Def>(def: *mut T, size: usize) -> Result<(), Failure> {
    check_given(def, "def")?;
    check_size::<T>(size)?;
    let defaults = T::defaults();
    // SAFETY: both have `size` bytes, which include the leading size field.
    unsafe {
        def.cast::<u8>().copy_from_nonoverlapping((&raw const defaults).cast(), size);
        def.cast::<usize>().write(size);
    }
    Ok(())
}

/// The host's def, with defaults for the fields that it lacks.
///
/// # Safety
/// `def` is null, or has as many bytes as its size field says.
pub(crate) unsafe fn read<T: Def>(def: *const T) -> Result<T, Failure> {
    // SAFETY: every version of a def starts with its size.
    let size = *given(unsafe { def.cast::<usize>().as_ref() }, "def")?;
    check_size::<T>(size)?;
    let mut whole = T::defaults();
    // SAFETY: both have `size` bytes, and any bits are valid in a def.
    unsafe { (&raw mut whole).cast::<u8>().copy_from_nonoverlapping(def.cast(), size) };
    Ok(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    struct Grown([usize; 3]);

    // SAFETY: it is three integers, and the first is its size.
    unsafe impl Def for Grown {
        const FIRST_SIZE: usize = 2 * size_of::<usize>();

        fn defaults() -> Self {
            Self([0, 10, 20])
        }
    }

    #[test]
    fn an_older_host_keeps_its_memory_and_gets_defaults_for_new_fields() {
        let mut old = Grown([7; 3]);
        // SAFETY: `old` is longer than the size that it claims.
        assert!(unsafe { write_defaults(&raw mut old, Grown::FIRST_SIZE) }.is_ok());
        assert_eq!(old.0, [Grown::FIRST_SIZE, 10, 7]);
        old.0[1] = 11;
        // SAFETY: the same.
        let whole = unsafe { read(&raw const old) }.ok().unwrap();
        assert_eq!(whole.0, [Grown::FIRST_SIZE, 11, 20]);
    }
}
