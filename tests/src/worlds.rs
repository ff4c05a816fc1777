//! The worlds that tests play in.

use speleo::spec::Spec;
use speleo::{InstructionSet, Snapshot};

/// Inside the first stratum of [`caves`], near its floor.
pub const IN_CAVES: [f64; 3] = [3.0, 2.0, -20.0];
/// The Z of the floor and of the roof of [`slab`]. Both pass exactly through samples.
pub const SLAB: (f64, f64) = (-24.0, -16.0);

const PROPS: &str = "decorations = [
    { profile = { asset = 'stone', surface = 'floor' }, density = 0.5 },
    { profile = { asset = 'moss' }, tier = 'near', density = 0.2 },
]";

pub fn parse(text: &str) -> Spec {
    speleo::parse_world("test", text).unwrap_or_else(|error| panic!("{error}"))
}

/// Two strata and a passage, with props.
pub fn caves() -> Spec {
    parse(&format!(
        "seed = 5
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
        scatter = {{ near_radius = 12, far_radius = 12 }}
        [[strata]]
        name = 'slab'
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

pub fn changed(spec: &Spec, change: impl FnOnce(&mut speleo::spec::WorldDef)) -> Spec {
    let mut def = spec.def().clone();
    change(&mut def);
    Spec::new(def).unwrap()
}

pub fn snapshot(spec: &Spec) -> Snapshot {
    Snapshot::new(spec.clone(), InstructionSet::best())
}
