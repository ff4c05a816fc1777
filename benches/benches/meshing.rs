//! The mesher beside fast-surface-nets, on the same samples.
//!
//! Both start from every sample of a tile, and give positions, normals and indices. Speleo also
//! gives materials and bounds, in buffers that it allocates; the other reuses its own.

use std::hint::black_box;
use std::time::{Duration, Instant};

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use speleo::{InstructionSet, Snapshot};
use speleo_engine::TileBuilder;

const SIDE: u32 = 34;
/// Each tile counts with its best time of this many, taken in turns.
const ROUNDS: usize = 9;

fn main() {
    for preset in ["tunnel_network", "crystal_chamber", "surface_world"] {
        let snapshot = Snapshot::new(speleo::load_world(preset).unwrap(), InstructionSet::best());
        let (spawn, mut builder) = (snapshot.spawn(), TileBuilder::default());
        let (mut buffer, mut tiles, mut totals) =
            (SurfaceNetsBuffer::default(), 0, [Duration::ZERO; 2]);
        for tile in snapshot.scale().tiles_over(spawn, spawn, 0).grown(3).tiles() {
            let lattice = snapshot.lattice(tile);
            if builder.mesh_lattice(&snapshot, tile, &lattice).is_none() {
                continue;
            }
            let place = |index: u32| {
                [1, SIDE, SIDE * SIDE].map(|stride| (index / stride % SIDE) as i32 - 1)
            };
            let samples: Vec<f32> =
                (0..SIDE.pow(3)).map(|index| lattice.at(place(index))).collect();
            let mut best = [Duration::MAX; 2];
            for _ in 0..ROUNDS {
                let start = Instant::now();
                black_box(builder.mesh_lattice(&snapshot, tile, &lattice));
                let middle = Instant::now();
                surface_nets(
                    &samples,
                    &ConstShape3u32::<SIDE, SIDE, SIDE>,
                    [0; 3],
                    [SIDE - 1; 3],
                    &mut buffer,
                );
                black_box(&buffer);
                best = [best[0].min(middle - start), best[1].min(middle.elapsed())];
            }
            (tiles, totals) = (tiles + 1, [totals[0] + best[0], totals[1] + best[1]]);
        }
        let [own, peer] = totals.map(|total| total / tiles);
        let ratio = peer.div_duration_f64(own);
        println!(
            "{preset}: {tiles} tiles, {own:.0?} each; fast-surface-nets {peer:.0?}: {ratio:.1}x"
        );
    }
}
