//! Fetching one of a model's files from Hugging Face, going on from wherever an earlier attempt stopped.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use crate::capture::Progress;
use crate::project::Places;
use crate::{Error, Result, files, net};

const HUB: &str = "https://huggingface.co";
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
/// A transfer that has stalled ends so; one that was only slow goes on with the next request.
const BODY_TIMEOUT: Duration = Duration::from_secs(120);

/// An id goes into a URL, so it must be a plain `owner/name`.
pub fn checked_id(id: &str) -> Result<&str> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let is_id = id.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name));
    let neither = || Error::BadInput(format!("`{id}` is neither a folder nor a model's id, such as `owner/name`"));
    is_id.then_some(id).ok_or_else(neither)
}

/// `file` appears only when it is whole.
pub fn fetch(places: &Places, model: &str, name: &str, file: &Path, progress: &mut dyn FnMut(Progress)) -> Result<()> {
    let hub = places.variable("HF_ENDPOINT").map_or(HUB.into(), |hub| hub.to_string_lossy().into_owned());
    let url = format!("{}/{model}/resolve/main/{name}", hub.trim().trim_end_matches('/'));
    let part = file.with_added_extension("part");
    while !file.exists() {
        let before = size(&part);
        match attempt(&url, &part, progress) {
            Ok(()) => files::rename(&part, file).map_err(Error::io(file))?,
            Err(Error::Semantic(_)) if size(&part) > before => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn size(file: &Path) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}

fn attempt(url: &str, part: &Path, progress: &mut dyn FnMut(Progress)) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        let cure = "try again, which resumes; or name a mirror in HF_ENDPOINT, or a model's folder with --model";
        Error::Semantic(format!("{url} could not be downloaded ({cause}); {cure}"))
    };
    let tag_file = part.with_added_extension("etag");
    let request = net::client().get(url).config().timeout_recv_response(Some(ANSWER_TIMEOUT));
    let mut request = request.timeout_recv_body(Some(BODY_TIMEOUT)).build();
    // Asking for the last byte again keeps the range valid for a part that is already whole.
    let resume_at = size(part).saturating_sub(1);
    if let Some(tag) = files::read_text(&tag_file)?.filter(|tag| resume_at > 0 && !tag.is_empty()) {
        request = request.header("Range", format!("bytes={resume_at}-")).header("If-Range", tag);
    }
    let response = request.call().map_err(|error| failed(&error))?;
    let mut done = match response.status().as_u16() {
        200 => 0,
        206 => resume_at,
        status @ (401 | 403 | 404) => {
            let cure = "check the model's id and HF_ENDPOINT, or name a model's folder with --model";
            return Err(Error::NotFound(format!("{url} does not exist or is not public (HTTP {status}); {cure}")));
        }
        _ => return Err(failed(&format_args!("HTTP {}", response.status()))),
    };
    let total = done + response.body().content_length().unwrap_or_default();
    let tag = response.headers().get("ETag").map_or(&[][..], |tag| tag.as_bytes());
    let open = || {
        fs::create_dir_all(part.parent().unwrap_or(part))?;
        File::options().create(true).write(true).truncate(false).open(part)?.set_len(done)?;
        fs::write(&tag_file, tag)?;
        File::options().append(true).open(part)
    };
    let mut output = open().map_err(Error::io(part))?;
    let (mut body, mut buffer) = (response.into_body().into_reader(), vec![0; 1 << 16]);
    while let count @ 1.. = body.read(&mut buffer).map_err(|error| failed(&error))? {
        output.write_all(&buffer[..count]).map_err(Error::io(part))?;
        done += count as u64;
        progress(Progress { done, total: total.max(done) });
    }
    Ok(())
}
