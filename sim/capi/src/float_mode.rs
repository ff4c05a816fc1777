//! Rust's floats assume the default mode, and engines change it: they flush denormals and trap on
//! division by zero. A thread that is started inherits its parent's mode too.

/// Runs `body` in the default mode, and then restores the thread's own. It must not unwind.
pub(crate) fn with_default_floats<T>(body: impl FnOnce() -> T) -> T {
    let own = mode::swap(mode::DEFAULT);
    let result = apart(body);
    mode::swap(own);
    result
}

/// Keeps the body's arithmetic from being moved across a change of mode.
#[inline(never)]
fn apart<T>(body: impl FnOnce() -> T) -> T {
    body()
}

#[cfg(target_arch = "x86_64")]
mod mode {
    /// MXCSR with every exception masked, rounding to nearest, and denormals kept.
    pub(super) const DEFAULT: u32 = 0x1F80;

    pub(super) fn swap(new: u32) -> u32 {
        let mut old = 0u32;
        // SAFETY: both point to live words, and `new` is the default or came from the register.
        unsafe {
            std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new, options(nostack));
        }
        old
    }
}

#[cfg(target_arch = "aarch64")]
mod mode {
    /// FPCR with no traps, rounding to nearest, and denormals kept.
    pub(super) const DEFAULT: u64 = 0;

    pub(super) fn swap(new: u64) -> u64 {
        let old;
        // SAFETY: any thread may set its FPCR, and `new` is the default or came from it.
        unsafe {
            std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new, options(nostack));
        }
        old
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod mode {
    pub(super) const DEFAULT: u8 = 0;

    pub(super) fn swap(new: u8) -> u8 {
        new
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use std::hint::black_box;

    use sim::{Brush, Budget, Config, Edit, Viewer, World};

    use super::mode;

    const FLUSH_INPUTS_AND_RESULTS: u32 = 0x8040;

    /// The hashes of a dug world's edits, and of its meshes and props, all made on this thread.
    fn hashes(preset: &str) -> (u64, u64) {
        let mut config = Config::default();
        config.threads = 1;
        let mut world = World::new(sim::load_world(preset).unwrap(), config).unwrap();
        let (handle, center) = (world.handle(), world.handle().view().snapshot().spawn());
        let mut viewer = Viewer::new(center);
        (viewer.detail_radius, viewer.distance, viewer.vertical_distance) = (4.0, 16.0, 8.0);
        handle.set_viewer(1, viewer).unwrap();
        handle.edit(Edit::carve(Brush::Sphere { center, radius: 2.0 }).with_strength(0.5)).unwrap();
        while !world.is_idle() {
            world.step(Budget::Lockstep).unwrap();
        }
        assert!(!world.meshes().is_empty());
        (handle.view().snapshot().hash(), world.resident_hash())
    }

    /// A host in Rust has no boundary to reset the mode.
    #[test]
    fn the_terrain_itself_does_not_rely_on_denormals() {
        for preset in speleo_formats::preset_names() {
            let (expected, own) =
                (hashes(preset), mode::swap(mode::DEFAULT | FLUSH_INPUTS_AND_RESULTS));
            let denormal = black_box(black_box(f32::MIN_POSITIVE) / 2.0);
            let flushed = hashes(preset);
            mode::swap(own);
            assert_eq!((denormal.to_bits(), flushed), (0, expected), "{preset}");
        }
    }
}
