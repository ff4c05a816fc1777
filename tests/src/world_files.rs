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
        ("seed = 1".to_owned(), "`strata` is empty"),
        (" \n".to_owned(), ": is empty"),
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
fn a_slip_in_a_value_is_answered_with_what_to_write() {
    for (line, expected) in [
        (
            "height = 12m",
            "`12m` has a unit; drop the unit, as lengths are in metres and angles in degrees: write 12",
        ),
        (
            "height = 12.5 m # tall",
            "drop the unit, as lengths are in metres and angles in degrees: write 12.5",
        ),
        ("height = 1250cm", "give it in metres: write 12.5"),
        ("params.room_radius = [4, 9m]", "`9m` has a unit"),
        ("params.gentle_slope = 40°", "write 40"),
        ("water = { level = 30%, enabled = true }", "give a share of 1: write 0.3"),
        ("height = '12 m'", "write 12, with no quotes"),
        ("height = '12'", "not a string; drop the quotes"),
        ("water = { enabled = true, level = 0,3 }", "`0,3` has a comma; use a point: 0.3"),
        ("water = { level = 0,3, enabled = true }", "use a point: 0.3"),
        ("height = 12,5", "use a point: 12.5"),
        ("height = '12,5'", "use a point: 12.5, with no quotes"),
        ("height = 1,024", "write 1024, or use a point: 1.024"),
        ("params.room_radius = [4,5, 9]", "not of 3; for a fraction, use a point"),
        ("params.room_radius = 4-9", "write [4, 9]"),
        ("water.level = .3", "write 0.3"),
        ("water.enabled = True", "write true"),
        ("title = “Halls”", "curly quotes; use straight ones"),
        ("height: 12", "write `=` in place of `:`"),
        ("// tall", "a comment starts with `#`"),
        ("```", "remove the code fence"),
        ("archetype = maze", "must be quoted"),
    ] {
        let errors = errors(&format!("[[strata]]\nname = 'a'\n{line}\n"));
        let is_right = errors[0].starts_with("caves.toml:3:") && errors[0].contains(expected);
        assert!(errors.len() == 1 && is_right, "{errors:?} lacks {expected}");
    }
}

#[test]
fn a_key_in_the_wrong_table_is_told_where_it_belongs() {
    let networks = "to the archetype `tunnel_network` or `underwater`, not `maze`";
    for (lines, expected) in [
        ("room_spacing = 20", "it belongs in `params`"),
        ("archetype = 'maze'\nparams.room_spacing = 20", &format!("it belongs {networks}")),
        (
            "archetype = 'maze'\nroom_spacing = 20",
            &format!("it belongs in `params`, and {networks}"),
        ),
        ("params.cell_size = 8", "it belongs to the archetype `maze`, not `tunnel_network`"),
        ("[strata.params]\nheight = 20", "it belongs directly in `strata`"),
        ("seed = 3", "it belongs at the top of the file"),
        ("level = 0.3", "it belongs in `water`"),
        ("decorations = [{ profile.asset = 'a', surface = 'floor' }]", "it belongs in `profile`"),
        ("[ops.x]\nkind = 'pit'\nstep = 1", "it belongs to the kind `terrace`, not `pit`"),
        ("Height = 20", "did you mean `height`?"),
    ] {
        let errors = errors(&format!("[[strata]]\nname = 'a'\n{lines}"));
        assert!(errors.len() == 1 && errors[0].contains(expected), "{errors:?} lacks {expected}");
    }
}

#[test]
fn resolved_text_reads_back_whatever_its_names_hold() {
    let name = r#""a.b \"c\" 'd'\n[e] # \\ \u0001 é""#;
    let spec = parse(&format!(
        "seed = -5\nbiomes.{name}.title = {name}\n[[strata]]\nname = {name}\nbiomes = [{name}]"
    ));
    assert_eq!(parse(&speleo::resolved_text(&spec)).def(), spec.def());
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
        assert!(keys.len() >= 5 || *name == "formula" && keys.len() == 1);
        assert_eq!(
            parse(&format!("{bare}[strata.params]\n{}", keys.join("\n"))).hash(),
            parse(&bare).hash()
        );
    }
}
