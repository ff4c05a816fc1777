//! Season manifests as worlds.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use speleo_engine::compose::{Season, SeasonSlot};
use speleo_engine::spec::Spec;
use speleo_engine::{InstructionSet, Snapshot};
use speleo_formats::{Manifest, load_world, parse_world};

/// Canonical as written. Its hash is from `sha256sum`.
const CONTENT: &str = r#"{"gap":2.5,"schema":3,"season":9,"seed":5,"slots":[{"seed":11,"stratum":{"height":40,"name":"a"}}]}"#;
const HASH: &str = "2fa6afdca9548ec21d994435bd78802826e3e64150b3da0ba11e7a9eb39188d8";

fn manifest() -> String {
    CONTENT.replacen('{', &format!("{{\"content_hash\":\"{HASH}\","), 1)
}

/// With one change, and the right hash for it.
fn resealed(from: &str, to: &str) -> String {
    let content = CONTENT.replace(from, to);
    manifest().replace(from, to).replace(HASH, &format!("{:x}", Sha256::digest(content)))
}

fn error(text: &str) -> String {
    parse_world("s.json", text).unwrap_err().to_string()
}

#[test]
fn a_manifest_is_a_world_however_it_is_laid_out() {
    let same =
        "seed = 5\nlayout = { gap = 2.5, seeds = [11] }\nstrata = [{ name = 'a', height = 40 }]";
    let document: Value = manifest().parse().unwrap();
    let respelled = format!("\u{FEFF}\r\n{document:#}").replace(": 40", ": 4.0e1");
    for text in [manifest(), respelled] {
        assert_eq!(parse_world("s", &text).unwrap().hash(), parse_world("t", same).unwrap().hash());
    }
}

#[test]
fn a_wrong_hash_schema_or_key_is_refused_by_name() {
    let cases = [
        (manifest().replace(":40", ":41"), "has the wrong `content_hash`"),
        (CONTENT.to_owned(), "has no `content_hash`"),
        (resealed("\"schema\":3", "\"schema\":4"), "has `schema` 4, and this version reads only 3"),
        (manifest().replace("\"gap\"", "\"gap\":0,\"gap\""), "the key \"gap\" is given twice"),
        (resealed(":40", ":1"), "`slots[0].stratum.height` must be from 4 to 2048, not 1"),
        (resealed(":2.5", ":-1"), "`gap` must be from 0 to 2048, not -1"),
        (resealed("\"height\"", "\"hieght\""), "did you mean `height`?"),
        (resealed("\"schema\"", "\"layout\":{},\"schema\""), "`layout` is not a key of a manifest"),
        (json!({"CoreVoxelSizeCm": 25}).to_string(), "convert it with `speleo migrate`"),
    ];
    for (text, expected) in cases {
        assert!(error(&text).contains(expected), "{} lacks {expected}", error(&text));
    }
}

#[test]
fn a_season_beside_a_world_file_replaces_its_keys_and_never_falls_back() {
    let folder = tempfile::tempdir().unwrap();
    let (world, season) = (folder.path().join("live.toml"), folder.path().join("s.json"));
    let own = "seed = 1\nlayout = { season = 's.json', pool = ['b'] }\nstrata = [{ name = 'b' }]";
    let failure = || load_world(&world).unwrap_err().to_string();
    fs::write(&world, own).unwrap();
    assert!(failure().contains("live.toml:2:12: `layout.season` names a manifest that cannot"));
    fs::write(&season, manifest().replace(":40", ":41")).unwrap();
    assert!(failure().contains("s.json: has the wrong `content_hash`"));

    fs::write(&season, manifest()).unwrap();
    for text in [own, "layout.season = 's.json'"] {
        fs::write(&world, text).unwrap();
        assert_eq!(load_world(&world).unwrap().hash(), load_world(&season).unwrap().hash());
    }
    assert_eq!(load_world(&world).unwrap().warnings(), load_world(&season).unwrap().warnings());
    fs::write(&world, "layout.season = 's.json'\nwalker.radius = 0.5").unwrap();
    let warnings = load_world(&world).unwrap().warnings();
    assert!(warnings[0].starts_with("`walker` has no effect: the manifest"), "{warnings:?}");
    fs::write(&world, "voxel_size = 7\nlayout.season = 's.json'").unwrap();
    assert!(failure().contains("`voxel_size` must be from"));
}

#[test]
fn a_slots_seed_changes_that_slot_alone() {
    let densities = |seeds: &str, z: f64| {
        let text = format!("layout.seeds = {seeds}\nstrata = [{{ name = 'a' }}, {{ name = 'b' }}]");
        let snapshot = Snapshot::new(parse_world("t", &text).unwrap(), InstructionSet::best());
        let points: Vec<_> = (200..400).map(|x| [x.into(), 0.0, z]).collect();
        snapshot.sample(&points).unwrap()
    };
    assert_eq!(densities("[]", -96.0), densities("[0, 1]", -96.0));
    assert_eq!(densities("[0, 1]", -32.0), densities("[0, 2]", -32.0));
    assert_ne!(densities("[0, 1]", -96.0), densities("[0, 2]", -96.0));
    assert!(error("layout.seeds = [1, 2]\nstrata = [{ name = 'a' }]").contains("2 entries for 1"));
}

#[test]
fn a_manifest_keeps_only_what_its_slots_use() {
    let spec: Spec = parse_world(
        "t",
        "ops = { used.kind = 'pit', idle.kind = 'dome' }
        rocks = { bed = {}, vein = {}, idle = {} }
        biomes.idle = {}
        biomes.filter = {}
        biomes.listed.decorations = [{ profile = { asset = 'x', biome = 'filter' } }]
        [[strata]]
        name = 'a \"b\"'
        ops.op = 'used'
        rock = 'bed'
        veins.rock = 'vein'
        biomes = ['listed']",
    )
    .unwrap();
    let mut slot = SeasonSlot::default();
    slot.stratum = spec.def().strata[0].clone();
    let season = Season::new(1, spec.def().clone(), vec![slot; 2]).unwrap();
    let document: Value = Manifest::new("s", &season).unwrap().text.parse().unwrap();
    let names = |key: &str| document[key].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!([names("rocks"), names("biomes")], [["bed", "vein"], ["filter", "listed"]]);
    assert_eq!(names("ops"), ["used"]);
    assert_eq!(document["slots"][1]["stratum"]["name"], "a \"b\"_1");
}
