//! What a soak measured.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::time::Duration;

use serde_json::{Value, json};
use speleo::{Applied, Stage, World};

use crate::timings::{ms, percentiles};

#[derive(Default)]
pub struct Stats {
    pub frames: u64,
    /// For each frame that had work.
    frame_times: Vec<Duration>,
    barrier_times: Vec<Duration>,
    stages: BTreeMap<Stage, Duration>,
    tiles_built: u64,
    triangles_built: u64,
    pub edits: u64,
    pub undos: u64,
    pub harvests: u64,
    pub pieces: usize,
    pub refused: u64,
    pub reconfigures: u64,
    pub audits: u64,
    /// The memory after each.
    memory: Vec<Value>,
    pub rebuilt: u64,
}

impl Stats {
    /// Adds the frame that a world has just run.
    pub fn add(&mut self, world: &World) {
        for outcome in &world.events().outcomes {
            self.refused += u64::from(outcome.result.is_err());
            let effects = outcome.result.iter().flat_map(Applied::effects);
            self.pieces += effects.map(|effect| effect.pieces.len()).sum::<usize>();
        }
        let frame = world.report();
        self.frames += 1;
        if frame.had_work() {
            self.frame_times.push(frame.duration);
            self.barrier_times.push(frame.time_in(Stage::Barrier));
        }
        for &stage in Stage::ALL {
            *self.stages.entry(stage).or_default() += frame.time_in(stage);
        }
        self.tiles_built += frame.tiles_built;
        self.triangles_built += frame.triangles_built;
    }

    pub fn add_audit(&mut self, world: &World) {
        let [meshes, edits] = [world.mesh_bytes(), world.edit_bytes()].map(|bytes| bytes >> 20);
        self.audits += 1;
        self.memory.push(
            json!({"rss": memory_mib("VmRSS:").map(f64::round), "meshes": meshes, "edits": edits}),
        );
    }

    pub fn to_json(&self) -> Value {
        let spread = |times: &[Duration]| {
            let [p50, p99, max] = percentiles(times, [50, 99, 100]);
            json!({"p50": p50, "p99": p99, "max": max})
        };
        json!({
            "frames": self.frames, "frames_with_work": self.frame_times.len(),
            "frame_ms": spread(&self.frame_times), "barrier_ms": spread(&self.barrier_times),
            "stage_ms": Stage::ALL.iter().map(|&stage| (stage.name(), self.stage_ms(stage))).collect::<Value>(),
            "tiles_built": self.tiles_built, "triangles_built": self.triangles_built,
            "undos": self.undos, "harvests": self.harvests, "pieces": self.pieces, "refused": self.refused,
            "edits": self.edits, "reconfigures": self.reconfigures,
            "memory_mib": self.memory, "audits": self.audits, "rebuilt": self.rebuilt,
        })
    }

    fn stage_ms(&self, stage: Stage) -> f64 {
        self.stages.get(&stage).map_or(0.0, |&time| ms(time))
    }
}

impl Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = format!("{} frames with work, ms", self.frame_times.len());
        writeln!(f, "{title:28}{:>8}{:>8}{:>8}", "p50", "p99", "max")?;
        for (name, times) in [("frame", &self.frame_times), ("barriers", &self.barrier_times)] {
            let [p50, p99, max] = percentiles(times, [50, 99, 100]);
            writeln!(f, "  {name:26}{p50:8.2}{p99:8.2}{max:8.2}")?;
        }
        writeln!(f, "\n{:28}{:>8}{:>8}", "time on all threads", "ms", "share")?;
        let total = ms(self.stages.values().sum()).max(f64::MIN_POSITIVE);
        for &stage in Stage::ALL {
            writeln!(
                f,
                "  {:26}{:8.0}{:7.0}%",
                stage.name(),
                self.stage_ms(stage),
                100.0 * self.stage_ms(stage) / total
            )?;
        }
        writeln!(f, "\nbuilt    {} tiles, {} triangles", self.tiles_built, self.triangles_built)?;
        let Self { edits, undos, harvests, reconfigures, refused, pieces, .. } = self;
        writeln!(
            f,
            "asked    {edits} edits, {undos} undos, {harvests} harvests, {reconfigures} reconfigures; {refused} refused"
        )?;
        writeln!(f, "fell     {pieces} pieces")?;
        write!(
            f,
            "checked  the surface {} times, {} tiles and cells against fresh builds, a peer and the save",
            self.audits, self.rebuilt
        )
    }
}

/// The process's peak resident memory, where the system tells it.
pub fn peak_rss_mib() -> Option<f64> {
    memory_mib("VmHWM:")
}

fn memory_mib(label: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(label))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<f64>().ok()? / 1024.0)
}
