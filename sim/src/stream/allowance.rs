//! How much a system may do in one barrier.

use std::time::{Duration, Instant};

const LEAST_STRETCHED: Duration = Duration::from_micros(20);
const MOST_DOUBLINGS: u32 = 5;

/// Its steps take a microsecond or two each.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// In lockstep they are the only limit, so that the clock decides nothing.
    pub steps: usize,
    /// When its time began, and how much there is.
    pub clock: Option<(Instant, Duration)>,
}

impl Allowance {
    pub(super) const UNLIMITED: Self = Self { steps: usize::MAX, clock: None };

    /// Returns whether there is any left.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_sub(steps);
        self.steps > 0 && self.clock.is_none_or(|(start, time)| start.elapsed() < time)
    }

    /// With its time doubled for each frame that its work has been put off, so that a short budget
    /// delays nothing for long.
    pub(super) fn after_delay(mut self, frames: u32) -> Self {
        if let Some((_, time)) = self.clock.as_mut().filter(|_| frames > 0) {
            *time = LEAST_STRETCHED.max(*time).saturating_mul(1 << frames.min(MOST_DOUBLINGS));
        }
        self
    }
}
