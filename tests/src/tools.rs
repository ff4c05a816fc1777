//! What an edit can say besides its shape: strength, power and rock type. Then budgets and undo.

use std::f64::consts::PI;

use speleo::spec::Length;
use speleo::{Brush, Edit, RecordError, Refusal, Viewer};

use crate::host::{Host, Random, capsule, small, sphere};
use crate::worlds::{IN_CAVES, SLAB, caves, changed, slab, veined};

#[test]
fn a_held_tool_digs_by_degrees_and_ends_where_a_full_edit_does() {
    for begin in [Edit::carve, Edit::fill] {
        let (mut held, mut once) = (Host::new(&slab()), Host::new(&slab()));
        let edit = begin(sphere([0.1, 0.2, SLAB.0], 1.5));
        let whole = once.edit(edit.clone());
        let volumes: Vec<f64> =
            (0..40).map(|_| held.edit(edit.clone().with_strength(0.25))).collect();
        assert!(
            volumes[..4].iter().all(|&volume| volume > 0.05 * whole && volume < 0.5 * whole),
            "{volumes:?}"
        );
        assert!((volumes.iter().sum::<f64>() - whole).abs() < 1e-9);
        assert_eq!(held.hashes(), once.hashes());
    }
}

#[test]
fn rock_that_is_harder_than_the_power_stays() {
    let (mut host, center) = (Host::new(&veined()), [0.0, 0.0, -28.0]);
    let dig = Edit::carve(Brush::upright_box(center, [6.0, 6.0, 2.0]));
    assert_eq!(host.apply(dig.clone().with_power(0.9)).volume, []);

    let soft = host.apply(dig.clone().with_power(1.0)).volume;
    let points = (0..1600)
        .map(|index| [f64::from(index % 40) / 4.0 - 5.0, f64::from(index / 40) / 4.0 - 5.0, -28.0]);
    let samples = host.handle.view().snapshot().sample(&points.collect::<Vec<_>>()).unwrap();
    assert!(samples.iter().all(|sample| (sample.density < 0.0) == (*sample.material == *"ore")));

    let mut random = Random(1);
    let inside = (0..8000)
        .map(|_| random.near([0.0; 3], 1.0))
        .map(|[x, y, z]| [6.0 * x, 6.0 * y, 2.0 * z - 28.0]);
    let samples = host.handle.view().snapshot().sample(&inside.collect::<Vec<_>>()).unwrap();
    let ore_share =
        samples.iter().filter(|sample| *sample.material == *"ore").count() as f64 / 8000.0;
    let hard = host.apply(dig.with_power(3.0)).volume;
    let ([(soft_name, soft)], [(hard_name, hard)]) = (&soft[..], &hard[..]) else {
        panic!("{soft:?} {hard:?}")
    };
    assert_eq!((&**soft_name, &**hard_name), ("rock", "ore"));
    assert!(
        (soft + hard - 576.0).abs() < 1e-6 && (hard / 576.0 - ore_share).abs() < 0.02,
        "{soft} {hard}"
    );
}

#[test]
fn a_fill_has_its_rock_type_in_samples_rays_meshes_and_yields() {
    let center = [4.0, 4.0, -20.0];
    let mut host = Host::settled(&veined(), Viewer::collision(center, 3.0));
    let ball = sphere(center, 1.5);
    let filled = host.apply(Edit::fill(ball).with_material("clay")).volume;
    assert!(
        filled.len() == 1
            && *filled[0].0 == *"clay"
            && (filled[0].1 / (4.5 * PI) - 1.0).abs() < 0.01
    );

    // A new rock type comes before it in the list, and takes its number.
    host.handle
        .reconfigure(changed(&veined(), |def| _ = def.rocks.entry("agate".to_owned()).or_default()))
        .unwrap();
    host.settle();
    let snapshot = host.handle.view().snapshot().clone();
    assert_eq!(host.material(center), "clay");
    assert_eq!(*snapshot.raycast([0.3, 3.3, -19.6], center).unwrap().unwrap().material, *"clay");
    let meshes = host.world.meshes();
    let on_ball: Vec<_> = meshes
        .iter()
        .flat_map(|mesh| mesh.vertices())
        .filter(|v| (1.0..7.0).contains(&v.position[2]))
        .collect();
    assert!(
        on_ball.len() > 300
            && on_ball
                .iter()
                .all(|vertex| *snapshot.plan().rocks()[usize::from(vertex.rock)] == *"clay")
    );

    let meshes = host.world.resident_hash();
    assert_eq!(host.apply(Edit::carve(sphere(center, 2.5)).with_power(0.4)).volume, []);
    host.settle();
    assert_eq!(host.world.resident_hash(), meshes);
    assert_eq!(host.apply(Edit::carve(ball).with_power(0.5)).volume, filled);
    host.edit(Edit::fill(ball));
    assert_ne!(host.material(center), "clay");
}

#[test]
fn budgets_refuse_what_passes_them_and_an_undo_gives_back() {
    let mut host = Host::new(&changed(&slab(), |def| {
        (def.edits.max_radius, def.edits.max_count, def.edits.max_volume) =
            (Length::from_metres(2.0), 3, 20.0);
    }));
    let cube = |half: f64| Edit::carve(Brush::upright_box([0.0, 0.0, -50.0], [half; 3]));
    let long = Edit::carve(capsule([0.0; 3], [30.0, 0.0, 0.0], 0.1));
    let edits =
        [Edit::carve(sphere([0.0; 3], 2.1)), cube(1.0), cube(1.0), cube(1.0), long, cube(0.1)];
    let outcomes = edits.map(|edit| {
        // With another command in flight, the refusal comes as an outcome.
        host.handle.harvest(speleo::PropId(1)).unwrap();
        match host.wait_for(host.handle.edit(edit).unwrap()) {
            Err(Refusal::Record(RecordError::OverBudget { key, .. })) => key,
            result => result.map(|_| "").unwrap(),
        }
    });
    assert_eq!(outcomes, ["max_radius", "", "", "max_volume", "", "max_count"]);
    assert_eq!(host.handle.view().sequence(), 3);
    host.undo();
    assert_eq!(host.handle.view().spent().cubic_centimetres, 16_000_000);
    host.edit(cube(0.1));
}

#[test]
fn undo_is_exact_as_far_back_as_the_history_goes() {
    let mut host =
        Host::settled(&changed(&caves(), |def| def.edits.undo_depth = 3), small(IN_CAVES));
    let floor = host.handle.view().snapshot().spawn();
    let edits = [
        Edit::carve(sphere(floor, 2.0)),
        Edit::fill(capsule(floor, IN_CAVES, 1.0)).with_material("rock"),
        Edit::carve(sphere(floor, 3.0)).with_strength(0.5).loosening(8.0),
        Edit::carve(sphere([5e6; 3], 1.0)),
    ];
    let mut states: Vec<_> = edits
        .into_iter()
        .map(|edit| {
            host.edit(edit);
            host.settle();
            host.hashes()
        })
        .collect();
    states.pop();
    while let Some(state) = states.pop() {
        host.undo();
        host.settle();
        assert_eq!(host.hashes(), state);
    }
    assert_eq!(host.handle.undo(), Err(RecordError::NothingToUndo.into()));
    assert_eq!(host.handle.view().sequence(), 7);
    host.mirror.check_volume(&host.world, 1).unwrap();
}
