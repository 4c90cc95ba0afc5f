//! Words that say nothing about a subject. They are indexed, but a query or a topic list leaves them out.

/// `word` must be in lower case.
#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "about" | "after" | "again" | "all" | "also" | "am" | "an" | "and" | "any" | "are" | "as" | "at" | "be"
        | "because" | "been" | "before" | "being" | "both" | "but" | "by" | "can" | "could" | "d" | "did" | "didn" | "do"
        | "does" | "doesn" | "doing" | "don" | "done" | "during" | "each" | "for" | "from" | "had" | "has" | "have"
        | "having" | "he" | "her" | "here" | "hers" | "him" | "his" | "how" | "i" | "if" | "in" | "into" | "is" | "isn"
        | "it" | "its" | "just" | "let" | "ll" | "m" | "many" | "me" | "might" | "more" | "most" | "much" | "my" | "no"
        | "not" | "now" | "of" | "ok" | "okay" | "on" | "only" | "or" | "other" | "our" | "out" | "over" | "please" | "re"
        | "s" | "she" | "should" | "so" | "some" | "such" | "t" | "than" | "that" | "the" | "their" | "them" | "then"
        | "there" | "these" | "they" | "this" | "those" | "to" | "too" | "up" | "us" | "ve" | "very" | "was" | "we"
        | "were" | "what" | "when" | "where" | "which" | "while" | "who" | "whom" | "whose" | "why" | "will" | "with"
        | "would" | "yes" | "you" | "your"
        | "的" | "了" | "是" | "在" | "和" | "与" | "及" | "或" | "也" | "都" | "就" | "还" | "又" | "被" | "把" | "对" | "从"
        | "有" | "着" | "过" | "吗" | "呢" | "吧" | "啊" | "呀" | "哪" | "谁" | "几" | "我" | "你" | "他" | "她" | "它" | "这"
        | "那" | "我们" | "你们" | "他们" | "咱们" | "这个" | "那个" | "这些" | "那些" | "这样" | "一个" | "一下" | "一些"
        | "什么" | "怎么" | "怎样" | "怎么样" | "如何" | "为什么" | "为何" | "哪个" | "哪些" | "哪里" | "哪儿" | "多少" | "是否"
        | "时候" | "可以" | "因为" | "所以" | "但是" | "如果" | "然后" | "已经" | "还是" | "就是" | "以及" | "请" | "帮"
    )
}

/// Terms that turn up in any talk with a coding agent, so that sharing one says little. English ones are stems.
#[rustfmt::skip]
pub fn is_everyday_word(term: &str) -> bool {
    term.len() < 3 || term.bytes().all(|byte| byte.is_ascii_digit()) || is_stop_word(term) || matches!(term,
        "add" | "alway" | "api" | "app" | "back" | "best" | "better" | "build" | "call" | "chang" | "check" | "choos"
        | "code" | "creat" | "data" | "day" | "decid" | "decis" | "default" | "drop" | "error" | "everi" | "everyth"
        | "fail" | "file" | "find" | "first" | "fix" | "function" | "get" | "give" | "good" | "help" | "instead" | "keep"
        | "know" | "last" | "like" | "line" | "list" | "long" | "look" | "make" | "move" | "name" | "need" | "never" | "new"
        | "next" | "old" | "one" | "page" | "plan" | "project" | "put" | "read" | "remov" | "right" | "run" | "same" | "say"
        | "see" | "set" | "show" | "start" | "stay" | "still" | "stop" | "switch" | "take" | "tell" | "test" | "thing"
        | "think" | "time" | "tri" | "two" | "type" | "updat" | "use" | "user" | "want" | "way" | "week" | "work" | "write"
        | "year"
        | "不要" | "不用" | "不能" | "不是" | "没有" | "使用" | "采用" | "决定" | "选择" | "改成" | "修改" | "添加" | "需要"
        | "问题" | "代码" | "文件" | "项目" | "功能" | "方案" | "数据" | "用户" | "测试" | "现在" | "以后" | "今天" | "统一"
        | "所有" | "全部" | "直接" | "处理" | "看看" | "知道" | "觉得" | "时间" | "页面" | "接口" | "函数" | "一直" | "必须"
    )
}
