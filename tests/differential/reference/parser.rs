//! Recursive descent from tokens to the syntax tree.

use std::collections::HashMap;

use super::lexer;
use super::tree::*;
use super::value::Type;

type Parsed<T> = Result<T, String>;

pub fn parse(source: &str) -> Parsed<Program> {
    let tokens = lexer::tokens(source)?;
    let mut parser = Parser { source, tokens, ..Parser::default() };
    parser.find_globals();
    while !parser.peek(0).is_empty() {
        parser.piece(Piece::Optional, Parser::item)?;
    }
    Ok(parser.program)
}

#[derive(Default)]
struct Parser<'a> {
    source: &'a str,
    tokens: Vec<Span>,
    at: usize,
    names: HashMap<&'a str, Name>,
    spellings: Vec<&'a str>,
    /// The variables and constants in scope, which may hide `inf` and `nan`.
    in_scope: Vec<&'a str>,
    /// Whether this is a `case` value, outside any brackets.
    in_case: bool,
    program: Program,
}

impl<'a> Parser<'a> {
    /// They are in scope before their declarations too.
    fn find_globals(&mut self) {
        let mut depth = 0;
        for at in 0..self.tokens.len() {
            match (self.peek(at), self.peek(at + 2)) {
                ("{" | "(" | "[", _) => depth += 1,
                ("}" | ")" | "]", _) => depth -= 1,
                ("let" | "const", ":" | "=") if depth == 0 => self.in_scope.push(self.peek(at + 1)),
                _ => {}
            }
        }
    }

    fn item(&mut self) -> Parsed<()> {
        if self.eat("struct") {
            let declared = StructDeclaration { name: self.name()?, fields: self.fields(Parser::annotation)? };
            self.program.structs.push(declared);
            return Ok(());
        }
        if self.eat("let") || self.eat("const") {
            let global = self.declaration()?;
            self.program.globals.push(global);
            return Ok(());
        }
        self.eat("pub");
        self.expect("fn")?;
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.list(")", |parser| Ok((parser.name()?, parser.expect(":")?.annotation()?)))?;
        let result = if self.eat(":") && !self.eat("void") { Some(self.annotation()?) } else { None };
        let body = self.block_with(parameters.iter().map(|(name, _)| *name))?;
        self.program.functions.push(Function { name, parameters, result, body });
        Ok(())
    }

    fn declaration(&mut self) -> Parsed<Declaration> {
        let name = self.name()?;
        let annotation = self.eat(":").then(|| self.annotation()).transpose()?;
        let initialiser = (self.peek(0) == "=")
            .then(|| self.piece(Piece::Optional, |parser| parser.expect("=")?.expression()))
            .transpose()?;
        self.expect(";")?;
        self.in_scope.push(self.spellings[name]);
        Ok(Declaration { name, annotation, initialiser })
    }

    fn annotation(&mut self) -> Parsed<Annotation> {
        if self.eat("&") {
            self.eat("const");
            return Ok(Annotation::Reference(self.name()?));
        }
        if !self.eat("[") {
            return Ok(Annotation::Named(self.name()?));
        }
        self.eat("const");
        let element = Box::new(self.annotation()?);
        let annotation =
            if self.eat(";") { Annotation::Array(element, self.expression()?) } else { Annotation::Slice(element) };
        self.expect("]")?;
        Ok(annotation)
    }

    fn scalar_type(&mut self) -> Parsed<Type> {
        Type::named(self.next()).ok_or_else(|| self.expected("a type"))
    }

    fn block(&mut self) -> Parsed<Block> {
        self.block_with([])
    }

    /// A block in which these names are declared from the start.
    fn block_with(&mut self, declared: impl IntoIterator<Item = Name>) -> Parsed<Block> {
        let outer = self.in_scope.len();
        self.in_scope.extend(declared.into_iter().map(|name| self.spellings[name]));
        self.piece(Piece::Block, |parser| {
            let mut block = Vec::new();
            parser.expect("{")?;
            while !parser.eat("}") {
                block.push(parser.piece(Piece::Optional, Parser::placed_statement)?);
            }
            parser.in_scope.truncate(outer);
            Ok(block)
        })
    }

    fn placed_statement(&mut self) -> Parsed<(usize, Statement)> {
        Ok((self.tokens.get(self.at).map_or(0, |token| token.start), self.statement()?))
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let label = (self.peek(1) == ":").then(|| self.name()).transpose()?;
        self.eat(":");
        Ok(if self.peek(0) == "{" {
            Statement::Block(self.block()?)
        } else if self.eat("let") {
            Statement::Let(self.declaration()?)
        } else if self.eat("if") {
            Statement::If(self.condition()?, self.block()?, self.otherwise()?)
        } else if self.eat("while") {
            Statement::While(label, self.condition()?, self.block()?)
        } else if self.eat("for") {
            let name = self.expect("(")?.name()?;
            let (start, end) = (self.expect("in")?.expression()?, self.expect("..")?.expression()?);
            Statement::For(label, name, start, end, self.expect(")")?.block_with([name])?)
        } else if self.eat("switch") {
            self.switch()?
        } else {
            let statement = self.simple_statement()?;
            self.expect(";")?;
            statement
        })
    }

    fn simple_statement(&mut self) -> Parsed<Statement> {
        let has_operand = self.peek(1) != ";";
        Ok(if self.eat("return") {
            Statement::Return(has_operand.then(|| self.expression()).transpose()?)
        } else if self.eat("break") {
            Statement::Break(has_operand.then(|| self.name()).transpose()?)
        } else if self.eat("continue") {
            Statement::Continue(has_operand.then(|| self.name()).transpose()?)
        } else {
            let target = self.expression()?;
            let Some(operator) = self.peek(0).strip_suffix('=') else { return Ok(Statement::Evaluate(target)) };
            self.next();
            Statement::Assign(target, Operator::spelled(operator).map(|(operator, _)| operator), self.expression()?)
        })
    }

    fn switch(&mut self) -> Parsed<Statement> {
        let value = self.condition()?;
        self.expect("{")?;
        let mut cases = Vec::new();
        while self.peek(0) == "case" {
            cases.push(self.piece(Piece::Optional, |parser| {
                parser.in_case = true;
                let mut values = vec![parser.expect("case")?.expression()?];
                while parser.eat(",") {
                    values.push(parser.expression()?);
                }
                parser.in_case = false;
                Ok((values, parser.block()?))
            })?);
        }
        let otherwise = self.otherwise()?;
        self.expect("}")?;
        Ok(Statement::Switch(value, cases, otherwise))
    }

    fn otherwise(&mut self) -> Parsed<Block> {
        if self.peek(0) != "else" {
            return Ok(Vec::new());
        }
        self.piece(Piece::Optional, |parser| Ok(vec![parser.expect("else")?.placed_statement()?]))
    }

    fn condition(&mut self) -> Parsed<Expression> {
        let condition = self.expect("(")?.enclosed(Parser::expression)?;
        self.expect(")")?;
        Ok(condition)
    }

    fn expression(&mut self) -> Parsed<Expression> {
        let start = self.at;
        let first = self.binary(0)?;
        if !self.eat("?") {
            return Ok(first);
        }
        let form = Form::Conditional(first, self.expression()?, self.expect(":")?.expression()?);
        Ok(self.node(start, form))
    }

    /// Operands joined by operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Expression> {
        let start = self.at;
        let mut left = self.unary()?;
        while self.eat("as") {
            let form = Form::Cast(left, self.scalar_type()?);
            left = self.node(start, form);
        }
        while let Some((operator, tightness)) = Operator::spelled(self.peek(0)).filter(|found| found.1 > floor) {
            self.next();
            let form = Form::Binary(operator, left, self.binary(tightness)?);
            left = self.node(start, form);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expression> {
        let start = self.at;
        let Some(operator) = ["-", "!", "~"].into_iter().find(|operator| self.eat(operator)) else {
            return self.postfix();
        };
        let is_sign = operator == "-" && self.peek(0) != "-";
        let operand = self.unary()?;
        let form = match *operand.form {
            Form::Integer(n) if is_sign => Form::Integer(-n),
            Form::Float(single, double) if is_sign => Form::Float(-single, -double),
            _ => Form::Unary(operator, operand),
        };
        Ok(self.node(start, form))
    }

    fn postfix(&mut self) -> Parsed<Expression> {
        let start = self.at;
        let mut form = self.primary()?;
        while matches!(self.peek(0), "[" | ".") {
            let base = self.node(start, form);
            form = match self.next() {
                "." => Form::Field(base, self.name()?),
                _ => self.enclosed(|parser| parser.subscript(base))?,
            };
        }
        Ok(self.node(start, form))
    }

    fn subscript(&mut self, base: Expression) -> Parsed<Form> {
        let low = (self.peek(0) != "..").then(|| self.expression()).transpose()?;
        let form = match (low, self.eat("..")) {
            (Some(index), false) => Form::Index(base, index),
            (low, _) => Form::Slice(base, low, (self.peek(0) != "]").then(|| self.expression()).transpose()?),
        };
        self.expect("]")?;
        Ok(form)
    }

    fn primary(&mut self) -> Parsed<Form> {
        if let Some(literal) = lexer::literal(self.peek(0)) {
            self.next();
            return Ok(literal);
        }
        Ok(match (self.peek(0), self.peek(1)) {
            ("(", _) => Form::Parenthesised(self.condition()?),
            ("[", _) => Form::List(self.expect("[")?.list("]", Parser::expression)?),
            (_, "(") => Form::Call(self.name()?, self.expect("(")?.list(")", Parser::expression)?),
            (_, "{") if !self.in_case => Form::Struct(self.name()?, self.fields(Parser::expression)?),
            (word @ ("inf" | "nan"), _) if !self.in_scope.contains(&word) => {
                let value = if self.next() == "inf" { f64::INFINITY } else { f64::NAN };
                Form::Float(value as f32, value)
            }
            _ => Form::Variable(self.name()?),
        })
    }

    /// What `parse` reads here is within brackets, where even a `case` value may hold a struct literal.
    fn enclosed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let in_case = std::mem::take(&mut self.in_case);
        let parsed = parse(self);
        self.in_case = in_case;
        parsed
    }

    /// Those of a struct's declaration or literal. Each piece holds its comma, so that it can be left out.
    fn fields<T>(&mut self, value: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<(Name, T)>> {
        let mut fields = Vec::new();
        self.expect("{")?;
        while !self.eat("}") {
            self.piece(Piece::Optional, |parser| {
                fields.push((parser.name()?, value(parser.expect(":")?)?));
                parser.separator("}")
            })?;
        }
        Ok(fields)
    }

    fn separator(&mut self, close: &str) -> Parsed<()> {
        if self.peek(0) == close { Ok(()) } else { self.expect(",").map(drop) }
    }

    fn list<T>(&mut self, close: &str, element: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(close) {
            elements.push(self.enclosed(&element)?);
            self.separator(close)?;
        }
        Ok(elements)
    }

    fn name(&mut self) -> Parsed<Name> {
        let text = self.next();
        if !text.bytes().next().is_some_and(|first| lexer::is_word(first) && !first.is_ascii_digit()) {
            return Err(self.expected("a name"));
        }
        Ok(*self.names.entry(text).or_insert_with(|| {
            self.spellings.push(text);
            self.program.names.push(text.into());
            self.program.names.len() - 1
        }))
    }

    fn node(&mut self, start: usize, form: Form) -> Expression {
        self.record(Piece::Expression, start);
        form.into()
    }

    fn piece<T>(&mut self, piece: Piece, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.at;
        let parsed = parse(self)?;
        self.record(piece, start);
        Ok(parsed)
    }

    fn record(&mut self, piece: Piece, start: usize) {
        self.program.pieces.push((piece, self.tokens[start].start..self.tokens[self.at - 1].end));
    }

    /// A coming token; empty past the end.
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", |span| &self.source[span.clone()])
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek(0);
        self.at += 1;
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek(0) == token;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, token: &str) -> Parsed<&mut Self> {
        if self.next() == token { Ok(self) } else { Err(self.expected(token)) }
    }

    /// About the token just taken.
    fn expected(&self, wanted: &str) -> String {
        let rest = self.tokens.get(self.at - 1).map_or("the end", |span| &self.source[span.start..]);
        format!("expected {wanted} at {rest:.60}")
    }
}
