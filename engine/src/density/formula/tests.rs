use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, IVec3};

use super::{Compiler, Formula, FormulaCursor, Placement, Source, rotation_of};
use crate::density::solid::{DistanceGrid, sample_mesh};
use crate::density::{GROUP_EDGE, Patch, Points, Region, lane_in_group};
use crate::lattice::dice::Dice;
use crate::lattice::grid::{Scale, VoxelBox};
use crate::lattice::simd::InstructionSet;

fn scale() -> Scale {
    Scale::new(0.25)
}

/// With a tunnel `pipe`, and a mesh `gem` that is the octahedron of radius 3.
fn compiler() -> Compiler<'static> {
    let face =
        |signs: IVec3| [DVec3::X, DVec3::Y, DVec3::Z].map(|axis| axis * (6 * signs - 3).as_dvec3());
    let faces: Vec<_> = VoxelBox { min: IVec3::ZERO, max: IVec3::ONE }.points().map(face).collect();
    let gem = Arc::new(DistanceGrid::new(sample_mesh(&faces, 0.25).unwrap()));
    let pipe = vec![DVec3::ZERO, DVec3::new(6.0, 8.0, 0.0), DVec3::new(6.0, 8.0, 5.0)];
    let shapes = [
        ("gem", Source::Mesh(gem)),
        ("pipe", Source::Tunnel(pipe, 1.0)),
        ("egg", Source::Formula("sphere(x - 40, y, z / 2, 3) + 0.5 * noise(2)")),
        (
            "slanted",
            Source::Formula("min(box(x + y, x - y, z + x, 9, 2, 1), gem(x, y, z), pipe(x, y, z))"),
        ),
        ("shaft", Source::Formula("max(length(x, y) - 2, z)")),
        ("nothing", Source::Formula("abs(x) + 1")),
    ];
    Compiler::new(BTreeMap::from(shapes), 7, scale())
}

fn value_at(formula: &Formula, at: [f64; 3]) -> f64 {
    let voxel = scale().nearest_voxel(at.into());
    let points = Points::single(scale(), voxel);
    formula.scattered(&Placement::at(DVec3::ZERO), &points, &[voxel.z; 16])[0].into()
}

#[test]
fn functions_give_what_is_worked_out_by_hand() {
    let mut compiler = compiler();
    // At (3, -4, 12).
    for (text, wanted) in [
        ("1 + 2 * -x - y / 8 - (z - 2)", -14.5),
        ("a = x * y\n\n# a comment\nb = a +\n  1  # another\nb * b", 121.0),
        ("length(x, y) + length(x, y, z) + abs(y) + sqrt(z + 4)", 26.0),
        ("sin(x) + cos(y * z) + atan2(y, -x)", 3f64.sin() + 48f64.cos() + (-4f64).atan2(-3.0)),
        ("min(z, x, 5) + max(y, -9) + clamp(z, 0, 2) + mix(x, z, 0.25) + mix(1, 3, x)", 13.25),
        ("smin(x, 4, 2) + smax(x, 4, x - 1) + smin(x, z, 2)", 2.875 + 4.125 + 3.0),
        ("repeat(z, 5) + repeat(y, 5) + repeat(z + abs(y), x + 2) + abs(repeat(z, 7))", 6.0),
        ("sphere(x, y, z, 10) + box(x, y, z, 5, 1, 8) + box(x, y, z, 5, 5, 20)", 7.0),
        ("cylinder(x, y, z, 2, 8) + cone(x, y, z - 12, 4, 1, 2)", 7.0),
        ("pipe(x, -y, z - 10) + pipe(x + 3, y + 12, z)", 7.0),
        ("sqrt(y) + 0 / (x - 3) + min(1 / (x - 3), 2) + atan2(0, x - 3)", 2.0),
    ] {
        let value = value_at(&compiler.formula(text).unwrap(), [3.0, -4.0, 12.0]);
        assert!((value - wanted).abs() < 1e-4, "{text} is {value}, not {wanted}");
    }
    let gem = compiler.formula("gem(x, y, z)").unwrap();
    for (at, wanted) in [([1.0, 1.0, 1.0], 0.0), ([0.0; 3], -1.732), ([0.0, 9.0, 0.0], 6.0)] {
        assert!((value_at(&gem, at) - wanted).abs() <= 0.02 + 0.06 * wanted.abs(), "{at:?}");
    }
}

#[test]
fn periodic_functions_are_as_exact_at_9900_km_as_at_the_origin() {
    let formula = compiler().formula("repeat(x + 0.1 * abs(z), 18) + sin(2 * pi * y / 9)").unwrap();
    for step in (0..100).map(|step| f64::from(step) / 4.0) {
        let [near, far] = [0.0, 9.9e6].map(|far| value_at(&formula, [far + step, step - far, 1.0]));
        assert!((near - far).abs() < 1e-5, "{near} and {far}");
    }
}

#[test]
fn a_shape_s_extent_holds_it_closely() {
    let mut compiler = compiler();
    let mut extent = |name| compiler.solid(name).unwrap().extent;
    for (name, min, max) in [
        ("egg", [36.5, -3.5, -7.0], [43.5, 3.5, 7.0]),
        ("slanted", [-5.5, -5.5, -6.5], [7.0, 9.0, 6.5]),
    ] {
        let found = extent(name).unwrap();
        let (under, over) = (DVec3::from(min) - found.min, found.max - DVec3::from(max));
        assert!(
            under.min(over).min_element() >= 0.0 && under.max(over).max_element() < 1.5,
            "{found:?}"
        );
    }
    let shaft = extent("shaft").unwrap();
    assert!(shaft.is_endless() && shaft.min.z < -1e7 && shaft.max.z < 0.5, "{shaft:?}");
    assert_eq!(extent("nothing"), None);
}

fn random_formula(dice: Dice, depth: usize) -> String {
    let leaves = "x;y;z;x;y;z;0;2;-3.5;0.01;1e30;1e-30;noise(9, 3);noise(1);noise2(6, 2)";
    let calls = "(a + b);(a - b);a * b;a / b;abs(a);sqrt(a);sin(a);cos(a);atan2(a, b);min(a, b);\
        max(a, b);min(a, b, c);max(a, b);clamp(a, b, c);mix(a, b, c);length(a, b);length(a, b, c);\
        smin(a, b, 2);smax(a, b, 0.5);smin(a, b, c);repeat(a, 7);abs(repeat(a, 3));repeat(a, b);\
        box(a, b, c, 3, 2, 1);cone(a, b, c, 3, 1, 2);gem(a, b, c);pipe(a, b, c)";
    let choices: Vec<_> = if depth == 0 { leaves } else { calls }.split(';').collect();
    let pieces = choices[(dice.unit() * choices.len() as f64) as usize]
        .split_inclusive([' ', '(', ')', ',']);
    let filled =
        pieces.enumerate().map(|(index, piece)| match piece.strip_prefix(['a', 'b', 'c']) {
            Some(end) if end.len() <= 1 => {
                let shallower = usize::from(dice.nth(index).of("depth").chance(0.3));
                random_formula(dice.nth(index), depth.saturating_sub(1 + shallower)) + end
            }
            _ => piece.to_owned(),
        });
    filled.collect()
}

#[test]
fn random_formulas_are_finite_within_their_bounds_and_the_same_however_they_are_run() {
    let (mut compiler, mut proved, mut pruned) = (compiler(), 0, 0);
    for case in 0..600 {
        let dice = Dice::new(case);
        let text = random_formula(dice, 1 + case as usize % 4);
        let formula = Arc::new(compiler.formula(&text).unwrap());
        let far = IVec3::X * if case % 5 == 0 { 39_600_000 } else { 0 };
        let placement = match case % 3 {
            0 => Placement::new(scale().metres(far), rotation_of([20.0, -50.0, 110.0]), 1.7),
            _ => Placement::at(DVec3::ZERO),
        };
        let (sets, step) = (InstructionSet::available(), 1 << (case / 7 % 3));
        let simd = sets[case as usize % sets.len()];
        let region = Region::sampled(scale(), simd, far - 17 * step, IVec3::splat(9), step);
        let mut cursor = FormulaCursor::depth(&formula, placement);
        let overview = cursor.bounds(&region.overview());
        let group = IVec3::from([0, 1, 2].map(|axis| (dice.nth(axis).unit() * 3.0) as i32));
        let bounds = cursor.bounds(&region.group(group));
        pruned += usize::from(cursor.is_pruned());
        for block in (VoxelBox { min: IVec3::ZERO, max: IVec3::splat(2) }).points() {
            let points = region.block_points(group * GROUP_EDGE + block, step);
            let values = cursor.fill(&points);
            for (bounds, lane) in [(&overview, group), (&bounds, block)] {
                let [low, high] =
                    [bounds.low, bounds.high].map(|end| end.0.as_flattened()[lane_in_group(lane)]);
                let is_within = |value: &f32| value.is_finite() && (low..=high).contains(value);
                assert!(
                    values.0.as_flattened().iter().all(is_within),
                    "{text}: {low} {high} {values:?}"
                );
                proved += usize::from(low > 0.0 || high < 0.0);
            }
            let plain = Points { simd: InstructionSet::baseline(), ..points.clone() };
            for (sheet, z) in values.0.iter().zip(points.z) {
                let whole = formula.scattered(&placement, &plain, &[z; 16]);
                assert_eq!(whole.map(|value| value * -placement.scale as f32), *sheet, "{text}");
            }
        }
    }
    assert!(proved > 10_000 && pruned > 200, "{proved} proofs, and {pruned} formulas pruned");
}
