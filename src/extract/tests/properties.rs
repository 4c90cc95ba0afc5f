//! What holds for any conversation.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::super::{CONTEXT, Finding, Speaker, Turn, extract, fold_key, near_duplicates};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "We decided to use Redis", "don't use ", "I suggest Kafka. ", "Shall I? ", "yes", "ok", "B", "the second one",
    "Option A: Vue\nOption B: React\n", "1. ", "- ", "Should the cache be local or shared? ", "decide the cache later",
    "Is Kafka safe? ", "I can't tell. ", "Use a shared cache. ", "[Plan]\n", "[Approved the plan]", "[Answered] ", " → ",
    "我们不采用", "建议用 Vite。", "可以", "方案二", "还是", "吗？", "以后再说", "because ", "`", "```\n", "\"", "“", "’", "**",
    "# ", ":", "：", ", ", ". ", "(", "\n", "\r\n", "\n\n", " ", "👍", "é", "İ", "\0",
];

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => select(PIECES).prop_map(str::to_owned),
        4 => prop::collection::vec(select(PIECES), 0..8).prop_map(|pieces| pieces.concat()),
        1 => "\\PC{0,30}",
    ]
}

fn turns(texts: &[(bool, String)]) -> Vec<Turn<'_>> {
    texts
        .iter()
        .map(|(agent, text)| Turn { speaker: if *agent { Speaker::Agent } else { Speaker::Person }, text })
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn findings_are_single_short_lines(texts in prop::collection::vec((any::<bool>(), text()), 0..12)) {
        for Finding { index, text, .. } in extract(&turns(&texts)) {
            prop_assert!(index < texts.len());
            prop_assert!((1..=240).contains(&text.chars().count()) && !text.contains(char::is_control), "{text:?}");
        }
    }

    #[test]
    fn a_finding_depends_only_on_nearby_turns(texts in prop::collection::vec((prop::bool::weighted(0.65), text()), 30..40), index in 0usize..30) {
        let all = turns(&texts);
        let from = index.saturating_sub(CONTEXT);
        let nearby = &all[from..all.len().min(index + CONTEXT + 1)];
        let at = |turns: &[Turn], index: usize| -> Vec<_> {
            extract(turns).into_iter().filter(|found| found.index == index).map(|found| (found.kind, found.text)).collect()
        };
        prop_assert_eq!(at(&all, index), at(nearby, index - from));
    }

    #[test]
    fn near_duplicates_is_symmetric_and_includes_equal_keys(a in text(), b in text()) {
        prop_assert!(near_duplicates(&a, &a));
        prop_assert_eq!(near_duplicates(&a, &b), near_duplicates(&b, &a));
        prop_assert!(fold_key(&a) != fold_key(&b) || near_duplicates(&a, &b));
    }
}

#[test]
fn very_long_messages_end_in_their_decision() {
    for piece in ["a", "“", "' ", "ok ", "ok, ", "用", "Fine. ", "a:\n```\n```\n"] {
        let text = format!("{}\n\nWe decided to use Redis.", piece.repeat(100_000 / piece.len()));
        let findings =
            extract(&[Turn { speaker: Speaker::Agent, text: &text }, Turn { speaker: Speaker::Person, text: &text }]);
        assert_eq!(findings.iter().filter(|found| found.text.ends_with("use Redis.")).count(), 2, "after {piece:?}");
    }
}
