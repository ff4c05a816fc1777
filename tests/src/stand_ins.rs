//! What players built stands for as far as a viewer sees.

use glam::{DQuat, DVec3};
use speleo::{Brush, Edit, Snapshot};
use speleo_engine::{Seams, Simplifier, TileBuilder, Tolerance};

use crate::digger::{Digger, turned_box};
use crate::host::{Host, small, sphere, threads};
use crate::triangles::{Triangle, triangles_of};
use crate::worlds::{SLAB, slab};

const HALF_WALL: [f64; 3] = [0.25, 4.0, 2.5];

fn triangles(snapshot: &Snapshot, at: DVec3, level: u8, cells: f64) -> Vec<Triangle> {
    let (mut builder, mut simplifier) = (TileBuilder::default(), Simplifier::default());
    let tiles = snapshot.scale().tiles_over((at - 7.0).into(), (at + 7.0).into(), level).tiles();
    let plain = tiles.filter_map(|tile| builder.build(snapshot, tile, Seams::NONE));
    let tolerance = Tolerance::new(cells).unwrap();
    let meshes = plain.map(|mesh| simplifier.simplify(snapshot, mesh, Seams::NONE, tolerance));
    meshes.flat_map(|mesh| triangles_of(&mesh)).collect()
}

/// The share of the rays through a wall's face that meet a triangle's front. They keep `rim` metres from
/// its top and its ends.
fn cover(triangles: &[Triangle], middle: DVec3, turn: DQuat, rim: f64) -> f64 {
    let near = |triangle: &&Triangle| triangle.overlaps([middle - 8.0, middle + 8.0]);
    let fronts: Vec<_> = triangles
        .iter()
        .filter(near)
        .filter(|triangle| triangle.cross().dot(turn * DVec3::X) < 0.0)
        .collect();
    let is_stopped = |&index: &u32| {
        let y = (f64::from(index % 16) / 7.53 - 0.997) * (HALF_WALL[1] - rim);
        let z = f64::from(index / 16) / 9.07 * (2.0 * HALF_WALL[2] - 0.3 - rim) - 2.1913;
        let ray = [-4.0, 4.0].map(|x| middle + turn * DVec3::new(x, y, z));
        fronts.iter().any(|triangle| triangle.crossing(ray).is_some())
    };
    (0..160).filter(is_stopped).count() as f64 / 160.0
}

#[test]
fn a_thin_wall_stands_at_every_level_at_any_offset_and_angle() {
    for (x, degrees) in [(0.0, 0.0), (0.9, 0.0), (1.4, 0.0), (63.6, 0.0), (0.7, 20.0), (0.3, 45.0)]
    {
        let (middle, turn) =
            (DVec3::new(x, 1.3, SLAB.0 + 2.5), DQuat::from_rotation_z(f64::to_radians(degrees)));
        let mut digger = Digger::new(&slab());
        digger.apply(Edit::fill(turned_box(middle, HALF_WALL, turn)));
        for (level, cells) in [(1, 0.0), (2, 0.0), (3, 0.0), (2, 0.2), (3, 0.2)] {
            let all = triangles(digger.snapshot(), middle, level, cells);
            // Like any coarse mesh, it may fall short of the true rim by a cell.
            let cell = digger.snapshot().scale().tile_size(level) / 32.0;
            let [inner, whole] = [cell, 0.0].map(|rim| cover(&all, middle, turn, rim));
            assert!(
                inner == 1.0 && whole > 0.6,
                "{inner}, {whole} at level {level}, {x} m and {degrees}°"
            );
        }
    }
}

#[test]
fn a_fill_that_the_samples_show_gets_no_boxes() {
    let mut digger = Digger::new(&slab());
    let center = DVec3::new(0.3, 0.6, SLAB.0 + 4.0);
    digger.apply(Edit::fill(sphere(center.into(), 6.0)));
    for level in 1..=3 {
        let cell = digger.snapshot().scale().tile_size(level) / 32.0;
        let is_on_an_edge =
            |corner: &DVec3| (corner / cell).to_array().iter().any(|at| at.fract() == 0.0);
        let all = triangles(digger.snapshot(), center, level, 0.0);
        let boxes = all.iter().filter(|triangle| !triangle.corners.iter().any(is_on_an_edge));
        assert_eq!(boxes.count(), 0, "level {level}");
    }
}

#[test]
fn a_wall_stays_while_its_builder_walks_away_and_goes_when_it_is_undone() {
    for simplify in [0.0, 0.2] {
        let mut config = threads(1);
        config.simplify = simplify;
        let (mut host, middle) = (Host::with(&slab(), config), DVec3::new(1.1, 1.3, SLAB.0 + 2.5));
        let shown = |host: &Host| {
            let all: Vec<_> =
                host.world.meshes().iter().flat_map(|mesh| triangles_of(mesh)).collect();
            cover(&all, middle, DQuat::IDENTITY, 0.5)
        };
        host.edit(Edit::fill(Brush::upright_box(middle.into(), HALF_WALL)));
        for x in [30.0, 70.0, 100.0, 150.0] {
            let mut viewer = small([x, 0.0, SLAB.0 + 2.0]);
            (viewer.distance, viewer.vertical_distance) = (160.0, 8.0);
            host.look(viewer);
            host.settle();
            assert!(shown(&host) >= 0.95, "from {x} m");
        }
        host.undo();
        host.settle();
        assert_eq!(shown(&host), 0.0);
    }
}
