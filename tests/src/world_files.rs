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
