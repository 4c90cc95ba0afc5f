//! Tests of the extractor as a whole: examples, the tuning cases of the benchmark, and properties.

mod properties;
mod quality;

use super::*;

/// Turns from texts, of which the agent's open with `A:`.
fn conversation<'a>(texts: &[&'a str]) -> Vec<Turn<'a>> {
    let turn = |text: &&'a str| match text.strip_prefix("A:") {
        Some(text) => Turn { speaker: Speaker::Agent, text },
        None => Turn { speaker: Speaker::Person, text },
    };
    texts.iter().map(turn).collect()
}

#[track_caller]
fn finds(texts: &[&str], index: usize, kind: Kind, text: &str) {
    assert_eq!(extract(&conversation(texts)), [Finding { index, kind, text: text.to_owned() }]);
}

#[track_caller]
fn finds_nothing(texts: &[&str]) {
    assert_eq!(extract(&conversation(texts)), [], "in {texts:?}");
}

#[test]
fn plain_statements_are_kept_whole_from_either_speaker() {
    let statements = [
        ("We decided to use PostgreSQL for the orders table.", Kind::Decision),
        ("Decision: Redis for sessions.", Kind::Decision),
        ("Let's go with Fastify.", Kind::Decision),
        ("We decided against MongoDB.", Kind::Negative),
        ("我们决定采用 PostgreSQL。", Kind::Decision),
        ("我们不采用 MongoDB", Kind::Negative),
        ("我們不採用 MongoDB", Kind::Negative),
    ];
    let before = "The build is green. 日志都看过了。".repeat(200);
    for (text, kind) in statements {
        finds(&[text], 0, kind, text);
        finds(&[&format!("A:{text}")], 0, kind, text);
        finds(&[&format!("\u{feff}{before}\r\n\r\n{before}{text}\r\n")], 0, kind, text);
    }
}

#[test]
fn a_line_keeps_its_reason_and_its_code_and_drops_filler() {
    finds(&["ok so use **pnpm**. It's faster. Now fix the build."], 0, Kind::Decision, "use pnpm. It's faster.");
    finds(&["别用 Redis。因为没人会运维。"], 0, Kind::Negative, "别用 Redis。因为没人会运维。");
    for text in ["Always write `a ** b. c` as style={{a:1}}", "Never edit gen/**/*.ts"] {
        assert_eq!(extract(&conversation(&[text]))[0].text, text);
    }
}

#[test]
fn a_line_that_names_the_choice_is_not_marked_as_rejected() {
    finds(&["Don't use npm, use pnpm."], 0, Kind::Decision, "Don't use npm, use pnpm.");
    finds(&["Don't use npm. Use pnpm."], 0, Kind::Decision, "Don't use npm. Use pnpm.");
}

#[test]
fn a_pronoun_brings_the_sentence_that_it_refers_to() {
    finds(&["Redis looks solid. Let's go with it."], 0, Kind::Decision, "Redis looks solid. Let's go with it.");
    finds_nothing(&["Let's go with it."]);
}

#[test]
fn a_long_sentence_is_cut_around_its_decision() {
    let text = format!("{}so we decided to use Yjs {}", "this and that, ".repeat(30), "and so on ".repeat(30));
    let line = &extract(&conversation(&[&text]))[0].text;
    assert!(line.contains("use Yjs") && line.ends_with('…') && line.chars().count() <= 240, "{line}");
}

#[test]
fn a_yes_stores_the_proposal() {
    finds(&["A:I recommend Alembic. Shall I set it up?", "yes"], 0, Kind::Decision, "I recommend Alembic.");
    finds(&["A:Should I switch the IDs to UUIDv7?", "go for it"], 0, Kind::Decision, "switch the IDs to UUIDv7");
    finds(&["A:建议改用 Vite。", "A:要我动手吗？", "可以"], 0, Kind::Decision, "建议改用 Vite。");
    finds(
        &["A:I suggest Redis.", "Yes, but only for sessions"],
        0,
        Kind::Decision,
        "I suggest Redis. but only for sessions",
    );
    finds(&["A:I suggest Redis.", "ok, use Memcached"], 1, Kind::Decision, "use Memcached");
    finds_nothing(&["A:I suggest Redis.", "no"]);
    finds_nothing(&["A:I suggest Redis."]);
    finds_nothing(&["A:Shall I run the tests?", "yes"]);
}

#[test]
fn a_pick_stores_the_option() {
    let options = "A:**Option A:** poll every minute\n**Option B:** a WebSocket feed\n\nWhich do you prefer?";
    for reply in ["B", "option b please", "the second one", "2", "the latter", "websocket", "方案二"] {
        finds(&[options, reply], 0, Kind::Decision, "a WebSocket feed");
    }
    finds(&["A:How long should tokens last?", "7 days"], 1, Kind::Decision, "How long should tokens last? → 7 days");
}

#[test]
fn host_dialogs_are_read() {
    finds(&["[Answered] Which database? → SQLite (Recommended)"], 0, Kind::Decision, "Which database? → SQLite");
    finds(&["[Answered] Support guests? → No"], 0, Kind::Negative, "Support guests? → No");
    finds(&["[Answered] Which CI? → Decide later"], 0, Kind::Question, "Which CI?");
    let plan = "A:[Plan]\n# Offline cache\n\n## Context\nScreens are slow.\n\n## Steps\n- Use Room for storage";
    finds(&[plan, PLAN_APPROVED], 0, Kind::Decision, "Offline cache. Use Room for storage");
    finds_nothing(&[plan, "How long would it take?"]);
}

#[test]
fn what_is_not_asserted_is_left() {
    for text in [
        "Should we use Redis?",
        "If we use Redis we need failover.",
        "Maybe we should use Redis.",
        "The docs say \"always use a pool\".",
        "```\n// We decided to use a Map\n```",
        "> We decided to use Cassandra.",
        "Summarise this email:\n\nWe have decided to go with another supplier.",
        "Use the debugger to see what happens.",
        "A:Let me use grep instead.",
        "不用担心",
        "该站位于市区，曾改用 LED 照明。",
        "如果采用 Redis 就得处理故障转移",
    ] {
        finds_nothing(&[text]);
    }
}

#[test]
fn a_doubt_or_a_report_ends_where_the_sentence_turns() {
    for text in [
        "Bob suggested Mongo but we're going with Postgres.",
        "I noticed the build is slow, so let's switch to Vite.",
        "We decided on Vite, how do I migrate the plugins?",
        "之前在纠结用哪个，最后决定用 Vite。",
        "我们决定用 Vite，帮我看看怎么迁移",
    ] {
        finds(&[text], 0, Kind::Decision, text);
    }
}

#[test]
fn a_story_or_small_talk_keeps_only_what_it_decides_outright() {
    finds_nothing(&["Keep going and never give up! You got this."]);
    let story = "该站位于市区，1998 年启用。列车必须在此折返，不得停靠。";
    finds_nothing(&[story]);
    finds(&[&format!("{story}我们决定采用 Redis。")], 0, Kind::Decision, "我们决定采用 Redis。");
}

#[test]
fn a_long_report_adds_only_a_few_lines() {
    let report: String = (0..50).map(|number| format!("- I chose Lib{number} over the rest.\n")).collect();
    assert_eq!(extract(&conversation(&[&format!("A:{report}")])).len(), 4);
}

#[test]
fn questions_are_open_until_answered() {
    let asked = "A:Should the cache be per user or global?";
    finds(&[asked, "fix the navbar first"], 0, Kind::Question, &asked[2..]);
    finds(&[asked, "not sure yet"], 0, Kind::Question, &asked[2..]);
    finds(&["A:Done. The retention period is TBD."], 0, Kind::Question, "The retention period is TBD.");
    finds(&["数据库还没定。"], 0, Kind::Question, "数据库还没定。");
    finds(
        &["Let's decide on the broker later.", "A:Fine.", "Use NATS as the broker."],
        2,
        Kind::Decision,
        "Use NATS as the broker.",
    );
    finds_nothing(&["Why is it slow?", "A:There is no index. Anything else?"]);
}

#[test]
fn restatements_fold() {
    for (a, b) in [
        ("We decided to use PostgreSQL.", "ok, let’s just use  postgresql"),
        ("Decision: go with the Redis cache", "We're going with a Redis cache!"),
        ("Do not use npm", "don't use npm"),
        ("我们决定采用 Redis。", "那就用redis吧"),
    ] {
        assert_eq!(fold_key(a), fold_key(b));
        assert!(near_duplicates(a, b));
    }
    assert!(near_duplicates("Use Redis for our sessions", "Redis for sessions, please"));
}

#[test]
fn different_decisions_never_fold() {
    for (a, b) in [
        ("Use Redis", "Don't use Redis"),
        ("Always squash", "Never squash"),
        ("We decided to use Redis", "We decided not to use Redis"),
        ("采用 MongoDB", "不采用 MongoDB"),
        ("Use Redis for sessions", "Use Redis for queues"),
        ("Use tabs over spaces", "Use spaces over tabs"),
        ("Use C", "Use C++"),
        ("decision 11 stands", "decision 12 stands"),
        ("Use Vite since v1", "Use Vite since v2"),
        ("Wait 1.5 s", "Wait 15 s"),
        ("Cap it at 5%", "Cap it at 5"),
        ("Charge $5", "Charge €5"),
        ("Name it user_id", "Name it user-id"),
        ("Use A for B", "Use B for A"),
        ("Don't always squash", "Don't squash"),
        ("不都用 Redis", "不用 Redis"),
        ("Keep n < 5", "Keep n > 5"),
        ("Because it is fast, use Redis", "Because it is fast, use NATS"),
    ] {
        assert_ne!(fold_key(a), fold_key(b));
        assert!(!near_duplicates(a, b), "{a} / {b}");
    }
}
