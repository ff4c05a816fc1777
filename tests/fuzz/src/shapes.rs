//! Formulas, and the mesh files that shapes name.

use speleo::spec::{Archetype, Spec};
use speleo::{InstructionSet, Snapshot};
use speleo_engine::{Seams, TileBuilder};

/// What comes before a `;` is the shape `a`, and the rest is a cave's air. If they are valid, the
/// blocks that their bounds skip must change no mesh.
pub fn formula(text: &str) {
    let (shape, air) = text.split_once(';').unwrap_or(("x", text));
    let world =
        "spine.radius = 0\nshapes = { a.formula = 'x', t.tunnel.points = [[0, 0, 0], [5, 1, 2]] }
        strata = { name = 'a', archetype = 'formula', height = 32 }";
    let mut def = speleo::parse_world("world", world).unwrap().def().clone();
    def.shapes.get_mut("a").unwrap().formula = Some(shape.to_owned());
    if let Archetype::Formula(keys) = &mut def.strata[0].archetype {
        keys.air = air.to_owned();
    }
    let Ok(spec) = Spec::new(def) else { return };
    let snapshot = Snapshot::new(spec, InstructionSet::best());
    let tile = speleo::TileCoord { level: 0, index: [0, -1, -3] };
    let exact = TileBuilder::default().mesh_lattice(&snapshot, tile, &snapshot.lattice(tile));
    assert!(TileBuilder::default().build(&snapshot, tile, Seams::NONE) == exact);
}

pub fn mesh(name: &str, bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let world = format!("voxel_size = 1\nshapes.a.mesh = '{name}'\nstrata.name = 'a'");
    drop(speleo::parse_world(&folder.path().join("world.toml").to_string_lossy(), &world));
}
