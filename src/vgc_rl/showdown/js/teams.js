// Validates teams with Showdown's own rules, and packs the legal ones.
"use strict";

const { formatOf } = require("./formats");
const { Dex, Teams, TeamValidator, toID } = require("./sim");
const { SpeciesNames } = require("./species-names");
const { fillInSpreads } = require("./typical-spread");
const { plainSet } = require("./written-set");

const TEAM_SIZE = 6;

/** @param {object} set @returns {boolean} */
function isBare(set) {
  return !set.ability || !set.moves.some(Boolean);
}

/** Names the Pokémon in every problem with a set; Showdown leaves it out of some. */
class NamingValidator extends TeamValidator {
  /** @param {object} format @param {boolean} anySize Whether to allow too few Pokémon. */
  constructor(format, anySize) {
    super(format);
    this.anySize = anySize;
  }

  /** @param {object[]} team @returns {?string[]} */
  validateTeam(team) {
    const isExcused = (problem) => this.anySize && problem.startsWith("You must bring at least");
    const problems = super.validateTeam(team)?.filter((problem) => !isExcused(problem));
    return problems?.length ? problems : null;
  }

  /** @param {object} set @param {object} teamHas @returns {?string[]} */
  validateSet(set, teamHas) {
    const { species, item, ability, moves } = set;
    const spellings = new Map([species, item, ability, ...moves].map((text) => [toID(text), text]));
    const asWritten = (problem) =>
      problem.replace(/"(\w+)"/, (_, id) => `"${spellings.get(id) ?? id}"`);
    const named = (problem) => (problem.startsWith(species) ? problem : `${species}: ${problem}`);
    const problems = super.validateSet(set, teamHas);
    return problems ? withEvsExplained(problems).map(asWritten).map(named) : null;
  }
}

/**
 * Explains a full spread of EVs where stat points belong. Showdown would advise adding an EV.
 * @param {string[]} problems @returns {string[]}
 */
function withEvsExplained(problems) {
  const has = (words) => problems.some((problem) => problem.includes(words));
  if (!has("510 EVs") || !has("Stat Points")) return problems;
  return [
    ...problems.filter((problem) => !/510 EVs|Stat Points/.test(problem)),
    "Its spread is in EVs, but this format uses Stat Points, so write 32 for 252 and 1 for 4.",
  ];
}

/**
 * Adds the holders to an Item Clause problem, which names only the item.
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
 * @returns {{packed?: string, filled?: string[], problems?: string[], sets?: object[]}} `sets`
 *   is present if the team leaves something out: the sets as written, in the dex's spelling.
 */
function validateTeam(validator, names, written) {
  if (!written) return { problems: ["It is not a packed team."] };
  const plain = () => written.map((set) => plainSet(set, names));
  const sets = plain();
  const filled = fillInSpreads(validator.dex, sets);
  const partial = filled.length || sets.some(isBare) ? { sets: plain() } : {};
  const problems = validator.validateTeam(sets)?.map((problem) => withHolders(problem, sets));
  // Packed only now: validating normalises the sets.
  return { ...partial, ...(problems ? { problems } : { packed: Teams.pack(sets), filled }) };
}

/**
 * @param {{format: string, teams: Array<string | object[]>, anySize?: boolean}} args
 * @returns {object[]}
 */
function validateTeams({ format, teams, anySize = false }) {
  const validator = new NamingValidator(formatOf(format), anySize);
  const names = new SpeciesNames(validator.dex);
  return teams.map((team) => {
    const written = typeof team === "string" ? Teams.unpack(team) : team;
    const isUnfinished = Boolean(written && (written.length < TEAM_SIZE || written.some(isBare)));
    try {
      return { isUnfinished, namesASpecies: true, ...validateTeam(validator, names, written) };
    } catch (error) {
      const namesASpecies = written.some((set) => names.isSpecies(set.species ?? ""));
      return { isUnfinished, namesASpecies, problems: [error.message] };
    }
  });
}

/** @param {{format: string, texts: string[]}} args @returns {string[]} Those naming a species. */
function speciesAmong({ format, texts }) {
  const names = new SpeciesNames(Dex.forFormat(formatOf(format)));
  return texts.filter((text) => names.isSpecies(text.split("@")[0]));
}

/** @param {{teams: string[]}} args Packed. @returns {string[]} As pastes. */
function exportTeams({ teams }) {
  // Validating gave each a name and a Hidden Power, which its player never wrote.
  const plain = (team) => Teams.unpack(team).map((set) => ({ ...set, name: "", hpType: "" }));
  return teams.map((team) => Teams.export(plain(team)).replaceAll("  \n", "\n"));
}

module.exports = { exportTeams, speciesAmong, validateTeams };
