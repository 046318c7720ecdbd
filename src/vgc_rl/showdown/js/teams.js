// Validates teams with Showdown's own rules, and packs the legal ones.
"use strict";

const { Teams, TeamValidator, toID } = require("./sim");
const { SpeciesNames } = require("./species-names");
const { fillInSpreads } = require("./typical-spread");
const { plainSet } = require("./written-set");

const TEAM_SIZE = 6;

/** @param {object[]} sets @returns {boolean} */
function isDraft(sets) {
  return sets.length < TEAM_SIZE || sets.some((set) => !set.ability || !set.moves.some(Boolean));
}

/** Names the Pokémon in every problem with a set; Showdown leaves it out of some. */
class NamingValidator extends TeamValidator {
  /** @param {object} set @param {object} teamHas @returns {?string[]} */
  validateSet(set, teamHas) {
    const { species, item, ability, moves } = set;
    const spellings = new Map([species, item, ability, ...moves].map((text) => [toID(text), text]));
    const asWritten = (problem) =>
      problem.replace(/"(\w+)"/, (_, id) => `"${spellings.get(id) ?? id}"`);
    const named = (problem) => (problem.startsWith(species) ? problem : `${species}: ${problem}`);
    return super.validateSet(set, teamHas)?.map(asWritten).map(named) ?? null;
  }
}

/**
 * Item Clause names the item but not who has it.
 * @param {string} problem @param {object[]} sets @returns {string}
 */
function withHolders(problem, sets) {
  const holders = sets.filter((set) => set.item && problem.includes(`than 1 ${set.item}`));
  if (!holders.length) return problem;
  return `${problem} Held by ${holders.map((set) => set.species).join(" and ")}.`;
}

/**
 * @param {TeamValidator} validator @param {SpeciesNames} names
 * @param {?object[]} written
 * @returns {{packed?: string, filled?: string[], problems?: string[]}}
 */
function validateTeam(validator, names, written) {
  if (!written) return { problems: ["It is not a packed team."] };
  const sets = written.map((set) => plainSet(set, names));
  const filled = fillInSpreads(validator.dex, sets);
  const problems = validator.validateTeam(sets);
  if (problems) return { problems: problems.map((problem) => withHolders(problem, sets)) };
  return { packed: Teams.pack(sets), filled }; // Only now: validating normalises the sets.
}

/** @param {{format: string, teams: Array<string | object[]>}} args @returns {object[]} */
function validateTeams({ format, teams }) {
  const validator = new NamingValidator(format);
  const names = new SpeciesNames(validator.dex);
  return teams.map((team) => {
    const written = typeof team === "string" ? Teams.unpack(team) : team;
    const isUnfinished = Boolean(written) && isDraft(written);
    try {
      return { isUnfinished, ...validateTeam(validator, names, written) };
    } catch (error) {
      return { isUnfinished, problems: [error.message] };
    }
  });
}

/** @param {{teams: string[]}} args Packed. @returns {string[]} As pastes. */
function exportTeams({ teams }) {
  return teams.map((team) => Teams.export(Teams.unpack(team)).replaceAll("  \n", "\n"));
}

module.exports = { exportTeams, validateTeams };
