//! The one way in which commands write files. It keeps them off their inputs and out of saves.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use same_file::{Handle, is_same_file};
use speleo_formats::save::SaveFolder;
use speleo_formats::{MAX_TEXT_BYTES, OutputFile, preset_text, read_text};
use toml::de::DeTable;

use crate::interrupt;

/// For the commands whose outputs people edit.
#[derive(clap::Args)]
pub struct Force {
    /// Replace the output if it exists.
    #[arg(long)]
    force: bool,
}

impl Force {
    pub fn check(&self, path: &Path) -> anyhow::Result<()> {
        let is_free = self.force || !path.is_file();
        ensure!(is_free, "{} exists; pass --force to replace it", path.display());
        Ok(())
    }
}

/// Knows the files that a command reads.
#[derive(Default)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
}

impl Outputs {
    pub fn sparing(input: &Path) -> Self {
        Self { inputs: vec![input.to_owned()] }
    }

    pub fn spare(&mut self, input: &Path) {
        if !self.inputs.iter().any(|known| known == input) {
            self.inputs.push(input.to_owned());
        }
    }

    /// A `WORLD`, and the season manifest and the meshes that it names.
    pub fn spare_world(&mut self, world: &Path) {
        if preset_text(&world.to_string_lossy()).is_none() && world.is_file() {
            self.spare(world);
            files_named_by(world).iter().flatten().for_each(|file| self.spare(file));
        }
    }

    /// Refuses a path that must not be written.
    pub fn check(&self, path: &Path) -> anyhow::Result<()> {
        check_outside_saves(path)?;
        // Opening a pipe or a device to compare it could block.
        if !path.is_file() {
            return Ok(());
        }
        let is_same =
            |input: &PathBuf| input.is_file() && is_same_file(input, path).unwrap_or(false);
        let is_piped_in = Handle::stdin()
            .is_ok_and(|input| Handle::from_path(path).is_ok_and(|own| own == input));
        let (is_input, name) = (self.inputs.iter().any(is_same) || is_piped_in, path.display());
        ensure!(!is_input, "{name} is the input; choose another output");
        ensure!(!path.metadata()?.permissions().readonly(), "cannot write {name}: it is read-only");
        Ok(())
    }

    pub fn create(&self, path: &Path) -> anyhow::Result<OutputFile> {
        self.check(path)?;
        let create = || OutputFile::create(path);
        // A pipe has no temporary file, and opening it can block for ever.
        let created = if path.exists() && !path.is_file() {
            create()
        } else {
            interrupt::make_temporary(create, |file| file.temporary_path().map(Path::to_owned))
        };
        created.with_context(cannot_write(path))
    }

    /// Writes a whole file, or leaves the path as it was.
    pub fn write(
        &self,
        path: &Path,
        write: impl FnOnce(&mut OutputFile) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let mut file = self.create(path)?;
        write(&mut file).and_then(|()| file.finish()).with_context(cannot_write(path))
    }
}

/// Refuses a name that would pass a file off as another format. `own` is the extension of its real one.
pub fn check_extension(path: &Path, own: &str) -> anyhow::Result<()> {
    const FORMATS: &str =
        "glb gltf obj fbx ply stl usd usdz png jpg jpeg bmp gif tga tif tiff webp svg pdf";
    let given = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_other = given != own && FORMATS.split(' ').any(|format| format == given);
    ensure!(!is_other, "cannot write {}: this command writes only .{own} files", path.display());
    Ok(())
}

pub fn cannot_write(path: &Path) -> impl FnOnce() -> String {
    move || format!("cannot write {}", path.display())
}

pub fn check_outside_saves(path: &Path) -> anyhow::Result<()> {
    if let Some(save) =
        resolved(path).ancestors().skip(1).find(|folder| SaveFolder::is_save(folder))
    {
        bail!(
            "{} is inside the save {}; choose a place outside it",
            path.display(),
            save.display()
        );
    }
    Ok(())
}

/// Where a path leads, through links and `..`, whether or not its last parts exist.
pub fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let through = |known: &Path| {
        let rest = path.strip_prefix(known).ok()?;
        Some(known.canonicalize().ok()?.components().chain(rest.components()).collect())
    };
    path.ancestors().find_map(through).unwrap_or_else(|| path.clone())
}

fn files_named_by(world: &Path) -> Option<Vec<PathBuf>> {
    let text = read_text(world, MAX_TEXT_BYTES).ok()?;
    let keys = DeTable::parse(&text).ok()?;
    let [layout, shapes] = ["layout", "shapes"].map(|key| keys.get_ref().get(key));
    let season = layout.and_then(|layout| layout.get_ref().get("season"));
    let shapes = shapes.and_then(|shapes| shapes.get_ref().as_table()).into_iter().flatten();
    let names = shapes.filter_map(|(_, shape)| shape.get_ref().get("mesh")).chain(season);
    let (folder, names) = (world.parent()?, names.filter_map(|name| name.get_ref().as_str()));
    Some(names.flat_map(|name| [folder.join(name), folder.join(name.replace('\\', "/"))]).collect())
}
