// Seeded random teams from whole learnsets: legal, and far stranger than anything people play.
"use strict";

const { formatOf } = require("./formats");
const { PRNG, Teams, TeamValidator } = require("./sim");

const STATS = ["hp", "atk", "def", "spa", "spd", "spe"];
const SIGNATURE_ITEM_CHANCE = 0.6;
const ATTEMPTS = 10000;

class TeamGenerator {
  /** @param {string} format @param {?string} seed */
  constructor(format, seed) {
    this.validator = TeamValidator.get(formatOf(format));
    this.dex = this.validator.dex;
    this.prng = new PRNG(seed);
    const { ruleTable } = this.validator;
    const allowed = (s) => !s.isNonstandard && !s.battleOnly && !ruleTable.isBannedSpecies(s);
    this.species = this.dex.species.all().filter(allowed);
    this.items = this.dex.items.all().filter((item) => !item.isNonstandard && !item.isPokeball);
    this.commonItems = this.items.filter(
      (item) => !item.itemUser && Object.keys(item).some((key) => key.startsWith("on")),
    );
  }

  /** @param {Iterable<*>} choices @param {number} count @returns {Array<*>} */
  several(choices, count) {
    const shuffled = [...choices];
    this.prng.shuffle(shuffled);
    return shuffled.slice(0, count);
  }

  /** @returns {object} A random set, which may be illegal. */
  drawSet() {
    const { dex, prng } = this;
    const species = prng.sample(this.species);
    const signature = this.items.filter((item) => item.itemUser?.includes(species.name));
    const usesSignature = signature.length && prng.random() < SIGNATURE_ITEM_CHANCE;
    const investment = dex.currentMod.startsWith("champions") ? [32, 32, 2] : [252, 252, 4];
    const invested = this.several(STATS, 3).map((stat, i) => [stat, investment[i]]);
    return {
      name: "",
      species: species.name,
      item: species.requiredItem ?? prng.sample(usesSignature ? signature : this.commonItems).name,
      ability: prng.sample(Object.values(species.abilities)),
      moves: this.several(dex.species.getMovePool(species.id), 4),
      nature: prng.sample(dex.natures.all()).name,
      teraType: species.requiredTeraType ?? prng.sample(dex.types.names()),
      gender: "",
      evs: TeamValidator.fillStats(Object.fromEntries(invested), 0),
      ivs: TeamValidator.fillStats(null, 31),
      level: 100,
    };
  }

  /** @returns {string} Packed. */
  team() {
    let sets = [];
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const set = this.drawSet();
      const number = (member) => this.dex.species.get(member.species).num;
      const clashes = sets.some(
        (other) => other.item === set.item || number(other) === number(set),
      );
      if (clashes || this.validator.validateSet(structuredClone(set), {})) continue;
      sets.push(set);
      if (sets.length < 6) continue;
      if (!this.validator.validateTeam(sets)) return Teams.pack(sets);
      sets = [];
    }
    throw new Error(`No legal team was found in ${ATTEMPTS} attempts.`);
  }
}

/** @param {{format: string, seed: string, count: number}} args @returns {string[]} */
function generateTeams({ format, seed, count }) {
  const generator = new TeamGenerator(format, seed);
  return Array.from({ length: count }, () => generator.team());
}

/** @param {{format: string}} args @returns {string[]} Ids. */
function legalSpecies({ format }) {
  return new TeamGenerator(format, null).species.map(({ id }) => id);
}

module.exports = { generateTeams, legalSpecies };
