//! Reads a growing file of JSON lines, plain or in zstd frames, from a saved position and in bounded memory.
//! A [`Dialect`] gives the lines their meaning.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::collector::Collector;
use super::{Context, Conversation, Emit, Transcript};
use crate::{Error, Result, text};

/// A longer line is counted as bad and skipped.
pub const LONGEST_LINE: usize = 32 << 20;
const CHUNK_BYTES: usize = 2 << 20;
/// Input after which a chunk ends even if it is nearly empty, so that a deadline or a kill loses little.
const CHUNK_INPUT: u64 = 32 << 20;
/// How much of the start and the end of what was read is hashed, to notice a rewrite.
const SAMPLE_BYTES: u64 = 1024;
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// A client's records. Its fields are what it must remember between lines, and are saved with the position.
pub trait Dialect: Clone + Default + Serialize + DeserializeOwned {
    fn read_line(&mut self, line: &str, out: &mut Collector) -> serde_json::Result<()>;

    /// While the conversation is in another project: whether this line could bring it here. Others are not parsed.
    fn may_return(line: &str, out: &mut Collector) -> bool;

    fn conversation(&self, path: &Path, context: &Context) -> Conversation;

    fn sessionrelay_cursor(&self, offset: u64, lines: i64) -> Option<Value> {
        Some(json!({ "offset": offset, "lines": lines }))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Position<D> {
    /// The byte after the last whole line or frame.
    offset: u64,
    lines: i64,
    /// The file's size once it was read to its end, and a digest of samples from before `offset`.
    size: Option<i64>,
    sample: u64,
    cwd: Option<String>,
    dialect: D,
}

struct Reader<'a, D> {
    context: &'a Context<'a>,
    transcript: &'a Transcript,
    /// A second handle, for taking samples.
    file: File,
    now: Position<D>,
    /// Where a later reading must start, if that is before `now`: a line or frame is unfinished.
    resume: Option<Position<D>>,
    emitted_at: u64,
    line: Vec<u8>,
    out: Collector<'a>,
    emit: Emit<'a>,
    stopped: bool,
}

pub fn read<D: Dialect>(context: &Context, transcript: &Transcript, position: Value, emit: Emit) -> Result<()> {
    read_in::<D>("", context, transcript, position, emit)
}

/// For records that need not name their working directory, since `cwd` is known from elsewhere.
pub fn read_in<D: Dialect>(
    cwd: &str,
    context: &Context,
    transcript: &Transcript,
    position: Value,
    emit: Emit,
) -> Result<()> {
    let path = Path::new(&transcript.locator);
    let read = || {
        let (mut input, file) = (File::open(path)?, File::open(path)?);
        let mut now: Position<D> = serde_json::from_value(position).unwrap_or_default();
        // A file that changed without growing was edited, perhaps between the samples.
        if now.size == Some(transcript.stamp.size) || sample(&file, now.offset).ok() != Some(now.sample) {
            now = Position::default();
        }
        input.seek(SeekFrom::Start(now.offset))?;
        let mut input = BufReader::with_capacity(128 << 10, input);
        let mut out = Collector::new(context.territory);
        out.enter(now.cwd.as_deref().unwrap_or(cwd), false);
        let (emitted_at, line) = (now.offset, Vec::new());
        let mut reader =
            Reader { context, transcript, file, now, resume: None, emitted_at, line, out, emit, stopped: false };
        if path.extension().is_some_and(|extension| extension == "zstd" || extension == "zst") {
            reader.read_frames(&mut input)?;
        } else {
            reader.read_plain(&mut input)?;
        }
        reader.flush(false)
    };
    read().map_err(Error::io(path))
}

fn sample(mut file: &File, offset: u64) -> io::Result<u64> {
    let length = offset.min(SAMPLE_BYTES);
    let mut bytes = vec![0; 2 * length as usize];
    for (start, part) in [0, offset - length].into_iter().zip(bytes.chunks_mut(length.max(1) as usize)) {
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(part)?;
    }
    Ok(xxhash_rust::xxh3::xxh3_64(&bytes))
}

impl<D: Dialect> Reader<'_, D> {
    fn read_plain(&mut self, input: &mut impl BufRead) -> io::Result<()> {
        while !self.stopped {
            let (length, is_whole) = self.next_line(input)?;
            if !is_whole {
                // It may be half written, so it is read again next time; but a file may also just end like this.
                self.resume = Some(self.position());
                self.interpret();
                break;
            }
            self.interpret_or_count();
            self.now.offset += length;
            self.flush_if_full()?;
        }
        Ok(())
    }

    fn read_frames(&mut self, input: &mut BufReader<File>) -> io::Result<()> {
        let mut decompressor = zstd::zstd_safe::DCtx::create();
        while !self.stopped && !input.fill_buf()?.is_empty() {
            self.resume = Some(self.position());
            let frame = zstd::Decoder::with_context(&mut *input, &mut decompressor).single_frame();
            match self.read_frame(BufReader::new(frame)) {
                Ok(()) if self.stopped => break,
                Ok(()) => self.now.offset = input.stream_position()?,
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
                Err(_) => {
                    self.out.chunk.bad_lines += u32::from(!self.out.is_foreign());
                    decompressor = zstd::zstd_safe::DCtx::create();
                    self.now.offset = next_frame(input, self.now.offset + 1)?;
                }
            }
            self.resume = None;
            self.flush_if_full()?;
        }
        Ok(())
    }

    fn read_frame(&mut self, mut frame: impl BufRead) -> io::Result<()> {
        while !self.stopped && self.next_line(&mut frame)?.0 > 0 {
            self.interpret_or_count();
            self.flush_if_full()?;
        }
        Ok(())
    }

    /// Reads into `self.line`. Returns the bytes consumed, and whether they ended in a newline.
    fn next_line(&mut self, input: &mut impl BufRead) -> io::Result<(u64, bool)> {
        let mut consumed = 0;
        loop {
            self.line.clear();
            let length = input.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut self.line)?;
            consumed += length as u64;
            let is_whole = self.line.ends_with(b"\n");
            if is_whole || length <= LONGEST_LINE {
                if consumed > length as u64 {
                    // Stands for the overlong line, as one that is no JSON.
                    self.line = b"?".to_vec();
                }
                return Ok((consumed, is_whole));
            }
        }
    }

    fn interpret_or_count(&mut self) {
        if !self.interpret() && !self.out.is_foreign() {
            self.out.chunk.bad_lines += 1;
        }
    }

    fn interpret(&mut self) -> bool {
        self.now.lines += 1;
        (self.out.seq, self.out.at) = (self.now.lines, None);
        let line = text::decode(&self.line);
        let line = line.trim();
        let is_skipped = line.is_empty() || self.out.is_foreign() && !D::may_return(line, &mut self.out);
        is_skipped || self.now.dialect.read_line(line, &mut self.out).is_ok()
    }

    fn position(&self) -> Position<D> {
        Position { cwd: self.out.cwd().map(str::to_owned), ..self.now.clone() }
    }

    fn flush_if_full(&mut self) -> io::Result<()> {
        let is_full = self.out.bytes >= CHUNK_BYTES || self.now.offset - self.emitted_at >= CHUNK_INPUT;
        if is_full { self.flush(true) } else { Ok(()) }
    }

    fn flush(&mut self, is_partial: bool) -> io::Result<()> {
        if self.stopped {
            return Ok(());
        }
        let mut position = self.resume.clone().unwrap_or_else(|| self.position());
        position.sample = sample(&self.file, position.offset)?;
        position.size = (!is_partial).then_some(self.transcript.stamp.size);
        let mut chunk = self.out.take();
        chunk.is_partial = is_partial;
        if self.out.is_ours() || !chunk.entries.is_empty() || !chunk.touches.is_empty() {
            chunk.conversation = self.now.dialect.conversation(Path::new(&self.transcript.locator), self.context);
            chunk.sessionrelay_cursor = position.dialect.sessionrelay_cursor(position.offset, position.lines);
        }
        chunk.position = serde_json::to_value(position)?;
        self.emitted_at = self.now.offset;
        self.stopped = !(self.emit)(chunk);
        Ok(())
    }
}

/// Moves past a damaged frame, to the next thing that looks like one or to the end.
fn next_frame(input: &mut BufReader<File>, from: u64) -> io::Result<u64> {
    input.seek(SeekFrom::Start(from))?;
    let mut window = [0; 4];
    for byte in input.by_ref().bytes() {
        window = [window[1], window[2], window[3], byte?];
        if window == ZSTD_MAGIC {
            break;
        }
    }
    input.seek(SeekFrom::Current(if window == ZSTD_MAGIC { -4 } else { 0 }))
}
