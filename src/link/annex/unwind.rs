//! `.eh_frame`, from the frame events of each function.

use gimli::write::{CallFrameInstruction, CommonInformationEntry, EhFrame, FrameDescriptionEntry, FrameTable};
use gimli::{Encoding, Format, Register, SectionId, X86_64};

use super::section::{Annex, Purpose, Recorder, code_address};
use crate::link::code::FrameChange;
use crate::link::layout::Layout;
use crate::target::Body;

/// gimli holds a whole table in a form ten times the size of its bytes, so it is given this many functions at a time.
const BATCH: usize = 512;

/// DWARF's number for each register, by its encoding.
const REGISTERS: [u16; 16] = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];

pub fn frames(layout: &Layout) -> gimli::write::Result<Annex> {
    let mut section = EhFrame(Recorder::new());
    for bodies in layout.bodies.chunks(BATCH) {
        let mut table = FrameTable::default();
        let common = table.add_cie(state_on_entry());
        for body in bodies {
            table.add_fde(common, describe(layout, body));
        }
        table.write_eh_frame(&mut section)?;
    }
    Ok(section.0.take(SectionId::EhFrame, Purpose::Unwinding))
}

fn state_on_entry() -> CommonInformationEntry {
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
    let mut entry = CommonInformationEntry::new(encoding, 1, -8, X86_64::RA);
    entry.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    entry.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, 8));
    entry.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -8));
    entry
}

fn describe(layout: &Layout, body: &Body) -> FrameDescriptionEntry {
    let (code, module) = (layout.code(body), layout.module);
    let mut entry = FrameDescriptionEntry::new(code_address(layout.positions[body.function]), code.bytes.len() as u32);
    if module.entry() == Some(body.function) {
        // Nothing called the entry point, so a backtrace ends here.
        entry.add_instruction(0, CallFrameInstruction::Undefined(X86_64::RA));
    }
    let mut base = X86_64::RSP;
    for event in code.frame_events {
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
            FrameChange::Saved { register, depth } => {
                CallFrameInstruction::Offset(Register(REGISTERS[usize::from(register)]), -(depth as i32))
            }
        };
        entry.add_instruction(event.offset, instruction);
    }
    entry
}
