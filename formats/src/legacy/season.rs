//! The step from VoxelForge's season manifest, schema 2, to Speleo's.

use serde_json::{Value, json};
use speleo_engine::compose::{Season, SeasonSlot, survey};
use speleo_engine::spec::reflect::key_path;
use speleo_engine::spec::{Fault, MAX_ENTRIES};
use speleo_engine::{InstructionSet, Snapshot};

use super::convert::{Converter, Target};
use super::fields::{Route, SETTINGS, Struct};
use super::object::{Located, Object, Problem};
use super::season_slot::{convert_slot, copy, drop_rest};
use super::world::read_def;
use crate::json;
use crate::world_file::{in_slots, read_json};

pub(super) const FORMAT: &str = "VoxelForgeSeasonManifest";
const SCHEMA: f64 = 2.0;

/// The manifest's keys that stand for settings, and those settings.
const SETTING_KEYS: [(&str, &str); 4] = [
    ("seed", "Seed"),
    ("inter_strate_gap_chunks", "InterStrateGapChunks"),
    ("origin_spine_radius", "OriginSpineRadius"),
    ("world_radius_voxels", "WorldRadiusVoxels"),
];

/// `keys` are the world's own, already converted.
pub(super) fn migrate(
    converter: &mut Converter<'_>,
    old: &Located<'_>,
    mut keys: Value,
) -> Result<Season, Vec<String>> {
    let plain = without_wrappers(old)?;
    let mut manifest = old.holding(&plain).object()?;
    check_version(&mut manifest)?;
    for (name, setting) in SETTING_KEYS {
        let field = Struct::named(SETTINGS).field(setting).expect("it is in the table");
        if let Some(old) = manifest.take(name) {
            let kind = Located { path: old.path.clone(), value: &json!(0) };
            converter.field(
                field,
                Some(&old),
                &kind,
                &mut Target::new(&mut keys, String::new()),
            )?;
        }
    }
    let gap = converter.origins["layout.gap"].clone();
    converter.origins.insert("gap".to_owned(), gap);
    let mut own = json!({"season": 0});
    copy(converter, manifest.take("season"), "season", Target::new(&mut own, String::new()))?;
    let number = own["season"].as_u64().and_then(|number| u32::try_from(number).ok());
    let number = number.ok_or_else(|| Problem {
        path: key_path(&old.path, "season"),
        message: format!("must be a whole number from 0 to {}", u32::MAX),
    })?;

    let strates = manifest.require("strates")?.clone();
    converter.origins.insert("slots".to_owned(), strates.path.clone());
    let mut slots = Vec::new();
    for (index, strate) in by_depth(converter, &strates)?.into_iter().enumerate() {
        let slot = convert_slot(converter, index, strate, &mut keys["ops"]);
        slots.extend(slot.map_err(|problem| converter.problems.push(problem)));
    }
    manifest.take("strates");
    if let Some(hash) = manifest.take("content_hash") {
        converter.omit(
            &hash,
            Route::Dropped,
            "not verified; the new manifest has a hash of its own",
        );
    }
    drop_rest(converter, &manifest);
    converter.check()?;
    freeze(converter, number, keys, slots.into())
}

fn freeze(
    converter: &mut Converter<'_>,
    number: u32,
    mut keys: Value,
    slots: Value,
) -> Result<Season, Vec<String>> {
    if keys["ops"].is_null() {
        keys["ops"] = json!({});
    }
    let mut read = Vec::<SeasonSlot>::new();
    let under_slots = |fault: Fault| Fault::new(format!("slots{}", fault.path), fault.problem);
    converter.blame(read_json(&slots, &mut read).into_iter().map(under_slots));
    let season = Season::new(number, read_def(converter, &keys)?, read).map_err(|error| {
        converter.blame(error.faults.into_iter().map(in_slots));
        converter.check().err().unwrap_or_default()
    })?;
    let snapshot = Snapshot::new(season.spec().clone(), InstructionSet::best());
    let surveys = (0..season.slots().len()).map(|slot| survey(&snapshot, slot));
    let surveys: Vec<_> =
        surveys.collect::<Result<_, _>>().map_err(|error| vec![error.to_string()])?;
    Ok(season.with_metrics(surveys.into_iter().map(|survey| survey.metrics)))
}

fn check_version(manifest: &mut Object<'_>) -> Result<(), Problem> {
    let (format, version) = (manifest.require("format")?, manifest.require("schema_version")?);
    if *format.value != FORMAT {
        return Err(format.mismatch(&format!("{FORMAT:?}")));
    }
    if version.value.as_f64() != Some(SCHEMA) {
        return Err(version.mismatch(&SCHEMA.to_string()));
    }
    manifest.take("format");
    manifest.take("schema_version");
    Ok(())
}

/// Replaces each `{kind, value, bits}` by its plain value.
fn without_wrappers(old: &Located<'_>) -> Result<Value, Problem> {
    let object = match old.value {
        Value::Array(_) => return old.items()?.iter().map(without_wrappers).collect(),
        Value::Object(_) => old.object()?,
        plain => return Ok(plain.clone()),
    };
    let [kind, value, bits] = ["kind", "value", "bits"].map(|key| object.get(key));
    let is_wrapper = [kind, value, bits].iter().flatten().count() == object.members().len();
    match (bits.filter(|bits| !matches!(bits.name(), Ok(None))), value) {
        (Some(bits), _) if is_wrapper => {
            let digits = bits
                .value
                .as_str()
                .map(|text| text.trim_start_matches("0x").trim_start_matches("0X"));
            let float =
                digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(f32::from_bits);
            let float =
                float.filter(|float| float.is_finite()).map(|float| json::number(float.into()));
            float.ok_or_else(|| bits.mismatch("the hex digits of a finite 32-bit float"))
        }
        (None, Some(value)) if is_wrapper => Ok(value.value.clone()),
        _ => object.members().map(|(key, member)| Ok((key, without_wrappers(member)?))).collect(),
    }
}

fn by_depth<'a>(
    converter: &Converter<'_>,
    strates: &Located<'a>,
) -> Result<Vec<Object<'a>>, Problem> {
    let items = strates.items()?;
    if !(1..=MAX_ENTRIES).contains(&items.len()) {
        return Err(
            strates.problem(format!("must have 1 to {MAX_ENTRIES} entries, not {}", items.len()))
        );
    }
    let mut slots = vec![None; items.len()];
    for item in &items {
        let mut strate = item.object()?;
        let depth = strate.require("depth_index")?.clone();
        let number = converter.number(&depth)?;
        let place =
            slots.get_mut(number as usize).filter(|_| number >= 0.0 && number.fract() == 0.0);
        let wanted = format!("a number from 0 to {} that no other strate has", items.len() - 1);
        strate.take("depth_index");
        *place.filter(|place| place.is_none()).ok_or_else(|| depth.mismatch(&wanted))? =
            Some(strate);
    }
    Ok(slots.into_iter().flatten().collect())
}
