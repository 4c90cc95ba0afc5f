//! Exact copies of working files, in a folder laid out like the worktree.
//!
//! A commit holds a file as Git has converted it, with one of two modes. A shelf holds its own bytes and permissions,
//! and gives them back without Git, so also when a failing filter is the reason for going back.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use sha1::{Digest, Sha1};
use sha2::Sha256;

use super::repo::{Repo, RepoPath, folders_above, native};
use crate::{Error, Result};

pub struct Shelf<'a> {
    repo: &'a Repo,
    pub folder: PathBuf,
}

/// What is at `path` beneath `top`, unless the way there leads through a link or a file.
pub fn look(top: &Path, path: &[u8]) -> Option<fs::Metadata> {
    let at = |path: &[u8]| top.join(native(path)).symlink_metadata().ok();
    folders_above(path).all(|above| at(above).is_some_and(|it| it.is_dir())).then(|| at(path))?
}

/// Whether there is a file or a link at `path`.
pub fn holds(top: &Path, path: &[u8]) -> bool {
    look(top, path).is_some_and(|it| !it.is_dir())
}

/// Every file and link beneath the folder `path`, which is empty or ends in a slash.
pub fn files_beneath(top: &Path, path: &[u8]) -> Result<Vec<RepoPath>> {
    let (mut found, mut folders) = (Vec::new(), vec![path.to_vec()]);
    while let Some(above) = folders.pop() {
        let folder = top.join(native(&above));
        for entry in fs::read_dir(&folder).map_err(Error::io(&folder))? {
            let entry = entry.map_err(Error::io(&folder))?;
            let path = [&above, entry.file_name().as_encoded_bytes()].concat();
            match entry.file_type().map_err(Error::io(&folder))?.is_dir() {
                true => folders.push([&path[..], b"/"].concat()),
                false => found.push(path),
            }
        }
    }
    Ok(found)
}

pub fn remove_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(folder)(error)),
        _ => Ok(()),
    }
}

/// Removes a file, and the folders that this leaves empty.
pub fn remove_file(top: &Path, path: &[u8]) -> Result<()> {
    let file = top.join(native(path));
    fs::remove_file(&file).map_err(Error::io(&file))?;
    let _ = folders_above(path).rev().try_for_each(|above| fs::remove_dir(top.join(native(above))));
    Ok(())
}

impl<'a> Shelf<'a> {
    pub fn at(repo: &'a Repo, folder: PathBuf) -> Self {
        Self { repo, folder }
    }

    pub fn paths(&self) -> Result<Vec<RepoPath>> {
        if self.folder.exists() { files_beneath(&self.folder, b"") } else { Ok(Vec::new()) }
    }

    /// Copies the working file here, if there is one.
    pub fn save(&self, path: &[u8]) -> Result<()> {
        if !holds(&self.repo.top, path) {
            return Ok(());
        }
        fs::create_dir_all(&self.folder).map_err(Error::io(&self.folder))?;
        copy(&self.repo.top, &self.folder, path)
    }

    /// Replaces the working file.
    pub fn restore(&self, path: &[u8]) -> Result<()> {
        copy(&self.folder, &self.repo.top, path)
    }

    /// Whether the working file is as it is here, or is in neither place.
    pub fn matches(&self, path: &[u8]) -> bool {
        let read = |top: &Path| {
            let metadata = look(top, path).filter(|it| !it.is_dir())?;
            Some((metadata.file_type(), metadata.permissions(), blob_id(&top.join(native(path)), false).ok()))
        };
        read(&self.folder) == read(&self.repo.top)
    }

    /// The id that Git would give the copy's bytes, unconverted, in a repository whose ids are like `sample`.
    pub fn blob_id(&self, path: &[u8], sample: &str) -> Option<String> {
        holds(&self.folder, path).then(|| blob_id(&self.folder.join(native(path)), sample.len() > 40).ok())?
    }

    /// Drops the copy if it has the very bytes of one of `blobs`, which can be had elsewhere.
    pub fn drop_if_among(&self, path: &[u8], blobs: &[&str]) -> Result<()> {
        if blobs.first().and_then(|sample| self.blob_id(path, sample)).is_some_and(|own| blobs.contains(&&*own)) {
            remove_file(&self.folder, path)?;
        }
        Ok(())
    }

    /// The folder, if it holds anything; an empty one is removed.
    pub fn into_kept(self) -> Option<PathBuf> {
        let _ = fs::remove_dir(&self.folder);
        self.folder.exists().then_some(self.folder)
    }
}

fn blob_id(file: &Path, is_sha256: bool) -> io::Result<String> {
    fn hash<Hasher: Digest>(length: u64, mut content: impl io::Read) -> io::Result<String> {
        let (mut hasher, mut buffer) = (Hasher::new_with_prefix(format!("blob {length}\0")), vec![0; 1 << 16]);
        while let count @ 1.. = content.read(&mut buffer)? {
            hasher.update(&buffer[..count]);
        }
        Ok(hex::encode(hasher.finalize()))
    }
    let (length, content): (u64, Box<dyn io::Read>) = match fs::read_link(file) {
        Ok(target) => {
            (target.as_os_str().len() as u64, Box::new(io::Cursor::new(target.into_os_string().into_encoded_bytes())))
        }
        Err(_) => (file.metadata()?.len(), Box::new(fs::File::open(file)?)),
    };
    if is_sha256 { hash::<Sha256>(length, content) } else { hash::<Sha1>(length, content) }
}

/// Never writes through a link. The folders on the way get their permissions too.
fn copy(from_top: &Path, to_top: &Path, path: &[u8]) -> Result<()> {
    for above in folders_above(path).map(native) {
        let folder = to_top.join(&above);
        copy_folder(&from_top.join(&above), &folder).map_err(Error::io(&folder))?;
    }
    let to = to_top.join(native(path));
    copy_file(&from_top.join(native(path)), &to).map_err(Error::io(&to))
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    if !to.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        fs::create_dir(to)?;
    }
    let permissions = from.metadata()?.permissions();
    if permissions.readonly() || permissions == to.metadata()?.permissions() {
        return Ok(());
    }
    fs::set_permissions(to, permissions)
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    match to.symlink_metadata() {
        Ok(there) if there.is_dir() => fs::remove_dir(to)?,
        Ok(_) => fs::remove_file(to)?,
        Err(_) => {}
    }
    match fs::read_link(from) {
        #[cfg(unix)]
        Ok(target) => std::os::unix::fs::symlink(target, to),
        #[cfg(windows)]
        Ok(target) if from.is_dir() => std::os::windows::fs::symlink_dir(target, to),
        #[cfg(windows)]
        Ok(target) => std::os::windows::fs::symlink_file(target, to),
        // Not `fs::copy`, which on some systems keeps the old time, by which Git and build tools tell a change.
        Err(_) => {
            let (mut source, mut target) = (fs::File::open(from)?, fs::File::create_new(to)?);
            target.set_permissions(source.metadata()?.permissions())?;
            io::copy(&mut source, &mut target).map(drop)
        }
    }
}
