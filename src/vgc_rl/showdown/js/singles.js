// The singles formats that the text environment plays, and the teams of random battles.
"use strict";

const { Dex, Teams } = require("./sim");

// Other formats change the rules or the dex in ways that no tracker follows.
const USUAL = /^gen9(randombattle|ou|ubers|uu|ru|nu|pu|zu|lc|monotype)$/;

/** @returns {Object<string, boolean>} By id: whether the format makes its own teams. */
function singlesFormats() {
  const usual = Dex.formats.all().filter(({ id }) => USUAL.test(id));
  return Object.fromEntries(usual.map(({ id, team }) => [id, Boolean(team)]));
}

/** @param {{format: string, seeds: string[]}} args @returns {string[]} Packed. */
function randomBattleTeams({ format, seeds }) {
  return seeds.map((seed) => Teams.pack(Teams.generate(format, { seed })));
}

module.exports = { randomBattleTeams, singlesFormats };
