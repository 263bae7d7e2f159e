//! Which passes one compiler runs, and what it watches.

use super::table::{PASSES, Pass, Work};
use crate::options::Options;

/// One walk over a function.
pub struct Step {
    pub pass: &'static Pass,
    pub dump_before: bool,
    pub dump_after: bool,
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub drops_dead_functions: bool,
    pub verifies: bool,
    pub dump_function: Option<String>,
}

impl Plan {
    /// # Errors
    /// Why the options cannot be followed.
    pub fn new(options: &Options) -> Result<Plan, String> {
        let mut passes = match &options.passes {
            Some(names) => find_all(names)?,
            None => PASSES.iter().filter(|pass| pass.level <= options.opt_level).collect(),
        };
        let disabled = find_all(&options.disabled_passes)?;
        passes.retain(|pass| disabled.iter().all(|other| other.name != pass.name));
        for name in options.dump_before.iter().chain(&options.dump_after).filter(|name| *name != "all") {
            find(name)?;
        }

        let is_among = |names: &[String], pass: &Pass| names.iter().any(|name| name == "all" || name == pass.name);
        let mut plan =
            Plan { verifies: options.verify_each, dump_function: options.dump_function.clone(), ..Plan::default() };
        for pass in passes {
            plan.drops_dead_functions |= matches!(pass.work, Work::Program);
            let dump_before = is_among(&options.dump_before, pass);
            plan.steps.push(Step { pass, dump_before, dump_after: is_among(&options.dump_after, pass) });
        }
        Ok(plan)
    }

    /// The runtime is compiled the same way whatever the options, and is never dumped.
    pub fn for_runtime(options: &Options) -> Plan {
        Plan::new(&Options { verify_each: options.verify_each, ..Options::default() }).unwrap_or_default()
    }
}

fn find(name: &str) -> Result<&'static Pass, String> {
    PASSES.iter().find(|pass| pass.name == name).ok_or_else(|| format!("unknown optimizer pass: {name}"))
}

fn find_all(names: &[String]) -> Result<Vec<&'static Pass>, String> {
    names.iter().map(|name| find(name)).collect()
}
