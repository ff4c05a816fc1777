use speleo_engine::spec::Spec;

macro_rules! presets {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../presets/", $name, ".toml")))),*]
    };
}

const PRESETS: &[(&str, &str)] = presets![
    "default",
    "tunnel_network",
    "underwater",
    "flat_plain",
    "crystal_chamber",
    "maze",
    "surface_world",
    "vertical_shafts",
    "floating_islands",
    "formula",
    "mine"
];

/// `default`, one preset of a single stratum for each archetype, and `mine`.
pub fn preset_names() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|&(name, _)| name)
}

/// A preset's world file. Names match in any letter case.
pub fn preset_text(name: &str) -> Option<&'static str> {
    PRESETS.iter().find(|preset| preset.0.eq_ignore_ascii_case(name)).map(|&(_, text)| text)
}

/// An embedded world.
pub fn preset(name: &str) -> Option<Spec> {
    preset_text(name).map(|text| crate::parse_world(name, text).expect("every preset is valid"))
}
