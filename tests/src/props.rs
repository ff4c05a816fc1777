//! Decorations.

use glam::{DVec3, Quat, Vec3};
use speleo::spec::{Length, Spec, Surface, Tier};
use speleo::{CellCoord, Edit, Prop};
use speleo_engine::CellBuilder;

use crate::host::{Host, small, sphere};
use crate::worlds::{IN_CAVES, SLAB, caves, changed, slab, snapshot};

fn far_props(spec: &Spec, half: f64) -> Vec<Prop> {
    let snapshot = snapshot(spec);
    let cells =
        CellCoord::over(snapshot.plan(), Tier::Far, [-half, -half, -30.0], [half, half, -2.0]);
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

    host.edit(Edit::carve(sphere(center, 4.0)));
    let events = host.frame();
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
