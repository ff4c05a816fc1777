use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes the place of its path only when it is complete. Dropped, it leaves no trace.
pub struct OutputFile {
    writer: BufWriter<File>,
    /// The temporary name and the final one. A device or a pipe is written directly.
    rename: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    /// Fails at once if the path cannot be written, or is a read-only file.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self { writer: BufWriter::new(File::create(path)?), rename: None });
        }
        if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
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

    /// The name that it has until it is finished, for a program that must clean up on a signal.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.rename.as_ref().map(|(name, _)| &**name)
    }

    /// Puts the file in its place. It is on the disk first, so a crash leaves the old or the new.
    pub fn finish(self) -> io::Result<()> {
        let file = self.writer.into_inner()?;
        let Some((mut name, path)) = self.rename else { return Ok(()) };
        file.sync_all()?;
        drop(file);
        // Unlike `persist`, this can replace a file that a reader has open on Windows.
        fs::rename(&name, &path)?;
        name.disable_cleanup(true);
        path.parent().map_or(Ok(()), sync_folder)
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

/// Makes a folder and its missing parents, so that they outlast a crash.
pub(crate) fn create_folders(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
    fs::create_dir_all(&path)?;
    // Its own entry is synced in any case, since the caller may have only just made it.
    path.ancestors().skip(1).take(missing.max(1)).try_for_each(sync_folder)
}

/// Makes a folder's new names last. Only Unix needs it, or can do it.
pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    File::open(path).and_then(|folder| folder.sync_all()).or_else(|error| match error.kind() {
        // Some file systems cannot sync a folder, and nor can a user who may not list it.
        ErrorKind::InvalidInput | ErrorKind::Unsupported | ErrorKind::PermissionDenied => Ok(()),
        _ => Err(error),
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_cannot_be_synced_is_no_error() {
        let refusal = File::open("/proc").unwrap().sync_all().unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::InvalidInput);
        sync_folder("/proc".as_ref()).unwrap();
        assert!(sync_folder("/proc/absent".as_ref()).is_err());
    }
}
