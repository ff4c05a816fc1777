//! Finds every fault of a definition.

use super::formulas::Formulas;
use super::{StratumDef, WorldDef, feature, layout, rock_names};
use crate::generate::op::Op;
use crate::schema::reflect::{self, Limits, Slot};
use crate::schema::{Fault, Faults, stored};

/// The most entries in any list or map but `features`, and so the most strata.
pub const MAX_ENTRIES: usize = 256;
const MAX_PLACED: usize = 4096;
/// The most ops, biomes, veins or landmarks in one stratum.
pub(crate) const MAX_STRATUM_ENTRIES: usize = 16;
const MAX_PASSAGES: u64 = 12;
/// The longest name of a stratum, an op, a biome or a rock type.
pub const MAX_NAME_BYTES: usize = 255;
/// The most values in a world, its defaults included.
pub const MAX_VALUES: usize = 1 << 18;
/// The most bytes that a world's texts, the paths of its tables and its tiny numbers take when they
/// are written out. With the values, it bounds the spec that a save holds.
pub const MAX_WRITTEN_BYTES: usize = 16 << 20;

/// Why a definition is not a world. It displays one fault a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .faults.iter().map(Fault::to_string).collect::<Vec<_>>().join("\n"))]
#[non_exhaustive]
pub struct SpecError {
    /// Never empty.
    pub faults: Vec<Fault>,
}

/// The most entries in the list or the map at a path.
pub fn most_entries(path: &str) -> usize {
    if path.rsplit('.').next() == Some("features") { MAX_PLACED } else { MAX_ENTRIES }
}

/// Returns each slot's index in `def.strata`, and the formulas.
pub(super) fn validate(def: &mut WorldDef) -> Result<(Vec<usize>, Formulas), SpecError> {
    let size = stored::size(def);
    if size.values > MAX_VALUES || size.bytes > MAX_WRITTEN_BYTES {
        let mib = MAX_WRITTEN_BYTES >> 20;
        let problem = format!(
            "and the other keys pass a world's limit of {MAX_VALUES} values or {mib} MiB of text"
        );
        return Err(SpecError { faults: vec![Fault::new("format", problem)] });
    }
    let (mut faults, mut oversized) = (Faults::default(), false);
    reflect::walk_stored(def, &mut |path, limits, slot| match slot {
        Slot::List(entries) | Slot::Map(entries) => {
            let entries = entries.entries();
            if entries.iter().any(|(name, _)| name.len() > MAX_NAME_BYTES) {
                faults.add(path, format!("has a name of more than {MAX_NAME_BYTES} bytes"));
                oversized = true;
            }
            let (count, limit) = (entries.len(), most_entries(path));
            if count > limit {
                faults.add(path, format!("has {count} entries; the limit is {limit}"));
                oversized = true;
            }
        }
        _ if oversized => {}
        slot => check_value(slot, limits).into_iter().for_each(|problem| faults.add(path, problem)),
    });
    if oversized {
        return Err(SpecError { faults: faults.found });
    }

    if def.strata.is_empty() {
        faults.add("strata", "is empty; a world needs at least one stratum");
    }
    check_world(def, &mut faults);
    for (index, stratum) in def.strata.iter().enumerate() {
        let earlier = &def.strata[..index];
        faults.under(&format!("strata[{index}]"), |faults| {
            check_stratum(stratum, earlier, faults);
            check_names(stratum, def, faults);
            feature::check_all(stratum, def, faults);
        });
    }
    let slots = layout::resolve(def, &mut faults);
    let formulas = Formulas::compile(def, &mut faults);
    if faults.found.is_empty() {
        Ok((slots, formulas))
    } else {
        Err(SpecError { faults: faults.found })
    }
}

fn number(slot: Slot<'_>) -> Option<f64> {
    match slot {
        Slot::Length(length) => Some(length.metres()),
        Slot::Number(number) => Some(*number),
        Slot::Count(count) => Some(f64::from(*count)),
        _ => None,
    }
}

fn check_value(slot: Slot<'_>, limits: Option<Limits>) -> Option<String> {
    if let Slot::Tuple { items, ordered: true } = slot {
        let ends: Vec<f64> = items.into_iter().filter_map(|end| number(end.slot())).collect();
        return (ends[0] > ends[1])
            .then(|| format!("must give its lesser end first, not {ends:?}"));
    }
    let value = number(slot)?;
    let Limits { min, max } = limits.expect("every number is declared with limits");
    let allowed = if min == max { min.to_string() } else { format!("from {min} to {max}") };
    (!(min..=max).contains(&value)).then(|| format!("must be {allowed}, not {value}"))
}

fn check_stratum(stratum: &StratumDef, earlier: &[StratumDef], faults: &mut Faults) {
    if stratum.name.is_empty() {
        faults.add("name", "is required");
    } else if stratum.name.len() > MAX_NAME_BYTES {
        faults.add("name", format!("has more than {MAX_NAME_BYTES} bytes"));
    } else if earlier.iter().any(|other| other.name == stratum.name) {
        faults.add("name", format!("repeats {:?}; names must be unique", stratum.name));
    }
    let (seal, half) = (stratum.seal.metres(), stratum.height.metres() / 2.0);
    if half >= 2.0 && seal > half {
        faults.add("seal", format!("must be at most half the height, {half}, not {seal}"));
    }
    let passages: u64 = stratum.passages.iter().map(|passage| u64::from(passage.count)).sum();
    if stratum.passages.len() > 1 && passages > MAX_PASSAGES {
        faults.add("passages", format!("add up to {passages}; the limit is {MAX_PASSAGES}"));
    }

    faults.under("params", |faults| stratum.archetype.check(stratum.height.metres(), faults));
}

fn check_world(def: &WorldDef, faults: &mut Faults) {
    let least = 2.0 * def.walker.radius.metres();
    if def.walker.height.metres() < least {
        faults.add("walker.height", format!("must be at least twice the radius, {least}"));
    }
    if rock_names(def).count() > MAX_ENTRIES {
        faults.add("rocks", format!("must have at most {MAX_ENTRIES} types, `rock` included"));
    }
    for (name, _) in def.ops.iter().filter(|(_, op)| **op == Op::default()) {
        faults.add(
            format!("ops.{name}.kind"),
            format!("is required: one of {}", Op::NAMES.join(", ")),
        );
    }
    for (name, biome) in &def.biomes {
        faults.under(&format!("biomes.{name}"), |faults| {
            let decorations = biome.decorations.as_deref().unwrap_or_default();
            faults.each("decorations", decorations, |entry, faults| entry.check(def, faults));
            biome
                .terrain
                .iter()
                .for_each(|terrain| faults.under("terrain", |faults| terrain.check_levels(faults)));
        });
    }
}

/// The ops, biomes and rocks that a stratum names.
fn check_names(stratum: &StratumDef, def: &WorldDef, faults: &mut Faults) {
    for (key, count) in [
        ("ops", stratum.ops.len()),
        ("biomes", stratum.biomes.len()),
        ("veins", stratum.veins.len()),
        ("landmarks", stratum.landmarks.len()),
    ] {
        if count > MAX_STRATUM_ENTRIES {
            return faults
                .add(key, format!("has {count} entries; the limit is {MAX_STRATUM_ENTRIES}"));
        }
    }
    if !stratum.ops.is_empty() && !stratum.archetype.has_rooms() {
        faults.add("ops", format!("shape rooms, and `{}` has none", stratum.archetype.name()));
    }
    for (index, entry) in stratum.ops.iter().enumerate() {
        faults.require_name(
            format!("ops[{index}].op"),
            &entry.op,
            "op",
            def.ops.keys().map(String::as_str),
        );
    }
    for (index, name) in stratum.biomes.iter().enumerate() {
        faults.require_name(
            format!("biomes[{index}]"),
            name,
            "biome",
            def.biomes.keys().map(String::as_str),
        );
    }
    faults.require_name("rock".to_owned(), &stratum.rock, "rock type", rock_names(def));
    for (index, vein) in stratum.veins.iter().enumerate() {
        faults.require_name(
            format!("veins[{index}].rock"),
            &vein.rock,
            "rock type",
            rock_names(def),
        );
    }
    faults.each("decorations", &stratum.decorations, |entry, faults| entry.check(def, faults));
    faults.each("landmarks", &stratum.landmarks, |entry, faults| entry.check(def, faults));
    faults.under("disturbances", |faults| stratum.disturbances.check(faults));
}
