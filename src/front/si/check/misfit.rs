//! The error for a literal that its type cannot hold, with a mend that suits its value.

use super::literal::{ESCAPES, magnitude};
use super::types::Scalar;
use crate::front::si::syntax::{Kind, Node, Role, literal};
use crate::support::source::{File, Problem, excerpt};

/// Where a literal's type came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Nothing asked for a type, so `as` may give it any.
    Default,
    Place,
    /// It stands alone before an `as` to this type.
    Cast(Scalar),
}

/// Why the literal `node` is not a `ty`.
#[cold]
pub fn misfit(file: File, node: Node, ty: Scalar, origin: Origin) -> Problem {
    let (token, is_negative) = (node.token(), node.role == Role::NegativeInteger);
    let text = format!("{}{}", if is_negative { "-" } else { "" }, excerpt(token.text(file)));
    let problem = |message: String| Problem::new(token.span(file), message);
    match node.kind {
        Kind::Character if magnitude(file, token).is_none() => {
            problem(format!("invalid character literal {text}: it holds one ASCII character or one escape"))
                .with_help(if text.contains('\\') { ESCAPES } else { "a string has double quotes" })
        }
        Kind::Float if ty.is_float() => {
            problem(format!("the literal `{text}` is too large for `{ty}`")).with_help(INFINITY)
        }
        Kind::Float | Kind::Name => problem(format!("expected `{ty}`, found the float literal `{text}`"))
            .with_help(format!("nothing converts implicitly; write `{text} as {ty}`, or an integer literal")),
        _ if ty.is_float() => {
            problem(format!("`{ty}` cannot hold the literal `{text}` exactly")).with_help(rounding(file, node, ty))
        }
        _ => {
            let number = magnitude(file, token).map(|number| if is_negative { -number } else { number });
            let holds = |wide: &Scalar| number.is_some_and(|number| wide.range().contains(&number));
            let mend = match ([Scalar::Long, Scalar::Ulong].into_iter().find(holds), origin) {
                (Some(wide), Origin::Default) => format!("; give it a wider type, as in `{text} as {wide}`"),
                (Some(_), _) => format!("; use another type, or wrap it with `{text} as {ty}`"),
                (None, Origin::Default) => format!("; {}", rounding(file, node, Scalar::Double)),
                (None, Origin::Cast(to)) if to.is_float() => format!("; {}", rounding(file, node, to)),
                (None, _) => String::new(),
            };
            let help = format!("`{ty}` holds {} to {}{mend}", ty.range().start(), ty.range().end());
            problem(format!("the literal `{text}` does not fit in `{ty}`")).with_help(help)
        }
    }
}

const INFINITY: &str = "write infinity as `inf`";

/// Help that gives the float literal nearest to the integer literal `node`.
fn rounding(file: File, node: Node, ty: Scalar) -> String {
    let sign = if node.role == Role::NegativeInteger { "-" } else { "" };
    let decimal = match literal::significant_digits(node.token().text(file)) {
        (digits, 10) => digits.to_owned(),
        (digits, radix) => {
            // The first 30 digits are more than a `double` keeps.
            let (head, tail) = digits.split_at(digits.len().min(30));
            let head = u128::from_str_radix(head, radix).expect("30 hexadecimal digits fit");
            if tail.is_empty() { head.to_string() } else { (head as f64 * 16f64.powi(tail.len() as i32)).to_string() }
        }
    };
    let nearest = match ty {
        Scalar::Float => decimal.parse::<f32>().ok().filter(|x| x.is_finite()).map(|x| format!("{x:?}")),
        _ => decimal.parse::<f64>().ok().filter(|x| x.is_finite()).map(|x| format!("{x:?}")),
    };
    match nearest {
        Some(nearest) => format!("to round it, write a float literal, such as `{sign}{nearest}`"),
        None => format!("it is too large for `{ty}`; {INFINITY}"),
    }
}
