// Runs the WASI command named by the first argument. An error of the engine ends standard error.
import { readFileSync, writeSync } from "node:fs";
import { WASI } from "node:wasi";

const wasi = new WASI({ version: "preview1", returnOnExit: true });
try {
  const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), wasi.getImportObject());
  process.exitCode = wasi.start(instance);
} catch (error) {
  writeSync(2, `engine: ${error.message}\n`);
  process.exitCode = 1;
}
