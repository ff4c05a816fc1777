//! Changing a tile's seams without building it again.

use std::cell::Cell;
use std::sync::Arc;

use speleo::{Snapshot, TileCoord};
use speleo_engine::{BuiltTile, Seams, TileBuilder};

use crate::host::Random;
use crate::worlds::{IN_CAVES, caves, changed, furnished, snapshot, white_noise};

fn built(snapshot: &Snapshot, tile: TileCoord, seams: Seams) -> Arc<BuiltTile> {
    let mut builder = TileBuilder::default();
    builder.classify(snapshot, tile);
    while !builder.density(tile) {}
    let plain = Arc::new(builder.mesh(snapshot, tile));
    if tile.level == 0 { plain } else { with_seams(snapshot, tile, &plain, seams, |_| None) }
}

fn with_seams(
    snapshot: &Snapshot,
    tile: TileCoord,
    old: &Arc<BuiltTile>,
    seams: Seams,
    finer: impl Fn(TileCoord) -> Option<Arc<BuiltTile>>,
) -> Arc<BuiltTile> {
    let (mut builder, open) = (TileBuilder::default(), old.reopen());
    builder.begin_seams(&open, seams);
    while !builder.sample_seams(snapshot, tile, &finer) {}
    Arc::new(builder.close(snapshot, open))
}

#[test]
fn new_seams_from_finer_meshes_equal_a_tile_built_from_nothing() {
    let uneven = changed(&caves(), |def| def.voxel_size = speleo::spec::Length::from_metres(0.3));
    let mut random = Random(7);
    let (mut kept, mut changed, mut with_sky, lent) = (0, 0, 0, Cell::new(0));
    for spec in [caves(), uneven, white_noise(), furnished("surface_world")] {
        let snapshot = snapshot(&spec);
        for round in 0..6 {
            let at = if round == 0 { [1.0, 1.0, -8.0] } else { random.near(IN_CAVES, 20.0) };
            let tile = snapshot.scale().tiles_over(at, at, 2 - round % 2).tiles().next().unwrap();
            let mut old = built(&snapshot, tile, Seams::NONE);
            for _ in 0..4 {
                let seams = Seams::from_fn(|_| random.below(8) == 0);
                // A finer tile with a seam of its own on the shared side must be passed over.
                let finer_seams = Seams::from_fn(|_| random.below(20) == 0);
                let new = with_seams(&snapshot, tile, &old, seams, |finer| {
                    lent.set(lent.get() + 1);
                    Some(built(&snapshot, finer, finer_seams))
                });
                let expected = TileBuilder::default().build(&snapshot, tile, seams);
                assert!(new.mesh().map(|mesh| &**mesh) == expected.as_ref(), "{tile} {seams:?}");
                let meshes = old.mesh().zip(new.mesh());
                kept += usize::from(meshes.is_some_and(|(old, new)| Arc::ptr_eq(old, new)));
                changed += usize::from(old.mesh() != new.mesh());
                with_sky += usize::from(expected.is_some_and(|m| !m.ground_and_sky().1.is_empty()));
                old = new;
            }
        }
    }
    assert!(kept > 0 && changed > 30 && with_sky > 0 && lent.get() > 200);
}

#[test]
fn a_tile_keeps_its_mesh_for_other_seams_only_if_they_would_give_the_same() {
    let (snapshot, mut random) = (snapshot(&caves()), Random(3));
    let (mut kept, mut refused) = (0, 0);
    for _ in 0..40 {
        let at = random.near(IN_CAVES, 30.0);
        let tile = snapshot.scale().tiles_over(at, at, 1).tiles().next().unwrap();
        let finer: Vec<_> = Seams::neighbors().filter(|_| random.below(6) == 0).collect();
        let old = built(&snapshot, tile, Seams::from_fn(|offset| finer.contains(&offset)));
        for merged in &finer {
            let seams = Seams::from_fn(|offset| offset != *merged && finer.contains(&offset));
            let Some(new) = old.with_seams(seams) else {
                refused += 1;
                continue;
            };
            let expected = TileBuilder::default().build(&snapshot, tile, seams);
            assert!(new.seams() == seams && new.mesh().map(|mesh| &**mesh) == expected.as_ref());
            kept += usize::from(seams != old.seams() && expected.is_some());
        }
    }
    assert!(kept > 5 && refused > 5, "{kept} {refused}");
}
