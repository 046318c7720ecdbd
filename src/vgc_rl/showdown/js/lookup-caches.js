// Remembers the dex lookups and copies that Showdown repeats on every turn.
"use strict";

const { Dex } = require("./sim");

/**
 * A function that deep-copies `value`. It is compiled from one literal, which V8 builds many times
 * faster than it can copy key by key. Only the dex's own keys enter the source.
 * @param {object} value @returns {() => object}
 */
function compileCopier(value) {
  const constants = [];
  const constant = (item) => `constants[${constants.push(item) - 1}]`;
  const literal = (item) => {
    if (item === null || typeof item !== "object") return constant(item);
    if (Array.isArray(item)) return `[${item.map(literal)}]`;
    const fields = Object.keys(item).map((key) => `${JSON.stringify(key)}: ${literal(item[key])}`);
    const prototype = Object.getPrototypeOf(item);
    if (prototype !== Object.prototype) fields.unshift(`__proto__: ${constant(prototype)}`);
    return `{${fields}}`;
  };
  return new Function("constants", `return () => (${literal(value)});`)(constants);
}

/**
 * Caches a table's `get` for the names that exist, which would otherwise be turned into ids anew.
 * @param {object} table One of `Dex`'s; every mod's table shares its prototype.
 */
function cacheByName(table) {
  const prototype = Object.getPrototypeOf(table);
  const { get } = prototype;
  const cache = Symbol("by name");
  prototype.get = function (name, isTrusted) {
    if (typeof name !== "string") return get.call(this, name, isTrusted);
    let entry = (this[cache] ??= new Map()).get(name);
    if (!entry) {
      entry = get.call(this, name, isTrusted);
      if (entry.exists) this[cache].set(name, entry);
    }
    return entry;
  };
}

/** Patches the dex's prototypes, for this process only. */
function installLookupCaches() {
  const copiers = new WeakMap();
  Object.getPrototypeOf(Dex).getActiveMove = function (nameOrMove) {
    if (typeof nameOrMove?.hit === "number") return nameOrMove;
    const move = this.moves.get(nameOrMove);
    // Dex entries are frozen; anything else may change between two copies.
    if (!Object.isFrozen(move)) return Object.assign(this.deepClone(move), { hit: 0 });
    if (!copiers.has(move)) copiers.set(move, compileCopier(move));
    const copy = copiers.get(move)();
    copy.hit = 0;
    return copy;
  };
  for (const table of [Dex.moves, Dex.conditions, Dex.formats, Dex.natures, Dex.types]) {
    cacheByName(table);
  }
}

module.exports = { installLookupCaches };
