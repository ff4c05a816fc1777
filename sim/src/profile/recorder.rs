use std::collections::VecDeque;
use std::sync::Arc;

use super::Capture;
use crate::FrameReport;

/// Older frames give way past this many zones, which is about 24 MiB.
const MAX_ZONES: usize = 1 << 18;

/// The flight recorder: the reports of the last frames.
pub(crate) struct Recorder {
    frames: VecDeque<Arc<FrameReport>>,
    max_frames: usize,
    zones: usize,
}

impl Recorder {
    pub fn new(max_frames: usize) -> Self {
        Self { frames: VecDeque::new(), max_frames, zones: 0 }
    }

    pub fn add(&mut self, report: &FrameReport) {
        if self.max_frames == 0 {
            return;
        }
        self.zones += report.zones.len();
        while self.frames.len() >= self.max_frames || self.zones > MAX_ZONES {
            let Some(oldest) = self.frames.pop_front() else { break };
            self.zones -= oldest.zones.len();
        }
        self.frames.push_back(Arc::new(report.clone()));
    }

    pub fn capture(&self, lanes: usize) -> Capture {
        Capture { frames: self.frames.iter().cloned().collect(), lanes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Zone;

    #[test]
    fn old_frames_give_way_to_the_cap_on_zones() {
        let zones = vec![Zone::barrier(Default::default(), Default::default()); MAX_ZONES / 3];
        let (mut recorder, mut report) =
            (Recorder::new(100), FrameReport { zones, ..FrameReport::default() });
        for number in 1..=5 {
            report.number = number;
            recorder.add(&report);
        }
        assert!(recorder.capture(1).frames().map(|frame| frame.number).eq([3, 4, 5]));
    }
}
