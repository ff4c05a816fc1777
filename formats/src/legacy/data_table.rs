//! Data tables: one struct a row.

use serde_json::{Map, Value, json};
use speleo_engine::spec::{Fault, WorldDef, suggestion};

use super::convert::{Converter, Target};
use super::fields::{Nesting, ROOT, Route, SETTINGS, STRUCTS, Struct, key_under, value_at};
use super::object::{Located, Object, Problem};
use super::units::{CORE_VOXEL_CM, LAYOUT_CHUNK_M, Sizes, Unit, check_size};
use super::{Migration, Options, csv_rows, rules, toml_text};
use crate::world_file::{faults_of, read_json};

pub(super) fn of_csv(text: &str, options: &Options) -> Result<Migration, Vec<String>> {
    let (layout, mut converter) = prepare(options)?;
    let table = csv_rows::read(text, layout).map_err(|problem| vec![problem])?;
    converter.report.warnings = table.warnings;
    let rows: Vec<_> = table.rows.into_iter().map(|row| (row.name, row.cells.into())).collect();
    let rows = rows
        .iter()
        .map(|(name, value)| Ok((&**name, Located { path: name.clone(), value }.object()?)));
    convert(converter, layout, rows.collect::<Result<_, Problem>>()?)
}

pub(super) fn of_json(rows: &[Value], options: &Options) -> Result<Migration, Vec<String>> {
    let (layout, converter) = prepare(options)?;
    let rows = rows.iter().enumerate().map(|(index, value)| {
        let mut row = Located { path: format!("[{index}]"), value }.object()?;
        let name = row.require("Name")?.text()?.trim();
        row.take("Name");
        Ok((name, row))
    });
    convert(converter, layout, rows.collect::<Result<_, Problem>>()?)
}

fn prepare(options: &Options) -> Result<(&'static Struct, Converter<'static>), Vec<String>> {
    let structs = || STRUCTS.iter().filter(|layout| ![ROOT, SETTINGS].contains(&layout.name));
    let names: Vec<_> = structs().map(|layout| layout.name).collect();
    let Some(name) = &options.row_struct else {
        let all = names.join(", ");
        return Err(vec![format!(
            "is not a world's export, which starts with `{{`; for a data table, give --struct: one of {all}"
        )]);
    };
    // The editor shows a struct's name without its first letter.
    let is_named = |layout: &&Struct| {
        [layout.name, &layout.name[1..]].iter().any(|own| own.eq_ignore_ascii_case(name))
    };
    let layout = structs().find(is_named).ok_or_else(|| {
        vec![format!(
            "--struct must be one of {}, not {name:?}{}",
            names.join(", "),
            suggestion(name, names.iter().copied())
        )]
    })?;

    let sizes = [
        ("--core-voxel-cm", options.core_voxel_cm, Unit::Core, CORE_VOXEL_CM),
        ("--layout-chunk-m", options.layout_chunk_m, Unit::Layout, LAYOUT_CHUNK_M),
    ];
    let sizes = sizes.map(|(flag, size, unit, allowed)| match size {
        Some(size) => check_size(size, allowed).map_err(|problem| format!("{flag} {problem}")),
        None if layout.needs(unit) => Err(format!("{flag} is required for {}", layout.name)),
        None => Ok(f64::NAN),
    });
    let [Ok(core_voxel_cm), Ok(layout_chunk_m)] = sizes else {
        return Err(sizes.into_iter().filter_map(Result::err).collect());
    };
    Ok((
        layout,
        Converter { sizes: Sizes { core_voxel_cm, layout_chunk_m }, ..Converter::default() },
    ))
}

fn convert(
    mut converter: Converter<'_>,
    layout: &Struct,
    rows: Vec<(&str, Object<'_>)>,
) -> Result<Migration, Vec<String>> {
    if rows.is_empty() {
        return Err(vec!["has no rows".to_owned()]);
    }
    let home = Home::of(layout.name, Struct::named(ROOT)).expect("the root holds every struct");
    let mut tables = Map::new();
    for (number, (name, row)) in (1..).zip(rows) {
        if name.is_empty() || tables.contains_key(name) {
            return Err(vec![format!(
                "row {number} needs a name that no other row has, not {name:?}"
            )]);
        }
        let (mut keys, problems) = (Value::Null, converter.problems.len());
        converter.convert(layout, &row, &Value::Null, Target::new(&mut keys, name.to_owned()));
        if converter.problems.len() == problems && keys != json!({}) {
            rules::lack(layout, &keys).into_iter().for_each(|lack| converter.warn(&row.path, lack));
            converter.blame(home.faults(name, &keys));
        }
        tables.insert(name.to_owned(), keys);
    }
    converter.check()?;
    let toml = toml_text::rows(&tables, &converter.report, layout.name);
    Ok(Migration { toml, manifest: None, report: converter.into_report() })
}

/// A place in a world for a struct, where a row can be held to Speleo's ranges.
struct Home {
    path: String,
    /// What the stratum must be to have that place.
    archetype: Option<&'static str>,
}

impl Home {
    fn of(wanted: &str, within: &Struct) -> Option<Self> {
        if within.name == wanted {
            return Some(Self { path: String::new(), archetype: None });
        }
        within.fields.iter().find_map(|field| {
            let Route::Nested(nesting, inner) = field.route else { return None };
            let home = Self::of(wanted, Struct::named(inner))?;
            let entry = match nesting {
                Nesting::One | Nesting::Params => "",
                Nesting::List | Nesting::Strata => "[0]",
                Nesting::Map => ".row",
            };
            let archetype =
                field.conditions.iter().find_map(|condition| condition.values.first().copied());
            let path = key_under(&format!("{}{entry}", field.key), &home.path);
            Some(Self { path, archetype: home.archetype.or(archetype) })
        })
    }

    /// What a row is not yet pasted beside is no fault: its name, and the names that it uses.
    fn faults(&self, row: &str, keys: &Value) -> Vec<Fault> {
        let (mut world, mut def) = (Value::Null, WorldDef::default());
        *value_at(&mut world, &self.path) = keys.clone();
        if let Some(archetype) = self.archetype {
            *value_at(&mut world, "strata[0].archetype") = archetype.into();
        }
        let mut faults = read_json(&world, &mut def);
        if faults.is_empty() {
            faults = faults_of(def);
        }
        let own = |Fault { path, problem, .. }: Fault| {
            let path = format!(
                "{row}{}",
                path.replace("passages[0]", "passages").strip_prefix(&self.path)?
            );
            let is_name = problem == "is required" || problem.starts_with("names no ");
            (!is_name).then(|| Fault::new(path, problem))
        };
        faults.into_iter().filter_map(own).collect()
    }
}
