//! One suite for every archetype, with random valid keys.

use glam::{DVec3, IVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use speleo::audit::Border;
use speleo::spec::{Archetype, Length, Spec};
use speleo::{InstructionSet, Mesh, Snapshot, TileCoord};
use speleo_engine::{Brush, Edit, Editor, Lattice, Ledger, Record, Seams, TileBuilder};

use crate::keys::randomized;
use crate::worlds::{changed, furnished};

fn random_world(archetype: &str, seed: u64, voxel_size: f64) -> Spec {
    let base = changed(&furnished(archetype), |def| {
        def.voxel_size = Length::from_metres(voxel_size);
        if let Archetype::TunnelNetwork(keys) | Archetype::Underwater(keys) =
            &mut def.strata[0].archetype
        {
            // Brute force meets every shape at every sample, so crowds are kept rare.
            keys.room_spacing = Length::from_metres(48.0);
        }
        def.edge.radius = Length::from_metres(if seed.is_multiple_of(4) { 40.0 } else { 0.0 });
    });
    randomized(&base, &["strata[0]", "ops", "biomes"], seed)
}

/// The mesh must have a vertex on exactly the edges that brute force finds, where it finds them.
fn assert_mesh_matches(
    snapshot: &Snapshot,
    tile: TileCoord,
    mesh: Option<&Mesh>,
    lattice: &Lattice,
) {
    assert!(
        TileBuilder::default().mesh_lattice(snapshot, tile, lattice).as_ref() == mesh,
        "{tile}"
    );
    let at = |sample: IVec3| lattice.at(sample.into());
    let samples = (0..33 * 33 * 33).map(|i| IVec3::new(i % 33, i / 33 % 33, i / (33 * 33)));
    let edges = samples.flat_map(|from| IVec3::AXES.map(|axis| (from, from + axis)));
    let crossings =
        edges.filter(|&(from, to)| to.max_element() <= 32 && (at(from) < 0.0) != (at(to) < 0.0));
    let vertices = mesh.map_or(&[][..], Mesh::vertices);
    assert_eq!(vertices.len(), crossings.count(), "{tile}");

    for vertex in vertices {
        let place = DVec3::from(vertex.position.map(f64::from))
            / snapshot.scale().tile_size(tile.level)
            * 32.0;
        let from = (place + 1e-3).floor().as_ivec3();
        let axis = (place - from.as_dvec3()).max_position();
        let (to, share) = (from + IVec3::AXES[axis], (place[axis] - f64::from(from[axis])) as f32);
        let exact = (at(from) / (at(from) - at(to))).clamp(1.0 / 64.0, 63.0 / 64.0);
        assert!((share - exact).abs() < 1.0 / 500.0, "{tile}: {share} is not {exact}");

        let slope = |sample: IVec3| {
            Vec3::from(IVec3::AXES.map(|step| at(sample + step) - at(sample - step)))
        };
        let mut gradient = slope(from).lerp(slope(to), share);
        gradient[axis] = 2.0 * (at(to) - at(from));
        assert!(
            gradient.normalize().dot(vertex.unit_normal().into()) > 0.9999,
            "{tile}: wrong normal at {place}"
        );
    }
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn every_path_agrees_with_brute_force(
        seed: u64,
        voxel_size in prop::sample::select(&[0.125, 0.25, 0.25, 0.3, 1.0][..]),
        level in prop::sample::select(&[0u8, 0, 0, 1, 2, 3][..]),
        place in prop::sample::select(&[0.0, 0.0, -30.0, 9_900_000.0][..]),
        depth in 0.0..1.0f64,
    ) {
        for archetype in Archetype::NAMES {
            let snapshot = Snapshot::new(random_world(archetype, seed, voxel_size), InstructionSet::best());
            let at = [place, place / 3.0, if depth < 0.5 { snapshot.spawn()[2] } else { snapshot.plan().stratum(0).bottom * (depth - 0.5) * 2.0 }];
            let level = if voxel_size == 1.0 { level.min(1) } else { level };
            let tile = snapshot.scale().tiles_over(at, at, level).tiles().next().unwrap();
            let lattice = snapshot.lattice(tile);
            let mesh = TileBuilder::default().build(&snapshot, tile, Seams::NONE);
            assert_mesh_matches(&snapshot, tile, mesh.as_ref(), &lattice);
            mesh.iter().for_each(|mesh| drop(Border::of(mesh, snapshot.scale()).unwrap()));

            for simd in InstructionSet::available() {
                let other = Snapshot::of_plan(snapshot.shared_plan(), simd);
                prop_assert_eq!(&TileBuilder::default().build(&other, tile, Seams::NONE), &mesh);
            }
            // Neighbours take the blocks of the faces that the tile left them.
            for neighbor in [[0, 0, -1], [1, 0, 0], [0, -1, 0]].map(|offset| tile.neighbor(offset)) {
                let exact = TileBuilder::default().mesh_lattice(&snapshot, neighbor, &snapshot.lattice(neighbor));
                prop_assert!(TileBuilder::default().build(&snapshot, neighbor, Seams::NONE) == exact, "{archetype} {neighbor}");
            }
            let below = snapshot.lattice(tile.neighbor([0, 0, -1]));
            prop_assert!((0..33 * 33).all(|i| lattice.at([i % 33, i / 33, 0]) == below.at([i % 33, i / 33, 32])), "{archetype} {tile}");
            // A point query shares no region, block or lane with the tile.
            let (origin, cell) = (DVec3::from(snapshot.scale().tile_origin(tile)), snapshot.scale().tile_size(level) / 32.0);
            for sample in (0..60).map(|i| IVec3::new(i * 7, i * 11, i * 13 + i / 33) % 33) {
                let density = snapshot.sample(&[(origin + sample.as_dvec3() * cell).into()]).unwrap()[0].density;
                let tolerance = if voxel_size == 0.3 { 1e-6 } else { 0.0 };
                prop_assert!((density - f64::from(lattice.at(sample.into()))).abs() <= tolerance, "{archetype} {tile} {sample}");
            }
        }
    }
}

#[test]
fn tiles_on_either_side_of_a_transition_s_reach_agree() {
    let snapshot = crate::worlds::snapshot(&crate::worlds::white_noise());
    // The band starts at -56 m, which only the lower tile reaches.
    let [upper, lower] =
        [-6, -7].map(|z| snapshot.lattice(TileCoord { level: 0, index: [-4, -1, z] }));
    assert!((0..33 * 33).all(|i| upper.at([i % 33, i / 33, 0]) == lower.at([i % 33, i / 33, 32])));
}

#[test]
fn faces_that_tiles_hand_over_never_carry_an_edit_into_another_snapshot() {
    let mut editor = Editor::new(Ledger::new(furnished("flat_plain"), InstructionSet::best()));
    let plain = editor.ledger().snapshot().clone();
    let at = plain.spawn();
    let tile = plain.scale().tiles_over(at, at, 0).tiles().next().unwrap();
    let corner = DVec3::from(plain.scale().tile_origin(tile)).with_z(at[2]);
    let pit = Edit::carve(Brush::Sphere { center: corner.into(), radius: 2.0 });
    editor.apply(&Record::Edit(pit)).unwrap();
    let dug = editor.ledger().snapshot().clone();
    let build =
        |snapshot: &Snapshot, tile| TileBuilder::default().build(snapshot, tile, Seams::NONE);
    let neighbor = tile.neighbor([-1, 0, 0]);
    for (first, second) in [(&plain, &dug), (&dug, &plain)] {
        let exact = build(&second.replanned(second.instruction_set()), neighbor);
        assert!(exact != build(&first.replanned(first.instruction_set()), neighbor));
        build(first, tile);
        assert!(build(second, neighbor) == exact);
    }
}

#[test]
fn proofs_hold_where_strata_fade_into_each_other() {
    let snapshot = crate::worlds::snapshot(&speleo_formats::preset("default").unwrap());
    let (mut builder, mut surfaces) = (TileBuilder::default(), 0);
    for stratum in snapshot.plan().strata() {
        for (level, rise) in [(0, -4.0), (0, 4.0), (1, 4.0), (2, -4.0)] {
            let at = [14.0, -9.0, stratum.bottom + rise];
            let tile = snapshot.scale().tiles_over(at, at, level).tiles().next().unwrap();
            let mesh = builder.build(&snapshot, tile, Seams::NONE);
            assert!(
                mesh == builder.mesh_lattice(&snapshot, tile, &snapshot.lattice(tile)),
                "{tile}"
            );
            surfaces += usize::from(mesh.is_some());
        }
    }
    assert!(surfaces >= 20, "{surfaces}");
}
