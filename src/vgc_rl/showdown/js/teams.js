// Validates teams with Showdown's own rules, and packs the legal ones.
"use strict";

const { Teams, TeamValidator, toID } = require("./sim");

/** @param {?object} stats @param {number} usual @returns {object} */
function wholeStats(stats, usual) {
  const filled = TeamValidator.fillStats(stats, usual);
  if (!Object.values(filled).every(Number.isInteger)) throw new Error("a stat is not a number");
  return filled;
}

/**
 * Only what affects a battle or legality, under the dex's own spelling. Nicknames are dropped here,
 * so none ever reaches a protocol line.
 * @param {object} set @param {object} dex @returns {object}
 */
function plainSet(set, dex) {
  const named = (table, text) => {
    const entry = table.get(String(text ?? ""));
    return entry.exists ? entry.name : String(text ?? "");
  };
  return {
    name: "",
    species: named(dex.species, set.species),
    item: named(dex.items, set.item),
    ability: named(dex.abilities, set.ability),
    moves: (set.moves ?? []).map((move) => named(dex.moves, move)),
    nature: named(dex.natures, set.nature),
    teraType: named(dex.types, set.teraType),
    gender: /^[MF]$/i.test(set.gender ?? "") ? set.gender.toUpperCase() : "",
    evs: wholeStats(set.evs, 0),
    ivs: wholeStats(set.ivs, 31),
    shiny: Boolean(set.shiny),
    level: Number(set.level) || 100,
  };
}

/** Names the Pokémon in every problem with a set; Showdown leaves it out of some. */
class NamingValidator extends TeamValidator {
  /** @param {object} set @param {object} teamHas @returns {?string[]} */
  validateSet(set, teamHas) {
    const { species, item, ability, moves } = set;
    const spellings = new Map([species, item, ability, ...moves].map((text) => [toID(text), text]));
    const asWritten = (problem) =>
      problem.replace(/"(\w+)"/, (_, id) => `"${spellings.get(id) ?? id}"`);
    const named = (problem) => (problem.includes(species) ? problem : `${species}: ${problem}`);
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
 * @param {TeamValidator} validator @param {string | object[]} team Packed text, or a list of sets.
 * @returns {{packed?: string, problems?: string[]}}
 */
function validateTeam(validator, team) {
  const written = typeof team === "string" ? Teams.unpack(team) : team;
  if (!written) return { problems: ["It is not a packed team."] };
  const sets = written.map((set) => plainSet(set, validator.dex));
  const problems = validator.validateTeam(sets);
  if (problems) return { problems: problems.map((problem) => withHolders(problem, sets)) };
  return { packed: Teams.pack(sets) }; // Only now: validating normalises the sets.
}

/** @param {{format: string, teams: Array<string | object[]>}} args @returns {object[]} */
function validateTeams({ format, teams }) {
  const validator = new NamingValidator(format);
  return teams.map((team) => {
    try {
      return validateTeam(validator, team);
    } catch (error) {
      return { problems: [`Showdown cannot read it: ${error.message}`] };
    }
  });
}

module.exports = { validateTeams };
