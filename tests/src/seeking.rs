//! Queries that look for something: the surface, room for a body, rock, spots, rooms and props.

use glam::DVec3;
use speleo::{Brush, Edit, Facing, Mover, Reach, SpotQuery};
use speleo_engine::{Seams, TileBuilder};

use crate::digger::Digger;
use crate::host::{Host, Random, small, sphere};
use crate::worlds::{IN_CAVES, SLAB, caves, slab, snapshot, veined};

#[test]
fn the_closest_point_is_on_the_surface_and_no_vertex_is_nearer() {
    let (world, mut random) = (snapshot(&caves()), Random(1));
    let tiles = world
        .scale()
        .tiles_over(IN_CAVES.map(|at| at - 16.0), IN_CAVES.map(|at| at + 16.0), 0)
        .tiles();
    let meshes = tiles.filter_map(|tile| TileBuilder::default().build(&world, tile, Seams::NONE));
    let placed = |mesh: speleo::Mesh| {
        let offsets =
            mesh.vertices().iter().map(|vertex| DVec3::from(vertex.position.map(f64::from)));
        offsets.map(|offset| DVec3::from(mesh.origin()) + offset).collect::<Vec<_>>()
    };
    let (vertices, mut sides): (Vec<_>, _) = (meshes.flat_map(placed).collect(), [0; 2]);
    for _ in 0..40 {
        let at = DVec3::from(random.near(IN_CAVES, 8.0));
        let nearest = vertices.iter().map(|vertex| vertex.distance(at)).fold(f64::MAX, f64::min);
        let Some(hit) = world.closest(at.into(), 8.0).unwrap() else {
            assert!(nearest > 8.0);
            continue;
        };
        assert!(
            hit.distance.abs() <= nearest + 1e-6 && hit.distance.abs() > nearest - 0.2,
            "{hit:?}, {nearest}"
        );
        assert!((DVec3::from(hit.at) + hit.distance * DVec3::from(hit.normal)).distance(at) < 1e-9);
        let [here, there] = [at.into(), hit.at].map(|at| world.sample(&[at]).unwrap()[0].density);
        assert!(there.abs() < 0.08 && (here.abs() < 0.05 || here * hit.distance > 0.0));
        sides[usize::from(hit.distance > 0.0)] += 1;
    }
    assert!(sides[0] > 5 && sides[1] > 5, "{sides:?}");
}

#[test]
fn a_capsule_is_pushed_to_the_nearest_place_where_it_is_clear() {
    let mut digger = Digger::new(&slab());
    digger.apply(Edit::fill(Brush::upright_box([-2.9, 0.0, SLAB.0], [3.0, 9.0, 4.0])));
    let pushed = |at: [f64; 3], within| {
        digger.snapshot().push_out(at, 0.4, 1.8, within).unwrap().map(DVec3::from)
    };
    let is_at = |at: [f64; 3], expected: [f64; 3]| {
        pushed(at, 16.0).unwrap().distance(expected.into()) < 0.02
    };
    assert_eq!(pushed([3.1, 0.2, -22.0], 0.0), Some(DVec3::new(3.1, 0.2, -22.0)));
    assert!(is_at([5.1, 0.2, -27.0], [5.1, 0.2, -23.1]));
    assert!(is_at([-0.3, 0.2, -22.5], [0.5, 0.2, -22.5]));
    assert!(is_at([0.2, 0.2, -23.8], [0.5, 0.2, -23.1]));
    assert_eq!(pushed([5.1, 0.2, -27.0], 3.8), None);

    let (world, mut random) = (snapshot(&caves()), Random(2));
    for _ in 0..20 {
        let at = random.near(IN_CAVES, 9.0);
        let center = DVec3::from(world.push_out(at, 0.5, 1.0, 16.0).unwrap().unwrap());
        assert!(world.sweep_capsule([center.into(); 2], 0.5, [0.0; 3]).unwrap().is_none());
        let depth = 0.5 - world.closest(at, 16.0).unwrap().unwrap().distance;
        assert!(center.distance(at.into()) >= depth - 1e-3);
    }
}

#[test]
fn a_grid_is_what_samples_are() {
    let mut digger = Digger::new(&veined());
    digger.apply(Edit::fill(sphere([1.0, 1.0, SLAB.0], 1.5)).with_material("clay"));
    for (min, spacing, size) in [
        ([-3.0, -1.0, -30.0], 0.25, [41, 19, 38]),
        ([-3.1, 0.03, -26.0], 0.3, [20, 9, 17]),
        ([9e6, 0.0, -40.0], 11.0, [3, 2, 5]),
    ] {
        let max = [0, 1, 2].map(|axis| min[axis] + spacing * (size[axis] - 1) as f64);
        let grid = digger.snapshot().grid(min, max, spacing).unwrap();
        let point = |index: usize| {
            let steps = [index % size[0], index / size[0] % size[1], index / (size[0] * size[1])];
            [0, 1, 2].map(|axis| min[axis] + steps[axis] as f64 * spacing)
        };
        let samples = digger
            .snapshot()
            .sample(&Vec::from_iter((0..size.iter().product()).map(point)))
            .unwrap();
        assert_eq!(grid.size, size);
        for (index, sample) in samples.iter().enumerate() {
            let rock = &digger.snapshot().plan().rocks()[usize::from(grid.rock[index])];
            assert_eq!(
                (grid.density[index], rock),
                (sample.density, &sample.material),
                "{:?}",
                point(index)
            );
        }
    }
    assert!(
        digger
            .snapshot()
            .grid([0.0; 3], [300.0; 3], 1.0)
            .unwrap_err()
            .to_string()
            .contains("16777216")
    );
}

#[test]
fn find_gives_the_nearest_rock_of_its_type_that_is_still_there() {
    let (mut digger, at) = (Digger::new(&veined()), DVec3::new(0.3, 0.1, -22.0));
    for _ in 0..3 {
        let grid = digger.snapshot().grid([-6.0, -6.0, -28.0], [6.0, 6.0, -16.0], 0.25).unwrap();
        let is_ore = |&index: &usize| {
            grid.density[index] < 0.0
                && &*digger.snapshot().plan().rocks()[usize::from(grid.rock[index])] == "ore"
        };
        let point = |index: usize| {
            DVec3::new((index % 49) as f64, (index / 49 % 49) as f64, (index / 2401) as f64) / 4.0
                + DVec3::new(-6.0, -6.0, -28.0)
        };
        let nearest = (0..grid.rock.len())
            .filter(is_ore)
            .map(|index| point(index).distance(at))
            .fold(f64::MAX, f64::min);
        let found = digger.snapshot().find(at.into(), "ore", 6.0).unwrap().unwrap();
        assert!((at.distance(found.into()) - nearest).abs() < 1e-9);
        assert_eq!(digger.snapshot().find(at.into(), "ore", nearest - 0.01), Ok(None));
        digger.apply(Edit::carve(sphere(found, 1.0)));
    }
    assert!(
        digger
            .snapshot()
            .find(at.into(), "oar", 6.0)
            .unwrap_err()
            .to_string()
            .contains("no rock type")
    );
}

#[test]
fn spots_are_on_their_surface_spread_out_and_roomy() {
    let world = snapshot(&caves());
    let [min, max] = [-20.0, 20.0].map(|side| IN_CAVES.map(|at| at + side));
    for (facing, ups) in
        [(Facing::Floor, 0.7..=1.0), (Facing::Wall, -0.72..=0.72), (Facing::Ceiling, -1.0..=-0.7)]
    {
        let mut query = SpotQuery::new(min, max, 24, facing);
        let spots = world.spots(&query).unwrap();
        assert_eq!((spots.len(), &spots), (24, &world.spots(&query).unwrap()));
        for spot in &spots {
            let (at, normal) = (DVec3::from(spot.at), DVec3::from(spot.normal));
            let axis = match facing {
                Facing::Floor => [0.35, 1.42].map(|up| (at + DVec3::Z * up).into()),
                _ => [(at + normal * 0.37).into(); 2],
            };
            assert!(
                ups.contains(&normal.z) && world.closest(spot.at, 0.2).unwrap().is_some(),
                "{spot:?}"
            );
            assert_eq!(world.sweep_capsule(axis, 0.34, [0.0; 3]), Ok(None), "{spot:?}");
            assert_eq!(spots.iter().filter(|other| at.distance(other.at.into()) < 2.0).count(), 1);
        }
        query.seed = 1;
        assert_ne!(world.spots(&query).unwrap(), spots);
    }
    assert_eq!(
        world.spots(&SpotQuery::new([0.0, 0.0, -200.0], [9.0, 9.0, -190.0], 5, Facing::Floor)),
        Ok(Vec::new())
    );
}

#[test]
fn linked_rooms_can_be_walked_between_whatever_has_been_built_since() {
    let mut digger = Digger::new(&speleo::load_world("tunnel_network").unwrap());
    let rooms_of = |digger: &Digger| {
        digger.snapshot().rooms([-60.0, -60.0, -99.0], [60.0, 60.0, 0.0]).unwrap()
    };
    let found = rooms_of(&digger);
    assert!(found.rooms.len() > 5 && found.links.len() + 3 >= found.rooms.len(), "{found:?}");
    for link in &found.links {
        let [a, b] = link.map(|id| found.rooms.iter().find(|room| room.id == id).unwrap().at);
        assert_eq!(digger.snapshot().path(b, a, Mover::walker()).unwrap().reach, Reach::Found);
    }
    digger.apply(Edit::fill(sphere(found.rooms[0].at, 6.0)));
    assert_eq!(rooms_of(&digger), found);
}

#[test]
fn props_anywhere_are_those_that_a_viewer_would_get() {
    let mut host = Host::settled(&slab(), small([0.0, 0.0, SLAB.0]));
    let (min, max) = ([-7.0, -5.0, -30.0], [6.0, 7.0, -10.0]);
    let before = host.handle.view().snapshot().props(min, max).unwrap().len();
    host.dig(Edit::carve(sphere([0.0, 0.0, SLAB.0], 3.0)));
    let held: Vec<_> =
        host.world.props().into_iter().filter(|prop| prop.is_within(min, max)).collect();
    assert!(host.handle.view().snapshot().props(min, max).unwrap() == held && held.len() < before);
}
