//! Cuts a long body into regions, which can then be lowered in any order.
//!
//! A region needs the types of the locals that earlier ones declare. The survey reads those that are written, as in
//! `let x: int`. A region with any other outermost `let` is lowered at once to learn them, and its IR is kept.
//!
//! Nothing here reports an error. It gives up, and the function is then lowered whole.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::body::Workspace;
use super::check::earlier::{self, Allocated, Declared, Earlier, SharedLocals};
use super::check::{MAX_DATA_BYTES, Outer, Scalar, TopLevel, is_gathered};
use super::syntax::lexer::MAX_TOKENS;
use super::syntax::survey::{Let, Survey};
use crate::front::front_end::{Body, Regions, Scratch};
use crate::front::name_table::Key;
use crate::ir::{Function, ParameterKind};
use crate::support::source::Span;
use crate::support::timing::Meter;

/// A body is cut only if it is as long as this many regions. Its bytes then show that most need no survey.
const LEAST_REGIONS: u32 = 4;
/// Every region has every parameter.
const MOST_PARAMETERS: usize = 1024;

struct Region {
    text: Span,
    /// Of the first local that it declares for later regions.
    first_number: u32,
    /// What the earlier ones leave to be released.
    allocated: Allocated,
    kept: Mutex<Option<Function>>,
}

pub struct CutBody<'a> {
    body: Body<'a>,
    top_level: &'a TopLevel,
    regions: Vec<Region>,
    locals: SharedLocals,
    has_initialisers: bool,
    /// What the regions so far count towards the limits of a function.
    tokens: AtomicU64,
    array_bytes: AtomicU64,
}

impl<'a> CutBody<'a> {
    pub fn new(
        body: &Body<'a>,
        top_level: &'a TopLevel,
        size: u32,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Option<Self> {
        let (least, parameters) = (size.saturating_mul(LEAST_REGIONS), body.module.parameters_of(body.id).len());
        if body.text.len < least || parameters > MOST_PARAMETERS {
            return None;
        }
        let file = body.sources.file_at(body.text.start);
        let mut survey = Survey::new(file, body.text);
        if !survey.has_cut(least) {
            return None;
        }

        let (tokens, array_bytes) = Default::default();
        let mut cut = CutBody {
            body: *body,
            top_level,
            regions: Vec::new(),
            locals: SharedLocals::default(),
            has_initialisers: false,
            tokens,
            array_bytes,
        };
        cut.locals.next_number = parameters as u32;
        let gathers = body.module.parameters_of(body.id).iter().any(|it| is_gathered(&body.module.shapes, it));
        let (mut start, mut declared) = (body.text.start, Vec::new());
        while start < body.text.end() {
            // A small struct among the parameters is a local of the first region.
            let (lap, mut has_all_types) = (meter.begin("survey", || 0), !(gathers && cut.regions.is_empty()));
            declared.clear();
            let end = survey.next_cut(size, &mut |Let { name, written_type, has_initialiser }| {
                let shape = written_type.and_then(|token| top_level.shape_named(file, token));
                let shape = shape.filter(|&shape| Scalar::of_shape(shape).is_none_or(Scalar::is_value));
                declared.extend(shape.map(|shape| (Key::at(file, name), Declared::Whole(shape))));
                has_all_types &= shape.is_some();
                cut.has_initialisers |= has_initialiser;
                has_all_types
            });
            let text = Span::new(start, end.unwrap_or(body.text.end()));
            let (first_number, allocated) = (cut.locals.next_number, cut.locals.allocated);
            cut.regions.push(Region { text, first_number, allocated, kept: Mutex::default() });
            if has_all_types {
                cut.locals.add(&body.module.shapes, declared.iter().copied())?;
            }
            meter.end(lap.with_items_in(|| text.len as usize), || 1);
            if !has_all_types {
                cut.lower_newest(scratch.get(), meter)?;
            }
            start = text.end();
        }
        Some(cut)
    }

    fn lower_newest(&mut self, workspace: &mut Workspace, meter: &mut Meter) -> Option<()> {
        let tokens = self.lower_text(self.regions.len() - 1, workspace, meter)?;
        self.count_towards_limits(tokens, workspace)?;
        let (shapes, locals) = (&self.body.module.shapes, workspace.checker.scopes.outermost());
        self.locals.add(shapes, locals.map(|(key, local)| (key, Declared::of(shapes, local))))?;
        self.regions.last_mut()?.kept = Mutex::new(Some(workspace.builder.function().clone()));
        Some(())
    }

    /// Returns how many tokens the region has.
    fn lower_text(&self, number: usize, workspace: &mut Workspace, meter: &mut Meter) -> Option<usize> {
        let (Region { text, first_number, allocated, .. }, module) = (&self.regions[number], self.body.module);
        let outer = Outer {
            module,
            sources: self.body.sources,
            top_level: self.top_level,
            earlier: Some(Earlier { locals: &self.locals, first_number: *first_number, allocated: *allocated }),
        };
        let tokens = workspace.lower_region(&self.body, outer, *text, meter)?;
        let Workspace { checker, builder, .. } = workspace;
        let mut number = *first_number;
        for (_, local) in checker.scopes.outermost() {
            number = earlier::export(builder, module, number, local);
        }
        builder.finish();
        Some(tokens)
    }

    fn count_towards_limits(&self, tokens: usize, workspace: &Workspace) -> Option<()> {
        let is_within = |total: &AtomicU64, added, limit| total.fetch_add(added, Relaxed) + added <= limit;
        (is_within(&self.tokens, tokens as u64, MAX_TOKENS as u64)
            && is_within(&self.array_bytes, workspace.checker.array_bytes(), MAX_DATA_BYTES))
        .then_some(())
    }
}

impl Regions for CutBody<'_> {
    fn count(&self) -> usize {
        self.regions.len()
    }

    fn may_leave_facts(&self) -> bool {
        let parameters = self.body.module.parameters_of(self.body.id);
        self.has_initialisers || parameters.iter().any(|parameter| parameter.kind == ParameterKind::Length)
    }

    fn preview(
        &self,
        number: usize,
        scratch: &mut Scratch,
        meter: &mut Meter,
        visit: &mut dyn FnMut(&Function, &mut Meter),
    ) -> Option<()> {
        let (workspace, kept) = (scratch.get::<Workspace>(), self.regions[number].kept.lock().ok()?);
        if kept.is_none() {
            self.lower_text(number, workspace, meter)?;
        }
        visit(kept.as_ref().unwrap_or(workspace.builder.function()), meter);
        Some(())
    }

    fn lower<'s>(&self, number: usize, scratch: &'s mut Scratch, meter: &mut Meter) -> Option<&'s mut Function> {
        let workspace = scratch.get::<Workspace>();
        if let Some(kept) = self.regions[number].kept.lock().ok()?.take() {
            *workspace.builder.function_mut() = kept;
        } else {
            let tokens = self.lower_text(number, workspace, meter)?;
            self.count_towards_limits(tokens, workspace)?;
        }
        // The function's code can then take the place of its text.
        self.body.sources.release(self.regions[number].text);
        let function = workspace.builder.function_mut();
        (function.region.may_share_arrays, function.region.may_share_addresses) =
            (self.locals.has_arrays, self.locals.has_slices);
        Some(function)
    }
}
