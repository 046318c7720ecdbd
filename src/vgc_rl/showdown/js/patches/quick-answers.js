// Fast paths for checks that Showdown makes many times a turn, and that are nearly always false.
"use strict";

const { Battle, Pokemon, toID } = require("../sim");

/** @type {Map<string, string>} A `toID` cache, only for names in Showdown's own code and data. */
const ids = new Map();

/** @param {string | string[]} names @param {string} id @returns {boolean} */
function mayInclude(names, id) {
  if (Array.isArray(names)) return names.some((name) => mayInclude(name, id));
  if (typeof names !== "string") return true;
  let known = ids.get(names);
  if (known === undefined) ids.set(names, (known = toID(names)));
  return known === id;
}

/** @type {Map<object, boolean>} */
const trappers = new Map();

/** @param {?object} pokemon @returns {boolean} Whether a foe could suspect it of trapping. */
function mightTrap(pokemon) {
  if (!pokemon) return false;
  const { species } = pokemon.illusion || pokemon;
  if (!trappers.has(species)) {
    const abilities = Object.values(species.abilities ?? {});
    const { dex } = pokemon.battle;
    trappers.set(species, abilities.some((name) => dex.abilities.get(name).onFoeMaybeTrapPokemon));
  }
  return trappers.get(species);
}

function installQuickAnswers() {
  const { hasAbility, hasItem } = Pokemon.prototype;
  Pokemon.prototype.hasAbility = function (names) {
    return mayInclude(names, this.ability) && hasAbility.call(this, names);
  };
  Pokemon.prototype.hasItem = function (names) {
    return mayInclude(names, this.item) && hasItem.call(this, names);
  };

  // `endTurn` tries every ability that a foe's species can have, to see if one would trap. It skips
  // that if the rules allow any ability, so use such rules when no active Pokémon could trap.
  const { endTurn } = Battle.prototype;
  const lenientRules = new WeakMap();
  Battle.prototype.endTurn = function () {
    const { ruleTable, sides } = this;
    if (sides.some((side) => side.active.some(mightTrap))) return endTurn.call(this);
    if (!lenientRules.has(ruleTable)) {
      const rules = Object.assign(new ruleTable.constructor(), ruleTable);
      for (const [rule, source] of [...ruleTable, ["+hackmons", ""]]) rules.set(rule, source);
      lenientRules.set(ruleTable, rules);
    }
    this.ruleTable = lenientRules.get(ruleTable);
    try {
      return endTurn.call(this);
    } finally {
      this.ruleTable = ruleTable;
    }
  };
}

module.exports = { installQuickAnswers };
