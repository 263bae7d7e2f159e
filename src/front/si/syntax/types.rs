//! Parsing types.

use super::errors::MISPLACED_REFERENCE;
use super::parser::{Cursor, Parsed, Reported};
use super::token::Kind;
use super::tree::Role;

impl Cursor<'_> {
    /// A type other than a reference. `outermost` is the role that begins its outermost length.
    #[inline(always)]
    pub fn written_type(&mut self, outermost: Role) -> Parsed {
        if !self.peek().kind.is_type_name() {
            return self.bracketed_type(outermost);
        }
        let name = self.take();
        self.add(Role::TypeName, name);
        Ok(())
    }

    fn bracketed_type(&mut self, outermost: Role) -> Parsed {
        let first = self.at;
        while self.eat(Kind::LeftBracket) {
            if self.peek().is_word(self.file, "const") {
                self.at += 1;
            }
        }
        if self.peek().kind == Kind::Ampersand {
            self.report_expected("a type", Some(MISPLACED_REFERENCE));
            return Err(Reported);
        }
        // The brackets close in the reverse of the order in which they opened.
        let mut opened = self.at;
        let name = self.type_name()?;
        self.add(Role::TypeName, name);
        while opened > first {
            let marker = self.tokens[opened - 1];
            opened -= if marker.kind == Kind::LeftBracket { 1 } else { 2 };
            if self.eat(Kind::Semicolon) {
                self.add(if opened == first { outermost } else { Role::Constant }, self.peek());
                self.expression()?;
                self.add(Role::ArrayType, marker);
            } else {
                self.add(Role::SliceType, marker);
            }
            self.expect(Kind::RightBracket, "`]`")?;
        }
        Ok(())
    }
}
