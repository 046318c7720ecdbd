// Turns a set as it was written into one in the dex's own spelling, or says what is not understood.
"use strict";

const { TeamValidator, toID } = require("./sim");
const { plainLetters } = require("./species-names");

/**
 * Showdown's `PokemonSet`, with its names as written, and:
 * @typedef {object} WrittenSet
 * @property {string} [forme] The forme, if it is given separately from the species.
 * @property {string} [speciesId] A site's own id for the species.
 * @property {{"+"?: string, "-"?: string}} [natureSigns] The stats marked as raised and lowered.
 * @property {Object<string, string>} [unknown] The values of unrecognised JSON keys.
 */

/** @param {object} table @param {string} kind @param {string} [text] @returns {string} */
function named(table, kind, text = "") {
  const plain = plainLetters(text);
  // Showdown would drop such letters, and read the remainder as no item or no move.
  if (/[^\P{L}a-z]/u.test(plain.toLowerCase()) || (text && !toID(plain))) {
    throw new Error(`the ${kind} "${text}" is not an English name.`);
  }
  const entry = table.get(plain);
  return entry.exists ? entry.name : text;
}

/** @param {object} dex @param {object} species @param {string} ability @returns {string} */
function abilityOf(dex, species, ability) {
  const name = named(dex.abilities, "ability", ability);
  // The games do not say which As One it is.
  const isIt = (own) => toID(own.split("(")[0]) === toID(name);
  return Object.values(species.abilities).find(isIt) ?? name;
}

/** @param {object} dex @param {WrittenSet} set @returns {string} */
function natureOf(dex, { nature, natureSigns }) {
  const name = named(dex.natures, "nature", nature);
  if (!natureSigns) return name;
  const { "+": plus, "-": minus } = natureSigns;
  const fits = (one) => (!plus || one.plus === plus) && (!minus || one.minus === minus);
  const fitting = dex.natures.all().filter(fits);
  if (name ? fitting.some((one) => one.name === name) : fitting.length === 1) {
    return name || fitting[0].name;
  }
  throw new Error(`the + and - among its stats do not give ${name || "a nature"}.`);
}

/** @param {object} names @param {WrittenSet} written @param {object} species */
function refuseUnknownKeys(names, written, species) {
  const { dex } = names;
  for (const [key, text] of Object.entries(written.unknown ?? {})) {
    const isExactly = (table) => table.get(text).exists && table.get(text).id === toID(text);
    const meanings = {
      item: written.item === undefined && isExactly(dex.items) && !dex.items.get(text).isPokeball,
      nature: !written.nature && isExactly(dex.natures),
      "Tera type": !written.teraType && /tera/i.test(key) && isExactly(dex.types),
      move: written.moves.length < 4 && /move|attack/i.test(key) && isExactly(dex.moves),
      forme: (names.byItsWords(`${species.name} ${text}`) ?? species).id !== species.id,
    };
    const meaning = Object.keys(meanings).find((kind) => meanings[kind]);
    if (meaning) throw new Error(`the key "${key}" is unknown, and may give its ${meaning}.`);
  }
}

/**
 * Returns only the fields that affect a battle or legality. Nicknames are dropped here, so none
 * ever reaches a protocol line.
 * @param {WrittenSet} written @param {object} names A `SpeciesNames`. @returns {object}
 */
function plainSet(written, names) {
  const { dex } = names;
  const { species, gender } = names.find(written);
  if (!species) {
    const whole = written.name ? `${written.name} (${written.species})` : written.species;
    throw new Error(`The Pokemon "${`${whole} ${written.forme ?? ""}`.trim()}" does not exist.`);
  }
  try {
    refuseUnknownKeys(names, written, species);
    return {
      name: "",
      species: species.name,
      item: named(dex.items, "item", written.item),
      ability: abilityOf(dex, species, written.ability),
      moves: written.moves.filter(Boolean).map((move) => named(dex.moves, "move", move)),
      nature: natureOf(dex, written),
      teraType: named(dex.types, "Tera type", written.teraType),
      gender: /^[MF]$/i.test(gender) ? gender.toUpperCase() : "",
      evs: TeamValidator.fillStats(written.evs, 0),
      ivs: TeamValidator.fillStats(written.ivs, 31),
      shiny: Boolean(written.shiny),
      level: written.level || 100,
    };
  } catch (error) {
    throw new Error(`${species.name}: ${error.message}`);
  }
}

module.exports = { plainSet };
