//! Running `srelay-embed`, whose `main.rs` describes what is said to it. It is kept for a while after use, and ends
//! by itself when we do.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Model;
use crate::project::Places;
use crate::text::{decode, one_line};
use crate::{Error, Result, process};

const NAME: &str = if cfg!(windows) { "srelay-embed.exe" } else { "srelay-embed" };
const GREETING: &str = "srelay-embed/1";
const INSTALL: &str = "`npx @srelay/embed` (from source: `cargo install --path engine`)";
const IDLE: Duration = Duration::from_secs(60);
/// Many times what a slow machine needs.
const PATIENCE: Duration = Duration::from_secs(20);
const PATIENCE_PER_TEXT: Duration = Duration::from_secs(3);

static KEPT: Mutex<Kept> = Mutex::new(Kept { idle: None, has_reaper: false });

struct Kept {
    idle: Option<(Instant, Engine)>,
    has_reaper: bool,
}

pub struct Engine {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The model's file, and when it was written.
    loaded: (PathBuf, i64),
    pub dimensions: usize,
    /// Only vectors with the same one can be compared.
    pub model_id: String,
}

/// Where the engine may be: beside this executable, and where every host on the machine finds it.
fn usual_places(places: &Places) -> [PathBuf; 2] {
    let own = std::env::current_exe().unwrap_or_default();
    [own.with_file_name(NAME), places.registry().join("bin").join(NAME)]
}

/// Never in a project's folder, so a relative entry of `PATH` is passed over.
pub fn program(places: &Places) -> Result<PathBuf> {
    if let Some(named) = places.variable("SRELAY_EMBED") {
        let named = std::path::absolute(&named).map_err(Error::io(&named))?;
        return named.metadata().map_err(|error| not_started(&named, &error)).map(|_| named);
    }
    let path = places.variable("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&path).map(|folder| folder.join(NAME));
    (usual_places(places).into_iter().chain(on_path).find(|file| file.is_absolute() && file.is_file()))
        .ok_or_else(|| Error::Semantic(format!("the engine, srelay-embed, is not installed; get it with {INSTALL}")))
}

/// Fails if there is no engine. One that was built beside this executable is copied to where the addon finds it too.
#[cfg(feature = "cli")]
pub fn share(places: &Places) -> Result<()> {
    let [beside, shared] = usual_places(places);
    if program(places)? != beside || std::fs::read(&beside).ok() == std::fs::read(&shared).ok() {
        return Ok(());
    }
    let copy = || {
        let folder = shared.parent().unwrap_or(&shared);
        std::fs::create_dir_all(folder)?;
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        std::fs::copy(&beside, &draft)?;
        crate::files::put_in_place(draft, &shared)
    };
    copy().map_err(Error::io(&shared))
}

fn start(places: &Places, arguments: impl FnOnce(&mut Command) -> &mut Command) -> Result<Child> {
    let program = program(places)?;
    let mut command = process::command(&program);
    arguments(&mut command).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().map_err(|error| not_started(&program, &error))
}

fn not_started(program: &Path, error: &io::Error) -> Error {
    Error::Semantic(format!("the engine, {}, does not start ({error}); get it with {INSTALL}", program.display()))
}

/// Has the engine turn the model in `source` into `file`.
#[cfg(feature = "cli")]
pub fn prepare(places: &Places, source: &Path, file: &Path) -> Result<()> {
    let child = start(places, |command| command.arg("prepare").args([source, file]))?;
    let ended = child.wait_with_output().map_err(Error::io(file))?;
    let reason = one_line(&decode(&ended.stderr));
    ended.status.success().then_some(()).ok_or_else(|| Error::Semantic(format!("the model cannot be used: {reason}")))
}

fn kept() -> MutexGuard<'static, Kept> {
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn stop_idle_engine() {
    kept().idle = None;
}

fn reap() {
    loop {
        std::thread::sleep(IDLE / 4);
        let mut kept = kept();
        kept.idle.take_if(|(since, _)| since.elapsed() >= IDLE);
        if kept.idle.is_none() {
            kept.has_reaper = false;
            return;
        }
    }
}

impl Engine {
    /// Lends `work` the idle engine if it has this model, or else a new one.
    pub fn with<T>(places: &Places, model: &Model, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let loaded = model.on_disk()?;
        let idle = kept().idle.take_if(|(_, engine)| engine.loaded == loaded && engine.is_running());
        let mut engine = idle.map_or_else(|| Self::load(places, &model.folder, loaded), |(_, engine)| Ok(engine))?;
        let result = work(&mut engine);
        let mut kept = kept();
        kept.has_reaper = kept.has_reaper || std::thread::Builder::new().spawn(reap).is_ok();
        kept.idle = Some((Instant::now(), engine));
        result
    }

    fn load(places: &Places, folder: &Path, loaded: (PathBuf, i64)) -> Result<Self> {
        // On Windows, a process's working folder cannot be moved or deleted.
        let mut child = start(places, |command| command.arg("serve").arg(&loaded.0).current_dir(folder))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let output = BufReader::new(output);
        let mut engine = Self { child, input, output, loaded, dimensions: 0, model_id: String::new() };
        let mut greeting = String::new();
        engine.talk(0, |_, output| output.read_line(&mut greeting).map(drop))?;
        match greeting.split_whitespace().collect::<Vec<_>>()[..] {
            [GREETING, dimensions, id] if let Ok(dimensions @ 1..=8192) = dimensions.parse() => {
                (engine.dimensions, engine.model_id) = (dimensions, id.to_owned());
                Ok(engine)
            }
            [] => Err(engine.failure(&io::ErrorKind::UnexpectedEof.into())),
            _ => Err(Error::Semantic(format!("the engine is of another release; get this one's with {INSTALL}"))),
        }
    }

    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// A vector of length 1 for each text.
    pub fn embed(&mut self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut bytes = vec![0; texts.len() * self.dimensions * size_of::<f32>()];
        let request = format!("{}\n", serde_json::Value::from(texts));
        self.talk(texts.len(), |input, output| {
            input.write_all(request.as_bytes()).and_then(|()| output.read_exact(&mut bytes))
        })?;
        let vector = |values: &[[u8; 4]]| values.iter().copied().map(f32::from_le_bytes).collect();
        Ok(bytes.as_chunks().0.chunks(self.dimensions).map(vector).collect())
    }

    /// Runs one exchange about so many texts. An engine that hangs is killed, which ends the wait for it.
    fn talk(
        &mut self,
        texts: usize,
        exchange: impl FnOnce(&mut ChildStdin, &mut BufReader<ChildStdout>) -> io::Result<()>,
    ) -> Result<()> {
        let (patience, (done, waiting)) = (PATIENCE + PATIENCE_PER_TEXT * texts as u32, mpsc::channel::<()>());
        let Self { child, input, output, .. } = self;
        let outcome = std::thread::scope(|scope| {
            let is_late = move || waiting.recv_timeout(patience) == Err(RecvTimeoutError::Timeout);
            let watch = scope.spawn(move || is_late() && child.kill().is_ok());
            let outcome = exchange(input, output);
            drop(done);
            match watch.join() {
                Ok(true) => Err(io::Error::other(format!("no answer in {} s", patience.as_secs()))),
                _ => outcome,
            }
        });
        outcome.map_err(|error| self.failure(&error))
    }

    /// Ends the engine, and tells its last words.
    fn failure(&mut self, error: &io::Error) -> Error {
        self.stop();
        let mut said = Vec::new();
        self.child.stderr.take().map(|mut stream| stream.read_to_end(&mut said));
        let reason = if said.is_empty() { error.to_string() } else { one_line(&decode(&said)) };
        Error::Semantic(format!("the engine stopped ({reason}); run `srelay semantic enable`"))
    }

    fn stop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.stop();
    }
}
