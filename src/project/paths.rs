//! Comparing paths the way their file system does.

use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// Whether this system's usual file systems take two letter cases for one name.
pub const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// The absolute path with symlinks resolved, as far as it exists.
pub fn canonical(path: &Path) -> PathBuf {
    if let Some(real) = real_path(path) {
        return real;
    }
    let mut absolute = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if component == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(component);
        }
    }
    let resolve = |above: &Path| Some(real_path(above)?.join(absolute.strip_prefix(above).ok()?));
    absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone()).components().collect()
}

/// dunce drops the verbatim prefix of a drive but not of a share, where no host, shell or Git would spell it.
fn real_path(path: &Path) -> Option<PathBuf> {
    let real = dunce::canonicalize(path).ok()?;
    let share = real.to_str().and_then(|real| real.strip_prefix(r"\\?\UNC\"));
    Some(share.map(|share| format!(r"\\{share}").into()).unwrap_or(real))
}

/// Whether a path is spelled as on Windows. Judged by its text, since transcripts travel between systems.
fn is_windows(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic()) || path.starts_with(r"\\")
}

pub fn is_absolute(path: &str) -> bool {
    is_windows(path) || path.starts_with('/')
}

/// A path with forward slashes and no verbatim prefix or trailing slash.
pub fn slashed(path: &str) -> String {
    let plain = match path.strip_prefix(r"\\?\") {
        Some(rest) => rest.strip_prefix(r"UNC\").map_or_else(|| rest.to_owned(), |share| format!(r"\\{share}")),
        None => path.to_owned(),
    };
    let plain = if is_windows(&plain) || cfg!(windows) { plain.replace('\\', "/") } else { plain };
    plain.trim_end_matches('/').to_owned()
}

/// Equal for two spellings of one path.
pub fn key(path: impl AsRef<Path>) -> String {
    let path = path.as_ref().to_string_lossy();
    if is_windows(&path) || IGNORES_CASE { slashed(&path).to_lowercase().nfc().collect() } else { slashed(&path) }
}

pub fn same(a: impl AsRef<Path>, b: impl AsRef<Path>) -> bool {
    key(a) == key(b)
}

/// Whether `path` is `folder` or lies beneath it.
pub fn is_within(path: impl AsRef<Path>, folder: impl AsRef<Path>) -> bool {
    key(path).strip_prefix(&key(folder)).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `path` as seen from `folder`, with forward slashes, if it lies within.
pub fn relative(path: &str, folder: &Path) -> Option<String> {
    let depth = is_within(path, folder).then(|| key(folder).split('/').count())?;
    Some(slashed(path).splitn(depth + 1, '/').nth(depth).unwrap_or(".").to_owned())
}

/// `path` made absolute against `base`, with forward slashes and no `.` or `..`. The disk is not consulted.
pub fn joined(base: &str, path: &str) -> String {
    let whole = slashed(&if is_absolute(path) { path.to_owned() } else { format!("{base}/{path}") });
    let mut kept: Vec<&str> = Vec::new();
    for (position, segment) in whole.split('/').enumerate() {
        match segment {
            ".." if kept.len() > 1 => drop(kept.pop()),
            "." | ".." => {}
            "" if position > 1 => {}
            _ => kept.push(segment),
        }
    }
    kept.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_spellings_of_one_path_are_the_same() {
        assert!(same(r"E:\Music Player\项目", "e:/music player/项目/"));
        assert!(same(r"\\?\C:\work", r"c:\WORK"));
        assert!(same(r"\\?\UNC\nas\share\x", r"\\NAS\share\x"));
        assert!(!same(r"C:\work", r"D:\work"));
    }

    #[test]
    fn a_shared_prefix_is_not_containment() {
        assert!(is_within("/w/app/src", "/w/app"));
        assert!(!is_within("/w/app2", "/w/app"));
    }

    #[test]
    fn relative_paths_keep_their_own_spelling() {
        assert_eq!(relative(r"c:\Work\Src\A.rs", Path::new(r"C:\work")).unwrap(), "Src/A.rs");
        assert_eq!(relative(&joined("/w/app/src", "../docs/./a.md"), Path::new("/w/app")).unwrap(), "docs/a.md");
        assert_eq!(relative("/w/other/a.md", Path::new("/w/app")), None);
    }
}
