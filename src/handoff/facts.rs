//! What is true of the project now, as subject, relation and object. A new fact ends the one before it.

use std::path::Path;

use super::package::check_length;
use super::{Caller, new_id};
use crate::library::{self, Fact, FactQuery, Library};
use crate::text::one_line;
use crate::{Result, time};

const LONGEST_NAME: usize = 200;
const LONGEST_OBJECT: usize = 2000;

fn stored(caller: &Caller, field: &str, text: &str, longest: usize) -> Result<String> {
    let text = one_line(text);
    check_length(field, &text, 1, longest)?;
    Ok(caller.stored_text(&text))
}

/// Asserting what already holds changes nothing, and returns the earlier fact.
pub fn assert(caller: &Caller, subject: &str, relation: &str, object: &str, source: Option<&str>) -> Result<Fact> {
    let subject = stored(caller, "subject", subject, LONGEST_NAME)?;
    let relation = stored(caller, "relation", relation, LONGEST_NAME)?;
    let object = stored(caller, "object", object, LONGEST_OBJECT)?;
    // A secret is known by what precedes it, as in `db password hunter2`.
    let is_secret = !caller.stored_text(&format!("{relation}: {object}")).ends_with(&object);
    let object = if is_secret { crate::text::REDACTED.into() } else { object };
    let library = Library::writer(&caller.root)?;
    library.write(|| {
        let source_package_id = source.map(|given| library.find_package(given)).transpose()?.map(|row| row.id);
        let same = FactQuery { subject: Some(subject.clone()), relation: Some(relation.clone()), ..Default::default() };
        if let Some(current) = library.facts(&same)?.pop().filter(|current| current.object == object) {
            return Ok(current);
        }
        let fact = Fact {
            id: new_id("fact"),
            subject,
            relation,
            object,
            valid_from: time::now(),
            ended_at: None,
            source_package_id,
            asserted_by_type: caller.actor.kind.clone(),
            asserted_by_id: caller.actor.id.clone(),
        };
        library.end_fact(&fact.subject, &fact.relation, None, &fact.valid_from)?;
        library.add_fact(&fact).map(|()| fact)
    })
}

/// Ends a fact without replacing it. Returns how many were ended.
pub fn invalidate(caller: &Caller, subject: &str, relation: &str, object: Option<&str>) -> Result<usize> {
    let subject = stored(caller, "subject", subject, LONGEST_NAME)?;
    let relation = stored(caller, "relation", relation, LONGEST_NAME)?;
    let object = object.map(|object| stored(caller, "object", object, LONGEST_OBJECT)).transpose()?;
    Library::writer(&caller.root)?.end_fact(&subject, &relation, object.as_deref(), &time::now())
}

/// Newest first. An `as_of` that is a day means its end.
pub fn query(root: &Path, mut query: FactQuery) -> Result<Vec<Fact>> {
    query.as_of = query.as_of.map(|given| time::period(&given)).transpose()?.map(|(_, last)| last);
    for text in [&mut query.subject, &mut query.relation, &mut query.object].into_iter().flatten() {
        *text = one_line(text);
    }
    library::reader(root)?.facts(&query)
}
