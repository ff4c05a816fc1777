//! Season manifests: readable JSON under a hash of its content.

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use speleo_engine::compose::{Season, SeasonSlot};
use speleo_engine::spec::reflect::Node;
use speleo_engine::spec::{Fault, WorldDef};

use super::given::Given;
use super::reader::Reader;
use super::{WorldFileError, json_of};
use crate::{MAX_TEXT_BYTES, json};

/// Schemas 1 and 2 are VoxelForge's.
const SCHEMA: u32 = 3;
const HASH_KEY: &str = "content_hash";

/// A season as text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Manifest {
    /// The whole file.
    pub text: String,
    /// The SHA-256 of its canonical form, in hex.
    pub content_hash: String,
}

impl Manifest {
    /// Fails if the text would be too long to load. `name` stands for the file in that error.
    pub fn new(name: &str, season: &Season) -> Result<Self, WorldFileError> {
        let mut world = WorldDef::clone(season.spec().def());
        world.strata.clear();
        let mut keys = Map::new();
        keys.insert("schema".to_owned(), SCHEMA.into());
        keys.insert("season".to_owned(), season.number().into());
        keys.insert("seed".to_owned(), world.seed.into());
        keys.insert("gap".to_owned(), json_of(&mut world.layout.gap));
        for (key, value) in json_of(&mut world).as_object().into_iter().flatten() {
            if !["seed", "layout", "strata"].contains(&key.as_str()) {
                keys.insert(key.clone(), value.clone());
            }
        }
        keys.insert("slots".to_owned(), json_of(&mut season.slots().to_vec()));

        let mut document = Value::from(keys);
        let content_hash = hash_of(&document);
        document[HASH_KEY] = json!(content_hash);
        let text = json::readable(&document, "") + "\n";
        if text.len() > MAX_TEXT_BYTES {
            let problem = format!("would be larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20);
            return Err(WorldFileError::listing(name, [problem]));
        }
        Ok(Self { text, content_hash })
    }
}

/// Reads a manifest's text, and refuses a wrong schema or hash. `name` stands for the file in errors.
pub fn parse_season(name: &str, text: &str) -> Result<Season, WorldFileError> {
    let keys = verified(text).map_err(|problem| WorldFileError::listing(name, [problem]))?;
    read(keys).map_err(|problems| WorldFileError::listing(name, problems))
}

fn hash_of(document: &Value) -> String {
    format!("{:x}", Sha256::digest(json::canonical(document)))
}

/// The manifest's keys, less its schema and its hash.
fn verified(text: &str) -> Result<Map<String, Value>, String> {
    let mut document = json::parse(text.strip_prefix('\u{FEFF}').unwrap_or(text))?;
    let Some(schema) = document.get("schema") else {
        return Err("is not a season manifest, as it has no `schema`; \
            if it comes from VoxelForge, convert it with `speleo migrate`"
            .to_owned());
    };
    if schema.as_f64() != Some(SCHEMA.into()) {
        return Err(format!("has `schema` {schema}, and this version reads only {SCHEMA}"));
    }
    let stated = document.as_object_mut().and_then(|keys| keys.shift_remove(HASH_KEY));
    let stated = stated.ok_or(format!("has no `{HASH_KEY}`"))?;
    let actual = hash_of(&document);
    if !stated.as_str().is_some_and(|stated| stated.eq_ignore_ascii_case(&actual)) {
        return Err(format!(
            "has the wrong `{HASH_KEY}`: it says {stated}, and the content's is \"{actual}\"; \
             the file was changed after it was written"
        ));
    }
    let mut keys = document.as_object_mut().map(std::mem::take).unwrap_or_default();
    keys.shift_remove("schema");
    Ok(keys)
}

fn read(mut keys: Map<String, Value>) -> Result<Season, Vec<String>> {
    let (mut number, mut world) = (0u32, WorldDef::default());
    let (mut slots, mut gap) = (Vec::<SeasonSlot>::new(), world.layout.gap);
    let mut reader = Reader::default();
    let own: [(_, &mut dyn Node); 3] =
        [("season", &mut number), ("gap", &mut gap), ("slots", &mut slots)];
    for (key, node) in own {
        if let Some(value) = keys.shift_remove(key) {
            reader.read(&Given::of_json(&value), node, key.to_owned());
        }
    }
    for key in ["layout", "strata"].into_iter().filter(|&key| keys.shift_remove(key).is_some()) {
        let problem = "is not a key of a manifest, which has `slots`".to_owned();
        reader.add_invalid(&Fault::new(key, problem));
    }
    reader.read(&Given::of_json(&keys.into()), &mut world, String::new());
    world.layout.gap = gap;

    let season = Season::new(number, world, slots);
    for fault in season.as_ref().err().into_iter().flat_map(|error| &error.faults) {
        reader.add_invalid(&in_slots(fault.clone()));
    }
    let problems: Vec<_> = reader.findings.into_iter().map(|finding| finding.message).collect();
    season.ok().filter(|_| problems.is_empty()).ok_or(problems)
}

/// A fault of a season's spec, with the path that its key has in a manifest.
pub(crate) fn in_slots(mut fault: Fault) -> Fault {
    fault.path = match fault.path.strip_prefix("strata") {
        Some(rest) => format!("slots{}", rest.replacen(']', "].stratum", 1)),
        None => fault.path.trim_start_matches("layout.").to_owned(),
    };
    fault
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resolved_text;
    use crate::world_file::parse_unlimited;

    #[test]
    fn a_seasons_spec_needs_no_other_file() {
        let world = crate::preset("default").unwrap().with_seed(u64::MAX - 1).def().clone();
        let slot = |(stratum, seed): (&_, u64)| {
            let mut slot = SeasonSlot::default();
            (slot.stratum, slot.seed) = (Clone::clone(stratum), seed);
            slot
        };
        let slots = world.strata.iter().zip([7, u64::MAX, 1 << 63]).map(slot).collect();
        let season = Season::new(4, world, slots).unwrap();

        let loaded = parse_season("a", &Manifest::new("a", &season).unwrap().text).unwrap();
        assert_eq!((loaded.number(), loaded.slots()), (4, season.slots()));
        let saved = parse_unlimited("a", &resolved_text(loaded.spec())).unwrap();
        assert_eq!(saved.def().layout.seeds, [7, u64::MAX, 1 << 63]);
        assert_eq!((saved.def(), saved.hash()), (season.spec().def(), season.spec().hash()));
    }

    #[test]
    fn text_from_a_peer_opens_no_file() {
        let text = "layout.season = 'Cargo.toml'\nstrata = [{ name = 'a' }]";
        let error = parse_unlimited("record", text).unwrap_err().to_string();
        assert!(error.ends_with("which only a world file can load"), "{error}");
    }
}
