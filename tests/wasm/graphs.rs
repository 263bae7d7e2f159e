//! Flow graphs that no Si source gives: random reducible ones in SSA form, and irreducible ones.

use fastrand::Rng;

use crate::common::env_number;
use crate::{each, expect_refusal, run_ir};

/// A run ends after this many calls of `note`.
const NOTES: usize = 150;
const OPERATIONS: [&str; 6] = ["add", "sub", "mul", "xor", "min", "rotate_left"];

/// Every value is an `int`, known by its number. The first few are constants.
const CONSTANTS: [i32; 4] = [3, -77, 1_000_003, 12345];

#[derive(Default)]
struct Block {
    /// A value, and its input from each predecessor.
    phis: Vec<(usize, Vec<(usize, usize)>)>,
    /// A value, its operation and its operands.
    operations: Vec<(usize, usize, usize, usize)>,
    /// It is printed, and the result of that chooses among `successors`.
    noted: usize,
    successors: Vec<usize>,
}

/// Forward edges reach every block, and edges back go only to dominators. Returns each block's dominators as bits.
fn connect(rng: &mut Rng, blocks: &mut [Block]) -> Vec<u64> {
    let mut dominators = vec![1];
    for to in 1..blocks.len() {
        let mut common = u64::MAX;
        for _ in 0..rng.choice([1, 1, 1, 2, 2, 3]).unwrap() {
            let from = to - 1 - rng.usize(..to).min(rng.usize(..4));
            blocks[from].successors.push(to);
            common &= dominators[from];
        }
        dominators.push(common | 1 << to);
    }
    for (from, block) in blocks.iter_mut().enumerate().skip(1) {
        let headers: Vec<usize> = (1..=from).filter(|&header| dominators[from] >> header & 1 == 1).collect();
        while rng.u8(..4) == 0 || block.successors.is_empty() && rng.u8(..8) > 0 {
            block.successors.push(*rng.choice(&headers).unwrap());
        }
        rng.shuffle(&mut block.successors);
    }
    dominators
}

fn generate(rng: &mut Rng) -> Vec<Block> {
    let mut blocks: Vec<Block> = (0..rng.usize(2..30)).map(|_| Block::default()).collect();
    let dominators = connect(rng, &mut blocks);
    let mut owners = vec![0; CONSTANTS.len()];
    let pick = |rng: &mut Rng, owners: &[usize], user: usize| {
        let visible: Vec<usize> =
            (0..owners.len()).filter(|&value| dominators[user] >> owners[value] & 1 == 1).collect();
        visible[rng.usize(..visible.len()).max(rng.usize(..visible.len()))]
    };
    for (at, block) in blocks.iter_mut().enumerate() {
        for _ in 0..if at == 0 { 0 } else { rng.usize(..4).saturating_sub(rng.usize(..2)) } {
            block.phis.push((owners.len(), Vec::new()));
            owners.push(at);
        }
        for _ in 0..rng.usize(..6) {
            let operation = rng.usize(..OPERATIONS.len());
            block.operations.push((owners.len(), operation, pick(rng, &owners, at), pick(rng, &owners, at)));
            owners.push(at);
        }
        block.noted = pick(rng, &owners, at);
    }
    for (from, to) in (0..blocks.len()).flat_map(|from| (0..dominators.len()).map(move |to| (from, to))) {
        if blocks[from].successors.contains(&to) {
            blocks[to].phis.iter_mut().for_each(|(_, inputs)| inputs.push((from, pick(rng, &owners, from))));
        }
    }
    blocks
}

/// `note` prints its argument, ends the run in time, and returns a number that varies.
fn text(blocks: &[Block]) -> String {
    let mut text = format!(
        "let count: int\nfn note(x: int): uint {{\n%x = param x\ncall out(%x)\n%old = load_global count\n\
         %one = const_int 1\n%new = add %old, %one\nstore_global %new, count\n%last = const_int {NOTES}\n\
         %ends = equal %new, %last\nbranch %ends, stop, go\nstop:\n%zero = const_int 0\ncall exit(%zero)\njump go\ngo:\n\
         %square = mul %new, %new\n%seven = const_int 7\n%part = div %square, %seven\n%sum = add %part, %x\n\
         %choice = convert uint %sum\nreturn %choice\n}}\nfn main(): int {{\n"
    );
    for (at, Block { phis, operations, noted, successors }) in blocks.iter().enumerate() {
        text += &format!("b{at}:\n");
        if at == 0 {
            text += &each(CONSTANTS.len(), |value| format!("%v{value} = const_int {}\n", CONSTANTS[value]));
        }
        for (value, inputs) in phis {
            let inputs: Vec<String> = inputs.iter().map(|(from, input)| format!("b{from}: %v{input}")).collect();
            text += &format!("%v{value} = phi int {}\n", inputs.join(", "));
        }
        for &(value, operation, left, right) in operations {
            text += &format!("%v{value} = {} %v{left}, %v{right}\n", OPERATIONS[operation]);
        }
        text += &format!("%n{at} = call note(%v{noted})\n%k{at} = const_uint {}\n", successors.len().max(1));
        text += &format!("%r{at} = rem %n{at}, %k{at}\n");
        text += &match successors[..] {
            [] => format!("%z{at} = const_int 0\nreturn %z{at}\n"),
            [only] => format!("jump b{only}\n"),
            [even, odd] => {
                format!("%z{at} = const_uint 0\n%c{at} = equal %r{at}, %z{at}\nbranch %c{at}, b{even}, b{odd}\n")
            }
            [.., last] => {
                let cases = each(successors.len() - 1, |case| format!("{case}: b{}, ", successors[case]));
                format!("switch %r{at}, {cases}else: b{last}\n")
            }
        };
    }
    text + "}\n"
}

fn interpret(blocks: &[Block]) -> String {
    let mut values = CONSTANTS.to_vec();
    values.resize(1000, 0);
    let (mut output, mut previous, mut at) = (String::new(), 0, 0);
    for count in 1..=NOTES as i32 {
        let (block, before) = (&blocks[at], values.clone());
        for (value, inputs) in &block.phis {
            values[*value] = before[inputs.iter().find(|input| input.0 == previous).unwrap().1];
        }
        for &(value, operation, left, right) in &block.operations {
            let (a, b) = (values[left], values[right]);
            let results =
                [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a ^ b, a.min(b), a.rotate_left(b as u32)];
            values[value] = results[operation];
        }
        output += &format!("{}\n", values[block.noted]);
        if block.successors.is_empty() {
            break;
        }
        let choice = (count * count / 7).wrapping_add(values[block.noted]) as u32;
        (previous, at) = (at, block.successors[choice as usize % block.successors.len()]);
    }
    output
}

#[test]
fn random_reducible_graphs_keep_their_meaning() {
    for seed in 0..env_number("SIC_GRAPHS", 300) {
        let blocks = generate(&mut Rng::with_seed(seed));
        let text = text(&blocks);
        assert!(run_ir(&text).expect_success().stdout_text() == interpret(&blocks), "seed {seed}:\n{text}");
    }
}

#[test]
fn loop_with_two_entries_is_refused() {
    let text = "// Each of the two can be entered first.
pub fn f(c: bool) {
    %c = param c
    branch %c, one, other
one:
    jump other
other:
    jump one
}\n";
    expect_refusal("test.sir", text, "2:8", "irreducible");
}
