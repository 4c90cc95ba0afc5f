//! Earlier decisions that clearly bear on a prompt. A wrong reminder costs more than a missing one, so a weak
//! match gets nothing.

use std::fs;
use std::path::Path;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::query::{Form, Query};
use crate::brief::{self, BriefOptions};
use crate::index::{DECISION_MARK, Index};
use crate::library::{self, Filter, Item, ItemQuery, Library};
use crate::project::{Lang, memory_folder};
use crate::sources::noise;
use crate::text::stop_words::is_everyday_word;
use crate::text::terms::{self, Piece};
use crate::{Result, files, memory, text};

const MOST_RECALLED: usize = 3;
const MOST_WORDS: usize = 40;
const MOST_SESSIONS: usize = 12;
/// The evidence needed: two ordinary words that few decisions share, or one name.
const ENOUGH: f32 = 1.7;
const SHORT_PROMPT: usize = 6;
const PER_EXTRA_WORD: f32 = 0.04;
const NAME_WORTH: f32 = 2.0;
const EVERYDAY_WORTH: f32 = 0.3;
const FORGOTTEN_AFTER: Duration = Duration::from_secs(30 * 86_400);

/// Up to three decisions for this prompt that are not in the brief and were not recalled in `scope` before.
/// Reads only the library, and never waits for a writer.
pub fn recall(root: &Path, prompt: &str, scope: Option<&str>) -> Result<Vec<Item>> {
    let library = library::reader(root)?;
    let mut items = library.snapshot(|| bearing_on(&library, &noise::typed(prompt)))?;
    // What this conversation decided itself, it still knows.
    items.retain(|item| scope.is_none_or(|scope| !scope.ends_with(&item.source_session_id)));
    if items.is_empty() {
        return Ok(items);
    }
    let in_brief = brief::compose(&library, &BriefOptions::default())?;
    let folder = memory_folder(library.root()).join("recalled");
    let log = scope.map(|scope| folder.join(format!("{:016x}", text::digest(&[scope]))));
    let mut told = log.as_deref().map(files::read_text).transpose()?.flatten().unwrap_or_default();
    items.retain(|item| {
        !told.contains(&item.fold.to_string()) && !in_brief.items.iter().any(|it| memory::is_restatement(it, item))
    });
    items.truncate(MOST_RECALLED);
    if let Some(log) = log.filter(|_| !items.is_empty() && !library.is_overlay()) {
        told.extend(items.iter().map(|item| format!("{}\n", item.fold)));
        files::write_atomic(&log, told.as_bytes())?;
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            if entry
                .metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > FORGOTTEN_AFTER))
            {
                files::remove(&entry.path())?;
            }
        }
    }
    Ok(items)
}

/// [`recall`] as text for the agent; empty if there is nothing to tell.
pub fn recall_text(root: &Path, prompt: &str, scope: Option<&str>, lang: Option<Lang>) -> Result<String> {
    let items = recall(root, prompt, scope)?;
    if items.is_empty() { Ok(String::new()) } else { brief::reminder(root, &items, lang) }
}

/// A word of the prompt, by the terms that a decision must all have to share it.
struct Clue {
    terms: Vec<String>,
    is_everyday: bool,
    documents: Vec<u32>,
}

fn bearing_on(library: &Library, prompt: &str) -> Result<Vec<Item>> {
    let index = Index::open(library)?;
    let mut clues: Vec<Clue> = Vec::new();
    let wants = Query::parse(&prompt.replace(['"', '“', '”'], " "), 0).wants;
    let words = wants.iter().filter(|want| !want.is_optional && want.form != Form::Character).take(MOST_WORDS);
    // The more words a prompt has, the more it shares with any decision by chance.
    let enough = ENOUGH + PER_EXTRA_WORD * words.clone().count().saturating_sub(SHORT_PROMPT) as f32;
    for want in words {
        let term = want.whole_term();
        let documents: Vec<u32> =
            index.postings(&format!("{DECISION_MARK}{term}"))?.iter().map(|it| it.document).collect();
        // Overlapping pairs are one long word, and count once.
        let continues = |last: &&mut Clue| {
            want.form == Form::Pair && last.terms.last().is_some_and(|it| it.chars().last() == term.chars().next())
        };
        match clues.last_mut().filter(continues) {
            _ if documents.is_empty() => {}
            Some(last) => last.terms.push(term),
            None => clues.push(Clue { is_everyday: is_everyday_word(&term), terms: vec![term], documents }),
        }
    }
    if clues.is_empty() {
        return Ok(Vec::new());
    }
    // A word that runs through a large share of the project's decisions points at none of them.
    let sessions = library.document_count()?.max(30) as f32;
    let focus = |clue: &Clue| ((sessions / clue.documents.len() as f32).ln() / 10f32.ln()).min(1.0);
    let mut promise: HashMap<u32, f32> = HashMap::default();
    for clue in &clues {
        let worth = focus(clue) * if clue.is_everyday { EVERYDAY_WORTH } else { NAME_WORTH };
        clue.documents.iter().for_each(|&document| *promise.entry(document).or_default() += worth);
    }
    let mut documents: Vec<(u32, f32)> = promise.into_iter().filter(|(_, worth)| *worth >= enough).collect();
    documents.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let sessions = documents.iter().take(MOST_SESSIONS).map(|(document, _)| library.session_of_document(*document));
    let session_ids =
        sessions.filter_map(|session| session.map(|it| it.map(|it| it.id)).transpose()).collect::<Result<_>>()?;
    let query = ItemQuery {
        for_brief: true,
        filter: Filter { session_ids: Some(session_ids), ..Filter::default() },
        ..ItemQuery::default()
    };

    let evidence = |item: &Item| -> f32 {
        let (has, names): (HashSet<String>, _) = (terms::of(&item.text).collect(), names_in(&item.text));
        let shared = clues.iter().filter(|clue| clue.terms.iter().all(|term| has.contains(term)));
        let worth = |clue: &Clue| match () {
            () if clue.is_everyday => EVERYDAY_WORTH,
            () if names.contains(&clue.terms[0]) => NAME_WORTH,
            () => 1.0,
        };
        shared.map(|clue| focus(clue) * worth(clue)).sum()
    };
    let mut scored: Vec<(f32, Item)> =
        memory::distinct_items(library, &query, None)?.into_iter().map(|item| (evidence(&item), item)).collect();
    scored.retain(|(evidence, _)| *evidence >= enough);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(scored.into_iter().map(|(_, item)| item).collect())
}

/// The terms of the words that look like names: capitalised inside a sentence, made of parts, or amid Chinese.
fn names_in(text: &str) -> HashSet<String> {
    let is_chinese = text.contains(text::is_han);
    let names = terms::pieces(text).filter_map(|(at, piece)| {
        let Piece::Word(word) = piece else { return None };
        let opens_sentence = text[..at].trim_end().chars().last().is_none_or(|c| ".:!?".contains(c));
        let is_name = word.chars().skip(usize::from(opens_sentence)).any(|c| c.is_uppercase() || "_.".contains(c));
        (word.len() > 2 && (is_name || is_chinese || text[..at].ends_with('`'))).then(|| terms::whole(word))
    });
    names.collect()
}
