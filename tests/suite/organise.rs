//! The lifecycle, saving by hand, tags, links, the scope and the rules that keep conversations out.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use srelay::capture::lifecycle::Judged;
use srelay::capture::{self, SyncOptions};
use srelay::library::Filter;
use srelay::memory::{self, Correction};
use srelay::organise::scope::{self, Change, Filters};
use srelay::organise::{self, Annotation, SaveOptions, Saved};
use srelay::project::{Config, Mode, counters, memory_folder};
use srelay::{Error, sessions, time};

use crate::support::{World, append, jsonl};

const DECISION: &str = "Let's use Postgres for the orders table.";

fn column(world: &World, id: &str, name: &str) -> String {
    let sql = format!("SELECT ifnull({name}, '') FROM sessions WHERE source_session_id = ?");
    world.database().query_row(&sql, [id], |row| row.get(0)).unwrap()
}

/// The decisions that SessionRelay would list.
fn published(world: &World, id: &str) -> Vec<Value> {
    serde_json::from_str(&column(world, id, "decisions")).unwrap()
}

fn strings(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.to_owned()).collect()
}

fn save(world: &World, id: &str) -> Saved {
    organise::save(&world.places, &world.root, &SaveOptions { id: Some(id.into()), ..Default::default() }).unwrap()
}

fn listed(world: &World, filter: Filter) -> Vec<String> {
    let found = sessions::list(&world.root, &scope::narrow(&world.root, filter).unwrap(), None).unwrap();
    found.into_iter().map(|session| session.source_session_id).collect()
}

#[test]
fn a_session_falls_idle_cools_off_and_comes_back() {
    let world = World::new();
    world.talk("idle", &[DECISION, "Done."]);
    world.set_clock(&time::now());
    world.talk("live", &["hello"]);
    assert_eq!(world.sync().judge, Judged { to_pending: 1, confirmed: 0 });
    assert_eq!(world.sync().judge, Judged::default());
    assert_eq!([column(&world, "idle", "state"), column(&world, "live", "state")], ["pending_end", "active"]);

    Config::load(&world.root).unwrap().set("capture", "cooldown_hours", json!(0)).unwrap();
    assert_eq!(world.sync().judge, Judged { to_pending: 0, confirmed: 1 });
    assert_eq!(published(&world, "idle")[0]["text"], world.decisions()[0]);
    assert!(column(&world, "idle", "summary_rule").starts_with(&format!("{DECISION}\nDecisions: ")));

    world.talk("idle", &["One more thing."]);
    assert_eq!((world.sync().resumed, column(&world, "idle", "state").as_str()), (1, "active"));
    let counted = counters::read(&world.root).unwrap();
    assert_eq!((counted["confirmed"], counted["resumed"]), (1, 1));
}

#[test]
fn with_nothing_due_a_sync_needs_no_write_lock() {
    let world = World::new();
    world.talk("idle", &[DECISION]);
    world.sync();
    let other = world.database();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let options = SyncOptions { budget: Some(Duration::from_millis(500)), ..Default::default() };
    assert!(capture::sync(&world.places, &world.root, &options, &mut |_| {}).unwrap().complete);
}

#[test]
fn confirming_erases_nothing_even_once_the_messages_are_gone() {
    let world = World::new();
    world.talk("a", &[DECISION, "Done."]);
    world.sync();
    let theirs = json!([{ "text": "采用 Kafka", "seq": 2, "pinned": false, "msgId": 7 }]);
    world.database().execute("UPDATE sessions SET decisions = ?", [theirs.to_string()]).unwrap();
    let annotation =
        Annotation { add_tags: strings(&["billing"]), summary: Some("walrus".into()), ..Default::default() };
    organise::annotate(&world.root, "a", &annotation).unwrap();
    organise::confirm(&world.root, "a").unwrap();
    let before = published(&world, "a");
    assert_eq!((before.len(), &before[1]), (2, &theirs[0]));

    world.database().execute_batch("DELETE FROM messages; UPDATE sessions SET message_count = 0").unwrap();
    organise::confirm(&world.root, "a").unwrap();
    let after = published(&world, "a");
    assert_eq!((after.len(), &after[0], &after[1]["msgId"]), (2, &before[0], &json!(7)));
    assert!(["billing", "walrus", "postgres"].iter().all(|word| column(&world, "a", "meta_text").contains(word)));
}

#[test]
fn confirming_leaves_out_what_was_retracted_and_releases_nothing() {
    let world = World::new();
    world.talk("a", &[DECISION]);
    world.talk("held", &["hello"]);
    world.sync();
    organise::confirm(&world.root, "a").unwrap();
    memory::correct(&world.root, "Postgres", Correction::Retract, None).unwrap();
    organise::confirm(&world.root, "a").unwrap();
    assert!(published(&world, "a").is_empty());
    world.database().execute("UPDATE sessions SET state = 'quarantine' WHERE source_session_id = 'held'", []).unwrap();
    assert_eq!(organise::confirm(&world.root, "held").unwrap().state, "quarantine");
}

#[test]
fn saving_takes_only_what_was_chosen_and_leaves_the_rest_for_later() {
    for mode in [Mode::Off, Mode::Meta, Mode::Full] {
        let world = World::new();
        organise::set_mode(&world.root, mode).unwrap();
        world.talk("job-1", &["about herons"]);
        world.talk("job-2", &["about storks"]);
        world.talk("private", &["about otters"]);
        let saved = save(&world, "job");
        assert_eq!((saved.saved, saved.new_messages, world.sessions().len()), (2, 2, 2));
        assert_eq!(world.said("job-1"), ["about herons"]);
        assert_eq!([column(&world, "job-1", "origin"), column(&world, "job-1", "state")], ["manual", "confirmed"]);
        assert_eq!(save(&world, &saved.session_ids[0][..8]).session_ids, saved.session_ids[..1]);

        organise::set_mode(&world.root, Mode::Full).unwrap();
        assert_eq!((world.sync().new_messages, world.found("otters")), (1, strings(&["private"])));
    }
}

#[test]
fn tags_and_summaries_are_found_redacted_and_kept_under_a_new_title() {
    let world = World::new();
    let file = world.talk("a", &["hello"]);
    world.sync();
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let summary = Some(format!("walrus {secret}"));
    let first = Annotation { add_tags: strings(&["Billing", "billing", " ", "旧"]), summary, ..Default::default() };
    organise::annotate(&world.root, "a", &first).unwrap();
    let second = Annotation { remove_tags: strings(&["旧"]), ..Default::default() };
    assert_eq!(organise::annotate(&world.root, "a", &second).unwrap().user_tags, ["Billing"]);
    assert!(!column(&world, "a", "user_summary").contains(&secret));

    append(&file, jsonl(&[json!({ "type": "custom-title", "customTitle": "Renamed", "sessionId": "a" })]));
    world.sync();
    assert_eq!([world.found("billing"), world.found("walrus")], [["a"], ["a"]]);
    assert!(["renamed", "billing", "walrus"].iter().all(|word| column(&world, "a", "meta_text").contains(word)));
}

#[test]
fn a_scope_narrows_a_calls_own_filter_and_never_replaces_it() {
    let world = World::new();
    for (id, tags) in [("a", ["x", "y"]), ("b", ["x", "z"]), ("c", ["y", "z"])] {
        world.talk(id, &["hello"]);
        world.sync();
        organise::annotate(&world.root, id, &Annotation { add_tags: strings(&tags), ..Default::default() }).unwrap();
    }
    let tagged = |tag| Filter { tags: strings(&[tag]), ..Default::default() };
    let tags = |tag| Filters { tags: strings(&[tag]), ..Default::default() };
    let change = |change| scope::change(&world.root, change, "test");
    change(Change::Set(tags("x"))).unwrap();
    assert_eq!(listed(&world, tagged("y")), ["a"]);
    change(Change::Add(tags("z"))).unwrap();
    change(Change::Detach).unwrap();
    assert_eq!(scope::current(&world.root).unwrap().unwrap().filters.tags, ["x", "z"]);
    change(Change::Full).unwrap();
    assert_eq!(listed(&world, tagged("x")), ["b", "a"]);

    assert!(matches!(
        change(Change::Set(Filters { since: Some("soon".into()), ..tags("x") })),
        Err(Error::BadInput(_))
    ));
    assert!(matches!(change(Change::Attach(strings(&["a", "zzz"]))), Err(Error::NotFound(_))));
    assert_eq!(listed(&world, Filter::default()).len(), 3);
}

#[test]
fn a_scope_file_is_read_as_people_save_it_and_a_broken_one_can_be_reset() {
    let world = World::new();
    world.talk("a", &["hello"]);
    world.sync();
    let file = memory_folder(&world.root).join("scope.json");
    fs::write(&file, "\u{FEFF}{\r\n\"filters\": { \"sources\": [\"Codex\"] }\r\n}\r\n").unwrap();
    assert!(listed(&world, Filter::default()).is_empty());
    fs::write(&file, "{").unwrap();
    assert!(scope::narrow(&world.root, Filter::default()).unwrap_err().to_string().contains("scope.json"));
    scope::change(&world.root, Change::Reset, "test").unwrap();
    assert_eq!(listed(&world, Filter::default()), ["a"]);
}

#[test]
fn an_ignored_conversation_never_enters_not_even_by_hand() {
    for rule in ["title:salary", "*.jsonl", "session:claude-code/pay", "source:claude-code"] {
        let world = World::new();
        fs::write(world.root.join(".sessionrelayignore"), rule).unwrap();
        for turn in ["My Salary review", "And the bonus?"] {
            world.talk("pay", &[turn, "Noted."]);
            world.sync();
            world.sync();
        }
        assert_eq!((save(&world, "pay").saved, world.sessions().len()), (0, 0), "{rule}");
        assert_eq!(sessions::status(&world.root).unwrap().counts.ignored, 1);
    }
}

#[test]
fn until_includes_its_day_in_a_filter_and_in_the_scope() {
    let world = World::new();
    for (id, time) in [("that-day", "2026-03-05T23:30:00Z"), ("next-day", "2026-03-06T00:00:00Z")] {
        world.set_clock(time);
        world.talk(id, &["hello"]);
    }
    world.sync();
    assert_eq!(listed(&world, Filter { until: Some("2026-03-05".into()), ..Default::default() }), ["that-day"]);
    scope::change(&world.root, Change::Set(Filters { until: Some("2026/3/5".into()), ..Default::default() }), "test")
        .unwrap();
    assert_eq!(listed(&world, Filter::default()), ["that-day"]);
}

#[test]
fn an_ambiguous_id_lists_its_candidates_and_changes_nothing() {
    let world = World::new();
    ["job-1", "job-2", "other"].iter().for_each(|id| drop(world.talk(id, &["hello"])));
    world.sync();
    let root = &world.root;
    let attempts = [
        organise::confirm(root, "job").map(drop),
        organise::annotate(root, "job", &Annotation::default()).map(drop),
        organise::link(root, "other", &strings(&["job-1", "job"]), None).map(drop),
        scope::change(root, Change::Attach(strings(&["job"])), "test").map(drop),
    ];
    for attempt in attempts {
        assert!(matches!(attempt, Err(Error::Ambiguous { candidates, .. }) if candidates.len() == 2));
    }
    assert!(organise::links(root, "other").unwrap().1.is_empty());
}

#[cfg(feature = "cli")]
#[test]
fn the_commands_are_wired() {
    let world = World::new();
    world.talk("talk", &[DECISION, "See src/db.ts"]);
    assert_eq!(world.json(&["save", "--recent", "7d", "--tag", "db"])["saved"], 1);
    let note = world.json(&["note", "Pool", "Postgres", "allows", "twenty in src/db.ts"]);
    let note = note["sessionId"].as_str().unwrap();
    assert_eq!(world.json(&["annotate", "talk", "--tag", "orders"])["userTags"], json!(["db", "orders"]));
    assert_eq!(world.run(&["link", note, "talk", "zzz"]).status.code(), Some(1));
    assert_eq!(world.json(&["link", "talk"])["links"][0]["sessionId"], note);

    let counts =
        || [&["list"][..], &["search", "postgres"], &["history", "db.ts"]].map(|args| world.json(args)["count"].take());
    world.run(&["attach", note]);
    assert_eq!(counts(), [1, 1, 1]);
    assert!(String::from_utf8_lossy(&world.run(&["list"]).stderr).contains("scope --reset"));
    world.run(&["detach"]);
    assert_eq!(counts(), [2, 2, 2]);
}
