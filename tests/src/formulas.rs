//! Formulas in world files: their errors, and the caves and veins that they make.

use std::time::{Duration, Instant};

use speleo::spec::Spec;
use speleo::{Snapshot, Verdict};

use crate::host::{Host, small};
use crate::worlds::{parse, props_within, slab_with, snapshot};

fn cave(air: &str) -> String {
    format!("[[strata]]\nname = 'a'\narchetype = 'formula'\nheight = 48\nparams.air = {air}")
}

fn error(text: &str) -> String {
    speleo::parse_world("caves.toml", text).unwrap_err().to_string()
}

fn density(snapshot: &Snapshot, at: [f64; 3]) -> f64 {
    snapshot.sample(&[at]).unwrap()[0].density
}

#[test]
fn an_error_in_a_formula_gives_its_place_in_the_file_and_what_would_do() {
    for (air, place, words) in [
        ("'''\nhall = abs(z) - 6\n  hal + 1'''", "7:3", "unknown name `hal`; did you mean `hall`?"),
        ("\"\"\"\r\na = x # é\r\nlenght(a, y)\"\"\"", "7:1", "did you mean `length`?"),
        (r#""a = x\n\u0061 + \tb""#, "5:33", "unknown name `b`"),
        ("\"\"\"x + \\\n   2 y\"\"\"", "6:6", "to multiply, write `*`"),
        ("'x ^ 2'", "5:17", "write `a * a`"),
        ("'1 + (x - 2'", "5:19", "never closed"),
        ("'sphere(x, y, z)'", "5:15", "gives 3 arguments to `sphere(x, y, z, radius)`"),
        ("'z + noise(x)'", "5:19", "takes no coordinates"),
        ("'noise(4, 99)'", "5:15", "1 to 8"),
        ("'a = 1'", "5:20", "has no result"),
        ("'''x\ny'''", "6:1", "goes on after its result"),
        ("'1.2.3'", "5:15", "is no number"),
    ] {
        let error = error(&cave(air));
        let start = format!("caves.toml:{place}: `params.air` in stratum \"a\" ");
        assert!(error.starts_with(&start) && error.contains(words), "{air}: {error}");
    }
    let mut def = parse(&cave("'z'")).def().clone();
    def.shapes.entry("a".into()).or_default().formula = Some("b = 1\nb +* 2".into());
    assert!(Spec::new(def).unwrap_err().to_string().ends_with("(its line 2, column 4)"));
}

#[test]
fn formulas_without_end_are_refused_at_once() {
    let doubling: String = (0..60)
        .map(|n| {
            format!("shapes.s{n}.formula = 'min(s{0}(x + 1, y, z), s{0}(2 * x, y, z))'\n", n + 1)
        })
        .collect();
    let start = Instant::now();
    for (shapes, air, words) in [
        (
            "shapes.a.formula = '1 + a(x, y, z)'\n",
            "z",
            "1:25: `shapes.a.formula` has a shape that calls itself",
        ),
        (
            "shapes = { a.formula = 'b(x, y, z)', b.formula = 'a(x, y, z)' }\n",
            "z",
            "`a` calls `b` calls `a`",
        ),
        (
            "",
            &("(".repeat(10_000) + "x" + &")".repeat(10_000)),
            "5:79: `params.air` in stratum \"a\" nests more than 64",
        ),
        ("", &("-".repeat(10_000) + "x"), "nests more than 64"),
        ("", &("x".to_owned() + &"* y + z".repeat(99_000)), "passes the limit"),
        (&(doubling + "shapes.s60.formula = 'abs(x)'\n"), "z", "passes the limit"),
    ] {
        let error = error(&(shapes.to_owned() + &cave(&format!("'{air}'"))));
        assert!(error.contains(words), "{error}");
    }
    assert!(start.elapsed() < Duration::from_secs(20));
    // A name is worked out once, however often it is used.
    parse(&cave(&format!("'''a = x\n{}a'''", "a = abs(a) * abs(a) + a\n".repeat(200))));
}

#[test]
fn a_formula_s_cave_is_where_its_numbers_say_even_at_9900_km() {
    let air = "'max(abs(z - 20) - 6, 2 - length(repeat(x + 9, 18), repeat(y + 9, 18)))'";
    let snapshot = snapshot(&parse(&format!("spine.radius = 0\n{}", cave(air))));
    for far in [0.0, 9.9e6] {
        let at = |x: f64, y: f64, z: f64| density(&snapshot, [x + far, y - far, z - 48.0]);
        assert_eq!(
            [at(18.0, 0.0, 15.0), at(9.0, 9.0, 20.0), at(12.0, 13.0, 20.0)],
            [1.0, -2.0, 3.0]
        );
    }
    assert!((snapshot.spawn()[2] + 34.0).abs() < 0.01);
}

#[test]
fn formulas_that_divide_by_zero_overflow_or_are_no_distance_give_closed_meshes() {
    for air in [
        "(z - 20) / (x - 2) + 0 / 0",
        "sqrt(-x) - sqrt(y) + 1 / repeat(z, 0)* 0 - 1",
        "1e300 * 1e300 * (z - 20) * x * 1e300",
        "0.0001 * sin(x * y) + 0.0001 * cos(z * z)",
        "atan2(y, x) * 1000 - repeat(x * z, y)",
    ] {
        let spec = parse(&format!("density_volume.enabled = false\n{}", cave(&format!("'{air}'"))));
        let mut host = Host::settled(&spec, small([1.0, 1.0, -28.0]));
        host.audit();
        assert!(host.world.meshes().len() > 3, "{air}");
        assert!(density(host.handle.view().snapshot(), [2.0, 0.0, -28.0]).abs() <= 4.0);
    }
}

#[test]
fn the_route_is_walkable_through_formulas_of_solid_rock_and_of_open_air() {
    for air in ["1", "-1", "sphere(x - 30, y, z - 30, 6)", "noise(12, 2) * 4 + 1"] {
        let text = cave(&format!("'{air}'"));
        let snapshot = snapshot(&parse(&format!("{text}\n{}", text.replace("'a'", "'b'"))));
        let verdict = snapshot.walk(&snapshot.route().points, 1_000_000).unwrap();
        assert!(matches!(verdict, Verdict::Connected(_)), "{air}: {verdict:?}");
    }
}

#[test]
fn a_vein_fills_its_where_unless_it_has_a_share() {
    let ore_in = |share: &str, z: f64| {
        let veins = format!("veins = [{{ rock = 'ore', where = 'abs(z - 4) - 1', {share} }}]");
        let line: Vec<_> = (0..1000).map(|x| [f64::from(x), 0.0, z - 32.0]).collect();
        let samples = snapshot(&slab_with(&veins, "rocks.ore = {}")).sample(&line).unwrap();
        samples.iter().filter(|sample| &*sample.material == "ore").count()
    };
    assert_eq!([ore_in("", 4.75), ore_in("", 5.25), ore_in("share = 0.5", 2.75)], [1000, 0, 0]);
    assert!((400..600).contains(&ore_in("share = 0.5", 4.0)));
}

#[test]
fn decorations_and_landmarks_keep_to_their_where() {
    let keys = "decorations = { profile.asset = 'moss', density = 0.5, where = 'max(x - 3, z - 12)' }
        landmarks = { profile = { asset = 'lamp', surface = 'any' }, spacing = 8, view_radius = 64, where = 'max(y, z - 12)' }";
    let props = props_within(&slab_with(keys, ""), 24.0);
    for (kind, axis, limit) in [("moss", 0, 3.0), ("lamp", 1, 0.0)] {
        let own: Vec<_> = props.iter().filter(|prop| &*prop.kind == kind).collect();
        assert!(own.len() > 10, "{kind}");
        assert!(own.iter().all(|prop| prop.position[axis] < limit && prop.position[2] == -24.0));
    }
}

#[test]
fn a_colour_is_rgb_rgba_or_hex() {
    let color = |text: &str| {
        let spec = parse(&format!("[[strata]]\nname = 'a'\nwater.color = {text}"));
        spec.def().strata[0].water.color
    };
    assert_eq!(color("[0.1, 0.2, 0.3]"), [0.1, 0.2, 0.3, 0.8]);
    assert_eq!(color("'#FF800a'"), [1.0, 0.215_861, 0.003_035, 0.8]);
    assert_eq!(color("'#00000033'"), [0.0, 0.0, 0.0, 0.2]);
    let biome = parse("biomes.b.atmosphere.fog_color = [1, 0, 0]\nstrata = { name = 'a' }");
    assert_eq!(biome.def().biomes["b"].atmosphere.fog_color, Some([1.0, 0.0, 0.0, 1.0]));
    for wrong in ["'#12345'", "'red'", "'#+1+2+3'", "[1, 2]"] {
        assert!(error(&format!("rocks.a.color = {wrong}")).contains("or \"#rrggbb\""), "{wrong}");
    }
}
