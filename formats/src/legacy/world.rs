//! A whole world's export.

use std::ops::RangeInclusive;

use serde_json::{Value, json};
use speleo_engine::spec::{MAX_ENTRIES, WorldDef};

use super::convert::{Converter, Target};
use super::fields::{Nesting, ROOT, Route, Struct};
use super::object::{Located, Object, Problem};
use super::units::{CORE_VOXEL_CM, LAYOUT_CHUNK_M, Sizes, check_size};
use super::{Migration, Options, season, toml_text};
use crate::Manifest;
use crate::world_file::{faults_beside_season, faults_of, read_json};

const SEASON_NOTE: &str = "\
# The manifest that `layout.season` names replaces every other key. Remove that line to use them.\n";

pub(super) fn migrate(document: &Value, options: &Options) -> Result<Migration, Vec<String>> {
    let root = Located { path: String::new(), value: document }.object()?;
    let mut converter = converter_for(&root)?;
    let mut keys = json!({"format": 1});
    converter.convert(
        Struct::named(ROOT),
        &root,
        &Value::Null,
        Target::new(&mut keys, String::new()),
    );

    let old_season = root.get("Season").filter(|season| !season.value.is_null());
    let named = root.require("Settings")?.object()?.get("Season").cloned();
    if let Some(named) = named.filter(|named| named.name().is_ok_and(|name| name.is_some()))
        && old_season.is_none()
    {
        converter.problems.push(named.problem("is set, but the export has no `Season`"));
    }
    converter.check()?;

    let def = read_def(&mut converter, &keys)?;
    if old_season.is_some() {
        converter.blame(faults_beside_season(def));
    } else {
        check_stack(&mut converter, def);
    }
    converter.check()?;

    let Some(old_season) = old_season else {
        let toml = toml_text::world(&keys, &converter.report, "");
        return Ok(Migration { toml, manifest: None, report: converter.into_report() });
    };
    let mut own = keys.clone();
    own["layout"]["season"] = json!(options.manifest_path);
    let toml = toml_text::world(&own, &converter.report, SEASON_NOTE);
    let season = season::migrate(&mut converter, old_season, keys)?;
    let manifest = Manifest::new("Season", &season).map_err(|error| vec![error.to_string()])?;
    Ok(Migration { toml, manifest: Some(manifest), report: converter.into_report() })
}

/// Reads what every route needs: the two sizes, and the names that references can have.
fn converter_for<'a>(root: &Object<'a>) -> Result<Converter<'a>, Vec<String>> {
    let mut converter = Converter::default();
    let size = |owner: &Object<'_>, name: &str, allowed: RangeInclusive<f64>| {
        let message =
            "is required, since it differs between worlds and is never guessed".to_owned();
        let old = owner.require(name).map_err(|problem| Problem { message, ..problem })?;
        check_size(converter.number(old)?, allowed).map_err(|message| old.problem(message))
    };
    let settings = root.require("Settings").and_then(Located::object);
    let sizes = [
        size(root, "CoreVoxelSizeCm", CORE_VOXEL_CM),
        settings
            .and_then(|settings| size(&settings, "StrateLayoutChunkSizeMeters", LAYOUT_CHUNK_M)),
    ];
    let [Ok(core_voxel_cm), Ok(layout_chunk_m)] = sizes else {
        return Err(sizes.into_iter().filter_map(|size| Some(size.err()?.to_string())).collect());
    };
    converter.sizes = Sizes { core_voxel_cm, layout_chunk_m };

    for field in &Struct::named(ROOT).fields {
        if let Route::Nested(Nesting::Map | Nesting::Strata, _) = field.route {
            let map = root.get(field.name).map(Located::object).transpose()?.unwrap_or_default();
            let count = map.members().len();
            if count > MAX_ENTRIES {
                return Err(vec![format!(
                    "{}: has {count} entries; the limit is {MAX_ENTRIES}",
                    map.path
                )]);
            }
            converter.maps.insert(field.name, map);
        }
    }
    Ok(converter)
}

pub(super) fn read_def(
    converter: &mut Converter<'_>,
    keys: &Value,
) -> Result<WorldDef, Vec<String>> {
    let mut def = WorldDef::default();
    converter.blame(read_json(keys, &mut def));
    converter.check().map(|()| def)
}

fn check_stack(converter: &mut Converter<'_>, def: WorldDef) {
    if def.layout.pool.is_empty() && def.layout.fixed.is_empty() {
        let message =
            "has no StratePool and no FixedStrates, so the strates are stacked as written";
        converter.warn("Settings", message);
    }
    // It is the count that leaves a slot empty.
    let count = converter.origins["layout.count"].clone();
    converter.origins.insert("layout".to_owned(), count);
    converter.blame(faults_of(def));
}
