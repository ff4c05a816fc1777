//! What the table cannot say: values that depend on several fields, and what to warn of.

use heck::ToUpperCamelCase;
use serde_json::{Value, json};
use speleo_engine::spec::{Archetype, Walker};

use super::convert::{Converter, Seen, Target};
use super::fields::{Field, Route, SETTINGS, STRATE, Struct, find_at};
use super::object::{Located, Object, Problem};

/// The radii of what a player walks through.
const BORES: [&str; 5] = [
    "params.tunnel_radius[0]",
    "params.corridor_radius",
    "params.connector_radius",
    "mouth_radius",
    "mid_radius",
];

/// Why a field is not converted, if it is not.
pub(super) fn reason_to_omit(field: &Field, seen: &Seen, target: &Target<'_>) -> Option<String> {
    let value = |name: &str| seen.get(name).unwrap_or(&Value::Null);
    if let Some(unmet) = field.conditions.iter().find(|it| !it.holds(value(it.field))) {
        return Some(format!("not in use, as {} is {}", unmet.field, value(unmet.field)));
    }
    let reason = match field.route {
        Route::Deprecated => "a dead control",
        Route::Dropped => "no counterpart",
        _ if !field.key.starts_with(target.prefix) => "a biome takes it from its stratum",
        _ if field.key == "asset" && find_at(target.keys, "asset").is_some() => {
            "InstancedMesh is set"
        }
        _ => return None,
    };
    Some(reason.to_owned())
}

/// Looks at a value that was just converted.
pub(super) fn inspect(
    converter: &mut Converter<'_>,
    field: &Field,
    old: &Located<'_>,
    new: &Value,
) -> Result<(), Problem> {
    let height = Walker::default().height.metres();
    let across = new.as_f64().map(|radius| 2.0 * radius).filter(|_| BORES.contains(&field.key));
    if let Some(across) = across.filter(|&across| across < height) {
        converter.warn(
            &old.path,
            format!("makes it {across} m across, and the walker is {height} m tall"),
        );
    }
    // It selects other fields, also in a biome, where it has no key to be validated under.
    let generators = Archetype::NAMES.iter().filter(|&&name| name != "formula");
    if field.name == "GeneratorType" && !generators.clone().any(|name| new == name) {
        let names: Vec<_> = generators.map(|name| name.to_upper_camel_case()).collect();
        return Err(old.mismatch(&format!("one of {}", names.join(", "))));
    }
    Ok(())
}

/// Completes the keys of a struct whose fields are all converted.
pub(super) fn finish(
    converter: &mut Converter<'_>,
    layout: &Struct,
    old: &Object<'_>,
    seen: &Seen,
    keys: &mut Value,
) {
    let is_set = |flag: &str| seen.get(flag).is_some_and(|value| *value == true);
    match layout.name {
        SETTINGS => converter.material = seen.get("VoxelMaterial").cloned().unwrap_or_default(),
        STRATE => {
            if keys.get("material").is_none() && !converter.material.is_null() {
                keys["material"] = converter.material.clone();
            }
            let has_rooms = seen.contains_key("bEnableWorms");
            if let Some(entries) = old.get("TerrainOperations").filter(|_| !has_rooms)
                && keys.as_object_mut().and_then(|keys| keys.shift_remove("ops")).is_some()
            {
                converter.warn(
                    &entries.path,
                    "shape rooms, which this generator lacks, so they are skipped",
                );
                let report = &mut converter.report;
                for list in [&mut report.converted, &mut report.defaulted] {
                    list.retain(|field| !field.path.starts_with(&entries.path));
                }
            }
        }
        "FPlacementProfile" => {
            let side = if is_set("bPlaceBelowWater") { "below" } else { "above" };
            keys["water"] = json!(if is_set("bRequireWaterRelative") { side } else { "any" });
        }
        "FStrateLandmark" if !is_set("bSuppressDecorationsUnder") => {
            keys["clear_radius"] = json!(0)
        }
        _ => {}
    }
}

/// What a converted entry lacks to be of any use.
pub(super) fn lack(layout: &Struct, keys: &Value) -> Option<&'static str> {
    let profile =
        if layout.field("InstancedMesh").is_some() { Some(keys) } else { keys.get("profile") };
    if keys.is_null() {
        Some("is null")
    } else if profile.is_some_and(|profile| profile.get("asset").is_none()) {
        Some("has neither InstancedMesh nor ActorClass")
    } else if layout.field("Operation").is_some() && keys.get("op").is_none() {
        Some("has no Operation")
    } else {
        None
    }
}

/// Fixed strates by their slots, then the pool, then the rest. With neither, a world stacks its
/// strata as they are written, so that order is kept.
pub(super) fn stacking_order<'a, 'b>(
    strates: &'b Object<'a>,
    layout: &Value,
) -> Vec<(&'a str, &'b Located<'a>)> {
    let mut fixed: Vec<_> = layout["fixed"].as_object().into_iter().flatten().collect();
    fixed.sort_by_key(|(slot, _)| slot.parse::<usize>().ok());
    let pool = layout["pool"].as_array().into_iter().flatten();
    let used: Vec<&Value> = fixed.into_iter().map(|(_, name)| name).chain(pool).collect();
    let mut members: Vec<_> = strates.members().collect();
    members.sort_by_cached_key(|&(name, _)| match &used[..] {
        [] => strates.position(name),
        _ => used.iter().position(|used| *used == name).or(Some(usize::MAX)),
    });
    members
}
