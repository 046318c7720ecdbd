// Answers each line of standard input, `[operation, arguments]`, with one line of JSON.
// Usage: node worker.js SHOWDOWN_PACKAGE [--stock]
"use strict";

const readline = require("node:readline");

const { advance } = require("./battles");
const { dexTables, vgcFormats } = require("./dex-tables");
const { probeChoices } = require("./legality");
const { playTurns, requestsIn } = require("./lookahead");
const { installPatches } = require("./patches");
const { randomBattleTeams, singlesFormats } = require("./singles");
const { generateTeams } = require("./team-generator");
const { mutateTeams } = require("./team-mutator");
const { exportTeams, validateTeams } = require("./teams");
const { trueStates } = require("./true-state");

if (!process.argv.includes("--stock")) installPatches();

const operations = {
  advance,
  dexTables,
  exportTeams,
  generateTeams,
  mutateTeams,
  playTurns,
  probeChoices,
  randomBattleTeams,
  requestsIn,
  singlesFormats,
  trueStates,
  validateTeams,
  vgcFormats,
};

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [operation, args] = JSON.parse(line);
    process.stdout.write(`${JSON.stringify(operations[operation](args))}\n`);
  })
  .on("close", () => process.exit());
