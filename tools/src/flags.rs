//! The flags that commands share.

use std::path::PathBuf;
use std::time::Duration;

use speleo::spec::Spec;
use speleo::{Config, InstructionSet, MAX_THREADS, Snapshot};

#[derive(clap::Args)]
pub struct WorldFlags {
    /// A preset's name or a world file.
    #[arg(default_value = "default")]
    pub world: PathBuf,
    /// Replaces the world's seed; any 64-bit integer.
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = parse_seed)]
    pub seed: Option<u64>,
    /// Threads that run jobs, this one included [default: all cores].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS as i64))]
    threads: Option<u16>,
    /// Vector instructions: auto, baseline, avx2, avx512 or neon. Results are the same on all.
    #[arg(long, value_name = "SET", default_value = "auto")]
    pub simd: InstructionSet,
}

impl WorldFlags {
    pub fn spec(&self) -> anyhow::Result<Spec> {
        let spec = speleo::load_world(&self.world)?;
        Ok(self.seed.map_or(spec.clone(), |seed| spec.with_seed(seed)))
    }

    /// The world, with its edits if it is a save.
    pub fn snapshot(&self) -> anyhow::Result<Snapshot> {
        Ok(Snapshot::new(self.spec()?, self.simd))
    }

    pub fn config(&self) -> Config {
        let mut config = Config::default();
        (config.threads, config.simd) = (self.threads.map_or(0, usize::from), self.simd);
        config
    }

    /// For batch work outside frames.
    pub fn batch_pool(&self) -> anyhow::Result<rayon::ThreadPool> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.config().thread_count()).build()?)
    }
}

/// A negative seed is the unsigned one with the same bits.
pub fn parse_seed(text: &str) -> Result<u64, String> {
    let seed = text.parse().or_else(|_| text.parse().map(i64::cast_unsigned));
    seed.map_err(|_| "a seed must be a 64-bit integer".to_owned())
}

pub fn parse_budget(text: &str) -> Result<Duration, String> {
    let milliseconds = text.parse().ok().filter(|&ms: &f64| ms > 0.0 && ms <= 3_600_000.0);
    milliseconds
        .map(|ms| Duration::from_secs_f64(ms / 1e3))
        .ok_or("a budget must be above 0 and at most 3600000 milliseconds".to_owned())
}

/// Exactly `N` numbers with commas between them.
pub fn parse_numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    text.split(',')
        .map(|number| number.trim().parse().ok())
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}
