//! A list with a row for every 16-bit number, so that indexing it needs no check.

use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

/// It lives in mapped memory, where only the rows in use take any.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Table<T>([[T; 256]; 256]);

impl<T> Table<T> {
    #[inline(always)]
    pub fn first(&self, count: usize) -> &[T] {
        &self.0.as_flattened()[..count]
    }

    #[inline(always)]
    pub fn first_mut(&mut self, count: usize) -> &mut [T] {
        &mut self.0.as_flattened_mut()[..count]
    }
}

impl<T> Index<u16> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, row: u16) -> &T {
        &self.0.as_flattened()[usize::from(row)]
    }
}

impl<T> IndexMut<u16> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, row: u16) -> &mut T {
        &mut self.0.as_flattened_mut()[usize::from(row)]
    }
}
