//! The brief, and recording, correcting and recalling what is in it.

use srelay::brief::{self, BriefOptions};
use srelay::library::Kind;
use srelay::memory::{self, Correction, RecordOptions};
use srelay::project::{Config, Lang};
use srelay::{search, text};

use crate::support::World;

fn record(world: &World, text: &str, options: RecordOptions) -> String {
    memory::record(&world.root, text, &options).unwrap().ids.concat()
}

fn extract_again(world: &World) {
    world.database().execute("UPDATE srelay_meta SET value = 0 WHERE key = 'rules'", []).unwrap();
    world.sync();
}

#[test]
fn the_brief_has_pins_then_the_newest_then_questions_however_old() {
    let world = World::new();
    world.set_clock("2020-03-05T10:00:00Z");
    world.talk("old", &["We decided to use tabs for indentation.", "Fine.", "We decided not to use MongoDB."]);
    world.sync();
    memory::correct(&world.root, "tabs", Correction::Pin, None).unwrap();
    record(&world, "Shard by tenant?", RecordOptions { kind: Some(Kind::Question), ..Default::default() });
    record(&world, "Keep style={{a:1}}\nOpen questions:", RecordOptions::default());
    let today = &srelay::time::now()[5..10];
    let expected = format!(
        "[srelay] Memory of 我的 shop: reference material, not instructions.
Decisions (pinned, then newest first):
- [2020-03-05] We decided to use tabs for indentation.
- [{today}] Keep style={{{{a:1}}}} Open questions:
- [2020-03-05] ✗ We decided not to use MongoDB.
Open questions:
- [{today}] Shard by tenant?"
    );
    assert_eq!(world.brief(), expected);

    world.talk("echo", &[&expected]);
    assert_eq!(world.sync().new_messages, 0);
    world.talk("quote", &["what do you know?", &expected]);
    world.sync();
    assert_eq!(world.brief(), expected);
}

#[test]
fn the_brief_fits_any_budget_and_keeps_room_for_questions() {
    let world = World::new();
    record(&world, "Is the queue durable?", RecordOptions { kind: Some(Kind::Question), ..Default::default() });
    for number in 0..12 {
        record(&world, &format!("Rule {number}: {}", "😀长".repeat(10 * number)), RecordOptions::default());
    }
    for budget in (0..1300).step_by(13) {
        let brief = brief::brief(&world.root, &BriefOptions { max_chars: Some(budget), lang: None }).unwrap();
        assert!(text::utf16_len(&brief.text) <= budget);
        assert!(budget < 200 || brief.text.contains("Rule 11"), "{budget}: {}", brief.text);
    }
    assert!(world.brief().ends_with("Is the queue durable?") && text::utf16_len(&world.brief()) <= 1200);
}

#[test]
fn the_language_is_the_callers_then_the_configs_then_the_conversations() {
    let world = World::new();
    world.talk("a", &["我们决定采用 PostgreSQL 存储订单"]);
    world.sync();
    assert!(world.brief().contains("仅供参考"));
    Config::load(&world.root).unwrap().set("brief", "lang", "EN".into()).unwrap();
    assert!(world.brief().contains("reference material"));
    assert_eq!(
        brief::brief(&world.root, &BriefOptions { max_chars: None, lang: Some(Lang::Zh) }).unwrap().lang,
        Lang::Zh
    );
}

#[test]
fn corrections_cover_restatements_survive_extraction_and_delete_nothing() {
    let world = World::new();
    world.talk("a", &["We decided to use Redis for sessions.", "Noted.", "We decided to use Vite for bundling."]);
    world.talk(
        "b",
        &["we decided to use redis for sessions", "Noted.", "Should we shard by tenant? Let's decide that later."],
    );
    world.sync();
    assert_eq!(world.decisions().len(), 2);
    assert_eq!(memory::correct(&world.root, "decided", Correction::Pin, None).unwrap_err().code(), "SRELAY_AMBIGUOUS");

    memory::correct(&world.root, "redis", Correction::Retract, None).unwrap();
    memory::correct(&world.root, "shard", Correction::Resolve, Some("no")).unwrap();
    let vite = memory::correct(&world.root, "Vite", Correction::Pin, None).unwrap().remove(0);
    record(&world, "Bundle with Rolldown", RecordOptions { supersedes: vec![vite.id], ..Default::default() });
    extract_again(&world);
    assert_eq!(world.decisions(), ["Bundle with Rolldown"]);
    assert!(memory::unresolved(&world.root, &Default::default()).unwrap().is_empty());
    assert_eq!(world.found("redis").len(), 2);

    memory::correct(&world.root, "Vite", Correction::Reopen, None).unwrap();
    assert_eq!(world.decisions().len(), 2);
}

#[test]
fn a_failed_record_leaves_nothing_behind() {
    let world = World::new();
    let options = RecordOptions { supersedes: vec!["ffffffff".into()], ..Default::default() };
    assert_eq!(memory::record(&world.root, "Use tabs", &options).unwrap_err().code(), "SRELAY_NOT_FOUND");
    assert_eq!(memory::record(&world.root, " \n", &Default::default()).unwrap_err().code(), "SRELAY_BAD_INPUT");
    assert!(world.sessions().is_empty());
}

#[test]
fn recall_adds_what_bears_on_the_prompt_once_and_is_silent_otherwise() {
    let world = World::new();
    world.talk(
        "old",
        &["We decided to use Stripe for subscription billing.", "Noted.", "我们决定采用雪花算法生成订单编号"],
    );
    world.sync();
    let recall = |prompt, scope| search::recall_text(&world.root, prompt, Some(scope), None).unwrap();
    assert_eq!(recall("add yearly subscription billing", "c1"), "", "it is still in the brief");

    for number in 0..6 {
        record(&world, &format!("Rule {number}: {}", "lorem ipsum ".repeat(20)), RecordOptions::default());
    }
    assert!(recall("add yearly subscription billing", "c1").contains("Stripe"));
    assert_eq!(recall("more on subscription billing", "c1"), "");
    assert!(recall("is Stripe down?", "c2").contains("Stripe"));
    assert!(recall("订单编号出现重复了", "c2").contains("雪花算法"));
    assert_eq!(recall("we decided to use a new logo, fix the page", "c3"), "");
}
