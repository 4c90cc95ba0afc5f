//! Which of the library's sessions a packed one is, if any.
//!
//! Clients' ids can collide and a package can claim any id, so sameness is judged by the messages. An import never
//! changes the person's own session or overwrites a message: what cannot go into the session of that id goes into
//! one beside it, whose id follows from the difference, so that importing again finds it.

use super::packed::{Message, Packed};
use crate::Result;
use crate::library::{Library, Session, session_id};
use crate::sources::noise;
use crate::text::{REDACTED, digest, redact};

/// As SessionRelay marks the id of such a session.
pub const BESIDE: &str = "#imp-";
const THEIR_REDACTION: &str = "[已脱敏";

pub enum Place {
    New,
    /// It was imported before, perhaps when it was shorter.
    Imported,
    /// The person's own session holds all of it.
    Own,
}

/// Changes `packed` to what is to be stored: its id, and beside the person's own session only its later part.
pub fn find(library: &Library, packed: &mut Packed) -> Result<Place> {
    loop {
        packed.id = session_id(&packed.source, &packed.source_session_id);
        let Some(session) = library.session(&packed.id)? else { return Ok(Place::New) };
        let difference = match compare(library, &session, packed)? {
            Err(difference) => difference,
            Ok(_) if session.origin == "imported" => return Ok(Place::Imported),
            Ok(last_seq) => {
                let ended = session.last_event_at.as_ref();
                let is_later = |it: &Message| it.created_at.as_ref().or(packed.last_event_at.as_ref()) > ended;
                let rest = packed.messages.iter().find(|message| Some(message.seq) > last_seq && is_later(message));
                let Some(first_seq) = rest.map(|message| message.seq) else { return Ok(Place::Own) };
                packed.messages.retain(|message| message.seq >= first_seq);
                packed.decisions.retain(|decision| decision.seq >= first_seq);
                packed.questions.retain(|question| question.seq >= first_seq);
                packed.srelay.items.retain(|item| item.seq >= first_seq);
                packed.srelay.touches.retain(|(seq, ..)| *seq >= first_seq);
                digest(&["continued"])
            }
        };
        packed.source_session_id += &format!("{BESIDE}{:08x}", difference as u32);
    }
}

/// The last stored `seq` if they are one conversation, else a digest of where they part.
fn compare(library: &Library, session: &Session, packed: &Packed) -> Result<Result<Option<i64>, i64>> {
    let (mut last_seq, mut shared, mut difference) = (None, 0, None);
    library.scan_messages(&session.id, i64::MIN, |stored| {
        last_seq = Some(stored.seq);
        if let Ok(position) = packed.messages.binary_search_by_key(&stored.seq, |message| message.seq) {
            let theirs = &packed.messages[position].content;
            shared += 1;
            difference = (!says_the_same(&stored.content, theirs)).then(|| digest(&[theirs]));
        }
        difference.is_none()
    })?;
    let is_akin = shared > 0
        || session.created_at == packed.created_at
        || library.provenance(&session.id)?.project_id == packed.project_id;
    Ok(difference.or((!is_akin).then(|| digest(&[&packed.created_at]))).map_or(Ok(last_seq), Err))
}

/// Allows for the noise that SessionRelay keeps, and for its other way of redacting.
fn says_the_same(stored: &str, packed: &str) -> bool {
    let essence = |text: &str| noise::typed(&redact(text)).split_whitespace().collect::<String>();
    stored == packed || {
        let (stored, packed) = (essence(stored), essence(packed));
        let mark =
            [REDACTED, THEIR_REDACTION].iter().flat_map(|mark| [stored.find(mark), packed.find(mark)]).flatten().min();
        mark.map_or(stored == packed, |at| stored.get(..at) == packed.get(..at))
    }
}
