//! The ref on a Git remote that holds a team's packages, one file each. Files are only ever added to it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use crate::git::Git;
use crate::handoff::package::is_package_id;
use crate::text::{self, one_line};
use crate::{Error, Result, time};

pub const SHARED_REF: &str = "refs/srelay/packages";
/// Only names a commit while it is built, and is never written.
const SCRATCH_REF: &str = "refs/srelay/outgoing";

pub struct Remote<'a> {
    git: Git<'a>,
    pub name: String,
    /// Stands for the remote's address, which may hold a password. Trust ends if the name is pointed elsewhere.
    pub key: String,
}

pub struct Entry {
    pub blob: String,
    pub bytes: usize,
}

/// The ref's commit, unless nobody has pushed yet, and its files by package id.
#[derive(Default)]
pub struct State {
    pub tip: Option<String>,
    pub entries: BTreeMap<String, Entry>,
}

impl<'a> Remote<'a> {
    /// Only a remote that the repository already has: the one named, else `origin`, else the only one.
    pub fn find(checkout: &'a Path, named: Option<&str>) -> Result<Self> {
        let git = Git::at(checkout);
        let listed = git.text(&["remote"])?;
        let names: Vec<&str> = listed.lines().filter(|name| !name.starts_with('-')).collect();
        let wanted = named.unwrap_or(if let [only] = names[..] { only } else { "origin" });
        if !names.contains(&wanted) {
            let cure = match names.is_empty() {
                true => "add one with `git remote add`".into(),
                false => format!("use one of: {}", names.join(", ")),
            };
            return Err(Error::BadInput(format!("this repository has no Git remote `{wanted}`; {cure}")));
        }
        let key = format!("{:016x}", text::digest(&[&git.text(&["ls-remote", "--get-url", "--", wanted])?]));
        Ok(Self { git, name: wanted.into(), key })
    }

    /// `Name <address>`, as on the person's commits.
    pub fn identity(&self) -> String {
        let identity = self.git.text(&["var", "GIT_AUTHOR_IDENT"]).unwrap_or_default();
        let name = identity.rfind('>').map(|end| one_line(&identity[..=end]));
        name.unwrap_or_else(|| "unknown <>".into())
    }

    fn local_ref(&self) -> String {
        format!("refs/srelay/remotes/{}", self.key)
    }

    pub fn fetch(&self) -> Result<State> {
        let listed = self.git.text(&["ls-remote", "--", &self.name, SHARED_REF])?;
        if !listed.lines().any(|line| line.split_once('\t').is_some_and(|(_, name)| name == SHARED_REF)) {
            return Ok(State::default());
        }
        let refspec = format!("+{SHARED_REF}:{}", self.local_ref());
        let options =
            ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];
        self.git.text(&[&["fetch"], &options[..], &["--", &self.name, &refspec]].concat())?;
        let tip = self.git.text(&["rev-parse", "--verify", &format!("{}^{{commit}}", self.local_ref())])?;
        let tree = self.git.text(&["ls-tree", "-r", "-l", "-z", "--full-tree", &tip])?;
        Ok(State { entries: tree.split('\0').filter_map(entry).collect(), tip: Some(tip) })
    }

    /// The contents of these files, in order.
    pub fn read(&self, entries: &[&Entry]) -> Result<Vec<Vec<u8>>> {
        let blobs: String = entries.iter().map(|entry| format!("{}\n", entry.blob)).collect();
        let output = self.git.run(&["cat-file", "--batch"], blobs.as_bytes())?;
        let mut rest = &output[..];
        let mut next = |entry: &Entry| {
            let start = memchr::memchr(b'\n', rest)? + 1;
            let content = rest.get(start..start + entry.bytes)?.to_vec();
            rest = rest.get(start + entry.bytes + 1..)?;
            Some(content)
        };
        let cut_short = || Error::Git { command: "cat-file".into(), reason: "a fetched object is missing".into() };
        entries.iter().map(|entry| next(entry).ok_or_else(cut_short)).collect()
    }

    /// Pushes one commit that adds `files` to `tip`. The remote refuses it if the ref has moved on.
    pub fn add(&self, tip: Option<&str>, files: &[(String, String)], author: &str) -> Result<()> {
        let message = format!("Add {} handoff package(s)\n", files.len());
        let mut script = Vec::new();
        let mut write = || -> std::io::Result<()> {
            writeln!(script, "commit {SCRATCH_REF}\nmark :1\ncommitter {author} {} +0000", time::now_ms() / 1000)?;
            write!(script, "data {}\n{message}", message.len())?;
            tip.iter().try_for_each(|tip| writeln!(script, "from {tip}"))?;
            for (id, content) in files {
                writeln!(
                    script,
                    "M 100644 inline packages/{}/{id}.json\ndata {}\n{content}",
                    &id[4..6],
                    content.len()
                )?;
            }
            writeln!(script, "\nget-mark :1\nreset {SCRATCH_REF}\n")
        };
        write().map_err(|error| Error::Internal(error.to_string()))?;
        let commit = self.git.run(&["fast-import", "--quiet"], &script)?;
        let refspec = format!("{}:{SHARED_REF}", text::decode(&commit).trim());
        let options = ["--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
        self.git.text(&[&["push"], &options[..], &["--", &self.name, &refspec]].concat()).map(drop)
    }
}

/// A line of `ls-tree -l`, if it is a package's file.
fn entry(line: &str) -> Option<(String, Entry)> {
    let (about, path) = line.split_once('\t')?;
    let id = path.rsplit('/').next()?.strip_suffix(".json").filter(|id| is_package_id(id))?;
    let [_, "blob", blob, bytes] = about.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    Some((id.into(), Entry { blob: blob.into(), bytes: bytes.parse().ok()? }))
}
