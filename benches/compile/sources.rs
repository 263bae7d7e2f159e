//! Synthetic Si, the same on every run.

use fastrand::Rng;

/// Many short functions, each of which calls the one before.
pub fn functions(lines: usize) -> String {
    let (mut rng, count) = (Rng::with_seed(1), lines / 25);
    let mut text = String::from("fn f0(a: int, b: int): int { return a - b; }\n");
    for n in 1..=count {
        text += &format!("fn f{n}(a: int, b: int): int {{\n    let c = a * b;\n");
        text.extend((0..21).map(|_| statement(&mut rng)));
        text += &format!("    return f{}(a + c, b) + 1;\n}}\n", n - 1);
    }
    text + &format!("fn main(): int {{ return f{count}(1, 2); }}\n")
}

/// One function that holds every line.
pub fn giant(lines: usize) -> String {
    let mut rng = Rng::with_seed(2);
    let body: String = (0..lines).map(|_| statement(&mut rng)).collect();
    format!(
        "pub fn f(a: int, b: int, c: int): int {{\n{body}    return a + b + c;\n}}\n\
         fn main(): int {{ return f(1, 2, 3); }}\n"
    )
}

/// A ten-line program, different for each `seed`.
pub fn small(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let body: String = (0..6).map(|_| statement(&mut rng)).collect();
    format!(
        "fn f{seed}(a: int, b: int, c: int): int {{\n{body}    return a + b + c;\n}}\n\
         fn main(): int {{ out(f{seed}({seed}, 2, 3)); return 0; }}\n"
    )
}

/// One line over the variables `a`, `b` and `c`.
fn statement(rng: &mut Rng) -> String {
    let mut names = ["a", "b", "c"];
    rng.shuffle(&mut names);
    let ([x, y, z], k) = (names, rng.u32(2..1000));
    match rng.u32(..8) {
        0 => format!("    if ({x} < {y}) {{ {z} = {z} + {k}; }} else {{ {z} = {z} - {x}; }}\n"),
        1 => format!("    while ({x} > {k}) {{ {x} = {x} / 2; {y} = {y} + {z}; }}\n"),
        2 => format!("    {x} = {x} + ({k} * 4 - 1) * {y} + 0;\n"),
        _ => format!("    {x} = {x} * {k} + ({y} - {z});\n"),
    }
}
