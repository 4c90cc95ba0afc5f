//! The table of agent tools under arguments that a model might make up.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Map, Value, json};
use srelay::Error;
use srelay::tools::{self, Access, Context, Stop};

use crate::support::World;

#[test]
fn any_arguments_give_a_result_of_bounded_size_or_a_reason() {
    let world = World::new();
    world.talk("talk", &["Let's use Postgres for the orders table.", "Done."]);
    world.sync();
    let (places, cwd) = (world.places.clone(), Some(world.root.clone()));
    let context = Context { places, host: None, cwd, scope: None, confirmed: None, catch_up: None };
    let readers: Vec<_> = tools::list(None).filter(|tool| tool.access == Access::Reads).collect();
    let odd = [
        json!("talk"),
        json!("7d"),
        json!(0),
        json!(-1),
        json!(1e300),
        json!(true),
        json!([[]]),
        json!("长 ".repeat(30_000)),
    ];
    let value = prop_oneof![2 => Just(Value::Null), 2 => select(odd.to_vec()), 1 => ".{0,12}".prop_map(Value::from)];
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() });
    let checked = runner.run(&(0..readers.len(), prop::collection::vec(value, 3)), |(index, values)| {
        let (tool, schema) = (readers[index], readers[index].schema(None));
        let names = schema["properties"].as_object().unwrap().keys().filter(|name| *name != "project");
        let args: Map<_, _> = names.cloned().zip(values).collect();
        let told = match tools::call(tool.name, &args.into(), &context) {
            Ok(result) => result.to_string(),
            Err(Stop::Failed(error @ (Error::BadInput(_) | Error::NotFound(_) | Error::Ambiguous { .. }))) => {
                error.to_string()
            }
            Err(other) => return Err(TestCaseError::fail(format!("{}: {other:?}", tool.name))),
        };
        prop_assert!(told.len() <= 56 << 10, "{}", tool.name);
        Ok(())
    });
    checked.unwrap();
}
