// Remembers a battle's state, so that it can be played on and then put back. That is many times
// quicker than Showdown's own serialising, since no object is made anew.
"use strict";

/** What these keys hold is only ever read, or else replaced whole. */
const READ_ONLY = new Set(
  `dex format ruleTable set team species baseSpecies effect sourceEffect lastMove lastMoveUsed
  lastMoveEncore activeMove`.split(/\s+/),
);

/** @typedef {{object: object, keys: ?string[], values: *[]}} Memory Arrays and sets have no keys. */

/** @param {object} battle @returns {() => void} Puts it back, as often as it is called. */
function snapshot(battle) {
  /** @type {Memory[]} */
  const memories = [];
  const found = new Set([battle]);
  for (const object of found) {
    const keys = Array.isArray(object) || object instanceof Set ? null : Object.keys(object);
    const values = keys ? keys.map((key) => object[key]) : [...object];
    memories.push({ object, keys, values });
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      if (typeof value !== "object" || value === null || (keys && READ_ONLY.has(keys[i]))) continue;
      if (!Object.isFrozen(value)) found.add(value);
    }
  }
  return () => memories.forEach(restore);
}

/** @param {Memory} memory */
function restore({ object, keys, values }) {
  if (keys) {
    restoreKeys(object, keys);
    for (let i = 0; i < keys.length; i++) {
      if (object[keys[i]] !== values[i]) object[keys[i]] = values[i];
    }
  } else if (object instanceof Set) {
    object.clear();
    for (const value of values) object.add(value);
  } else {
    if (object.length !== values.length) object.length = values.length;
    for (let i = 0; i < values.length; i++) if (object[i] !== values[i]) object[i] = values[i];
  }
}

/**
 * Their order counts: that of a Pokémon's volatiles decides ties between handlers.
 * @param {object} object @param {string[]} keys
 */
function restoreKeys(object, keys) {
  const now = Object.keys(object);
  let kept = 0;
  while (kept < keys.length && now[kept] === keys[kept]) kept++;
  for (let i = now.length - 1; i >= kept; i--) delete object[now[i]];
  for (let i = kept; i < keys.length; i++) object[keys[i]] = undefined;
}

module.exports = { snapshot };
