//! Embedding what is new, most recent conversation first. Each small batch is saved by itself, so a kill loses
//! seconds, and the library is not locked while the model runs.

use std::collections::VecDeque;
use std::fs::TryLockError;
use std::path::Path;
use std::time::{Duration, Instant};

use super::engine::Engine;
use super::passages::{self, Passage};
use super::{is_on, model_of, vector};
use crate::capture::Progress;
use crate::library::{self, Indexed, Library, StoredPassage};
use crate::project::{Places, memory_folder, require_library};
use crate::{Result, digest, files};

/// Passages in a batch, with no deadline and with one.
const BATCH: usize = 64;
const HURRIED_BATCH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Until all is embedded, after whoever is at it already.
    Thorough,
    /// Until all is embedded, unless another is at it.
    Alone,
    /// For about this long, unless another is at it.
    Within(Duration),
}

/// A session's passages from number `first` on, which are still to be embedded.
struct Work {
    session: Indexed,
    first: usize,
    passages: VecDeque<Passage>,
}

impl Work {
    /// What is stored stays for as long as its text is the same, so a new title or turn embeds nothing twice.
    fn plan(library: &Library, session: Indexed) -> Result<Self> {
        let mut passages = Vec::new();
        library.scan_messages(&session.session_id, 0, |message| {
            let is_indexed = message.seq <= session.last_seq;
            if is_indexed {
                passages::add(&mut passages, &message);
            }
            is_indexed
        })?;
        let stored = library.passage_digests(&session.session_id)?;
        let first = passages.iter().zip(stored).take_while(|(passage, digest)| passage.digest() == *digest).count();
        Ok(Self { session, first, passages: passages.split_off(first).into() })
    }

    /// Stores its next passages, taking their vectors from `vectors`, unless it was forgotten or changed meanwhile.
    fn save(&mut self, library: &Library, vectors: &mut VecDeque<Vec<f32>>, dimensions: usize) -> Result<()> {
        let count = self.passages.len().min(vectors.len());
        let embedded: Vec<(Passage, Vec<f32>)> = self.passages.drain(..count).zip(vectors.drain(..count)).collect();
        if !library.is_unchanged(&self.session)? {
            self.passages.clear();
            return Ok(());
        }
        let mut signs = library.signs(&self.session.session_id)?;
        signs.resize(self.first * vector::sign_bytes(dimensions), 0);
        signs.extend(embedded.iter().flat_map(|(_, vector)| vector::to_signs(vector)));
        let stored = |(passage, vector): &(Passage, Vec<f32>)| StoredPassage {
            seq: passage.seq,
            start: passage.start,
            digest: passage.digest(),
            vector: vector::to_bytes(vector),
        };
        let stored: Vec<_> = embedded.iter().map(stored).collect();
        library.put_passages(&self.session, self.first as u32, &stored, &signs, self.passages.is_empty())?;
        self.first += count;
        Ok(())
    }
}

/// Embeds what is new, if semantic search is on, and returns whether nothing is left. Progress counts conversations.
pub fn catch_up(places: &Places, folder: &Path, pace: Pace, progress: &mut dyn FnMut(Progress)) -> Result<bool> {
    let root = &require_library(folder)?;
    let Some(model) = model_of(places, root)? else { return Ok(true) };
    if digest::fresh(root)?.unembedded()?.is_empty() {
        return Ok(true);
    }
    let lock = files::lock_file(&memory_folder(root).join("embed.lock"))?;
    if pace == Pace::Thorough {
        // Some network file systems have no locks. Two at once only waste time.
        let _ = lock.lock();
    } else if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        return Ok(false);
    }
    let budget = if let Pace::Within(budget) = pace { Some(budget) } else { None };
    Engine::with(places, &model, |engine| Embedder { engine, root, budget, started: Instant::now() }.run(progress))
}

/// [`catch_up`] on a thread, for a host that lives on. A failure shows at the next search.
pub fn catch_up_in_background(places: &Places, root: &Path) {
    if is_on(root) {
        let (places, root) = (places.frozen(), root.to_owned());
        let work = move || crate::catch_panic(|| catch_up(&places, &root, Pace::Alone, &mut |_| {}));
        let _ = std::thread::Builder::new().spawn(work);
    }
}

struct Embedder<'a> {
    engine: &'a mut Engine,
    root: &'a Path,
    budget: Option<Duration>,
    started: Instant,
}

impl Embedder<'_> {
    /// Goes round again for what was said in the meantime.
    fn run(mut self, progress: &mut dyn FnMut(Progress)) -> Result<bool> {
        self.write(|library| library.use_vector_model(&self.engine.model_id))?;
        let batch = if self.budget.is_some() { HURRIED_BATCH } else { BATCH };
        loop {
            let mut waiting = digest::fresh(self.root)?.unembedded()?.into_iter();
            let (total, mut works) = (waiting.len(), Vec::<Work>::new());
            if total == 0 {
                return Ok(true);
            }
            while waiting.len() + works.len() > 0 {
                if self.budget.is_some_and(|budget| self.started.elapsed() >= budget) || !self.is_wanted()? {
                    return Ok(false);
                }
                let library = library::reader(self.root)?;
                while works.iter().map(|work| work.passages.len().max(1)).sum::<usize>() < batch {
                    let Some(session) = waiting.next() else { break };
                    works.push(library.snapshot(|| Work::plan(&library, session))?);
                }
                drop(library);
                self.embed(&mut works, batch)?;
                progress(Progress { done: (total - waiting.len() - works.len()) as u64, total: total as u64 });
            }
        }
    }

    /// It may be turned off, or given another model, at any time.
    fn is_wanted(&self) -> Result<bool> {
        self.has_own_tables(&*library::reader(self.root)?)
    }

    fn has_own_tables(&self, library: &Library) -> Result<bool> {
        Ok(is_on(self.root) && library.vector_model()?.as_ref() == Some(&self.engine.model_id))
    }

    /// Embeds and saves one batch, and leaves in `works` what remains.
    fn embed(&mut self, works: &mut Vec<Work>, batch: usize) -> Result<()> {
        let texts = works.iter().flat_map(|work| &work.passages).take(batch).map(|passage| &*passage.text);
        let mut vectors = VecDeque::from(self.engine.embed(&texts.collect::<Vec<_>>())?);
        self.write(|library| match self.has_own_tables(library)? {
            true => works.iter_mut().try_for_each(|work| work.save(library, &mut vectors, self.engine.dimensions)),
            false => Ok(()),
        })?;
        works.retain(|work| !work.passages.is_empty());
        Ok(())
    }

    fn write(&self, work: impl FnOnce(&Library) -> Result<()>) -> Result<()> {
        let library = Library::writer_within(self.root, self.budget)?;
        library.write(|| if is_on(self.root) { work(&library) } else { Ok(()) })
    }
}
