// Validates teams with Showdown's own rules, and packs the legal ones.
"use strict";

const { Teams, TeamValidator } = require("./sim");

/**
 * Only what affects a battle, under the dex's own spelling. Nicknames are dropped here, so none
 * ever reaches a protocol line.
 * @param {object} set @param {object} dex @returns {object}
 */
function plainSet(set, dex) {
  const named = (table, text) => (text ? table.get(String(text)).name : "");
  return {
    name: "",
    species: named(dex.species, set.species),
    item: named(dex.items, set.item),
    ability: named(dex.abilities, set.ability),
    moves: (set.moves ?? []).map((move) => named(dex.moves, move)),
    nature: named(dex.natures, set.nature),
    teraType: named(dex.types, set.teraType),
    gender: /^[MF]$/i.test(set.gender ?? "") ? set.gender.toUpperCase() : "",
    evs: TeamValidator.fillStats(set.evs, 0),
    ivs: TeamValidator.fillStats(set.ivs, 31),
    level: Number(set.level) || 100,
  };
}

/** Names the Pokémon in every problem with a set; Showdown leaves it out of some. */
class NamingValidator extends TeamValidator {
  /** @param {object} set @param {object} teamHas @returns {?string[]} */
  validateSet(set, teamHas) {
    const { species } = set;
    const named = (problem) => (problem.includes(species) ? problem : `${species}: ${problem}`);
    return super.validateSet(set, teamHas)?.map(named) ?? null;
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
