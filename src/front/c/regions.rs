//! A long body, cut into regions that can be lowered in any order.

use super::C;
use super::parse::{Earlier, Survey};
use super::workspace::Workspace;
use crate::front::front_end::{Body, Regions, Scratch};
use crate::ir::{Function, ParameterKind};
use crate::support::source::Span;
use crate::support::timing::Meter;

/// A body is cut only if it makes this many regions.
const LEAST_REGIONS: u32 = 4;
/// Every region has every parameter.
const MOST_PARAMETERS: usize = 1024;

pub struct CutBody<'a> {
    front_end: &'a C,
    body: Body<'a>,
    survey: Survey,
}

impl<'a> CutBody<'a> {
    pub fn new(front_end: &'a C, body: &Body<'a>, size: u32, scratch: &mut Scratch, meter: &mut Meter) -> Option<Self> {
        let (written, types) = (front_end.written(body), &front_end.tables.types);
        (written.marks >= size.saturating_mul(LEAST_REGIONS)).then_some(())?;
        let (function, lowered) = (types.function_type(written.ty)?, body.module.parameters_of(body.id));
        // Each parameter must be just a variable of the IR.
        let is_variable = |ty| {
            types.is_scalar(ty) && !types[ty].is_variably_modified && ty.qualifiers() & super::types::Ty::VOLATILE == 0
        };
        let has_plain_parameters = types.parameters_of(function).iter().all(|parameter| is_variable(parameter.ty))
            && (function.has_prototype || lowered.iter().all(|it| matches!(it.kind, ParameterKind::Result(_))))
            && !function.is_variadic
            && lowered.len() <= MOST_PARAMETERS;
        has_plain_parameters.then_some(())?;

        let lap = meter.begin("survey", || body.text.len as usize);
        let survey = scratch.get::<Workspace>().survey(front_end, body, size, LEAST_REGIONS as usize);
        meter.end(lap, || survey.as_ref().map_or(0, |survey| survey.starts.len()));
        Some(CutBody { front_end, body: *body, survey: survey? })
    }

    fn text(&self, number: usize) -> Span {
        let starts = &self.survey.starts;
        Span::new(starts[number].0, starts.get(number + 1).map_or(self.body.text.end(), |next| next.0))
    }

    fn lower_text<'s>(&self, number: usize, scratch: &'s mut Scratch, meter: &mut Meter) -> Option<&'s mut Function> {
        let region = (self.text(number), Earlier { survey: &self.survey, number });
        let function = scratch.get::<Workspace>().lower(self.front_end, &self.body, Some(region), meter).ok()?;
        // Any pointer may lead to any array.
        (function.region.may_share_arrays, function.region.may_share_addresses) = (self.survey.array_bytes > 0, true);
        Some(function)
    }
}

impl Regions for CutBody<'_> {
    fn count(&self) -> usize {
        self.survey.starts.len()
    }

    fn may_leave_facts(&self) -> bool {
        self.survey.has_initialisers
    }

    fn preview(
        &self,
        number: usize,
        scratch: &mut Scratch,
        meter: &mut Meter,
        visit: &mut dyn FnMut(&Function, &mut Meter),
    ) -> Option<()> {
        self.lower_text(number, scratch, meter).map(|function| visit(function, meter))
    }

    fn lower<'s>(&self, number: usize, scratch: &'s mut Scratch, meter: &mut Meter) -> Option<&'s mut Function> {
        let function = self.lower_text(number, scratch, meter)?;
        // The function's code can then take the place of its text.
        self.body.sources.release(self.text(number));
        Some(function)
    }
}
