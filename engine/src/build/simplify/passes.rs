//! The order of the merges: the cheapest first, in passes that each allow a higher cost.

use fearless_simd::prelude::*;

use super::batch::{Batch, Rules};
use super::cover::Covered;
use super::places::{BATCH, Places, each};
use super::rings::MAX_MERGED;
use super::surface::Surface;

/// The vertices that one slice of the work looks at.
const SLICE: usize = 1024;
/// A vertex whose merges were all refused waits for a pass that allows this much more.
const BACK_OFF: f32 = 1.2;

/// One sweep over some of the vertices that are left.
#[derive(Clone, Copy)]
enum Pass {
    /// Over those off the border. It merges along short edges, which moves the surface so little that
    /// those vertices need never be measured. They are nearly half of all that go.
    Quick,
    /// Over those off the border that cost no more than this.
    Inner(f32),
    /// Over those that must go from the border.
    Border,
    /// Over the neighbours of the few that are still there, which are in their way. It is lenient.
    Clearing,
    /// Over those few again, as leniently.
    Lenient,
    /// The same with looser limits.
    Forced,
}

/// The border keeps step with the rest, since a long edge beside short ones would make slivers.
const PASSES: [Pass; 16] = [
    Pass::Quick,
    Pass::Border,
    Pass::Inner(0.7),
    Pass::Border,
    Pass::Inner(1.0),
    Pass::Border,
    Pass::Inner(1.5),
    Pass::Border,
    Pass::Inner(2.2),
    Pass::Lenient,
    Pass::Clearing,
    Pass::Lenient,
    Pass::Clearing,
    Pass::Forced,
    Pass::Clearing,
    Pass::Forced,
];

impl Pass {
    fn rules(self) -> Rules {
        let usual = Rules {
            cost: 1.0,
            cost_per_cell: 0.12,
            tries: 4,
            shift: 2.15,
            slack: 1.0,
            strictness: 1.0,
            is_measured: true,
        };
        let lenient = Rules { strictness: 0.15, ..usual };
        match self {
            Self::Quick => Rules {
                cost: 0.55,
                cost_per_cell: 0.4,
                tries: 1,
                shift: 0.7,
                is_measured: false,
                ..usual
            },
            Self::Inner(cost) => Rules { cost, ..usual },
            Self::Border => usual,
            Self::Clearing => Rules { cost: 4.0, tries: 5, shift: 1.4, ..lenient },
            Self::Lenient => lenient,
            Self::Forced => Rules { slack: 1.4, shift: 2.5, ..lenient },
        }
    }

    fn is_on_border(self) -> bool {
        matches!(self, Self::Border | Self::Lenient | Self::Forced)
    }
}

#[derive(Default)]
pub(super) struct Passes {
    /// The vertices that may yet go from off the border, and those that must go from it.
    inner: Vec<u16>,
    border: Vec<u16>,
    /// How many passes have begun.
    begun: usize,
    /// The vertices that the present one tries, how many batches that takes, and how many are done.
    due: Vec<u16>,
    batches: usize,
    done: usize,
    /// What each vertex cost when it was last looked at. Merges around it seldom lower that.
    costs: Vec<f32>,
    /// The last pass in which each took another's triangles. It stays for the rest of that one, or
    /// else a flat floor would be swept into one fan of slivers.
    grown: Vec<u8>,
    covered: Covered,
}

impl Passes {
    /// Only the vertices that are `is_free` go.
    pub fn begin(&mut self, faces: &[u8], dropped: &[u32], is_free: impl Fn(u16) -> bool) {
        let is_inner = |&vertex: &u16| faces[usize::from(vertex)] == 0 && is_free(vertex);
        self.inner.clear();
        self.inner.extend((0..faces.len() as u16).filter(is_inner));
        self.border.clear();
        self.border
            .extend(dropped.iter().map(|&vertex| vertex as u16).filter(|&vertex| is_free(vertex)));
        self.costs.clear();
        self.costs.resize(faces.len(), 0.0);
        self.grown.clear();
        self.grown.resize(faces.len(), 0);
        self.covered.reset(faces.len());
        (self.begun, self.batches, self.done) = (0, 0, 0);
    }

    /// Does a slice of the work. Returns true once it is all done.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, surface: &mut Surface, faces: &[u8]) -> bool {
        let mut batch = Batch::new(simd, surface, faces);
        for _ in 0..SLICE / BATCH {
            while self.done == self.batches {
                let Some(&pass) = PASSES.get(self.begun) else { return true };
                self.begin_pass(surface, pass);
            }
            self.run_batch(simd, surface, &mut batch);
        }
        false
    }

    #[inline(always)]
    fn begin_pass(&mut self, surface: &Surface, pass: Pass) {
        match pass {
            Pass::Clearing => self.choose_in_the_way(surface),
            _ => self.choose(surface, pass),
        }
        (self.begun, self.batches, self.done) = (self.begun + 1, self.due.len().div_ceil(BATCH), 0);
    }

    fn choose_in_the_way(&mut self, surface: &Surface) {
        self.due.clear();
        for &vertex in &self.border {
            self.due.extend(&surface.rings.ring(vertex).neighbors[..surface.rings.len(vertex)]);
        }
        self.due.sort_unstable();
        self.due.dedup();
        self.due.retain(|vertex| self.inner.binary_search(vertex).is_ok());
    }

    #[inline(always)]
    fn choose(&mut self, surface: &Surface, pass: Pass) {
        let (list, most) = match pass.is_on_border() {
            true => (&mut self.border, f32::MAX),
            false => (&mut self.inner, pass.rules().cost),
        };
        self.due.resize(list.len(), 0);
        let (waiting, due, costs) = (&mut list[..], &mut self.due[..], &self.costs[..]);
        let (mut left, mut chosen) = (0, 0);
        // It has no branch that depends on a vertex, since none could be predicted.
        for index in 0..waiting.len() {
            let vertex = waiting[index];
            let (len, is_cheap) = (surface.rings.len(vertex), costs[usize::from(vertex)] <= most);
            (waiting[left], due[chosen]) = (vertex, vertex);
            left += usize::from(len > 0);
            chosen += usize::from((1..=MAX_MERGED).contains(&len) & is_cheap);
        }
        list.truncate(left);
        self.due.truncate(chosen);
    }

    /// Its vertices lie far apart in the list, so that few are neighbours.
    #[inline(always)]
    fn run_batch<S: Simd>(&mut self, simd: S, surface: &mut Surface, batch: &mut Batch<S>) {
        let (pass, stamp, mut count) = (PASSES[self.begun - 1], self.begun as u8, 0);
        let (rules, is_lenient) = (pass.rules(), pass.rules().strictness < 1.0);
        for &vertex in self.due[self.done..].iter().step_by(self.batches) {
            batch.vertices[count % BATCH] = vertex;
            count += usize::from(is_lenient | (self.grown[usize::from(vertex)] != stamp));
        }
        self.done += 1;

        match pass.is_on_border() {
            true => batch.find_costs_along_border(simd, surface, count),
            false => batch.find_costs(simd, surface, count, rules.cost_per_cell),
        }
        // Later passes count less for length than the quick one.
        let discount = if rules.is_measured { 1.0 } else { 0.8 };
        let mut open = 0;
        for at in 0..count.min(BATCH) {
            self.costs[usize::from(batch.vertices[at])] = batch.cost(at) * discount;
            open |= Places::from(batch.cost(at) <= rules.cost) << at;
        }

        for _ in 0..rules.tries {
            let merged = batch.try_merges(simd, surface, &mut self.covered, open, rules);
            for at in each(merged) {
                self.grown[usize::from(batch.target(at))] = stamp;
            }
            open &= !merged;
            for at in each(open) {
                let is_spoilt = !batch.is_current(surface, at);
                let wait = if is_spoilt { 1.0 } else { BACK_OFF };
                self.costs[usize::from(batch.vertices[at])] = rules.cost * wait;
                open &= !(Places::from(is_spoilt | (batch.cost(at) > rules.cost)) << at);
            }
        }
    }
}
