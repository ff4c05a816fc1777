//! Rocks, biomes, water and atmosphere, in queries and on vertices.

use glam::{DVec3, Vec3};
use speleo::{CellCoord, Edit, Mesh, Snapshot};
use speleo_engine::{CellBuilder, Seams, TileBuilder};

use crate::host::{Host, sphere};
use crate::worlds::{changed, furnished, parse, snapshot};

fn meshes(snapshot: &Snapshot, min: [f64; 3], max: [f64; 3]) -> Vec<Mesh> {
    let mut builder = TileBuilder::default();
    snapshot
        .scale()
        .tiles_over(min, max, 0)
        .tiles()
        .filter_map(|tile| builder.build(snapshot, tile, Seams::NONE))
        .collect()
}

#[test]
fn veins_take_their_share_of_samples_and_of_a_dig() {
    for share in [0.0, 0.05, 0.25, 0.6, 1.0] {
        let spec = changed(&furnished("maze"), |def| def.strata[0].veins[0].share = share);
        let points: Vec<_> = (0..8000)
            .map(|at| {
                [
                    f64::from(at / 20) * 9.1,
                    f64::from(at % 7) * 31.0,
                    f64::from(at % 20) * -3.0 - 2.0,
                ]
            })
            .collect();
        let samples = snapshot(&spec).sample(&points).unwrap();
        let count = |name: &str| samples.iter().filter(|sample| *sample.material == *name).count();
        assert_eq!(count("ore") + count("clay"), 8000);
        assert!(
            (count("ore") as f64 / 8000.0 - share).abs() < 0.03,
            "{} for {share}",
            count("ore") as f64 / 8000.0
        );
    }
    let mut host = Host::new(&furnished("maze"));
    let ticket = host.handle.edit(Edit::carve(sphere([500.0, 0.0, -30.0], 20.0))).unwrap();
    let volume = host.effect(ticket).volume;
    let [(clay, most), (ore, rest)] = &volume[..] else { panic!("{volume:?}") };
    assert_eq!((&**clay, &**ore), ("clay", "ore"));
    assert!(
        (most + rest - 33_510.0).abs() < 100.0 && (rest / (most + rest) - 0.25).abs() < 0.07,
        "{volume:?}"
    );
}

#[test]
fn vertices_carry_what_queries_say() {
    let snapshot = snapshot(&furnished("surface_world"));
    let (mut rocks, mut blended) = (std::collections::BTreeSet::new(), 0);
    for mesh in meshes(&snapshot, [-40.0, -40.0, -88.0], [40.0, 40.0, -2.0]) {
        for vertex in mesh.vertices().iter().step_by(31) {
            let exact = DVec3::from(mesh.origin()) + Vec3::from(vertex.position).as_dvec3();
            let at = ((exact * 4.0 + 0.5).floor() / 4.0).into();
            let place = snapshot.place(at).unwrap().unwrap();
            let rock = &snapshot.plan().rocks()[usize::from(vertex.rock)];
            assert_eq!(
                (rock, usize::from(vertex.stratum)),
                (&snapshot.sample(&[at]).unwrap()[0].material, place.stratum.slot)
            );
            assert_eq!(rock, &snapshot.sample(&[exact.into()]).unwrap()[0].material);
            rocks.insert(rock.clone());

            let palette = |name: &str| if name == "low" { 7 } else { 9 };
            let expected = place.biome.map_or([0; 3], |biome| {
                [
                    palette(biome.name),
                    (biome.neighbor_weight * 255.0).round() as u8,
                    palette(biome.neighbor.unwrap_or(biome.name)),
                ]
            });
            assert_eq!([vertex.palette, vertex.neighbor_weight, vertex.neighbor_palette], expected);
            blended += usize::from(vertex.neighbor_weight > 0);
            let tilt = vertex.unit_normal()[2].abs().min(1.0).acos().to_degrees() / 90.0 * 255.0;
            assert!((f32::from(vertex.slope) - tilt).abs() < 1.5, "{} is not {tilt}", vertex.slope);
        }
    }
    assert!(rocks.len() == 3 && blended > 100, "{rocks:?} {blended}");
}

#[test]
fn a_biome_owns_its_climate_and_weighs_one_half_on_its_border() {
    let snapshot = snapshot(&furnished("flat_plain"));
    let line: Vec<_> = (0..4000)
        .map(|at| {
            snapshot.place([9e6 + f64::from(at) / 4.0, 3.0, -9.0]).unwrap().unwrap().biome.unwrap()
        })
        .collect();
    let borders: Vec<_> = line.windows(2).filter(|pair| pair[0].name != pair[1].name).collect();
    assert!(
        borders.len() > 4
            && borders.iter().all(
                |pair| pair[0].neighbor_weight > 0.49 && pair[0].neighbor == Some(pair[1].name)
            )
    );
    assert!(
        line.windows(2).all(|pair| (pair[0].neighbor_weight - pair[1].neighbor_weight).abs() < 0.1)
    );
    assert!(line.iter().filter(|biome| biome.neighbor_weight == 0.0).count() > 1000);
    for biome in
        line.iter().filter(|biome| (0.4..0.6).contains(&biome.moisture) && biome.relief < 0.9)
    {
        assert_eq!(biome.name, if biome.relief < 0.5 { "low" } else { "high" });
    }
}

#[test]
fn only_the_roof_of_a_surface_world_is_sky() {
    let world = "spine.radius = 0\nstrata = [{ name = 'a', archetype = 'surface_world', params = { overhang_strength = 1, ground_level = 0.3 } }]";
    let (mut sky_triangles, mut overhangs) = (0, 0);
    for mesh in meshes(&snapshot(&parse(world)), [-32.0, -32.0, -64.0], [32.0, 32.0, 4.0]) {
        let is_high = |&index: &u32| {
            (-7.0..-2.0)
                .contains(&(mesh.origin()[2] as f32 + mesh.vertices()[index as usize].position[2]))
        };
        let (ground, sky) = mesh.ground_and_sky();
        assert!(sky.iter().all(is_high) && !ground.iter().any(is_high));
        sky_triangles += sky.len() / 3;
        overhangs += ground
            .iter()
            .filter(|&&index| mesh.vertices()[index as usize].unit_normal()[2] < -0.2)
            .count();
    }
    assert!(sky_triangles >= 2 * 256 * 256 && overhangs > 100);
}

#[test]
fn water_atmosphere_and_props_are_the_biome_s_before_the_stratum_s() {
    let snapshot = snapshot(&parse(
        "layout.gap = 10
        biomes.fen = { water_material = 'peat', atmosphere.fog_density = 0.9, decorations = { profile.asset = 'reed' } }
        biomes.plain = {}
        [[strata]]
        name = 'sea'
        archetype = 'underwater'
        height = 100
        material = 'shale'
        [[strata]]
        name = 'marsh'
        archetype = 'flat_plain'
        height = 40
        biomes = ['fen', 'plain']
        biome_map.cell_size = 20
        water = { enabled = true, level = 0.25, material = 'clear' }
        atmosphere = { fog_density = 0.1, ambient_intensity = 2 }
        decorations = { profile.asset = 'stone' }",
    ));
    let place = |at: [f64; 3]| snapshot.place(at).unwrap();
    assert!([1.0, -105.0, -151.0].iter().all(|&z| place([0.0, 0.0, z]).is_none()));
    let sea = [-9.0, -11.0]
        .map(|z| place([0.0, 0.0, z]).unwrap().water.map(|water| (water.height, water.submerged)));
    assert_eq!(sea, [Some((-10.0, false)), Some((-10.0, true))]);
    assert_eq!(snapshot.plan().stratum(0).materials(), [Some("shale"); 2]);

    let cells = CellCoord::over(snapshot.plan(), [-60.0, -60.0, -140.0], [60.0, 60.0, -130.0]);
    let mut kinds = std::collections::BTreeSet::new();
    for prop in cells.flat_map(|cell| CellBuilder::new(&snapshot, cell).finish()) {
        let place = place(prop.position).unwrap();
        let (water, air) = (place.water.unwrap(), place.atmosphere);
        let expected = if place.biome.unwrap().name == "fen" {
            ("reed", "peat", 0.9)
        } else {
            ("stone", "clear", 0.1)
        };
        assert_eq!((&*prop.kind, water.material.unwrap(), air.fog_density), expected);
        assert_eq!((water.height, air.ambient_intensity), (-140.0, 2.0));
        kinds.insert(prop.kind);
    }
    assert_eq!(kinds.len(), 2);
}
