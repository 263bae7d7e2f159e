//! `.eh_frame`, from the frame events of each function.
//!
//! Its few kinds of record are written here, since gimli's table of them took a sixth of the time of writing a program.

use gimli::constants::*;
use gimli::leb128::write::unsigned;
use gimli::{Register, X86_64};

use super::writer::ADDRESS_SIZE;
use crate::ir::FunctionId;
use crate::link::code::{FrameChange, FrameEvent, PlacedFunction, WholeFunction};
use crate::link::section::{Referent, RelocationKind, Section, SectionId, SectionRelocation};

/// The one relocation of a function's entry (FDE) lies this far in, after its length and its pointer to the CIE.
pub const FUNCTION_ADDRESS_IN_FDE: u32 = 8;

/// What a call or a push takes of the stack, in bytes.
const STACK_SLOT: u8 = 8;

/// DWARF's number for each register, by its encoding.
const REGISTERS: [u8; 16] = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];

/// One common entry (CIE), and then one for each function.
struct Table {
    bytes: Vec<u8>,
    relocations: Vec<SectionRelocation>,
    /// Where the newest entry starts.
    entry: usize,
    /// The offset in its function that it has reached, and the register that the frame is then measured from.
    reached: u32,
    base: Register,
}

impl Table {
    fn new() -> Table {
        // Room for the length, the id of a CIE, the version, and the promise of an encoding for addresses
        let mut bytes = [&[0; 8], &b"\x01zR\0"[..]].concat();
        let (code_unit, minus_one_slot, return_address) = (1, 0x80 - STACK_SLOT, X86_64::RA.0 as u8);
        bytes.extend([code_unit, minus_one_slot, return_address, 1, DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0]);
        bytes.extend([DW_CFA_def_cfa.0, X86_64::RSP.0 as u8, STACK_SLOT, DW_CFA_offset.0 | return_address, 1]);
        Table { bytes, relocations: Vec::new(), entry: 0, reached: 0, base: X86_64::RSP }
    }

    fn end_entry(&mut self) {
        self.bytes.resize(self.bytes.len().next_multiple_of(ADDRESS_SIZE.into()), DW_CFA_nop.0);
        let (length, rest) = self.bytes[self.entry..].split_first_chunk_mut().expect("it has room for its length");
        *length = (rest.len() as u32).to_le_bytes();
    }

    /// A backtrace ends at one that `is_outermost`.
    fn begin_function(&mut self, section: SectionId, offset: u32, size: u32, is_outermost: bool) {
        self.end_entry();
        (self.entry, self.reached, self.base) = (self.bytes.len(), 0, X86_64::RSP);
        let (start, kind, referent) = (self.entry as u32, RelocationKind::Relative32, Referent::Section(section));
        self.relocations.push(SectionRelocation {
            offset: start + FUNCTION_ADDRESS_IN_FDE,
            kind,
            referent,
            addend: offset.into(),
        });
        // The length, the distance back to the CIE, the address and the size. No further data follows.
        self.bytes.extend([0, start + 4, 0, size].map(u32::to_le_bytes).as_flattened());
        self.bytes.push(0);
        if is_outermost {
            self.bytes.extend([DW_CFA_undefined.0, X86_64::RA.0 as u8]);
        }
    }

    #[inline]
    fn add(&mut self, FrameEvent { offset, change }: FrameEvent) {
        match offset - std::mem::replace(&mut self.reached, offset) {
            0 => {}
            step @ ..0x40 => self.bytes.push(DW_CFA_advance_loc.0 | step as u8),
            step @ ..0x100 => self.bytes.extend([DW_CFA_advance_loc1.0, step as u8]),
            step => self.bytes.extend([DW_CFA_advance_loc4.0].into_iter().chain(step.to_le_bytes())),
        }
        let (base, operand) = match change {
            FrameChange::Depth(depth) => (X86_64::RSP, depth),
            FrameChange::DepthFromRax(depth) => (X86_64::RAX, depth),
            FrameChange::DepthFromRbp(depth) => (X86_64::RBP, depth),
            FrameChange::Saved { depth, .. } => (self.base, depth / u32::from(STACK_SLOT)),
        };
        match change {
            FrameChange::Saved { register, .. } => self.bytes.push(DW_CFA_offset.0 | REGISTERS[usize::from(register)]),
            _ if std::mem::replace(&mut self.base, base) == base => self.bytes.push(DW_CFA_def_cfa_offset.0),
            _ => self.bytes.extend([DW_CFA_def_cfa.0, base.0 as u8]),
        }
        unsigned(&mut self.bytes, operand.into()).expect("a vector takes any bytes");
    }

    fn finish(mut self) -> Section<'static> {
        self.end_entry();
        Section::from_bytes(SectionId::EhFrame, ADDRESS_SIZE.into(), self.bytes, self.relocations)
    }
}

/// `entry_point` is the function where the process begins, if it is among `functions`.
pub fn unwind_section<'a>(
    functions: impl Iterator<Item = WholeFunction<impl Iterator<Item = PlacedFunction<'a>>>>,
    entry_point: Option<FunctionId>,
) -> gimli::write::Result<Section<'static>> {
    let mut table = Table::new();
    for WholeFunction { id, offset, size, regions } in functions {
        table.begin_function(SectionId::Text, offset, size, entry_point == Some(id));
        let mut end = 0;
        for PlacedFunction { lead, code, .. } in regions {
            // What holds at the start of a region holds in the padding before it too.
            let padding = std::mem::replace(&mut end, lead + code.bytes.len() as u32);
            for &FrameEvent { offset, change } in code.frame_events {
                table.add(FrameEvent { offset: if offset == 0 { padding } else { lead + offset }, change });
            }
        }
        i32::try_from(table.bytes.len()).map_err(|_| gimli::write::Error::ValueTooLarge)?;
    }
    Ok(table.finish())
}

/// A function that the linker adds.
pub struct GlueFunction {
    pub section: SectionId,
    pub offset: u32,
    pub size: u32,
    /// From each offset on, how far the caller's stack pointer is above `rsp`. `None` if nothing calls the function.
    pub depths: Option<Vec<(u32, u32)>>,
}

pub fn glue_unwind_section(functions: impl IntoIterator<Item = GlueFunction>) -> Section<'static> {
    let mut table = Table::new();
    for GlueFunction { section, offset, size, depths } in functions {
        table.begin_function(section, offset, size, depths.is_none());
        for (offset, depth) in depths.unwrap_or_default() {
            table.add(FrameEvent { offset, change: FrameChange::Depth(depth) });
        }
    }
    table.finish()
}
