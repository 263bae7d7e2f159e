//! The syntax tree of a file, for `--emit=ast`.

use std::io::{self, Write};

use crate::front::si::syntax::lexer::{Cut, Pieces};
use crate::front::si::syntax::outline::{Form, Initialiser, Outline, ParameterItem, TypeItem};
use crate::front::si::syntax::token::{Kind, Token};
use crate::front::si::syntax::tree::{Node, Role};
use crate::front::si::syntax::{Parser, scalar};
use crate::support::source::{File, Span};

/// Deeper nodes are indented no further, which keeps the text linear in the source's size.
const MAX_INDENT: usize = 40;

/// Writes the declarations of `file`, which has no syntax error, and the tree of each body.
pub fn tree(file: File, out: &mut impl Write) -> io::Result<()> {
    let outline = Outline::of(file);
    let text = |span| String::from_utf8_lossy(file.slice(span).trim_ascii());
    let word = |token: Token| text(token.span(file));
    let ty = |TypeItem { name, form }| {
        let prefix = |is_const| if is_const { "const " } else { "" };
        match form {
            Form::Named => word(name).into_owned(),
            Form::Reference { is_const } => format!("&{}{}", prefix(is_const), word(name)),
            Form::Slice { is_const } => format!("[{}{}]", prefix(is_const), word(name)),
            Form::Bracketed(span) => text(span).into_owned(),
        }
    };
    let named = |item: ParameterItem| format!("{}: {}", word(item.name), ty(item.ty));
    for &path in &outline.imports {
        writeln!(out, "Import {}", text(path))?;
    }
    for item in &outline.structs {
        writeln!(out, "Struct {}", word(item.name))?;
        item.fields.iter().try_for_each(|&field| writeln!(out, "  {}", named(field)))?;
    }
    let mut printer = TreePrinter { file, out, depth: 0, roots: Vec::new(), subtree_starts: Vec::new() };
    for value in &outline.values {
        let role = if value.is_constant { "Const" } else { "Global" };
        writeln!(printer.out, "{role} {}: {}", word(value.name), ty(value.ty))?;
        if let Initialiser::Expression(span) | Initialiser::List(span) = value.initialiser {
            printer.initialiser(span)?;
        }
    }
    for function in &outline.functions {
        let role = if function.body.len == 0 {
            "Extern"
        } else if function.is_public {
            "PublicFunction"
        } else {
            "Function"
        };
        let parameters: Vec<_> = outline.parameters_of(function).map(named).collect();
        let result = function.result.map_or("void".into(), word);
        writeln!(printer.out, "{role} {}({}): {result}", word(function.name), parameters.join(", "))?;
        if function.body.len > 0 {
            printer.body(function.body)?;
        }
    }
    Ok(())
}

struct TreePrinter<'a, W> {
    file: File<'a>,
    out: W,
    depth: usize,
    /// The finished subtrees that have no parent yet.
    roots: Vec<usize>,
    /// For each node, the first node of its subtree.
    subtree_starts: Vec<usize>,
}

impl<W: Write> TreePrinter<'_, W> {
    fn initialiser(&mut self, span: Span) -> io::Result<()> {
        let (mut parser, mut tokens, mut at) = (Parser::default(), Vec::new(), 0);
        Pieces::new(self.file, span, Cut::Nowhere).lex_next(&mut tokens);
        self.depth = 1;
        let closers = [Kind::Comma, Kind::RightBracket, Kind::End];
        while let Some(closer) = parser.parse_constant(self.file, &tokens, at, &closers, "") {
            self.nodes(&parser.nodes)?;
            self.subtree(&parser.nodes, parser.nodes.len() - 1)?;
            at = closer + 1;
        }
        Ok(())
    }

    fn body(&mut self, span: Span) -> io::Result<()> {
        let (mut parser, mut tokens) = (Parser::default(), Vec::new());
        let mut pieces = Pieces::new(self.file, span, Cut::BetweenStatements);
        self.depth = 1;
        while !pieces.is_finished() {
            pieces.lex_next(&mut tokens);
            parser.parse_body(self.file, &tokens, pieces.is_finished());
            self.nodes(&parser.nodes)?;
        }
        Ok(())
    }

    /// Finds each node's subtree, and prints those of statements.
    fn nodes(&mut self, nodes: &[Node]) -> io::Result<()> {
        self.roots.clear();
        self.subtree_starts.clear();
        for (index, node) in nodes.iter().enumerate() {
            let children = match operand_count(node.role) {
                _ if matches!(node.role, Role::Call | Role::EndStruct | Role::EndList) => {
                    self.roots.iter().rev().take_while(|&&root| !opens_brackets(nodes[root].role)).count() + 1
                }
                count => count.unwrap_or(self.roots.len()),
            };
            let first_child = self.roots.drain(self.roots.len() - children..).next();
            self.subtree_starts.push(first_child.map_or(index, |child| self.subtree_starts[child]));
            if operand_count(node.role).is_some() {
                self.roots.push(index);
                continue;
            }
            self.depth -= usize::from(node.role.closes_block() || node.role == Role::ElseIf);
            let is_else_of_chain = node.role == Role::Else && self.is_before_if(*node);
            if (node.role == Role::Else && !is_else_of_chain) || !node.role.closes_block() {
                self.subtree(nodes, index)?;
            }
            self.depth += usize::from(node.role.opens_block());
        }
        Ok(())
    }

    fn is_before_if(&self, node: Node) -> bool {
        scalar::next(self.file, node.token().span(self.file).end()).0.kind == Kind::If
    }

    fn subtree(&mut self, nodes: &[Node], root: usize) -> io::Result<()> {
        let mut stack = vec![(root, self.depth)];
        while let Some((index, depth)) = stack.pop() {
            let label = label(self.file, nodes[index]);
            if let Some(label) = &label {
                writeln!(self.out, "{:indent$}{label}", "", indent = 2 * depth.min(MAX_INDENT))?;
            }
            let mut end = index;
            while end > self.subtree_starts[index] {
                stack.push((end - 1, depth + usize::from(label.is_some())));
                end = self.subtree_starts[end - 1];
            }
        }
        Ok(())
    }
}

fn opens_brackets(role: Role) -> bool {
    matches!(role, Role::Arguments | Role::Struct | Role::InnerStruct | Role::List)
}

/// How many subtrees a node takes; `None` for a statement, which takes all that are left.
fn operand_count(role: Role) -> Option<usize> {
    use Role::*;
    match role {
        Variable | Integer | NegativeInteger | Float | String | Boolean | Arguments | Call | OpenBound => Some(0),
        TypeName | Constant | Length | Label | While => Some(0),
        Struct | InnerStruct | FieldName | EndStruct | List | EndList => Some(0),
        Argument | Field | FieldPlace | ReadFieldPlace => Some(1),
        Unary | Cast | CastLiteral | LogicalLeft | Question | Otherwise | SliceType | Element => Some(1),
        Binary | Logical | Index | Place | ReadPlace | CaseValue => Some(2),
        Conditional | Slice | ArrayType => Some(3),
        _ => None,
    }
}

/// The line for a node; `None` for one that only marks a place.
fn label(file: File, node: Node) -> Option<String> {
    use Role::*;
    let text = std::string::String::from_utf8_lossy(node.token().text(file));
    Some(match node.role {
        LogicalLeft | Question | Otherwise | Arguments | Argument | Constant | Length | While => return None,
        Struct | InnerStruct | List => return None,
        EndStruct => format!("Struct {text}"),
        EndList => "List".to_owned(),
        NegativeInteger => format!("Integer -{text}"),
        CastLiteral => format!("Cast {text}"),
        LetZero | LetList => format!("Let {text}"),
        WhileBody => "While".to_owned(),
        SliceType | ArrayType if node.kind == Kind::Name => format!("{:?} const", node.role),
        Variable | Integer | Float | String | Boolean | Binary | Unary | Cast | Logical | Call | TypeName | Let
        | Assign | Label | For | Case | Field | FieldName | FieldPlace | ReadFieldPlace => {
            format!("{:?} {text}", node.role)
        }
        role => format!("{role:?}"),
    })
}
