// Drives the thermostat for half an hour, and checks what it decides.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
const { report, needs_heat: needsHeat } = instance.exports;
const [kitchen, study] = [1, 2];

function expect(minute, expected) {
  const heat = [kitchen, study].map((room) => needsHeat(room, minute));
  console.log(`minute ${minute}: kitchen ${heat[0]}, study ${heat[1]}`);
  assert.deepEqual(heat, expected);
}

report(kitchen, 15, 0);
report(study, 21, 0);
expect(0, [1, 0]);
report(kitchen, 20, 5);
report(study, 18, 5);
expect(5, [1, 0]);
// The first readings are now too old to count.
expect(10, [0, 1]);
expect(30, [0, 0]);
expect(29, [-1, -1]);
