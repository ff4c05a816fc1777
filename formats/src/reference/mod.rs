//! The schema, the key reference and starter files. All come from the keys' one declaration.

mod outline;
mod schema;
#[cfg(test)]
mod versions;

use speleo_engine::spec::reflect::{Limits, key_path};

use crate::world_file::inline_toml;
use outline::{Field, Kind, Outline};
pub use schema::world_schema;

/// Every key, as Markdown.
pub fn key_reference() -> String {
    let mut text = "# Keys\n\nThis page is generated from the keys' declarations. Lengths are in metres. A *range* is written\n\
        `[min, max]`, and a *noise* `{ amplitude, wavelength }`, with a wavelength from 0.25 to 4096. A *colour*\n\
        is linear `[r, g, b]` or `[r, g, b, a]`, or sRGB `\"#rrggbb\"` or `\"#rrggbbaa\"`. [Shapes](shapes.md) explains formulas.\n"
        .to_owned();
    add_section(&mut text, &mut Vec::new(), "", &Outline::of_world());
    text
}

/// A preset's text, followed by its archetypes' keys as comments. `None` if there is no such preset.
pub fn starter_file(preset: &str) -> Option<String> {
    let (spec, world) = (crate::preset(preset)?, Outline::of_world());
    let mut text =
        "# A Speleo world, in metres and degrees. Every key but `strata` has a default.\n\
        # Try it with `speleo render FILE -o view.png` and `speleo check FILE`.\n\
        # For completion in your editor, run `speleo schema -o world.schema.json`, and make\n\
        # \"#:schema world.schema.json\" the first line of this file.\n\n"
            .to_owned();
    text += crate::preset_text(preset)?;
    let strata = world
        .fields
        .iter()
        .filter(|field| field.name == "strata")
        .filter_map(|field| table_in(&field.kind));
    for (name, own) in
        strata.flat_map(|stratum| &stratum.variants).flat_map(|(_, variants)| variants)
    {
        if spec.def().strata.iter().any(|stratum| stratum.archetype.name() == *name) {
            text += &format!("\n# ---- The `params` of {name}, with their defaults ----\n");
            for field in own
                .fields
                .iter()
                .filter_map(|params| table_in(&params.kind))
                .flat_map(|params| &params.fields)
            {
                text += &format!(
                    "#\n# {} ({})\n# {} = {}\n",
                    field.doc,
                    describe(&field.kind),
                    field.name,
                    inline_toml(&field.default)
                );
            }
        }
    }
    Some(text)
}

/// `seen` has the title of each table so far, so that one used twice is listed once.
fn add_section(
    text: &mut String,
    seen: &mut Vec<(String, Outline)>,
    path: &str,
    outline: &Outline,
) {
    let title = if path.is_empty() { "The top level".to_owned() } else { format!("`{path}`") };
    *text += &format!("\n## {title}\n\n");
    let same_keys = |other: &Outline| {
        other.doc == outline.doc
            && other.fields.iter().map(|f| f.name).eq(outline.fields.iter().map(|f| f.name))
    };
    if let Some((first, other)) = seen.iter().find(|(_, other)| same_keys(other)) {
        let changed = outline
            .fields
            .iter()
            .zip(&other.fields)
            .filter(|(own, other)| own.default != other.default);
        let changed: String = changed
            .map(|(own, _)| format!(" `{}` defaults to `{}`.", own.name, inline_toml(&own.default)))
            .collect();
        return *text += &format!("As {first}.{changed}\n");
    }
    seen.push((title, outline.clone()));
    *text += &format!("{}\n\n| Key | Kind | Default | Meaning |\n|---|---|---|---|\n", outline.doc);
    *text += &outline.fields.iter().map(row).collect::<String>();

    for (key, (name, own)) in outline
        .variants
        .iter()
        .flat_map(|(key, variants)| variants.iter().map(move |own| (key, own)))
    {
        match &own.fields[..] {
            [Field { name: inner, kind: Kind::Table(own), .. }] => {
                add_section(text, seen, &format!("{path}.{inner}` with `{key} = \"{name}\""), own)
            }
            _ => add_section(text, seen, &format!("{path}` with `{key} = \"{name}\""), own),
        }
    }
    for field in &outline.fields {
        let suffix = match field.kind {
            Kind::List(_) => "[]",
            Kind::Map(_) => ".NAME",
            _ => "",
        };
        table_in(&field.kind).into_iter().for_each(|inner| {
            add_section(text, seen, &(key_path(path, field.name) + suffix), inner)
        });
    }
}

fn row(field: &Field) -> String {
    let default = if field.has_default() {
        format!("`{}`", inline_toml(&field.default))
    } else {
        String::new()
    };
    format!("| `{}` | {} | {default} | {} |\n", field.name, describe(&field.kind), field.doc)
}

/// The table that a key holds, alone or many times. A noise counts as a single value.
fn table_in(kind: &Kind) -> Option<&Outline> {
    match kind {
        Kind::Table(outline) if !outline.is_noise() => Some(outline),
        Kind::List(item) | Kind::Map(item) => table_in(item),
        _ => None,
    }
}

fn describe(kind: &Kind) -> String {
    let span = |limits: &Option<Limits>| {
        limits.map_or(String::new(), |limits| format!("{} to {}", limits.min, limits.max))
    };
    match kind {
        Kind::Length(limits) => format!("{} m", span(limits)),
        Kind::Number(limits) => span(limits),
        Kind::Count(limits) => format!("whole, {}", span(limits)),
        Kind::Seed => "64-bit integer".to_owned(),
        Kind::Flag => "flag".to_owned(),
        Kind::Text => "text".to_owned(),
        Kind::Color(limits) => format!("colour, {}", span(limits)),
        Kind::Choice(names) => names.join(", "),
        Kind::Tuple(item, _, true) => format!("range, {}", describe(item)),
        Kind::Tuple(item, count, false) => format!("{count} numbers, {}", describe(item)),
        Kind::Table(outline) if outline.is_noise() => {
            format!("noise, {}", describe(&outline.fields[0].kind))
        }
        Kind::Table(_) => "table".to_owned(),
        Kind::List(item) => format!("list, each {}", describe(item)),
        Kind::Map(item) => format!("by name, each {}", describe(item)),
    }
}
