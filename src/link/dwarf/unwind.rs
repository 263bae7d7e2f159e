//! `.eh_frame`, from the frame events of each function.

use gimli::write::{CallFrameInstruction, CommonInformationEntry, EhFrame, FrameDescriptionEntry, FrameTable};
use gimli::{Encoding, Format, Register, X86_64};

use super::writer::{ADDRESS_SIZE, SectionWriter, address_in, code_address};
use crate::ir::FunctionId;
use crate::link::code::{FrameChange, FrameEvent, PlacedFunction, WholeFunction};
use crate::link::section::{Section, SectionId};

/// The one relocation of a function's entry (FDE) lies this far in, after its length and its pointer to the CIE.
pub const FUNCTION_ADDRESS_IN_FDE: u32 = 8;

/// What a call or a push takes of the stack, in bytes.
const STACK_SLOT: i8 = 8;

/// gimli holds a whole table in a form ten times the size of its bytes, so it is given this many functions at a time.
const BATCH: usize = 512;

/// DWARF's number for each register, by its encoding.
const REGISTERS: [u16; 16] = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];

/// `entry_point` is the function where the process begins, if it is among `functions`.
pub fn unwind_section<'a>(
    functions: impl Iterator<Item = WholeFunction<impl Iterator<Item = PlacedFunction<'a>>>>,
    entry_point: Option<FunctionId>,
) -> gimli::write::Result<Section<'static>> {
    let (mut section, mut functions) = (EhFrame(SectionWriter::new()), functions.peekable());
    while functions.peek().is_some() {
        let mut table = FrameTable::default();
        let common = table.add_cie(state_on_entry());
        for function in functions.by_ref().take(BATCH) {
            table.add_fde(common, describe(function, entry_point));
        }
        table.write_eh_frame(&mut section)?;
    }
    Ok(section.0.finish(SectionId::EhFrame, ADDRESS_SIZE.into()))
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
    let (mut section, mut table) = (EhFrame(SectionWriter::new()), FrameTable::default());
    let common = table.add_cie(state_on_entry());
    for GlueFunction { section, offset, size, depths } in functions {
        let mut entry = FrameDescriptionEntry::new(address_in(section, offset), size);
        if depths.is_none() {
            entry.add_instruction(0, CallFrameInstruction::Undefined(X86_64::RA));
        }
        for (offset, depth) in depths.unwrap_or_default() {
            entry.add_instruction(offset, CallFrameInstruction::CfaOffset(depth as i32));
        }
        table.add_fde(common, entry);
    }
    table.write_eh_frame(&mut section).expect("these few instructions can be encoded");
    section.0.finish(SectionId::EhFrame, ADDRESS_SIZE.into())
}

fn state_on_entry() -> CommonInformationEntry {
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: ADDRESS_SIZE };
    let (code_alignment, data_alignment) = (1, -STACK_SLOT);
    let mut entry = CommonInformationEntry::new(encoding, code_alignment, data_alignment, X86_64::RA);
    entry.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    entry.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, STACK_SLOT.into()));
    entry.add_instruction(CallFrameInstruction::Offset(X86_64::RA, (-STACK_SLOT).into()));
    entry
}

fn describe<'a>(
    WholeFunction { id, offset, size, regions }: WholeFunction<impl Iterator<Item = PlacedFunction<'a>>>,
    entry_point: Option<FunctionId>,
) -> FrameDescriptionEntry {
    let mut entry = FrameDescriptionEntry::new(code_address(offset), size);
    if entry_point == Some(id) {
        // Nothing called the entry point, so a backtrace ends here.
        entry.add_instruction(0, CallFrameInstruction::Undefined(X86_64::RA));
    }
    let mut base = X86_64::RSP;
    let mut end = 0;
    let events = regions.flat_map(|PlacedFunction { lead, code, .. }| {
        // What holds at the start of a region holds in the padding before it too.
        let padding = std::mem::replace(&mut end, lead + code.bytes.len() as u32);
        let offset_of = move |offset| if offset == 0 { padding } else { lead + offset };
        code.frame_events.iter().map(move |event| FrameEvent { offset: offset_of(event.offset), ..*event })
    });
    for event in events {
        let mut measure_from = |register, depth: u32| {
            if std::mem::replace(&mut base, register) == register {
                CallFrameInstruction::CfaOffset(depth as i32)
            } else {
                CallFrameInstruction::Cfa(register, depth as i32)
            }
        };
        let instruction = match event.change {
            FrameChange::Depth(depth) => measure_from(X86_64::RSP, depth),
            FrameChange::DepthFromRax(depth) => measure_from(X86_64::RAX, depth),
            FrameChange::DepthFromRbp(depth) => measure_from(X86_64::RBP, depth),
            FrameChange::Saved { register, depth } => {
                CallFrameInstruction::Offset(Register(REGISTERS[usize::from(register)]), -(depth as i32))
            }
        };
        entry.add_instruction(event.offset, instruction);
    }
    entry
}
