//! The file lock that keeps a second world out of a save.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

/// The system releases it with the process, however that ends. Taking one that another holds fails
/// with [`io::ErrorKind::WouldBlock`].
pub(super) struct Lock {
    file: File,
    /// The id of the process that took it.
    owner: u32,
}

impl Lock {
    /// For a writer. It makes the file if there is none.
    pub fn exclusive(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
        file.try_lock()?;
        Ok(Self { file, owner: std::process::id() })
    }

    /// For a reader.
    pub fn shared(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        file.try_lock_shared()?;
        Ok(Self { file, owner: std::process::id() })
    }
}

impl Drop for Lock {
    /// A forked child shares the open file. So closing it is not enough, and the child must not
    /// unlock it under its parent.
    fn drop(&mut self) {
        if self.owner == std::process::id() {
            _ = self.file.unlock();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_released_while_a_copy_of_its_file_is_open_as_after_a_fork() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        for take in [Lock::exclusive, Lock::shared] {
            let lock = take(&path).unwrap();
            let _inherited = lock.file.try_clone().unwrap();
            assert_eq!(Lock::exclusive(&path).err().unwrap().kind(), io::ErrorKind::WouldBlock);
            drop(lock);
            Lock::exclusive(&path).unwrap();
        }
    }
}
