use speleo_engine::CellBox;

/// One level of the density volume: the edited field around a viewer, as bytes.
///
/// Cell c is the point c × [`cell_size`](Self::cell_size), and is stored at c modulo the
/// resolution, with X varying fastest. Its byte is 255 × (0.5 − 0.5 × density / `cell_size`),
/// clamped and rounded, so rock is high and the surface is near 128.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DensityCube {
    /// 0 is the finest.
    pub level: u8,
    /// In metres.
    pub cell_size: f64,
    /// Cells along each edge.
    pub resolution: u32,
    /// The lowest cell that it holds.
    pub first_cell: [i32; 3],
    /// `resolution`³ of them.
    pub bytes: Vec<u8>,
}

/// Bytes of a [`DensityCube`] that changed. It does not wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DirtyBox {
    /// The cube's level.
    pub level: u8,
    /// Its lowest corner in the cube's storage.
    pub offset: [u32; 3],
    /// Its cells along each axis.
    pub size: [u32; 3],
}

impl DensityCube {
    /// `bytes` are those of `cells`, with X varying fastest.
    pub(super) fn write(&mut self, cells: CellBox, bytes: &[u8]) {
        let (edge, [width, depth, _]) = (self.resolution as usize, cells.size());
        let [x, y, z] = self.place_of(cells).offset.map(|offset| offset as usize);
        let before_wrap = width.min(edge - x);
        let wrapped = |at: usize| if at < edge { at } else { at - edge };
        for (z, layer) in (z..).zip(bytes.chunks(width * depth)) {
            for (y, row) in (y..).zip(layer.chunks(width)) {
                let stored = &mut self.bytes[(wrapped(z) * edge + wrapped(y)) * edge..][..edge];
                stored[x..][..before_wrap].copy_from_slice(&row[..before_wrap]);
                if before_wrap < width {
                    stored[..width - before_wrap].copy_from_slice(&row[before_wrap..]);
                }
            }
        }
    }

    /// Where some of its cells are stored.
    pub(super) fn boxes_of(&self, cells: CellBox) -> impl Iterator<Item = DirtyBox> {
        let is_whole = cells.size() == [self.resolution as usize; 3];
        let cells = if is_whole {
            CellBox { min: [0; 3], max: [self.resolution as i32 - 1; 3], ..cells }
        } else {
            cells
        };
        cells.cut(self.resolution as i32).map(|part| self.place_of(part))
    }

    fn place_of(&self, cells: CellBox) -> DirtyBox {
        let offset = cells.min.map(|cell| cell.rem_euclid(self.resolution as i32) as u32);
        DirtyBox { level: self.level, offset, size: cells.size().map(|edge| edge as u32) }
    }
}
