//! Just enough of Git's index to list the dotfiles of one folder. Every opening of a library asks this, so it reads
//! only up to those entries, which sort early, and neither starts Git nor loads the whole index.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use crate::files;

/// Times, device, inode, mode, owner, group and size: ten 32-bit numbers.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u8 = 0x40;
const LONGEST_PATH: u64 = 1 << 16;

pub struct Entry {
    /// Below the folder that was asked for.
    pub path: String,
    pub is_link: bool,
    /// The id of its content, in hex.
    pub blob: String,
}

/// The tracked paths that begin with a dot directly in `folder`, which is empty or ends in a slash.
pub fn dotted_entries(git_folder: &Path, folder: &str) -> io::Result<Vec<Entry>> {
    let common = files::read_text(&git_folder.join("commondir")).ok().flatten().unwrap_or_default();
    let config = files::read_text(&git_folder.join(common.trim()).join("config")).ok().flatten().unwrap_or_default();
    let is_sha256 =
        config.lines().any(|line| line.trim().to_ascii_lowercase().replace(' ', "") == "objectformat=sha256");
    let mut found = Vec::new();
    // A split index keeps most entries in a shared file.
    for file in fs::read_dir(git_folder)?.flatten() {
        if file.file_name().to_str().is_some_and(|name| name == "index" || name.starts_with("sharedindex.")) {
            match File::open(file.path()) {
                Ok(index) => scan(BufReader::new(index), if is_sha256 { 32 } else { 20 }, folder, &mut found)?,
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
    }
    Ok(found)
}

fn scan(mut index: impl BufRead, id_bytes: usize, folder: &str, found: &mut Vec<Entry>) -> io::Result<()> {
    let number = |bytes: &[u8]| bytes[..4].iter().fold(0, |sum, &byte| sum << 8 | u32::from(byte));
    let mut header = [0; 12];
    index.read_exact(&mut header)?;
    let (version, count) = (number(&header[4..]), number(&header[8..]));
    if !header.starts_with(b"DIRC") || !(2..=4).contains(&version) {
        return Err(ErrorKind::InvalidData.into());
    }
    // The slash is the character after the dot.
    let (first, end) = (format!("{folder}."), format!("{folder}/"));
    let (mut fixed, mut path) = (vec![0; STAT_BYTES + id_bytes + 2], Vec::new());
    for _ in 0..count {
        index.read_exact(&mut fixed)?;
        let more_flags = if fixed[STAT_BYTES + id_bytes] & HAS_MORE_FLAGS == 0 { 0 } else { 2 };
        index.read_exact(&mut [0; 2][..more_flags])?;
        // Version 4 writes how much of the last path to drop, and then the rest.
        let dropped = if version == 4 { offset_number(&mut index)? } else { path.len() };
        path.truncate(path.len().saturating_sub(dropped));
        index.by_ref().take(LONGEST_PATH).read_until(0, &mut path)?;
        if version < 4 {
            let length = fixed.len() + more_flags + path.len();
            index.read_exact(&mut [0; 8][..length.next_multiple_of(8) - length])?;
        }
        if path.pop() != Some(0) {
            return Err(ErrorKind::InvalidData.into());
        } else if *path >= *end.as_bytes() {
            break;
        } else if path.starts_with(first.as_bytes()) {
            found.push(Entry {
                path: String::from_utf8_lossy(&path[folder.len()..]).into_owned(),
                is_link: number(&fixed[24..]) >> 12 == 0o12,
                blob: hex::encode(&fixed[STAT_BYTES..][..id_bytes]),
            });
        }
    }
    Ok(())
}

/// Git's own variable-length number.
fn offset_number(index: &mut impl BufRead) -> io::Result<usize> {
    let mut value = 0;
    for byte in index.bytes().take(4) {
        let byte = usize::from(byte?);
        value = value << 7 | byte & 0x7F;
        if byte < 0x80 {
            return Ok(value);
        }
        value += 1;
    }
    Err(ErrorKind::InvalidData.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_bytes_give_dotted_paths_or_an_error(version in 2..5_u8, rest in prop::collection::vec(prop_oneof![Just(0), Just(b'.'), any::<u8>()], 0..400)) {
            let (index, mut found) = ([b"DIRC\0\0\0", &[version][..], &[0xFF; 4], &rest].concat(), Vec::new());
            let _ = super::scan(&index[..], 20, "", &mut found);
            prop_assert!(found.iter().all(|entry| entry.path.starts_with('.')));
        }
    }
}
