// node wasi.mjs MODULE: runs a WASI command.
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { WASI } from "node:wasi";

// With these calls, Node 20 can crash once a module has grown its memory.
setFlagsFromString("--no-turbo-fast-api-calls");

const wasi = new WASI({ version: "preview1", returnOnExit: true });
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), wasi.getImportObject());
process.exitCode = wasi.start(instance);
