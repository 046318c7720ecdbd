// Answers each line of standard input, `[operation, arguments]`, with one line of JSON.
// Usage: node worker.js SHOWDOWN_PACKAGE [--stock]
"use strict";

const readline = require("node:readline");

const { annotatedTurns } = require("./annotated-turns");
const { advance } = require("./battles");
const { calculateDamage, calculateSpeed } = require("./calculator");
const { dexTables } = require("./dex-tables");
const { checkFormat, vgcFormats } = require("./formats");
const { probeChoices } = require("./legality");
const { requestsIn, startTrials } = require("./lookahead");
const { randomBattleTeams, singlesFormats } = require("./singles");
const { generateTeams, legalSpecies } = require("./team-generator");
const { mutateTeams } = require("./team-mutator");
const { exportTeams, speciesAmong, validateTeams } = require("./teams");
const { trueStates } = require("./true-state");

if (!process.argv.includes("--stock")) require("./patches").installPatches();

const operations = {
  advance,
  annotatedTurns,
  calculateDamage,
  calculateSpeed,
  checkFormat,
  dexTables,
  exportTeams,
  generateTeams,
  legalSpecies,
  mutateTeams,
  probeChoices,
  randomBattleTeams,
  requestsIn,
  singlesFormats,
  speciesAmong,
  startTrials,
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
