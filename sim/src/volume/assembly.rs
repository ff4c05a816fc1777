use std::sync::Arc;

use speleo_engine::CellBox;

use super::DensityCube;

/// The bytes that one slice copies.
const SLICE: usize = 128 << 10;

/// What a cube that moves is made of. That is too much to copy in a barrier, so a job makes a new one.
pub(crate) struct Assembly {
    /// The new cube, with no bytes yet.
    pub empty: DensityCube,
    /// The cube before, if any of its bytes are kept.
    pub old: Option<Arc<DensityCube>>,
    pub parts: Vec<(CellBox, Vec<u8>)>,
}

impl Assembly {
    /// Does a slice, after `written` parts. Returns true once `cube` is whole.
    pub fn advance(&self, cube: &mut DensityCube, written: &mut usize) -> bool {
        let (start, length) = (cube.bytes.len(), (cube.resolution as usize).pow(3));
        if start < length {
            cube.bytes.reserve_exact(length - start);
            let end = length.min(start + 2 * SLICE);
            match &self.old {
                Some(old) => cube.bytes.extend_from_slice(&old.bytes[start..end]),
                None => cube.bytes.resize(end, 0),
            }
            return false;
        }
        let mut copied = 0;
        while let Some((cells, bytes)) = self.parts.get(*written).filter(|_| copied < SLICE) {
            cube.write(*cells, bytes);
            (*written, copied) = (*written + 1, copied + bytes.len());
        }
        *written == self.parts.len()
    }
}
