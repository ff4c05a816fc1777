//! Simplified meshes keep what plain ones promise.

use std::collections::{BTreeSet, HashSet};

use glam::{DQuat, DVec3};
use speleo::spec::{Length, Spec};
use speleo::{Budget, Config, Edit, InstructionSet, Mesh, Snapshot, Stage, TileCoord, World};
use speleo_engine::{Seams, Simplifier, TileBuilder, Tolerance};

use crate::digger::{Digger, random_turn, turned_box};
use crate::host::{Host, Random, capsule, small, sphere, threads};
use crate::triangles::{Triangle, nearest, triangles_of};
use crate::worlds::{
    IN_CAVES, SLAB, caves, changed, furnished, slab, snapshot, veined, white_noise,
};

fn simplifying(cells: f64, thread_count: usize) -> Config {
    let mut config = threads(thread_count);
    config.simplify = cells;
    config
}

/// The plain and the simplified mesh of each tile within `half` metres of a point.
fn pairs(
    snapshot: &Snapshot,
    (center, half): ([f64; 3], f64),
    level: u8,
    cells: f64,
) -> Vec<[Mesh; 2]> {
    let (mut builder, mut simplifier) = (TileBuilder::default(), Simplifier::default());
    let (min, max) = (center.map(|at| at - half), center.map(|at| at + half));
    let pair = |tile: TileCoord| {
        let plain = builder.build(snapshot, tile, Seams::NONE)?;
        let tolerance = Tolerance::new(cells).unwrap();
        Some([plain.clone(), simplifier.simplify(snapshot, plain, Seams::NONE, tolerance)])
    };
    snapshot.scale().tiles_over(min, max, level).tiles().filter_map(pair).collect()
}

/// All the plain triangles, and all the simplified ones.
fn joined(pairs: &[[Mesh; 2]]) -> [Vec<Triangle>; 2] {
    [0, 1].map(|side| pairs.iter().flat_map(|pair| triangles_of(&pair[side])).collect())
}

fn triangle_count(host: &Host) -> usize {
    host.world.meshes().iter().map(|mesh| mesh.triangle_count()).sum()
}

/// Walks, digs and builds across tiles and levels, and checks the surface after every frame.
fn play(spec: &Spec, config: Config, distance: f64) -> Host {
    let (mut host, mut random) = (Host::with(spec, config), Random(11));
    host.strict = true;
    for step in 0..3 {
        let mut viewer = small([9.0 * f64::from(step), 2.0, -20.0]);
        (viewer.distance, viewer.vertical_distance) = (distance, 4.0);
        host.look(viewer);
        host.drain();
        let [from, to] = [0; 2].map(|_| random.near(viewer.at, distance));
        host.handle.edit(Edit::carve(capsule(from, to, 1.5))).unwrap();
        host.handle.edit(Edit::carve(sphere(random.near(viewer.at, 4.0), 2.0))).unwrap();
        host.drain();
    }
    host.settle();
    host
}

/// By their corners, in order.
fn folded(host: &Host) -> BTreeSet<[Corner; 3]> {
    let all = host.world.meshes().into_iter().flat_map(|mesh| triangles_of(&mesh));
    all.filter(Triangle::is_folded).map(corners).collect()
}

type Corner = [u64; 3];

fn corners(triangle: Triangle) -> [Corner; 3] {
    let mut corners = triangle.corners.map(|corner| corner.to_array().map(f64::to_bits));
    corners.sort_unstable();
    corners
}

#[test]
fn a_simplified_tile_meets_finer_coarser_and_dug_ones_and_has_no_more_folds() {
    let uneven = changed(&caves(), |def| def.voxel_size = Length::from_metres(0.3));
    let finest = changed(&caves(), |def| def.voxel_size = Length::from_metres(0.125));
    for (spec, cells, distance, share) in [
        (caves(), 0.2, 40.0, 0.3),
        (uneven, 0.5, 40.0, 0.2),
        (finest, 0.05, 20.0, 0.6),
        (white_noise(), 0.5, 26.0, 0.9),
    ] {
        let (mut lean, plain) =
            (play(&spec, simplifying(cells, 2), distance), play(&spec, threads(2), distance));
        // This also builds each tile from nothing, with the seams that it came by in steps.
        lean.audit();
        let levels: BTreeSet<_> =
            lean.world.meshes().iter().map(|mesh| mesh.tile().level).collect();
        let kept = triangle_count(&lean) as f64 / triangle_count(&plain) as f64;
        assert!(levels.len() > 1 && kept < share, "{levels:?} {kept} at {cells}");

        // A plain mesh has a few folds at sharp creases. A merge makes none, and only a vertex that is
        // tucked in from the border can.
        let (before, after) = (folded(&plain), folded(&lean));
        let triangles = plain.world.meshes().into_iter().flat_map(|mesh| triangles_of(&mesh));
        let unmoved: HashSet<Corner> = triangles.flat_map(corners).collect();
        let is_merged = |new: &&[Corner; 3]| new.iter().all(|corner| unmoved.contains(corner));
        assert_eq!(after.difference(&before).filter(is_merged).count(), 0, "at {cells}");
        let (new, all) = (after.difference(&before).count(), triangle_count(&lean));
        assert!(after.len() <= before.len() && new * 1000 < all, "{new} of {all} at {cells}");
    }
}

#[test]
fn a_seam_through_fills_of_other_rock_stays_closed() {
    let (mut host, mut random) = (Host::with(&veined(), simplifying(0.3, 2)), Random(2));
    for _ in 0..150 {
        let [x, y, _] = random.near([0.0; 3], 20.0);
        let mound = sphere([x, y, SLAB.0 - 0.8], 1.0 + random.unit());
        host.handle.edit(Edit::fill(mound).with_material("clay")).unwrap();
    }
    host.strict = true;
    for x in [0.0, 9.0] {
        host.look(small([x, 0.0, SLAB.0]));
        host.settle();
    }
    host.audit();
}

#[test]
fn thin_walls_and_pillars_neither_cross_nor_vanish() {
    let (mut random, mut rays) = (Random(5), 0);
    for round in 0..12 {
        // The first two lie along the lattice, and hold one layer or one line of its points.
        let (center, turn) = match round {
            0 | 1 => (DVec3::new(4.0, 4.0, -20.0), DQuat::IDENTITY),
            _ => (random.near([8.0, 4.0, -20.0], 0.5).into(), random_turn(&mut random)),
        };
        let half = if round % 2 == 0 { [0.125, 2.0, 2.0] } else { [0.125, 0.125, 2.5] };
        let mut digger = Digger::new(&slab());
        digger.apply(Edit::fill(turned_box(center, half, turn)));
        let [plain, lean] = joined(&pairs(digger.snapshot(), (center.into(), 3.4), 0, 0.5));
        let is_built = |triangle: &Triangle| (triangle.center().z + 20.0).abs() < 3.9;
        let [plain, lean] =
            [plain, lean].map(|all| Vec::from_iter(all.into_iter().filter(is_built)));
        assert!(lean.len() < plain.len(), "round {round} was not simplified");

        for triangle in &lean {
            let mut near = lean.iter().filter(|other| other.overlaps(triangle.bounds()));
            let cuts = |other: &Triangle| {
                other.edges().iter().any(|&edge| triangle.crossing(edge).is_some())
            };
            assert!(!near.any(cuts), "round {round} crosses itself at {}", triangle.center());
        }
        let volume = |all: &[Triangle]| -> f64 {
            all.iter().map(|triangle| triangle.cross().dot(triangle.center() - center) / 6.0).sum()
        };
        let kept = volume(&lean) / volume(&plain);
        assert!((0.5..1.5).contains(&kept), "round {round} keeps {kept} of its volume");

        // Through a wall, away from its rim, a ray goes in at the front and out at the back.
        for _ in (0..40).filter(|_| round % 2 == 0) {
            let [_, y, z] = random.near([0.0; 3], 1.5);
            let ray = [-1.0, 1.0].map(|x| center + turn * DVec3::new(x, y, z));
            let hits = |all: &[Triangle]| {
                let facing = |triangle: &Triangle| triangle.cross().dot(ray[1] - ray[0]) < 0.0;
                let mut hits: Vec<_> =
                    all.iter().filter_map(|it| Some((it.crossing(ray)?, facing(it)))).collect();
                hits.sort_by(|a, b| a.0.total_cmp(&b.0));
                Vec::from_iter(hits.into_iter().map(|(_, is_front)| is_front))
            };
            if hits(&plain) == [true, false] {
                assert_eq!(hits(&lean), [true, false], "round {round}");
                rays += 1;
            }
        }
    }
    assert!(rays > 200, "{rays}");
}

/// From corners, centres and points spread evenly over the area to another surface.
fn distances(from: &[Triangle], to: &[Triangle], reach: f64, random: &mut Random) -> Vec<f64> {
    let area: f64 = from.iter().map(|triangle| triangle.cross().length()).sum();
    let mut points = Vec::new();
    for triangle in from {
        points.extend([triangle.corners[0], triangle.center()]);
        let [a, b, c] = triangle.corners;
        for _ in 0..(3000.0 * triangle.cross().length() / area + random.unit()) as usize {
            points.push(a.lerp(b.lerp(c, random.unit()), random.unit().sqrt()));
        }
    }
    let distance = |point| nearest(to, point, reach).map_or(f64::MAX, |(_, distance)| distance);
    points.into_iter().map(distance).collect()
}

#[test]
fn the_two_surfaces_lie_within_the_tolerance_of_each_other() {
    let mut digger = Digger::new(&caves());
    let mut random = Random(9);
    digger.apply(Edit::carve(sphere([6.0, 3.0, -24.0], 4.0)));
    digger.apply(Edit::fill(turned_box(
        IN_CAVES.into(),
        [3.0, 1.0, 2.0],
        random_turn(&mut random),
    )));
    for (level, cells) in [(0, 0.02), (0, 0.2), (1, 0.1), (1, 0.5), (2, 0.2)] {
        let cell = 0.25 * f64::from(1 << level);
        let pairs = pairs(digger.snapshot(), (IN_CAVES, 12.0 * cell), level, cells);
        let (mut both_ways, tolerance) = ([Vec::new(), Vec::new()], cells * cell);
        for pair in pairs.iter().take(4) {
            let [plain, lean] = pair.each_ref().map(triangles_of);
            both_ways[0].extend(distances(&plain, &lean, 3.0 * tolerance, &mut random));
            both_ways[1].extend(distances(&lean, &plain, 3.0 * tolerance, &mut random));
        }
        for mut all in both_ways {
            all.sort_by(f64::total_cmp);
            let [most, worst] = [all.len() * 99 / 100, all.len() - 1].map(|at| all[at] / tolerance);
            // It also uses what it is allowed.
            assert!(
                (0.4..=1.0).contains(&most) && worst <= 3.0,
                "{most} and {worst} of {cells} at level {level}"
            );
        }
    }
}

#[test]
fn a_level_floor_keeps_its_height_and_few_triangles() {
    let pairs = pairs(&snapshot(&slab()), ([4.0, 4.0, SLAB.0], 1.0), 0, 0.2);
    let [plain, lean] = joined(&pairs);
    assert_eq!(plain.len(), 2 * 32 * 32);
    assert!(lean.len() < plain.len() / 20, "{}", lean.len());
    let area: f64 = lean.iter().map(|triangle| triangle.cross().z / 2.0).sum();
    assert!(
        (area - 64.0).abs() < 1e-6 && lean.iter().all(|it| it.center().z == plain[0].center().z)
    );
}

#[test]
fn borders_of_rock_types_and_biomes_stay_where_they_are() {
    let worlds =
        [(veined(), [4.0, 4.0, SLAB.0], 0), (furnished("surface_world"), [0.0, 0.0, -50.0], 2)];
    let (mut rocks, mut biomes) = (0, 0);
    for (spec, center, level) in worlds {
        let cell = 0.25 * f64::from(1 << level);
        for pair in pairs(&snapshot(&spec), (center, 24.0 * cell), level, 0.5).iter().take(8) {
            let [plain, lean] = pair.each_ref().map(triangles_of);
            let paint = |triangle: &Triangle, corner: usize| {
                (triangle.vertices[corner].rock, triangle.vertices[corner].palette)
            };
            for triangle in plain.iter().step_by(3) {
                let (at, own) = (triangle.corners[0], paint(triangle, 0));
                // What a host shows there, if it takes the corner with the most weight.
                let shown = nearest(&lean, at, 1.5 * cell).unwrap().0;
                let weights = shown.weights(at);
                let corner = (0..3).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap();
                let others =
                    plain.iter().flat_map(|other| (0..3).map(move |corner| (other, corner)));
                let unlike = others.filter(|&(other, corner)| paint(other, corner) != own);
                let Some((to_border, other)) = unlike
                    .map(|(other, corner)| {
                        (other.corners[corner].distance(at) / cell, paint(other, corner))
                    })
                    .min_by(|a, b| a.0.total_cmp(&b.0))
                else {
                    continue;
                };
                assert!(
                    paint(shown, corner) == own || to_border < 2.0,
                    "{to_border} cells at {at}"
                );
                rocks += usize::from(to_border < 3.0 && other.0 != own.0);
                biomes += usize::from(to_border < 3.0 && other.1 != own.1);
            }
        }
    }
    assert!(rocks > 500 && biomes > 20, "{rocks} {biomes}");
}

#[test]
fn the_sky_stays_apart_from_the_ground() {
    let pairs = pairs(&snapshot(&furnished("surface_world")), ([0.0, 0.0, -40.0], 39.0), 2, 0.3);
    let areas = |side: usize| {
        let (mut ground, mut sky) = (0.0, 0.0);
        for mesh in pairs.iter().map(|pair| &pair[side]) {
            for (number, triangle) in triangles_of(mesh).iter().enumerate() {
                let is_sky = 3 * number >= mesh.ground_and_sky().0.len();
                *if is_sky { &mut sky } else { &mut ground } += triangle.cross().z.abs() / 2.0;
            }
        }
        [ground, sky]
    };
    for (plain, lean) in areas(0).into_iter().zip(areas(1)) {
        assert!(plain > 1000.0 && (lean / plain - 1.0).abs() < 0.03, "{plain} {lean}");
    }
}

#[test]
fn simplified_meshes_are_the_same_on_any_threads_instructions_and_budget() {
    let settle = |config: Config, budget: Budget, path: &[f64]| {
        let mut host = Host::with(&caves(), config);
        let mut stages = BTreeSet::new();
        for &x in path {
            host.look(small([x, 0.0, -24.0]));
            host.handle.drop_hysteresis().unwrap();
            while !host.world.is_idle() {
                host.step(budget);
                stages.extend(host.world.report().zones.iter().map(|zone| zone.stage));
            }
        }
        assert!(stages.contains(&Stage::Simplify));
        host.hashes()
    };
    let expected = settle(simplifying(0.2, 1), Budget::Lockstep, &[0.0]);
    assert_ne!(expected, settle(simplifying(0.21, 1), Budget::Lockstep, &[0.0]));
    for simd in InstructionSet::available() {
        let mut config = simplifying(0.2, 3);
        config.simd = simd;
        // By another way, so that most tiles come by their seams later.
        let budget = Budget::Time(std::time::Duration::from_millis(1));
        assert_eq!(settle(config, budget, &[17.0, -9.0, 0.0]), expected, "{simd}");
    }
}

#[test]
fn a_tolerance_out_of_range_is_refused() {
    for cells in [-0.1, 0.51, f64::NAN] {
        let error = World::new(slab(), simplifying(cells, 1)).err().unwrap().to_string();
        assert_eq!(error, format!("`simplify` must be from 0 to 0.5, not {cells:?}"));
    }
}

#[test]
fn short_indices_are_the_same_numbers() {
    for mesh in pairs(&snapshot(&caves()), (IN_CAVES, 5.0), 0, 0.2).as_flattened() {
        assert!(mesh.short_indices().unwrap().map(u32::from).eq(mesh.indices().iter().copied()));
    }
}
