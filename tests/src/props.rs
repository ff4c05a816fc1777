//! Decorations.

use glam::{DVec3, Quat, Vec3};
use speleo::spec::{Length, Spec, Surface, Tier};
use speleo::{Brush, CellCoord, Edit, Layer, Prop, RecordError, Refusal, Source};
use speleo_engine::CellBuilder;

use crate::host::{Host, capsule, small, sphere, threads};
use crate::worlds::{IN_CAVES, SLAB, caves, changed, props_within, slab, slab_with, snapshot};

fn far_props(spec: &Spec, half: f64) -> Vec<Prop> {
    let snapshot = snapshot(spec);
    let cells = CellCoord::over(snapshot.plan(), [-half, -half, -30.0], [half, half, -2.0])
        .filter(|cell| cell.layer == Layer::Decorations(Tier::Far));
    let props = cells.flat_map(|cell| CellBuilder::new(&snapshot, cell).finish());
    props.filter(|prop| prop.is_within([-half, -half, -99.0], [half, half, 0.0])).collect()
}

#[test]
fn props_stand_on_the_surface_along_its_normal() {
    let host = Host::settled(&caves(), small(IN_CAVES));
    let props = host.world.props();
    assert!(
        ["stone", "moss"].iter().all(|kind| props
            .iter()
            .filter(|prop| *prop.kind == **kind)
            .count()
            > 20)
    );
    for prop in props {
        let up = (Quat::from_array(prop.rotation) * Vec3::Z).as_dvec3();
        assert!(host.density(prop.position).abs() < 1e-6, "{prop:?}");
        assert!(*prop.kind == *"moss" || up.z > 0.499, "{prop:?}");
        let along = |metres: f64| {
            host.density((DVec3::from(prop.position) + DVec3::Z * up.z.signum() * metres).into())
        };
        assert!(along(1e-4) > along(-1e-4), "{prop:?}");
    }
}

#[test]
fn density_surface_and_cap_decide_how_many_grow() {
    // 32 × 32 columns, each with a chance of one half.
    let floor = far_props(&slab(), 32.0);
    assert!(floor.len().abs_diff(512) < 60 && floor.iter().all(|prop| prop.position[2] == SLAB.0));

    let full = |surface: Surface, cap: u32| {
        let spec = changed(&slab(), |def| {
            let entry = &mut def.strata[0].decorations[0];
            (entry.density, entry.profile.surface, entry.max_per_tile) = (1.0, surface, cap);
            entry.profile.surface_offset = Length::from_metres(0.5);
        });
        far_props(&spec, 16.0)
    };
    let roof = full(Surface::Ceiling, 40);
    assert!(roof.len() == 16 * 16 && roof.iter().all(|prop| prop.position[2] == SLAB.1 - 0.5));
    assert_eq!(
        [full(Surface::Any, 40), full(Surface::Wall, 40), full(Surface::Any, 3)]
            .map(|all| all.len()),
        [512, 0, 48]
    );
}

#[test]
fn exactly_the_props_that_lose_their_ground_go_and_never_return() {
    let (viewer, center) = (small([0.0, 0.0, -20.0]), [1.0, 1.0, SLAB.0]);
    let mut host = Host::settled(&slab(), viewer);
    let before = host.world.props();
    // A floor prop's ground is the lattice point under it.
    let is_dug = |prop: &&Prop| {
        (DVec3::from(prop.position) - DVec3::Z * 0.25).distance(center.into()) <= 4.0
    };
    let (gone, kept): (Vec<_>, Vec<_>) = before.iter().partition(is_dug);
    assert!(gone.len() > 5);

    let events = host.dig(Edit::carve(sphere(center, 4.0)));
    assert!(!events.meshes.is_empty() && events.props_removed.len() == gone.len());
    assert!(host.world.props().iter().eq(kept.iter().copied()));

    host.edit(Edit::fill(sphere([1.0, 1.0, SLAB.0 - 3.1], 3.0)));
    for viewer in [small([900.0, 0.0, -20.0]), viewer] {
        host.look(viewer);
        host.settle();
    }
    assert!(host.world.props().iter().eq(kept.iter().copied()));
}

#[test]
fn a_prop_whose_ground_goes_while_its_cell_is_built_never_appears() {
    let viewer = small([0.0, 0.0, -20.0]);
    let prop = Host::settled(&slab(), viewer).world.props().swap_remove(0);
    let mut host = Host::new(&slab());
    host.look(viewer);
    while host.world.report().zones.iter().all(|zone| zone.stage != speleo::Stage::Deco) {
        host.step(speleo::Budget::Time(std::time::Duration::ZERO));
    }
    host.handle.edit(Edit::carve(sphere(prop.position, 1.0))).unwrap();
    let short = (0..200)
        .map(|_| host.step(speleo::Budget::Time(std::time::Duration::ZERO)))
        .collect::<Vec<_>>();
    let added: Vec<_> =
        short.into_iter().chain(host.settle()).flat_map(|events| events.props_added).collect();
    assert!(added.len() > 100 && !added.contains(&prop));

    let mut loaded =
        Host::open(Source::from_bytes(&host.handle.view().to_bytes()).unwrap(), threads(1));
    loaded.look(viewer);
    loaded.settle();
    assert_eq!(loaded.world.props(), host.world.props());
}

#[test]
fn a_new_radius_or_spacing_takes_effect_without_a_move() {
    let mut host = Host::settled(&slab(), small([0.0, 0.0, -20.0]));
    let before = host.world.props();
    host.handle
        .reconfigure(changed(&slab(), |def| def.scatter.far_radius = Length::from_metres(30.0)))
        .unwrap();
    assert!(
        host.settle()
            .iter()
            .all(|events| events.props_removed.is_empty() && events.meshes.is_empty())
    );
    assert!(host.world.props().len() > before.len());
    host.handle
        .reconfigure(changed(&slab(), |def| def.scatter.near_spacing = Length::from_metres(4.0)))
        .unwrap();
    host.settle();
    assert!(host.world.props().len() < before.len() / 2);
}

#[test]
fn a_capsule_or_a_corner_takes_exactly_its_own_props_and_an_undo_returns_them() {
    let mut host = Host::settled(&slab(), small([0.0, 0.0, -20.0]));
    let before = host.world.props();
    let trench = capsule([-100.0, 3.1, SLAB.0], [100.0, 3.1, SLAB.0], 1.0);
    let corner = Brush::upright_box([-20.1, -20.1, SLAB.0], [15.0, 15.0, 1.0]);
    let mound = Brush::upright_box([8.1, 8.1, SLAB.0 + 0.4], [3.0, 3.0, 0.5]);
    let is_lost: [fn([f64; 3]) -> bool; 3] = [
        |[_, y, _]| (y - 3.1).hypot(0.25) <= 1.0,
        |[x, y, _]| x.max(y) < -5.1,
        |[x, y, _]| (x - 8.1).abs().max((y - 8.1).abs()) < 3.0,
    ];
    for (edit, is_lost) in
        [Edit::carve(trench), Edit::carve(corner), Edit::fill(mound)].into_iter().zip(is_lost)
    {
        host.handle.edit(edit).unwrap();
        let removed: Vec<_> =
            host.drain().into_iter().flat_map(|events| events.props_removed).collect();
        let kept =
            before.iter().filter(|prop| prop.position[2] != SLAB.0 || !is_lost(prop.position));
        assert!(removed.len() > 5 && host.world.props().iter().eq(kept));
        host.undo();
        assert_eq!(host.frame().props_added.len(), removed.len());
        assert_eq!(host.world.props(), before);
    }
}

#[test]
fn a_harvested_prop_goes_once_and_for_good() {
    let viewer = small([0.0, 0.0, -20.0]);
    let mut host = Host::settled(&slab(), viewer);
    let (mut props, hash) = (host.world.props(), host.hashes().0);
    let id = props.remove(7).id;
    let tickets = [(); 2].map(|()| host.handle.harvest(id).unwrap());
    let events = host.frame();
    let results: Vec<_> =
        events.outcomes.into_iter().map(|outcome| (outcome.ticket, outcome.result.err())).collect();
    assert_eq!(
        results,
        [(tickets[0], None), (tickets[1], Some(RecordError::AlreadyHarvested(id).into()))]
    );
    assert_eq!(events.props_removed, [id]);
    assert_ne!(host.hashes().0, hash);

    let unknown = speleo::PropId(1);
    assert_eq!(
        host.wait_for(host.handle.harvest(unknown).unwrap()),
        Err(Refusal::NoSuchProp(unknown))
    );
    let mut loaded =
        Host::open(Source::from_bytes(&host.handle.view().to_bytes()).unwrap(), threads(1));
    loaded.look(viewer);
    loaded.settle();
    assert_eq!(loaded.world.props(), props);
}

#[test]
fn a_profile_keeps_to_its_side_of_the_water_unless_the_stratum_is_dry() {
    let heights = |side: &str, level: f64| {
        let keys = format!(
            "water = {{ enabled = true, level = {level} }}\ndecorations = {{ profile = {{ asset = 'a', water = '{side}' }}, density = 1 }}"
        );
        let mut heights: Vec<_> = props_within(&slab_with(&keys, ""), 4.0)
            .iter()
            .map(|prop| prop.position[2] as i32)
            .collect();
        heights.sort_unstable();
        heights.dedup();
        heights
    };
    assert_eq!(
        [heights("below", 0.4), heights("above", 0.4), heights("below", 0.0)],
        [&[-24][..], &[-16], &[-24, -16]]
    );
}

#[test]
fn every_preset_has_dozens_of_props_near_its_spawn() {
    for name in speleo_formats::preset_names() {
        let count = props_within(&speleo::load_world(name).unwrap(), 24.0)
            .iter()
            .filter(|prop| prop.position[2] > -100.0)
            .count();
        assert!(count >= 24, "{name} has {count}");
    }
}
