//! Another static library of Rust's, which uses much of the same standard library.

use std::collections::HashMap;
use std::{panic, thread};

/// Returns `count`, by way of a thread, a map and a panic that is caught.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_count(count: usize) -> usize {
    let names = move || (0..count).map(|index| (format!("{index:.1}"), index)).collect();
    let names: HashMap<String, usize> = thread::spawn(names).join().unwrap();
    let caught = panic::catch_unwind(|| panic::resume_unwind(Box::new(names.len())));
    *caught.unwrap_err().downcast().unwrap()
}
