//! World files and their errors.

use crate::worlds::parse;

fn errors(text: &str) -> Vec<String> {
    speleo::parse_world("caves.toml", text)
        .unwrap_err()
        .to_string()
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn every_fault_comes_at_once_with_its_place_and_what_would_do() {
    let text = "voxel_size = 2
[[strata]]
name = 'halls'
height = 'tall'
[strata.params]
room_spaceing = 28
room_radius = [9, 4]
[[strata]]
archetype = 'flat_plane'
params = { floor_level = 0.1 }";
    let all = speleo::spec::Archetype::NAMES.join(", ");
    assert_eq!(
        errors(text),
        [
            "caves.toml:1:1: `voxel_size` must be from 0.125 to 1, not 2",
            "caves.toml:4:1: `height` in stratum \"halls\" must be a number, not a string",
            "caves.toml:6:1: unknown key `room_spaceing` in stratum \"halls\"; did you mean `room_spacing`?",
            "caves.toml:7:1: `params.room_radius` in stratum \"halls\" must give its lesser end first, not [9.0, 4.0]",
            "caves.toml:8:1: `strata[1].name` is required",
            &format!(
                "caves.toml:9:1: `strata[1].archetype` must be one of {all}, not \"flat_plane\"; did you mean `flat_plain`?"
            ),
        ]
    );
}

#[test]
fn bad_values_are_refused_by_name() {
    let stratum = |keys: &str| format!("[[strata]]\nname = 'a'\n{keys}");
    let cases = [
        (String::new(), "`strata` is empty"),
        ("strata = [".to_owned(), "caves.toml:1:"),
        (format!("format = 2\n{}", stratum("")), "`format` must be 1, not 2"),
        (stratum("height = nan"), "`height` in stratum \"a\" must be a finite number"),
        (stratum("height = 8\nseal = 5"), "`seal` in stratum \"a\" must be at most half"),
        (
            stratum("params.room_spacing = 0.001"),
            "`params.room_spacing` in stratum \"a\" must be from 8 to 512",
        ),
        (
            stratum("height = 2048\nparams = { room_spacing = 8, room_radius = [100, 128] }"),
            "`params.room_spacing` in stratum \"a\" is too small",
        ),
        (stratum("passages.count = 1.5"), "must be a whole number"),
        (stratum("rock = 'rok'"), "names no rock type: \"rok\"; did you mean `rock`?"),
        (stratum("biomes = ['fen']"), "`biomes[0]` in stratum \"a\" names no biome"),
        (format!("ops.x = {{ kind = 'pitt', depth = 2 }}\n{}", stratum("")), "did you mean `pit`?"),
        (format!("ops.x = {{ depth = 2 }}\n{}", stratum("")), "`ops.x.kind` is required"),
        (
            format!("ops.x.kind = 'pit'\n{}", stratum("archetype = 'maze'\nops.op = 'x'")),
            "`maze` has none",
        ),
        (
            stratum("archetype = 'maze'\nparams = { cell_size = 4, corridor_radius = 60 }"),
            "at most 1 × `cell_size`",
        ),
        (stratum("height =\u{A0}8"), "U+00A0, which is not a plain space"),
        (stratum("").repeat(2), "repeats \"a\""),
        (stratum("").repeat(257), "has 257 entries; the limit is 256"),
    ];
    for (text, expected) in cases {
        assert!(
            errors(&text).len() == 1 && errors(&text)[0].contains(expected),
            "{:?} lacks {expected}",
            errors(&text)
        );
    }
}

#[test]
fn spellings_of_one_world_have_one_hash() {
    let plain = parse(
        "seed = -1\n[[strata]]\nname = 'a'\narchetype = 'flat_plain'\nheight = 64\npassages = { count = 2 }",
    );
    let other = "\u{FEFF}seed = 0xFFFF_FFFF_FFFF_FFFF\r\n[[strata]]\r\nheight = 64.0000001\r\nname = \"a\"\r\n\
        archetype = 'Flat_Plain'\r\nseal = 1\r\n[[strata.passages]]\r\ncount = 2.0\r\n";
    assert_eq!(parse(other).hash(), plain.hash());
}

#[test]
fn every_archetype_has_a_preset_of_one_stratum() {
    for name in speleo::spec::Archetype::NAMES {
        let spec = speleo::load_world(name).unwrap();
        assert_eq!(
            spec.def().strata.iter().map(|stratum| stratum.archetype.name()).collect::<Vec<_>>(),
            [*name]
        );
    }
    assert_eq!(speleo::load_world("default").unwrap().def().strata.len(), 10);
}

#[test]
fn the_schema_and_the_key_reference_are_current() {
    for (name, text) in [
        ("world.schema.json", speleo_formats::world_schema()),
        ("keys.md", speleo_formats::key_reference()),
    ] {
        let path = format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        let stored = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        assert!(stored == text, "docs/{name} is out of date; run this test with UPDATE_DOCS=1");
    }
}

#[test]
fn a_starter_file_is_its_preset_and_its_comments_are_the_defaults() {
    for name in speleo_formats::preset_names() {
        assert_eq!(
            parse(&speleo_formats::starter_file(name).unwrap()).hash(),
            speleo::load_world(name).unwrap().hash()
        );
    }
    for name in speleo::spec::Archetype::NAMES {
        let text = speleo_formats::starter_file(name).unwrap();
        let comments = text
            .split("----\n")
            .nth(1)
            .unwrap()
            .split("#\n")
            .filter_map(|entry| entry.lines().nth(1));
        let keys: Vec<_> = comments.map(|line| &line[2..]).collect();
        let bare = format!("[[strata]]\nname = 'a'\narchetype = '{name}'\n");
        assert!(keys.len() >= 5);
        assert_eq!(
            parse(&format!("{bare}[strata.params]\n{}", keys.join("\n"))).hash(),
            parse(&bare).hash()
        );
    }
}
