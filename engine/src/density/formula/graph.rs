//! The operations of a formula, with constants folded and equal parts shared.

use std::f64::consts::PI;
use std::sync::Arc;

use ahash::AHashMap;
use glam::DVec3;

use super::noise::Octave;
use super::placement::Plane;
use super::tape::{Formula, Op, Step};
use crate::density::solid::DistanceGrid;
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;

/// No value is larger, and no divisor smaller than one over this. So the product of any two, and the
/// sum of three squares, is a finite `f32`, and nothing is ever NaN.
pub(super) const LIMIT: f64 = 1e18;
/// A factor is put off only while it is within this ratio of 1.
const MAX_FACTOR: f64 = 1e8;
/// No coordinate is larger, in the units of the smallest shape.
const MAX_COORDINATE: f64 = 1e10;

/// A value: a linear function of the place, plus a multiple of one step's result.
///
/// The linear part is worked out in 64 bits and rounded once, so `x - 9000000` is as exact as `x`
/// near the origin, and a periodic function can drop whole periods from it first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Term {
    slope: DVec3,
    constant: f64,
    /// A step, and its factor.
    rest: Option<(u16, f64)>,
}

impl Term {
    /// The distance outside a side that is not there.
    pub const FAR_INSIDE: Self = Self::constant(-1e9);

    pub const fn constant(constant: f64) -> Self {
        Self { slope: DVec3::ZERO, constant: constant.clamp(-LIMIT, LIMIT), rest: None }
    }

    pub fn as_constant(self) -> Option<f64> {
        (self.slope == DVec3::ZERO && self.rest.is_none()).then_some(self.constant)
    }

    pub fn plus(self, number: f64) -> Self {
        Self { constant: (self.constant + number).clamp(-LIMIT, LIMIT), ..self }
    }

    const fn along(slope: DVec3) -> Self {
        Self { slope, ..Self::constant(0.0) }
    }

    fn of(step: u16) -> Self {
        Self { rest: Some((step, 1.0)), ..Self::constant(0.0) }
    }

    /// Its step and factor, if it has nothing else.
    fn as_multiple(self) -> Option<(u16, f64)> {
        self.rest.filter(|_| self.slope == DVec3::ZERO && self.constant == 0.0)
    }
}

pub(super) struct Graph {
    pub dice: Dice,
    pub scale: Scale,
    /// Their inputs are earlier steps.
    steps: Vec<Step>,
    /// For each, a bound on the size of its result.
    sizes: Vec<f64>,
    known: AHashMap<(Op, [u16; 3], u16, [u32; 2]), u16>,
    planes: Table<[u64; 4], Plane>,
    octaves: Table<u64, Octave>,
    grids: Table<*const DistanceGrid, Arc<DistanceGrid>>,
}

/// Items that steps name by their number.
struct Table<K, V> {
    items: Vec<V>,
    numbers: AHashMap<K, u16>,
}

impl<K: Eq + std::hash::Hash, V> Table<K, V> {
    fn new() -> Self {
        Self { items: Vec::new(), numbers: AHashMap::new() }
    }

    fn number(&mut self, key: K, make: impl FnOnce() -> V) -> u16 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.items.push(make());
            self.items.len() as u16 - 1
        })
    }
}

impl Graph {
    pub const AXES: [Term; 3] =
        [Term::along(DVec3::X), Term::along(DVec3::Y), Term::along(DVec3::Z)];

    pub fn new(dice: Dice, scale: Scale) -> Self {
        let (steps, sizes, known) = Default::default();
        let (planes, octaves, grids) = (Table::new(), Table::new(), Table::new());
        Self { dice, scale, steps, sizes, known, planes, octaves, grids }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn finish(&mut self, value: Term) -> Formula {
        let result = self.step_of(value);
        let (planes, octaves) = (self.planes.items.clone(), self.octaves.items.clone());
        Formula::new(&self.steps[..=result.into()], planes, octaves, self.grids.items.clone())
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        let rest = match (a.rest, b.rest) {
            (Some((first, own)), Some((second, other))) if first == second => {
                Some((first, own + other)).filter(|&(_, factor)| factor != 0.0)
            }
            (Some((first, own)), Some((second, other))) => {
                Some((self.push(Step::new(Op::Add, &[first, second], other / own, 0.0)), own))
            }
            (first, second) => first.or(second),
        };
        self.tame(Term { slope: a.slope + b.slope, rest, ..a.plus(b.constant) })
    }

    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        let negated = self.scale(b, -1.0);
        self.add(a, negated)
    }

    pub fn scale(&mut self, term: Term, factor: f64) -> Term {
        if factor == 0.0 || term.as_constant().is_some() {
            return Term::constant(term.constant * factor);
        }
        if !is_tame(factor) {
            let step = self.step_of(term);
            return Term::of(self.push(Step::new(Op::Scale, &[step], factor, 0.0)));
        }
        let rest = term.rest.map(|(step, own)| (step, own * factor));
        self.tame(Term {
            slope: term.slope * factor,
            rest,
            ..Term::constant(term.constant * factor)
        })
    }

    pub fn mul(&mut self, a: Term, b: Term) -> Term {
        match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => self.scale(b, factor),
            (_, Some(factor)) => self.scale(a, factor),
            _ if a == b => {
                let even = self.without_jumps(a);
                self.apply(Op::Square, &[even], 0.0)
            }
            _ => self.apply(Op::Mul, &[a, b], 0.0),
        }
    }

    pub fn div(&mut self, a: Term, b: Term) -> Term {
        let inverse = match b.as_constant() {
            Some(number) if number < 0.0 => Term::constant(1.0 / number),
            Some(number) => Term::constant(1.0 / number.max(1.0 / LIMIT)),
            None => self.apply(Op::Inverse, &[b], 0.0),
        };
        self.mul(a, inverse)
    }

    pub fn min(&mut self, a: Term, b: Term) -> Term {
        match a.as_constant().zip(b.as_constant()) {
            Some((a, b)) => Term::constant(a.min(b)),
            None => self.apply(Op::Min, &[a, b], 0.0),
        }
    }

    pub fn max(&mut self, a: Term, b: Term) -> Term {
        match a.as_constant().zip(b.as_constant()) {
            Some((a, b)) => Term::constant(a.max(b)),
            None => self.apply(Op::Max, &[a, b], 0.0),
        }
    }

    pub fn abs(&mut self, term: Term) -> Term {
        if let Some(number) = term.as_constant() {
            return Term::constant(number.abs());
        }
        self.abs_of_offset(term).unwrap_or_else(|| self.apply(Op::Abs, &[term], 0.0))
    }

    /// Of two or three parts.
    pub fn length(&mut self, parts: &[Term]) -> Term {
        let squares = parts.iter().map(|part| part.as_constant().map(|number| number * number));
        if let Some(sum) = squares.sum::<Option<f64>>() {
            return Term::constant(sum.sqrt());
        }
        let parts: Vec<_> = parts.iter().map(|&part| self.without_jumps(part)).collect();
        self.apply(if parts.len() == 2 { Op::Length2 } else { Op::Length3 }, &parts, 0.0)
    }

    /// From -0.5 to 0.5.
    pub fn offset_from_whole(&mut self, turns: Term) -> Term {
        if let Some(number) = turns.as_constant() {
            return Term::constant(number - libm::rint(number));
        }
        let mut step = self.plane(Op::Phase, turns);
        if let Some((rest, factor)) = turns.rest {
            step = self.push(Step::new(Op::Add, &[step, rest], factor, 0.0));
        }
        Term::of(self.push(Step::new(Op::Offset, &[step], 0.0, 0.0)))
    }

    /// `dice` tell octaves apart.
    pub fn octave(&mut self, dice: Dice, make: impl FnOnce() -> Octave) -> Term {
        let item = self.octaves.number(dice.bits(), make);
        Term::of(self.push(Step { item, ..Step::new(Op::Noise, &[], 0.0, 0.0) }))
    }

    pub fn grid(&mut self, grid: &Arc<DistanceGrid>, at: [Term; 3]) -> Term {
        let item = self.grids.number(Arc::as_ptr(grid), || Arc::clone(grid));
        let inputs = at.map(|coordinate| self.step_of(coordinate));
        Term::of(self.push(Step { item, ..Step::new(Op::Grid, &inputs, 0.0, 0.0) }))
    }

    pub fn apply(&mut self, op: Op, inputs: &[Term], factor: f64) -> Term {
        let inputs: Vec<_> = inputs.iter().map(|&input| self.step_of(input)).collect();
        Term::of(self.push(Step::new(op, &inputs, factor, 0.0)))
    }

    /// For a use that ignores the sign. An offset jumps where it wraps, so it has no close bounds
    /// there, but its size does not.
    fn without_jumps(&mut self, term: Term) -> Term {
        self.abs_of_offset(term).unwrap_or(term)
    }

    fn abs_of_offset(&mut self, term: Term) -> Option<Term> {
        let (step, factor) = term.as_multiple()?;
        let offset = Some(self.steps[usize::from(step)]).filter(|step| step.op == Op::Offset)?;
        let zigzag = Term::of(self.push(Step { op: Op::Zigzag, ..offset }));
        Some(self.scale(zigzag, factor.abs()))
    }

    /// Works out a term whose factors have grown too far to be put off.
    fn tame(&mut self, term: Term) -> Term {
        let is_tame = term.slope.abs().max_element() <= MAX_FACTOR
            && term.rest.is_none_or(|(_, factor)| is_tame(factor));
        if is_tame { term } else { Term::of(self.step_of(term)) }
    }

    fn step_of(&mut self, term: Term) -> u16 {
        let is_linear = term.slope != DVec3::ZERO;
        let step = match term.rest {
            None if is_linear => return self.plane(Op::Linear, term),
            None => Step::new(Op::Constant, &[], 0.0, term.constant),
            Some((rest, factor)) if is_linear => {
                Step::new(Op::Add, &[self.plane(Op::Linear, term), rest], factor, 0.0)
            }
            Some((rest, 1.0)) if term.constant == 0.0 => return rest,
            Some((rest, factor)) => match self.steps[usize::from(rest)] {
                own @ Step { op: Op::Abs | Op::Length2 | Op::Length3, addend: 0.0, .. }
                    if factor == 1.0 =>
                {
                    Step { addend: term.constant as f32, ..own }
                }
                _ => Step::new(Op::Scale, &[rest], factor, term.constant),
            },
        };
        self.push(step)
    }

    fn plane(&mut self, op: Op, Term { slope, constant, .. }: Term) -> u16 {
        let key = slope.extend(constant).to_array().map(f64::to_bits);
        let item = self.planes.number(key, || Plane { slope, constant });
        self.push(Step { item, ..Step::new(op, &[], 0.0, 0.0) })
    }

    /// A result that may pass [`LIMIT`] is clamped to it.
    fn push(&mut self, step: Step) -> u16 {
        let key = (step.op, step.inputs, step.item, [step.factor, step.addend].map(f32::to_bits));
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let (mut number, size) = (self.steps.len() as u16, self.size_of(step));
        self.steps.push(step);
        self.sizes.push(size);
        if size > LIMIT && step.op != Op::Clamp {
            number = self.push(Step::new(Op::Clamp, &[number], LIMIT, 0.0));
        }
        self.known.insert(key, number);
        number
    }

    fn size_of(&self, step: Step) -> f64 {
        let [a, b, c] =
            step.inputs.map(|input| *self.sizes.get(usize::from(input)).unwrap_or(&0.0));
        let [factor, addend] = [step.factor, step.addend].map(|number| f64::from(number.abs()));
        addend
            + match step.op {
                Op::Constant => 0.0,
                Op::Linear => {
                    let plane = self.planes.items[usize::from(step.item)];
                    plane.slope.abs().element_sum() * MAX_COORDINATE + plane.constant.abs()
                }
                Op::Phase | Op::Noise | Op::Offset | Op::Zigzag | Op::Cosine => 1.0,
                Op::Scale => a * factor,
                Op::Clamp => factor,
                Op::Abs => a,
                Op::Inverse => LIMIT,
                Op::Sqrt => a.sqrt(),
                Op::Square => a * a,
                Op::Add => a + b * factor,
                Op::Mul => a * b,
                Op::Min | Op::Max | Op::SmoothMin | Op::SmoothMax => a.max(b) + factor,
                Op::Atan2 => PI,
                Op::Length2 => a + b,
                Op::Length3 | Op::Corner | Op::Grid => a + b + c + MAX_COORDINATE,
            }
    }
}

fn is_tame(factor: f64) -> bool {
    (1.0 / MAX_FACTOR..=MAX_FACTOR).contains(&factor.abs())
}
