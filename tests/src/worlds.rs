//! The worlds that tests play in.

use speleo::spec::{Op, Spec};
use speleo::{CellCoord, InstructionSet, Prop, Snapshot};
use speleo_engine::CellBuilder;

/// Inside the first stratum of [`caves`], near its floor.
pub const IN_CAVES: [f64; 3] = [3.0, 2.0, -20.0];
/// The Z of the floor and of the roof of [`slab`]. Both pass exactly through samples.
pub const SLAB: (f64, f64) = (-24.0, -16.0);

const PROPS: &str = "decorations = [
    { profile = { asset = 'stone', surface = 'floor' }, density = 0.5 },
    { profile = { asset = 'moss' }, tier = 'near', density = 0.2 },
]";

/// Top-level keys, and keys of a stratum.
const FEATURES: (&str, &str) = (
    "shapes.lump.formula = 'smin(box(x, y, z, 2, 1, 1), cone(x, y, z, 1.5, 0.2, 3), 1) + 0.3 * noise(2)'
    shapes.adit.tunnel.points = [[-20, 0, 0], [0, 4, 1], [9, 30, -3]]",
    "features = [
        { shape = 'adit', at = [2, -3, 14], blend = 2 },
        { shape = 'lump', anchor = 'ceiling', scale = 2, scatter.spacing = 20 },
        { shape = 'lump', action = 'fill', anchor = 'floor', blend = 1, rock = 'ore', scatter.spacing = 9 },
    ]",
);

pub fn parse(text: &str) -> Spec {
    speleo::parse_world("test", text).unwrap_or_else(|error| panic!("{error}"))
}

/// Two strata and a passage, with props.
pub fn caves() -> Spec {
    parse(&format!(
        "seed = 5
        density_volume = {{ resolution = 32, levels = 2 }}
        scatter = {{ near_radius = 8, far_radius = 12 }}
        [[strata]]
        name = 'upper'
        height = 32
        {PROPS}
        [[strata]]
        name = 'lower'
        archetype = 'flat_plain'
        height = 32
        {PROPS}"
    ))
}

/// A level hall and nothing else, so that answers can be worked by hand.
pub fn slab() -> Spec {
    parse(&format!(
        "spine = {{ radius = 0 }}
        density_volume.enabled = false
        scatter = {{ near_radius = 12, far_radius = 12 }}
        [[strata]]
        name = 'slab'
        transition = 'hard'
        archetype = 'flat_plain'
        height = 32
        {PROPS}
        [strata.params]
        ceiling_level = 0.5
        column_density = 0
        floor_roughness.amplitude = 0
        ceiling_roughness.amplitude = 0"
    ))
}

/// Roughness finer than the lattice, which gives the mesher every pattern of signs.
pub fn white_noise() -> Spec {
    parse(
        "[[strata]]
        name = 'noise'
        params = { roughness = { amplitude = 8, wavelength = 0.25 }, floor_bias = 0, worms = false }",
    )
}

/// An archetype over a hall, with every feature that it can have turned on.
pub fn furnished(archetype: &str) -> Spec {
    let has_rooms = matches!(archetype, "tunnel_network" | "underwater");
    let kinds = if has_rooms { Op::NAMES } else { &[] };
    let ops: String =
        kinds.iter().map(|kind| format!("ops.{kind} = {{ kind = '{kind}' }}\n")).collect();
    let entries: String = kinds
        .iter()
        .map(|kind| format!("{{ op = '{kind}', probability = 0.2, weight = 2 }},"))
        .collect();
    let params = match archetype {
        _ if has_rooms => {
            "mouth_rise = 0.5, roughness_warp.amplitude = 0.5, room_spacing = 20, room_density = 0.6, tunnel_max_length = 50, gentle_slope = 25"
        }
        "surface_world" => {
            "terrace_strength = 0.4, layer_depth = 0.3, cliff_strength = 0.5, overhang_strength = 0.5, \
            ceiling_undulation.amplitude = 2, ceiling_ridges.amplitude = 3, ceiling_warp.amplitude = 3"
        }
        "flat_plain" | "crystal_chamber" => "column_density = 0.5",
        _ => "",
    };
    let (shapes, features) = if archetype == "formula" { FEATURES } else { ("", "") };
    parse(&format!(
        "{ops}{shapes}
        edge = {{ radius = 110, thickness = 8 }}
        rocks = {{ ore.hardness = 2, clay.hardness = 0.5 }}
        biomes.low = {{ relief = [0, 0.5], moisture = [0.1, 0.6], palette = 7 }}
        biomes.high = {{ relief = [0.5, 0.9], moisture = [0.4, 0.9], palette = 9, terrain.ground_level = 0.35 }}
        [[strata]]
        name = 'upper'
        archetype = '{archetype}'
        params = {{ {params} }}
        transition = 'interleaved'
        ops = [{entries}]
        {features}
        rock = 'clay'
        veins = [{{ rock = 'ore', share = 0.25 }}]
        biomes = ['low', 'high']
        biome_map = {{ cell_size = 30, border_blend = 10, warp = {{ amplitude = 8, wavelength = 30 }}, relief_wavelength = 90, moisture_wavelength = 70 }}
        disturbances = {{ chasm.density = 0.3, bridge.density = 0.3, ridge.density = 0.3 }}
        passages = [{{}}, {{ style = 'worm', wobble = 1 }}, {{ style = 'spiral' }}, {{ style = 'cascade' }}]
        [[strata]]
        name = 'lower'
        archetype = 'flat_plain'
        height = 32"
    ))
}

/// [`slab`] with other props, given as keys of its stratum, and with more top-level keys.
pub fn slab_with(stratum: &str, world: &str) -> Spec {
    let keys = parse(&format!("{world}\n[[strata]]\nname = 'slab'\nheight = 32\n{stratum}"));
    changed(&keys, |def| {
        let (slab, own) = (slab().def().clone(), &mut def.strata[0]);
        (own.archetype, own.transition) =
            (slab.strata[0].archetype.clone(), slab.strata[0].transition);
        (def.spine, def.density_volume) = (slab.spine, slab.density_volume);
    })
}

/// The generated props of every layer within `half` metres of the Z axis, by id.
pub fn props_within(spec: &Spec, half: f64) -> Vec<Prop> {
    let (snapshot, min, max) = (snapshot(spec), [-half, -half, -999.0], [half, half, 9.0]);
    let cells = CellCoord::over(snapshot.plan(), min, max);
    let mut props: Vec<Prop> =
        cells.flat_map(|cell| CellBuilder::new(&snapshot, cell).finish()).collect();
    props.retain(|prop| prop.is_within(min, max));
    props.sort_by_key(|prop| prop.id);
    props
}

/// [`slab`] with veins of hard ore, and a soft clay to fill with.
pub fn veined() -> Spec {
    slab_with(
        "veins = { rock = 'ore', share = 0.4, wavelength = 4 }",
        "rocks = { ore.hardness = 3, clay.hardness = 0.5 }",
    )
}

pub fn changed(spec: &Spec, change: impl FnOnce(&mut speleo::spec::WorldDef)) -> Spec {
    let mut def = spec.def().clone();
    change(&mut def);
    Spec::new(def).unwrap()
}

pub fn snapshot(spec: &Spec) -> Snapshot {
    Snapshot::new(spec.clone(), InstructionSet::best())
}
