// Copies a battle that has been rebuilt, which is quicker than rebuilding it again.
// Showdown binds functions to each Pokémon, so a copy reuses the objects of a finished trial.
"use strict";

/**
 * @typedef {(made: object[]) => object} Step Fills in or makes one object of the copy. `made` has
 *   the battle's parts, and then what each earlier step gave.
 * @typedef {{battle: object, release: () => void}} Copy `release` lets a later copy reuse it.
 */

/** @type {Map<string, object[][]>} The parts of finished battles, by their format and sizes. */
const spares = new Map();
const newNode = () => ({ byValue: new Map(), byLink: new Map(), whole: null, inPlace: null });
/** A trie of compiled copy functions, indexed by an object's list of keys. */
const copiers = newNode();

/** @param {object} battle A newly built battle. @returns {object[]} Its class instances. */
function partsOf(battle) {
  const { field, queue, actions, sides } = battle;
  return [battle, field, queue, actions, ...sides, ...sides.flatMap((side) => side.pokemon)];
}

/**
 * V8 copies named fields far faster than it does in a loop, so each list of keys gets a function.
 * @param {string[]} keys @param {number[]} links @param {boolean} isPart @returns {Function}
 */
function copierFor(keys, links, isPart) {
  let node = copiers;
  for (let n = 0; n < keys.length; n++) {
    const branches = links[n] < 0 ? node.byValue : node.byLink;
    node = branches.get(keys[n]);
    if (!node) branches.set(keys[n], (node = newNode()));
  }
  return (node[isPart ? "inPlace" : "whole"] ??= compile(keys, links, isPart));
}

/** @param {string[]} keys @param {number[]} links @param {boolean} isPart @returns {Function} */
function compile(keys, links, isPart) {
  const fields = keys.map((key, n) => {
    const name = JSON.stringify(key);
    const value = links[n] < 0 ? `from[${name}]` : `made[links[${n}]]`;
    return isPart ? `to[${name}] = ${value};` : `${name}: ${value},`;
  });
  const body = isPart ? fields.join("") : `return {${fields.join("")}};`;
  return new Function("from", "links", "made", "to", body);
}

/** @param {object} original @returns {Step[]} */
function stepsFor(original) {
  const parts = partsOf(original);
  const places = new Map(parts.map((part, place) => [part, place]));
  const { dex, ruleTable, actions, sides } = original;
  const sets = sides.flatMap((side) => side.team);
  const shared = new Set([dex, ruleTable, actions.MAX_MOVES, actions.Z_MOVES, ...sets]);
  const steps = [];

  /** Returns the index in `made` of the value's copy, or -1 if it is shared, like a dex entry. */
  const linkTo = (value) => {
    if (typeof value !== "object" || value === null) return -1;
    if (!places.has(value)) {
      if (shared.has(value) || value.exists !== undefined || Object.isFrozen(value)) return -1;
      const step = stepFor(value);
      places.set(value, parts.length + steps.push(step) - 1);
    }
    return places.get(value);
  };

  const stepFor = (value) => {
    if (value === original.prng) return () => value.clone();
    if (value instanceof Set) return () => new Set(value);
    if (Array.isArray(value)) {
      const links = value.map(linkTo);
      return (made) => value.map((item, n) => (links[n] < 0 ? item : made[links[n]]));
    }
    return fieldsStep(value, Object.keys(value), -1);
  };

  const fieldsStep = (from, keys, place) => {
    const links = keys.map((key) => linkTo(from[key]));
    const copy = copierFor(keys, links, place >= 0);
    return (made) => copy(from, links, made, made[place]);
  };

  parts.forEach((part, place) => {
    const keys = Object.keys(part);
    const fill = fieldsStep(part, keys.filter((key) => typeof part[key] !== "function"), place);
    const indexes = Object.getOwnPropertySymbols(part);
    steps.push((made) => {
      const target = made[place];
      fill(made);
      for (const index of indexes) target[index].set(part[index]); // The patches' event index.
      const gained = Object.keys(target);
      if (gained.length === keys.length) return;
      for (const key of gained) if (!(key in part)) target[key] = undefined;
    });
  });
  return steps;
}

/**
 * @param {object} original The battle to copy, which must never be played.
 * @param {() => object} build Builds an identical battle.
 * @returns {() => Copy}
 */
function copier(original, build) {
  const { format, sides } = original;
  const kind = `${format.id} ${format.customRules} ${sides.map((side) => side.pokemon.length)}`;
  if (!spares.has(kind)) spares.set(kind, []);
  const pool = spares.get(kind);
  let steps = null;
  return () => {
    const spare = pool.pop();
    const parts = spare ?? partsOf(build());
    if (spare) {
      const made = parts.slice();
      for (const step of (steps ??= stepsFor(original))) made.push(step(made));
    }
    return { battle: parts[0], release: () => pool.push(parts) };
  };
}

module.exports = { copier };
