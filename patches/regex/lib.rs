//! jieba-rs links all of `regex`, nearly 1 MB, for one pattern that never matches the runs of Han that we give it.

pub use regex_lite::*;
