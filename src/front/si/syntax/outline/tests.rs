//! Neither the threads nor the sharing of signatures may change an outline.

use super::*;
use crate::front::si::syntax::token::Kind;

/// Whole declarations, some of which hold text that looks like others.
const DECLARATIONS: [&str; 14] = [
    "fn f(a: int, b: [int; 2 + 2]): int { if (a < b) { return a / 2; } }\n",
    "fn longer(a: int, b: [int; 2 + 2]): int { }\n",
    "pub fn g(a: int, b: [int; 2 + 2]): int {{{}}} ",
    "pub /* */ fn h() { print(\"} fn s() {} fn t() {} fn u() {} // \"); }",
    "extern fn e();\n",
    "fn e() {} ",
    "fn e(): long {} ",
    "/*\nfn a() {}\nfn b() {}\nfn c() {}\n*/",
    "// fn a() {} fn b() {} fn c() {} /* {\n",
    "let v: [int; 2] = [1, 2];\n",
    "const C: int = 1 + 2;\n",
    "import \"a.si\";\n",
    "fn long_body() { BODY }\n",
    "fn long_body() {{{ BODY } BODY }}\n",
];
const STATEMENTS: [&str; 9] =
    ["a = b / 2;\n", "{ x; }", "{{\n", "} /* }\n } */ }", "// } \" \n", "'}';", "\"; { \\\" \";", "a = 1; ", "\n"];
const MISTAKES: [&str; 8] = ["{", "}", "fn ", "/*", "\"", "let v: int = 1", "extern fn e() {}", "fn e();"];

fn program(random: &mut fastrand::Rng, mistakes: usize) -> String {
    let mut text = String::new();
    for _ in 0..300 {
        let (mut body, mut depth) = (String::new(), 0);
        for _ in 0..random.usize(..400) {
            let statement = STATEMENTS[random.usize(..STATEMENTS.len())];
            let change = i32::from(statement == STATEMENTS[2]) - i32::from(statement == STATEMENTS[3]);
            if depth + change >= 0 {
                (body, depth) = (body + statement, depth + change);
            }
        }
        body += &"}}".repeat(depth as usize);
        let kinds = DECLARATIONS.len() - if random.u8(..4) == 0 { 0 } else { 2 };
        text += &DECLARATIONS[random.usize(..kinds)].replace("BODY", &body);
    }
    for _ in 0..mistakes {
        text.insert_str(random.usize(..text.len()), MISTAKES[random.usize(..MISTAKES.len())]);
    }
    text
}

fn describe(outline: &Outline) -> String {
    let functions = outline.functions.iter().map(|function| {
        let FunctionItem { name, is_public, result, body, .. } = function;
        (name, is_public, result, body, outline.parameters_of(function).collect::<Vec<_>>())
    });
    let Outline { values, imports, problems, has_unclosed_body, .. } = outline;
    format!("{:?}", (functions.collect::<Vec<_>>(), values, imports, problems, has_unclosed_body))
}

#[test]
fn shortcuts_never_change_the_outline() {
    let mut found = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = program(&mut random, seed as usize % 3);
        let file = File { text: text.as_bytes(), base: 7 };
        let alone = Outline::of(file);
        assert!(seed % 3 > 0 || !alone.is_broken(), "seed {seed}");
        for _ in 0..4 {
            let shortcuts = Crew::unmetered(2, |crew| Shortcuts::find(file, random.u32(150..1500), crew));
            let mut divided = Outline::default();
            found += shortcuts.len();
            Reader::new(&mut divided, file, file.start(), shortcuts).read_all();
            assert!(describe(&divided) == describe(&alone), "seed {seed}");
        }
    }
    assert!(found > 10_000, "{found}");
}

/// The reader is given a copy of the text with errors where only a shortcut should have looked.
#[test]
fn shortcuts_are_taken() {
    let (functions, body) = ("pub fn f(a: int) { a; }\n".repeat(1000), "if (a) {\n a;\n}\n".repeat(2000));
    for (text, spoiled) in [(functions, b'@'), (format!("fn f() {{ {{ {body} }} }}"), b'}')] {
        let file = File { text: text.as_bytes(), base: 0 };
        let shortcuts = Crew::unmetered(2, |crew| Shortcuts::find(file, file.end() / 3, crew));
        let (mut other, mut divided) = (text.clone().into_bytes(), Outline::default());
        other[text.len() / 2..][..100].fill(spoiled);
        Reader::new(&mut divided, File { text: &other, base: 0 }, 0, shortcuts).read_all();
        assert!(describe(&divided) == describe(&Outline::of(file)));
    }
}

#[test]
fn a_repeated_signature_is_stored_once_and_keeps_its_own_places() {
    let text = "fn a(x: [int; 4]): int {} fn bb(x: [int; 4]): int {} fn c(x: [int; 4]): int8 {}";
    let file = File { text: text.as_bytes(), base: 0 };
    let outline = Outline::of(file);
    assert_eq!(outline.parameters.len(), 2);
    let (second, at) = (&outline.functions[1], |part| text[26..].find(part).unwrap() as u32 + 26);
    let form = Form::Bracketed(Span { start: at("[int"), len: "[int; 4]".len() as u32 });
    let ty = TypeItem { name: Token::new(Kind::Int, at("int"), 3), form };
    assert!(outline.parameters_of(second).eq([ParameterItem { name: Token::new(Kind::Name, at("x"), 1), ty }]));
    assert_eq!(second.result, Some(Token::new(Kind::Int, at("int {"), 3)));
    assert_eq!(outline.functions[2].result.unwrap().text(file), b"int8");
}
