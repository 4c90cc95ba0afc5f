//! Files that Git has ignored at some time in a session, such as a `.env`.
//!
//! Ignore rules are among the files under review, so they come and go. These files stay the person's own all the same:
//! no snapshot takes one unless the person stages it, and none is ever deleted.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::repo::{RepoPath, folders_above, nul_separated, records};
use super::store::Store;
use crate::{Error, Result, files};

#[derive(Default)]
pub struct LocalFiles {
    file: PathBuf,
    /// A folder ends in a slash, and stands for all that is in it.
    paths: BTreeSet<RepoPath>,
    /// Whether `paths` has more than the file.
    has_grown: bool,
}

impl LocalFiles {
    pub fn of(store: &Store, session: &str) -> Result<Self> {
        let file = store.session_folder(session).join("local-files");
        let listed = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::io(&file))?,
        };
        Ok(Self { paths: records(&listed).map(<[u8]>::to_vec).collect(), file, has_grown: false })
    }

    pub fn extend(&mut self, paths: Vec<RepoPath>) {
        paths.into_iter().for_each(|path| self.has_grown |= self.paths.insert(path));
    }

    pub fn contains(&self, path: &[u8]) -> bool {
        let as_folder = [path, b"/"].concat();
        self.paths.contains(path)
            || folders_above(&as_folder).any(|above| self.paths.contains(&as_folder[..=above.len()]))
    }

    /// Adds `ignored`, and drops what is gone, so that a new file of the same name is reviewed like any other.
    pub fn remember(&self, store: &Store, ignored: &[RepoPath]) -> Result<()> {
        let mut paths: BTreeSet<RepoPath> = ignored.iter().cloned().collect();
        let earlier = self.paths.difference(&paths).filter(|path| store.repo.file(path).symlink_metadata().is_ok());
        paths.extend(earlier.cloned().collect::<Vec<_>>());
        if paths == self.paths && !self.has_grown {
            Ok(())
        } else {
            files::write_atomic(&self.file, &nul_separated(&paths))
        }
    }
}
