//! The one rule for folders that never get a library unasked.

use std::path::Path;

use super::{Places, paths};

const AGENT_FOLDERS: &[&str] = &[
    ".claude",
    ".codex",
    ".dsh",
    ".kiro",
    ".qoder",
    ".qoder-cn",
    ".qoderwork",
    ".sessionrelay",
    ".sessionrelay-registry",
    ".trae",
    ".zcode",
];

/// Why `root`, a canonical path, is not a project; `None` if it may be one.
pub fn exclusion(places: &Places, root: &Path) -> Option<&'static str> {
    let is_within = |folder: &Path| !folder.as_os_str().is_empty() && paths::is_within(root, paths::canonical(folder));
    let mut agent_folders = (AGENT_FOLDERS.iter().map(|name| places.home.join(name))).chain([
        places.claude_home(),
        places.codex_home(),
        places.dsh_home(),
        places.registry(),
    ]);
    let mut npm_folders = [places.variable("APPDATA").map(|data| data.join("npm"))].into_iter().flatten();

    if root.parent().is_none() {
        Some("the root of a drive")
    } else if paths::is_within(paths::canonical(&places.home), root) {
        Some("the home folder or above it")
    } else if is_within(&places.temp) {
        Some("in the temp folder")
    } else if agent_folders.any(|folder| is_within(&folder)) {
        Some("an agent's own folder")
    } else if npm_folders.any(|folder| is_within(&folder)) || root.ancestors().any(is_installation) {
        Some("an installed program or package")
    } else {
        None
    }
}

/// Any `node_modules`, which covers npm's global root and a DSH from npm, or a desktop build such as DSH's.
fn is_installation(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("node_modules"))
        || ["resources", "Contents/Resources"].iter().any(|inside| folder.join(inside).join("app.asar").exists())
}
