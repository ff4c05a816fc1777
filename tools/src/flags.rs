//! The flags that commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use speleo::spec::Spec;
use speleo::{
    Config, InstructionSet, MAX_SIMPLIFY, MAX_THREADS, MeshAccess, Recovery, Snapshot, Source,
};
use speleo_engine::Tolerance;
use speleo_formats::preset_text;
use speleo_formats::save::SaveFolder;

use crate::console::warn;
use crate::difference::differing_keys;
use crate::outputs::{Outputs, check_outside_saves};

#[derive(clap::Args)]
pub struct WorldFlags {
    /// A preset's name, a world file, a season manifest or a save folder [default: default].
    pub world: Option<PathBuf>,
    /// Replaces the world's seed; any 64-bit integer.
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = parse_seed)]
    pub seed: Option<u64>,
    /// Threads that run jobs, this one included [default: all cores].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS as i64))]
    threads: Option<u16>,
    /// Vector instructions: auto, baseline, avx2, avx512 or neon. Results are the same on all.
    #[arg(long, value_name = "SET", default_value = "auto")]
    pub simd: InstructionSet,
    /// Let the world file's shapes read meshes outside its folder.
    #[arg(long)]
    pub meshes_anywhere: bool,
}

impl WorldFlags {
    /// `WORLD`, or the preset that stands in for it.
    pub fn name(&self) -> &Path {
        self.world.as_deref().unwrap_or("default".as_ref())
    }

    pub fn spec(&self) -> anyhow::Result<Spec> {
        Ok(self.source()?.snapshot().plan().spec().clone())
    }

    /// The world, with its edits if it is a save.
    pub fn snapshot(&self) -> anyhow::Result<Snapshot> {
        Ok(self.source()?.snapshot().replanned(self.simd))
    }

    pub fn source(&self) -> anyhow::Result<Source> {
        let world = self.name();
        let source = load_source(world, self.mesh_access())?;
        if is_folder(world) {
            return self.check_seed(world, source);
        }
        Ok(self
            .seed
            .map(|seed| source.snapshot().plan().spec().with_seed(seed).into())
            .unwrap_or(source))
    }

    pub fn mesh_access(&self) -> MeshAccess {
        if self.meshes_anywhere { MeshAccess::Anywhere } else { MeshAccess::Folder }
    }

    /// For a command that reads this world. Call it once the world has loaded.
    pub fn outputs(&self) -> Outputs {
        let mut outputs = Outputs::default();
        self.world.iter().for_each(|world| outputs.spare_world(world));
        outputs
    }

    /// `WORLD`, if it is a save folder.
    pub fn save_folder(&self) -> Option<&Path> {
        self.world.as_deref().filter(|world| is_folder(world))
    }

    /// Makes a save from the world, or opens one that the flags do not contradict.
    pub fn saved_in(&self, folder: &Path, recovery: Recovery) -> anyhow::Result<Source> {
        if SaveFolder::is_vacant(folder) {
            check_outside_saves(folder)?;
            return Ok(self.source()?.saved_to(folder)?);
        }
        let is_other = |world: &&PathBuf| {
            world.canonicalize().ok() != folder.canonicalize().ok() || !is_folder(world)
        };
        let given = self
            .world
            .as_ref()
            .filter(is_other)
            .map(|world| self.spec().map(|spec| (world, spec)))
            .transpose()?;
        let source = self.check_seed(folder, Source::open(folder, recovery)?)?;
        if let Some((world, spec)) = given {
            let (world, name) = (world.display(), folder.display());
            let own = source.snapshot().plan().spec();
            ensure!(
                spec.hash() == own.hash(),
                "{world} contradicts the save {name}, which has another spec or seed: they differ in {}. \
                 Leave {world} out to go on with the save, and send a `reconfigure` request to change \
                 its spec and keep its edits",
                differing_keys(&spec, own)
            );
        }
        Ok(with_notice(source))
    }

    fn check_seed(&self, folder: &Path, save: Source) -> anyhow::Result<Source> {
        let own = save.snapshot().plan().spec().def().seed;
        let given = self.seed.unwrap_or(own);
        ensure!(
            given == own,
            "--seed {given} contradicts the save {}, whose seed is {own}; leave it out, \
             and change a save's `seed` with the `reconfigure` request of `run --save`",
            folder.display()
        );
        Ok(save)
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

#[derive(Clone, Copy, Default, clap::Args)]
pub struct SimplifyFlag {
    /// How far meshes may stray to save triangles, in cells of their own level: 0 (off) to 0.5.
    #[arg(long = "simplify", value_name = "X", default_value_t = 0.0, allow_hyphen_values = true, value_parser = parse_simplify)]
    pub cells: f64,
}

impl SimplifyFlag {
    pub fn tolerance(self) -> anyhow::Result<Tolerance> {
        Ok(Tolerance::new(self.cells)?)
    }
}

fn parse_simplify(text: &str) -> Result<f64, String> {
    let cells = text.parse().ok().filter(|&cells| Tolerance::new(cells).is_ok());
    cells.ok_or_else(|| {
        format!("it must be a number of cells from 0 to {MAX_SIMPLIFY}, such as 0.2")
    })
}

/// Opens a `WORLD`.
pub fn load_source(world: &Path, access: MeshAccess) -> anyhow::Result<Source> {
    Ok(if is_folder(world) {
        with_notice(Source::read(world)?)
    } else {
        speleo::load_world_with(world, access)?.into()
    })
}

/// A preset's name comes before a folder's.
fn is_folder(world: &Path) -> bool {
    world.is_dir() && preset_text(&world.to_string_lossy()).is_none()
}

fn with_notice(source: Source) -> Source {
    source.notice().inspect(|notice| warn(notice));
    source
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
