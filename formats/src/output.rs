use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes the place of its path only when it is complete. Dropped, it leaves no trace.
pub struct OutputFile {
    writer: BufWriter<File>,
    /// The temporary name and the final one. A device or a pipe is written directly.
    rename: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    /// Fails at once if the path cannot be written.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self { writer: BufWriter::new(File::create(path)?), rename: None });
        }
        // A link keeps pointing at its file.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::metadata(folder)?;
        let draft =
            tempfile::Builder::new().prefix(".speleo-").make_in(folder, |p| File::create_new(p))?;
        let (file, name) = draft.into_parts();
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self { writer: BufWriter::new(file), rename: Some((name, path)) })
    }

    /// A scratch file with no name, on the same disk if this is on one.
    pub fn spool(&self) -> io::Result<File> {
        let folder = self.rename.as_ref().and_then(|(_, path)| path.parent());
        folder.map_or_else(tempfile::tempfile, tempfile::tempfile_in)
    }

    /// Appends the rest of another file. The system copies it, where it can.
    pub(crate) fn copy_from(&mut self, file: &mut File) -> io::Result<()> {
        io::copy(file, &mut self.writer).map(drop)
    }

    /// Puts the file in its place.
    pub fn finish(self) -> io::Result<()> {
        drop(self.writer.into_inner()?);
        self.rename.map_or(Ok(()), |(name, path)| Ok(name.persist(path)?))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
