//! Evaluates the expressions that give arrays and structs, and finds their parts.

use super::Refusal;
use super::machine::{Machine, OUT_OF_RANGE, Step, Stop, Variable, invalid};
use super::memory::{Layout, Place};
use super::tree::*;

/// Cells are large, so more would take too much memory.
const MOST_CELLS: usize = 1 << 24;
/// Cells are cleared and copied in bulk, which is quick.
const CELLS_A_STEP: usize = 128;

impl Machine<'_> {
    /// Where an array, a struct, a field or an element lies. Only a temporary is new.
    pub fn place(&mut self, expression: &Expression) -> Step<Place> {
        match &*expression.form {
            Form::Text(text) => Ok(Place::text(text)),
            Form::Variable(name) => match self.variable(*name)? {
                Variable::Place(place) => Ok(place.clone()),
                Variable::Scalar(_) => invalid("expected an array or a struct"),
            },
            Form::Parenthesised(inner) => self.place(inner),
            Form::Conditional(condition, then, otherwise) => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.struct_copy_or_slice(chosen)
            }
            Form::Call(name, arguments) => match self.call_named(*name, arguments)? {
                Some(Variable::Place(result)) => Ok(result),
                _ => invalid("expected a struct"),
            },
            Form::Struct(name, fields) => {
                let layout = self.named_layout(*name)?;
                let literal = self.allocate(layout)?;
                for (name, value) in fields {
                    self.store(&field(&literal, *name)?, value)?;
                }
                Ok(literal)
            }
            Form::Field(base, name) => field(&self.place(base)?, *name),
            Form::Index(base, index) => self.array(base)?.0.element(self.integer(index)?).ok_or(OUT_OF_RANGE),
            Form::Slice(base, low, high) => {
                let (whole, length) = self.array(base)?;
                let low = low.as_ref().map_or(Ok(0), |low| self.integer(low))?;
                let high = high.as_ref().map_or(Ok(length as i128), |high| self.integer(high))?;
                whole.slice(low, high).ok_or(OUT_OF_RANGE)
            }
            _ => invalid("expected an array or a struct"),
        }
    }

    /// An array or slice, and its length.
    pub fn array(&mut self, expression: &Expression) -> Step<(Place, usize)> {
        let place = self.place(expression)?;
        let Layout::Array(_, length) = place.layout else { return invalid("expected an array") };
        Ok((place, length))
    }

    /// What `let` and `?:` make of a struct or an array.
    pub fn struct_copy_or_slice(&mut self, expression: &Expression) -> Step<Place> {
        let place = self.place(expression)?;
        let Layout::Struct(_) = place.layout else { return Ok(place) };
        self.spend_on(&place.layout)?;
        Ok(place.copy())
    }

    /// A list is stored element by element, which is right as it only ever fills a new place.
    pub fn store(&mut self, target: &Place, source: &Expression) -> Step<()> {
        match (&target.layout, &*source.form) {
            (Layout::Scalar(ty), _) => target.cells()[0].set(self.value_as(source, *ty)?),
            (Layout::Array(_, length), Form::List(list)) if list.len() == *length => {
                for (index, element) in (0..).zip(list) {
                    self.store(&target.element(index).unwrap(), element)?;
                }
            }
            (Layout::Array(..), _) => return invalid("expected a list of the array's length"),
            (Layout::Struct(_), _) => {
                let source = self.place(source)?;
                if source.layout != target.layout {
                    return invalid("expected another struct");
                }
                self.spend_on(&source.layout)?;
                target.store(&source);
            }
        }
        Ok(())
    }

    pub fn allocate(&mut self, layout: Layout) -> Step<Place> {
        self.spend_on(&layout)?;
        Ok(Place::zeroed(layout))
    }

    fn spend_on(&mut self, layout: &Layout) -> Step<()> {
        match layout.n_cells() {
            MOST_CELLS.. => Err(Stop::Refuse(Refusal::TooLong)),
            n_cells => self.spend((n_cells / CELLS_A_STEP) as u64),
        }
    }
}

fn field(whole: &Place, name: Name) -> Step<Place> {
    whole.field(name).map_or_else(|| invalid("no such field"), Ok)
}
