//! What editors built on VS Code, such as Qoder and Trae, keep about their workspaces.

use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::library::ClientStore;
use crate::project::paths;
use crate::{Result, files};

pub const STATE_FILE: &str = "state.vscdb";

/// The folders, one a workspace, in an editor's data folder.
pub fn workspace_stores(data: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(data.join("User").join("workspaceStorage")).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The local folder that was opened as this workspace.
pub fn opened_folder(store: &Path) -> Option<String> {
    local_path(files::read_json::<Value>(&store.join("workspace.json")).ok()??["folder"].as_str()?)
}

/// An absolute path, or the one in a `file:` URI such as `file:///d%3A/work`.
pub fn local_path(written: &str) -> Option<String> {
    let Some(address) = written.strip_prefix("file://") else {
        return paths::is_absolute(written).then(|| written.to_owned());
    };
    let address = percent_decode_str(address).decode_utf8_lossy();
    Some(match address.strip_prefix('/') {
        Some(path) if paths::is_absolute(path) => path.to_owned(),
        Some(_) => address.into_owned(),
        None => format!(r"\\{address}"),
    })
}

/// One value of a `state.vscdb`.
pub fn state(file: &Path, key: &str) -> Result<Option<String>> {
    ClientStore::read(file, |store| store.editor_state(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folder_uris_of_every_system_become_paths() {
        assert_eq!(local_path("file:///d%3A/%E9%A1%B9%E7%9B%AE%20a").unwrap(), "d:/项目 a");
        assert_eq!(local_path("file:///home/a/app").unwrap(), "/home/a/app");
        assert!(paths::same(local_path("file://nas/share/app").unwrap(), r"\\nas\share\app"));
        assert_eq!(local_path("vscode-remote://ssh-remote%2Bbox/home/a/app"), None);
    }
}
