// The formats that can be played, with Showdown's custom rules (`ID@@@RULES`).
"use strict";

const { Dex } = require("./sim");

/** Regulations that Showdown has dropped, as custom rules on one that it still has. */
const RETIRED = {
  gen9vgc2025regh: {
    name: "[Gen 9] VGC 2025 Reg H",
    base: "gen9vgc2025regi",
    // Mythicals are banned there already. Showdown does not tag the last four as Paradox.
    rules: [
      ...["-Restricted Legendary", "-Sub-Legendary", "-Paradox"],
      ...["-Gouging Fire", "-Raging Bolt", "-Iron Boulder", "-Iron Crown"],
    ],
  },
};

/** @type {Map<string, object>} */
const formats = new Map();

/** @param {string} text @returns {string} The format string for a server. Throws on a bad rule. */
function showdownName(text) {
  const [id, ...added] = text.split("@@@");
  const { base = id, rules = [] } = (!Dex.formats.get(id).exists && RETIRED[id]) || {};
  const all = [...rules, ...added];
  return all.length ? Dex.formats.validate(`${base}@@@${all.join(",")}`) : base;
}

/** @param {string} text @returns {object} Showdown's `Format`. */
function formatOf(text) {
  if (!formats.has(text)) formats.set(text, Dex.formats.get(showdownName(text), true));
  return formats.get(text);
}

/** @returns {Object<string, string>} The Gen 9 VGC formats' display names, by id. */
function vgcFormats() {
  const isVgc = (format) => /^gen9.*vgc/.test(format.id) && format.gameType === "doubles";
  const present = Dex.formats.all().filter(isVgc);
  const retired = Object.entries(RETIRED).filter(([, { base }]) => Dex.formats.get(base).exists);
  return Object.fromEntries([
    ...present.map(({ id, name }) => [id, name]),
    ...retired.map(([id, { name }]) => [id, name]),
  ]);
}

/** @param {{format: string}} args @returns {{name?: string, problem?: string}} */
function checkFormat({ format }) {
  try {
    const rules = Dex.formats.getRuleTable(formatOf(format));
    const isUsual =
      rules.has("teampreview") &&
      rules.pickedTeamSize === 4 &&
      rules.maxTeamSize === 6 &&
      rules.maxMoveCount === 4 &&
      (rules.adjustLevel ?? rules.adjustLevelDown) === 50;
    if (isUsual) return { name: showdownName(format) };
    return { problem: "Agents need team preview, four of six Pokémon, four moves and level 50." };
  } catch (error) {
    return { problem: error.message };
  }
}

module.exports = { checkFormat, formatOf, showdownName, vgcFormats };
