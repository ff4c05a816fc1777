//! The density volume as a host sees it.

use speleo_engine::{MAX_COORDINATE, Snapshot};

use super::{Violation, require};
use crate::{DensityCube, DirtyBox};

pub(super) fn upload(
    texture: &mut Vec<u8>,
    cube: &DensityCube,
    DirtyBox { offset, size, .. }: &DirtyBox,
) {
    texture.resize(cube.bytes.len(), 0);
    for z in offset[2]..offset[2] + size[2] {
        for y in offset[1]..offset[1] + size[1] {
            let start = ((z * cube.resolution + y) * cube.resolution + offset[0]) as usize;
            let row = start..start + size[0] as usize;
            texture[row.clone()].copy_from_slice(&cube.bytes[row]);
        }
    }
}

/// Compares one in `stride` of a cube's rows with point samples.
pub(super) fn check_rows(
    cube: &DensityCube,
    snapshot: &Snapshot,
    stride: usize,
) -> Result<(), Violation> {
    let (edge, [x0, y0, z0]) = (cube.resolution as i32, cube.first_cell);
    let point = |cell: &[i32; 3]| cell.map(|index| f64::from(index) * cube.cell_size);
    for row in (0..edge * edge).step_by(stride.max(1)) {
        let cells = (0..edge).map(|x| [x0 + x, y0 + row % edge, z0 + row / edge]);
        let cells: Vec<_> =
            cells.filter(|cell| point(cell).iter().all(|at| at.abs() <= MAX_COORDINATE)).collect();
        let samples = snapshot.sample(&cells.iter().map(point).collect::<Vec<_>>());
        for (cell, sample) in
            cells.iter().zip(samples.map_err(|error| Violation(error.to_string()))?)
        {
            let [x, y, z] = cell.map(|index| index.rem_euclid(edge));
            let exact = 255.0 * (0.5 - 0.5 * sample.density / cube.cell_size).clamp(0.0, 1.0);
            let byte = cube.bytes[((z * edge + y) * edge + x) as usize];
            // A point in metres can miss the lattice by a rounding error.
            require!(
                (f64::from(byte) - exact).abs() < 0.501,
                "cell {cell:?} of cube {} is {byte}, not {exact}",
                cube.level
            );
        }
    }
    Ok(())
}
