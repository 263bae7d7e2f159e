//! Which passes one compiler runs, and which it dumps or verifies.

use super::environment::InlineLimits;
use super::table::{
    Cause, DEAD_INSTRUCTIONS, INLINE, LAST_BEFORE_FREEZING, LAST_BEFORE_STUDY, PASSES, Pass, REPEATS, SIMPLIFY, SSA,
    Work,
};
use crate::options::{OptLevel, Options};

/// What `--inline-threshold` replaces.
const DEFAULT_LIMITS: InlineLimits = InlineLimits { in_loop: 110, elsewhere: 30 };

pub struct ListedPass {
    pub pass: &'static Pass,
    /// If it is a repeat, it is skipped without this.
    pub cause: Option<Cause>,
    pub dump_before: bool,
    pub dump_after: bool,
}

#[derive(Default)]
pub struct PassList {
    pub steps: Vec<ListedPass>,
    pub drops_dead_functions: bool,
    pub simplifies: bool,
    pub verifies: bool,
    pub has_dumps: bool,
    pub dump_function: Option<String>,
    /// Zeros if nothing is inlined.
    pub inline_limits: InlineLimits,
}

impl PassList {
    /// # Errors
    /// Why the options cannot be followed.
    pub fn new(options: &Options) -> Result<PassList, String> {
        let mut passes = match &options.passes {
            Some(names) => find_all(names)?.into_iter().map(|pass| (pass, None)).collect(),
            None => passes_of(options.opt_level)?,
        };
        let disabled = find_all(&options.disabled_passes)?;
        passes.retain(|(pass, _)| disabled.iter().all(|other| other.name != pass.name));
        for name in options.dump_before.iter().chain(&options.dump_after).filter(|name| *name != "all") {
            find(name)?;
        }
        let mut from_ssa = passes.iter().map(|&(pass, _)| pass).skip_while(|pass| pass.name != SSA);
        if let Some(Pass { name, .. }) = from_ssa.find(|pass| matches!(pass.work, Work::BeforeSsa(_))) {
            return Err(format!("`{name}` cannot run after `{SSA}`: it copies code, which needs variables"));
        }

        let is_among = |names: &[String], pass: &Pass| names.iter().any(|name| name == "all" || name == pass.name);
        let mut list = PassList {
            verifies: options.verify_each,
            dump_function: options.dump_function.clone(),
            ..PassList::default()
        };
        for (pass, cause) in passes {
            list.drops_dead_functions |= matches!(pass.work, Work::Program);
            list.simplifies |= pass.name == SIMPLIFY;
            if pass.name == INLINE {
                let threshold = options.inline_threshold.map(|size| size as usize);
                list.inline_limits =
                    threshold.map_or(DEFAULT_LIMITS, |size| InlineLimits { in_loop: size, elsewhere: size });
            }
            let dump_before = is_among(&options.dump_before, pass);
            list.steps.push(ListedPass { pass, cause, dump_before, dump_after: is_among(&options.dump_after, pass) });
        }
        list.has_dumps = list.steps.iter().any(|step| step.dump_before || step.dump_after);
        Ok(list)
    }

    /// The passes of -O1, with no dumps, whatever the options choose.
    pub fn at_o1(options: &Options) -> PassList {
        PassList::new(&Options { verify_each: options.verify_each, ..Options::default() }).unwrap_or_default()
    }

    /// Whether it dumps the function of this name.
    pub fn dumps(&self, function: &str) -> bool {
        self.has_dumps && self.dump_function.as_deref().is_none_or(|wanted| wanted == function)
    }

    /// The steps that a region takes before, during and after its turn. The first need not know what is live out.
    pub(super) fn around_turn(&self) -> [&[ListedPass]; 3] {
        let is_early = |step: &&ListedPass| step.pass.level == OptLevel::O1 && step.pass.name != DEAD_INSTRUCTIONS;
        let (before, rest) = self.steps.split_at(self.steps.iter().take_while(is_early).count());
        let (during, after) = rest.split_at(rest.iter().take_while(|step| step.pass.name == DEAD_INSTRUCTIONS).count());
        [before, during, after]
    }

    /// The part of this list that a small function goes through before it is frozen.
    pub fn for_callees(&self) -> PassList {
        self.as_far_as(LAST_BEFORE_FREEZING)
    }

    /// The part that a function goes through before it is [studied](super::Optimizer::study).
    pub fn for_study(&self) -> PassList {
        self.as_far_as(LAST_BEFORE_STUDY)
    }

    fn as_far_as(&self, last: &str) -> PassList {
        let early = PASSES.split_inclusive(|pass| pass.name == last).next().unwrap_or_default();
        let steps = self.steps.iter().take_while(|step| early.iter().any(|pass| pass.name == step.pass.name));
        let steps = steps.map(|step| ListedPass { dump_before: false, dump_after: false, ..*step }).collect();
        PassList { steps, has_dumps: false, dump_function: None, ..*self }
    }
}

fn passes_of(level: OptLevel) -> Result<Vec<(&'static Pass, Option<Cause>)>, String> {
    let mut passes = Vec::new();
    for pass in PASSES.iter().filter(|pass| pass.level <= level) {
        passes.push((pass, None));
        for &(_, cause, names) in REPEATS.iter().filter(|(after, ..)| *after == pass.name) {
            for name in names {
                passes.push((find(name)?, Some(cause)));
            }
        }
    }
    Ok(passes)
}

fn find(name: &str) -> Result<&'static Pass, String> {
    PASSES.iter().find(|pass| pass.name == name).ok_or_else(|| format!("unknown optimizer pass: {name}"))
}

fn find_all(names: &[String]) -> Result<Vec<&'static Pass>, String> {
    names.iter().map(|name| find(name)).collect()
}
