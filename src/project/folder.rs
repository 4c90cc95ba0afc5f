//! `.sessionrelay/`, the folder in a project's root that holds all of its memory.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Result, files};

pub fn memory_folder(root: &Path) -> PathBuf {
    root.join(".sessionrelay")
}

pub fn library_file(root: &Path) -> PathBuf {
    memory_folder(root).join("relay.sqlite")
}

pub fn has_library(root: &Path) -> bool {
    library_file(root).is_file()
}

/// Makes the folder if need be, hides it from Git and closes it to other users. One that came with the repository
/// is refused if it has symbolic links.
pub fn protect_memory_folder(root: &Path) -> Result<()> {
    let folder = memory_folder(root);
    super::Tracked::of(root)?;
    let protect = || {
        fs::create_dir_all(&folder)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            if fs::metadata(&folder)?.permissions().mode() & 0o077 != 0 {
                // Some mounts, such as a Windows drive under WSL, have no modes to set.
                let _ = fs::set_permissions(&folder, fs::Permissions::from_mode(0o700));
            }
        }
        Ok(())
    };
    protect().map_err(Error::io(&folder))?;
    // Atomic, since an empty one left by a kill or a full disk would never be written again.
    let ignore_file = folder.join(".gitignore");
    if ignore_file.symlink_metadata().is_ok() { Ok(()) } else { files::write_atomic(&ignore_file, b"*\n") }
}
