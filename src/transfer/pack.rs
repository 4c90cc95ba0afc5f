//! A stored session as a [`Packed`] one, with no secret in it.

use std::collections::BTreeMap;

use super::packed::{Decision, Extras, Item, Message, Packed, Question};
use crate::Result;
use crate::handoff::share::carried;
use crate::library::{Closure, Kind, Library, Session, cleaned};
use crate::text::{find_secrets, one_line, shorten};

const SUMMARY_DECISIONS: usize = 5;

/// Returns also how many secrets of each kind were taken out.
pub fn pack(library: &Library, session: Session, with_messages: bool) -> Result<(Packed, BTreeMap<&'static str, u32>)> {
    let Session { id, source, source_session_id, origin, title, created_at, last_event_at, .. } = session;
    let (mut messages, mut secrets, mut hits) = (Vec::new(), Vec::new(), BTreeMap::new());
    library.scan_messages(&id, i64::MIN, |message| {
        for secret in find_secrets(&message.content) {
            secrets.push(message.content[secret.range].to_ascii_lowercase());
            *hits.entry(secret.kind).or_default() += 1;
        }
        let crate::library::Message { seq, role, content, created_at } = message;
        messages.extend(with_messages.then_some(Message { seq, role, content, created_at }));
        true
    })?;
    // What SessionRelay cut out of a message can hold a piece of a secret that no longer looks like one.
    let clean = |text: &String| cleaned(text, &secrets);
    let untouched = |texts: Vec<String>| texts.into_iter().filter(|text| clean(text) == *text).collect();

    let open = library.open_item_ids(&id)?;
    let item = |item: crate::library::Item| Item {
        // Closing a later statement of it closes this one too, and the later one may stay behind.
        closed: item.closed.or((!open.contains(&item.id)).then_some(Closure::Superseded)),
        text: clean(&item.text),
        kind: item.kind,
        seq: item.seq,
        at: item.at,
        origin: item.origin,
        pinned: item.pinned,
    };
    let items: Vec<Item> = library.items_of(&id, i64::MIN)?.into_iter().map(item).collect();
    let (questions, decisions): (Vec<&Item>, Vec<&Item>) =
        items.iter().filter(|item| item.closed.is_none()).partition(|item| item.kind == Kind::Question);
    let title = title.as_ref().map(clean);
    let gist =
        decisions.iter().take(SUMMARY_DECISIONS).map(|item| format!("- {}", shorten(&one_line(&item.text), 100)));
    let decision = |item: &&Item| Decision {
        text: item.text.clone(),
        seq: item.seq,
        at: Some(item.at.clone()),
        kind: Some(item.kind.name().into()),
        pinned: item.pinned,
    };
    let question =
        |item: &&Item| Question { q: item.text.clone(), seq: item.seq, at: Some(item.at.clone()), unresolved: true };

    let (notes, provenance) = (library.session_notes(&id)?, library.provenance(&id)?);
    let touches = library.touches(&id, 0)?.into_iter().map(|(_, touch)| (touch.seq, touch.path, touch.action));
    let mut packed = Packed {
        summary_rule: Some(title.iter().cloned().chain(gist).collect::<Vec<_>>().join("\n")),
        decisions: decisions.iter().map(decision).collect(),
        questions: questions.iter().map(question).collect(),
        topics: untouched(notes.topics),
        files: untouched(notes.files),
        srelay: Extras {
            touches: touches.collect(),
            tags: notes.tags,
            summary: notes.summary.as_ref().map(clean),
            parent: library.parent_of(&id)?,
            handoff: carried::take(library, &source, &id)?.filter(|_| with_messages),
            items,
        },
        project_id: provenance.project_id,
        author: provenance.author,
        state: "confirmed".into(),
        id,
        source,
        source_session_id,
        title,
        created_at,
        last_event_at,
        origin,
        messages,
    };
    packed.redact();
    Ok((packed, hits))
}
