//! One slot of an old season: its own values over those of its source strate.

use serde_json::{Value, json};
use speleo_engine::spec::Op;
use speleo_engine::spec::reflect::key_path;

use super::convert::{Converter, Target};
use super::fields::{Field, OP, Route, STRATE, Struct};
use super::object::{Located, Object, Problem};
use super::scalar::enum_name;

/// The blocks of a slot's `parameters`, and the strate's fields that they stand for.
const BLOCKS: [(&str, &str); 6] = [
    ("tunnel_network", "GenerationParams"),
    ("slab", "SlabParams"),
    ("maze", "MazeParams"),
    ("surface", "SurfaceParams"),
    ("vertical_shaft", "VerticalShaftParams"),
    ("floating_island", "FloatingIslandParams"),
];

/// Adds the ops that the slot's tunnel block holds to `ops`.
pub(super) fn convert_slot(
    converter: &mut Converter<'_>,
    index: usize,
    mut old: Object<'_>,
    ops: &mut Value,
) -> Result<Value, Problem> {
    if let Some(regions) = old.take("uses_regions")
        && converter.flag(&regions)?
    {
        return Err(regions.problem("is set, and a stratum cannot be split into regions"));
    }
    if let Some(recipe) = old.take("uses_recipe")
        && converter.flag(&recipe)?
    {
        converter.warn(&recipe.path, "is set, but recipes are not carried over");
    }
    let path = format!("slots[{index}]");
    let mut slot = json!({"seed": index, "reason": "", "boss": false});
    for (name, key) in [("seed", "seed"), ("selection_reason", "reason"), ("boss_slot", "boss")] {
        copy(converter, old.take(name), key, Target::new(&mut slot, path.clone()))?;
    }

    let source = old.take("source_definition_path");
    let source = source.map(|source| converter.resolve(&source, "Strates")).transpose()?.flatten();
    let definition = source.as_ref().and_then(|name| converter.maps["Strates"].get(name));
    let mut strate = definition.map_or(Ok(Object::empty(old.path.clone())), Located::object)?;
    let archetype = enum_name(old.require("archetype")?)?;
    for (name, field) in
        [("archetype", "GeneratorType"), ("height_in_chunks", "StrateHeightInChunks")]
    {
        old.take(name).into_iter().for_each(|member| strate.set(field, member));
    }

    let parameters = old.take("parameters");
    let mut blocks = parameters.as_ref().map(Located::object).transpose()?.unwrap_or_default();
    let layout = Struct::named(STRATE);
    let is_used = |field: &str| layout.field(field).is_some_and(|field| field.is_for(&archetype));
    let mut entries = Vec::new();
    let kept: Value;
    let used = BLOCKS.into_iter().find(|(_, field)| is_used(field));
    BLOCKS.iter().for_each(|(_, field)| _ = strate.take(field));
    if let Some((block, field)) = used.and_then(|(name, field)| Some((blocks.take(name)?, field))) {
        let mut params = block.object()?;
        for bound in
            ["StrateTopWorldZ", "StrateBottomWorldZ"].into_iter().filter_map(|key| params.take(key))
        {
            converter.omit(&bound, Route::Dropped, "follows from the heights");
        }
        if field == "GenerationParams" {
            entries = extract_ops(converter, index, &mut params, ops)?;
        }
        kept = params.members().map(|(key, member)| (key, member.value.clone())).collect();
        strate.set(field, Located { path: block.path, value: &kept });
    }

    let mut stratum = json!({"name": source.clone().unwrap_or(format!("slot_{index}"))});
    converter.convert(
        layout,
        &strate,
        &Value::Null,
        Target::new(&mut stratum, format!("{path}.stratum")),
    );
    if source.is_none() {
        stratum["passages"]["count"] = json!(0);
        converter
            .warn(&old.path, "has no source definition, so it has old defaults and no passages");
    }
    let listed = stratum["ops"].as_array().cloned().unwrap_or_default();
    stratum["ops"] = listed.into_iter().chain(entries).collect();
    slot["stratum"] = stratum;
    drop_rest(converter, &blocks);
    drop_rest(converter, &old);
    Ok(slot)
}

/// Takes the op fields out of a tunnel block. Each kind whose first field is not 0 becomes an op,
/// and gets an entry in the list that is returned.
fn extract_ops(
    converter: &mut Converter<'_>,
    slot: usize,
    params: &mut Object<'_>,
    ops: &mut Value,
) -> Result<Vec<Value>, Problem> {
    let (layout, mut entries) = (Struct::named(OP), Vec::new());
    for &kind in Op::NAMES {
        let fields: Vec<&Field> = layout.fields.iter().filter(|field| field.is_for(kind)).collect();
        let mut op = Object::empty(params.path.clone());
        fields.iter().for_each(|field| {
            params.take(field.name).into_iter().for_each(|it| op.set(field.name, it))
        });
        let first = fields.first().and_then(|field| op.get(field.name));
        if first.map(|first| converter.number(first)).transpose()?.is_none_or(|first| first == 0.0)
        {
            op.members().for_each(|(_, old)| converter.omit(old, Route::Dropped, "its op is off"));
            continue;
        }
        let mut name = format!("slot_{slot}_{kind}");
        while ops.get(&name).is_some() {
            name.push('_');
        }
        let defaults = json!({"Type": kind});
        converter.convert(
            layout,
            &op,
            &defaults,
            Target::new(&mut ops[&name], key_path("ops", &name)),
        );
        entries.push(json!({"op": name, "everywhere": true}));
    }
    Ok(entries)
}

/// Copies a value over the one that is under `key`, which tells its type.
pub(super) fn copy(
    converter: &mut Converter<'_>,
    old: Option<Located<'_>>,
    key: &'static str,
    mut target: Target<'_>,
) -> Result<(), Problem> {
    let Some(old) = old else { return Ok(()) };
    let kind = Located { path: old.path.clone(), value: &target.keys[key].clone() };
    converter.field(&Field::copied_to(key), Some(&old), &kind, &mut target).map(drop)
}

pub(super) fn drop_rest(converter: &mut Converter<'_>, old: &Object<'_>) {
    for (name, member) in old.members() {
        let reason = if name == "metrics" { "measured afresh" } else { "not in use" };
        converter.omit(member, Route::Dropped, reason);
    }
}
